//! The CPU time, over all threads, of building an octree and of updating it for a moving object.

use std::{f32::consts::TAU, time::Duration};

use cpu_time::ProcessTime;
use criterion::{
    BenchmarkGroup, BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main,
    measurement::WallTime,
};
use voxcone::{
    gi::{Cones, Quality, Tracer, Volume, VoxelSettings, Voxels},
    glam::{DAffine3, DVec3, Vec3},
    scene::{Material, Mesh, Scene, builtin},
    wgpu,
};

/// Rings of the still ball, for 2,000, 200,000 and 2,000,000 triangles.
const STILL_RINGS: [u32; 3] = [22, 224, 708];
/// Rings of the moving ball, for 16,000 triangles.
const MOVING_RINGS: u32 = 63;

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(3));
    group
}

fn cpu_time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = ProcessTime::now();
    let _kept = std::hint::black_box(work());
    start.elapsed()
}

fn at_resolution(resolution: u32) -> VoxelSettings {
    let mut settings = VoxelSettings::default();
    settings.resolution = resolution;
    settings
}

/// A ball of 4 × `rings`² triangles, with ripples that travel as `phase` grows.
fn ball(radius: f32, rings: u32, phase: f32) -> Mesh {
    let row = 2 * rings + 1;
    let vertex = |i: u32| {
        let [around, down] = [i % row, i / row].map(|step| step as f32 / (2 * rings) as f32 * TAU);
        let direction = Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin());
        direction * radius * (1.0 + 0.05 * (6.0 * direction.x + phase).sin())
    };
    let corners = (0..rings * row).filter(|i| i % row < row - 1);
    let triangles = corners.flat_map(|i| [[i, i + 1, i + row], [i + 1, i + row + 1, i + row]]);
    Mesh::new((0..(rings + 1) * row).map(vertex).collect(), triangles.collect()).unwrap()
}

fn still_ball(rings: u32) -> Scene {
    let mut scene = Scene::default();
    scene.add(ball(1.0, rings, 0.0), Material::default(), DAffine3::IDENTITY);
    scene
}

fn build(criterion: &mut Criterion) {
    let mut group = group(criterion, "build");
    let mut measure = |id: BenchmarkId, scene: &Scene, resolution: u32| {
        let once = |_| cpu_time(|| Voxels::build(scene, &at_resolution(resolution)).unwrap());
        group.bench_function(id, |bencher| bencher.iter_custom(|count| (0..count).map(once).sum()));
    };
    for (name, scene) in [("cornell box", builtin::cornell_box()), ("atrium", builtin::atrium())] {
        for resolution in [128, 256, 512] {
            measure(BenchmarkId::new(name, resolution), &scene, resolution);
        }
    }
    for scene in STILL_RINGS.map(still_ball) {
        measure(BenchmarkId::new("triangles", scene.triangle_count()), &scene, 256);
    }
}

/// The time covers voxelizing, uploading and recording the passes, but not running them.
fn update(criterion: &mut Criterion) {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let (tracer, cones) = (Tracer::new(&device, &queue), Cones::from(Quality::Low));
    let mut group = group(criterion, "update");
    // From the still ball's centre. Its surface lies between 0.95 and 1.05.
    let places = [("apart from", 0.0), ("beside", 0.88), ("through", 1.0)];
    for ((name, radius), rings) in
        places.into_iter().flat_map(|place| STILL_RINGS.map(|rings| (place, rings)))
    {
        let mut scene = still_ball(rings);
        let id = BenchmarkId::new(format!("{name} still triangles"), scene.triangle_count());
        let moving = scene.add(ball(0.05, MOVING_RINGS, 0.0), Material::default(), DAffine3::IDENTITY);
        let mut volume = Volume::new(&tracer, Voxels::build(&scene, &at_resolution(256)).unwrap()).unwrap();
        let mut phase = 0.0f32;
        let mut frame = |_| {
            phase += 0.1;
            let object = scene.objects.get_mut(moving).unwrap();
            object.transforms[0].translation = DVec3::Y.rotate_x(0.5 * f64::from(phase.sin())) * radius;
            scene.meshes.replace(object.mesh, ball(0.05, MOVING_RINGS, phase));
            let mut encoder = device.create_command_encoder(&Default::default());
            let time = cpu_time(|| volume.update(&mut encoder, &scene, &cones).unwrap());
            queue.submit([encoder.finish()]);
            device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            time
        };
        // The first frame uploads the whole scene.
        frame(0);
        group.bench_function(id, |bencher| bencher.iter_custom(|count| (0..count).map(&mut frame).sum()));
    }
}

criterion_group!(benches, build, update);
criterion_main!(benches);
