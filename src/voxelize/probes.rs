//! Groups a region's faces into probes, never across a wall.
//!
//! Faces are first joined to their neighbours along the surface. The small islands that remain,
//! such as ledges and trim, then join a larger one that looks the same way and that they can see.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::{
    leaf::{Leaf, Leaves},
    place::Place,
    surfel::Surfel,
};
use crate::octree::{PROBE_SITES, Probe, ProbeAnchor, Slab};

/// How far above their faces, in leaves, neighbours look at each other.
const NEIGHBOUR_LIFT: f32 = 0.05;
/// Neighbours further than this from each other's plane, in leaves, are separate layers.
const STEP: f32 = 0.6;
/// Neighbours whose normals have a cosine below this are separate surfaces.
const FOLD: f32 = 0.5;
/// Islands look at each other from up to this share of the probe's cell above their faces.
const ISLAND_LIFT: f32 = 0.125;
/// Islands below this share of a cell's cross-section join any other that is not turned away.
const SCRAP: f32 = 1.0 / 16.0;
/// How many larger islands one tries to join.
const ATTEMPTS: usize = 6;
/// Leaves by which a wall is thickened, to close the cracks that rounding leaves.
const PAD: f32 = 0.01;
/// Surfels that stop more than this share of light are walls.
const OPAQUE: f32 = 0.9;
const EMPTY: u32 = u32::MAX;

/// A face is numbered twice its surfel, plus one for the back.
fn normal(surfels: &[Surfel], face: usize) -> Vec3A {
    surfels[face / 2].normal * [1.0, -1.0][face & 1]
}

/// The point `lift` above a face's site.
fn above(surfels: &[Surfel], face: usize, lift: f32) -> Vec3A {
    let surfel = &surfels[face / 2];
    surfel.site + normal(surfels, face) * ((surfel.slab.high - surfel.slab.low) * 0.5 + lift)
}

/// Keeps each component from being zero, so that it can be divided by.
fn nonzero(step: Vec3A) -> Vec3A {
    step.abs().max(Vec3A::splat(1e-9)).copysign(step)
}

/// The share of the way along a [`nonzero`] `step` at which a surfel stops it.
fn stops(surfel: &Surfel, from: Vec3A, step: Vec3A) -> Option<f32> {
    // Most steps stay on one side of the slab, which takes no division to see.
    if !straddles(&surfel.slab, from, from + step) || surfel.contour.opacity() <= OPAQUE {
        return None;
    }
    let (enter, exit) = surfel.slab.span(from, step, PAD);
    (enter.max(0.0) <= exit.min(1.0)).then_some(enter.max(0.0))
}

/// Whether the line from `a` to `b` meets the slab, leaving its box aside.
fn straddles(slab: &Slab, a: Vec3A, b: Vec3A) -> bool {
    let (a, b, low, high) = (slab.height(a), slab.height(b), slab.low - PAD, slab.high + PAD);
    ((a >= low) | (b >= low)) & ((a <= high) | (b <= high))
}

/// Disjoint sets of faces.
struct FaceSets(Vec<u32>);

impl FaceSets {
    fn root(&mut self, mut face: usize) -> usize {
        while self.0[face] as usize != face {
            self.0[face] = self.0[self.0[face] as usize];
            face = self.0[face] as usize;
        }
        face
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

/// A region's leaves by position.
struct Lookup<'a> {
    leaves: &'a Leaves,
    size: u32,
    cells: Vec<u32>,
}

impl<'a> Lookup<'a> {
    fn new(leaves: &'a Leaves, size: u32) -> Self {
        let mut cells = vec![EMPTY; size.pow(3) as usize];
        for (leaf, number) in leaves.list.iter().zip(0..) {
            cells[leaf.cell.dot(UVec3::new(1, size, size * size)) as usize] = number;
        }
        Self { leaves, size, cells }
    }

    fn leaf(&self, cell: UVec3) -> Option<&'a Leaf> {
        let inside = cell.max_element() < self.size;
        let number =
            inside.then(|| self.cells[cell.dot(UVec3::new(1, self.size, self.size * self.size)) as usize])?;
        self.leaves.list.get(number as usize)
    }

    /// The share of the way from `from` to `to` that is free, with one surfel `ignored`.
    fn free_share(&self, from: Vec3A, to: Vec3A, ignored: Option<usize>) -> f32 {
        let step = nonzero(to - from);
        let (mut cell, stride) = (from.floor(), Vec3A::ONE.copysign(step));
        loop {
            let surfels = self.leaf(cell.as_ivec3().as_uvec3()).map_or(0..0, |leaf| leaf.surfels.clone());
            let hits = surfels
                .filter(|&s| Some(s) != ignored)
                .filter_map(|s| stops(&self.leaves.surfels[s], from, step));
            if let Some(share) = hits.reduce(f32::min) {
                return share;
            }
            let exits = (cell + stride.max(Vec3A::ZERO) - from) / step;
            let exit = exits.min_element();
            if !(..1.0).contains(&exit) {
                return 1.0;
            }
            cell += Vec3A::select(exits.cmple(Vec3A::splat(exit)), stride, Vec3A::ZERO);
        }
    }

    /// Joins the faces of two leaves where one surface runs on from one to the other.
    fn join_neighbours(&self, here: &Leaf, there: &Leaf, sets: &mut FaceSets) {
        let (surfels, axis) = (&self.leaves.surfels, (there.cell - here.cell).max_position());
        if here.surfels.len() + there.surfels.len() == 2 {
            let (a, b) = (here.surfels.start, there.surfels.start);
            if runs_on(&surfels[a], &surfels[b], axis) {
                sets.join(2 * a, 2 * b);
                sets.join(2 * a + 1, 2 * b + 1);
            }
            return;
        }
        // Of two layers in a leaf, only the one that lies nearer its plane continues a neighbour.
        let continuation = |from: usize, leaf: &Leaf| {
            let from = &surfels[from];
            let rise = |to: &usize| from.normal.dot(surfels[*to].site - from.site).abs();
            let alike = leaf.surfels.clone().filter(|&to| runs_on(from, &surfels[to], axis));
            alike.min_by(|a, b| rise(a).total_cmp(&rise(b)))
        };
        for a in here.surfels.clone() {
            if let Some(b) = continuation(a, there).filter(|&b| continuation(b, here) == Some(a)) {
                let others = here.surfels.clone().chain(there.surfels.clone()).filter(|&s| s != a && s != b);
                let parted =
                    others.fold(0, |parted, other| parted | parted_sides(surfels, [a, b], &surfels[other]));
                let is_open = |side: usize| [a, b].iter().all(|&s| surfels[s].sides[side].crevice.is_none());
                for side in (0..2).filter(|&side| parted >> side & 1 == 0 && is_open(side)) {
                    sets.join(2 * a + side, 2 * b + side);
                }
            }
        }
    }
}

/// A bit for each side, front first, on which `wall` stands between two surfels.
fn parted_sides(surfels: &[Surfel], [a, b]: [usize; 2], wall: &Surfel) -> usize {
    if !straddles(&wall.slab, surfels[a].site, surfels[b].site) {
        return 0;
    }
    // Its plane counts as endless on the side where it mostly is: a leaf may hold only a sliver of it.
    let main_side = usize::from(surfels[a].slab.normal.dot(wall.site - surfels[a].site) < 0.0);
    let from = above(surfels, 2 * a + 1 - main_side, NEIGHBOUR_LIFT);
    let to = above(surfels, 2 * b + 1 - main_side, NEIGHBOUR_LIFT);
    match stops(wall, from, nonzero(to - from)) {
        Some(_) => 0b11,
        None => usize::from(wall.coverage > OPAQUE) << main_side,
    }
}

/// Whether two surfels are parts of one surface. Their leaves are neighbours along `axis`.
fn runs_on(a: &Surfel, b: &Surfel, axis: usize) -> bool {
    // Across a sharp fold, one surfel's front may go on as the other's back.
    if a.slab.axis != b.slab.axis || a.normal.dot(b.normal) < FOLD {
        return false;
    }
    // One surface covers a column of leaves only once.
    let covered = |surfel: &Surfel| surfel.area / surfel.slab.normal.length();
    if axis == a.slab.axis && covered(a) + covered(b) > 1.0 + PAD {
        return false;
    }
    let offset = b.site - a.site;
    let rises = Vec3A::new(offset.dot(a.slab.normal), offset.dot(b.slab.normal), 0.0);
    // Surfels that lie on top of each other are two layers, however close they are.
    let is_beside = offset.dot(a.normal).powi(2) <= 0.5 * offset.length_squared();
    rises.abs().cmple(Vec3A::splat(STEP)).all() & is_beside
}

/// Faces that hang together along the surface.
#[derive(Default)]
struct Island {
    area: f32,
    /// The sites, weighted by area.
    moment: Vec3A,
    /// The face nearest to the centroid, with its squared distance.
    middle: Option<(usize, f32)>,
    group: usize,
}

/// Faces that share a probe.
struct Group {
    area: f32,
    normal: Vec3A,
    /// A point in the open, above the middle of the group.
    lookout: Vec3A,
    probe: Probe,
    /// How many of the probe's sites are chosen, and the area passed in choosing them.
    chosen: usize,
    passed: f32,
}

impl Group {
    fn new(island: &Island, lookup: &Lookup, lift: f32) -> Self {
        let (surfels, (middle, _)) = (&lookup.leaves.surfels, island.middle.unwrap_or_default());
        let (foot, head) = (above(surfels, middle, 0.0), above(surfels, middle, 2.0 * lift));
        // Nothing is known of the neighbouring regions, so the lookout stays out of them.
        let head = head.clamp(Vec3A::ZERO, Vec3A::splat(lookup.size as f32));
        let lookout = foot.lerp(head, 0.5 * lookup.free_share(foot, head, Some(middle / 2)));
        let probe = Probe { sites: [middle as u32; PROBE_SITES] };
        Self { area: island.area, normal: normal(surfels, middle), lookout, probe, chosen: 0, passed: 0.0 }
    }

    /// Takes each of the group's faces in turn, and picks sites at even steps through their area.
    fn offer(&mut self, face: usize, area: f32) {
        self.passed += area;
        while self.chosen < PROBE_SITES
            && (self.chosen as f32 + 0.5) * self.area < PROBE_SITES as f32 * self.passed
        {
            self.probe.sites[self.chosen] = face as u32;
            self.chosen += 1;
        }
    }
}

/// Gives every face its probe, and returns the probes.
pub fn assign(leaves: &mut Leaves, place: &Place) -> (Vec<Probe>, Vec<ProbeAnchor>) {
    if leaves.list.is_empty() {
        return Default::default();
    }
    let level = place.levels.probe;
    let lookup = Lookup::new(leaves, place.size());
    let mut sets = FaceSets((0..2 * leaves.surfels.len() as u32).collect());
    let (mut islands, mut groups) = (Vec::new(), Vec::new());
    let mut island_of = Vec::with_capacity(sets.0.len());
    for cell in leaves.list.chunk_by(|a, b| a.code >> (3 * level) == b.code >> (3 * level)) {
        for leaf in cell {
            for next in [leaf.cell + UVec3::X, leaf.cell + UVec3::Y, leaf.cell + UVec3::Z] {
                if let Some(neighbour) = lookup.leaf(next).filter(|_| next >> level == leaf.cell >> level) {
                    lookup.join_neighbours(leaf, neighbour, &mut sets);
                }
            }
        }
        for face in 2 * cell[0].surfels.start..2 * cell[cell.len() - 1].surfels.end {
            leaves.surfels[face / 2].sides[face & 1].crevice.inspect(|&sheet| sets.join(face, sheet));
        }
        let (faces, first) = (2 * cell[0].surfels.start..2 * cell[cell.len() - 1].surfels.end, islands.len());
        measure_islands(faces, &leaves.surfels, &mut sets, &mut island_of, &mut islands);
        merge_islands(&mut islands[first..], &lookup, (1 << level) as f32, &mut groups);
    }
    for (face, island) in island_of.into_iter().enumerate() {
        let (surfel, group) = (&mut leaves.surfels[face / 2], islands[island].group);
        surfel.sides[face & 1].face.probe = group as u32;
        groups[group].offer(face, surfel.measured_area(face & 1));
    }
    let anchor = |group: &Group| ProbeAnchor {
        position: place.to_lattice(group.lookout.as_dvec3()),
        normal: group.normal.into(),
    };
    groups.iter().map(|group| (group.probe, anchor(group))).unzip()
}

/// Appends the islands that `faces` make, and the island of each face.
fn measure_islands(
    faces: Range<usize>,
    surfels: &[Surfel],
    sets: &mut FaceSets,
    island_of: &mut Vec<usize>,
    islands: &mut Vec<Island>,
) {
    for face in faces.clone() {
        // An island's root is its first face, so the island exists by the time the others come.
        let number = island_of.get(sets.root(face)).copied().unwrap_or_else(|| {
            islands.push(Island::default());
            islands.len() - 1
        });
        island_of.push(number);
        let area = surfels[face / 2].measured_area(face & 1);
        islands[number].area += area;
        islands[number].moment += surfels[face / 2].site * area;
    }
    for face in faces.filter(|face| surfels[face / 2].sides[face & 1].crevice.is_none()) {
        let island = &mut islands[island_of[face]];
        let distance = surfels[face / 2].site.distance_squared(island.moment / island.area);
        if island.middle.is_none_or(|(_, least)| distance < least) {
            island.middle = Some((face, distance));
        }
    }
}

/// Puts each island of a cell `size` leaves wide into a group, the largest first.
fn merge_islands(islands: &mut [Island], lookup: &Lookup, size: f32, groups: &mut Vec<Group>) {
    let first = groups.len();
    let mut islands = Vec::from_iter(islands);
    islands.sort_by(|a, b| b.area.total_cmp(&a.area));
    for island in islands {
        let alone = Group::new(island, lookup, size * ISLAND_LIFT);
        let least_cosine = if island.area < SCRAP * size * size { -0.1 } else { 0.75 };
        let alike =
            (first..groups.len()).filter(|&group| groups[group].normal.dot(alone.normal) > least_cosine);
        let in_sight = |&group: &usize| lookup.free_share(alone.lookout, groups[group].lookout, None) >= 1.0;
        island.group = alike.take(ATTEMPTS).find(in_sight).unwrap_or(groups.len());
        match groups.get_mut(island.group) {
            Some(group) => group.area += island.area,
            None => groups.push(alone),
        }
    }
}
