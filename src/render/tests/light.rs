//! Shading against closed forms.

use std::f32::consts::PI;

use super::*;
use crate::scene::{AlphaMode, Light, Sky, builtin};

fn middle(scene: &Scene, layer: Layer, frames: u32) -> Vec3 {
    start(scene, layer).render(scene, &facing_panes(), frames).unwrap().linear[MIDDLE]
}

fn lit_pane(material: Material, light: Light) -> Scene {
    let mut scene = Scene::default();
    add_pane(&mut scene, 0.0, material);
    scene.lights.add(light);
    scene
}

#[test]
fn a_lambert_surface_shows_albedo_over_pi_of_each_light() {
    let albedo = Vec3::new(0.8, 0.5, 0.2);
    let (towards, place) = (Vec3::new(0.0, 0.6, 0.8), DVec3::new(0.0, 1.2, 1.6));
    for (light, lux) in [
        (Light::sun(towards, 1e6), 0.8e6),
        (Light::sun(towards, 1e-4), 0.8e-4),
        (Light::sun(-towards, 1.0), 0.0),
        (Light::point(place, 10.0), 10.0 * 0.8 / 4.0),
        (Light::spot(place, -towards, 10.0, 0.2, 0.4), 10.0 * 0.8 / 4.0),
    ] {
        assert_near(
            middle(&lit_pane(Material::matte(albedo), light), Layer::Direct, 1),
            albedo / PI * lux,
            0.01,
        );
    }
}

#[test]
fn a_metal_lit_head_on_shows_the_peak_of_the_ggx_lobe() {
    let (color, roughness) = (Vec3::new(1.0, 0.7, 0.3), 0.4_f32);
    let metal = Material { metallic: 1.0, roughness, ..Material::matte(color) };
    let found = middle(&lit_pane(metal, Light::sun(Vec3::Z, 1.0)), Layer::Direct, 1);
    let regained = 1.0 + color * (crate::math::ggx::albedo(Some(1.0), roughness).element_sum().recip() - 1.0);
    assert_near(found, color * regained / (4.0 * PI * roughness.powi(4)), 0.01);
}

#[test]
fn a_white_coated_surface_vanishes_against_an_even_sky() {
    let mut scene = Scene::default();
    add_pane(&mut scene, 0.0, Material { roughness: 0.3, ..Material::default() });
    scene.sky = Sky::Uniform(Vec3::new(3.0, 2.0, 1.0));
    assert_near(middle(&scene, Layer::Indirect, 8), Vec3::new(3.0, 2.0, 1.0), 0.02);
}

#[test]
fn final_is_direct_plus_indirect_and_the_split_shows_both() {
    let mut scene = builtin::cornell_box();
    scene.lights.add(Light::point(DVec3::new(0.0, 1.5, 0.5), 500.0));
    let glass = Material { transmission: 0.9, roughness: 0.2, ..Material::default() };
    add_pane(&mut scene, 0.9, glass);
    let mut headless = start(&scene, Layer::Final);
    let [whole, direct, indirect, split] =
        [(Layer::Final, None), (Layer::Direct, None), (Layer::Indirect, None), (Layer::Final, Some(1.0))]
            .map(|shown| {
                headless.start_over(&scene).unwrap();
                (headless.settings.layer, headless.settings.split) = shown;
                headless.render(&scene, &scene.cameras[0], 3).unwrap().linear
            });
    let sum: Vec<_> = direct.iter().zip(&indirect).map(|(a, b)| a + b).collect();
    assert!(distance(&sum, &whole) < 1e-3 && distance(&direct, &whole) > 0.05);
    assert!(distance(&split, &direct) < 1e-6);
}

#[test]
fn blended_panes_cover_one_another_in_order_at_any_light_level() {
    for (level, zs) in [(1e6, [0.5, 1.0]), (1e-4, [1.0, 0.5])] {
        let mut scene = Scene::default();
        add_pane(&mut scene, 0.0, glowing(Vec3::Z * level));
        for z in zs {
            let (color, alpha) = if z == 1.0 { (Vec3::X, 0.25) } else { (Vec3::Y, 0.5) };
            let base_color = Vec3::ZERO.extend(alpha);
            add_pane(
                &mut scene,
                z,
                Material { base_color, alpha_mode: AlphaMode::Blend, ..glowing(color * level) },
            );
        }
        let mut headless = start(&scene, Layer::Direct);
        let [direct, depth] = [Layer::Direct, Layer::Depth]
            .map(|layer| first_frame(&mut headless, &scene, &facing_panes(), layer));
        assert_near(direct.linear[MIDDLE], Vec3::new(0.25, 0.375, 0.375) * level, 0.01);
        assert_near(depth.linear[MIDDLE], Vec3::ONE, 1e-5);
    }
}

#[test]
fn glass_tints_the_sky_behind_it_and_a_single_sided_back_is_not_seen() {
    let mut scene = Scene::default();
    let tint = Vec3::new(0.9, 0.5, 0.1);
    add_pane(&mut scene, 0.0, Material { transmission: 1.0, roughness: 0.0, ..Material::matte(tint) });
    let back = add_pane(&mut scene, -0.5, Material { double_sided: false, ..glowing(Vec3::ONE) });
    scene.objects.get_mut(back).unwrap().transforms[0] = DAffine3::from_rotation_y(PI.into());
    scene.sky = Sky::Uniform(Vec3::splat(40.0));
    assert_near(middle(&scene, Layer::Direct, 1), tint * 40.0, 0.01);
}

#[test]
fn automatic_exposure_shows_middle_grey_and_unlit_surfaces_their_colour() {
    for level in [1e-4, 1e6] {
        let mut scene = Scene::default();
        add_pane(&mut scene, 0.0, Material { unlit: true, ..Material::matte(Vec3::new(0.319, 0.0, 0.0)) });
        scene.sky = Sky::Uniform(Vec3::splat(level));
        let mut headless = start(&scene, Layer::Final);
        let display = headless.render(&scene, &facing_panes(), 1).unwrap().display;
        assert_eq!([display[0], display[MIDDLE]], [[118, 118, 118, 255], [153, 0, 0, 255]]);
        assert_near(
            Vec3::splat(pollster::block_on(headless.renderer().read_exposure(gpu())).unwrap()),
            Vec3::splat(0.18 / level),
            1e-3,
        );

        (headless.settings.exposure, headless.settings.compensation) = (Exposure::Fixed(0.0255 / level), 1.0);
        let display = headless.render(&scene, &facing_panes(), 1).unwrap().display;
        assert_eq!([display[0], display[MIDDLE]], [[64, 64, 64, 255], [153, 0, 0, 255]]);
    }
}

#[test]
fn a_mirror_shows_an_unlit_surface_in_its_colour_and_leaves_the_exposure_alone() {
    for level in [1e-4, 1e6] {
        let mut scene = Scene::default();
        add_pane(&mut scene, 0.0, Material { metallic: 1.0, roughness: 0.0, ..Material::matte(Vec3::ONE) });
        add_pane(&mut scene, 2.5, Material { unlit: true, ..Material::matte(Vec3::new(0.319, 0.0, 0.0)) });
        scene.sky = Sky::Uniform(Vec3::splat(level));
        let mut headless = start(&scene, Layer::Final);
        headless.settings.metering = crate::render::Metering::Frame;
        let display = headless.render(&scene, &facing_panes(), 32).unwrap().display;
        assert!(display[MIDDLE][0].abs_diff(153) <= 2 && display[MIDDLE][1] <= 2, "{:?}", display[MIDDLE]);
        assert!(display[0][0].abs_diff(118) <= 4, "{:?}", display[0]);
    }
}

#[test]
fn every_pixel_gets_each_of_many_lamps_that_reaches_it() {
    let (mut scene, mut random) = (Scene::default(), crate::math::Random::new(8));
    add_pane(&mut scene, 0.0, Material::matte(Vec3::ONE));
    let lamps = [(); 70].map(|()| {
        let place = Vec3::new(random.between(-1.2, 1.2), random.between(-1.2, 1.2), random.between(0.2, 0.4));
        (place, random.between(0.3, 0.7))
    });
    for (place, range) in lamps {
        scene.lights.add(Light { range: Some(range), ..Light::point(place.into(), 1.0) });
    }
    let mut headless = start(&scene, Layer::Direct);
    headless.settings.antialiasing = false;
    let picture = headless.render(&scene, &facing_panes(), 1).unwrap().linear;
    for (x, y) in (-11..=11).flat_map(|x| (-11..=11).map(move |y| (x, y))) {
        let point = Vec3::new(x as f32, y as f32, 0.0) * (4.0 / SIZE.y as f32);
        let lux = |(place, range): (Vec3, f32)| {
            let distance = place.distance(point);
            place.z / distance.powi(3) * (1.0 - (distance / range).powi(4)).max(0.0)
        };
        let expected = lamps.map(lux).iter().sum::<f32>() / PI;
        let found = picture[(MIDDLE as i32 + x - y * SIZE.x as i32) as usize].x;
        assert!((found - expected).abs() < 0.02 * expected + 0.02, "{found} is not {expected} at {point}");
    }
}

#[test]
fn sixteen_thousand_lamps_add_up_and_are_shadowed() {
    let mut scene = Scene::default();
    add_pane(&mut scene, 0.0, Material::matte(Vec3::ONE));
    // Half of them are behind a screen, which is behind the camera.
    let screen = add_pane(&mut scene, 2.5, Material::matte(Vec3::ZERO));
    scene.objects.get_mut(screen).unwrap().transforms[0] = DAffine3::from_scale(DVec3::new(3.0, 3.0, 1.0));
    let place = |i: u32| {
        DVec3::new(
            f64::from(i % 128) / 64.0 - 1.0,
            f64::from(i / 128 % 64) / 32.0 - 1.0,
            1.5 + 1.5 * f64::from(i / 8192),
        )
    };
    (0..16_384).for_each(|i| _ = scene.lights.add(Light::point(place(i), 1e-3)));
    // These are bright enough to get maps.
    let bright = [DVec3::new(0.2, 0.0, 1.9), DVec3::new(0.0, 0.1, 2.7)];
    bright.into_iter().for_each(|place| _ = scene.lights.add(Light::point(place, 5.0)));
    let lux = |place: DVec3, candela: f64| candela * place.z / place.length().powi(3);
    let expected = (0..8192).map(|i| lux(place(i), 1e-3)).sum::<f64>() + lux(bright[0], 5.0);
    let picture = start(&scene, Layer::Direct).render(&scene, &facing_panes(), 64).unwrap().linear;
    let around = (MIDDLE - 2..=MIDDLE + 2).map(|pixel| picture[pixel]).sum::<Vec3>() / 5.0;
    assert_near(around, Vec3::splat(expected as f32 / PI), 0.06);
}

#[test]
fn values_that_are_not_finite_leave_nothing_behind() {
    let mut scene = builtin::cornell_box();
    let (mut headless, camera) = (start(&scene, Layer::Indirect), scene.cameras[0].clone());
    let clean = headless.render(&scene, &camera, 24).unwrap().linear;
    let sound = scene.clone();
    for value in [f32::NAN, f32::INFINITY, f32::MAX] {
        let odd = Vec3::splat(value);
        add_pane(&mut scene, 0.0, Material { emission: odd, roughness: value, ..Material::matte(odd) });
        scene.lights.add(Light::point(DVec3::ZERO, value));
        scene.sky = Sky::Uniform(odd);
        assert!(headless.render(&scene, &camera, 2).unwrap().linear.iter().all(|pixel| pixel.is_finite()));
    }
    // Light 1e30 times too bright takes a while to fade.
    let after = headless.render(&sound, &camera, 120).unwrap().linear;
    assert!(distance(&after, &clean) < 0.1, "{}", distance(&after, &clean));
}
