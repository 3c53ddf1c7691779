//! Bevy's own ways to indirect light, beside ours. No light may count twice.

use bevy::{
    core_pipeline::prepass::DeferredPrepass,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    material::OpaqueRendererMethod,
    pbr::{AtmosphereSettings, Lightmap, ScreenSpaceAmbientOcclusion, ScreenSpaceReflections},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_voxcone::{NotVoxelized, Voxcone, VoxconeSettings};

use crate::{
    stage::{Stage, matte, on_stage},
    yard::{ALBEDO, SKY, Yard, overhead, roof, roof_share},
};

fn deferred(material: StandardMaterial) -> StandardMaterial {
    StandardMaterial { opaque_render_method: OpaqueRendererMethod::Deferred, ..material }
}

#[track_caller]
fn assert_near(what: &str, found: Vec3, expected: Vec3, share: f32) {
    println!("{what}: {found:.1}, and should be {expected:.1}");
    assert!((found - expected).abs().cmple(share * expected).all(), "{what}");
}

/// The picture's mean with Bevy's own light.
fn untraced(stage: &mut Stage, yard: &Yard) -> Vec3 {
    stage.entity(yard.camera).remove::<Voxcone>();
    stage.frames(8);
    let own = stage.picture(&yard.target).whole();
    stage.entity(yard.camera).insert(Voxcone);
    own
}

#[test]
fn open_ground_is_as_bright_as_without_the_plugin() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        let traced = stage.settled(&yard.target).whole();
        assert_near("open ground", traced, untraced(stage, &yard), 0.03);
    });
}

#[test]
fn a_lightmap_takes_the_place_of_traced_light_in_the_deferred_renderer() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.insert_resource(GlobalAmbientLight::NONE);
        stage.entity(yard.camera).insert(DeferredPrepass);
        // Its light would double the map's.
        let emissive = LinearRgba::WHITE * SKY;
        let glowing = StandardMaterial { emissive, emissive_exposure_weight: 1.0, ..matte(Vec3::ZERO) };
        stage.object(roof(), glowing, overhead());
        let floor = Mesh::from(Plane3d::new(Vec3::Y, Vec2::splat(2.0)))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![[0.5_f32; 2]; 4]);
        let material = deferred(StandardMaterial { lightmap_exposure: SKY, ..matte(Vec3::splat(ALBEDO)) });
        let (white, format) = (vec![255; 4], TextureFormat::Rgba8Unorm);
        let image =
            stage.add(Image::new(Extent3d::default(), TextureDimension::D2, white, format, default()));
        stage.entity(yard.floor).despawn();
        let floor = (Mesh3d(stage.add(floor)), MeshMaterial3d(stage.add(material)));
        let unmapped = stage.spawn(floor.clone());
        yard.expect(stage, "without a lightmap", Vec3::splat(roof_share()));
        // Bevy keeps a mesh's prepass pipeline when it is given a lightmap later, and then fails.
        stage.entity(unmapped).despawn();
        stage.spawn((floor, Lightmap { image, ..default() }));
        yard.expect(stage, "with one", Vec3::ONE);
    });
}

#[test]
fn screen_space_occlusion_and_reflections_change_nothing() {
    on_stage(|stage| in_a_corner(stage, false));
    on_stage(|stage| in_a_corner(stage, true));
}

fn in_a_corner(stage: &mut Stage, is_deferred: bool) {
    let (yard, method) = (Yard::new(stage), |own| if is_deferred { deferred(own) } else { own });
    let polished =
        StandardMaterial { metallic: 0.5, perceptual_roughness: 0.3, ..matte(Vec3::splat(ALBEDO)) };
    let polished = MeshMaterial3d(stage.add(method(polished)));
    stage.entity(yard.floor).insert(polished);
    stage.object(
        Cuboid::new(2.0, 1.0, 0.2).into(),
        method(matte(Vec3::ONE)),
        Transform::from_xyz(0.0, 0.5, -0.1),
    );
    let place = Transform::from_xyz(0.0, 0.8, 1.6).looking_at(Vec3::ZERO, Vec3::Y);
    stage.entity(yard.camera).insert(place);
    if is_deferred {
        stage.entity(yard.camera).insert(DeferredPrepass);
    }
    let (traced, own) = (stage.settled(&yard.target).whole(), untraced(stage, &yard));

    stage.entity(yard.camera).insert(ScreenSpaceAmbientOcclusion::default());
    assert_near("with occlusion", stage.settled(&yard.target).whole(), traced, 0.02);
    assert!(untraced(stage, &yard).x < 0.95 * own.x, "Bevy's occlusion darkens its own light");
    if is_deferred {
        stage
            .entity(yard.camera)
            .remove::<ScreenSpaceAmbientOcclusion>()
            .insert(ScreenSpaceReflections::default());
        assert_near("with reflections", stage.settled(&yard.target).whole(), traced, 0.02);
        assert!(untraced(stage, &yard).x > 1.05 * own.x, "Bevy's reflections add to its own light");
    }
}

#[test]
#[ignore = "Bevy's atmosphere crashes lavapipe 22.3; run it on a GPU or a newer Mesa"]
fn the_sun_that_bounces_is_the_one_that_the_atmosphere_has_dimmed() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.insert_resource(GlobalAmbientLight::NONE);
        stage.world_mut().resource_mut::<VoxconeSettings>().cones.bounces = Some(1);
        let low = Vec3::Z.rotate_x(-10_f32.to_radians());
        let sun = DirectionalLight { illuminance: 10.0 * SKY, ..default() };
        stage.spawn((sun, Transform::default().looking_to(-low, Vec3::Y)));
        // The floor has the sun's own light, and what a wall that faces the sun sends it.
        stage.entity(yard.floor).insert(NotVoxelized);
        stage.object(
            Cuboid::new(4.0, 2.0, 0.2).into(),
            matte(Vec3::ONE),
            Transform::from_xyz(0.0, 1.0, -0.5),
        );
        let bounced_over_direct = |stage: &mut Stage| {
            let (both, direct) = (stage.settled(&yard.target).whole(), untraced(stage, &yard));
            (100.0 * (both - direct) / direct, direct)
        };
        let (clear, bare_sun) = bounced_over_direct(stage);

        let medium = stage.add(ScatteringMedium::default());
        stage.spawn(Atmosphere::earth(medium));
        stage.entity(yard.camera).insert(AtmosphereSettings::default());
        let (dimmed, dim_sun) = bounced_over_direct(stage);
        assert!(dim_sun.z < 0.5 * bare_sun.z, "{dim_sun} of {bare_sun}");
        assert_near("per cent of the direct light that bounces", dimmed, clear, 0.08);
    });
}

#[test]
fn every_shader_of_bevy_s_that_the_plugin_needs_calls_it() {
    on_stage(|stage| {
        stage.frames(10);
        let shaders = stage.assets::<Shader>();
        let of_bevy = shaders.iter().filter(|(_, shader)| shader.path.starts_with("embedded://bevy_pbr/"));
        let hooked = of_bevy.filter(|(_, shader)| shader.source.as_str().contains("import bevy_voxcone::"));
        let mut names = Vec::from_iter(hooked.filter_map(|(_, shader)| shader.path.rsplit('/').next()));
        names.sort_unstable();
        let expected = [
            "deferred_lighting.wesl",
            "functions.wesl",
            "pbr_fragment.wesl",
            "pbr_functions.wesl",
            "pbr_prepass.wesl",
        ];
        assert_eq!(names, expected);
    });
}
