//! Builds a region's nodes over its leaves, and lists its emitters.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::{
    leaves::{Leaf, Leaves},
    place::Place,
};
use crate::{
    math::{color, lanes, morton},
    octree::{Contour, Emitter, Face, Node, Region, Slab, Tile, TileOwner},
};

/// A node holds one layer when its surface covers its contour once, to within this share.
const ONE_LAYER: f32 = 0.05;

/// Everything of a region but its probes.
pub fn assemble(leaves: &Leaves, place: &Place) -> Region {
    // A surface through a region has a tile for about every twelve leaves.
    let room = if leaves.list.is_empty() { 0 } else { leaves.list.len() / 8 + 2 };
    let region = Region {
        tiles: Vec::with_capacity(room),
        owners: Vec::with_capacity(room),
        contours: leaves.contours.clone(),
        faces: leaves.faces.clone(),
        sites: leaves.sites.clone(),
        leaves: leaves.list.len() as u32,
        fragments: leaves.list.iter().map(|leaf| leaf.fragments).sum(),
        ..Region::default()
    };
    let mut builder = NodeBuilder { leaves, place, region, parts: Vec::with_capacity(32) };
    let root = builder.node(&leaves.list, place.levels.region, UVec3::ZERO, &mut Sum::default());
    let emitters = if root.flags & Node::GLOWS == 0 { Vec::new() } else { emitters(leaves, place) };
    Region { root, emitters, ..builder.region }
}

fn emitters(leaves: &Leaves, place: &Place) -> Vec<Emitter> {
    let faces = leaves
        .list
        .iter()
        .flat_map(|leaf| (2 * leaf.surfels.start..2 * leaf.surfels.end).map(move |face| (leaf, face)));
    let emitting = faces.filter(|(_, face)| leaves.faces[face / 2][face & 1].albedo & Face::EMITS != 0);
    let emitter = |(leaf, face): (&Leaf, usize)| {
        let slab = leaves.contours[face / 2].unpack(leaf.cell.as_vec3a(), 1.0);
        let area = slab.footprint().iter().product::<f32>() * slab.normal.length();
        let weight = color::luminance(color::unpack_rgbe(leaves.sites[face / 2].emission)) * area;
        Emitter { face: face as u32, weight, leaf: place.corner + leaf.cell }
    };
    emitting.map(emitter).collect()
}

/// Totals over all the surfels under a node.
#[derive(Clone, Copy)]
struct Sum {
    /// By their main axis, the slabs' normals times their projected areas.
    normals: [Vec3A; 3],
    min: Vec3A,
    max: Vec3A,
    stopped: f32,
    flags: u32,
    /// A bit for each main axis that occurs.
    axes: u32,
    /// Whether each is simple, and alone in its leaf.
    is_simple: bool,
}

impl Default for Sum {
    fn default() -> Self {
        let (min, max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        Self { normals: [Vec3A::ZERO; 3], min, max, stopped: 0.0, flags: 0, axes: 0, is_simple: true }
    }
}

impl Sum {
    #[inline]
    fn add_leaf(&mut self, leaf: &Leaf, leaves: &Leaves) {
        for sheet in &leaves.sheets[leaf.surfels.clone()] {
            let slab = &sheet.slab;
            self.normals[slab.axis] += slab.normal * (sheet.projected_area + f32::MIN_POSITIVE);
            (self.min, self.max) = (self.min.min(slab.min), self.max.max(slab.max));
            self.stopped += sheet.projected_area * sheet.coverage;
            (self.flags, self.axes) = (self.flags | sheet.flags, self.axes | 1 << slab.axis);
            self.is_simple &= sheet.is_simple;
        }
        self.is_simple &= leaf.surfels.len() == 1;
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.normals.iter_mut().zip(other.normals).for_each(|(sum, normal)| *sum += normal);
        (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
        self.stopped += other.stopped;
        (self.flags, self.axes) = (self.flags | other.flags, self.axes | other.axes);
        self.is_simple &= other.is_simple;
    }
}

struct NodeBuilder<'a> {
    leaves: &'a Leaves,
    place: &'a Place,
    region: Region,
    /// The slabs and the corners of the nodes whose parents are not finished.
    parts: Vec<(Slab, Range<usize>)>,
}

impl NodeBuilder<'_> {
    /// The node at `corner` over `leaves`, with its tiles added to the region and its surfels to the `parent`.
    fn node(&mut self, leaves: &[Leaf], level: u32, corner: UVec3, parent: &mut Sum) -> Node {
        if leaves.is_empty() && level <= self.place.collapse {
            return Node::default();
        }
        let (mut sum, all) = (Sum::default(), self.leaves);
        let ends = leaves.first().zip(leaves.last());
        let (surfels, corners) = ends
            .map_or((0..0, 0..0), |(a, b)| (a.surfels.start..b.surfels.end, a.corners.start..b.corners.end));
        if level == 1 {
            leaves.iter().for_each(|leaf| sum.add_leaf(leaf, all));
            let slab_of =
                |leaf: &Leaf| (leaf.surfels.len() == 1).then(|| &all.sheets[leaf.surfels.start].slab);
            let parts = leaves.iter().map(|leaf| (slab_of(leaf), leaf.corners.clone()));
            let (node, slab) = bound(&sum, parts, level, corner, all);
            let counts = leaves.iter().map(|leaf| (leaf.surfels.len() as u32) << (2 * (leaf.code & 7)));
            parent.add(&sum);
            self.parts.push((slab, corners));
            return Node { children: surfels.start as u32, flags: node.flags | counts.sum::<u32>(), ..node };
        }
        let (tile, first_part) = (self.region.tiles.len(), self.parts.len());
        self.region.tiles.push(Tile::default());
        self.region.owners.push(TileOwner {
            place: TileOwner::place((self.place.corner + corner) >> level),
            level: 0,
            first_surfel: surfels.start as u32,
            surfel_count: surfels.len() as u32,
        });
        let mut rest = leaves;
        for slot in 0..8 {
            let count = rest.iter().take_while(|leaf| leaf.code >> (3 * (level - 1)) & 7 == slot).count();
            if count > 0 || level - 1 > self.place.collapse {
                let corner = corner + (morton::child_offset(slot) << (level - 1));
                self.region.tiles[tile][slot as usize] =
                    self.node(&rest[..count], level - 1, corner, &mut sum);
                rest = &rest[count..];
            }
        }
        let mut node = Node::default();
        if !leaves.is_empty() {
            let parts = self.parts[first_part..].iter().map(|(slab, corners)| (Some(slab), corners.clone()));
            let slab;
            (node, slab) = bound(&sum, parts, level, corner, all);
            parent.add(&sum);
            self.parts.truncate(first_part);
            self.parts.push((slab, corners));
            self.region.owners[tile].level |= level | if node.is_planar() { TileOwner::PLANAR } else { 0 };
        }
        if node.is_planar() {
            self.region.owners[tile..].iter_mut().for_each(|owner| owner.level |= TileOwner::FEEDS_PLANAR);
        }
        Node { children: tile as u32 + 1, ..node }
    }
}

/// The contour and the flags of a node that is not empty, and its slab. Each of its `parts` has its corners among the
/// `leaves`, and perhaps a slab around them.
#[inline]
fn bound<'a>(
    sum: &Sum,
    parts: impl Iterator<Item = (Option<&'a Slab>, Range<usize>)>,
    level: u32,
    corner: UVec3,
    leaves: &Leaves,
) -> (Node, Slab) {
    let areas = Vec3A::new(sum.normals[0].x, sum.normals[1].y, sum.normals[2].z);
    let (size, (normal, axis)) = ((1 << level) as f32, Slab::orientation(sum.normals[areas.max_position()]));
    let center = corner.as_vec3a() + 0.5 * size;
    let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
    for (slab, corners) in parts {
        // In a flat surface the parts' slabs are parallel to this one, and no corner has to be read.
        let [least, most] = match slab.filter(|slab| slab.normal == normal) {
            Some(slab) => [slab.low, slab.high].map(|height| height + normal.dot(slab.center)),
            None => lanes::reach(&leaves.corners[corners], normal),
        };
        (low, high) = (if least < low { least } else { low }, if most > high { most } else { high });
    }
    let (low, high) = (low - normal.dot(center), high - normal.dot(center));
    let slab = Slab { normal, axis, center, low, high, min: sum.min, max: sum.max };
    let (section, covered) = (slab.cross_section().max(f32::MIN_POSITIVE), areas.max_element());
    let is_planar =
        sum.is_simple & sum.axes.is_power_of_two() & ((covered / section - 1.0).abs() < ONE_LAYER);
    let opacity = sum.stopped / if is_planar { covered } else { section };
    let flags = Node::OCCUPIED | (u32::from(is_planar) * Node::PLANAR) | sum.flags;
    (Node { children: 0, contour: Contour::around(&slab, size).with_opacity(opacity), flags }, slab)
}
