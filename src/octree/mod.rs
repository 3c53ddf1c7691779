//! The sparse voxel octree on the CPU: its records, their allocation, and edits by region.
//!
//! A leaf holds up to three *sheets*, each a nearly flat piece of surface with two *faces*.
//! Sub-trees are replaced one *region* at a time, and a dense *top index* leads straight to them.

mod hull;
mod records;
mod shape;
mod store;
mod top;
#[cfg(any(feature = "app", test))]
pub mod walk;

use std::{collections::BTreeMap, ops::Range};

use rayon::prelude::*;

pub use hull::{Hull, Slab};
pub use records::*;
pub use shape::{Cascades, Grid, Levels, RegionKey};
use store::Allocator;
pub use store::Store;

/// Hulls are this many voxels fatter than their surface, so rounding opens no crack between them.
pub const HULL_PAD: f32 = 0.002;
/// A plain node stands in for its children when its slab is thinner than this share of the cone's
/// width, and the node itself no wider than the cone.
pub const STAND_IN_THICKNESS: f32 = 0.1;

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

impl Region {
    /// Makes its records number tiles, sheets and probes from the start of the whole arrays.
    fn move_to(&mut self, Placed { tiles, sheets, probes, .. }: &Placed) {
        for (tile, owner) in self.tiles.iter_mut().zip(&mut self.owners) {
            let holds_leaves = owner.level & TileOwner::LEVEL_MASK == FIRST_BRICK_LEVEL;
            for node in tile {
                if holds_leaves && node.is_occupied() {
                    node.children += sheets.start;
                } else if !holds_leaves && node.children != 0 {
                    node.children += tiles.start - 1;
                }
            }
            owner.first_sheet += sheets.start;
        }
        self.faces.as_flattened_mut().iter_mut().for_each(|face| face.probe += probes.start);
        self.probes.iter_mut().flat_map(|probe| &mut probe.sites).for_each(|face| *face += 2 * sheets.start);
        self.emitters.iter_mut().for_each(|emitter| emitter.face += 2 * sheets.start);
    }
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
        Self {
            tiles: change(tiles),
            sheets: change(sheets),
            probes: change(probes),
            emitters: change(emitters),
        }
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
    /// How many tiles the nodes above the regions have.
    upper_tiles: u64,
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
            upper_tiles: 0,
            tile_space: Allocator::default(),
            sheet_space: Allocator::default(),
            probe_space: Allocator::default(),
        };
        let fixed = octree.tile_space.allocate(levels.index_tiles() as usize + 1);
        octree.tiles.edit(fixed.clone());
        octree.owners.edit(fixed);
        octree.rebuild_indices();
        octree.relink_upper_levels(None);
        octree
    }

    /// Replaces the content of regions. Their old ranges are reused.
    pub fn apply(&mut self, edits: Vec<(RegionKey, Region)>) {
        let keys: Vec<_> = edits.iter().map(|&(key, _)| key).collect();
        let replaced: Vec<_> = keys.iter().map(|&key| self.remove(key)).collect();
        let mut occupancy_changed = false;
        let mut arrivals = Vec::with_capacity(edits.len());
        for ((key, region), old) in edits.into_iter().zip(replaced) {
            occupancy_changed |=
                region.root.is_occupied() != old.as_ref().is_some_and(|o| o.root.is_occupied());
            if !region.tiles.is_empty() {
                arrivals.push((key, self.place(&region, old), region));
            }
        }
        arrivals.par_iter_mut().with_min_len(16).for_each(|(_, placed, region)| region.move_to(placed));
        // Fresh memory is slow to touch, so the arrays are filled side by side.
        let all = || arrivals.iter().map(|(_, placed, region)| (placed, region));
        rayon::scope(|scope| {
            scope.spawn(|_| self.tiles.write_all(all().map(|(at, region)| (&at.tiles, &region.tiles))));
            scope.spawn(|_| self.owners.write_all(all().map(|(at, region)| (&at.tiles, &region.owners))));
            scope.spawn(|_| self.hulls.write_all(all().map(|(at, region)| (&at.sheets, &region.hulls))));
            scope.spawn(|_| self.faces.write_all(all().map(|(at, region)| (&at.sheets, &region.faces))));
            scope.spawn(|_| self.sites.write_all(all().map(|(at, region)| (&at.sheets, &region.sites))));
            scope.spawn(|_| self.probes.write_all(all().map(|(at, region)| (&at.probes, &region.probes))));
        });
        for (key, placed, region) in arrivals {
            if !region.emitters.is_empty() {
                self.emitters.insert(key, region.emitters);
                self.emitters_changed = true;
            }
            if placed.root.is_occupied() {
                self.set_index(key, placed.root);
            }
            self.regions.insert(key, Placed { anchors: region.anchors, ..placed });
        }
        if occupancy_changed {
            self.rebuild_indices();
        }
        self.relink_upper_levels(Some(&keys));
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

    /// Finds room for a region, and the probes that its own follow.
    fn place(&mut self, region: &Region, old: Option<Placed>) -> Placed {
        let tiles = self.tile_space.allocate(region.tiles.len());
        let sheets = self.sheet_space.allocate(region.hulls.len());
        let probes = self.probe_space.allocate(region.probes.len());
        self.successions.extend(probes.clone().zip(&region.anchors).map(|(probe, anchor)| {
            [probe, old.as_ref().and_then(|old| old.nearest_probe(anchor)).unwrap_or(Probe::UNUSED)]
        }));
        let root = Node { children: region.root.children + tiles.start - 1, ..region.root };
        Placed { root, tiles, sheets, probes, anchors: Vec::new(), leaves: region.leaves }
    }

    pub fn nodes(&self) -> &[Node] {
        self.tiles.items().as_flattened()
    }

    #[cfg(any(feature = "app", test))]
    pub fn root(&self, cascade: usize) -> Node {
        self.tiles.items()[self.levels.index_tiles() as usize][cascade]
    }

    /// Each region's sheets.
    pub fn region_sheets(&self) -> impl ExactSizeIterator<Item = (RegionKey, Range<u32>)> {
        self.regions.iter().map(|(&key, region)| (key, region.sheets.clone()))
    }

    pub fn region_tiles(&self, key: RegionKey) -> Range<u32> {
        self.regions.get(&key).map_or(0..0, |region| region.tiles.clone())
    }

    /// Marks everything as not yet sent to the GPU.
    pub fn mark_unseen(&mut self) {
        self.tiles.touch_all();
        self.owners.touch_all();
        self.hulls.touch_all();
        self.faces.touch_all();
        self.sites.touch_all();
        self.probes.touch_all();
        self.emitters_changed = true;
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
        self.regions.values().map(|region| region.tiles.len() as u64).sum::<u64>() + self.upper_tiles
    }
}

impl Placed {
    fn nearest_probe(&self, to: &ProbeAnchor) -> Option<u32> {
        let alike = self.probes.clone().zip(&self.anchors).filter(|(_, old)| old.normal.dot(to.normal) > 0.5);
        let distance = |old: &ProbeAnchor| old.position.distance_squared(to.position);
        alike.min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b))).map(|(probe, _)| probe)
    }
}
