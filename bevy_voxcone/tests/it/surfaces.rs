//! Bevy's materials, lights and environment maps, in Bevy's units.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    },
};
use bevy_voxcone::{NotVoxelized, VoxconeSettings};

use crate::{
    stage::{Stage, matte, on_stage},
    yard::{ALBEDO, AMBIENT, SKY, Yard, overhead, roof, roof_share, shaded, square_share},
};

fn image(side: u32, layers: u32, format: TextureFormat, bytes: Vec<u8>) -> Image {
    let size = Extent3d { width: side, height: side, depth_or_array_layers: layers };
    Image::new(size, TextureDimension::D2, bytes, format, RenderAssetUsages::RENDER_WORLD)
}

fn texel(stage: &mut Stage, texel: [u8; 4]) -> Option<Handle<Image>> {
    Some(stage.add(image(1, 1, TextureFormat::Rgba8Unorm, texel.into())))
}

fn paint_floor(stage: &mut Stage, yard: &Yard, material: StandardMaterial) {
    let material = MeshMaterial3d(stage.add(material));
    stage.entity(yard.floor).insert(material);
}

#[test]
fn a_material_reflects_the_light_through_its_maps() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.object(roof(), matte(Vec3::ZERO), overhead());
        let (base_color_texture, occlusion_texture) =
            (texel(stage, [255, 0, 255, 255]), texel(stage, [128; 4]));
        paint_floor(
            stage,
            &yard,
            StandardMaterial { base_color_texture, occlusion_texture, ..matte(Vec3::ONE) },
        );
        yard.expect(stage, "painted and occluded", shaded() * Vec3::new(1.0, 0.0, 1.0));

        paint_floor(stage, &yard, matte(Vec3::splat(ALBEDO)));
        let film = StandardMaterial { alpha_mode: AlphaMode::Blend, ..matte(Vec3::new(ALBEDO, 0.0, 0.0)) };
        let tilted = Transform::from_xyz(0.0, 0.4, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_4));
        let film = stage.object(Plane3d::default().into(), film, tilted);
        stage.entity(film).insert(NotVoxelized);
        yard.expect(stage, "blended", shaded() * Vec3::X);
        // This sun grazes the floor, and meets the film at 45°.
        let level = Transform::default().looking_to(Vec3::X, Vec3::Y);
        stage.spawn((DirectionalLight { illuminance: PI * SKY, ..default() }, level));
        let sunlit = stage.settled(&yard.target).whole().x / (ALBEDO * SKY) - shaded().x;
        assert!((sunlit - FRAC_PI_4.cos()).abs() < 0.1, "the film takes {sunlit} of the sun");
    });
}

#[test]
fn a_metal_s_reflection_spreads_with_its_roughness() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.object(roof(), matte(Vec3::ZERO), overhead());
        let mut metal = |roughness: u8| {
            let metallic_roughness_texture = texel(stage, [0, roughness, 255, 255]);
            paint_floor(
                stage,
                &yard,
                StandardMaterial { metallic: 1.0, metallic_roughness_texture, ..matte(Vec3::ONE) },
            );
            stage.settled(&yard.target).whole().x / SKY
        };
        // The mirror's ray meets the roof, and wider lobes pass it.
        let [mirror, smooth, brushed, rough] = [0, 100, 120, 255].map(&mut metal);
        println!("metals: {mirror:.3}, {smooth:.3}, {brushed:.3} and {rough:.3} of the sky");
        assert!(mirror < 0.01 && mirror < smooth && 1.2 * smooth < brushed && brushed < rough);
        assert!((rough - shaded().x).abs() < 0.05, "a white metal absorbs nothing");
    });
}

#[test]
fn a_spot_and_a_sun_bounce_in_bevy_s_units() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.insert_resource(GlobalAmbientLight::NONE);
        stage.world_mut().resource_mut::<VoxconeSettings>().cones.bounces = Some(1);
        // Then the floor lets the light through, and sends none back.
        stage.entity(yard.floor).insert(NotVoxelized);
        stage.object(roof(), matte(Vec3::ONE), overhead());

        // From below, each puts the lux of an even sky on the roof.
        let upwards = Transform::from_xyz(0.0, -9.0, 0.0).looking_to(Vec3::Y, Vec3::Z);
        let sun = stage.spawn((DirectionalLight { illuminance: PI * SKY, ..default() }, upwards));
        yard.expect(stage, "sun", Vec3::splat(roof_share()));
        stage.entity(sun).despawn();
        let intensity = 4.0 * PI * (PI * SKY * 100.0);
        let color = LinearRgba::GREEN.into();
        stage.spawn((
            SpotLight { color, intensity, range: 100.0, inner_angle: 0.25, outer_angle: 0.3, ..default() },
            upwards,
        ));
        yard.expect(stage, "spot", Vec3::Y * roof_share());
    });
}

const SIDE: u32 = 33;

/// `radiance` is given a face and a texel of it, and is in units of the sky's.
fn cube(stage: &mut Stage, radiance: fn(u32, u32) -> Vec3) -> EnvironmentMapLight {
    let area = SIDE * SIDE;
    let mut cube = image(SIDE, 6, TextureFormat::Rgba16Float, vec![0; (6 * 8 * area) as usize]);
    for i in 0..6 * area {
        let color = LinearRgba::from_vec3(radiance(i / area, i % area));
        cube.set_color_at_3d(i % SIDE, i / SIDE % SIDE, i / area, color.into()).unwrap();
    }
    cube.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    let map = stage.add(cube);
    EnvironmentMapLight { diffuse_map: map.clone(), specular_map: map, intensity: SKY, ..default() }
}

#[test]
fn an_environment_map_turns_and_its_sun_shines() {
    on_stage(|stage| {
        let yard = Yard::new(stage);
        stage.entity(yard.camera).insert(AmbientLight {
            color: LinearRgba::BLUE.into(),
            brightness: AMBIENT,
            ..default()
        });
        // The fifth face is towards −Z, which this turn takes to the zenith.
        let rotation = Quat::from_rotation_x(FRAC_PI_2);
        let red = EnvironmentMapLight { rotation, ..cube(stage, |face, _| Vec3::X * f32::from(face == 4)) };
        stage.entity(yard.camera).insert(red);
        yard.expect(stage, "one face, and the ambient light", Vec3::new(square_share(1.0), 0.0, 1.0));

        // One texel overhead, of (2 / SIDE)² steradians, gives the lux of an even sky.
        let is_sun = |face, i| {
            Vec3::Y * f32::from(face == 2 && i == SIDE * SIDE / 2) * PI * (SIDE * SIDE) as f32 / 4.0
        };
        let sunny = cube(stage, is_sun);
        stage.entity(yard.camera).insert(sunny);
        yard.expect(stage, "a sun", Vec3::new(0.0, 1.0, 1.0));
        stage.object(roof(), matte(Vec3::ZERO), overhead());
        yard.expect(stage, "its shadow", shaded() * Vec3::Z);
    });
}
