//! The geometry of one triangle.

use glam::{Mat3, Quat, Vec2, Vec3};

/// Three corners, counter-clockwise from outside. `weights` are the barycentric coordinates of
/// the second and third.
#[derive(Clone, Copy)]
pub struct Triangle(pub [Vec3; 3]);

impl Triangle {
    /// The normal, twice as long as the area.
    pub fn cross(self) -> Vec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    pub fn normal(self) -> Vec3 {
        self.cross().normalize_or_zero()
    }

    pub fn area(self) -> f32 {
        self.cross().length() / 2.0
    }

    pub fn center(self) -> Vec3 {
        self.0.iter().sum::<Vec3>() / 3.0
    }

    pub fn at(self, weights: Vec2) -> Vec3 {
        let [a, b, c] = self.0;
        a + (b - a) * weights.x + (c - a) * weights.y
    }

    /// The rotation that takes X to the first edge and Y to the normal.
    pub fn frame(self) -> Quat {
        let x = (self.0[1] - self.0[0]).normalize_or(Vec3::X);
        let z = x.cross(self.normal()).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
    }

    /// The weights of the point nearest to `point`.
    pub fn nearest(self, point: Vec3) -> Vec2 {
        let [a, b, c] = self.0;
        let cross = self.cross();
        let projected = Vec2::new((point - a).cross(c - a).dot(cross), (b - a).cross(point - a).dot(cross))
            / cross.length_squared();
        if projected.cmpge(Vec2::ZERO).all() && projected.element_sum() <= 1.0 {
            return projected;
        }
        let along = |from: Vec3, to: Vec3| {
            ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let on_edges = [Vec2::X * along(a, b), Vec2::Y * along(a, c), Vec2::X.lerp(Vec2::Y, along(b, c))];
        let distance = |weights: Vec2| self.at(weights).distance_squared(point);
        on_edges.into_iter().fold(Vec2::ZERO, |best, w| if distance(w) < distance(best) { w } else { best })
    }

    /// Where a ray meets either side, as a multiple of `direction` and weights (Möller and
    /// Trumbore, 1997). Weights may lie `slack` outside, so that no ray slips between neighbours.
    pub fn hit(self, origin: Vec3, direction: Vec3, slack: f32) -> Option<(f32, Vec2)> {
        let [a, b, c] = self.0;
        let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
        let determinant = p.dot(b - a);
        let weights = Vec2::new(p.dot(origin - a), q.dot(direction)) / determinant;
        let distance = q.dot(c - a) / determinant;
        let inside = weights.cmpge(Vec2::splat(-slack)).all() && weights.element_sum() <= 1.0 + slack;
        (inside && distance >= 0.0).then_some((distance, weights))
    }
}
