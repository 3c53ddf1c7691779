//! Builds a region's nodes over its leaves, and packs the records that the GPU reads.

use glam::{UVec3, Vec3A};

use super::{
    leaf::{Leaf, Leaves},
    place::Place,
    surfel::Surfel,
};
use crate::{
    math::{color, morton},
    octree::{Contour, Emitter, Face, Node, Region, Site, Through, Tile, TileOwner},
};

/// A node holds one layer when its surface covers its contour once, to within this share.
const ONE_LAYER: f32 = 0.05;
/// Two faces whose emission differs by less than this share have the same.
const EVEN_GLOW: f32 = 0.01;
/// A surfel that is more metal than not.
const MIRROR_METALLIC: f32 = 0.5;

/// Everything of a region but its probes.
pub fn assemble(leaves: &Leaves, place: &Place) -> Region {
    let mut builder =
        Builder { surfels: &leaves.surfels, corners: &leaves.corners, place, region: Region::default() };
    builder.region.root = builder.node(&leaves.list, place.levels.region, UVec3::ZERO);
    let fragments = leaves.list.iter().map(|leaf| leaf.fragments).sum();
    let mut region = Region { leaves: leaves.list.len() as u32, fragments, ..builder.region };
    region.contours = leaves.surfels.iter().map(|surfel| surfel.contour).collect();
    region.faces.reserve_exact(leaves.surfels.len());
    region.sites.reserve_exact(leaves.surfels.len());
    for leaf in &leaves.list {
        leaves.surfels[leaf.surfels.clone()].iter().for_each(|surfel| pack(surfel, leaf, place, &mut region));
    }
    region
}

fn pack(surfel: &Surfel, leaf: &Leaf, place: &Place, region: &mut Region) {
    let mut faces = surfel.sides.map(|side| side.face);
    let [front, back] = surfel.sides.map(|side| side.emission);
    let (mut emission, mut dimmer) = (surfel.through.map_or(0, Through::pack), None);
    if front.max(back).max_element() > 0.0 {
        let is_even = front.abs_diff_eq(back, EVEN_GLOW * front.max_element());
        let is_back = back.max_element() > front.max_element();
        let emitting = [is_even || !is_back, is_even || is_back];
        let (brighter, other) = match emitting {
            [true, true] => (front.midpoint(back), Vec3A::ZERO),
            [true, false] => (front, back),
            _ => (back, front),
        };
        (emission, dimmer) = (color::pack_rgbe(brighter.into()), Some(other));
        let slab = surfel.contour.unpack(leaf.cell.as_vec3a(), 1.0);
        let area = slab.footprint().iter().product::<f32>() * slab.normal.length();
        let weight = color::luminance(color::unpack_rgbe(emission)) * area;
        for side in (0..2).filter(|&side| emitting[side] && weight > 0.0) {
            faces[side].albedo |= Face::EMITS;
            let face = (2 * region.faces.len() + side) as u32;
            region.emitters.push(Emitter { face, weight, leaf: place.corner + leaf.cell });
        }
    }
    if emission >> 24 == Through::SCATTERED {
        faces[0].probe |= Face::SCATTERS;
    }
    let steps = |value: f32, most: f32| (value.clamp(0.0, 1.0) * most + 0.5) as u32;
    let stopping_area = surfel.area / surfel.slab.normal.length() * surfel.contour.opacity();
    faces[0].probe |= steps(stopping_area, 255.0).max(1) << 24;
    faces[1].probe |= (steps(surfel.roughness, 31.0) | steps(surfel.metallic, 7.0) << 5) << 24;
    region.faces.push(faces);
    let within = (place.corner.as_dvec3() + surfel.site.as_dvec3()) / f64::from(place.levels.resolution());
    let site = Site::new(within, emission);
    region.sites.push(dimmer.map_or(site.with_fill(surfel.fill), |dimmer| site.with_dimmer_side(dimmer)));
}

struct Builder<'a> {
    surfels: &'a [Surfel],
    corners: &'a [Vec3A],
    place: &'a Place,
    region: Region,
}

impl Builder<'_> {
    /// The node at `corner` over `leaves`, with its tiles added to the region.
    fn node(&mut self, leaves: &[Leaf], level: u32, corner: UVec3) -> Node {
        if leaves.is_empty() && level <= self.place.collapse {
            return Node::default();
        }
        let surfels = leaves.first().zip(leaves.last()).map_or(0..0, |(a, b)| a.surfels.start..b.surfels.end);
        let mut node = if leaves.is_empty() { Node::default() } else { self.bound(leaves, level, corner) };
        if level == 1 {
            node.children = surfels.start as u32;
            node.flags |=
                leaves.iter().map(|leaf| (leaf.surfels.len() as u32) << (2 * (leaf.code & 7))).sum::<u32>();
            return node;
        }
        let tile = self.region.tiles.len();
        self.region.tiles.push(Tile::default());
        self.region.owners.push(TileOwner {
            place: TileOwner::place((self.place.corner + corner) >> level),
            level: if leaves.is_empty() {
                0
            } else {
                level | if node.is_planar() { TileOwner::PLANAR } else { 0 }
            },
            first_surfel: surfels.start as u32,
            surfel_count: surfels.len() as u32,
        });
        let mut rest = leaves;
        for slot in 0..8 {
            let inside;
            (inside, rest) =
                rest.split_at(rest.partition_point(|leaf| leaf.code >> (3 * (level - 1)) & 7 == slot));
            let corner = corner + (morton::child_offset(slot) << (level - 1));
            self.region.tiles[tile][slot as usize] = self.node(inside, level - 1, corner);
        }
        if node.is_planar() {
            self.region.owners[tile..].iter_mut().for_each(|owner| owner.level |= TileOwner::FEEDS_PLANAR);
        }
        Node { children: tile as u32 + 1, ..node }
    }

    /// The contour and flags of the node over `leaves`, of which there is at least one.
    fn bound(&self, leaves: &[Leaf], level: u32, corner: UVec3) -> Node {
        let (first, last) = (&leaves[0], &leaves[leaves.len() - 1]);
        let surfels = &self.surfels[first.surfels.start..last.surfels.end];
        let mut normals = [Vec3A::ZERO; 3];
        let (mut stopped, mut is_simple, mut glows, mut tints) = (0.0, true, false, false);
        for surfel in surfels {
            normals[surfel.slab.axis] += surfel.slab.normal * surfel.projected_area.max(f32::MIN_POSITIVE);
            stopped += surfel.projected_area * surfel.coverage;
            // Emitters are also sampled directly, which only adds up if cones meet the same faces.
            let emits = surfel.sides.iter().any(|side| side.emission.max_element() > 0.0);
            glows |= emits;
            tints |= matches!(surfel.through, Some(Through::Tinted { .. }));
            // A brick has one colour for all directions and all cones, and lets no light through.
            let mirrors = surfel.metallic > MIRROR_METALLIC && surfel.roughness < Face::MIRROR_ROUGHNESS;
            is_simple &=
                surfel.slab.axis == surfels[0].slab.axis && !emits && !mirrors && surfel.through.is_none();
        }
        let areas = Vec3A::new(normals[0].x, normals[1].y, normals[2].z);
        let corners = self.corners[first.corners.start..last.corners.end].iter().copied();
        let (contour, slab) =
            Contour::fit(corner.as_vec3a(), (1 << level) as f32, normals[areas.max_position()], corners);
        let section = slab.cross_section().max(f32::MIN_POSITIVE);
        let is_planar = is_simple
            && surfels.len() == leaves.len()
            && (areas.max_element() / section - 1.0).abs() < ONE_LAYER;
        let opacity = if is_planar { stopped / areas.max_element() } else { stopped / section };
        let flag = |is_set: bool, flag: u32| u32::from(is_set) * flag;
        let flags = Node::OCCUPIED
            | flag(is_planar, Node::PLANAR)
            | flag(glows, Node::GLOWS)
            | flag(tints, Node::TINTS);
        Node { children: 0, contour: contour.with_opacity(opacity), flags }
    }
}
