//! Pages: cubes of regions of one level of detail, each with a dense index and the nodes above it.
//!
//! A page is an octant of the page one level coarser. A cell of an index is a region's root, empty,
//! or a link to the finer or coarser page that holds what is there.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, UVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    pools::Pools,
    records::{Node, PageId, Tile, TileOwner},
    shape::{Levels, PageKey, RegionKey, leaf_size},
    skipping::{ONE_CELL, Obstacles},
    store::Store,
};
use crate::math::morton;

/// The nodes before a page's index: its root; the link that leads out of it; and four floats, its
/// least corner and leaf size in grid space.
pub const PAGE_HEADER: u32 = 3;
const ROOT: u32 = 0;
const EXIT: u32 = 1;
const PLACEMENT: u32 = 2;

#[derive(Clone, Debug)]
struct Page {
    key: PageKey,
    /// Cells that hold a region or a link to a finer page.
    population: u32,
    /// The nodes above edited cells, by level and place.
    stale: FxHashSet<(u32, u32)>,
    obstacles: Obstacles,
    /// Roots of regions that are empty but subdivided, which the index cannot hold.
    hollow: FxHashMap<UVec3, Node>,
}

#[derive(Clone, Debug)]
pub struct Pages {
    levels: Levels,
    pub index: Store<Node>,
    pages: BTreeMap<PageId, Page>,
    ids: FxHashMap<PageKey, PageId>,
    free: BTreeSet<PageId>,
    root: PageKey,
    /// The point of lattice space from which grid space is measured.
    origin: DVec3,
    /// The tiles of the nodes above the regions.
    upper_tiles: BTreeSet<u32>,
}

impl Pages {
    pub(super) fn new(levels: Levels) -> Self {
        let mut pages = Self {
            levels,
            index: Store::default(),
            pages: BTreeMap::new(),
            ids: FxHashMap::default(),
            free: BTreeSet::new(),
            root: PageKey::FIRST,
            origin: DVec3::ZERO,
            upper_tiles: BTreeSet::new(),
        };
        let first = pages.open(PageKey::FIRST);
        // Empty nodes above `collapse` have tiles from the start.
        if levels.collapse < levels.page {
            for key in levels.regions_over(PageKey::FIRST, levels.page_bounds(PageKey::FIRST)) {
                pages.mark_stale(first, levels.page_of(key).1);
            }
        }
        pages
    }

    /// Nodes from the start of one page to that of the next.
    pub fn stride(&self) -> u32 {
        PAGE_HEADER + self.levels.index_side().pow(3)
    }

    pub fn root(&self) -> PageKey {
        self.root
    }

    pub fn id(&self, key: PageKey) -> Option<PageId> {
        self.ids.get(&key).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (PageId, PageKey)> {
        self.pages.iter().map(|(&id, page)| (id, page.key))
    }

    /// How many nodes of `index` there are up to the end of the last page in use.
    pub(super) fn span(&self) -> u32 {
        self.pages.last_key_value().map_or(0, |(id, _)| (id.0 + 1) * self.stride())
    }

    pub fn upper_tiles(&self) -> impl ExactSizeIterator<Item = u32> {
        self.upper_tiles.iter().copied()
    }

    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Measures grid space from another point of the lattice. Only the pages' headers change.
    pub fn move_origin(&mut self, origin: DVec3) {
        self.origin = origin;
        Vec::from_iter(self.iter()).into_iter().for_each(|(id, key)| self.write_header(id, key));
    }

    fn header(&self, page: PageId, part: u32) -> Node {
        self.index.items()[(page.0 * self.stride() + part) as usize]
    }

    /// The node that spans a page.
    pub fn top(&self, page: PageId) -> Node {
        self.header(page, ROOT)
    }

    fn address(&self, page: PageId, cell: UVec3) -> u32 {
        let side = self.levels.index_side();
        page.0 * self.stride() + PAGE_HEADER + (cell.z * side + cell.y) * side + cell.x
    }

    pub fn cell(&self, page: PageId, cell: UVec3) -> Node {
        self.index.items()[self.address(page, cell) as usize]
    }

    /// The page one level coarser, and the cell there at which this one starts.
    fn parent(&self, key: PageKey) -> (PageKey, UVec3) {
        self.levels.page_of(self.levels.parent(self.levels.region_in(key, UVec3::ZERO)))
    }

    fn write_header(&mut self, id: PageId, key: PageKey) {
        let (parent, start) = self.parent(key);
        let octant = morton::encode(start.min(UVec3::ONE));
        let exit = self.id(parent).map_or(Node::default(), |parent| Node {
            children: parent.0,
            flags: Node::COARSER | octant,
            ..Node::default()
        });
        let corner = self.levels.page_bounds(key).min - self.origin;
        let placement = corner.extend(leaf_size(key.lod)).as_vec4().to_array();
        self.index.set(id.0 * self.stride() + EXIT, exit);
        self.index.set(id.0 * self.stride() + PLACEMENT, bytemuck::cast(placement));
    }

    /// Puts a new root above the present one, and gives the old one's occupied cells, whose parents
    /// are yet to be linked to them.
    pub(super) fn grow(&mut self) -> Vec<RegionKey> {
        let (old, levels) = (self.root, self.levels);
        self.root = PageKey::around_first(old.lod + 1);
        self.open(self.root);
        let id = self.ids[&old];
        self.write_header(id, old);
        let all = levels.regions_over(old, levels.page_bounds(old));
        let is_held =
            |cell: UVec3| !self.cell(id, cell).is_void() || self.pages[&id].hollow.contains_key(&cell);
        all.filter(|&key| is_held(levels.page_of(key).1)).collect()
    }

    /// Finds a page, or makes it. Unless it is the root, its parent must exist, so that the two can be linked.
    pub(super) fn open(&mut self, key: PageKey) -> PageId {
        if let Some(id) = self.id(key) {
            return id;
        }
        let id = self.free.pop_first().unwrap_or(PageId(self.pages.len() as u32));
        let (stale, hollow) = Default::default();
        self.pages.insert(
            id,
            Page { key, population: 0, stale, obstacles: Obstacles::new(self.levels.index_side()), hollow },
        );
        self.ids.insert(key, id);
        let stride = self.stride();
        self.index.edit(id.0 * stride..(id.0 + 1) * stride).fill(Node::default());
        self.write_header(id, key);
        let (parent, start) = self.parent(key);
        if let Some(parent) = self.id(parent) {
            let exit = self.header(id, EXIT);
            for code in 0..self.levels.index_side().pow(3) / 8 {
                let coarse = morton::decode(code);
                if self.cell(parent, start + coarse).flags & (Node::OCCUPIED | Node::COARSER) != 0 {
                    let cells = (0..8).map(|slot| 2 * coarse + morton::child_offset(slot));
                    cells.for_each(|cell| self.write(id, cell, exit));
                }
            }
        }
        id
    }

    fn mark_stale(&mut self, id: PageId, cell: UVec3) {
        let (levels, Some(page)) = (self.levels, self.pages.get_mut(&id)) else { return };
        for up in 1..=levels.page - levels.region {
            if !page.stale.insert((levels.region + up, TileOwner::place(cell >> up))) {
                break;
            }
        }
    }

    fn write(&mut self, id: PageId, cell: UVec3, node: Node) {
        let old = self.cell(id, cell);
        // An empty cell that stays so keeps its skip distances.
        if !(old.is_void() && node.is_void()) {
            let entry = if node.is_void() { Node { children: ONE_CELL, ..Node::default() } } else { node };
            self.index.set(self.address(id, cell), entry);
        }
        self.mark_stale(id, cell);
        if old.is_void() != node.is_void() {
            self.pages.entry(id).and_modify(|page| page.obstacles.set(cell, !node.is_void()));
        }
    }

    /// Enters a region's root, or a link to the page of its children, in a cell that holds neither.
    pub(super) fn fill(&mut self, key: RegionKey, node: Node) {
        let (page, cell) = self.levels.page_of(key);
        let id = self.open(page);
        self.pages.entry(id).and_modify(|page| {
            page.population += 1;
            page.hollow.extend(node.is_void().then_some((cell, node)));
        });
        self.write(id, cell, node);
        if node.is_occupied() {
            self.cover(key, true);
        }
    }

    /// Takes out what [`Self::fill`] entered.
    pub(super) fn clear(&mut self, key: RegionKey) {
        let (page, cell) = self.levels.page_of(key);
        let id = self.ids[&page];
        self.pages.entry(id).and_modify(|page| {
            page.population -= 1;
            page.hollow.remove(&cell);
        });
        if self.cell(id, cell).is_occupied() {
            self.cover(key, false);
        }
        self.write(id, cell, Node::default());
    }

    /// Finer pages may overlap a region. This links their cells within it up to the region, or empties them again.
    fn cover(&mut self, key: RegionKey, is_covered: bool) {
        let children = self.levels.children(key);
        let Some(id) = self.id(self.levels.page_of(children[0]).0) else { return };
        let node = if is_covered { self.header(id, EXIT) } else { Node::default() };
        for child in children {
            self.write(id, self.levels.page_of(child).1, node);
            self.cover(child, is_covered);
        }
    }

    /// After edits: frees the pages that hold nothing, and brings the others' upper nodes and skip
    /// distances up to date.
    pub(super) fn finish(&mut self, pools: &mut Pools) {
        for id in Vec::from_iter(self.pages.keys().copied()) {
            let Some(mut page) = self.pages.remove(&id) else { continue };
            let is_above_first = page.key.lod >= 0 && page.key == PageKey::around_first(page.key.lod);
            if page.population == 0 && !is_above_first {
                self.release(self.top(id), self.levels.page, pools);
                self.ids.remove(&page.key);
                self.free.insert(id);
                continue;
            }
            let top = self.link(self.top(id), (id, &page), self.levels.page, UVec3::ZERO, pools);
            self.index.set(id.0 * self.stride() + ROOT, top);
            page.stale.clear();
            if let Some(skips) = page.obstacles.measure(false) {
                self.write_skips(id, &skips);
            }
            self.pages.insert(id, page);
        }
    }

    /// Makes every skip distance as long as it can be. Edits leave some too short, to save time.
    pub fn lengthen_skips(&mut self) {
        let measured =
            self.pages.iter_mut().filter_map(|(&id, page)| Some((id, page.obstacles.measure(true)?)));
        Vec::from_iter(measured).into_iter().for_each(|(id, skips)| self.write_skips(id, &skips));
    }

    fn write_skips(&mut self, id: PageId, skips: &[u32]) {
        let (first, side) = (self.address(id, UVec3::ZERO), self.levels.index_side());
        // One write for each layer of cells, since each costs an upload.
        for (skips, start) in skips.chunks(side.pow(2) as usize).zip((first..).step_by(side.pow(2) as usize))
        {
            let skipping = |&children: &u32| Node { children, ..Node::default() };
            let is_stale = |(cell, skip): (&Node, &u32)| cell.is_void() && *cell != skipping(skip);
            let pairs = || self.index.items()[start as usize..][..skips.len()].iter().zip(skips);
            let Some(low) = pairs().position(is_stale) else { continue };
            let high = pairs().rposition(is_stale).unwrap_or(low);
            let cells = self.index.edit(start + low as u32..start + high as u32 + 1).iter_mut();
            cells
                .zip(&skips[low..])
                .filter(|(cell, _)| cell.is_void())
                .for_each(|(cell, skip)| *cell = skipping(skip));
        }
    }

    /// Frees the tiles from `node` down to the regions, which keep their own.
    fn release(&mut self, node: Node, level: u32, pools: &mut Pools) {
        if level > self.levels.region && node.children != 0 {
            let children = pools.tiles.items()[node.children as usize];
            children.into_iter().for_each(|child| self.release(child, level - 1, pools));
            pools.tile_space.release(node.children..node.children + 1);
            self.upper_tiles.remove(&node.children);
        }
    }

    /// Rebuilds the stale nodes from `old` down to the regions, and gives the node that takes its place.
    fn link(
        &mut self,
        old: Node,
        (id, page): (PageId, &Page),
        level: u32,
        cell: UVec3,
        pools: &mut Pools,
    ) -> Node {
        if level == self.levels.region {
            return match self.cell(id, cell) {
                node if node.is_occupied() => node,
                node if node.is_void() => page.hollow.get(&cell).copied().unwrap_or_default(),
                link => Node { flags: link.flags & Node::LINKS, ..Node::default() },
            };
        }
        let place = TileOwner::place(cell);
        if !page.stale.contains(&(level, place)) {
            return old;
        }
        let had_tile = old.children != 0;
        let mut children =
            if had_tile { pools.tiles.items()[old.children as usize] } else { Tile::default() };
        for (child, slot) in children.iter_mut().zip(0..) {
            *child = self.link(*child, (id, page), level - 1, cell * 2 + morton::child_offset(slot), pools);
        }
        let flags =
            children.iter().fold(0, |flags, child| flags | child.flags) & (Node::OCCUPIED | Node::LINKS);
        let is_occupied = flags & Node::OCCUPIED != 0;
        if !is_occupied && level <= self.levels.collapse_in(page.key) {
            if had_tile {
                pools.tile_space.release(old.children..old.children + 1);
                self.upper_tiles.remove(&old.children);
            }
            return Node { flags, ..Node::default() };
        }
        let tile = if had_tile { old.children } else { pools.tile_space.allocate(1).start };
        self.upper_tiles.insert(tile);
        pools.tiles.set(tile, children);
        let level = if is_occupied { level } else { 0 } | id.0 << 16;
        pools.owners.set(tile, TileOwner { place, level, ..Default::default() });
        Node { children: tile, flags, ..Node::default() }
    }
}
