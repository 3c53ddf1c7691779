//! Which regions the octree holds, at which levels of detail, and their replacement.

use glam::{Vec3A, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    pages::Pages,
    pools::Pools,
    records::{Emitter, Node, Probe, ProbeAnchor},
    region::{Counts, Ranges, Region},
    shape::{LODS, Lattice, Levels, RegionKey},
    store::Allocator,
};
use crate::math::{Bounds, lanes::Quad};

/// New content for the cube of one region: that region alone, or finer ones within it.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub key: RegionKey,
    pub regions: Vec<(RegionKey, Region)>,
}

impl Replacement {
    pub fn counts(&self) -> Counts {
        self.regions.iter().map(|(_, region)| region.counts()).fold(Counts::default(), Counts::plus)
    }
}

/// A region in the pools.
#[derive(Clone, Debug)]
pub struct Placed {
    pub ranges: Ranges,
    pub fragments: u32,
    anchors: Vec<ProbeAnchor>,
    emitters: Vec<Emitter>,
    leaves: u32,
}

/// What is in a region's cube, unless it is empty or lies within a coarser region.
#[derive(Clone, Debug)]
pub enum Content {
    Region(Placed),
    /// Finer regions.
    Split,
}

/// A new probe, and the one whose light it starts from ([`Probe::UNUSED`] if none).
pub type Succession = [u32; 2];

/// What one [`Octree::apply`] did.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    pub removed: Vec<RegionKey>,
    pub added: Vec<RegionKey>,
    pub successions: Vec<Succession>,
    pub changed_emitters: bool,
}

#[derive(Clone, Debug)]
pub struct Octree {
    pub levels: Levels,
    pub lattice: Lattice,
    pub pools: Pools,
    pub pages: Pages,
    cells: FxHashMap<RegionKey, Content>,
    emitter_count: u64,
}

impl Octree {
    pub fn new(levels: Levels, lattice: Lattice) -> Self {
        let (mut pools, mut pages) = (Pools::new(), Pages::new(levels));
        pages.finish(&mut pools);
        Self { levels, lattice, pools, pages, cells: FxHashMap::default(), emitter_count: 0 }
    }

    /// Grid space, in which the GPU works: lattice space, measured from a point near the cameras.
    pub fn grid(&self) -> Lattice {
        self.lattice.measured_from(self.pages.origin())
    }

    /// Grows the root until it holds a box of lattice space and is at least of this level of detail,
    /// or can grow no more. No region changes.
    pub fn enclose(&mut self, bounds: Bounds, lod: i32) {
        loop {
            let root = self.pages.root();
            let held = self.levels.page_bounds(root);
            if root.lod == *LODS.end() || (root.lod >= lod && held.union(bounds) == held) {
                return self.pages.finish(&mut self.pools);
            }
            self.pages.grow().into_iter().for_each(|key| self.split_above(key));
        }
    }

    pub fn content(&self, key: RegionKey) -> Option<&Content> {
        self.cells.get(&key)
    }

    pub fn contents(&self) -> impl Iterator<Item = (RegionKey, &Content)> {
        self.cells.iter().map(|(&key, content)| (key, content))
    }

    pub fn regions(&self) -> impl Iterator<Item = (RegionKey, &Placed)> {
        self.contents().filter_map(|(key, content)| match content {
            Content::Region(placed) => Some((key, placed)),
            Content::Split => None,
        })
    }

    /// Carries out replacements whose cubes do not overlap, and of which none lies within a region.
    /// Each cube changes at once, so no cone ever finds a hole in it.
    pub fn apply(&mut self, replacements: Vec<Replacement>) -> Applied {
        let mut applied = Applied::default();
        let replaced: Vec<_> =
            replacements.iter().map(|new| self.remove_all(new.key, &mut applied)).collect();
        let mut arrivals = Vec::new();
        for (Replacement { key: cube, regions }, old) in replacements.into_iter().zip(replaced) {
            for (key, mut region) in regions.into_iter().filter(|(_, region)| !region.tiles.is_empty()) {
                self.split_above(key);
                let ranges = self.pools.allocate(&region);
                region.move_to(&ranges, self.pages.open(self.levels.page_of(key).0));
                self.pages.fill(key, region.root);
                let followed = self.predecessors(&old, key, &region.anchors);
                applied.successions.extend(ranges.probes.clone().zip(followed).map(Succession::from));
                applied.changed_emitters |= !region.emitters.is_empty();
                applied.added.push(key);
                self.emitter_count += region.emitters.len() as u64;
                let placed = Placed {
                    ranges: ranges.clone(),
                    fragments: region.fragments,
                    anchors: std::mem::take(&mut region.anchors),
                    emitters: std::mem::take(&mut region.emitters),
                    leaves: region.leaves,
                };
                self.cells.insert(key, Content::Region(placed));
                arrivals.push((ranges, region));
            }
            self.prune_above(cube);
        }
        self.pools.write(arrivals.iter().map(|(ranges, region)| (ranges, region)));
        self.pages.finish(&mut self.pools);
        applied
    }

    /// Takes out what a cube holds, and gives the regions that were there.
    fn remove_all(&mut self, cube: RegionKey, applied: &mut Applied) -> Vec<(RegionKey, Placed)> {
        let (mut waiting, mut removed) = (vec![cube], Vec::new());
        while let Some(key) = waiting.pop() {
            let Some(content) = self.cells.remove(&key) else { continue };
            self.pages.clear(key);
            match content {
                Content::Split => waiting.extend(self.levels.children(key)),
                Content::Region(placed) => {
                    self.pools.release(&placed.ranges);
                    self.emitter_count -= placed.emitters.len() as u64;
                    applied.changed_emitters |= !placed.emitters.is_empty();
                    applied.removed.push(key);
                    removed.push((key, placed));
                }
            }
        }
        removed
    }

    /// Makes the links that lead from the root to a region's cell.
    fn split_above(&mut self, key: RegionKey) {
        let parent = self.levels.parent(key);
        if key.lod < self.pages.root().lod && !self.cells.contains_key(&parent) {
            self.split_above(parent);
            let page = self.pages.open(self.levels.page_of(key).0);
            self.pages.fill(parent, Node { children: page.0, flags: Node::FINER, ..Node::default() });
            self.cells.insert(parent, Content::Split);
        }
    }

    /// Removes the links that lead to nothing.
    fn prune_above(&mut self, key: RegionKey) {
        let parent = self.levels.parent(key);
        let is_bare = self.levels.children(parent).iter().all(|child| !self.cells.contains_key(child));
        if is_bare && self.cells.remove(&parent).is_some() {
            self.pages.clear(parent);
            self.prune_above(parent);
        }
    }

    /// For each of a new region's `anchors`, the nearest probe that looks the same way in the `old` regions that it
    /// replaces.
    fn predecessors(&self, old: &[(RegionKey, Placed)], key: RegionKey, anchors: &[ProbeAnchor]) -> Vec<u32> {
        let bounds = self.levels.region_bounds(key);
        let overlaps = |&&(other, _): &&(RegionKey, Placed)| {
            let other = self.levels.region_bounds(other);
            other.touches(Bounds::at(bounds.center())) || bounds.touches(Bounds::at(other.center()))
        };
        let local = |anchor: &ProbeAnchor| {
            [((anchor.position - bounds.min) / bounds.size()).as_vec3a(), anchor.normal.into()]
        };
        let placed = old.iter().filter(overlaps).map(|(_, placed)| placed);
        let probes = Vec::from_iter(placed.clone().flat_map(|placed| placed.ranges.probes.clone()));
        let earlier = Vec::from_iter(placed.flat_map(|placed| placed.anchors.iter().map(local)));
        let quads = |part: usize| {
            Vec::from_iter(Quad::holding(&Vec::from_iter(earlier.iter().map(|anchor| anchor[part]))))
        };
        let (positions, normals) = (quads(0), quads(1));
        // After an edit most probes are as they were, and in the same order.
        let mut next = 0;
        let nearest = |[position, normal]: [Vec3A; 2]| {
            let is_same = |&other: &usize| earlier.get(other) == Some(&[position, normal]);
            let found = Some(next).filter(is_same).or_else(|| {
                let (mut least, mut numbers, mut at) =
                    (Vec4::INFINITY, Vec4::ZERO, Vec4::new(0.0, 1.0, 2.0, 3.0));
                for (positions, normals) in positions.iter().zip(&normals) {
                    let distances = positions.distances_squared(position);
                    let is_better = distances.cmplt(least) & normals.dot(normal).cmpgt(Vec4::splat(0.5));
                    (least, numbers) =
                        (Vec4::select(is_better, distances, least), Vec4::select(is_better, at, numbers));
                    at += 4.0;
                }
                let lane = least.min_position();
                least[lane].is_finite().then(|| (numbers[lane] as usize).min(earlier.len() - 1))
            });
            next = found.map_or(next, |found| found + 1);
            found.map_or(Probe::UNUSED, |found| probes[found])
        };
        anchors.iter().map(local).map(nearest).collect()
    }

    /// Marks everything as not yet sent to the GPU.
    pub fn mark_unseen(&mut self) {
        self.pools.restart();
        self.pages.index.restart(self.pages.span());
    }

    pub fn emitters(&self) -> impl Iterator<Item = &Emitter> {
        self.regions().flat_map(|(_, placed)| &placed.emitters)
    }

    /// How far the pools are in use.
    pub fn counts(&self) -> Counts {
        Counts {
            tiles: self.pools.tile_space.end().into(),
            surfels: self.pools.surfel_space.end().into(),
            probes: self.pools.probe_space.end().into(),
            emitters: self.emitter_count,
            index: self.pages.span().into(),
        }
    }

    /// How far the pools would be in use if they also held `more`. New nodes above the regions are not counted.
    pub fn counts_with<'a>(&self, more: impl Iterator<Item = &'a Replacement>) -> Counts {
        let Pools { tile_space, surfel_space, probe_space, .. } = &self.pools;
        let mut spaces = [tile_space, surfel_space, probe_space].map(Allocator::clone);
        let (mut counts, mut new_pages) = (self.counts(), FxHashSet::default());
        for (key, region) in more.flat_map(|new| &new.regions) {
            let needed = [region.tiles.len(), region.contours.len(), region.probes.len()];
            spaces.iter_mut().zip(needed).for_each(|(space, count)| _ = space.allocate(count));
            counts.emitters += region.emitters.len() as u64;
            new_pages.extend(Some(self.levels.page_of(*key).0).filter(|&page| self.pages.id(page).is_none()));
        }
        let [tiles, surfels, probes] = spaces.map(|space| space.end().into());
        let index = (self.pages.iter().count() + new_pages.len()) as u64 * u64::from(self.pages.stride());
        Counts { tiles, surfels, probes, index: index.max(counts.index), ..counts }
    }

    /// Leaves that a surface touches.
    pub fn leaf_count(&self) -> u64 {
        self.regions().map(|(_, placed)| u64::from(placed.leaves)).sum()
    }

    /// Tiles in the tree. Each goes with one brick.
    pub fn tile_count(&self) -> u64 {
        let of_regions: usize = self.regions().map(|(_, placed)| placed.ranges.tiles.len()).sum();
        (of_regions + self.pages.upper_tiles().len()) as u64
    }

    /// The finest level of detail that any page has.
    pub fn finest_lod(&self) -> i32 {
        let is_used = |&(id, _): &_| self.pages.top(id).is_occupied();
        self.pages.iter().filter(is_used).map(|(_, key)| key.lod).min().unwrap_or(0)
    }
}
