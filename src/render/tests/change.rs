//! How bounced light follows a change, and how it stays without one.

use super::*;
use crate::scene::Light;

fn wall() -> Material {
    Material { double_sided: true, ..Material::matte(Vec3::splat(0.7)) }
}

/// A closed room and its lamp.
fn lamplit_room() -> (Scene, Id<Light>) {
    let mut scene = Scene::default();
    scene.add(shapes::cuboid(Vec3::splat(2.5)), wall(), DAffine3::IDENTITY);
    let lamp = scene.lights.add(Light::point(DVec3::Y, 10.0));
    (scene, lamp)
}

/// The sum of the picture's light after this many more frames.
fn total(headless: &mut Headless, scene: &Scene, frames: u32) -> f32 {
    headless.render(scene, &facing_panes(), frames).unwrap().linear.iter().map(|pixel| pixel.x).sum()
}

#[test]
fn every_bounce_follows_a_lamp_within_a_fifth_of_a_second() {
    for factor in [0.05, 20.0] {
        let (mut scene, lamp) = lamplit_room();
        let mut headless = start(&scene, Layer::Indirect);
        let before = total(&mut headless, &scene, 32);
        scene.lights.get_mut(lamp).unwrap().intensity *= factor;
        let share = total(&mut headless, &scene, 6) / (before * factor);
        assert!((share - 1.0).abs() < 0.1, "{factor}: {share}");
    }
}

#[test]
fn a_room_is_already_dim_when_a_lamp_has_been_carried_round_a_corner() {
    let (mut scene, lamp) = lamplit_room();
    let partition = DAffine3::from_translation(DVec3::new(1.0, 0.0, 0.6));
    scene.add(shapes::cuboid(Vec3::new(0.08, 2.5, 1.9)), wall(), partition);
    // At 3 m/s.
    let place = |frame: u8| DVec3::new(1.0, 0.5, -2.0) + DVec3::new(0.05, 0.0, 0.09) * f64::from(frame);
    scene.lights.get_mut(lamp).unwrap().position = place(0);
    let mut headless = start(&scene, Layer::Indirect);
    let before = total(&mut headless, &scene, 32);
    let mut stopping = before;
    for frame in 1..=20 {
        scene.lights.get_mut(lamp).unwrap().position = place(frame);
        stopping = total(&mut headless, &scene, 1);
    }
    let settled = total(&mut start(&scene, Layer::Indirect), &scene, 48);
    assert!(settled < before / 2.0, "{settled} of {before}");
    assert!((stopping / settled - 1.0).abs() < 0.15, "{stopping} for {settled}");
}

/// The shutter is small and far from what is seen, so its distance would not tell how much it matters.
#[test]
fn a_room_darkens_within_a_third_of_a_second_when_a_shutter_hides_its_main_lamp() {
    let (mut scene, dim_lamp) = lamplit_room();
    scene.lights.get_mut(dim_lamp).unwrap().intensity *= 0.1;
    let corner = DVec3::new(1.9, 1.9, 1.9);
    scene.lights.add(Light::point(corner, 20.0));
    let beside = DAffine3::from_translation(corner - DVec3::Y * 0.9);
    let shutter = scene.add(shapes::cuboid(Vec3::splat(0.4)), Material::matte(Vec3::ZERO), beside);
    let mut headless = start(&scene, Layer::Indirect);
    let before = total(&mut headless, &scene, 32);
    scene.objects.get_mut(shutter).unwrap().transforms[0].translation = corner;
    let (soon, settled) =
        (total(&mut headless, &scene, 10), total(&mut start(&scene, Layer::Indirect), &scene, 48));
    assert!(settled < before / 5.0, "{settled} of {before}");
    assert!((soon / settled - 1.0).abs() < 0.15, "{soon} for {settled}");
}

#[test]
fn bounced_light_is_steady_on_a_slow_dolly() {
    let ((scene, _), mut camera) = (lamplit_room(), facing_panes());
    let mut headless = start(&scene, Layer::Indirect);
    let frames = (0..40).map(|_| {
        camera.position.z -= 0.002;
        headless.render(&scene, &camera, 1).unwrap().linear
    });
    let last: Vec<_> = frames.skip(32).collect();
    let flicker = last.windows(2).map(|pair| distance(&pair[0], &pair[1])).fold(0.0, f32::max);
    assert!(flicker < 0.01, "{flicker}");
}

#[test]
fn two_seeds_leave_no_mottle_on_a_wall() {
    let (scene, _) = lamplit_room();
    let [first, second] = [0, 1].map(|seed| {
        let mut headless = start(&scene, Layer::Indirect);
        headless.renderer().resize(SUBDIVIDED_SIZE).unwrap();
        headless.cones.seed = seed;
        headless.render(&scene, &facing_panes(), 16).unwrap().linear
    });
    assert!((1e-4..0.01).contains(&distance(&first, &second)), "{}", distance(&first, &second));
}
