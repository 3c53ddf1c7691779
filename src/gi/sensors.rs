//! Traces cones from points anywhere in space, for the illuminance there.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

use super::{
    dispatch::{Bindings, Dispatcher},
    tracer::Tracer,
    volume::Volume,
};
use crate::gpu::{Groups, LazyKernel, Named, resources};

/// A point, and the unit direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    pub position: DVec3,
    pub direction: Vec3,
}

/// `shaders/gi/sensors.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Round {
    count: u32,
    number: u32,
    turn: u32,
    seed: u32,
}

/// The size of the shader's `Path`.
const PATH_BYTES: u64 = 64;
/// A cone is passed on at most once.
const TURNS: u32 = 2;

pub struct SensorPass {
    tracer: Tracer,
    bindings: Bindings,
    light: LazyKernel,
    lamps: LazyKernel,
    emitters: LazyKernel,
    surroundings: LazyKernel,
}

impl SensorPass {
    /// The threads of each sensor. A run is one cone from each.
    pub const THREADS: usize = 64;

    pub fn new(tracer: &Tracer) -> Self {
        let [light, lamps, emitters, surroundings] =
            ["sense_light", "sense_lamps", "sense_emitters", "sense_surroundings"]
                .map(|entry| LazyKernel::new("gi/sensors", entry, &[]));
        let bindings = Bindings::new(tracer.device(), tracer.queue());
        Self { tracer: tracer.clone(), bindings, light, lamps, emitters, surroundings }
    }

    /// Records these `runs` of cones, or with none, one run at each sun and lamp that has a shadow map.
    /// Each sensor comes with a number that chooses its cones. The buffer gets a `Vec4` of lux for each
    /// thread, summed over its runs: straight from suns and lamps, from the sky, and from surfaces.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        volume: &Volume,
        sensors: &[(u32, Sensor)],
        runs: Option<std::ops::Range<u32>>,
    ) -> wgpu::Buffer {
        let (device, grid, grid_from_world) = (self.tracer.device(), volume.grid(), volume.grid_from_world());
        let record = |&(number, Sensor { position, direction }): &(u32, Sensor)| {
            let [x, y, z] = grid_from_world.transform_point3(position).as_vec3().to_array().map(f32::to_bits);
            [[x, y, z, number], direction.extend(0.0).to_array().map(f32::to_bits)]
        };
        let (records, threads): (Vec<_>, _) =
            (sensors.iter().map(record).collect(), (sensors.len() * Self::THREADS) as u64);
        let list = resources::storage(device, "sensors", size_of_val(&records[..]) as u64);
        let paths = resources::storage(device, "sensors' paths", threads * PATH_BYTES);
        let sums = resources::storage(device, "sensors' sums", threads * size_of::<Vec4>() as u64);
        let own: [Named; _] = [("sensors", &list), ("paths", &paths), ("sums", &sums)];
        let shared = [&own[..], &volume.named()].concat();
        let (library, bindings) = (&self.tracer.library, &mut self.bindings);
        let mut dispatcher = Dispatcher::new(encoder.into(), library, bindings, &shared);
        dispatcher.write(&list, &records);
        let mut run = |kernel: &LazyKernel, number: u32, turn: u32| {
            let round = Round { count: sensors.len() as u32, number, turn, seed: volume.stages.cones.seed };
            let round = dispatcher.bindings.uniform(&round);
            dispatcher.run("sensors", kernel, &[("round", &round)], Groups::Threads(threads as u32));
        };
        if runs.is_none() {
            (0..grid.light_count).for_each(|light| run(&self.light, light, 0));
        }
        for number in runs.into_iter().flatten() {
            if grid.lamp_slots > 0 {
                run(&self.lamps, number, 0);
            }
            for turn in 0..TURNS {
                if grid.emitter_count > 0 {
                    run(&self.emitters, number, turn);
                }
                run(&self.surroundings, number, turn);
            }
        }
        drop(dispatcher);
        self.bindings.end_frame();
        sums
    }
}
