//! What a volume allocates, and how it follows a scene that changes.

use glam::{DAffine3, DVec3, Vec3};

use super::{Rig, add_floor, assert_near, grey, settings};
use crate::{
    gi::{Cones, Recorder, Shortage, Tracer, Volume, VolumeError, VoxelSettings, Voxels},
    gpu::{Gpu, Timer},
    scene::{
        Id, Light, Object, Scene,
        builtin::{atrium, shapes},
    },
};

/// A closed room with a lamp and a block.
fn room() -> (Scene, Id<Light>, Id<Object>) {
    let mut scene = Scene::default();
    scene.add(shapes::cuboid(Vec3::splat(1.5)), grey(0.6), DAffine3::IDENTITY);
    let lamp = scene.lights.add(Light::point(DVec3::Y, 10.0));
    let block =
        scene.add(shapes::cuboid(Vec3::splat(0.3)), grey(0.2), DAffine3::from_translation(DVec3::NEG_X));
    (scene, lamp, block)
}

#[test]
fn gpu_bytes_is_what_the_allocator_hands_out() {
    // A device of its own, so that other tests' allocations are not counted.
    let gpu = Gpu::headless().unwrap();
    let (tracer, scene) = (Tracer::new(&gpu.device, &gpu.queue), atrium());
    let allocated = || gpu.device.generate_allocator_report().map(|report| report.total_allocated_bytes);
    // Only Vulkan and Direct3D have a report.
    let before = allocated();
    assert!(before.is_some() || gpu.adapter.get_info().backend == wgpu::Backend::Metal);
    let voxels =
        Voxels::build(&scene, &VoxelSettings { resolution: 128, ..VoxelSettings::default() }).unwrap();
    let foretold = voxels.statistics().gpu_bytes;
    let mut volume = Volume::new(&tracer, voxels).unwrap();
    volume.set_views(&[]);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    volume.update(&mut encoder, &scene, &Cones::default()).unwrap();
    gpu.queue.submit([encoder.finish()]);
    gpu.wait().unwrap();
    // The forecast leaves out the unused ends of the last blocks of pieces.
    assert!(volume.statistics().gpu_bytes.abs_diff(foretold) < foretold / 1000);
    if let Some((before, after)) = before.zip(allocated()) {
        assert!((after - before).abs_diff(foretold) < foretold / 50, "{} for {foretold}", after - before);
    }
}

#[test]
fn what_passes_the_budget_is_refused_with_a_resolution_that_fits() {
    let (scene, budget) = (room().0, 40 << 20);
    let within = |resolution| VoxelSettings { memory_budget: Some(budget), ..settings(resolution) };
    let Err(VolumeError::TooLarge { shortage: Shortage::Budget { .. }, fitting: Some(fitting), .. }) =
        Voxels::build(&scene, &within(1024))
    else {
        panic!("1024 was not refused for its memory");
    };
    assert!(Voxels::build(&scene, &within(fitting)).unwrap().statistics().gpu_bytes <= budget);
    assert!(Voxels::build(&scene, &within(fitting * 4)).is_err());
}

#[test]
fn a_settled_volume_records_nothing_and_a_change_only_what_it_needs() {
    let gpu = Gpu::headless().unwrap();
    let (mut scene, lamp, _) = room();
    let voxels = Voxels::build(&scene, &settings(16)).unwrap();
    let mut volume = Volume::new(&Tracer::new(&gpu.device, &gpu.queue), voxels).unwrap();
    let mut timer = Timer::new(&gpu.device, &gpu.queue);
    let mut passes = |scene: &Scene| -> Vec<_> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        volume.update(Recorder::timed(&mut encoder, &mut timer), scene, &Cones::default()).unwrap();
        timer.end_frame(&mut encoder);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait().unwrap();
        timer.collect().into_iter().flat_map(|cost| cost.passes).map(|(label, _)| label).collect()
    };
    assert!(passes(&scene).contains(&"shadows"));
    assert!((0..200).any(|_| passes(&scene).is_empty()));
    scene.lights.get_mut(lamp).unwrap().intensity *= 2.0;
    let after_dimming = passes(&scene);
    assert!(after_dimming.contains(&"inject") && !after_dimming.contains(&"shadows"));
}

#[test]
fn a_light_that_is_switched_off_fades_within_ten_frames() {
    let (scene, lamp, _) = room();
    let mut rig = Rig::new(scene, 32, None);
    rig.run(20);
    let lit = rig.diffuse(Vec3::ZERO, Vec3::X).x;
    rig.scene.lights.get_mut(lamp).unwrap().enabled = false;
    rig.run(10);
    assert!(lit > 1.0 && rig.diffuse(Vec3::ZERO, Vec3::X).x < 0.01 * lit);
}

#[test]
fn things_that_have_moved_are_lit_as_in_a_fresh_volume() {
    let (scene, _, block) = room();
    let mut rig = Rig::new(scene, 32, None);
    for step in 1..=10 {
        let place = DVec3::new(f64::from(step) * 0.1 - 1.0, f64::from(step) * 0.05, 0.0);
        rig.scene.objects.get_mut(block).unwrap().transforms = vec![DAffine3::from_translation(place)];
        rig.run(1);
    }
    // Enough new surface that the pools have to grow.
    for shelf in 0..12 {
        add_floor(&mut rig.scene, Vec3::new(0.0, shelf as f32 * 0.13 - 1.4, 0.8), 0.6, grey(0.5));
    }
    let mut fresh = Rig::new(rig.scene.clone(), 32, None);
    rig.run(30);
    fresh.run(30);
    for (point, normal) in [(Vec3::new(0.0, -1.49, -0.5), Vec3::Y), (Vec3::new(1.49, 0.3, 0.0), Vec3::NEG_X)]
    {
        assert_near(rig.diffuse(point, normal), fresh.diffuse(point, normal).x, 0.03);
    }
}
