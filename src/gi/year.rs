//! Records the passes of a year's daylight. `shaders/gi/year*.wgsl` explain them, and the fields of their records.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::{
    glazing::{Glazing, MOST_WINDOWS, Window},
    library::library,
    sensors::Sensor,
    tracer::Tracer,
};
use crate::{
    daylight::patches,
    gpu::{
        Library,
        graph::{Executor, Graph, Groups, Handle, Shader},
        resources,
    },
    raster::{Appearances, AtlasLimits, Detail, Geometry, GpuAppearances, GpuGeometry, Traits},
    scene::{Bounds, Census, Scene},
};

const YEAR: Shader = Shader::new("gi/year", year_library);
const PATHS: Shader = Shader::new("gi/year_paths", year_library);
/// The sky's patches and the ground, in whole groups of four.
const PATCHES: usize = patches::COUNT.next_multiple_of(4);
/// A sensor's paths are dealt to this many lots, in runs of this length.
const LOTS: u32 = 16;
const RUN: u32 = 64;
/// One path in so many goes on from the first surface that scatters it. The others only tell what the sensor sees.
const THINNING: u32 = 4;
/// Of a row of tallies.
const COLUMNS: usize = PATCHES + LOTS as usize + 2;
/// There is room for this many cells for each sensor of a batch, and for the second number in all.
const CELLS: [usize; 2] = [2048, 16_384];
/// A sensor's sights of those cells are shared among this many threads.
const STRIPS: u32 = 64;

fn year_library() -> Library {
    library().with_integers(&[
        ("SKY_PATCHES", PATCHES as u32),
        ("SUN_PATCHES", patches::SUN_PATCHES as u32),
        ("SKY_RINGS", patches::RINGS as u32),
        ("YEAR_BATCH", YearPass::BATCH as u32),
        ("YEAR_LOTS", LOTS),
        ("YEAR_COLUMNS", COLUMNS as u32),
        ("YEAR_THINNING", THINNING),
        ("YEAR_WINDOWS", MOST_WINDOWS as u32),
        ("YEAR_STRIPS", STRIPS),
        ("YEAR_RUN", RUN),
    ])
}

/// One hour's light.
#[derive(Clone)]
pub struct HourSky {
    pub luminances: [f32; patches::COUNT],
    /// The way to the sun and its lux, while it is up.
    pub sun: Option<(Vec3, f32)>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sky {
    ring_starts: [u32; patches::RINGS + 1],
    means: [[f32; PATCHES]; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Batch {
    windows: [Window; MOST_WINDOWS],
    window_count: u32,
    sensor_count: u32,
    cell_count: u32,
    hour_count: u32,
    first_path: u32,
    path_count: u32,
    bounces: u32,
    seed: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SensorRecord {
    point: Vec3,
    slot: u32,
    normal: Vec3,
    number: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Hour {
    towards_sun: Vec3,
    sun_lux: f32,
    sun_patches: [u32; patches::SUN_PATCHES],
    sun_luminances: [f32; patches::SUN_PATCHES],
}

impl Hour {
    fn of(sky: &HourSky) -> Self {
        let (towards_sun, sun_lux) = sky.sun.unwrap_or((Vec3::Y, -1.0));
        let around = patches::around(towards_sun);
        let sun_luminances = around.map(|(_, gain)| gain * sun_lux.max(0.0));
        Self { towards_sun, sun_lux, sun_patches: around.map(|(patch, _)| patch), sun_luminances }
    }
}

/// Of a sensor's mean light through the year, in any unit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Judgement {
    pub light: f32,
    /// Its standard error.
    pub noise: f32,
    /// The square of the light, over the number of paths that it is as good as the mean of.
    pub squares: f32,
}

/// A scene's triangles and materials on the device, with no octree.
pub struct RayScene {
    geometry: GpuGeometry,
    materials: GpuAppearances,
    traits: Traits,
    /// The point of the world that is the rays' origin.
    origin: DVec3,
}

impl RayScene {
    /// They are most precise around `origin`.
    pub fn new(tracer: &Tracer, scene: &Scene, origin: DVec3) -> Self {
        let (device, census) = (tracer.device(), Census::of(scene));
        let mut triangles = Geometry::new(true);
        triangles.update(&census, DAffine3::from_translation(-origin));
        let mut appearances =
            Appearances::new(Detail::Full, AtlasLimits::new(&device.limits(), device.features()));
        appearances.update(&census);
        let (mut geometry, mut materials) = (GpuGeometry::new(device), GpuAppearances::new(device));
        geometry.sync(device, tracer.queue(), &mut triangles);
        materials.sync(device, tracer.queue(), &mut appearances);
        Self { geometry, materials, traits: appearances.traits, origin }
    }
}

/// It works on one batch of sensors at a time: [`begin`](Self::begin), any number of [`trace`](Self::trace) and
/// [`judge`](Self::judge), and [`finish`](Self::finish).
pub struct YearPass {
    tracer: Tracer,
    executor: Executor,
    rays: RayScene,
    glazing: Glazing,
    sky: Box<Sky>,
    hours: wgpu::Buffer,
    luminances: wgpu::Buffer,
    batch: Batch,
    sensors: Vec<SensorRecord>,
    /// What the batch's passes write, by name.
    findings: Vec<(&'static str, wgpu::Buffer)>,
}

fn filled<T: Pod>(tracer: &Tracer, label: &str, items: &[T]) -> wgpu::Buffer {
    let buffer = resources::storage(tracer.device(), label, size_of_val(items).max(size_of::<T>()) as u64);
    tracer.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(items));
    buffer
}

/// Scaled so that the brightest is 1, which suits the tallies' steps.
fn mean_luminances(skies: &[HourSky], hours: &[Hour]) -> [[f32; PATCHES]; 2] {
    let mut sums = [[0.0; PATCHES]; 2];
    for (sky, hour) in skies.iter().zip(hours) {
        sums.iter_mut()
            .for_each(|sums| sums.iter_mut().zip(&sky.luminances).for_each(|(sum, own)| *sum += own));
        hour.sun_patches
            .iter()
            .zip(hour.sun_luminances)
            .for_each(|(&patch, own)| sums[1][patch as usize] += own);
    }
    let most = sums[1].iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    sums.map(|sums| sums.map(|sum| sum / most))
}

impl YearPass {
    /// The most sensors in a batch.
    pub const BATCH: usize = 512;
    /// A sensor's paths are a multiple of this.
    pub const LEAST_PATHS: u32 = LOTS * RUN * THINNING;
    /// With more, a sensor's sight of one cell could overflow.
    pub const MOST_PATHS: u32 = 1 << 24;

    /// With no limit of `bounces`, light is followed until it has faded.
    pub fn new(
        tracer: &Tracer,
        rays: RayScene,
        scene: &Scene,
        skies: &[HourSky],
        bounces: Option<u32>,
        seed: u32,
    ) -> Self {
        let hours: Vec<_> = skies.par_iter().map(Hour::of).collect();
        let groups = (0..PATCHES).step_by(4).flat_map(|first| {
            skies.iter().map(move |sky| {
                [0, 1, 2, 3].map(|offset| sky.luminances.get(first + offset).copied().unwrap_or(0.0))
            })
        });
        Self {
            tracer: tracer.clone(),
            executor: tracer.executor(),
            rays,
            glazing: Glazing::of(scene),
            sky: Box::new(Sky { ring_starts: patches::RING_STARTS, means: mean_luminances(skies, &hours) }),
            hours: filled(tracer, "hours", &hours),
            luminances: filled(tracer, "luminances", &groups.collect::<Vec<_>>()),
            batch: Batch {
                hour_count: hours.len() as u32,
                bounces: bounces.unwrap_or(u32::MAX),
                seed,
                ..Batch::zeroed()
            },
            sensors: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// `first` is the number of the first of these sensors.
    pub fn begin(&mut self, encoder: &mut wgpu::CommandEncoder, sensors: &[Sensor], first: usize) {
        let local = |point: DVec3| (point - self.rays.origin).as_vec3();
        let record = |(sensor, slot): (&Sensor, u32)| SensorRecord {
            point: local(sensor.position),
            slot,
            normal: sensor.direction,
            number: first as u32 + slot,
        };
        self.sensors = sensors.iter().zip(0..).map(record).collect();
        let windows = self
            .glazing
            .windows_near(Bounds::around(sensors.iter().map(|sensor| sensor.position)), self.rays.origin);
        self.batch.windows[..windows.len()].copy_from_slice(&windows);
        self.batch.window_count = windows.len() as u32;
        let (count, cells) = (sensors.len(), (sensors.len() * CELLS[0]).min(CELLS[1]));
        (self.batch.sensor_count, self.batch.cell_count) = (count as u32, cells as u32);
        let words = [
            ("leaders", 4 * count),
            ("cell_keys", cells),
            ("tallies", 2 * COLUMNS * (cells + 2 * count)),
            ("sights", 2 * count * cells),
            ("strips", 3 * STRIPS as usize * count),
        ];
        let zeroed = |(name, words)| (name, resources::storage(self.tracer.device(), name, 4 * words as u64));
        self.findings = words.map(zeroed).into();

        let mut graph = Graph::default();
        let (batch, sensors) = (graph.uniform(&self.batch), self.listed(&mut graph, 0..count));
        graph
            .dispatch("year", PATHS.kernel("find_leaders"), Groups::threads(64 * count as u32))
            .read("batch", batch)
            .read("sensors", sensors);
        self.record(encoder, &graph, None);
    }

    /// Takes the number of paths that each sensor has had. The buffer gets a [`Judgement`] for each.
    pub fn judge(&mut self, encoder: &mut wgpu::CommandEncoder, path_counts: &[u32]) -> wgpu::Buffer {
        let mut graph = Graph::default();
        let (batch, counts) = (graph.uniform(&self.batch), graph.upload("path counts", path_counts));
        graph
            .dispatch("year", YEAR.kernel("judge"), Groups::threads(STRIPS * self.batch.sensor_count))
            .read("batch", batch)
            .read("path_counts", counts);
        let bytes = path_counts.len() * size_of::<Judgement>();
        let judgements = resources::storage(self.tracer.device(), "judgements", bytes as u64);
        self.record(encoder, &graph, Some(("judgements", &judgements)));
        judgements
    }

    /// Records these `paths` for each of the sensors that have these places in the batch.
    pub fn trace(&mut self, encoder: &mut wgpu::CommandEncoder, slots: &[usize], paths: Range<u32>) {
        let (mut graph, path_count) = (Graph::default(), paths.len() as u32);
        let batch = graph.uniform(&Batch {
            sensor_count: slots.len() as u32,
            first_path: paths.start,
            path_count,
            ..self.batch
        });
        let (sensors, sky) = (self.listed(&mut graph, slots.iter().copied()), graph.uniform(&*self.sky));
        graph
            .dispatch(
                "year",
                self.rays.traits.for_maps(PATHS.kernel("trace_paths")),
                Groups::threads(slots.len() as u32 * path_count),
            )
            .read("batch", batch)
            .read("sensors", sensors)
            .read("sky", sky);
        self.record(encoder, &graph, None);
    }

    /// Takes the number of paths that each sensor has had. The buffer gets a `Vec2` for each sensor and hour: the lux, and
    /// those straight from the sun, which are negative if it is hidden.
    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder, path_counts: &[u32]) -> wgpu::Buffer {
        let (mut graph, count) = (Graph::default(), self.sensors.len() as u32);
        let batch = graph.uniform(&self.batch);
        let (sensors, path_counts) =
            (self.listed(&mut graph, 0..self.sensors.len()), graph.upload("path counts", path_counts));
        let coefficients =
            graph.buffer("coefficients", (Self::BATCH * 2 * PATCHES * size_of::<f32>()) as u64);
        let threads = count * self.batch.hour_count;
        graph
            .dispatch("year", YEAR.kernel("list_sights"), Groups::threads(STRIPS * count))
            .read("batch", batch);
        graph
            .dispatch("year", YEAR.kernel("find_coefficients"), Groups::threads(count * PATCHES as u32 / 4))
            .read("batch", batch)
            .read("path_counts", path_counts)
            .write("coefficients", coefficients);
        graph
            .dispatch("year", self.rays.traits.for_maps(YEAR.kernel("trace_suns")), Groups::threads(threads))
            .read("batch", batch)
            .read("sensors", sensors);
        graph
            .dispatch("year", YEAR.kernel("light_hours"), Groups::threads(threads))
            .read("batch", batch)
            .write("coefficients", coefficients);
        let results = resources::storage(
            self.tracer.device(),
            "year's results",
            u64::from(threads) * size_of::<Vec2>() as u64,
        );
        self.record(encoder, &graph, Some(("results", &results)));
        results
    }

    /// The records of these sensors.
    fn listed(&self, graph: &mut Graph, slots: impl Iterator<Item = usize>) -> Handle {
        let mut list = [SensorRecord::zeroed(); Self::BATCH];
        list.iter_mut().zip(slots).for_each(|(record, slot)| *record = self.sensors[slot]);
        graph.uniform(&list)
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        graph: &Graph,
        output: Option<(&'static str, &wgpu::Buffer)>,
    ) {
        let findings = self.findings.iter().map(|(name, buffer)| (*name, buffer));
        let own = [("hours", &self.hours), ("luminances", &self.luminances)]
            .into_iter()
            .chain(findings)
            .chain(output);
        let named: Vec<_> = own
            .map(|(name, buffer)| (name, buffer as _))
            .chain(self.rays.geometry.named())
            .chain(self.rays.materials.named())
            .collect();
        self.executor.record(&mut encoder.into(), graph, &named);
    }
}

#[cfg(test)]
mod tests {
    use super::{Batch, Hour, Judgement, SensorRecord as Sensor, Sky, year_library};
    use crate::gpu::testing::assert_same_layout;

    #[test]
    fn records_have_one_layout_in_rust_and_wgsl() {
        let [paths, year] = ["gi/year_paths", "gi/year"].map(|name| year_library().source(name));
        assert_same_layout!(paths, Sky { ring_starts, means });
        assert_same_layout!(paths, Sensor { point, slot, normal, number });
        assert_same_layout!(
            paths,
            Batch {
                windows,
                window_count,
                sensor_count,
                cell_count,
                hour_count,
                first_path,
                path_count,
                bounces,
                seed
            }
        );
        assert_same_layout!(year, Hour { towards_sun, sun_lux, sun_patches, sun_luminances });
        assert_same_layout!(year, Judgement { light, noise, squares });
    }
}
