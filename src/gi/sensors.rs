//! Casts rays from points anywhere in space, for the illuminance there.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

use super::{
    exactness::Exactness, library::library, settings::SPARE_SURFACES, tracer::Tracer, volume::Volume,
};
use crate::{
    gpu::{
        graph::{Executor, Graph, Groups, Shader},
        resources,
    },
    raster::{Appearances, AtlasLimits, Detail, GpuAppearances},
};

const SENSORS: Shader = Shader::new("gi/sensors", library);

/// A point, and the unit direction that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// Where it lies.
    pub position: DVec3,
    /// It measures the light that arrives from this side.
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
    threads: u32,
    light: u32,
    is_in_color: u32,
    width: f32,
}

/// Where a sensor's paths go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// To each sun and lamp that has a shadow map.
    Lights,
    /// Over the half of space that it faces, and to all other lamps.
    Around,
    /// Only its own way, within a square of this side at unit distance. It reads π times the luminance there.
    Ahead(f32),
}

/// What the three numbers of a sensor's lux are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// What comes straight from suns and lamps, from the sky, and from surfaces.
    Sources,
    Colors,
}

#[derive(Clone, Debug)]
pub struct Paths {
    pub route: Route,
    pub channels: Channels,
    /// Whether the direct light of the scene's suns and lamps counts. That of a sun in its sky always does.
    pub has_direct: bool,
    /// A path meets this many surfaces before a probe's light may end it.
    pub least_surfaces: u32,
    /// For each sensor. A run is one path from each thread.
    pub threads: u32,
    pub runs: Range<u32>,
}

impl Paths {
    /// The numbers of the lights that [`Route::Lights`] goes to.
    pub fn lights(&self, volume: &Volume) -> Range<u32> {
        let lights = &volume.stages().lights;
        (if self.has_direct { 0 } else { lights.first_of_sky() })..lights.records.len() as u32
    }
}

/// The size of the shader's `Path`.
const PATH_BYTES: u64 = 48;

pub struct SensorPass {
    tracer: Tracer,
    executor: Executor,
    /// Every material, where the volume has only those that shadows need.
    materials: GpuAppearances,
    exactness: Exactness,
}

impl SensorPass {
    /// For a volume whose voxels serve sensors, and whose materials stay as they are.
    pub fn new(volume: &Volume) -> Self {
        let (tracer, device) = (volume.tracer(), volume.tracer().device());
        assert!(volume.stages().geometry.serves_rays(), "sensors need the triangles");
        let mut appearances =
            Appearances::new(Detail::Full, AtlasLimits::new(&device.limits(), device.features()));
        appearances.update(&volume.voxels().census);
        let mut materials = GpuAppearances::new(device);
        materials.sync(device, tracer.queue(), &mut appearances);
        let exactness = Exactness::Triangles(appearances.traits);
        Self { tracer: tracer.clone(), executor: tracer.executor(), materials, exactness }
    }

    /// Each sensor comes with a number that chooses its paths. The buffer gets a `Vec4` of lux for each
    /// thread, summed over its runs.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        volume: &Volume,
        sensors: &[(u32, Sensor)],
        wanted: &Paths,
    ) -> wgpu::Buffer {
        let (stages, grid_from_world) = (volume.stages(), volume.grid_from_world());
        let record = |&(number, Sensor { position, direction }): &(u32, Sensor)| {
            let [x, y, z] = grid_from_world.transform_point3(position).as_vec3().to_array().map(f32::to_bits);
            [[x, y, z, number], direction.extend(0.0).to_array().map(f32::to_bits)]
        };
        let (records, threads): (Vec<_>, _) =
            (sensors.iter().map(record).collect(), sensors.len() as u64 * u64::from(wanted.threads));
        let mut graph = Graph::default();
        let (list, paths) = (graph.upload("sensors", &records), graph.buffer("paths", threads * PATH_BYTES));
        let first = Round {
            count: sensors.len() as u32,
            seed: stages.cones.seed,
            threads: wanted.threads,
            is_in_color: u32::from(wanted.channels == Channels::Colors),
            width: if let Route::Ahead(width) = wanted.route { width } else { 0.0 },
            ..Round::zeroed()
        };
        let mut run = |entry, round: Round| {
            let round = graph.uniform(&round);
            graph
                .dispatch(
                    "sensors",
                    self.exactness
                        .specialize(SENSORS.kernel(entry).with("LEAST_SURFACES", wanted.least_surfaces)),
                    Groups::threads(threads as u32),
                )
                .read("round", round)
                .read("sensors", list)
                .write("paths", paths);
        };
        for number in wanted.runs.clone() {
            if wanted.route == Route::Lights {
                wanted.lights(volume).for_each(|light| run("sense_light", Round { number, light, ..first }));
                continue;
            }
            for turn in 0..wanted.least_surfaces + SPARE_SURFACES {
                let (round, gathers) =
                    (Round { number, turn, ..first }, turn > 0 || wanted.route == Route::Around);
                if stages.has_unmapped_lamps() && gathers && (turn > 0 || wanted.has_direct) {
                    run("sense_lamps", round);
                }
                if stages.has_emitters() && gathers {
                    run("sense_emitters", round);
                }
                run("sense_surroundings", round);
                if !stages.lights.records.is_empty() {
                    run("sense_some_light", Round { turn: turn + 1, ..round });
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

#[cfg(test)]
mod tests {
    use super::{PATH_BYTES, Round};
    use crate::{
        gi::library::library,
        gpu::testing::{assert_same_layout, wgsl_layout},
    };

    #[test]
    fn records_have_one_layout_in_rust_and_wgsl() {
        let source = library().source("gi/sensors");
        assert_same_layout!(source, Round { count, number, turn, seed, threads, light, is_in_color, width });
        assert_eq!(wgsl_layout(&source, "Path").0 as u64, PATH_BYTES);
    }
}
