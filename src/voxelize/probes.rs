//! Groups a region's faces into probes, never across a wall.
//!
//! Faces are first joined to their neighbours along the surface. The small islands that remain,
//! such as ledges and trim, then join a larger one that looks the same way and that they can see.

use glam::{IVec3, UVec3, Vec3A};

use super::{
    Place,
    leaf::{Leaf, Leaves, Sheet},
};
use crate::octree::{PROBE_SITES, Probe, ProbeAnchor};

/// How far above their faces, in leaves, neighbours look at each other.
const NEIGHBOUR_LIFT: f32 = 0.05;
/// Neighbours further than this from each other's plane, in leaves, are separate layers.
const STEP: f32 = 0.6;
/// Islands look at each other from up to this share of the probe's cell above their faces.
const ISLAND_LIFT: f32 = 0.125;
/// Islands below this share of a cell's cross-section join any other that is not turned away.
const SCRAP: f32 = 1.0 / 16.0;
/// How many larger islands one tries to join.
const ATTEMPTS: usize = 6;
const EMPTY: u32 = u32::MAX;

/// A face is numbered twice its sheet, plus one for the back.
fn normal(sheets: &[Sheet], face: usize) -> Vec3A {
    sheets[face / 2].slab.normal.normalize() * if face & 1 == 0 { 1.0 } else { -1.0 }
}

/// The point `lift` above a face's site.
fn above(sheets: &[Sheet], face: usize, lift: f32) -> Vec3A {
    let sheet = &sheets[face / 2];
    sheet.site + normal(sheets, face) * ((sheet.slab.high - sheet.slab.low) * 0.5 + lift)
}

/// The share of the way along `step` at which a sheet stops it.
fn stops(sheet: &Sheet, from: Vec3A, step: Vec3A) -> Option<f32> {
    let (enter, exit) = sheet.slab.span(from, step.map(|d| d.abs().max(1e-9).copysign(d)), 0.01);
    (enter.max(0.0) <= exit.min(1.0) && sheet.hull.opacity() > 0.9).then_some(enter.max(0.0))
}

/// Disjoint sets of faces.
struct Islands(Vec<u32>);

impl Islands {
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
        let number = inside.then(|| self.cells[cell.dot(UVec3::new(1, self.size, self.size * self.size)) as usize])?;
        self.leaves.list.get(number as usize)
    }

    /// The share of the way from `from` to `to` that is free, with one sheet `ignored`.
    fn free_share(&self, from: Vec3A, to: Vec3A, ignored: Option<usize>) -> f32 {
        let step = (to - from).map(|d| d.abs().max(1e-9).copysign(d));
        let (mut cell, stride) = (from.floor().as_ivec3(), step.signum().as_ivec3());
        loop {
            let sheets = self.leaf(cell.as_uvec3()).map_or(0..0, |leaf| leaf.sheets.clone());
            let hits = sheets.filter(|&s| Some(s) != ignored).filter_map(|s| stops(&self.leaves.sheets[s], from, step));
            if let Some(share) = hits.reduce(f32::min) {
                return share;
            }
            let exits = ((cell + stride.max(IVec3::ZERO)).as_vec3a() - from) / step;
            let axis = exits.min_position();
            if exits[axis] >= 1.0 {
                return 1.0;
            }
            cell[axis] += stride[axis];
        }
    }

    /// Joins the faces of two leaves where one surface runs on from one to the other.
    fn join_neighbours(&self, here: &Leaf, there: &Leaf, islands: &mut Islands) {
        let sheets = &self.leaves.sheets;
        for (a, b) in here.sheets.clone().flat_map(|a| there.sheets.clone().map(move |b| (a, b))) {
            let (first, second) = (&sheets[a].slab, &sheets[b].slab);
            let apart = |slab: &crate::octree::Slab, site: Vec3A| (slab.height(site) - slab.middle()).abs() > STEP;
            if first.axis != second.axis || apart(first, sheets[b].site) || apart(second, sheets[a].site) {
                continue;
            }
            // Sheets that lie on top of each other are two layers, however close they are.
            let offset = sheets[b].site - sheets[a].site;
            if offset.dot(first.normal).powi(2) > 0.5 * offset.length_squared() * first.normal.length_squared() {
                continue;
            }
            for side in 0..2 {
                let mut others = here.sheets.clone().chain(there.sheets.clone()).filter(|&s| s != a && s != b);
                let blocked = others.any(|other| {
                    let [from, to] = [a, b].map(|sheet| above(sheets, 2 * sheet + side, NEIGHBOUR_LIFT));
                    stops(&sheets[other], from, to - from).is_some()
                });
                if !blocked {
                    islands.join(2 * a + side, 2 * b + side);
                }
            }
        }
    }
}

/// Faces that share a probe.
struct Group {
    faces: Vec<usize>,
    area: f32,
    normal: Vec3A,
    /// A point in the open, above the middle of the group.
    lookout: Vec3A,
}

impl Group {
    fn new(faces: Vec<usize>, lookup: &Lookup, lift: f32) -> Self {
        let sheets = &lookup.leaves.sheets;
        let area = faces.iter().map(|face| sheets[face / 2].area).sum::<f32>().max(f32::MIN_POSITIVE);
        let center = faces.iter().map(|face| sheets[face / 2].site * sheets[face / 2].area).sum::<Vec3A>() / area;
        let distance = |face: usize| sheets[face / 2].site.distance_squared(center);
        let middle = faces.iter().copied().min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
        let (foot, head) = (above(sheets, middle, 0.0), above(sheets, middle, 2.0 * lift));
        // Nothing is known of the neighbouring regions, so the lookout stays out of them.
        let head = head.clamp(Vec3A::ZERO, Vec3A::splat(lookup.size as f32));
        let lookout = foot.lerp(head, 0.5 * lookup.free_share(foot, head, Some(middle / 2)));
        Self { faces, area, normal: normal(sheets, middle), lookout }
    }

    /// Sites at even steps through the group's area.
    fn probe(&self, sheets: &[Sheet]) -> Probe {
        let (mut next, mut passed) = (0, 0.0);
        let sites = std::array::from_fn(|i| {
            let target = (i as f32 + 0.5) / PROBE_SITES as f32 * self.area;
            while next + 1 < self.faces.len() && passed + sheets[self.faces[next] / 2].area < target {
                passed += sheets[self.faces[next] / 2].area;
                next += 1;
            }
            self.faces[next] as u32
        });
        Probe { sites }
    }
}

/// Gives every face its probe, and returns the probes.
pub fn assign(leaves: &mut Leaves, place: &Place) -> (Vec<Probe>, Vec<ProbeAnchor>) {
    if leaves.list.is_empty() {
        return Default::default();
    }
    let level = place.levels.probe;
    let lookup = Lookup::new(leaves, place.size());
    let mut islands = Islands((0..2 * leaves.sheets.len() as u32).collect());
    let mut groups = Vec::new();
    for cell in leaves.list.chunk_by(|a, b| a.code >> (3 * level) == b.code >> (3 * level)) {
        for (leaf, axis) in cell.iter().flat_map(|leaf| UVec3::AXES.map(|axis| (leaf, axis))) {
            let next = leaf.cell + axis;
            if let Some(neighbour) = lookup.leaf(next).filter(|_| next >> level == leaf.cell >> level) {
                lookup.join_neighbours(leaf, neighbour, &mut islands);
            }
        }
        let faces = 2 * cell[0].sheets.start..2 * cell[cell.len() - 1].sheets.end;
        groups.extend(merge_islands(faces, &mut islands, &lookup, (1 << level) as f32));
    }
    for (group, number) in groups.iter().zip(0..) {
        group.faces.iter().for_each(|face| leaves.sheets[face / 2].sides[face & 1].face.probe = number);
    }
    let anchor = |group: &Group| ProbeAnchor { position: group.lookout.into(), normal: group.normal.into() };
    groups.iter().map(|group| (group.probe(&leaves.sheets), anchor(group))).unzip()
}

fn merge_islands(faces: std::ops::Range<usize>, islands: &mut Islands, lookup: &Lookup, size: f32) -> Vec<Group> {
    // An island's root is its first face, so its list exists by the time the others come.
    let mut lists: Vec<Vec<usize>> = Vec::new();
    let mut list_of = vec![0; faces.len()];
    for face in faces.clone() {
        let root = islands.root(face);
        if root == face {
            list_of[face - faces.start] = lists.len();
            lists.push(Vec::new());
        }
        lists[list_of[root - faces.start]].push(face);
    }
    let mut found: Vec<Group> = lists.into_iter().map(|list| Group::new(list, lookup, size * ISLAND_LIFT)).collect();
    found.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut groups: Vec<Group> = Vec::new();
    for island in found {
        let least_cosine = if island.area < SCRAP * size * size { -0.1 } else { 0.75 };
        let alike = groups.iter_mut().filter(|group| group.normal.dot(island.normal) > least_cosine);
        match alike.take(ATTEMPTS).find(|group| lookup.free_share(island.lookout, group.lookout, None) >= 1.0) {
            Some(group) => {
                group.area += island.area;
                group.faces.extend(island.faces);
            }
            None => groups.push(island),
        }
    }
    groups
}
