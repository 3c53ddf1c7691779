use super::*;
use crate::{
    gi::{Eye, Surfaces, Tracer, View, ViewRequest, Volume, Voxels},
    gpu::{Gpu, graph::ImageShape},
    scene::builtin,
};

const LARGE: UVec2 = UVec2::new(960, 540);

#[track_caller]
fn assert_near(counted: u64, actual: u64) {
    assert!(counted.abs_diff(actual) < actual / 20, "{counted} for {actual}");
}

#[test]
fn a_view_s_bytes_are_foretold_and_are_what_the_allocator_hands_out() {
    // A device of its own, so that other tests' allocations are not counted.
    let gpu = Gpu::headless().unwrap();
    let allocated = || gpu.device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    let (scene, voxels) =
        (builtin::cornell_box(), VoxelSettings { resolution: 16, ..VoxelSettings::default() });
    let (mut headless, camera) =
        (Headless::on(gpu.clone(), &scene, UVec2::ONE, &voxels, None).unwrap(), &scene.cameras[0]);
    headless.settings.layer = Layer::Depth;
    headless.frame(&scene, camera).unwrap();
    let (before, small, settings) = (allocated(), headless.renderer().bytes(), headless.settings.clone());
    headless.renderer().resize(LARGE).unwrap();
    let foretold = headless.renderer().request(camera, &settings).bytes();
    headless.frame(&scene, camera).unwrap();
    assert_near(foretold, headless.renderer().bytes());
    // Only Vulkan and Direct3D have a report.
    if let Some((before, after)) = before.zip(allocated()) {
        assert_near(headless.renderer().bytes() - small, after - before);
    }
    let tracer = Tracer::new(&gpu.device, &gpu.queue);
    let mut volume = Volume::new(&tracer, Voxels::build(&scene, &voxels).unwrap()).unwrap();
    let (mut hosted, mut encoder) =
        (View::new(&tracer, LARGE), gpu.device.create_command_encoder(&Default::default()));
    let [depth, color] = [wgpu::TextureFormat::Depth32Float, wgpu::TextureFormat::Rgba16Float]
        .map(|format| ImageShape::new(LARGE, format).create(&gpu.device, "host"));
    volume.update(&mut encoder, &scene, &Default::default()).unwrap();
    let eye = Eye::new(DAffine3::IDENTITY, glam::Mat4::IDENTITY);
    hosted.trace(&mut encoder, &volume, &eye, Surfaces::new(&depth, &color, &color));
    assert_near(ViewRequest::new(camera.position, LARGE).bytes(), hosted.bytes());
}
