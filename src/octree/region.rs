//! What one region holds, and how much room things take.

use std::ops::Range;

use super::{
    contour::Contour,
    records::{Emitter, FIRST_BRICK_LEVEL, Faces, Node, PageId, Probe, ProbeAnchor, Site, Tile, TileOwner},
};

/// The content of one region. Its records number tiles, surfels and probes from its own start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Its `children`, like those of every node with a tile, is the tile's number plus one.
    pub root: Node,
    pub tiles: Vec<Tile>,
    pub owners: Vec<TileOwner>,
    pub contours: Vec<Contour>,
    pub faces: Vec<Faces>,
    pub sites: Vec<Site>,
    pub probes: Vec<Probe>,
    pub anchors: Vec<ProbeAnchor>,
    pub emitters: Vec<Emitter>,
    pub leaves: u32,
    /// The pieces that its triangles were cut into, which measure the work of building it.
    pub fragments: u32,
}

/// Where a region's records lie in the pools.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges {
    pub tiles: Range<u32>,
    pub surfels: Range<u32>,
    pub probes: Range<u32>,
}

impl Region {
    /// Makes its records number tiles, surfels and probes from the start of the pools.
    pub(super) fn move_to(&mut self, Ranges { tiles, surfels, probes }: &Ranges, page: PageId) {
        for (tile, owner) in self.tiles.iter_mut().zip(&mut self.owners) {
            let holds_leaves = owner.level & TileOwner::LEVEL_MASK == FIRST_BRICK_LEVEL;
            for node in tile {
                if holds_leaves && node.is_occupied() {
                    node.children += surfels.start;
                } else if !holds_leaves && node.children != 0 {
                    node.children += tiles.start - 1;
                }
            }
            owner.first_surfel += surfels.start;
            owner.level |= page.0 << 16;
        }
        self.root.children += tiles.start - 1;
        self.sites.iter_mut().for_each(|site| site.page = site.page & !Site::PAGE_MASK | page.0);
        self.faces.as_flattened_mut().iter_mut().for_each(|face| face.probe += probes.start);
        self.probes.iter_mut().flat_map(|probe| &mut probe.sites).for_each(|face| *face += 2 * surfels.start);
        self.emitters.iter_mut().for_each(|emitter| emitter.face += 2 * surfels.start);
    }

    pub fn counts(&self) -> Counts {
        Counts {
            tiles: self.tiles.len() as u64,
            surfels: self.contours.len() as u64,
            probes: self.probes.len() as u64,
            emitters: self.emitters.len() as u64,
            index: 0,
        }
    }
}

/// The lengths of the octree's pools, from which its memory follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub tiles: u64,
    pub surfels: u64,
    pub probes: u64,
    pub emitters: u64,
    /// The nodes of all pages' indices.
    pub index: u64,
}

impl Counts {
    pub fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            tiles: join(self.tiles, other.tiles),
            surfels: join(self.surfels, other.surfels),
            probes: join(self.probes, other.probes),
            emitters: join(self.emitters, other.emitters),
            index: join(self.index, other.index),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        self.zip(self, |count, _| change(count))
    }

    pub fn fits_in(self, room: Self) -> bool {
        self.zip(room, u64::max) == room
    }
}
