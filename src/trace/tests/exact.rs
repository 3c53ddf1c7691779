//! What is finer than a leaf, or far outside the usual sizes: the renderer at 32³ against the path tracer.

use glam::{DAffine3, DVec3, UVec2, Vec3, Vec4};

use super::{add_square, error, showing, traced};
use crate::{
    gi::{Quality, VoxelSettings},
    gpu::testing::gpu,
    render::{Headless, Layer},
    scene::{
        AlphaMode, Camera, Encoding, Extensions, Light, Material, Mesh, Scene, Sky, Texture, builtin::shapes,
    },
    trace::shut_in_lamps,
};

const SIZE: UVec2 = UVec2::new(48, 36);

fn rendered(scene: &Scene, camera: &Camera, quality: Quality) -> Vec<Vec3> {
    let voxels = VoxelSettings { resolution: 32, quality, ..VoxelSettings::default() };
    Headless::on(gpu().clone(), scene, SIZE, &voxels, None).unwrap().render(scene, camera, 24).unwrap().linear
}

#[track_caller]
fn assert_as_by_paths(scene: &Scene, camera: &Camera, bound: f32) {
    let truth = traced(scene, camera, SIZE, 128, &showing(Layer::Final)).linear;
    let error = error(&rendered(scene, camera, Quality::Medium), &truth);
    assert!(error <= bound, "{error} is over {bound}");
}

fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

fn glowing(emission: Vec3) -> Material {
    Material { emission, ..Material::matte(Vec3::ZERO) }
}

fn solid_glass(ior: f32) -> Material {
    let extensions = Extensions { thickness: 1.0, ior, ..Extensions::default() };
    Material {
        transmission: 1.0,
        roughness: 0.0,
        base_color: Vec4::ONE,
        double_sided: false,
        extensions,
        ..Material::default()
    }
}

/// A red and a blue floor far below, and the camera that looks down at them.
fn over_two_colours() -> (Scene, Camera) {
    let mut scene = Scene::default();
    for (color, x) in [(Vec3::new(1.0, 0.1, 0.1), -3.0), (Vec3::new(0.1, 0.1, 1.0), 3.0)] {
        scene.add(shapes::cuboid(Vec3::new(3.0, 0.1, 6.0)), glowing(color), at(x, -2.0, 0.0));
    }
    (scene, Camera::look_at(DVec3::new(0.0, 4.0, 0.5), DVec3::ZERO, 0.4))
}

/// Six metres wide, with a lamp under its ceiling.
fn lit_room() -> (Scene, Camera) {
    let mut scene = Scene::default();
    scene.add(shapes::cuboid(Vec3::new(3.0, 1.5, 3.0)), Material::matte(Vec3::splat(0.6)), at(0.0, 1.5, 0.0));
    scene.lights.add(Light::point(DVec3::new(0.3, 2.3, 0.1), 100.0));
    (scene, Camera::look_at(DVec3::new(0.0, 1.4, 2.6), DVec3::Y, 1.2))
}

#[test]
fn a_mirror_shows_the_texture_and_the_shadows_of_what_is_behind_the_camera() {
    let mut scene = Scene::default();
    let stripes = (0..24).map(|x| [255 * (x % 2), 200, 60, 255]).collect();
    let image = scene.textures.add(Texture::new(UVec2::new(24, 1), stripes, Encoding::Srgb).unwrap());
    add_square(
        &mut scene,
        2.0,
        3.0,
        Material { base_color_texture: Some(image.into()), ..Material::matte(Vec3::ONE) },
    );
    add_square(&mut scene, 0.4, 0.0, Material { metallic: 1.0, roughness: 0.0, ..Material::default() });
    scene.add(shapes::cuboid(Vec3::new(3.0, 0.01, 0.02)), Material::matte(Vec3::ZERO), at(0.0, 2.6, 0.3));
    scene.lights.add(Light::spot(DVec3::new(0.5, 2.0, 0.0), Vec3::Y, 10.0, 1.2, 1.3));
    assert_as_by_paths(&scene, &Camera::look_at(DVec3::new(0.0, 1.2, 0.01), DVec3::ZERO, 0.45), 0.1);
}

#[test]
fn things_in_glass_and_behind_it_look_as_by_paths() {
    let (mut scene, camera) = over_two_colours();
    scene.add(shapes::sphere(0.7, 24), solid_glass(1.33), DAffine3::IDENTITY);
    scene.add(shapes::sphere(0.35, 16), solid_glass(1.8), at(0.1, 0.0, 0.0));
    scene.add(shapes::sphere(0.08, 8), glowing(Vec3::Y), at(-0.4, 0.1, 0.1));
    let veil =
        Material { alpha_mode: AlphaMode::Blend, base_color: Vec4::W * 0.7, ..Material::matte(Vec3::ZERO) };
    add_square(&mut scene, 0.3, -1.0, veil);
    assert_as_by_paths(&scene, &camera, 0.1);
    // A window before it must not undo the bending.
    add_square(&mut scene, 2.0, 1.5, Material { extensions: Extensions::default(), ..solid_glass(1.5) });
    assert_as_by_paths(&scene, &camera, 0.1);
}

#[test]
fn glass_in_glass_of_the_same_index_cannot_be_seen() {
    let (mut scene, camera) = over_two_colours();
    scene.add(shapes::cuboid(Vec3::new(1.5, 0.5, 1.5)), solid_glass(1.5), DAffine3::IDENTITY);
    let mut filled = scene.clone();
    filled.add(shapes::sphere(0.4, 16), solid_glass(1.5), DAffine3::IDENTITY);
    let [alone, nested] = [&scene, &filled].map(|scene| rendered(scene, &camera, Quality::Medium));
    assert!(error(&nested, &alone) < 0.02, "{}", error(&nested, &alone));
    let [alone, nested] =
        [&scene, &filled].map(|scene| traced(scene, &camera, SIZE, 64, &showing(Layer::Final)).linear);
    assert!(error(&nested, &alone) < 0.04, "{}", error(&nested, &alone));
}

#[test]
fn grooves_narrower_than_a_leaf_are_as_dark_as_by_paths() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    add_square(&mut scene, 8.0, 0.0, Material::matte(Vec3::splat(0.5)));
    let fins = (-20..20)
        .map(|fin| (Vec3::new(0.05 * fin as f32, 0.0, -1.0), Vec3::new(0.05 * fin as f32 + 0.005, 0.1, 1.0)));
    scene.add(shapes::blocks(fins), Material::matte(Vec3::splat(0.5)), DAffine3::IDENTITY);
    let camera = Camera::look_at(DVec3::new(0.0, 8.0, 0.1), DVec3::ZERO, 0.05);
    let mean = |picture: Vec<Vec3>| picture.into_iter().sum::<Vec3>().x;
    let ratio = mean(rendered(&scene, &camera, Quality::High))
        / mean(traced(&scene, &camera, SIZE, 32, &showing(Layer::Final)).linear);
    assert!((ratio - 1.0).abs() < 0.1, "{ratio}");
}

#[test]
fn a_lamp_in_its_own_bulb_lights_nothing_and_is_named() {
    let (mut scene, camera) = lit_room();
    assert!(shut_in_lamps(&scene).is_empty());
    scene.add(shapes::sphere(0.07, 10), Material::matte(Vec3::splat(0.8)), at(0.3, 2.3, 0.1));
    assert_eq!(shut_in_lamps(&scene).len(), 1);
    let mean =
        rendered(&scene, &camera, Quality::Medium).iter().sum::<Vec3>().x / SIZE.element_product() as f32;
    // Without the bulb it is about 4.
    assert!(mean < 0.004, "{mean}");
}

#[test]
fn a_camera_on_a_wall_sees_all_of_the_light() {
    let (scene, mut camera) = lit_room();
    camera.position.z = 2.9999;
    assert_as_by_paths(&scene, &camera, 0.07);
}

#[test]
fn what_strays_far_away_changes_nothing_at_the_origin() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(20.0)), ..Scene::default() };
    let grey = Material::matte(Vec3::splat(0.6));
    scene.add(
        shapes::blocks([
            (Vec3::new(-0.6, 0.7, -0.4), Vec3::new(0.6, 0.75, 0.4)),
            (Vec3::new(-0.1, 0.0, -0.1), Vec3::new(0.1, 0.7, 0.1)),
        ]),
        grey.clone(),
        DAffine3::IDENTITY,
    );
    scene.lights.add(Light::sun(Vec3::new(0.4, 1.0, -0.3), 1000.0));
    let camera = Camera::look_at(DVec3::new(1.0, 2.4, 1.5), DVec3::ZERO, 0.7);
    let [mut near, mut vast] = [scene.clone(), scene];
    add_square(&mut near, 10.0, 0.0, grey.clone());
    add_square(&mut vast, 1e5, 0.0, grey.clone());
    let [mut with_box, mut with_spike] = [near.clone(), near.clone()];
    with_box.add(shapes::cuboid(Vec3::ONE), grey.clone(), at(3e7, 0.0, 0.0));
    let spike = vec![Vec3::new(8.0, 0.0, 8.0), Vec3::new(8.0, 0.1, 8.0), Vec3::new(8.0, 5.0, 1e9)];
    with_spike.add(Mesh::new(spike, vec![[0, 1, 2]]).unwrap(), grey, DAffine3::IDENTITY);
    let expected = rendered(&near, &camera, Quality::Medium);
    for (name, scene) in [("ground", vast), ("box", with_box), ("spike", with_spike)] {
        let error = error(&rendered(&scene, &camera, Quality::Medium), &expected);
        assert!(error < 0.03, "{name}: {error}");
    }
}

#[test]
fn an_emitter_whose_faces_are_written_twice_gives_its_light_once() {
    let (mut scene, camera) = (super::floor(), Camera::look_at(DVec3::new(0.0, 1.0, 1.0), DVec3::ZERO, 0.3));
    let [once, twice] = [(); 2].map(|()| {
        add_square(&mut scene, 0.5, 2.0, glowing(Vec3::splat(10.0)));
        traced(&scene, &camera, SIZE, 8, &showing(Layer::Final)).linear.into_iter().sum::<Vec3>().x
    });
    assert!((twice / once - 1.0).abs() < 0.03, "{twice} for {once}");
}
