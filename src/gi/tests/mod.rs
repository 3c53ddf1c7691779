//! The core's real shaders, on a device with WebGPU's default limits, asked about single points.

mod bounced;
mod direct;
mod level;
mod rays;
mod stages;
mod upkeep;
mod walk;
mod worlds;

use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::{Cones, Coverage, Tracer, Volume, VoxelSettings, Voxels, library::library};
use crate::{
    gpu::{Binder, Named, Offsets, Program, compute_pipeline, readback, resources, testing::gpu},
    scene::{Bounds, Id, Material, Object, Scene, builtin::shapes},
};

static TRACER: LazyLock<Tracer> = LazyLock::new(|| Tracer::new(&gpu().device, &gpu().queue));

/// A cube from −2 to 2, moved so that no test's wall lies between two leaves.
fn settings(resolution: u32) -> VoxelSettings {
    let bounds = Bounds { min: DVec3::splat(-2.013), max: DVec3::splat(1.987) };
    VoxelSettings { resolution, coverage: Coverage::Box(bounds), ..VoxelSettings::default() }
}

/// Adds a level square that faces up.
fn add_floor(scene: &mut Scene, center: Vec3, half_side: f32, material: Material) -> Id<Object> {
    let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
    let mesh = shapes::quad(corners.map(|[x, z]| Vec3::new(x, 0.0, z) * half_side));
    scene.add(mesh, material, DAffine3::from_translation(center.into()))
}

fn grey(albedo: f32) -> Material {
    Material::matte(Vec3::splat(albedo))
}

#[track_caller]
fn assert_near(found: Vec3, expected: f32, share: f32) {
    assert!(found.abs_diff_eq(Vec3::splat(expected), expected * share), "{found} is not {expected}");
}

/// A scene and its volume.
struct Rig {
    scene: Scene,
    cones: Cones,
    volume: Volume,
}

impl Rig {
    /// `bounces` of 1 leaves the voxels with direct light alone.
    fn new(scene: Scene, resolution: u32, bounces: Option<u32>) -> Self {
        let volume = Volume::new(&TRACER, Voxels::build(&scene, &settings(resolution)).unwrap()).unwrap();
        let mut rig = Self { scene, cones: Cones { bounces, ..Cones::default() }, volume };
        rig.run(1);
        rig
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            let mut encoder = gpu().device.create_command_encoder(&Default::default());
            self.volume.update(&mut encoder, &self.scene, &self.cones).unwrap();
            gpu().queue.submit([encoder.finish()]);
            gpu().wait().unwrap();
        }
    }

    fn to_grid(&self, world: Vec3) -> Vec3 {
        self.volume.grid_from_world().transform_point3(world.into()).as_vec3()
    }

    /// Runs an entry point of `questions.wgsl`.
    fn ask(&self, entry: &str, questions: impl IntoIterator<Item = (Vec3, Vec3, f32)>) -> Vec<Vec4> {
        let (device, queue) = (&gpu().device, &gpu().queue);
        let questions: Vec<_> = questions
            .into_iter()
            .map(|(point, direction, number)| [point.extend(0.0), direction.extend(number)])
            .collect();
        let asked = resources::storage(device, "questions", size_of_val(&questions[..]) as u64);
        let answers = resources::storage(device, "answers", asked.size() / 2);
        queue.write_buffer(&asked, 0, bytemuck::cast_slice(&questions));
        let source = library().source_around(include_str!("questions.wgsl"));
        let program = Program::new(device, "questions", &source, &[entry], Offsets::Fixed);
        let own: [Named; 2] = [("questions", &asked), ("answers", &answers)];
        let given = [&own[..], &self.volume.named()].concat();
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&compute_pipeline(device, &program, entry, Default::default()));
        pass.set_bind_group(0, &Binder::new(device).group(&program, &given), &[]);
        pass.dispatch_workgroups(questions.len() as u32, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        pollster::block_on(readback::buffer(gpu(), &answers)).unwrap()
    }

    /// The light that the leaf under a point reflects, and the point that it was measured at.
    fn leaf_under(&self, world: Vec3) -> (Vec3, Vec3) {
        let (statistics, down) = (self.volume.statistics(), (self.to_grid(world), Vec3::NEG_Y, 0.0));
        let end = down.0 + down.1 * self.ask("end", [down])[0].x;
        let middle = (end.floor() + 0.5).with_y(end.y).as_dvec3();
        (
            self.ask("radiance", [down])[0].truncate(),
            (statistics.bounds.min + middle * statistics.voxel_size).as_vec3(),
        )
    }

    /// Illuminance over π, from 2,048 cones.
    fn diffuse(&self, world: Vec3, normal: Vec3) -> Vec3 {
        let batches = (0..64).map(|batch| (self.to_grid(world), normal, batch as f32));
        self.ask("diffuse", batches).into_iter().sum::<Vec4>().truncate() / 64.0
    }
}
