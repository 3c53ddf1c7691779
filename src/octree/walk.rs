//! Reading the octree on the CPU: the twin of `shaders/lib/walk.wgsl`, by recursion from each
//! page's root. It checks the shader, and shows people what their cones do.

use glam::{DVec3, UVec3, Vec3A};

use super::{
    contour::{CONTOUR_PAD, Contour, Slab},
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
    pub glows: bool,
}

/// Why a node cannot stand in for its children.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// Nodes this fine have no brick.
    NoBrick,
    /// The node is wider than the cone.
    TooWide,
    /// Its surfaces do not lie in one plane.
    Uneven,
    /// Its surfaces lie in a slab that is too thick for the cone.
    TooThick,
}

/// What a cone makes of a cell that its axis crosses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// It passes by the contour.
    Missed,
    /// It meets a leaf that light passes.
    SeenThrough,
    /// It goes down to the children.
    Opened(Refusal),
    /// It ends on a surfel.
    Leaf,
    /// It ends on a flat node that fits in it.
    Flat,
    /// It is very wide, and ends in any node that fits in it.
    Clutter,
    /// A classic cone loses this share to the node.
    Blended(f32),
    /// A classic cone finds nothing there.
    Empty,
}

impl Verdict {
    /// Whether the cone goes no further.
    pub fn ends(self) -> bool {
        matches!(self, Self::Leaf | Self::Flat | Self::Clutter)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// In lattice space.
    pub distance: f32,
    pub cell: Cell,
    pub verdict: Verdict,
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
        let glows = node.flags & Node::GLOWS != 0;
        if !node.is_occupied() || !visit(Cell { page, level, corner, index, contour, planar, glows }) {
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
                visit(Cell { page, level: 0, corner, index, contour, planar: false, glows: false });
            }
        }
    }

    /// The cube of a page that has this level and least corner, and whether it is occupied.
    pub fn cell_at(&self, page: PageKey, level: u32, corner: UVec3) -> (Cell, bool) {
        let empty =
            Cell { page, level, corner, index: 0, contour: Contour::default(), planar: false, glows: false };
        let mut found = (empty, false);
        self.visit(&mut |cell| {
            let holds = cell.page == page && cell.corner >> cell.level == corner >> cell.level;
            if holds && cell.level == level {
                found = (cell, true);
            }
            holds && cell.level > level
        });
        found
    }

    /// Where a cone in lattice space, `spread` wide at unit distance, first meets a contour that is
    /// more opaque than not.
    #[cfg(test)]
    pub fn trace(&self, origin: DVec3, direction: Vec3A, spread: f32) -> Option<(f32, Cell)> {
        self.follow(origin, direction, [spread, 0.0], |_| ()).map(|end| (end.distance, end.cell))
    }

    /// The step that ends a cone, whose `spreads` are its widths at unit distance for flat nodes and for clutter. `note`
    /// gets every step up to that one, among some that lie beyond it.
    pub fn follow(
        &self,
        origin: DVec3,
        direction: Vec3A,
        spreads: [f32; 2],
        mut note: impl FnMut(Step),
    ) -> Option<Step> {
        let direction = direction.map(|d| d.abs().max(1e-9).copysign(d));
        let mut nearest: Option<Step> = None;
        self.visit(&mut |cell| {
            let leaf = leaf_size(cell.page.lod);
            let origin = ((origin - self.levels.page_bounds(cell.page).min) / leaf).as_vec3a();
            let (corner, size) = (cell.corner.as_vec3a(), (1 << cell.level) as f32);
            let [a, b] = [corner, corner + size].map(|side| (side - origin) / direction);
            let crossing =
                Some(a.min(b).max_element().max(0.0)).filter(|&enter| enter <= a.max(b).min_element());
            if cell.level > self.levels.region {
                return crossing.is_some();
            }
            let slab = cell.contour.unpack(corner, size);
            let (enter, exit) = slab.span(origin, direction, CONTOUR_PAD);
            let (enter, verdict) = match (enter.max(0.0), crossing) {
                (enter, _) if enter <= exit => {
                    (enter, judge(cell, &slab, spreads.map(|spread| spread * enter)))
                }
                (_, Some(enter)) => (enter, Verdict::Missed),
                (_, None) => return false,
            };
            let step = Step { distance: enter * leaf as f32, cell, verdict };
            if nearest.is_some_and(|end| end.distance <= step.distance) {
                return false;
            }
            note(step);
            nearest = if verdict.ends() { Some(step) } else { nearest };
            matches!(verdict, Verdict::Opened(_))
        });
        nearest
    }
}

/// What a cone with these widths, for flat nodes and for clutter, makes of a cell whose contour it meets.
fn judge(cell: Cell, slab: &Slab, [width, clutter_width]: [f32; 2]) -> Verdict {
    let size = (1 << cell.level) as f32;
    let end = match cell.level {
        0 => Verdict::Leaf,
        1..FIRST_BRICK_LEVEL => return Verdict::Opened(Refusal::NoBrick),
        _ if size > width => return Verdict::Opened(Refusal::TooWide),
        _ if cell.planar && slab.thickness() <= STAND_IN_THICKNESS * width => Verdict::Flat,
        _ if size <= clutter_width && !cell.glows => Verdict::Clutter,
        _ => return Verdict::Opened(if cell.planar { Refusal::TooThick } else { Refusal::Uneven }),
    };
    if cell.contour.opacity() > 0.5 { end } else { Verdict::SeenThrough }
}
