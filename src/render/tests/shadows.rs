//! Soft shadows against the share of a disc that an edge hides, and light that must stay out.

use std::f32::consts::PI;

use super::*;
use crate::scene::{Light, Sky};

/// A white floor at z = 0, and at this height a black sheet over x < 0.
fn under_an_edge(height: f32, light: Light) -> Scene {
    let mut scene = Scene::default();
    let sheet = |right: f32, z| {
        shapes::quad(
            [[-3.0, -3.0], [right, -3.0], [right, 3.0], [-3.0, 3.0]].map(|[x, y]| Vec3::new(x, y, z)),
        )
    };
    scene.add(sheet(3.0, 0.0), Material::matte(Vec3::ONE), DAffine3::IDENTITY);
    scene.add(sheet(0.0, height), Material::matte(Vec3::ZERO), DAffine3::IDENTITY);
    scene.lights.add(light);
    scene
}

/// Of a disc of radius 1, the share on one side of a line at `x` from its middle.
fn disc_share(x: f32) -> f32 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_and_the_distance_make_it() {
    let sun = |degrees: f32| Light { angular_diameter: degrees.to_radians(), ..Light::sun(Vec3::Z, PI) };
    let lamp = Light { radius: 0.1, ..Light::point(DVec3::Z * 6.0, 36.0 * PI) };
    let reach = |degrees: f32| (0.5 * degrees).to_radians().tan();
    for (height, light, radius) in
        [(1.0, sun(10.0), reach(10.0)), (5.0, sun(2.0), 5.0 * reach(2.0)), (2.0, lamp, 0.05)]
    {
        let scene = under_an_edge(height, light);
        // A pixel is a sixteenth of the radius.
        let projection = Projection::Orthographic { height: SIZE.y as f32 * radius / 16.0 };
        let camera = Camera { projection, ..Camera::look_at(DVec3::Z * 0.5, DVec3::ZERO, 1.0) };
        let picture = start(&scene, Layer::Direct).render(&scene, &camera, 8).unwrap().linear;
        for column in [8, 20, 26, 32, 38, 44, 56] {
            let found = picture.iter().skip(column).step_by(SIZE.x as usize).sum::<Vec3>().x / SIZE.y as f32;
            let expected = disc_share((column as f32 - 32.0) / 16.0);
            assert!(
                (found - expected).abs() < 0.04,
                "{found} is not {expected} in column {column}, from {height}"
            );
        }
    }
}

#[test]
fn a_sweeping_sun_s_shadow_lies_where_the_sun_puts_it() {
    let mut scene = under_an_edge(1.0, Light { angular_diameter: 0.0, ..Light::sun(Vec3::Z, PI) });
    let (mut headless, sun) = (start(&scene, Layer::Direct), scene.lights.iter().next().unwrap().0);
    // A pixel is a hundredth wide.
    let projection = Projection::Orthographic { height: SIZE.y as f32 / 100.0 };
    let camera = Camera { projection, ..Camera::look_at(DVec3::Z * 0.5, DVec3::ZERO, 1.0) };
    for slope in [0.0, 0.05, 0.1, 0.15] {
        let direction = Vec3::new(slope, 0.0, -1.0).normalize();
        scene.lights.get_mut(sun).unwrap().direction = direction;
        let picture = first_frame(&mut headless, &scene, &camera, Layer::Direct).linear;
        let lit_columns = picture.iter().sum::<Vec3>().x / (-direction.z * SIZE.y as f32);
        assert!((lit_columns - (32.5 - 100.0 * slope)).abs() < 1.5, "{lit_columns} at {slope}");
    }
}

fn sealed_room() -> Scene {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    let turn = DAffine3::from_rotation_y(0.3);
    scene.add(shapes::cuboid(Vec3::new(2.0, 1.0, 1.5)), Material::matte(Vec3::splat(0.7)), turn);
    scene
}

fn brightest(scene: &Scene, camera: &Camera, layer: Layer, frames: u32) -> f32 {
    let picture = start(scene, layer).render(scene, camera, frames).unwrap();
    picture.linear.into_iter().map(Vec3::max_element).fold(0.0, f32::max)
}

#[test]
fn a_wide_sun_does_not_shine_under_a_wall_that_it_lies_along() {
    let mut scene = sealed_room();
    scene.lights.add(Light { angular_diameter: 0.1, ..Light::sun(Vec3::Y, 5.0) });
    let found =
        brightest(&scene, &Camera::look_at(DVec3::ZERO, DVec3::new(0.0, -1.0, -1.5), 0.6), Layer::Final, 4);
    assert!(found < 1e-3, "{found}");
}

#[test]
fn a_corner_has_no_dots_of_light_when_seen_along_a_wall_that_the_sun_grazes() {
    let (mut scene, turn) = (sealed_room(), DAffine3::from_rotation_y(0.3));
    let towards = turn.transform_vector3(DVec3::new(0.0, 1.0, 0.4)).as_vec3();
    scene.lights.add(Light { angular_diameter: 0.0, ..Light::sun(towards, 5.0) });
    let [eye, target] =
        [[-1.96, -0.9, 1.0], [-1.99, -1.0, 0.0]].map(|point| turn.transform_point3(point.into()));
    assert_eq!(brightest(&scene, &Camera::look_at(eye, target, 0.3), Layer::Direct, 8), 0.0);
}

#[test]
fn balls_that_rest_on_a_thin_floor_let_under_a_thousandth_of_the_sky_through_it() {
    let mut scene = sealed_room();
    for (x, radius) in [(-0.7, 0.45), (0.1, 0.25), (0.6, 0.12)] {
        let place = DAffine3::from_translation(DVec3::new(x, radius - 1.0, -0.5));
        scene.add(shapes::sphere(radius as f32, 10), Material::matte(Vec3::splat(0.7)), place);
    }
    let camera = Camera::look_at(DVec3::new(0.0, -0.6, 1.0), DVec3::new(0.0, -1.0, -0.5), 0.9);
    let picture = start(&scene, Layer::Final).render(&scene, &camera, 16).unwrap().linear;
    let mean = picture.iter().sum::<Vec3>().x / picture.len() as f32;
    assert!(mean < 1e-3, "{mean}");
}

#[test]
fn a_beam_just_under_a_thin_roof_lets_under_a_thousandth_of_the_sky_into_the_room() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    scene.add(
        shapes::cuboid(Vec3::new(2.0, 1.0, 1.5)),
        Material::matte(Vec3::splat(0.7)),
        DAffine3::IDENTITY,
    );
    let beams = [-1.0, -0.5, 0.0].map(|z| (Vec3::new(-1.9, 0.7, z), Vec3::new(1.9, 0.96, z + 0.25)));
    scene.add(shapes::blocks(beams), Material::matte(Vec3::splat(0.7)), DAffine3::IDENTITY);
    let camera = Camera::look_at(DVec3::new(0.0, 0.0, 1.2), DVec3::new(0.0, 1.0, -0.5), 0.9);
    let picture = start(&scene, Layer::Final).render(&scene, &camera, 16).unwrap().linear;
    let mean = picture.iter().sum::<Vec3>().x / picture.len() as f32;
    assert!(mean < 1e-3, "{mean}");
}

#[test]
fn the_two_sides_of_a_wall_keep_their_own_emission() {
    for gap in [0.0, 0.004] {
        let mut scene = Scene::default();
        let dim = Vec3::new(1.0, 0.5, 0.25);
        add_pane(&mut scene, 0.013, Material { double_sided: false, ..glowing(dim) });
        let back = add_pane(
            &mut scene,
            gap - 0.013,
            Material { double_sided: false, ..glowing(Vec3::new(0.0, 2e3, 9e3)) },
        );
        scene.objects.get_mut(back).unwrap().transforms[0] = DAffine3::from_rotation_y(PI.into());
        let card = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| Vec3::new(0.1 * x, 0.1 * y, 1.013));
        scene.add(shapes::quad(card), Material::matte(Vec3::splat(0.5)), DAffine3::IDENTITY);
        let picture = start(&scene, Layer::Final)
            .render(&scene, &Camera::look_at(DVec3::Z * 0.5, DVec3::Z, 0.1), 32)
            .unwrap();
        assert_near(
            picture.linear.iter().sum::<Vec3>() / picture.linear.len() as f32,
            dim * 0.5 * 0.5541,
            0.03,
        );
    }
}
