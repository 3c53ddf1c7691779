//! The sparse voxel octree on the CPU: its records, their allocation, and edits by region.
//!
//! A leaf holds up to three *sheets*, each a nearly flat piece of surface with two *faces*.
//! Sub-trees are replaced one *region* at a time, and a dense *top index* leads straight to them.

mod hull;
mod records;
mod shape;
mod store;
mod top;
pub mod walk;

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

pub use hull::{Hull, Slab};
pub use records::*;
pub use shape::{Cascades, Grid, Levels, MAX_CASCADES, RegionKey};
use store::Allocator;
pub use store::Store;

/// The content of one region. Its records number tiles, sheets and probes from its own start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    /// Its `children`, like those of every node with a tile, is the tile's number plus one.
    pub root: Node,
    pub tiles: Vec<Tile>,
    pub owners: Vec<TileOwner>,
    pub hulls: Vec<Hull>,
    pub faces: Vec<Faces>,
    pub sites: Vec<Site>,
    pub probes: Vec<Probe>,
    pub anchors: Vec<ProbeAnchor>,
    pub emitters: Vec<Emitter>,
    pub leaves: u32,
}

/// The lengths of the octree's arrays, from which its memory follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub tiles: u64,
    pub sheets: u64,
    pub probes: u64,
    pub emitters: u64,
}

impl Counts {
    pub fn plus(self, region: &Region) -> Self {
        Self {
            tiles: self.tiles + region.tiles.len() as u64,
            sheets: self.sheets + region.hulls.len() as u64,
            probes: self.probes + region.probes.len() as u64,
            emitters: self.emitters + region.emitters.len() as u64,
        }
    }

    pub fn map(self, change: impl Fn(u64) -> u64) -> Self {
        let Self { tiles, sheets, probes, emitters } = self;
        Self { tiles: change(tiles), sheets: change(sheets), probes: change(probes), emitters: change(emitters) }
    }
}

/// A region in the arrays.
#[derive(Clone, Debug)]
struct Placed {
    root: Node,
    tiles: Range<u32>,
    sheets: Range<u32>,
    probes: Range<u32>,
    anchors: Vec<ProbeAnchor>,
    leaves: u32,
}

/// A new probe, and the one whose light it starts from ([`Probe::UNUSED`] if none).
pub type Succession = [u32; 2];

#[derive(Clone, Debug)]
pub struct Octree {
    pub levels: Levels,
    pub cascades: Cascades,
    /// The top indices, then a tile with each cascade's root, then the tree.
    pub tiles: Store<Tile>,
    pub owners: Store<TileOwner>,
    pub hulls: Store<Hull>,
    pub faces: Store<Faces>,
    pub sites: Store<Site>,
    pub probes: Store<Probe>,
    /// Probes replaced since the GPU last took this list.
    pub successions: Vec<Succession>,
    /// Set when the emitters change, and cleared by whoever tabulates them.
    pub emitters_changed: bool,
    emitters: BTreeMap<RegionKey, Vec<Emitter>>,
    regions: BTreeMap<RegionKey, Placed>,
    /// The tiles of the nodes above the regions, by level and [`TileOwner::place`].
    upper_tiles: HashMap<(u32, u32), u32>,
    tile_space: Allocator,
    sheet_space: Allocator,
    probe_space: Allocator,
}

impl Octree {
    pub fn new(levels: Levels, cascades: Cascades) -> Self {
        let mut octree = Self {
            levels,
            cascades,
            tiles: Store::default(),
            owners: Store::default(),
            hulls: Store::default(),
            faces: Store::default(),
            sites: Store::default(),
            probes: Store::default(),
            successions: Vec::new(),
            emitters_changed: true,
            emitters: BTreeMap::new(),
            regions: BTreeMap::new(),
            upper_tiles: HashMap::new(),
            tile_space: Allocator::default(),
            sheet_space: Allocator::default(),
            probe_space: Allocator::default(),
        };
        let fixed = octree.tile_space.allocate(levels.index_tiles() as usize + 1);
        octree.tiles.edit(fixed.clone());
        octree.owners.edit(fixed);
        octree.rebuild_top();
        octree
    }

    /// Replaces the content of regions. Their old ranges are reused.
    pub fn apply(&mut self, edits: Vec<(RegionKey, Region)>) {
        let added = edits.iter().fold(Counts::default(), |counts, (_, region)| counts.plus(region));
        self.tiles.reserve(added.tiles as usize);
        self.hulls.reserve(added.sheets as usize);
        self.faces.reserve(added.sheets as usize);
        self.sites.reserve(added.sheets as usize);
        let replaced: Vec<_> = edits.iter().map(|&(key, _)| self.remove(key)).collect();
        let mut occupancy_changed = false;
        for ((key, region), old) in edits.into_iter().zip(replaced) {
            occupancy_changed |= region.root.is_occupied() != old.as_ref().is_some_and(|o| o.root.is_occupied());
            if !region.tiles.is_empty() {
                self.insert(key, region, old);
            }
        }
        if occupancy_changed {
            self.rebuild_top();
        } else {
            self.relink_upper_levels();
        }
    }

    fn remove(&mut self, key: RegionKey) -> Option<Placed> {
        let old = self.regions.remove(&key)?;
        self.emitters_changed |= self.emitters.remove(&key).is_some();
        self.owners.edit(old.tiles.clone()).fill(TileOwner::default());
        self.probes.edit(old.probes.clone()).fill(Probe::default());
        self.tile_space.release(old.tiles.clone());
        self.sheet_space.release(old.sheets.clone());
        self.probe_space.release(old.probes.clone());
        Some(old)
    }

    fn insert(&mut self, key: RegionKey, mut region: Region, old: Option<Placed>) {
        let tiles = self.tile_space.allocate(region.tiles.len());
        let sheets = self.sheet_space.allocate(region.hulls.len());
        let probes = self.probe_space.allocate(region.probes.len());

        region.root.children += tiles.start - 1;
        for (tile, owner) in region.tiles.iter_mut().zip(&mut region.owners) {
            let holds_leaves = owner.level & !Node::PLAIN == FIRST_BRICK_LEVEL;
            for node in tile {
                if holds_leaves && node.is_occupied() {
                    node.children += sheets.start;
                } else if !holds_leaves && node.children != 0 {
                    node.children += tiles.start - 1;
                }
            }
            owner.first_sheet += sheets.start;
        }
        region.faces.as_flattened_mut().iter_mut().for_each(|face| face.probe += probes.start);
        region.probes.iter_mut().flat_map(|p| &mut p.sites).for_each(|face| *face += 2 * sheets.start);
        region.emitters.iter_mut().for_each(|emitter| emitter.face += 2 * sheets.start);

        self.tiles.write(tiles.clone(), region.tiles);
        self.owners.write(tiles.clone(), region.owners);
        self.hulls.write(sheets.clone(), region.hulls);
        self.faces.write(sheets.clone(), region.faces);
        self.sites.write(sheets.clone(), region.sites);
        self.probes.write(probes.clone(), region.probes);
        self.successions.extend(probes.clone().zip(&region.anchors).map(|(probe, anchor)| {
            [probe, old.as_ref().and_then(|old| old.nearest_probe(anchor)).unwrap_or(Probe::UNUSED)]
        }));
        if !region.emitters.is_empty() {
            self.emitters.insert(key, region.emitters);
            self.emitters_changed = true;
        }
        if region.root.is_occupied() {
            self.set_index(key, region.root);
        }
        let (root, anchors, leaves) = (region.root, region.anchors, region.leaves);
        self.regions.insert(key, Placed { root, tiles, sheets, probes, anchors, leaves });
    }

    pub fn nodes(&self) -> &[Node] {
        self.tiles.items().as_flattened()
    }

    pub fn root(&self, cascade: usize) -> Node {
        self.tiles.items()[self.levels.index_tiles() as usize][cascade]
    }

    pub fn emitters(&self) -> impl Iterator<Item = &Emitter> {
        self.emitters.values().flatten()
    }

    pub fn counts(&self) -> Counts {
        Counts {
            tiles: self.tiles.items().len() as u64,
            sheets: self.hulls.items().len() as u64,
            probes: self.probes.items().len() as u64,
            emitters: self.emitters.values().map(|list| list.len() as u64).sum(),
        }
    }

    /// Leaves that a surface touches.
    pub fn leaf_count(&self) -> u64 {
        self.regions.values().map(|region| u64::from(region.leaves)).sum()
    }

    /// Tiles in the tree. Each goes with one brick.
    pub fn tile_count(&self) -> u64 {
        self.regions.values().map(|region| region.tiles.len() as u64).sum::<u64>() + self.upper_tiles.len() as u64
    }
}

impl Placed {
    fn nearest_probe(&self, to: &ProbeAnchor) -> Option<u32> {
        let alike = self.probes.clone().zip(&self.anchors).filter(|(_, old)| old.normal.dot(to.normal) > 0.5);
        let distance = |old: &ProbeAnchor| old.position.distance_squared(to.position);
        alike.min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b))).map(|(probe, _)| probe)
    }
}
