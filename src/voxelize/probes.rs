//! Groups a region's faces into probes, never across a wall.
//!
//! Faces are first joined to their neighbours along the surface. The small islands that remain,
//! such as ledges and trim, then join a larger one that looks the same way and that they can see.

use std::ops::Range;

use glam::{Vec3A, Vec4};

use super::{
    islands::{FaceSets, above, normal},
    leaves::{Leaves, Sheet},
    place::Place,
    sight::{Grid, Lookup},
};
use crate::octree::{PROBE_SITES, Probe, ProbeAnchor, Region};

/// Islands look at each other from up to this share of the probe's cell above their faces.
const ISLAND_LIFT: f32 = 0.125;
/// Islands below this share of a cell's cross-section join any other that is not turned away.
const SCRAP: f32 = 1.0 / 16.0;
/// An island joins a group only if the cosine between their normals is above this…
const SAME_WAY: f32 = 0.75;
/// …or above this, if the island is a scrap.
const NOT_TURNED_AWAY: f32 = -0.1;
/// How many larger islands one tries to join.
const ATTEMPTS: usize = 6;

/// Faces that hang together along the surface.
#[derive(Clone, Copy)]
struct Island {
    /// The sum of the sites, weighted by area, and that of the areas. Later, the centroid and the area.
    moment: Vec4,
    /// The face nearest the centroid, in the low 32 bits. The high ones hold its squared distance, so `min` finds it.
    middle: u64,
    group: u32,
}

/// Faces that share a probe.
struct Group {
    area: f32,
    normal: Vec3A,
    /// A point in the open, above the middle of the group.
    lookout: Vec3A,
    /// The face that it was begun from.
    middle: u32,
    /// Each site holds the last face that began before its place in the area. The last slot takes the other faces.
    sites: [u32; PROBE_SITES + 1],
    passed: f32,
}

impl Group {
    /// Takes each of the group's faces in turn, and picks sites at even steps through their area.
    #[inline]
    fn offer(&mut self, face: usize, area: f32) {
        let next = (self.passed / self.area * PROBE_SITES as f32 + 0.5) as u8;
        self.sites[if area > 0.0 { usize::from(next).min(PROBE_SITES) } else { PROBE_SITES }] = face as u32;
        self.passed += area;
    }

    /// A site to which no face was offered lies within the face of the site before it.
    fn probe(&self) -> Probe {
        let mut face = self.middle;
        let sites = std::array::from_fn(|site| {
            face = if self.sites[site] == Probe::UNUSED { face } else { self.sites[site] };
            face
        });
        Probe { sites }
    }
}

/// Working memory.
#[derive(Default)]
pub struct Probes {
    grid: Grid,
    sets: FaceSets,
    islands: Vec<Island>,
    /// Keys that sort a cell's islands from the largest down: the inverted bits of the area, above the island's number.
    order: Vec<u64>,
    groups: Vec<Group>,
}

impl Probes {
    /// Gives a `region` that has these `leaves` its probes, and every face its own.
    pub fn assign(&mut self, leaves: &Leaves, place: &Place, region: &mut Region) {
        let Self { grid, sets, islands, order, groups } = self;
        let (level, sheets, lookup) =
            (place.levels.probe, &leaves.sheets[..], Lookup::new(leaves, place.size(), grid));
        sets.find(&leaves.list, sheets, &lookup, level);
        islands.clear();
        groups.clear();
        for cell in leaves.list.chunk_by(|a, b| a.code >> (3 * level) == b.code >> (3 * level)) {
            let first = islands.len();
            measure_islands(
                cell[0].surfels.start..cell[cell.len() - 1].surfels.end,
                sheets,
                &mut sets.0,
                islands,
            );
            order.clear();
            order.extend(
                (first..islands.len()).map(|at| u64::from(!islands[at].moment.w.to_bits()) << 32 | at as u64),
            );
            order.sort_unstable();
            let first_group = groups.len();
            for &key in &*order {
                let island = &mut islands[key as u32 as usize];
                island.group =
                    join_group(island, (groups, first_group), (sheets, &lookup), (1 << level) as f32);
            }
        }
        let surfels = sheets.iter().zip(sets.0.as_chunks::<2>().0).zip(&mut region.faces);
        for (surfel, ((sheet, island), faces)) in surfels.enumerate() {
            for side in 0..2 {
                let group = islands[island[side] as usize].group;
                faces[side].probe |= group;
                groups[group as usize].offer(2 * surfel + side, sheet.measured_area(side));
            }
        }
        let anchor = |group: &Group| ProbeAnchor {
            position: place.to_lattice(group.lookout.as_dvec3()),
            normal: group.normal.into(),
        };
        region.probes = groups.iter().map(Group::probe).collect();
        region.anchors = groups.iter().map(anchor).collect();
    }
}

/// Appends the islands that these `surfels` make. In `sets`, each of their faces then names its island.
fn measure_islands(surfels: Range<usize>, sheets: &[Sheet], sets: &mut [u32], islands: &mut Vec<Island>) {
    let first = islands.len();
    for surfel in surfels.clone() {
        let (sheet, site) = (&sheets[surfel], sheets[surfel].site.extend(1.0));
        for side in 0..2 {
            let (face, earlier) = (2 * surfel + side, sets[2 * surfel + side] as usize);
            if earlier == face {
                sets[face] = islands.len() as u32;
                islands.push(Island { moment: Vec4::ZERO, middle: u64::MAX << 32 | face as u64, group: 0 });
            }
            sets[face] = sets[earlier];
            islands[sets[face] as usize].moment += site * sheet.measured_area(side);
        }
    }
    islands[first..].iter_mut().for_each(|island| island.moment /= Vec3A::splat(island.moment.w).extend(1.0));
    for surfel in surfels {
        let sheet = &sheets[surfel];
        for side in (0..2).filter(|&side| sheet.crevices[side] == 0) {
            let island = &mut islands[sets[2 * surfel + side] as usize];
            let distance = sheet.site.distance_squared(Vec3A::from_vec4(island.moment));
            island.middle =
                island.middle.min(u64::from(distance.to_bits()) << 32 | (2 * surfel + side) as u64);
        }
    }
}

/// Puts an island into a group of its cell, which is `size` leaves wide and has those from the `first` on. Gives that
/// group's number.
fn join_group(
    island: &Island,
    (groups, first): (&mut Vec<Group>, usize),
    (sheets, lookup): (&[Sheet], &Lookup),
    size: f32,
) -> u32 {
    let (middle, area) = (island.middle as u32 as usize, island.moment.w);
    let (foot, head) = (above(sheets, middle, 0.0), above(sheets, middle, 2.0 * size * ISLAND_LIFT));
    // Nothing is known of the neighbouring regions, so the lookout stays out of them.
    let head = head.clamp(Vec3A::ZERO, Vec3A::splat(lookup.size as f32));
    let lookout = foot.lerp(head, 0.5 * lookup.free_share(foot, head, Some(middle / 2)));
    let (normal, least_cosine) =
        (normal(sheets, middle), if area < SCRAP * size * size { NOT_TURNED_AWAY } else { SAME_WAY });
    let alike = (first..groups.len()).filter(|&group| groups[group].normal.dot(normal) > least_cosine);
    let in_sight = |&group: &usize| lookup.free_share(lookout, groups[group].lookout, None) >= 1.0;
    let number = alike.take(ATTEMPTS).find(in_sight).unwrap_or(groups.len());
    let (middle, sites) = (middle as u32, [Probe::UNUSED; _]);
    match groups.get_mut(number) {
        Some(group) => group.area += area,
        None => groups.push(Group { area, normal, lookout, middle, sites, passed: 0.0 }),
    }
    number as u32
}
