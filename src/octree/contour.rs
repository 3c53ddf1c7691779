//! The bound that every node and surfel keeps around its surface. `shaders/lib/contour.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3A, Vec3Swizzles, Vec4};

/// Contours are this many leaves fatter than their surface, so rounding opens no crack between them.
pub const CONTOUR_PAD: f32 = 0.002;
/// Steps of the box along each side of its cell.
const BOX_STEPS: f32 = 16.0;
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
fn axis_first(vector: Vec3A, axis: usize) -> Vec3A {
    [vector, vector.yzx(), vector.zxy()][axis]
}

fn slab_normal(axis: usize, [first, second]: [i8; 2]) -> Vec3A {
    axis_first(Vec3A::new(127.0, first.into(), second.into()) / 127.0, (3 - axis) % 3)
}

impl Contour {
    /// The opaque contour of `points` in a cell, with its slab across `normal`; and the same slab and
    /// box before they were rounded outwards.
    pub fn fit(corner: Vec3A, size: f32, normal: Vec3A, points: impl Iterator<Item = Vec3A>) -> (Self, Slab) {
        let axis = normal.abs().max_position();
        let turned = axis_first(normal, axis);
        let steps = (turned / turned.x * 127.0).round();
        let slopes = [steps.y as i8, steps.z as i8];
        let (normal, center) = (slab_normal(axis, slopes), corner + size * 0.5);
        // The height rides in the fourth lane, so that one instruction bounds all four numbers.
        let lifted = points.map(|point| point.extend(normal.dot(point - center)));
        let (min, max) =
            lifted.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)));
        let (low, high, min, max) = (min.w, max.w, Vec3A::from_vec4(min), Vec3A::from_vec4(max));
        let span = normal.abs().element_sum() * size;
        let heights = (Vec3A::new(low, high, 0.0) / span + 0.5) * 255.0;
        let slab = [slopes[0] as u8, slopes[1] as u8, heights.x as u8, heights.ceil().y as u8];
        let box_step =
            |point: Vec3A| ((point - corner) * (BOX_STEPS / size)).min(Vec3A::splat(BOX_STEPS - 1.0));
        let (least, greatest) = (box_step(min).as_uvec3(), box_step(max).as_uvec3());
        let nibbles = |v: UVec3| v.x | v.y << 4 | v.z << 8;
        let bounds = nibbles(least) | nibbles(greatest) << 12 | (axis as u32) << 24 | OPAQUE << 26;
        (Self { slab: u32::from_le_bytes(slab), bounds }, Slab { normal, axis, center, low, high, min, max })
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        let steps = (opacity.clamp(0.0, 1.0) * OPAQUE as f32 + 0.5) as u32;
        Self { bounds: self.bounds & !(OPAQUE << 26) | steps << 26, ..self }
    }

    /// The share of cones that the contour stops.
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
    pub fn height(&self, point: Vec3A) -> f32 {
        self.normal.dot(point - self.center)
    }

    pub fn thickness(&self) -> f32 {
        self.high - self.low
    }

    pub fn middle(&self) -> f32 {
        (self.low + self.high) * 0.5
    }

    /// The box's sides across the main axis.
    pub fn footprint(&self) -> [f32; 2] {
        axis_first(self.max - self.min, self.axis).yz().to_array()
    }

    /// The area of the middle plane inside the box, projected along the main axis.
    pub fn cross_section(&self) -> f32 {
        let sides = axis_first(self.max - self.min, self.axis);
        let (width, depth) = (sides.y, sides.z);
        // Over the footprint, the plane's place along the axis is a sum of two uniform variables.
        let rises = (sides * axis_first(self.normal, self.axis)).abs();
        let (small, large) = (rises.y.min(rises.z), rises.y.max(rises.z));
        if large < 1e-3 {
            return width * depth;
        }
        let share_below = |offset: f32| {
            let from_edge = ((small + large) * 0.5 - offset.abs()).max(0.0);
            let tail = if from_edge < small {
                from_edge * from_edge / (2.0 * small * large)
            } else {
                (from_edge - small * 0.5) / large
            };
            if offset < 0.0 { tail } else { 1.0 - tail }
        };
        let offset = self.middle() - self.height((self.min + self.max) * 0.5);
        let reach = sides.x * 0.5;
        width * depth * (share_below(reach - offset) - share_below(-reach - offset))
    }

    /// The corners of what the box leaves of the slab. Each is an end of what the slab leaves of an edge of the box.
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
    pub fn span(&self, origin: Vec3A, direction: Vec3A, pad: f32) -> (f32, f32) {
        let (to_min, to_max) = ((self.min - pad - origin) / direction, (self.max + pad - origin) / direction);
        let rate = self.normal.dot(direction);
        let rate = rate.abs().max(1e-9).copysign(rate);
        let [to_low, to_high] = [self.low - pad, self.high + pad].map(|h| (h - self.height(origin)) / rate);
        (
            to_min.min(to_max).max_element().max(to_low.min(to_high)),
            to_min.max(to_max).min_element().min(to_low.max(to_high)),
        )
    }
}
