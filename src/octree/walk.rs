//! Reading the octree on the CPU: the twin of `shaders/lib/walk.wgsl`, by recursion from each
//! page's root. It checks the shader, and shows people what their cones do.

use glam::{DVec3, UVec3, Vec3A};

use super::{
    contour::{CONTOUR_PAD, Contour},
    records::{FIRST_BRICK_LEVEL, Node, STAND_IN_THICKNESS},
    shape::{PageKey, leaf_size},
    tree::Octree,
};
use crate::math::{Bounds, morton};

/// A cube of the tree, or a leaf's surfel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub page: PageKey,
    pub level: u32,
    /// The least corner, in the page's leaves.
    pub corner: UVec3,
    /// A surfel's number at level 0, and otherwise the node's child pointer.
    pub index: u32,
    pub contour: Contour,
    pub planar: bool,
}

impl Octree {
    /// In lattice space.
    pub fn cell_bounds(&self, cell: Cell) -> Bounds {
        let (corner, leaf) = (self.levels.page_bounds(cell.page).min, leaf_size(cell.page.lod));
        let [min, max] = [cell.corner, cell.corner + (1 << cell.level)].map(|p| corner + p.as_dvec3() * leaf);
        Bounds { min, max }
    }

    /// Visits the occupied nodes of every page from its root, and each surfel of their leaves. A
    /// node's children are skipped when `visit` returns false.
    pub fn visit(&self, visit: &mut impl FnMut(Cell) -> bool) {
        for (id, page) in self.pages.iter() {
            self.visit_node(self.pages.top(id), page, self.levels.page, UVec3::ZERO, visit);
        }
    }

    fn visit_node(
        &self,
        node: Node,
        page: PageKey,
        level: u32,
        corner: UVec3,
        visit: &mut impl FnMut(Cell) -> bool,
    ) {
        let (index, contour, planar) = (node.children, node.contour, node.is_planar());
        if !node.is_occupied() || !visit(Cell { page, level, corner, index, contour, planar }) {
            return;
        }
        for slot in 0..8 {
            let corner = corner + (morton::child_offset(slot) << (level - 1));
            if level > 1 {
                let child = self.pools.tiles.items()[node.children as usize][slot as usize];
                self.visit_node(child, page, level - 1, corner, visit);
                continue;
            }
            for index in node.leaf_surfels(slot) {
                let contour = self.pools.contours.items()[index as usize];
                visit(Cell { page, level: 0, corner, index, contour, planar: false });
            }
        }
    }

    /// Where a cone in lattice space, `spread` wide at unit distance, first meets a contour that is
    /// more opaque than not.
    pub fn trace(&self, origin: DVec3, direction: Vec3A, spread: f32) -> Option<(f32, Cell)> {
        let direction = direction.map(|d| d.abs().max(1e-9).copysign(d));
        let mut nearest: Option<(f32, Cell)> = None;
        self.visit(&mut |cell| {
            let leaf = leaf_size(cell.page.lod);
            let origin = ((origin - self.levels.page_bounds(cell.page).min) / leaf).as_vec3a();
            let (corner, size) = (cell.corner.as_vec3a(), (1 << cell.level) as f32);
            if cell.level > self.levels.region {
                let [a, b] = [corner, corner + size].map(|side| (side - origin) / direction);
                return a.min(b).max_element().max(0.0) <= a.max(b).min_element();
            }
            let slab = cell.contour.unpack(corner, size);
            let (enter, exit) = slab.span(origin, direction, CONTOUR_PAD);
            let enter = enter.max(0.0);
            if enter > exit || nearest.is_some_and(|(distance, _)| distance <= enter * leaf as f32) {
                return false;
            }
            let width = spread * enter;
            let stands_in = cell.planar
                && cell.level >= FIRST_BRICK_LEVEL
                && size <= width
                && slab.high - slab.low <= STAND_IN_THICKNESS * width;
            if (cell.level == 0 || stands_in) && cell.contour.opacity() > 0.5 {
                nearest = Some((enter * leaf as f32, cell));
            }
            !stands_in
        });
        nearest
    }
}
