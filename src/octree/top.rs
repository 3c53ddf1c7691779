//! The levels above the regions: their tiles, and the dense index that lets cones skip them.

use glam::UVec3;
use rustc_hash::FxHashSet;

use super::{Node, Octree, RegionKey, Tile, TileOwner};
use crate::math::morton;

/// Four bits hold how far an empty cell of the index lets a cone go.
const MAX_REACH: u8 = 15;

impl Octree {
    pub(super) fn set_index(&mut self, key: RegionKey, node: Node) {
        let mut tile = self.tiles.items()[key.0 as usize / 8];
        tile[key.0 as usize % 8] = node;
        self.tiles.set(key.0 / 8, tile);
    }

    pub(super) fn rebuild_indices(&mut self) {
        (0..self.cascades.iter().count()).for_each(|cascade| self.rebuild_index(cascade));
    }

    /// An occupied cell of the index copies its region's root. An empty one holds, for each octant
    /// of directions, the side of the largest empty cube that starts in the cell.
    fn rebuild_index(&mut self, cascade: usize) {
        let side = self.levels.index_side() as usize;
        let first = self.levels.region_key(cascade, UVec3::ZERO);
        let mut index = vec![Node::default(); side.pow(3)];
        for (key, region) in self.regions.range(first..RegionKey(first.0 + index.len() as u32)) {
            if region.root.is_occupied() {
                index[(key.0 - first.0) as usize] = region.root;
            }
        }
        // Cells are visited from the octant's far corner, inside a border that is empty for ever.
        // Each octant sees the index mirrored, and has one byte of a word, so all are done at once.
        let (row, layer) = (side + 1, (side + 1).pow(2));
        let mirror =
            |octant: usize| (0..3).map(|axis| (octant >> axis & 1) * (side - 1) * side.pow(axis)).sum();
        let mirrors: [usize; 8] = std::array::from_fn(mirror);
        let mut reach = vec![[MAX_REACH; 8]; (side + 1).pow(3)];
        let padded = |cell: usize| {
            let bits = side.ilog2();
            (cell >> (2 * bits)) * layer
                + (cell >> bits & (side - 1)) * row
                + (cell & (side - 1))
                + layer
                + row
                + 1
        };
        for cell in (0..index.len()).filter(|&cell| index[cell].is_occupied()) {
            (0..8).for_each(|octant| reach[padded(cell ^ mirrors[octant])][octant] = 0);
        }
        for at in (0..index.len()).map(padded) {
            let beyond = [1, row, row + 1, layer, layer + 1, layer + row, layer + row + 1];
            reach[at] = beyond.iter().fold(reach[at], |least, step| {
                let next = reach[at - step];
                std::array::from_fn(|octant| least[octant].min(next[octant] + 1))
            });
        }
        for (cell, node) in index.iter_mut().enumerate().filter(|(_, node)| !node.is_occupied()) {
            let nibble =
                |octant: usize| u32::from(reach[padded(cell ^ mirrors[octant])][octant]) << (4 * octant);
            node.children = (0..8).map(nibble).sum();
        }
        for (tile, number) in index.as_chunks::<8>().0.iter().zip(first.0 / 8..) {
            self.tiles.set(number, *tile);
        }
    }

    /// Links the nodes above the `edited` regions, or above all of them.
    pub(super) fn relink_upper_levels(&mut self, edited: Option<&[RegionKey]>) {
        let levels = self.levels;
        let ancestors = |&key: &RegionKey| {
            let (cascade, cell) = levels.region_place(key);
            (1..=levels.root - levels.region)
                .map(move |up| (levels.region + up, TileOwner::place(cell >> up, cascade)))
        };
        let stale: Option<FxHashSet<_>> = edited.map(|keys| keys.iter().flat_map(ancestors).collect());
        let mut roots = self.tiles.items()[levels.index_tiles() as usize];
        for (cascade, root) in roots.iter_mut().enumerate().take(self.cascades.iter().count()) {
            *root = self.link(*root, cascade, levels.root, UVec3::ZERO, stale.as_ref());
        }
        self.tiles.set(levels.index_tiles(), roots);
    }

    /// The node that takes the place of `old`. Only those that are `stale`, by level and place, change.
    fn link(
        &mut self,
        old: Node,
        cascade: usize,
        level: u32,
        cell: UVec3,
        stale: Option<&FxHashSet<(u32, u32)>>,
    ) -> Node {
        if level == self.levels.region {
            let key = self.levels.region_key(cascade, cell);
            let indexed = self.nodes()[key.0 as usize];
            return match (indexed.is_occupied(), level > self.levels.collapse) {
                (true, _) => indexed,
                (false, true) => self.regions.get(&key).map(|region| region.root).unwrap_or_default(),
                (false, false) => Node::default(),
            };
        }
        let place = TileOwner::place(cell, cascade);
        if stale.is_some_and(|stale| !stale.contains(&(level, place))) {
            return old;
        }
        let had_tile = old.children != 0;
        let mut children = if had_tile { self.tiles.items()[old.children as usize] } else { Tile::default() };
        for (child, slot) in children.iter_mut().zip(0..) {
            *child = self.link(*child, cascade, level - 1, cell * 2 + morton::child_offset(slot), stale);
        }
        let occupied = children.iter().any(Node::is_occupied);
        if !occupied && level <= self.levels.collapse {
            if had_tile {
                self.owners.set(old.children, TileOwner::default());
                self.tile_space.release(old.children..old.children + 1);
                self.upper_tiles -= 1;
            }
            return Node::default();
        }
        let tile = if had_tile { old.children } else { self.tile_space.allocate(1).start };
        self.upper_tiles += u64::from(!had_tile);
        self.tiles.set(tile, children);
        self.owners
            .set(tile, TileOwner { place, level: if occupied { level } else { 0 }, ..Default::default() });
        Node { children: tile, flags: if occupied { Node::OCCUPIED } else { 0 }, ..Default::default() }
    }
}
