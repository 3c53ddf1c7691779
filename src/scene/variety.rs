//! How much of a scene's detail shows from a direction, by a tiny picture of its triangles' numbers.

use glam::{DMat3, DVec3, UVec2};

use super::Scene;

/// The picture's side, in pixels.
const SIZE: u32 = 64;

/// A scene with more triangles takes too long to draw just to choose a view.
const MAX_TRIANGLES: u64 = 500_000;

impl Scene {
    /// How many different triangles a distant viewer sees from `direction`, which has unit length.
    /// It is 0 for a scene that is too large to tell.
    pub(super) fn variety_from(&self, direction: DVec3) -> usize {
        if self.triangle_count() > MAX_TRIANGLES {
            return 0;
        }
        let (bounds, (right, up)) = (self.bounds(), direction.any_orthonormal_pair());
        let to_view =
            DMat3::from_cols(right, up, direction).transpose() * (f64::from(SIZE) / bounds.size().length());
        let (mut pixels, mut number) = (vec![(f64::NEG_INFINITY, 0); SIZE.pow(2) as usize], 0);
        for drawable in self.drawables() {
            for transform in &drawable.object.transforms {
                let place = |position: &glam::Vec3| {
                    let world = transform.transform_point3(position.as_dvec3());
                    to_view * (world - bounds.center()) + f64::from(SIZE / 2)
                };
                let points: Vec<DVec3> = drawable.mesh.positions().iter().map(place).collect();
                let handedness = (to_view * transform.matrix3).determinant().signum();
                for triangle in drawable.mesh.triangles() {
                    let [a, b, c] = triangle.map(|vertex| points[vertex as usize]);
                    number += 1;
                    if drawable.material.double_sided || (b - a).cross(c - a).z * handedness > 0.0 {
                        draw([a, b, c], number, &mut pixels);
                    }
                }
            }
        }
        let mut seen: Vec<u32> = pixels.into_iter().map(|(_, number)| number).filter(|&n| n > 0).collect();
        seen.sort_unstable();
        seen.dedup();
        seen.len()
    }
}

/// Each of `pixels` keeps the height and number of the highest triangle over its corner.
fn draw([a, b, c]: [DVec3; 3], number: u32, pixels: &mut [(f64, u32)]) {
    let [low, high] = [a.min(b).min(c), a.max(b).max(c)]
        .map(|corner| (corner.truncate() + 1.0).as_uvec2().min(UVec2::splat(SIZE)));
    for (y, x) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (y, x))) {
        let [p, q, r] = [a, b, c].map(|corner| corner.truncate() - UVec2::new(x, y).as_dvec2());
        let areas = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
        let weights = areas / areas.element_sum();
        let (height, pixel) = (weights.dot(DVec3::new(a.z, b.z, c.z)), &mut pixels[(y * SIZE + x) as usize]);
        if weights.cmpge(DVec3::ZERO).all() && height > pixel.0 {
            *pixel = (height, number);
        }
    }
}
