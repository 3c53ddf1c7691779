//! The table of pieces, in blocks that the CPU culls by their boxes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{heap::Heap, mesh::Cluster, records::Instance, viewport::Viewport};
use crate::{
    math::{Aabb, bvh::MovingBvh},
    octree::{Allocator, Store},
    scene::{AlphaMode, Bounds, Material},
};

/// Pieces that one workgroup culls.
pub const BLOCK_PIECES: u32 = 64;

/// The surfaces that one pipeline draws. A block holds pieces of one bin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bin {
    OneSided,
    TwoSided,
    Masked,
    /// Blended or transmissive, and perhaps masked as well.
    SeeThrough,
}

impl Bin {
    pub const ALL: [Self; 4] = [Self::OneSided, Self::TwoSided, Self::Masked, Self::SeeThrough];

    pub(super) fn of(material: &Material) -> Self {
        match material.alpha_mode {
            _ if material.is_see_through() => Self::SeeThrough,
            AlphaMode::Mask(_) => Self::Masked,
            _ if material.double_sided => Self::TwoSided,
            _ => Self::OneSided,
        }
    }

    pub(super) fn is_opaque(self) -> bool {
        matches!(self, Self::OneSided | Self::TwoSided)
    }
}

/// The addresses in the heap of an instance and of a cluster of its mesh. Both are 0 in a free place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    instance: u32,
    cluster: u32,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    bin: Bin,
    runs: u32,
    is_stale: bool,
}

/// The places of one bin, which count through its own blocks.
#[derive(Debug, Default)]
struct Places {
    allocator: Allocator,
    blocks: Vec<u32>,
}

/// The blocks that a view may see.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    /// For each [`Bin`].
    pub blocks: [Vec<u32>; 4],
    /// In all of them, which is the most that can be listed.
    pub runs: u64,
}

impl Candidates {
    pub fn triangles(&self) -> u64 {
        self.runs * u64::from(super::mesh::RUN_TRIANGLES)
    }
}

#[derive(Debug, Default)]
pub struct Pieces {
    pub table: Store<Piece>,
    /// For each [`Bin`].
    places: [Places; 4],
    blocks: Vec<Block>,
    stale: Vec<u32>,
    /// Its items are the blocks.
    bvh: MovingBvh,
    runs: u64,
}

impl Pieces {
    /// Gives the places that the instance's pieces take.
    pub fn add(
        &mut self,
        bin: Bin,
        instance: u32,
        clusters: impl ExactSizeIterator<Item = u32>,
    ) -> Range<u32> {
        let places = &mut self.places[bin as usize];
        let taken = places.allocator.allocate(clusters.len());
        while (places.blocks.len() as u32) < taken.end.div_ceil(BLOCK_PIECES) {
            let block = self.blocks.len() as u32;
            places.blocks.push(block);
            self.blocks.push(Block { bin, runs: 0, is_stale: false });
            self.table.edit(block * BLOCK_PIECES..(block + 1) * BLOCK_PIECES);
        }
        self.write(bin, taken.clone(), clusters.map(|cluster| Piece { instance, cluster }));
        taken
    }

    pub fn remove(&mut self, bin: Bin, places: Range<u32>) {
        self.write(bin, places.clone(), std::iter::repeat(Piece::default()));
        self.places[bin as usize].allocator.release(places);
    }

    fn write(&mut self, bin: Bin, places: Range<u32>, pieces: impl Iterator<Item = Piece>) {
        for (place, piece) in places.clone().zip(pieces) {
            self.table.set(self.index(bin, place), piece);
        }
        self.note_moved(bin, places);
    }

    /// The address of the cluster that a place holds.
    pub fn cluster_at(&self, bin: Bin, place: u32) -> u32 {
        self.table.items()[self.index(bin, place) as usize].cluster
    }

    fn index(&self, bin: Bin, place: u32) -> u32 {
        self.places[bin as usize].blocks[(place / BLOCK_PIECES) as usize] * BLOCK_PIECES
            + place % BLOCK_PIECES
    }

    pub fn note_moved(&mut self, bin: Bin, places: Range<u32>) {
        let own = (places.start / BLOCK_PIECES) as usize..places.end.div_ceil(BLOCK_PIECES) as usize;
        for &block in &self.places[bin as usize].blocks[own] {
            if !std::mem::replace(&mut self.blocks[block as usize].is_stale, true) {
                self.stale.push(block);
            }
        }
    }

    /// Fits the boxes of the blocks that have changed.
    pub fn refit(&mut self, heap: &Heap) {
        let mut boxes = Vec::new();
        for number in self.stale.drain(..) {
            let pieces = &self.table.items()[(number * BLOCK_PIECES) as usize..][..BLOCK_PIECES as usize];
            let (mut aabb, mut runs) = (Aabb::EMPTY, 0);
            for pieces in pieces.chunk_by(|a, b| a.instance == b.instance).filter(|run| run[0].instance != 0)
            {
                let transform = heap.read::<Instance>(pieces[0].instance).transform();
                for cluster in pieces.iter().map(|piece| heap.read::<Cluster>(piece.cluster)) {
                    aabb = transform.iter().map(|to| cluster.aabb().transformed(to)).fold(aabb, Aabb::union);
                    runs += cluster.runs;
                }
            }
            let block = &mut self.blocks[number as usize];
            self.runs = self.runs + u64::from(runs) - u64::from(block.runs);
            (block.runs, block.is_stale) = (runs, false);
            boxes.push((number, aabb));
        }
        self.bvh.update(&boxes);
    }

    pub fn aabb(&self) -> Aabb {
        self.bvh.tree().aabb()
    }

    pub fn has_bin(&self, bin: Bin) -> bool {
        !self.places[bin as usize].blocks.is_empty()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn runs(&self) -> u64 {
        self.runs
    }

    pub fn runs_within(&self, bounds: Bounds) -> u64 {
        let mut runs = 0;
        self.bvh.tree().visit(
            |aabb| bounds.touches(aabb.into()),
            |block, _| runs += u64::from(self.blocks[block as usize].runs),
        );
        runs
    }

    /// At a cost that follows their number. With no viewport, they are all the blocks that hold anything.
    pub fn candidates(&self, viewport: Option<&Viewport>) -> Candidates {
        let (mut found, may_see) = (Vec::new(), viewport.map(Viewport::may_see));
        let is_wanted = |aabb| may_see.as_ref().is_none_or(|may_see| may_see(aabb));
        self.bvh.tree().visit(is_wanted, |block, aabb| {
            found.push((block as usize, viewport.map_or(0.0, |view| view.distance(aabb))))
        });
        found.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let mut candidates = Candidates::default();
        for (number, _) in found.into_iter().filter(|&(number, _)| self.blocks[number].runs > 0) {
            let block = self.blocks[number];
            candidates.blocks[block.bin as usize].push(number as u32);
            candidates.runs += u64::from(block.runs);
        }
        candidates
    }
}
