//! Whole pictures of bounced light.

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

use super::{SIZE, SUBDIVIDED_SIZE, assert_near, distance, start};
use crate::{
    gi::ConeMode,
    math::Random,
    render::{Layer, Picture},
    scene::{
        Camera, Light, Material, Scene, Sky,
        builtin::{cornell_box, shapes},
    },
};

fn turned() -> DAffine3 {
    DAffine3::from_quat(DQuat::from_axis_angle(DVec3::new(3.0, 1.0, 2.0).normalize(), 0.6))
}

fn into_corner(place: DAffine3) -> Camera {
    let [eye, target] = [DVec3::splat(0.5), DVec3::NEG_ONE].map(|point| place.transform_point3(point));
    let upright = Camera::look_at(DVec3::splat(0.5), DVec3::NEG_ONE, 1.2);
    let rotation = place.to_scale_rotation_translation().1.as_quat() * upright.rotation;
    Camera { rotation, ..Camera::look_at(eye, target, 1.2) }
}

/// Means of 4 × 4 pixels, which leave out the grain.
fn blocks(Picture { size, linear: pixels, .. }: &Picture) -> Vec<Vec3> {
    let (width, height) = (size.x as usize, size.y as usize);
    let corners = (0..height / 4).flat_map(|y| (0..width / 4).map(move |x| 4 * (y * width + x)));
    corners
        .map(|corner| (0..16).map(|i| pixels[corner + i / 4 * width + i % 4]).sum::<Vec3>() / 16.0)
        .collect()
}

#[test]
fn a_furnace_is_even_up_to_its_corners() {
    for albedo in [0.5, 0.8] {
        let mut scene = Scene::default();
        let walls = Material { emission: Vec3::ONE, ..Material::matte(Vec3::splat(albedo)) };
        scene.add(shapes::cuboid(Vec3::ONE), walls, turned());
        let picture = start(&scene, Layer::Final).render(&scene, &into_corner(turned()), 32).unwrap();
        for block in blocks(&picture) {
            assert_near(block, Vec3::splat(1.0 / (1.0 - albedo)), 0.06);
        }
    }
}

/// The brightest pixel inside a cube that stands under a sun, and a sky of 10,000 cd/m².
fn brightest_in_sealed_room(place: DAffine3, size: UVec2, mode: ConeMode) -> f32 {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(1e4)), ..Scene::default() };
    scene.add(shapes::cuboid(Vec3::ONE), Material::matte(Vec3::splat(0.8)), place);
    scene.lights.add(Light::sun(Vec3::new(-0.6, -1.0, -0.3), 1e5));
    let mut headless = start(&scene, Layer::Final);
    headless.renderer().resize(size).unwrap();
    headless.cones.mode = mode;
    let picture = headless.render(&scene, &into_corner(place), 12).unwrap();
    picture.linear.into_iter().map(Vec3::max_element).fold(0.0, f32::max)
}

#[test]
fn no_light_enters_a_sealed_room_however_it_is_turned() {
    let mut random = Random::new(1);
    let mut turn = || DAffine3::from_quat(DQuat::from_scaled_axis(random.direction().as_dvec3() * 2.0));
    let sizes = [SUBDIVIDED_SIZE, SIZE, SIZE, SIZE, SIZE, SIZE];
    let brightest = sizes.map(|size| brightest_in_sealed_room(turn(), size, ConeMode::Walked));
    assert!(brightest.iter().all(|&pixel| pixel < 10.0), "{brightest:?} of 10,000");
}

#[test]
fn the_classic_cones_leak() {
    assert!(brightest_in_sealed_room(turned(), SIZE, ConeMode::Classic) > 100.0);
}

#[test]
fn the_picture_is_the_same_in_any_units_place_orientation_and_light_level() {
    let render = |place: DAffine3, brightness: f32| {
        let mut scene = Scene::default();
        scene.add(shapes::cuboid(Vec3::ONE), Material::matte(Vec3::new(0.7, 0.5, 0.3)), place);
        let block = place * DAffine3::from_translation(DVec3::new(-0.4, -0.7, -0.3));
        scene.add(shapes::cuboid(Vec3::splat(0.3)), Material::matte(Vec3::splat(0.5)), block);
        let candela = brightness * place.matrix3.x_axis.length_squared() as f32;
        scene.lights.add(Light::point(place.transform_point3(DVec3::new(0.3, 0.5, -0.2)), candela));
        let picture = start(&scene, Layer::Indirect).render(&scene, &into_corner(place), 24).unwrap();
        blocks(&picture).into_iter().map(|block| block / brightness).collect::<Vec<_>>()
    };
    let (plain, scale) =
        (render(DAffine3::IDENTITY, 1.0), |factor| DAffine3::from_scale(DVec3::splat(factor)));
    let far = DAffine3::from_translation(DVec3::new(4e6, -2e5, 1e6));
    for (place, brightness) in [(scale(1e-3), 1e5), (far * scale(1e3), 1e-3), (far * turned(), 1.0)] {
        let error = distance(&render(place, brightness), &plain);
        assert!(error < 0.03, "{error} for {place} at {brightness}");
    }
}

#[test]
fn subdivision_keeps_the_light_and_beams_keep_the_voxels_exactly() {
    let scene = cornell_box();
    let render = |layer, subdivision, frames| {
        let mut headless = start(&scene, layer);
        headless.renderer().resize(SUBDIVIDED_SIZE).unwrap();
        headless.cones.subdivision = subdivision;
        headless.render(&scene, &scene.cameras[0], frames).unwrap()
    };
    let [shared, single] = [true, false].map(|on| blocks(&render(Layer::Indirect, on, 24)));
    assert!((1e-4..0.04).contains(&distance(&shared, &single)), "{}", distance(&shared, &single));
    assert_near(shared.iter().sum(), single.iter().sum(), 0.01);
    let voxels = render(Layer::Voxels, true, 2).linear;
    assert!(voxels.iter().sum::<Vec3>().x > 0.0 && voxels == render(Layer::Voxels, false, 2).linear);
}
