//! Each source of light against its closed form.

use std::{f32::consts::PI, sync::Arc};

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

use super::{ALBEDO, add_square, assert_near, floor, origin, seen, showing};
use crate::{
    gi::{Quality, VoxelSettings, Voxels},
    math::Random,
    render::Layer,
    scene::{
        EnvironmentMap, Light, Material, Scene, Sky,
        builtin::{cornell_box, shapes},
    },
    trace::{Outlook, PathTracer, Shot},
};

#[test]
fn a_furnace_holds_every_bounce_in_any_place_and_units() {
    let turn = DQuat::from_axis_angle(DVec3::new(3.0, 1.0, 2.0).normalize(), 0.6);
    for (scale, far) in [(DVec3::ONE, 0.0), (DVec3::splat(1e-3), 4e3), (DVec3::new(-1e3, 2e3, 5e2), 4e6)] {
        let place = DAffine3::from_scale_rotation_translation(scale, turn, DVec3::splat(far));
        let mut scene = Scene::default();
        scene.add(
            shapes::cuboid(Vec3::ONE),
            Material { emission: Vec3::ONE, ..Material::matte(ALBEDO) },
            place,
        );
        let [eye, target] =
            [DVec3::ZERO, DVec3::new(1.0, 0.9, 0.3)].map(|point| place.transform_point3(point));
        assert_near(seen(&scene, eye, target, Layer::Direct, 1), Vec3::ONE, 1e-5);
        assert_near(seen(&scene, eye, target, Layer::Indirect, 30_000), ALBEDO / (1.0 - ALBEDO), 0.02);
    }
}

#[test]
fn a_lamp_in_a_sphere_lights_it_evenly_at_every_bounce() {
    let mut scene = Scene::default();
    scene.add(shapes::sphere(2.0, 48), Material::matte(ALBEDO), DAffine3::IDENTITY);
    scene.lights.add(Light::point(DVec3::ZERO, 100.0));
    let first = ALBEDO / PI * 100.0 / 4.0;
    let wall = |layer| seen(&scene, DVec3::ZERO, DVec3::new(1.0, 0.3, 0.2), layer, 10_000);
    assert_near(wall(Layer::Direct), first, 0.005);
    assert_near(wall(Layer::Final), first / (1.0 - ALBEDO), 0.02);
}

#[test]
fn each_kind_of_lamp_lights_a_floor_as_gltf_says() {
    // Five units away, at a cosine of 0.8.
    let position = DVec3::new(3.0, 4.0, 0.0);
    let lamp = Light::point(position, 50.0);
    let spot = |inner: f32, outer: f32| Light::spot(position, Vec3::NEG_Y, 50.0, inner.acos(), outer.acos());
    let lights = [
        (Light::sun(position.as_vec3(), 10.0), 8.0),
        (lamp.clone(), 1.6),
        (Light { range: Some(10.0), ..lamp.clone() }, 1.6 * (1.0 - 1.0 / 16.0)),
        (Light { enabled: false, ..lamp }, 0.0),
        (spot(0.7, 0.6), 1.6),
        (spot(0.9, 0.7), 1.6 * 0.25),
        (spot(0.95, 0.9), 0.0),
        (Light::point(-position, 50.0), 0.0),
    ];
    for (light, lux) in lights {
        let mut scene = floor();
        scene.lights.add(light);
        assert_near(origin(&scene, Layer::Direct, 1), ALBEDO / PI * lux, 1e-4);
        assert_eq!(origin(&scene, Layer::Indirect, 16), Vec3::ZERO);
    }
}

#[test]
fn hundreds_of_lamps_add_up_though_few_are_sampled() {
    let (mut scene, mut random, mut lux) = (floor(), Random::new(1), Vec3::ZERO);
    add_square(&mut scene, 1.0, 1.0, Material::matte(Vec3::ZERO));
    for _ in 0..300 {
        let position = random.direction().abs() * random.between(2.0, 20.0);
        let color = random.direction().abs();
        let is_hidden = position.y > 1.0 && position.x.max(position.z) < position.y;
        lux += color * position.y / position.length().powi(3) * f32::from(!is_hidden);
        scene.lights.add(Light { color, ..Light::point(position.as_dvec3(), 1.0) });
    }
    assert_near(origin(&scene, Layer::Direct, 4000), ALBEDO / PI * lux, 0.04);
}

/// From a point to a parallel square that is centred over it.
fn form_factor(half_side: f32, height: f32) -> f32 {
    let slope = half_side / half_side.hypot(height);
    4.0 / PI * slope * slope.atan()
}

#[test]
fn a_square_emitter_gives_its_form_factor_from_the_sides_that_it_has() {
    for (half_side, double_sided) in [(0.01, true), (1.0, true), (30.0, true), (1.0, false)] {
        let mut scene = floor();
        let lamp = Material { emission: Vec3::splat(7.0), double_sided, ..Material::matte(Vec3::ZERO) };
        add_square(&mut scene, half_side, 1.0, lamp);
        let expected = ALBEDO * 7.0 * form_factor(half_side, 1.0) * f32::from(double_sided);
        assert_near(origin(&scene, Layer::Indirect, 10_000), expected, 0.02);
    }
}

#[test]
fn an_even_sky_lights_a_floor_where_no_roof_hides_it() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(3.0)), ..floor() };
    assert_near(origin(&scene, Layer::Indirect, 20_000), ALBEDO * 3.0, 0.01);
    assert_near(seen(&scene, DVec3::Y, DVec3::ONE, Layer::Direct, 1), Vec3::splat(3.0), 1e-6);
    add_square(&mut scene, 1.0, 1.0, Material { double_sided: false, ..Material::matte(Vec3::ZERO) });
    assert_near(origin(&scene, Layer::Final, 20_000), ALBEDO * 3.0 * (1.0 - form_factor(1.0, 1.0)), 0.03);
}

#[test]
fn one_bright_texel_of_a_panorama_shines_from_its_direction() {
    // From 45° to 56.25° down from the zenith, just past +X.
    let (size, mut texels) = (UVec2::new(32, 16), vec![Vec3::ZERO; 32 * 16]);
    texels[4 * 32 + 24] = Vec3::splat(1000.0);
    let mut scene = Scene { sky: Sky::Map(Arc::new(EnvironmentMap::new(size, texels).unwrap())), ..floor() };
    let sine_squared = |row: f32| (row * PI / 16.0).sin().powi(2);
    let expected = ALBEDO * 1000.0 * (sine_squared(5.0) - sine_squared(4.0)) / 32.0;
    assert_near(origin(&scene, Layer::Indirect, 1000), expected, 0.01);
    let wall = DAffine3::from_translation(DVec3::X);
    scene.add(shapes::cuboid(Vec3::new(0.1, 2.0, 0.5)), Material::matte(Vec3::ZERO), wall);
    assert_eq!(origin(&scene, Layer::Indirect, 100), Vec3::ZERO);
}

#[test]
fn no_light_enters_a_sealed_room() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(1e4)), ..Scene::default() };
    let place = DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.3, 1.1, 0.7)));
    scene.add(shapes::cuboid(Vec3::ONE), Material::default(), place);
    scene.lights.add(Light::sun(Vec3::ONE, 1e5));
    for target in [DVec3::new(0.9, 0.99, 1.0), DVec3::NEG_X] {
        assert_eq!(seen(&scene, DVec3::ZERO, place.transform_point3(target), Layer::Final, 500), Vec3::ZERO);
    }
}

#[test]
fn the_seed_alone_chooses_the_noise() {
    let (scene, settings) = (cornell_box(), showing(Layer::Final));
    let render = |seed, threads| {
        let shot = Shot {
            camera: &scene.cameras[0],
            outlook: Outlook::Ahead,
            size: UVec2::splat(12),
            samples: 2,
            seed,
            settings: &settings,
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| shot.expose(&PathTracer::new(&scene), || ()).unwrap())
    };
    assert!(render(1, 1) == render(1, 3) && render(1, 1) != render(2, 1));
}

#[test]
fn paths_and_cones_take_suns_and_lamps_up_to_their_limits_and_no_more() {
    for (light, limit) in [(Light::sun(Vec3::Y, 1.0), 248), (Light::point(DVec3::Y, 1.0), 1_000_000)] {
        let (mut scene, light) = (cornell_box(), Arc::new(light));
        let mut last = None;
        (0..=limit).for_each(|_| last = Some(scene.lights.add_shared(light.clone())));
        let message = format!("{} lights are switched on, and the limit is {limit}", limit + 1);
        let settings = showing(Layer::Final);
        let shot = Shot {
            camera: &scene.cameras[0],
            outlook: Outlook::Ahead,
            size: UVec2::ONE,
            samples: 1,
            seed: 0,
            settings: &settings,
        };
        assert_eq!(shot.expose(&PathTracer::new(&scene), || ()).err().unwrap().to_string(), message);
        let coarse = VoxelSettings { resolution: 16, quality: Quality::Low, ..VoxelSettings::default() };
        assert_eq!(Voxels::build(&scene, &coarse).err().unwrap().to_string(), message);
        scene.lights.get_mut(last.unwrap()).unwrap().enabled = false;
        assert_eq!(Voxels::build(&scene, &coarse).err(), None);
    }
}
