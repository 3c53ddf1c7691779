//! The levels above the regions: their tiles, and the dense index that lets cones skip them.

use glam::UVec3;

use super::{Node, Octree, RegionKey, Tile, TileOwner};
use crate::math::morton;

/// Four bits hold how far an empty cell of the index lets a cone go.
const MAX_REACH: u32 = 15;

impl Octree {
    pub(super) fn set_index(&mut self, key: RegionKey, node: Node) {
        let mut tile = self.tiles.items()[key.0 as usize / 8];
        tile[key.0 as usize % 8] = node;
        self.tiles.set(key.0 / 8, tile);
    }

    pub(super) fn rebuild_top(&mut self) {
        (0..self.cascades.iter().count()).for_each(|cascade| self.rebuild_index(cascade));
        self.relink_upper_levels();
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
        let (row, layer) = (side + 1, (side + 1).pow(2));
        let mut reach = vec![MAX_REACH as u8; (side + 1).pow(3)];
        for octant in 0..8 {
            let flip = |at: usize, bit: usize| if octant >> bit & 1 == 1 { side - 1 - at } else { at };
            for (z, y) in (0..side).flat_map(|z| (0..side).map(move |y| (z, y))) {
                for x in 0..side {
                    let node = &mut index[(flip(z, 2) * side + flip(y, 1)) * side + flip(x, 0)];
                    let at = (z + 1) * layer + (y + 1) * row + x + 1;
                    if node.is_occupied() {
                        reach[at] = 0;
                        continue;
                    }
                    let beyond = [1, row, row + 1, layer, layer + 1, layer + row, layer + row + 1];
                    reach[at] = beyond.iter().fold(MAX_REACH as u8, |least, step| least.min(reach[at - step] + 1));
                    node.children |= u32::from(reach[at]) << (4 * octant);
                }
            }
        }
        for (tile, number) in index.as_chunks::<8>().0.iter().zip(first.0 / 8..) {
            self.tiles.set(number, *tile);
        }
    }

    pub(super) fn relink_upper_levels(&mut self) {
        let mut roots = Tile::default();
        for (cascade, root) in roots.iter_mut().enumerate().take(self.cascades.iter().count()) {
            *root = self.link(cascade, self.levels.root, UVec3::ZERO);
        }
        self.tiles.set(self.levels.index_tiles(), roots);
    }

    fn link(&mut self, cascade: usize, level: u32, cell: UVec3) -> Node {
        if level == self.levels.region {
            let key = self.levels.region_key(cascade, cell);
            let indexed = self.nodes()[key.0 as usize];
            return match (indexed.is_occupied(), level > self.levels.collapse) {
                (true, _) => indexed,
                (false, true) => self.regions.get(&key).map(|region| region.root).unwrap_or_default(),
                (false, false) => Node::default(),
            };
        }
        let children: Tile =
            std::array::from_fn(|slot| self.link(cascade, level - 1, cell * 2 + morton::child_offset(slot as u32)));
        let occupied = children.iter().any(Node::is_occupied);
        let place = TileOwner::place(cell, cascade);
        if !occupied && level <= self.levels.collapse {
            if let Some(tile) = self.upper_tiles.remove(&(level, place)) {
                self.owners.set(tile, TileOwner::default());
                self.tile_space.release(tile..tile + 1);
            }
            return Node::default();
        }
        let tile = *self.upper_tiles.entry((level, place)).or_insert_with(|| self.tile_space.allocate(1).start);
        self.tiles.set(tile, children);
        self.owners.set(tile, TileOwner { place, level: if occupied { level } else { 0 }, ..Default::default() });
        Node { children: tile, flags: if occupied { Node::OCCUPIED } else { 0 }, ..Default::default() }
    }
}
