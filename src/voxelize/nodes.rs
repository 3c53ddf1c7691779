//! Builds a region's nodes over its leaves, and packs the records that the GPU reads.

use glam::{UVec3, Vec3A};

use super::{
    Place,
    fragments::Fragments,
    leaf::{Leaf, Leaves, Sheet},
};
use crate::{
    math::{color, morton},
    octree::{Emitter, Face, Hull, Node, Region, Site, Tile, TileOwner},
};

/// A node holds one layer when its surface covers its hull once, to within this share.
const ONE_LAYER: f32 = 0.05;
/// A sheet that is more metal than not.
const MIRROR_METALLIC: f32 = 0.5;

/// Everything of a region but its probes.
pub fn assemble(leaves: &Leaves, fragments: &Fragments, place: &Place) -> Region {
    let mut builder =
        Builder { sheets: &leaves.sheets, corners: &fragments.corners, place, region: Region::default() };
    builder.region.root = builder.node(&leaves.list, place.levels.region, UVec3::ZERO);
    let mut region = Region { leaves: leaves.list.len() as u32, ..builder.region };
    region.hulls = leaves.sheets.iter().map(|sheet| sheet.hull).collect();
    region.faces.reserve_exact(leaves.sheets.len());
    region.sites.reserve_exact(leaves.sheets.len());
    for leaf in &leaves.list {
        leaves.sheets[leaf.sheets.clone()].iter().for_each(|sheet| pack(sheet, leaf, place, &mut region));
    }
    region
}

fn pack(sheet: &Sheet, leaf: &Leaf, place: &Place, region: &mut Region) {
    let (origin, scale) = place.cascades.placement(place.cascade);
    let mut faces = sheet.sides.map(|side| side.face);
    let emitting = sheet.sides.map(|side| side.emission.max_element() > 0.0);
    let mut emission = 0;
    if emitting.contains(&true) {
        let sides = if emitting == [true; 2] { 2.0 } else { 1.0 };
        emission = color::pack_rgbe(((sheet.sides[0].emission + sheet.sides[1].emission) / sides).into());
        let slab = sheet.hull.unpack(leaf.cell.as_vec3a(), 1.0);
        let area = slab.footprint().iter().product::<f32>() * slab.normal.length() * (scale * scale) as f32;
        let weight = color::luminance(color::unpack_rgbe(emission)) * area;
        for side in (0..2).filter(|&side| emitting[side] && weight > 0.0) {
            faces[side].albedo |= Face::EMITS;
            let face = (2 * region.faces.len() + side) as u32;
            region.emitters.push(Emitter {
                face,
                weight,
                leaf: place.corner + leaf.cell,
                cascade: place.cascade as u8,
            });
        }
    }
    if place.cascade > 0 {
        faces.iter_mut().for_each(|face| face.albedo |= Face::OUTER);
    }
    let steps = |value: f32, most: f32| (value.clamp(0.0, 1.0) * most + 0.5) as u32;
    let stopping_area = sheet.area / sheet.slab.normal.length() * sheet.hull.opacity();
    faces[0].probe |= steps(stopping_area, 255.0).max(1) << 24;
    faces[1].probe |= (steps(sheet.roughness, 31.0) | steps(sheet.metallic, 7.0) << 5) << 24;
    region.faces.push(faces);
    let position = origin + (place.corner.as_dvec3() + sheet.site.as_dvec3()) * scale;
    region.sites.push(Site { position: position.as_vec3(), emission });
}

struct Builder<'a> {
    sheets: &'a [Sheet],
    corners: &'a [Vec3A],
    place: &'a Place,
    region: Region,
}

impl Builder<'_> {
    /// The node at `corner` over `leaves`, with its tiles added to the region.
    fn node(&mut self, leaves: &[Leaf], level: u32, corner: UVec3) -> Node {
        if leaves.is_empty() && level <= self.place.levels.collapse {
            return Node::default();
        }
        let sheets = leaves.first().zip(leaves.last()).map_or(0..0, |(a, b)| a.sheets.start..b.sheets.end);
        let mut node = if leaves.is_empty() { Node::default() } else { self.bound(leaves, level, corner) };
        if level == 1 {
            node.children = sheets.start as u32;
            node.flags |=
                leaves.iter().map(|leaf| (leaf.sheets.len() as u32) << (2 * (leaf.code & 7))).sum::<u32>();
            return node;
        }
        let tile = self.region.tiles.len();
        self.region.tiles.push(Tile::default());
        self.region.owners.push(TileOwner {
            place: TileOwner::place((self.place.corner + corner) >> level, self.place.cascade),
            level: if leaves.is_empty() { 0 } else { level | node.flags & Node::PLAIN },
            first_sheet: sheets.start as u32,
            sheet_count: sheets.len() as u32,
        });
        let mut rest = leaves;
        for slot in 0..8 {
            let inside;
            (inside, rest) =
                rest.split_at(rest.partition_point(|leaf| leaf.code >> (3 * (level - 1)) & 7 == slot));
            let corner = corner + (morton::child_offset(slot) << (level - 1));
            self.region.tiles[tile][slot as usize] = self.node(inside, level - 1, corner);
        }
        if node.is_plain() {
            self.region.owners[tile..].iter_mut().for_each(|owner| owner.level |= TileOwner::FEEDS_PLAIN);
        }
        Node { children: tile as u32 + 1, ..node }
    }

    /// The hull and flags of the node over `leaves`, of which there is at least one.
    fn bound(&self, leaves: &[Leaf], level: u32, corner: UVec3) -> Node {
        let (first, last) = (&leaves[0], &leaves[leaves.len() - 1]);
        let sheets = &self.sheets[first.sheets.start..last.sheets.end];
        let mut normals = [Vec3A::ZERO; 3];
        let (mut stopped, mut is_simple, mut glows) = (0.0, true, false);
        for sheet in sheets {
            normals[sheet.slab.axis] += sheet.slab.normal * sheet.projected_area.max(f32::MIN_POSITIVE);
            stopped += sheet.projected_area * sheet.coverage;
            // Emitters are also sampled directly, which only adds up if cones meet the same faces.
            let emits = sheet.sides.iter().any(|side| side.emission.max_element() > 0.0);
            glows |= emits;
            // A brick has one colour for all directions, so mirrors are left to their leaves.
            let mirrors = sheet.metallic > MIRROR_METALLIC && sheet.roughness < Face::MIRROR_ROUGHNESS;
            is_simple &= sheet.slab.axis == sheets[0].slab.axis && !emits && !mirrors;
        }
        let areas = Vec3A::new(normals[0].x, normals[1].y, normals[2].z);
        let corners = self.corners[first.corners.start..last.corners.end].iter().copied();
        let (hull, slab) =
            Hull::fit(corner.as_vec3a(), (1 << level) as f32, normals[areas.max_position()], corners);
        let section = slab.cross_section().max(f32::MIN_POSITIVE);
        let is_plain = is_simple
            && sheets.len() == leaves.len()
            && (areas.max_element() / section - 1.0).abs() < ONE_LAYER;
        let opacity = if is_plain { stopped / areas.max_element() } else { stopped / section };
        let flags =
            Node::OCCUPIED | if is_plain { Node::PLAIN } else { 0 } | if glows { Node::GLOWS } else { 0 };
        Node { children: 0, hull: hull.with_opacity(opacity), flags }
    }
}
