//! The CPU time of one brush step, with the scene brought up to date after it.
//!
//! The brush, the `detail` and the elements' size are the same on both spheres, so the larger one
//! differs only in having ten times the elements elsewhere.

use std::time::Duration;

use cpu_time::ProcessTime;
use criterion::{BenchmarkId, Criterion, SamplingMode, criterion_group, criterion_main};
use voxcone::{
    glam::{DAffine3, Vec3},
    scene::Scene,
    sculpt::{Brush, Sculpture, SculptureView, Settings, Start},
};

const DETAIL: f32 = 0.04;

/// This puts just over 50,000 elements on the unit sphere.
const SIZE: f32 = 0.0265;

/// Ten details, and about 2,000 elements when the stroke begins.
const BRUSH_RADIUS: f32 = 0.4;

/// Just under the furthest that the surface moves in one step.
const STRIDE: f32 = DETAIL / 8.0 * 0.99;

const STEPS_IN_A_STROKE: u32 = 40;

struct Studio {
    sculpture: Sculpture,
    view: SculptureView,
    scene: Scene,
    top: Vec3,
}

impl Studio {
    fn new(radius: f32) -> Self {
        let sculpture = Sculpture::new(Start::Sphere { radius }, Settings::new(DETAIL, SIZE)).unwrap();
        let view = SculptureView::new(DAffine3::IDENTITY);
        Self { sculpture, view, scene: Scene::default(), top: Vec3::Y * radius }
    }

    /// The mean time of a step, over a stroke that is then undone.
    fn stroke(&mut self, brush: Brush, stride: Vec3, amount: f32) -> Duration {
        self.sculpture.begin_stroke(brush, BRUSH_RADIUS, self.top).unwrap();
        self.view.update(&self.sculpture, &mut self.scene);
        let mut total = Duration::ZERO;
        for step in 1..=STEPS_IN_A_STROKE {
            // A renderer keeps the last frame's scene, so each object that changes is copied.
            let _drawn = self.scene.clone();
            let start = ProcessTime::now();
            self.sculpture.continue_stroke(self.top + stride * step as f32, amount).unwrap();
            self.view.update(&self.sculpture, &mut self.scene);
            total += start.elapsed();
        }
        assert!(self.sculpture.undo());
        total / STEPS_IN_A_STROKE
    }
}

fn brush_step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("brush step");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(3));
    for radius in [1.0, 10f32.sqrt()] {
        let mut studio = Studio::new(radius);
        let elements = studio.sculpture.element_count();
        for (name, brush, stride, amount) in [
            ("sweep", Brush::Sweep, Vec3::Y * STRIDE, 1.0),
            ("inflate", Brush::Inflate, Vec3::ZERO, STRIDE),
            ("smooth", Brush::Smooth, Vec3::ZERO, 0.019),
            ("twist", Brush::Twist { axis: None }, Vec3::ZERO, 0.04),
        ] {
            group.bench_function(BenchmarkId::new(name, elements), |bencher| {
                bencher.iter_custom(|count| (0..count).map(|_| studio.stroke(brush, stride, amount)).sum());
            });
        }
    }
}

criterion_group!(benches, brush_step);
criterion_main!(benches);
