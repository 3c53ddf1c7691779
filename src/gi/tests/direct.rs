//! The light that lamps and suns give the leaves, against closed forms.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::{Rig, add_floor, assert_near, grey};
use crate::scene::{AlphaMode, Light, Material, Scene};

const ALBEDO: f32 = 0.6;
const ABOVE: Vec3 = Vec3::new(0.4, 0.1, -0.3);

fn floor_under(lights: impl IntoIterator<Item = Light>) -> Rig {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(ALBEDO));
    lights.into_iter().for_each(|light| _ = scene.lights.add(light));
    Rig::new(scene, 64, Some(1))
}

/// The radiance of the floor under a bare lamp.
fn under_lamp(lamp: &Light, point: Vec3) -> f32 {
    let offset = lamp.position.as_vec3() - point;
    ALBEDO / PI * lamp.intensity * offset.y / offset.length().powi(3)
}

#[test]
fn a_sun_lights_one_side_by_the_cosine() {
    let rig = floor_under([Light::sun(Vec3::new(0.6, 0.8, 0.0), 90_000.0)]);
    assert_near(rig.leaf_under(ABOVE).0, ALBEDO / PI * 90_000.0 * 0.8, 0.015);
    assert_eq!(rig.ask("radiance", [(rig.to_grid(-ABOVE), Vec3::Y, 0.0)])[0].truncate(), Vec3::ZERO);
}

#[test]
fn a_lamp_falls_off_with_the_square_of_distance() {
    let lamp = Light::point(DVec3::new(0.1, 0.7, 0.2), 3.0);
    let rig = floor_under([lamp.clone()]);
    for above in [ABOVE, Vec3::new(-1.5, 0.1, 0.1), Vec3::new(0.2, 0.1, 1.7)] {
        let (found, site) = rig.leaf_under(above);
        assert_near(found, under_lamp(&lamp, site), 0.015);
    }
}

#[test]
fn a_spot_fades_between_its_angles() {
    let (inner, outer) = (0.3f32, 0.8f32);
    let spot = Light::spot(DVec3::Y, Vec3::NEG_Y, 50.0, inner, outer);
    let rig = floor_under([spot.clone()]);
    for x in [0.1, 0.6, 1.4] {
        let (found, site) = rig.leaf_under(Vec3::new(x, 0.1, 0.0));
        let fade =
            (((Vec3::Y - site).normalize().y - outer.cos()) / (inner.cos() - outer.cos())).clamp(0.0, 1.0);
        assert_near(found, under_lamp(&spot, site) * fade * fade, 0.02);
    }
}

#[test]
fn a_shadowed_leaf_stays_dark_until_what_shades_it_goes() {
    let over = DVec3::new(0.4, 1.5, -0.3);
    for light in
        [Light::sun(Vec3::Y, 5.0), Light::point(over, 5.0), Light::spot(over, Vec3::NEG_Y, 5.0, 0.6, 0.7)]
    {
        let mut rig = floor_under([light]);
        let open = rig.leaf_under(ABOVE).0;
        let shade = add_floor(&mut rig.scene, ABOVE.with_y(0.3), 0.3, grey(0.5));
        rig.run(1);
        assert!(open.x > 0.1 && rig.leaf_under(ABOVE).0 == Vec3::ZERO);
        rig.scene.objects.remove(shade);
        rig.run(1);
        assert_eq!(rig.leaf_under(ABOVE).0, open);
    }
}

#[test]
fn a_blended_pane_lets_the_rest_of_the_light_in() {
    let mut rig = floor_under([Light::sun(Vec3::Y, 5.0)]);
    let pane = Material { base_color: Vec3::ZERO.extend(0.25), alpha_mode: AlphaMode::Blend, ..grey(0.0) };
    add_floor(&mut rig.scene, Vec3::Y, 1.0, pane);
    rig.run(1);
    assert_near(rig.leaf_under(ABOVE).0, ALBEDO / PI * 5.0 * 0.75, 0.015);
}

#[test]
fn sixty_four_lamps_add_up_while_some_move_and_go_out() {
    let place = |i: u32| DVec3::new(f64::from(i % 8) * 0.4 - 1.4, 1.0, f64::from(i / 8) * 0.4 - 1.4);
    let mut rig = floor_under((0..64).map(|i| Light::point(place(i), 1.0)));
    let lamps: Vec<_> = rig.scene.lights.iter().map(|(id, _)| id).collect();
    for step in 0..4 {
        let (found, site) = rig.leaf_under(ABOVE);
        let lit = rig.scene.lights.iter().filter(|(_, lamp)| lamp.enabled);
        assert_near(found, lit.map(|(_, lamp)| under_lamp(lamp, site)).sum(), 0.02);
        rig.scene.lights.get_mut(lamps[28]).unwrap().position.y *= 0.6;
        rig.scene.lights.get_mut(lamps[20 + step]).unwrap().enabled = false;
        rig.run(1);
    }
}
