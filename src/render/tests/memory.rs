use super::*;
use crate::{
    gi::{Eye, Surfaces, Tracer, View, ViewRequest, Volume, Voxels},
    gpu::{Gpu, Padding, graph::ImageShape},
    scene::builtin,
};

const LARGE: UVec2 = UVec2::new(960, 540);

#[track_caller]
fn assert_within_a_twentieth(counted: u64, actual: u64) {
    assert!(counted.abs_diff(actual) < actual / 20, "{counted} for {actual}");
}

#[test]
fn a_view_s_bytes_are_foretold_with_room_for_what_a_driver_adds() {
    // A device of its own, so that other tests' allocations are not counted.
    let gpu = Gpu::headless().unwrap();
    let allocated = || gpu.device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    let (scene, voxels) =
        (builtin::cornell_box(), VoxelSettings { resolution: 16, ..VoxelSettings::default() });
    let (mut headless, camera) =
        (Headless::on(gpu.clone(), &scene, UVec2::ONE, &voxels, None).unwrap(), &scene.cameras[0]);
    headless.cones.bounces = Some(0);
    headless.render(&scene, camera, 2).unwrap();
    let (before, small, settings) =
        (allocated(), headless.renderer().bytes(Padding::Excluded), headless.settings.clone());
    headless.renderer().resize(LARGE).unwrap();
    let foretold = headless.renderer().request(camera, &settings).bytes;
    headless.render(&scene, camera, 2).unwrap();
    assert_within_a_twentieth(foretold, headless.renderer().bytes(Padding::Included));
    // Only Vulkan and Direct3D have a report.
    if let Some((before, after)) = before.zip(allocated()) {
        let (least, found) = (headless.renderer().bytes(Padding::Excluded) - small, after - before);
        assert!((least - least / 20..=foretold).contains(&found), "{found} for {least} to {foretold}");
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
    assert_within_a_twentieth(ViewRequest::new(camera.position, LARGE).bytes, hosted.bytes());
}

#[test]
fn a_picture_takes_few_bytes_a_pixel_even_with_glass_and_mirrors() {
    let (size, voxels) =
        (UVec2::new(1280, 720), VoxelSettings { resolution: 16, ..VoxelSettings::default() });
    for (scene, most) in [(builtin::cornell_box(), 132), (builtin::studio(), 176)] {
        let (mut headless, camera) = (Headless::new(&scene, size, &voxels).unwrap(), &scene.cameras[0]);
        headless.cones.bounces = Some(0);
        headless.render(&scene, camera, 2).unwrap();
        let bytes = headless.renderer().bytes(Padding::Excluded) / u64::from(size.element_product());
        assert!(bytes <= most, "{bytes}");
    }
}
