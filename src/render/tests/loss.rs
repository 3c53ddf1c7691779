use std::{thread, time::Instant};

use super::*;
use crate::{
    gpu::{Gpu, GpuError},
    math::Random,
    render::RenderError,
    scene::builtin,
};

#[test]
fn a_device_that_is_lost_at_any_moment_gives_an_error() {
    let (scene, mut random) = (builtin::cornell_box(), Random::new(3));
    let voxels = VoxelSettings { resolution: 32, ..VoxelSettings::default() };
    for _ in 0..6 {
        let gpu = Gpu::headless().unwrap();
        let mut headless = Headless::on(gpu.clone(), &scene, SIZE, &voxels, None).unwrap();
        let mut step = || {
            headless.render(&scene, &scene.cameras[0], 1)?;
            headless.start_over(&scene)
        };
        step().unwrap();
        let start = Instant::now();
        step().unwrap();
        let moment = start.elapsed().mul_f32(random.unit());
        let error = thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(moment);
                gpu.device.destroy();
            });
            (0..).find_map(|_| step().err())
        });
        assert!(matches!(error, Some(RenderError::Gpu(GpuError::Lost(_)))), "{error:?}");
    }
}
