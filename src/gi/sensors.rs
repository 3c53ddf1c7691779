//! Casts rays from points anywhere in space, for the illuminance there.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

use super::{exactness::Exactness, library::library, settings::SENSOR_TURNS, tracer::Tracer, volume::Volume};
use crate::{
    gpu::{
        graph::{Executor, Graph, Groups, Shader},
        resources,
    },
    raster::{AppearanceMirror, Appearances, AtlasLimits, Detail},
};

const SENSORS: Shader = Shader::new("gi/sensors", library);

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
const PATH_BYTES: u64 = 48;

pub struct SensorPass {
    tracer: Tracer,
    executor: Executor,
    /// Every material, where the volume has only those that shadows need.
    materials: AppearanceMirror,
    exactness: Exactness,
}

impl SensorPass {
    /// The threads of each sensor. A run is one path from each.
    pub const THREADS: usize = 64;

    /// For a volume whose voxels serve sensors, and whose materials stay as they are.
    pub fn new(volume: &Volume) -> Self {
        let (tracer, device) = (volume.tracer(), volume.tracer().device());
        assert!(volume.stages().geometry.serves_rays(), "sensors need the triangles");
        let mut appearances =
            Appearances::new(Detail::Full, AtlasLimits::new(&device.limits(), device.features()));
        appearances.update(&volume.voxels().census);
        let mut materials = AppearanceMirror::new(device);
        materials.sync(device, tracer.queue(), &mut appearances);
        let exactness = Exactness::Triangles(appearances.traits);
        Self { tracer: tracer.clone(), executor: tracer.executor(), materials, exactness }
    }

    /// Records these `runs` of paths, or with none, one run at each sun and lamp that has a shadow map.
    /// Each sensor comes with a number that chooses its paths. The buffer gets a `Vec4` of lux for each
    /// thread, summed over its runs: straight from suns and lamps, from the sky, and from surfaces.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        volume: &Volume,
        sensors: &[(u32, Sensor)],
        runs: Option<std::ops::Range<u32>>,
    ) -> wgpu::Buffer {
        let (stages, grid_from_world) = (volume.stages(), volume.grid_from_world());
        let record = |&(number, Sensor { position, direction }): &(u32, Sensor)| {
            let [x, y, z] = grid_from_world.transform_point3(position).as_vec3().to_array().map(f32::to_bits);
            [[x, y, z, number], direction.extend(0.0).to_array().map(f32::to_bits)]
        };
        let (records, threads): (Vec<_>, _) =
            (sensors.iter().map(record).collect(), (sensors.len() * Self::THREADS) as u64);
        let mut graph = Graph::default();
        let (list, paths) = (graph.upload("sensors", &records), graph.buffer("paths", threads * PATH_BYTES));
        let mut run = |entry, number: u32, turn: u32| {
            let round =
                graph.uniform(&Round { count: sensors.len() as u32, number, turn, seed: stages.cones.seed });
            graph
                .dispatch(
                    "sensors",
                    self.exactness.specialize(SENSORS.kernel(entry)),
                    Groups::threads(threads as u32),
                )
                .read("round", round)
                .read("sensors", list)
                .write("paths", paths);
        };
        if runs.is_none() {
            (0..stages.lights.records.len() as u32).for_each(|light| run("sense_light", light, 0));
        }
        for number in runs.into_iter().flatten() {
            for turn in 0..SENSOR_TURNS {
                if stages.has_unmapped_lamps() {
                    run("sense_lamps", number, turn);
                }
                if stages.has_emitters() {
                    run("sense_emitters", number, turn);
                }
                run("sense_surroundings", number, turn);
                if !stages.lights.records.is_empty() {
                    run("sense_some_light", number, turn + 1);
                }
            }
        }
        let sums =
            resources::storage(self.tracer.device(), "sensors' sums", threads * size_of::<Vec4>() as u64);
        self.executor.record(
            &mut encoder.into(),
            &graph,
            &[&[("sums", &sums as _)], &self.materials.named()[..], &volume.named()[..]].concat(),
        );
        sums
    }
}
