//! Where the houses stand. A block is two rows of lots, back to back, that face the streets along X.

use std::f64::consts::PI;

use glam::{DAffine3, IVec2, Vec2};

use super::kit::shift;
use crate::math::Random;

pub const LOT_WIDTH: f32 = 16.0;
pub const LOT_DEPTH: f32 = 18.0;
pub const ROW_LOTS: i32 = 4;
/// From a lot's edge to the kerb, and from there to the middle of the road.
pub const PAVEMENT: f32 = 2.0;
pub const LANE: f32 = 3.5;
/// The height of pavements and lawns.
pub const KERB: f32 = 0.12;

/// Half of a block's lots together, along X and Z.
pub const HALF_LAWN: Vec2 = Vec2::new(0.5 * ROW_LOTS as f32 * LOT_WIDTH, LOT_DEPTH);
/// From one crossing to the next.
pub const BLOCK: Vec2 =
    Vec2::new(2.0 * (HALF_LAWN.x + PAVEMENT + LANE), 2.0 * (HALF_LAWN.y + PAVEMENT + LANE));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lot {
    pub block: IVec2,
    /// The first row faces +Z.
    pub number: i32,
}

impl Lot {
    /// The one that every town has. It is on the origin's crossing, and its front is in the sun.
    pub const FIRST: Self = Self { block: IVec2::new(0, -1), number: 0 };

    /// Its own space: the origin is the middle of its front edge, and the street lies towards +Z.
    pub fn frame(&self) -> DAffine3 {
        let (row, along) = (self.number / ROW_LOTS, self.number % ROW_LOTS);
        block_frame(self.block)
            * DAffine3::from_rotation_y(f64::from(row) * PI)
            * shift((along as f32 + 0.5) * LOT_WIDTH - HALF_LAWN.x, KERB, HALF_LAWN.y)
    }

    /// Chances that depend only on where the lot is, and on what they are for.
    pub fn random(&self, purpose: u64) -> Random {
        let words = [self.block.x, self.block.y, self.number];
        Random::new(words.iter().fold(purpose, |seed, &word| Random::new(seed ^ word as u64).bits()))
    }
}

/// The origin is the block's middle.
pub fn block_frame(block: IVec2) -> DAffine3 {
    let middle = (block.as_vec2() + 0.5) * BLOCK;
    shift(middle.x, 0.0, middle.y)
}

/// Block after block, from the origin outward.
pub fn lots(count: usize) -> Vec<Lot> {
    // A square of four times as many blocks as are needed holds the disc of the nearest.
    let reach = count.div_ceil(2 * ROW_LOTS as usize).isqrt() as i32 + 1;
    let mut blocks: Vec<_> =
        (-reach..reach).flat_map(|z| (-reach..reach).rev().map(move |x| IVec2::new(x, z))).collect();
    let remoteness = |block: &IVec2| block_frame(*block).translation.length_squared();
    blocks.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    let lots =
        blocks.into_iter().flat_map(|block| (0..2 * ROW_LOTS).map(move |number| Lot { block, number }));
    lots.take(count).collect()
}
