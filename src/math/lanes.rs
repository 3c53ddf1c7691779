//! Arithmetic on four numbers at a time, where glam would take them one by one.

use glam::{Mat4, Vec3A, Vec4};
use wide::f32x4;

/// The whole parts of numbers from 0 to 2³¹. Any other number gives an arbitrary one.
#[inline]
pub fn truncated(numbers: Vec4) -> [u32; 4] {
    bytemuck::cast(bytemuck::cast::<_, f32x4>(numbers).fast_trunc_int())
}

/// The nearest whole numbers to those within ±2³¹.
#[inline]
pub fn rounded(numbers: Vec3A) -> Vec3A {
    bytemuck::cast(f32x4::from_i32x4(bytemuck::cast::<_, f32x4>(numbers).fast_round_int()))
}

#[inline]
pub fn roots(numbers: Vec3A) -> Vec4 {
    bytemuck::cast(bytemuck::cast::<_, f32x4>(numbers).sqrt())
}

/// Four points, kept as all their X, all their Y and all their Z. Fewer are padded by repeating one.
#[derive(Clone, Copy, Debug)]
pub struct Quad([Vec4; 3]);

impl Quad {
    #[inline]
    pub fn new(points: [Vec3A; 4]) -> Self {
        let rows = bytemuck::cast::<_, Mat4>(points).transpose();
        Self([rows.x_axis, rows.y_axis, rows.z_axis])
    }

    /// Enough of them to hold `points`.
    pub fn holding(points: &[Vec3A]) -> impl Iterator<Item = Self> {
        points.chunks(4).map(|chunk| Self::new(std::array::from_fn(|at| chunk[at.min(chunk.len() - 1)])))
    }

    /// Each point's product with `along`.
    #[inline]
    pub fn dot(&self, along: Vec3A) -> Vec4 {
        let [x, y, z] = self.0;
        x * along.x + y * along.y + z * along.z
    }

    #[inline]
    pub fn distances_squared(&self, from: Vec3A) -> Vec4 {
        let [x, y, z] = [self.0[0] - from.x, self.0[1] - from.y, self.0[2] - from.z];
        x * x + y * y + z * z
    }
}

/// The least and the greatest product of a point with `along`.
#[inline]
pub fn reach<'a>(quads: impl IntoIterator<Item = &'a Quad>, along: Vec3A) -> [f32; 2] {
    let (low, high) = quads.into_iter().fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), quad| {
        let products = quad.dot(along);
        (low.min(products), high.max(products))
    });
    [low.min_element(), high.max_element()]
}

/// The corners of the box around the points, each with its end of their [`reach`] as the fourth number.
#[inline]
pub fn extent<'a>(quads: impl IntoIterator<Item = &'a Quad>, along: Vec3A) -> [Vec4; 2] {
    let empty = ([Vec4::INFINITY; 4], [Vec4::NEG_INFINITY; 4]);
    let (low, high) = quads.into_iter().fold(empty, |([a, b, c, d], [e, f, g, h]), quad| {
        let ([x, y, z], w) = (quad.0, quad.dot(along));
        ([a.min(x), b.min(y), c.min(z), d.min(w)], [e.max(x), f.max(y), g.max(z), h.max(w)])
    });
    let by_point =
        |rows: [Vec4; 4]| bytemuck::cast::<_, [Vec4; 4]>(bytemuck::cast::<_, Mat4>(rows).transpose());
    let ([a, b, c, d], [e, f, g, h]) = (by_point(low), by_point(high));
    [a.min(b).min(c.min(d)), e.max(f).max(g.max(h))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn quads_reach_as_far_as_their_points() {
        let mut random = Random::new(1);
        for count in 1..12 {
            let points = Vec::from_iter((0..count).map(|_| Vec3A::from(random.direction())));
            let (quads, along) = (Vec::from_iter(Quad::holding(&points)), Vec3A::from(random.direction()));
            let lifted = || points.iter().map(|point| point.extend(point.dot(along)));
            let [min, max] = extent(&quads, along);
            assert!(min.abs_diff_eq(lifted().fold(Vec4::MAX, Vec4::min), 1e-6));
            assert!(max.abs_diff_eq(lifted().fold(Vec4::MIN, Vec4::max), 1e-6));
            assert_eq!(reach(&quads, along), [min.w, max.w]);
        }
    }
}
