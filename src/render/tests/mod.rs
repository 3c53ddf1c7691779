//! The renderer, on a device with WebGPU's default limits.

mod accuracy;
mod change;
mod counts;
mod culling;
mod frames;
mod light;
mod loss;
mod materials;
mod memory;
mod motion;
mod shadows;
mod surfaces;
mod textures;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{Exposure, Headless, Layer, Picture, look::Look, shaders, uniform::Frame};
use crate::{
    gi::VoxelSettings,
    gpu::testing::{assert_same_layout, gpu},
    scene::{Camera, Id, Material, Mesh, Object, Projection, Scene, builtin::shapes},
};

/// Odd, so that a pixel's centre lies on the view axis.
const SIZE: UVec2 = UVec2::new(65, 49);
/// The default preset shares no cones in a much smaller picture.
const SUBDIVIDED_SIZE: UVec2 = UVec2::new(384, 256);
const MIDDLE: usize = (SIZE.x * SIZE.y / 2) as usize;

fn start(scene: &Scene, layer: Layer) -> Headless {
    let voxels = VoxelSettings { resolution: 32, ..VoxelSettings::default() };
    let mut headless = Headless::on(gpu().clone(), scene, SIZE, &voxels, None).unwrap();
    headless.settings.layer = layer;
    headless
}

/// The first frame of a layer, with whatever light the volume has by now.
fn first_frame(headless: &mut Headless, scene: &Scene, camera: &Camera, layer: Layer) -> Picture {
    headless.settings.layer = layer;
    headless.renderer().restart();
    headless.render(scene, camera, 1).unwrap()
}

/// Adds a square that faces +Z, two units wide, at this z.
fn add_pane(scene: &mut Scene, z: f32, material: Material) -> Id<Object> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(x, y, z));
    scene.add(shapes::quad(corners), material, DAffine3::IDENTITY)
}

/// Sees a pane at z = 0 in the middle half of its height.
fn facing_panes() -> Camera {
    Camera::look_at(DVec3::Z * 2.0, DVec3::ZERO, 90f32.to_radians())
}

fn glowing(emission: Vec3) -> Material {
    Material { emission, ..Material::matte(Vec3::ZERO) }
}

/// The summed absolute difference over the sum.
fn distance(found: &[Vec3], expected: &[Vec3]) -> f32 {
    let difference: Vec3 = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).sum();
    difference.element_sum() / expected.iter().sum::<Vec3>().element_sum()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, share: f32) {
    assert!(found.abs_diff_eq(expected, expected.max_element() * share), "{found} is not {expected}");
}

#[test]
fn the_look_has_one_layout_in_rust_and_wgsl() {
    assert_same_layout!(
        shaders::library().source("render/look"),
        Look { cones_from_rgb, rgb_from_cones, whites, mired_range, nearness, mired, focus, blur, bloom }
    );
}

#[test]
fn the_frame_has_one_layout_in_rust_and_wgsl() {
    assert_same_layout!(
        shaders::library().source("render/frame"),
        Frame {
            clip_from_offset,
            offset_from_clip,
            previous_clip_from_clip,
            previous_clip_from_offset,
            eye,
            is_parallel,
            forward,
            voxel_size,
            size,
            output_size,
            jitter,
            luminance_range,
            noise,
            weight,
            split,
            direct_share,
            texture_bias,
            adaptation,
            fixed_exposure,
            compensation,
            tone_map,
            texture_filter,
            has_motion,
        }
    );
}
