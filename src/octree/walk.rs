//! Reading the octree on the CPU: the twin of `shaders/lib/walk.wgsl`, by plain recursion from the
//! root. It checks the shader, and shows people what their cones do.

use glam::{UVec3, Vec3A};

use super::{FIRST_BRICK_LEVEL, HULL_PAD, Hull, Node, Octree, STAND_IN_THICKNESS};
use crate::math::morton;

/// A cube of the tree, or a leaf's sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub level: u32,
    /// The least corner, in leaves.
    pub corner: UVec3,
    /// A sheet's number at level 0, and otherwise the node's child pointer.
    pub index: u32,
    pub hull: Hull,
    pub plain: bool,
}

impl Octree {
    /// Visits the occupied nodes of a cascade from the root, and each sheet of their leaves. A
    /// node's children are skipped when `visit` returns false.
    pub fn visit(&self, cascade: usize, visit: &mut impl FnMut(Cell) -> bool) {
        self.visit_node(self.root(cascade), self.levels.root, UVec3::ZERO, visit);
    }

    fn visit_node(&self, node: Node, level: u32, corner: UVec3, visit: &mut impl FnMut(Cell) -> bool) {
        let cell = Cell { level, corner, index: node.children, hull: node.hull, plain: node.is_plain() };
        if !node.is_occupied() || !visit(cell) {
            return;
        }
        for slot in 0..8 {
            let corner = corner + (morton::child_offset(slot) << (level - 1));
            if level > 1 {
                self.visit_node(
                    self.tiles.items()[node.children as usize][slot as usize],
                    level - 1,
                    corner,
                    visit,
                );
                continue;
            }
            for index in node.leaf_sheets(slot) {
                visit(Cell {
                    level: 0,
                    corner,
                    index,
                    hull: self.hulls.items()[index as usize],
                    plain: false,
                });
            }
        }
    }

    /// Where a cone of the inner cascade, `spread` wide at unit distance, first meets a hull that
    /// is more opaque than not.
    pub fn trace(&self, origin: Vec3A, direction: Vec3A, spread: f32) -> Option<(f32, Cell)> {
        let direction = direction.map(|d| d.abs().max(1e-9).copysign(d));
        let mut nearest: Option<(f32, Cell)> = None;
        self.visit(0, &mut |cell| {
            if cell.level > self.levels.region {
                let corner = cell.corner.as_vec3a();
                let [a, b] =
                    [corner, corner + (1 << cell.level) as f32].map(|side| (side - origin) / direction);
                return a.min(b).max_element().max(0.0) <= a.max(b).min_element();
            }
            let size = (1 << cell.level) as f32;
            let slab = cell.hull.unpack(cell.corner.as_vec3a(), size);
            let (enter, exit) = slab.span(origin, direction, HULL_PAD);
            let enter = enter.max(0.0);
            if enter > exit || nearest.is_some_and(|(distance, _)| distance <= enter) {
                return false;
            }
            let width = spread * enter;
            let stands_in = cell.plain
                && cell.level >= FIRST_BRICK_LEVEL
                && size <= width
                && slab.high - slab.low <= STAND_IN_THICKNESS * width;
            if (cell.level == 0 || stands_in) && cell.hull.opacity() > 0.5 {
                nearest = Some((enter, cell));
            }
            !stands_in
        });
        nearest
    }
}
