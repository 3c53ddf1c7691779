//! Triangles on a map. Coordinates are in texels from its top left, so a texel's middle lies at a half.

use glam::{UVec2, Vec2, Vec3};

/// A texel that is further than this from a chart never shows on it under bilinear filtering.
pub const BILINEAR_REACH: f32 = 1.42;

/// A triangle's corners on a map.
#[derive(Clone, Copy)]
pub struct Flat(pub [Vec2; 3]);

impl Flat {
    /// Signed.
    pub fn area(self) -> f32 {
        let [a, b, c] = self.0;
        0.5 * (b - a).perp_dot(c - a)
    }

    /// Barycentric.
    pub fn weights(self, point: Vec2) -> Vec3 {
        let [a, b, c] = self.0;
        let [v, w] = [Self([a, point, c]), Self([a, b, point])].map(|part| part.area() / self.area());
        Vec3::new(1.0 - v - w, v, w)
    }

    /// The weights of its point that is nearest to another, and the distance.
    pub fn nearest(self, point: Vec2) -> (Vec3, f32) {
        let weights = self.weights(point);
        if weights.cmpge(Vec3::ZERO).all() {
            return (weights, 0.0);
        }
        let mut best = (Vec3::X, f32::INFINITY);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (edge, offset) = (self.0[to] - self.0[from], point - self.0[from]);
            let share = (offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            let square = (offset - edge * share).length_squared();
            if square < best.1 {
                best = (Vec3::AXES[from].lerp(Vec3::AXES[to], share), square);
            }
        }
        (best.0, best.1.sqrt())
    }

    /// The weights of the nearest point that is `margin` from its edges, or as far as a thin triangle allows.
    pub fn nearest_within(self, point: Vec2, margin: f32) -> Vec3 {
        let sides =
            Vec3::from([0, 1, 2].map(|corner| self.0[(corner + 1) % 3].distance(self.0[(corner + 2) % 3])));
        let (incentre, inradius) =
            (sides / sides.element_sum(), 2.0 * self.area().abs() / sides.element_sum());
        let kept = (1.0 - margin / inradius).max(0.3);
        // About the first corner, since a shrunken triangle could be lost in the rounding of a large map's coordinates.
        let own = self.0.map(|corner| corner - self.0[0]);
        let middle = own[1] * incentre.y + own[2] * incentre.z;
        incentre.lerp(Self(own.map(|corner| middle.lerp(corner, kept))).nearest(point - self.0[0]).0, kept)
    }

    /// Gives `found` the index of each texel whose middle is within `reach`, and its distance.
    pub fn each_texel(self, size: UVec2, reach: f32, mut found: impl FnMut(usize, f32)) {
        if !self.area().is_normal() {
            return;
        }
        let [a, b, c] = self.0;
        let (low, high) = (a.min(b).min(c) - reach - 0.5, a.max(b).max(c) + reach + 0.5);
        let (first, end) = (low.ceil().as_uvec2(), high.as_uvec2().min(size));
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let distance = self.nearest(UVec2::new(x, y).as_vec2() + 0.5).1;
            if distance < reach {
                found((y * size.x + x) as usize, distance);
            }
        }
    }
}

pub fn middle_of(index: usize, size: UVec2) -> Vec2 {
    UVec2::new(index as u32 % size.x, index as u32 / size.x).as_vec2() + 0.5
}

/// The indices and the weights of the four texels that are blended at a point.
pub fn bilinear(point: Vec2, size: UVec2) -> [(usize, f32); 4] {
    let point = (point - 0.5).clamp(Vec2::ZERO, (size - 1).as_vec2());
    [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| {
        let (texel, weights) =
            ((point.as_uvec2() + step).min(size - 1), 1.0 - (point.fract_gl() - step.as_vec2()).abs());
        ((texel.y * size.x + texel.x) as usize, weights.element_product())
    })
}
