//! The GPU renderer, scored against the path tracer on the built-in scenes.
//!
//! Each bound is a little above the error that was measured, part of which is the path tracer's
//! noise. A change that lowers an error should lower its bound.

use glam::{UVec2, Vec3};

use super::{error, showing, traced};
use crate::{
    gi::VoxelSettings,
    render::{Exposure, Headless, Layer, Picture, RenderSettings, ToneMap},
    scene::{
        Camera, Light, Scene,
        builtin::{
            self,
            town::{Hour, town_of},
        },
    },
};

const SIZE: UVec2 = UVec2::new(64, 48);
/// The width of the squares that are compared, in pixels. Their means leave out the grain.
const BLOCK: u32 = 4;
/// The renderer draws this many times as wide, because it filters between nearby pixels. At the second size, they also
/// share cones.
const FINER: u32 = 2;
const SUBDIVIDED: u32 = 6;

/// The means of squares of `side` pixels.
fn blocks(Picture { size, linear, .. }: &Picture, side: u32) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; linear.len() / side.pow(2) as usize];
    for (value, index) in linear.iter().zip(0..) {
        let block = UVec2::new(index % size.x, index / size.x) / side;
        sums[(block.y * (size.x / side) + block.x) as usize] += value / side.pow(2) as f32;
    }
    sums
}

fn start(scene: &Scene, size: UVec2, resolution: u32) -> Headless {
    Headless::new(scene, size, &VoxelSettings { resolution, ..VoxelSettings::default() }).unwrap()
}

/// `bounds` has each layer with its paths for a pixel and its greatest error.
#[track_caller]
fn assert_scores(scene: &Scene, camera: &Camera, finer: u32, resolution: u32, bounds: &[(Layer, u32, f32)]) {
    let mut headless = start(scene, SIZE * finer, resolution);
    let mut is_within = true;
    for &(layer, samples, bound) in bounds {
        headless.settings.layer = layer;
        let frames = if layer == Layer::Indirect { 32 } else { 8 };
        let found = blocks(&headless.render(scene, camera, frames).unwrap(), BLOCK * finer);
        let truth = blocks(&traced(scene, camera, SIZE, samples, &showing(layer)), BLOCK);
        let error = error(&found, &truth);
        let energy = found.iter().sum::<Vec3>().element_sum() / truth.iter().sum::<Vec3>().element_sum();
        println!("{layer:?}: error {error:.4} of at most {bound}, energy {energy:.3}");
        is_within &= error <= bound;
    }
    assert!(is_within, "an error is over its bound");
}

#[test]
fn the_cornell_box_is_lit_as_by_paths() {
    let scene = builtin::cornell_box();
    assert_scores(&scene, &scene.cameras[0], SUBDIVIDED, 64, &[(Layer::Indirect, 64, 0.052)]);
}

#[test]
fn the_atrium_is_drawn_and_lit_as_by_paths() {
    let scene = builtin::atrium();
    let bounds = [
        (Layer::Indirect, 64, 0.11),
        (Layer::Direct, 16, 0.085),
        (Layer::Albedo, 16, 0.022),
        (Layer::Normal, 16, 0.014),
        (Layer::Depth, 16, 0.012),
    ];
    assert_scores(&scene, &scene.cameras[0], FINER, 128, &bounds);
}

#[test]
fn glass_mirrors_and_layers_look_as_by_paths() {
    let scene = builtin::studio();
    assert_scores(
        &scene,
        &scene.cameras[0],
        FINER,
        64,
        &[(Layer::Indirect, 64, 0.14), (Layer::Final, 64, 0.06)],
    );
}

#[test]
fn a_street_is_lit_as_by_paths_by_day() {
    let scene = town_of(32, Hour::Day);
    assert_scores(&scene, &scene.cameras[0], FINER, 64, &[(Layer::Indirect, 32, 0.08)]);
}

#[test]
fn a_room_is_lit_as_by_paths_by_night() {
    let scene = town_of(8, Hour::Night);
    assert_scores(
        &scene,
        &scene.cameras[2],
        FINER,
        64,
        &[(Layer::Indirect, 32, 0.27), (Layer::Direct, 4, 0.085)],
    );
}

#[test]
fn both_expose_and_display_alike() {
    let mut scene = builtin::cornell_box();
    // Direct light alone, seen once at each pixel's centre, has no noise in either.
    scene.lights.add(Light::point(scene.cameras[0].position, 8000.0));
    let (camera, mut headless) = (&scene.cameras[0], start(&scene, SIZE, 32));
    let fixed =
        RenderSettings { exposure: Exposure::Fixed(0.004), compensation: 1.0, ..showing(Layer::Direct) };
    let tone_maps = ToneMap::ALL.iter().map(|&tone_map| RenderSettings { tone_map, ..fixed.clone() });
    for settings in tone_maps.chain([Layer::Albedo, Layer::Normal, Layer::Depth].map(showing)) {
        headless.settings = RenderSettings { antialiasing: false, ..settings };
        let found = headless.render(&scene, camera, 2).unwrap().display;
        let truth = traced(&scene, camera, SIZE, 1, &headless.settings).display;
        let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > 3);
        let differing = found.iter().zip(&truth).filter(differs).count();
        assert!(differing < truth.len() / 50, "{differing} pixels differ with {:?}", headless.settings);
    }
    headless.start_over(&scene).unwrap();
    headless.settings = showing(Layer::Final);
    let found = headless.render(&scene, camera, 16).unwrap().exposure;
    let truth = traced(&scene, camera, SIZE, 16, &headless.settings).exposure;
    assert!((found / truth - 1.0).abs() < 0.1, "exposures of {found} and {truth}");
}
