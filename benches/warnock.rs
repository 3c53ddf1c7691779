//! Area subdivision beside a plain z-buffer, each from a scene to a depth picture.
//!
//! The scene is the built-in atrium, or the file that `VOXCONE_BENCH_SCENE` names, seen from its
//! first camera or else from its middle. The z-buffer has one thread, so set `RAYON_NUM_THREADS=1`
//! to compare work rather than waiting time.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use voxcone::{
    glam::{DAffine3, DVec2, DVec3, UVec2},
    io,
    scene::{Camera, Drawable, Projection, Scene, builtin},
    warnock::{Layer, Subdivision},
};

const SIZES: [UVec2; 3] = [UVec2::new(320, 180), UVec2::new(1280, 720), UVec2::new(3840, 2160)];
const NEAR: f32 = 0.01;
const FOV: f32 = 60.0_f32.to_radians();

/// One over the depth of the nearest triangle at each pixel's centre. It reads no alpha masks.
struct ZBuffer {
    size: UVec2,
    nearness: Vec<f32>,
}

impl ZBuffer {
    fn depth(scene: &Scene, camera: &Camera, size: UVec2) -> Vec<f32> {
        let mut buffer = Self { size, nearness: vec![0.0; size.element_product() as usize] };
        let to_view =
            DAffine3::from_rotation_translation(camera.rotation.as_dquat(), camera.position).inverse();
        for Drawable { object, mesh, material, .. } in scene.drawables() {
            for transform in object.transforms.iter().map(|&transform| to_view * transform) {
                let positions: Vec<_> =
                    mesh.positions().iter().map(|p| transform.transform_point3(p.as_dvec3())).collect();
                let handedness = transform.matrix3.determinant();
                for triangle in mesh.triangles() {
                    let [a, b, c] = triangle.map(|i| positions[i as usize]);
                    if material.double_sided || a.cross(b).dot(c) * handedness < 0.0 {
                        buffer.clip_and_fill([a, b, c]);
                    }
                }
            }
        }
        buffer
            .nearness
            .into_iter()
            .map(|nearness| if nearness > 0.0 { nearness.recip() } else { 0.0 })
            .collect()
    }

    fn clip_and_fill(&mut self, [a, b, c]: [DVec3; 3]) {
        let center = self.size.as_dvec2() * 0.5;
        let scale = DVec2::new(1.0, -1.0) * center.y / f64::from(FOV * 0.5).tan();
        let (mut corners, mut count) = ([DVec3::ZERO; 4], 0);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let [before, after] = [from, to].map(|p| -p.z - f64::from(NEAR));
            let crossing =
                ((before < 0.0) != (after < 0.0)).then(|| from.lerp(to, before / (before - after)));
            for p in (before >= 0.0).then_some(from).into_iter().chain(crossing) {
                corners[count] = (center + p.truncate() * scale / -p.z).extend(-p.z.recip());
                count += 1;
            }
        }
        (2..count).for_each(|i| self.fill([corners[0], corners[i - 1], corners[i]]));
    }

    /// Tests every pixel of the triangle's box against its three edges.
    fn fill(&mut self, corners: [DVec3; 3]) {
        let [a, b, c] = corners.map(|corner| corner.truncate());
        let min = (a.min(b).min(c) - 0.5).ceil().as_uvec2();
        let max = (a.max(b).max(c) + 0.5).as_uvec2().min(self.size);
        let (scale, nearness) =
            ((b - a).perp_dot(c - a).recip(), DVec3::from(corners.map(|corner| corner.z)));
        let step = DVec3::new(b.y - c.y, c.y - a.y, a.y - b.y) * scale;
        for y in min.y..max.y {
            let p = min.with_y(y).as_dvec2() + 0.5;
            let mut weights =
                DVec3::new((b - p).perp_dot(c - p), (c - p).perp_dot(a - p), (a - p).perp_dot(b - p)) * scale;
            for x in min.x..max.x {
                if weights.cmpge(DVec3::ZERO).all() {
                    let pixel = &mut self.nearness[(y * self.size.x + x) as usize];
                    *pixel = pixel.max(weights.dot(nearness) as f32);
                }
                weights += step;
            }
        }
    }
}

fn hidden_surfaces(criterion: &mut Criterion) {
    let scene = match std::env::var_os("VOXCONE_BENCH_SCENE") {
        Some(path) => io::load(path).expect("VOXCONE_BENCH_SCENE should name a scene").scene,
        None => builtin::atrium(),
    };
    let bounds = scene.bounds();
    let inside =
        Camera::look_at(bounds.center() + bounds.size() * DVec3::new(0.3, -0.3, 0.0), bounds.center(), FOV);
    let mut camera = scene.cameras.first().cloned().unwrap_or(inside);
    (camera.projection, camera.near) = (Projection::Perspective { fov: FOV }, Some(NEAR));
    let warnock =
        |size| Subdivision::new(&scene, &camera, size, 1).expect("the size is allowed").image(Layer::Depth);

    let pairs = warnock(SIZES[0]).into_iter().zip(ZBuffer::depth(&scene, &camera, SIZES[0]));
    let differing = pairs.filter(|(ours, theirs)| (ours.x - theirs).abs() > 1e-3 * theirs).count();
    assert!(
        differing * 10 < SIZES[0].element_product() as usize,
        "the two should draw the same, but for masks"
    );

    let mut group = criterion.benchmark_group("hidden surfaces");
    group.sample_size(10);
    for size in SIZES {
        let name = format!("{}x{}", size.x, size.y);
        group.bench_function(BenchmarkId::new("warnock", &name), |bencher| bencher.iter(|| warnock(size)));
        group.bench_function(BenchmarkId::new("z-buffer", &name), |bencher| {
            bencher.iter(|| ZBuffer::depth(&scene, &camera, size));
        });
    }
}

criterion_group!(benches, hidden_surfaces);
criterion_main!(benches);
