//! Merges each leaf's fragments into at most three two-faced surfels.

use std::ops::Range;

use glam::{Mat3A, UVec3, Vec3A};

use super::fragments::{Fragment, Fragments};
use crate::octree::{Contour, Face, MAX_SURFELS_IN_LEAF, Slab, Through};

/// Fragments share a surfel when the cosine between their normals is above this (about 35°).
const SAME_SURFEL: f32 = 0.82;
/// A surfel is solid when its surface fills this share of its contour. In a leaf with several surfels
/// the share is lower, because a closed corner cuts each of them to a triangle.
const SOLID_ALONE: f32 = 0.8;
const SOLID_IN_CORNER: f32 = 0.3;
/// Light that passes is taken for untinted if no primary differs from the mean by more than this share.
const LEAST_TINT: f32 = 0.01;
/// Leaves by which a surface must pass another to count as lying beyond it.
const BEYOND: f32 = 1e-3;

/// What is seen on one side of a surfel.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub face: Face,
    pub emission: Vec3A,
}

pub struct Surfel {
    pub contour: Contour,
    /// The contour before rounding.
    pub slab: Slab,
    /// The slab's normal, of unit length.
    pub normal: Vec3A,
    /// The surface's centroid, in the middle of the slab.
    pub site: Vec3A,
    /// The area of the surface, projected along the slab's axis, with every layer counted.
    pub projected_area: f32,
    /// The area that each face shows.
    pub area: f32,
    /// The mean opacity of the material.
    pub coverage: f32,
    pub roughness: f32,
    pub metallic: f32,
    /// Front, then back.
    pub sides: [Side; 2],
    pub through: Option<Through>,
}

pub struct Leaf {
    pub cell: UVec3,
    pub code: u32,
    pub surfels: Range<usize>,
    /// Its range of [`Fragments::corners`].
    pub corners: Range<usize>,
}

/// The occupied leaves of a region, in Morton order.
#[derive(Default)]
pub struct Leaves {
    pub list: Vec<Leaf>,
    pub surfels: Vec<Surfel>,
}

impl Leaves {
    pub fn gather(&mut self, fragments: &Fragments) {
        self.list.clear();
        self.surfels.clear();
        let (mut members, mut groups) = (Vec::new(), <[Vec<&Fragment>; MAX_SURFELS_IN_LEAF]>::default());
        for (code, inside) in fragments.by_leaf() {
            members.clear();
            members.extend(inside);
            let (cell, first) = (members[0].leaf, self.surfels.len());
            let corners = members[0].corners.start as usize..members[members.len() - 1].corners.end as usize;
            let (seeds, count) = seed_groups(&members);
            if count == 1 {
                let points = fragments.corners[corners.clone()].iter().copied();
                let fit = Contour::fit(cell.as_vec3a(), 1.0, mean_normal(&members, seeds[0]), points);
                self.surfels.push(merge(&mut members, fit, cell, SOLID_ALONE));
            } else {
                groups.iter_mut().for_each(Vec::clear);
                for &fragment in &members {
                    let cosine = |seed: usize| seeds[seed].dot(fragment.normal).abs();
                    groups[Vec3A::new(cosine(0), cosine(1), cosine(2)).max_position()].push(fragment);
                }
                for (group, seed) in groups[..count].iter_mut().zip(seeds) {
                    let points = group.iter().flat_map(|fragment| fragments.corners_of(fragment)).copied();
                    let fit = Contour::fit(cell.as_vec3a(), 1.0, mean_normal(group, seed), points);
                    self.surfels.push(merge(group, fit, cell, SOLID_IN_CORNER));
                }
                mark_partitions(&mut self.surfels[first..], &groups, fragments);
            }
            self.list.push(Leaf { cell, code, surfels: first..first + count, corners });
        }
    }
}

/// The normals around which a leaf's fragments are grouped, and how many there are. The largest
/// fragments give them, so that a wall is not bent by the trim on it.
fn seed_groups(members: &[&Fragment]) -> ([Vec3A; MAX_SURFELS_IN_LEAF], usize) {
    let mut seeds = [Vec3A::ZERO; MAX_SURFELS_IN_LEAF];
    for count in 0..MAX_SURFELS_IN_LEAF {
        let (mut largest, mut area) = (0, 0.0);
        for (number, fragment) in members.iter().enumerate() {
            let cosine = |seed: usize| seeds[seed].dot(fragment.normal).abs();
            if (cosine(0) < SAME_SURFEL) & (cosine(1) < SAME_SURFEL) & (fragment.area > area) {
                (largest, area) = (number, fragment.area);
            }
        }
        if area == 0.0 {
            return (seeds, count);
        }
        seeds[count] = members[largest].normal;
    }
    (seeds, MAX_SURFELS_IN_LEAF)
}

/// Of any length, and on the side of `seed`.
fn mean_normal(group: &[&Fragment], seed: Vec3A) -> Vec3A {
    group.iter().map(|fragment| fragment.normal * fragment.area.copysign(seed.dot(fragment.normal))).sum()
}

/// A fragment's area, projected along the slab's axis. `stretch` is the length of the slab's normal.
fn projected(fragment: &Fragment, slab: &Slab, stretch: f32) -> f32 {
    fragment.area * fragment.normal.dot(slab.normal).abs() * (stretch * stretch).recip()
}

fn merge(group: &mut [&Fragment], (contour, slab): (Contour, Slab), cell: UVec3, solid: f32) -> Surfel {
    let stretch = slab.normal.length();
    let (mut total_area, mut projected_area, mut unlit_area) = (0.0, 0.0, 0.0);
    let [mut moment, mut finish, mut albedo, mut glow] = [Vec3A::ZERO; 4];
    let mut opaque_area = 0.0;
    for fragment in group.iter() {
        let (look, area) = (&fragment.look, fragment.area);
        total_area += area;
        unlit_area += area * f32::from(look.is_unlit);
        let projected = projected(fragment, &slab, stretch);
        projected_area += projected;
        opaque_area += projected * look.opacity.floor();
        moment += fragment.centroid * area;
        finish += Vec3A::new(look.opacity, look.roughness, look.metallic) * area;
        albedo += look.albedo * (look.opacity * area);
        glow = glow.max(look.emission);
    }
    let ([coverage, roughness, metallic], centroid) = ((finish / total_area).to_array(), moment / total_area);

    let section = slab.cross_section().max(f32::MIN_POSITIVE);
    let layers = projected_area / section;
    let opacity = match layers {
        _ if layers < solid => coverage * layers / solid,
        // Glass over a wall does not thin the wall.
        _ if layers > 1.05 && opaque_area > solid * section => 1.0,
        _ if coverage < 1.0 && layers > 1.0 => 1.0 - (1.0 - coverage).powf(layers),
        _ => coverage,
    };
    let contour = contour.with_opacity(opacity);

    let is_layered = layers > 1.05 && group.len() > 1;
    let emits = glow.max_element() > 0.0;
    let mut sides = if is_layered || emits {
        // Of two faces back to back, each is the nearer from its own front.
        let height = |fragment: &Fragment| slab.height(fragment.centroid + fragment.normal * 1e-3);
        group.sort_by(|a, b| height(b).total_cmp(&height(a)));
        let shown = if is_layered { section } else { f32::INFINITY };
        // The contour is larger than the surface, so it glows less, to give the same power.
        let rounded_section = if emits { contour.unpack(cell.as_vec3a(), 1.0).cross_section() } else { 0.0 };
        let contour_area = rounded_section * stretch * contour.opacity();
        [
            side(group.iter().copied(), &slab, 1.0, shown, contour_area),
            side(group.iter().rev().copied(), &slab, -1.0, shown, contour_area),
        ]
    } else {
        [Side { face: Face::new(albedo / finish.x), emission: Vec3A::ZERO }; 2]
    };
    if unlit_area > 0.5 * total_area {
        sides.iter_mut().for_each(|side| side.face.albedo |= Face::UNLIT);
    }
    let site = centroid + slab.normal * ((slab.middle() - slab.height(centroid)) / (stretch * stretch));
    let area = projected_area.min(section) * stretch;
    Surfel {
        contour,
        slab,
        normal: slab.normal / stretch,
        site,
        projected_area,
        area,
        coverage,
        roughness,
        metallic,
        sides,
        through: through(group, total_area, layers, opacity),
    }
}

/// What a surfel with these fragments does to the light that it lets through, if more than to dim it.
fn through(group: &[&Fragment], area: f32, layers: f32, opacity: f32) -> Option<Through> {
    if group.iter().all(|fragment| fragment.look.through == Vec3A::ZERO) {
        return None;
    }
    let (mut scattered, mut stopping, mut passes) = (Vec3A::ZERO, 0.0, Vec3A::ZERO);
    for Fragment { look, area: part, .. } in group {
        scattered += look.through * (f32::from(look.is_translucent) * look.opacity * part);
        stopping += look.opacity * part;
        passes += look.passes() * (part / area);
    }
    if scattered != Vec3A::ZERO {
        return Some(Through::Scattered(scattered / stopping));
    }
    // The twin of the opacity, for each primary.
    let mean = passes.element_sum() / 3.0;
    let all =
        if layers > 1.0 { passes.powf(layers) } else { 1.0 - (1.0 - passes) * (opacity / (1.0 - mean)) };
    let tint = all / (1.0 - opacity);
    (tint.is_finite() && (tint - 1.0).abs().max_element() > LEAST_TINT).then_some(Through::Tinted(tint))
}

/// What is seen from `outward` along the slab's normal. Where layers lie behind one another, only
/// the nearest fragments show, until they have filled the `uncovered` projected area.
fn side<'a>(
    nearest_first: impl Iterator<Item = &'a Fragment>,
    slab: &Slab,
    outward: f32,
    mut uncovered: f32,
    contour_area: f32,
) -> Side {
    let stretch = slab.normal.length();
    let (mut albedo, mut power, mut weight) = (Vec3A::ZERO, Vec3A::ZERO, f32::MIN_POSITIVE);
    // Of the glass before the next fragment.
    let (mut tint, section) = (Vec3A::ONE, uncovered);
    for fragment in nearest_first {
        let hides = projected(fragment, slab, stretch) * fragment.look.opacity;
        let seen = fragment.area * fragment.look.opacity * (uncovered / hides).min(1.0);
        albedo += fragment.look.albedo * seen;
        weight += seen;
        if fragment.look.emits_behind || fragment.normal.dot(slab.normal) * outward > 0.0 {
            power += fragment.look.emission * tint * seen;
        }
        let passes = fragment.look.passes();
        if passes.max_element() > 0.0 {
            tint *= Vec3A::ONE.lerp(
                passes * (3.0 / passes.element_sum()),
                (projected(fragment, slab, stretch) / section).min(1.0),
            );
        }
        uncovered -= hides;
        if uncovered <= 0.0 {
            break;
        }
    }
    Side { face: Face::new(albedo / weight), emission: power / contour_area.max(weight) }
}

/// Where a partition stands on a floor, the floor's face lies in two rooms but has one light. The
/// face is marked, so that a cone from the other room takes the partition's light instead. So is a
/// face that ends at a corner, because its contour juts out beyond it.
fn mark_partitions(surfels: &mut [Surfel], groups: &[Vec<&Fragment>], fragments: &Fragments) {
    // Whether surfel `a` reaches beyond the front, and the back, of surfel `b`.
    let mut passes = [[[false; 2]; MAX_SURFELS_IN_LEAF]; MAX_SURFELS_IN_LEAF];
    let count = surfels.len();
    // Each lane measures heights over one of the surfels.
    let [first, second, last] = [0, 1, count - 1].map(|surfel| surfels[surfel].slab.normal);
    let (normals, center) = (Mat3A::from_cols(first, second, last).transpose(), surfels[0].slab.center);
    for a in 0..count {
        let corners = groups[a].iter().flat_map(|fragment| fragments.corners_of(fragment));
        let (low, high) = corners.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(low, high), &corner| {
            let heights = normals * (corner - center);
            (low.min(heights), high.max(heights))
        });
        for (b, Surfel { slab, .. }) in surfels.iter().enumerate() {
            passes[a][b] = [high[b] > slab.high + BEYOND, low[b] < slab.low - BEYOND];
        }
    }
    for (a, b) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
        if a.max(b) >= count || passes[a][b] == [false; 2] || surfels[b].contour.opacity() < 1.0 {
            continue;
        }
        let behind = surfels[b].slab.height(surfels[a].site) < surfels[b].slab.middle();
        let mark = 1 << b << Face::PARTITIONS_SHIFT | (u32::from(behind) << b | 1 << a) << Face::ROOM_SHIFT;
        for (side, stands_here) in surfels[a].sides.iter_mut().zip(passes[b][a]) {
            if stands_here {
                side.face.albedo |= mark;
            }
        }
    }
}
