//! The bound that every node and surfel keeps around its surface. `shaders/lib/contour.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3A, Vec3Swizzles, Vec4};

use crate::math::lanes::{self, Quad};

/// Contours are this many leaves fatter than their surface, so rounding opens no crack between them.
pub const CONTOUR_PAD: f32 = 0.002;
/// Steps of the box along each side of its cell.
const BOX_STEPS: f32 = 16.0;
/// The unit of a slab's slopes. In `f32`, 127 of them are exactly 1.
const SLOPE_STEP: f32 = 1.0 / 127.0;
/// The greatest opacity that six bits hold.
const OPAQUE: u32 = 63;

/// A slab cut by a box, relative to a cubic cell. It encloses the surface, so nothing that meets
/// the surface misses the contour; and it is as thin as the surface is flat, so sides stay apart.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Contour {
    /// Two signed slopes, then the slab's lower and upper height: a byte each.
    slab: u32,
    /// Least corner (3 × 4 bits), greatest corner less one (3 × 4), axis (2), opacity (6).
    bounds: u32,
}

/// A contour in the coordinates of its cell's grid: points of the box whose `dot(normal, p - center)`
/// lies between `low` and `high`.
#[derive(Clone, Copy, Debug)]
pub struct Slab {
    /// Its component along the main axis is 1.
    pub normal: Vec3A,
    pub axis: usize,
    pub center: Vec3A,
    pub low: f32,
    pub high: f32,
    pub min: Vec3A,
    pub max: Vec3A,
}

/// Rotates the components so that `axis` comes first.
#[inline]
fn axis_first(vector: Vec3A, axis: usize) -> Vec3A {
    [vector, vector.yzx(), vector.zxy()][axis]
}

fn slab_normal(axis: usize, [first, second]: [i8; 2]) -> Vec3A {
    axis_first(Vec3A::new(127.0, first.into(), second.into()) * SLOPE_STEP, (3 - axis) % 3)
}

impl Contour {
    /// The opaque contour that holds a slab in a cell of this `size`. It is rounded outwards.
    #[inline]
    pub fn around(slab: &Slab, size: f32) -> Self {
        let slopes = axis_first(slab.normal, slab.axis) * 127.0 + 256.5;
        let [_, first, second, _] = lanes::truncated(bytemuck::cast(slopes));
        // The height rides in the fourth lane, so that one instruction rounds all four numbers.
        let scale = Vec3A::splat(BOX_STEPS).extend(255.0)
            / Vec3A::splat(size).extend(slab.normal.abs().element_sum() * size);
        let (middle, most) =
            (Vec3A::splat(0.5 * BOX_STEPS).extend(127.5), Vec3A::splat(BOX_STEPS - 1.0).extend(255.0));
        let steps = |corner: Vec3A, height: f32| {
            lanes::truncated(((corner - slab.center).extend(height) * scale + middle).clamp(Vec4::ZERO, most))
        };
        let ([a, b, c, low], [x, y, z, from_top]) = (steps(slab.min, slab.low), steps(slab.max, -slab.high));
        Self {
            slab: first & 0xff | (second & 0xff) << 8 | low << 16 | !from_top << 24,
            bounds: a
                | b << 4
                | c << 8
                | x << 12
                | y << 16
                | z << 20
                | (slab.axis as u32) << 24
                | OPAQUE << 26,
        }
    }

    #[inline]
    pub fn with_opacity(self, opacity: f32) -> Self {
        let steps = (opacity.clamp(0.0, 1.0) * OPAQUE as f32 + 0.5) as u32;
        Self { bounds: self.bounds & !(OPAQUE << 26) | steps << 26, ..self }
    }

    /// The share of cones that the contour stops.
    #[inline]
    pub fn opacity(self) -> f32 {
        (self.bounds >> 26) as f32 / OPAQUE as f32
    }

    pub fn axis(self) -> usize {
        (self.bounds >> 24 & 3) as usize
    }

    pub fn unpack(self, corner: Vec3A, size: f32) -> Slab {
        let [first, second, low, high] = self.slab.to_le_bytes();
        let normal = slab_normal(self.axis(), [first as i8, second as i8]);
        let height = |step: u8| (f32::from(step) / 255.0 - 0.5) * normal.abs().element_sum() * size;
        let nibbles = |bits: u32| (UVec3::new(bits, bits >> 4, bits >> 8) & 15).as_vec3a();
        Slab {
            normal,
            axis: self.axis(),
            center: corner + size * 0.5,
            low: height(low),
            high: height(high),
            min: corner + nibbles(self.bounds) * (size / BOX_STEPS),
            max: corner + (nibbles(self.bounds >> 12) + 1.0) * (size / BOX_STEPS),
        }
    }
}

impl Slab {
    /// Rounds a normal of any length to the nearest that a contour can store, and gives that with its main axis.
    #[inline]
    pub fn orientation(normal: Vec3A) -> (Vec3A, usize) {
        // Where normals have cancelled, any direction will do.
        let normal = normal + Vec3A::X * f32::MIN_POSITIVE;
        let main = Vec3A::splat(normal.abs().max_element());
        let axis = (normal.abs().cmpeq(main).bitmask() | 4).trailing_zeros() as usize;
        let step = [SLOPE_STEP, -SLOPE_STEP][(normal.is_negative_bitmask() >> axis & 1) as usize];
        (lanes::rounded(normal * 127.0 / main) * step, axis)
    }

    /// The smallest slab that holds these points of a cell, and lies across `normal` as nearly as a contour can.
    #[inline]
    pub fn fit<'a>(
        corner: Vec3A,
        size: f32,
        normal: Vec3A,
        points: impl IntoIterator<Item = &'a Quad>,
    ) -> Self {
        let ((normal, axis), center) = (Self::orientation(normal), corner + size * 0.5);
        let ([min, max], middle) = (lanes::extent(points, normal), normal.dot(center));
        let (low, high) = (min.w - middle, max.w - middle);
        Self { normal, axis, center, low, high, min: Vec3A::from_vec4(min), max: Vec3A::from_vec4(max) }
    }

    #[inline]
    pub fn height(&self, point: Vec3A) -> f32 {
        self.normal.dot(point - self.center)
    }

    #[inline]
    pub fn thickness(&self) -> f32 {
        self.high - self.low
    }

    #[inline]
    pub fn middle(&self) -> f32 {
        (self.low + self.high) * 0.5
    }

    /// The box's sides across the main axis.
    pub fn footprint(&self) -> [f32; 2] {
        axis_first(self.max - self.min, self.axis).yz().to_array()
    }

    /// The area of the middle plane inside the box, projected along the main axis.
    #[inline]
    pub fn cross_section(&self) -> f32 {
        let sides = self.max - self.min;
        let [[reach, width, depth], [_, first, second]] =
            [sides, sides * self.normal.abs()].map(|vector| axis_first(vector, self.axis).to_array());
        // Over the footprint, the plane's place along the axis is a sum of two uniform variables.
        let (small, large) = if first < second { (first, second) } else { (second, first) };
        if large < 1e-3 {
            return width * depth;
        }
        // The shares of that sum below the box's two faces, side by side.
        let offset = self.middle() - self.height((self.min + self.max) * 0.5);
        let offsets = Vec4::new(0.5, -0.5, 0.0, 0.0) * reach - offset;
        let from_edge = ((small + large) * 0.5 - offsets.abs()).max(Vec4::ZERO);
        let is_curved = from_edge.cmplt(Vec4::splat(small));
        let tails =
            Vec4::select(is_curved, from_edge * from_edge / (2.0 * small), from_edge - small * 0.5) / large;
        let shares = Vec4::select(offsets.cmplt(Vec4::ZERO), tails, 1.0 - tails);
        width * depth * (shares.x - shares.y)
    }

    /// The corners of the slab where the box cuts it. They are found by clipping each edge of the box to the slab.
    pub fn corners(&self) -> impl Iterator<Item = Vec3A> {
        // Rounding must not lose an edge that a slab of no thickness only touches.
        let (low, high) = (self.low - 0.01 * CONTOUR_PAD, self.high + 0.01 * CONTOUR_PAD);
        let corner = |slot: u32| {
            Vec3A::select(
                crate::math::morton::child_offset(slot).as_vec3a().cmpgt(Vec3A::ZERO),
                self.max,
                self.min,
            )
        };
        let edges = [1, 2, 4].into_iter().flat_map(|axis| {
            (0..8).filter(move |slot| slot & axis == 0).map(move |slot| [slot, slot | axis])
        });
        let clipped = edges.filter_map(move |ends| {
            let [from, to] = ends.map(corner);
            let heights = [from, to].map(|end| self.height(end));
            let share = |height: f32| (height.clamp(low, high) - height) / (heights[1] - heights[0]);
            let moved = |end: Vec3A, height| {
                if (low..=high).contains(&height) { end } else { end + (to - from) * share(height) }
            };
            let is_met = heights[0].min(heights[1]) <= high && heights[0].max(heights[1]) >= low;
            is_met.then(|| [moved(from, heights[0]), moved(to, heights[1])])
        });
        clipped.flatten().map(|corner| corner.clamp(self.min, self.max))
    }

    /// Where a ray is inside, with every face moved out by `pad`. It misses if the first number is
    /// the greater. No component of `direction` may be zero.
    #[inline]
    pub fn span(&self, origin: Vec3A, direction: Vec3A, pad: f32) -> (f32, f32) {
        // The slab is a fourth pair of planes.
        let rate = self.normal.dot(direction);
        let (origin, direction) =
            (origin.extend(self.height(origin)), direction.extend(rate + 1e-9f32.copysign(rate)));
        let to_min = (self.min.extend(self.low) - pad - origin) / direction;
        let to_max = (self.max.extend(self.high) + pad - origin) / direction;
        (to_min.min(to_max).max_element(), to_min.max(to_max).min_element())
    }
}
