//! What successive frames add up to.

use super::*;
use crate::{
    math::color::encode_srgb,
    render::{Exposure, RenderError, ToneMap, heat_color},
    scene::{Encoding, Sky, Texture, TextureSlot, UvSet, builtin},
};

fn bright_pane() -> (Scene, Id<Object>) {
    let mut scene = Scene::default();
    let pane = add_pane(&mut scene, 0.0, glowing(Vec3::ONE));
    (scene, pane)
}

#[test]
fn an_edge_is_hard_in_the_first_frame_and_then_shows_its_coverage() {
    let (scene, _) = bright_pane();
    let mut headless = start(&scene, Layer::Direct);
    // The pane ends 12.25 pixels from the middle, so it covers three quarters of this one.
    let mut edge = |frames| headless.render(&scene, &facing_panes(), frames).unwrap().linear[MIDDLE + 12];
    assert_eq!(edge(1), Vec3::ONE);
    assert_near(edge(63), Vec3::splat(0.75), 0.08);
}

#[test]
fn a_bright_edge_is_displayed_by_its_coverage_and_keeps_its_light() {
    for brightness in [40.0, 4e5] {
        let mut scene = Scene { sky: Sky::Uniform(Vec3::new(0.1, 0.05, 0.02)), ..Scene::default() };
        add_pane(&mut scene, 0.0, glowing(Vec3::splat(brightness)));
        let mut headless = start(&scene, Layer::Direct);
        headless.settings.exposure = Exposure::Fixed(1.0);
        let picture = headless.render(&scene, &facing_panes(), 64).unwrap();
        // The pane covers three quarters of this pixel.
        assert_near(picture.linear[MIDDLE + 12], Vec3::splat(0.75 * brightness), 0.08);
        let (shown, expected) = (picture.display[MIDDLE + 12][0], encode_srgb(0.75 + 0.25 * 0.1));
        assert!(shown.abs_diff(expected) < 8, "{shown} is not {expected} at {brightness}");
        assert_eq!([picture.display[MIDDLE + 11][0], picture.display[MIDDLE + 13][0]], [255, 89]);
    }
}

#[test]
fn a_still_picture_resolves_stripes_that_its_mip_level_would_blur() {
    let mut scene = Scene::default();
    let stripes = (0..64 * 64).map(|texel| if texel & 8 == 0 { [0, 0, 0, 255] } else { [255; 4] }).collect();
    let stripes = scene.textures.add(Texture::new(UVec2::splat(64), stripes, Encoding::Srgb).unwrap());
    let material = Material { base_color_texture: Some(TextureSlot::from(stripes)), ..Material::default() };
    let pane = add_pane(&mut scene, 0.0, material);
    let id = scene.objects.get(pane).unwrap().mesh;
    let mesh = scene.meshes.get(id).unwrap().clone();
    // A stripe is three pixels wide, and the texture is squeezed along it, as on a distant floor.
    let uvs = mesh.positions().iter().map(|p| glam::Vec2::new(0.5 * p.x, 4.0 * p.y)).collect();
    scene.meshes.replace(id, mesh.with_uvs(UvSet::First, uvs).unwrap());
    let albedo = start(&scene, Layer::Albedo).render(&scene, &facing_panes(), 48).unwrap().linear;
    let (dark, light) = (albedo[MIDDLE + 1].x, albedo[MIDDLE - 1].x);
    assert!(light - dark > 0.5, "{dark} {light}");
}

#[test]
fn a_finished_picture_rests_until_something_changes() {
    let (mut scene, _) = bright_pane();
    let mut headless = start(&scene, Layer::Albedo);
    headless.settings.still_frames = 4;
    let mut camera = facing_panes();
    let mut run = |scene: &Scene, camera: &Camera, frames| {
        headless.render(scene, camera, frames).unwrap();
        (headless.renderer().samples(), headless.renderer().is_settled())
    };
    assert_eq!(run(&scene, &camera, 6), (4, true));
    camera.position.x += 0.1;
    assert_eq!(run(&scene, &camera, 2), (2, false));
    scene.sky = Sky::Uniform(Vec3::ONE);
    assert_eq!(run(&scene, &camera, 1), (1, false));
}

#[test]
fn what_moves_away_leaves_no_trail() {
    let (mut scene, pane) = bright_pane();
    let mut headless = start(&scene, Layer::Direct);
    assert!(headless.render(&scene, &facing_panes(), 4).unwrap().display[MIDDLE][0] > 100);
    scene.objects.get_mut(pane).unwrap().transforms[0].translation.x = 1.5;
    let picture = headless.render(&scene, &facing_panes(), 1).unwrap();
    assert_eq!((picture.linear[MIDDLE], picture.display[MIDDLE]), (Vec3::ZERO, [0, 0, 0, 255]));
}

#[test]
fn edges_are_smoothed_while_the_camera_moves() {
    let (scene, _) = bright_pane();
    let (mut headless, mut camera) = (start(&scene, Layer::Direct), facing_panes());
    for _ in 0..12 {
        camera.position.y += 0.01;
        headless.frame(&scene, &camera).unwrap();
    }
    let display = headless.picture().unwrap().display;
    let [inside, edge, outside] = [10, 12, 14].map(|x| display[MIDDLE + x][0]);
    assert!(outside == 0 && (inside / 2..inside - 5).contains(&edge), "{inside} {edge} {outside}");
}

#[test]
fn the_seed_alone_decides_the_picture() {
    let scene = builtin::cornell_box();
    let mut headless = start(&scene, Layer::Final);
    let [first, other, again] = [0, 1, 0].map(|seed| {
        headless.start_over(&scene).unwrap();
        headless.cones.seed = seed;
        headless.render(&scene, &scene.cameras[0], 3).unwrap()
    });
    assert!(first == again && first != other);
}

#[test]
fn every_layer_and_overlay_shows_something_else() {
    let scene = builtin::cornell_box();
    let (mut headless, camera) = (start(&scene, Layer::Final), &scene.cameras[0]);
    let mut seen: Vec<_> =
        Layer::ALL.iter().map(|&layer| first_frame(&mut headless, &scene, camera, layer).display).collect();
    headless.settings.squares = true;
    seen.push(first_frame(&mut headless, &scene, camera, Layer::Direct).display);
    for (index, display) in seen.iter().enumerate() {
        assert!(!seen[..index].contains(display), "picture {index} repeats another");
    }
}

#[test]
fn each_tone_map_follows_its_formula() {
    let (scene, _) = bright_pane();
    let mut headless = start(&scene, Layer::Direct);
    headless.settings.exposure = Exposure::Fixed(0.9);
    for (&tone_map, expected) in ToneMap::ALL.iter().zip([0.584, 0.673, 0.641, 0.831, 0.474, 0.9]) {
        headless.settings.tone_map = tone_map;
        let shown = first_frame(&mut headless, &scene, &facing_panes(), Layer::Direct).display[MIDDLE][0];
        assert!(shown.abs_diff(encode_srgb(expected)) <= 1, "{tone_map:?} shows {shown}");
    }
}

#[test]
fn false_colour_matches_its_legend() {
    let (mut scene, _) = bright_pane();
    scene.sky = Sky::Uniform(Vec3::splat(10.0));
    let mut headless = start(&scene, Layer::Luminance);
    headless.settings.luminance_range = [1.0, 1000.0];
    let display = headless.render(&scene, &facing_panes(), 1).unwrap().display;
    for (pixel, heat) in [(MIDDLE, 0.0), (0, 1.0 / 3.0)] {
        assert!(heat_color(heat).iter().zip(display[pixel]).all(|(a, b)| a.abs_diff(b) <= 1));
    }
}

#[test]
fn a_resize_takes_effect_unless_the_size_is_impossible() {
    let (scene, _) = bright_pane();
    let mut headless = start(&scene, Layer::Direct);
    headless.renderer().resize(UVec2::ONE).unwrap();
    for size in [UVec2::new(0, 4), UVec2::new(8193, 1), UVec2::splat(8192)] {
        assert!(matches!(headless.renderer().resize(size), Err(RenderError::Size { .. })));
    }
    assert_eq!(headless.render(&scene, &facing_panes(), 1).unwrap().linear, [Vec3::ONE]);
}
