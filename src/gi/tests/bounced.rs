//! The light that cones gather, against closed forms.

use std::{f32::consts::PI, sync::Arc};

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

use super::{Rig, add_floor, assert_near, grey};
use crate::scene::{
    AlphaMode, Encoding, EnvironmentMap, Light, Material, Scene, Sky, Texture, builtin::shapes,
};

fn turned() -> DAffine3 {
    DAffine3::from_quat(DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7))
}

/// A closed box whose walls emit 1.
fn furnace(albedo: f32, bounces: Option<u32>) -> Rig {
    let mut scene = Scene::default();
    scene.add(shapes::cuboid(Vec3::ONE), Material { emission: Vec3::ONE, ..grey(albedo) }, turned());
    Rig::new(scene, 32, bounces)
}

#[test]
fn a_furnace_holds_the_sum_of_all_bounces() {
    for albedo in [0.5, 0.8] {
        let mut rig = furnace(albedo, None);
        rig.run(64);
        assert_near(rig.diffuse(Vec3::splat(0.1), Vec3::Y), 1.0 / (1.0 - albedo), 0.03);
    }
}

#[test]
fn a_counted_number_of_bounces_gives_that_many_terms() {
    for (bounces, sum) in [(0, 1.0), (1, 1.5), (2, 1.75), (3, 1.875)] {
        let mut rig = furnace(0.5, Some(bounces));
        rig.run(6);
        assert_near(rig.diffuse(Vec3::splat(0.1), Vec3::Y), sum, 0.03);
    }
}

#[test]
fn a_sealed_turned_room_stays_dark_under_sun_and_sky() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(1e4)), ..Scene::default() };
    scene.add(shapes::cuboid(Vec3::ONE), grey(0.8), turned());
    scene.lights.add(Light::sun(Vec3::new(0.3, 1.0, 0.2), 1e5));
    let mut rig = Rig::new(scene, 64, None);
    rig.run(8);
    for (point, normal) in [(DVec3::ZERO, DVec3::Y), (DVec3::new(0.97, -0.999, 0.97), DVec3::Y)] {
        let (point, normal) = (turned().transform_point3(point), turned().transform_vector3(normal));
        let inside = rig.diffuse(point.as_vec3(), normal.as_vec3());
        assert!(inside.max_element() < 1.0, "{inside} of 10,000");
    }
}

#[test]
fn the_outer_edges_of_a_shaft_through_a_sealed_room_stay_dark() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(1e4)), ..Scene::default() };
    // The outer wall, the ceiling, the shaft and the floor.
    let ring = |half: f32, y: f32| {
        [[-half, half], [half, half], [half, -half], [-half, -half]].map(|[x, z]| Vec3::new(x, y, z))
    };
    let rings = [ring(1.0, -1.0), ring(1.0, 1.0), ring(0.3, 1.0), ring(0.3, -1.0)];
    for (i, j) in (0..4).flat_map(|i| (0..4).map(move |j| (i, j))) {
        let (a, b) = (rings[i], rings[(i + 1) % 4]);
        scene.add(shapes::quad([a[j], a[(j + 1) % 4], b[(j + 1) % 4], b[j]]), grey(0.8), turned());
    }
    let mut rig = Rig::new(scene, 64, None);
    rig.run(8);
    let (point, normal) =
        (turned().transform_point3(DVec3::new(0.6, 0.0, 0.6)), turned().transform_vector3(DVec3::NEG_X));
    let inside = rig.diffuse(point.as_vec3(), normal.as_vec3());
    assert!(inside.max_element() < 1.0, "{inside} of 10,000");
}

#[test]
fn a_square_emitter_gives_its_form_factor() {
    // The smaller is less than two leaves wide.
    for half_side in [0.5f32, 0.05] {
        let mut scene = Scene::default();
        add_floor(&mut scene, Vec3::Y, half_side, Material { emission: Vec3::splat(100.0), ..grey(0.0) });
        let slant = half_side / (1.0 + half_side * half_side).sqrt();
        let form_factor = 4.0 / PI * slant * slant.atan();
        assert_near(Rig::new(scene, 64, Some(1)).diffuse(Vec3::ZERO, Vec3::Y), 100.0 * form_factor, 0.03);
    }
}

#[test]
fn a_half_open_mask_passes_half_the_sky() {
    // The second has holes far smaller than a leaf.
    for stripes in [32, 1024] {
        let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
        let texels = (0..stripes).map(|x| [0, 0, 0, if x % 2 == 0 { 255 } else { 0 }]).collect();
        let texture =
            scene.textures.add(Texture::new(UVec2::new(stripes, 1), texels, Encoding::Srgb).unwrap());
        let mask = Material {
            base_color_texture: Some(texture.into()),
            alpha_mode: AlphaMode::Mask(0.5),
            ..grey(0.0)
        };
        scene.add(shapes::cuboid(Vec3::splat(1.5)), mask, DAffine3::IDENTITY);
        assert_near(Rig::new(scene, 64, Some(1)).diffuse(Vec3::splat(0.1), Vec3::Y), 0.5, 0.06);
    }
}

#[test]
fn a_sun_in_a_panorama_lights_the_leaves_once_and_casts_shadows() {
    let (size, sun_row, sun_radiance) = (UVec2::new(256, 128), 20, 1e5);
    let mut radiance = vec![Vec3::ONE; size.element_product() as usize];
    radiance[sun_row * 256 + 128] = Vec3::splat(sun_radiance);
    let mut scene =
        Scene { sky: Sky::Map(Arc::new(EnvironmentMap::new(size, radiance).unwrap())), ..Scene::default() };
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    let mut rig = Rig::new(scene, 64, None);
    rig.run(4);

    let from_zenith = (sun_row as f32 + 0.5) / 128.0 * PI;
    let solid_angle = (PI / 128.0).powi(2) * from_zenith.sin();
    let lit = 0.5 * (1.0 + sun_radiance * solid_angle * from_zenith.cos() / PI);
    assert_near(rig.leaf_under(Vec3::Y * 0.1).0, lit, 0.02);
    // The middle column looks along −Z.
    add_floor(&mut rig.scene, Vec3::new(0.0, 1.0, -from_zenith.tan()), 0.15, grey(0.0));
    rig.run(4);
    assert_near(rig.leaf_under(Vec3::Y * 0.1).0, 0.5, 0.1);
}
