//! Finds a region's surfels by position, and what they hide from one another.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::leaves::{Leaves, Sheet};

/// Leaves by which a wall is thickened, to close the cracks that rounding leaves.
pub const PAD: f32 = 0.01;
/// Surfels that stop more than this share of light are walls.
pub const OPAQUE: f32 = 0.9;

/// Keeps each component from being zero, so that it can be divided by.
#[inline]
pub fn nonzero(step: Vec3A) -> Vec3A {
    step.abs().max(Vec3A::splat(1e-9)).copysign(step)
}

/// The share of the way along a [`nonzero`] `step` at which a sheet stops it, or infinity.
#[inline]
pub fn stops(sheet: &Sheet, from: Vec3A, step: Vec3A) -> f32 {
    let (enter, exit) = sheet.slab.span(from, step, PAD);
    let enter = if enter > 0.0 { enter } else { 0.0 };
    let is_met = (enter <= exit) & (enter <= 1.0) & (sheet.opacity > OPAQUE);
    std::hint::select_unpredictable(is_met, enter, f32::INFINITY)
}

/// Working memory, which is all zeros between regions.
#[derive(Default)]
pub struct Grid(Vec<u32>);

pub struct Lookup<'a> {
    leaves: &'a Leaves,
    pub size: u32,
    /// In the order of X, Y and Z: each leaf's first surfel, above two bits that count its surfels.
    cells: &'a mut [u32],
}

impl<'a> Lookup<'a> {
    pub fn new(leaves: &'a Leaves, size: u32, Grid(cells): &'a mut Grid) -> Self {
        cells.resize(size.pow(3) as usize, 0);
        let lookup = Self { leaves, size, cells };
        for leaf in &leaves.list {
            lookup.cells[lookup.address(leaf.cell)] = (leaf.surfels.start << 2 | leaf.surfels.len()) as u32;
        }
        lookup
    }

    #[inline]
    pub fn address(&self, cell: UVec3) -> usize {
        (cell.x + self.size * (cell.y + self.size * cell.z)) as usize
    }

    #[inline]
    pub fn surfels(&self, address: usize) -> Range<usize> {
        let entry = self.cells.get(address).copied().unwrap_or(0) as usize;
        entry >> 2..(entry >> 2) + (entry & 3)
    }

    /// The share of the way from `from` to `to` that is free, with one surfel `ignored`.
    pub fn free_share(&self, from: Vec3A, to: Vec3A, ignored: Option<usize>) -> f32 {
        let (step, cell, size) = (nonzero(to - from), from.floor(), self.size as f32);
        let (signs, strides) = (Vec3A::ONE.copysign(step), Vec3A::new(1.0, size, size * size));
        let (mut exits, spans) = ((cell + signs.max(Vec3A::ZERO) - from) / step, step.recip().abs());
        // Just outside the region it reads the leaves at the other side, which lie too far away to be met.
        let (mut address, strides) = (cell.dot(strides) as isize, (strides * signs).as_ivec3());
        loop {
            let mut share = f32::INFINITY;
            for surfel in self.surfels(address as usize).filter(|&surfel| Some(surfel) != ignored) {
                let met = stops(&self.leaves.sheets[surfel], from, step);
                share = if met < share { met } else { share };
            }
            let exit = exits.min_element();
            if share <= 1.0 || !(..1.0).contains(&exit) {
                return share.min(1.0);
            }
            let is_crossed = exits.cmple(Vec3A::splat(exit));
            exits += Vec3A::select(is_crossed, spans, Vec3A::ZERO);
            let axes = is_crossed.bitmask() as i32;
            address +=
                ((axes & 1) * strides.x + (axes >> 1 & 1) * strides.y + (axes >> 2) * strides.z) as isize;
        }
    }
}

impl Drop for Lookup<'_> {
    fn drop(&mut self) {
        self.leaves.list.iter().for_each(|leaf| self.cells[self.address(leaf.cell)] = 0);
    }
}
