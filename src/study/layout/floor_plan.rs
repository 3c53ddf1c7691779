//! Finds the rooms at one height, on a fine lattice.
//!
//! A wall is what crosses the height of a door's lintel, or has a sill and a lintel as an unglazed window does. So
//! open doors part rooms, and furniture does not. A room is what is roofed and mostly bounded by walls.

use glam::{DVec2, Vec3Swizzles};

use super::{
    faces::{Cut, Face, faces},
    lattice::{Lattice, extent},
};
use crate::scene::Scene;

/// A surface within this of the plane lies under it. Coordinates in single precision are nearer than that.
pub const TOLERANCE: f64 = 1e-3;
/// A cell's side, unless there would be more than `MOST_CELLS`.
pub const FINEST_CELL: f64 = 0.05;
const MOST_CELLS: f64 = 4e6;
/// Heights over the floor: above a skirting and under a sill, through a window, and above a door.
const LOW: f64 = 0.2;
const EYE: f64 = 1.5;
const HEAD: f64 = 2.25;
/// A window's lintel is sought in so many steps above that.
const LINTEL_STEPS: u8 = 10;
const LINTEL_STEP: f64 = 0.12;
/// Walls bound at least this share of a room.
const ENCLOSED: f64 = 2.0 / 3.0;
/// What is narrower on average is the inside of a wall.
const NARROWEST_ROOM: f64 = 0.5;

const SIDES: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const BLOCK: [[i32; 2]; 9] = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

/// What is in a cell, and what is over it.
#[derive(Clone, Copy, Default)]
struct Cell {
    at_plane: bool,
    at_low: bool,
    at_head: bool,
    near_lintel: bool,
    near_opaque_at_eye: bool,
    is_wall: bool,
    is_roofed: bool,
    has_skylight: bool,
}

/// A piece of a wall, at most half a cell long.
#[derive(Clone, Copy)]
pub struct Piece {
    pub ends: [DVec2; 2],
    /// From one end of the whole cut to the other. It is zero where only the roof ends.
    pub whole: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Room,
    /// Under a canopy, say.
    Open,
    /// Inside a wall, a column or a block.
    Solid,
}

/// Roofed cells that no wall parts.
pub struct Region {
    pub kind: Kind,
    pub cells: Vec<usize>,
    pub border: Vec<Piece>,
}

/// What is known about a region's border.
#[derive(Clone, Copy, Default)]
struct Evidence {
    /// Counts of cells' sides.
    closed: usize,
    open: usize,
    windows: usize,
    /// Counts of the pieces of wall that turn their fronts to it, and their backs.
    fronts: usize,
    backs: usize,
}

pub struct FloorPlan {
    pub lattice: Lattice,
    /// The Y of the floor, and that which furniture stays under.
    pub floor: f64,
    pub head: f64,
    pub regions: Vec<Region>,
    /// Each cell's place in `regions`.
    labels: Vec<Option<u32>>,
    pub walls: Vec<Piece>,
}

/// The value that this share of the finite ones lie under.
fn centile(values: impl Iterator<Item = f32>, share: f64) -> Option<f64> {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    let place = (values.len() as f64 * share) as usize;
    (!values.is_empty()).then(|| f64::from(*values.select_nth_unstable_by(place, f32::total_cmp).1))
}

impl FloorPlan {
    /// The lattice that it would have over these bounds.
    pub fn lattice([min, max]: [DVec2; 2]) -> Lattice {
        let size = (max - min).max(DVec2::ZERO);
        let side = (size.element_product() / MOST_CELLS)
            .sqrt()
            .max(size.max_element() / MOST_CELLS.sqrt() / 8.0)
            .max(FINEST_CELL);
        // An odd border keeps walls at round coordinates off the cells' edges and middles.
        let corner = min.min(max + size) - 2.318 * side;
        Lattice { axis: DVec2::X, corner, cell: DVec2::splat(side), counts: (size / side).as_uvec2() + 6 }
    }

    pub fn new(scene: &Scene, height: f64, lattice: Lattice) -> Self {
        let mut cells = vec![Cell::default(); lattice.cell_count()];
        let [floor, head] = find_roofs(scene, height, &lattice, &mut cells);
        let cuts = mark_walls(scene, [floor, height, head], &lattice, &mut cells);
        let (groups, labels) =
            flood(&lattice, &SIDES, |index| cells[index].is_roofed && !cells[index].is_wall);
        let regions =
            groups.into_iter().map(|cells| Region { kind: Kind::Open, cells, border: Vec::new() }).collect();
        let mut plan = Self { lattice, floor, head, regions, labels, walls: Vec::new() };
        let evidence = plan.trace_borders(&cells, &cuts);
        plan.classify(scene, &evidence);
        plan
    }

    /// The place in `regions` of the one that holds a point.
    pub fn region_at(&self, point: DVec2) -> Option<usize> {
        Some(self.labels[self.lattice.at(point)?]? as usize)
    }

    fn trace_borders(&mut self, cells: &[Cell], cuts: &[Cut]) -> Vec<Evidence> {
        let (lattice, mut evidence) = (self.lattice, vec![Evidence::default(); self.regions.len()]);
        for (region, found) in self.regions.iter_mut().zip(&mut evidence) {
            for &index in &region.cells {
                found.windows += usize::from(cells[index].has_skylight);
                for side in SIDES {
                    let Some(other) = lattice.beside(index, side) else {
                        found.open += 1;
                        continue;
                    };
                    if cells[other].is_wall {
                        found.closed += 1;
                        found.windows += usize::from(!cells[other].near_opaque_at_eye);
                    } else if !cells[other].is_roofed {
                        // A sloping roof comes down through the plane.
                        *if cells[other].at_plane || cells[index].at_plane {
                            &mut found.closed
                        } else {
                            &mut found.open
                        } += 1;
                        region.border.push(Piece { ends: [lattice.center(other); 2], whole: DVec2::ZERO });
                    }
                }
            }
        }
        for cut in cuts {
            for (index, piece) in pieces(&lattice, cut).filter(|(index, _)| cells[*index].is_wall) {
                let mut beside: Vec<_> =
                    BLOCK.iter().filter_map(|&step| self.labels[lattice.beside(index, step)?]).collect();
                beside.sort_unstable();
                beside.dedup();
                beside.into_iter().for_each(|label| self.regions[label as usize].border.push(piece));
                let facing =
                    |side: f64| self.region_at(piece.ends[0] + cut.normal * (2.0 * side * lattice.cell.x));
                facing(1.0).into_iter().for_each(|region| evidence[region].fronts += 1);
                facing(-1.0).into_iter().for_each(|region| evidence[region].backs += 1);
                self.walls.push(piece);
            }
        }
        evidence
    }

    /// Some programs turn a room's faces outward, so a box is solid only if nothing else speaks for a room: no
    /// window, no lamp in it, and more of the model around it.
    fn classify(&mut self, scene: &Scene, evidence: &[Evidence]) {
        let lamps = scene.lights.iter().filter(|(_, light)| light.is_lamp());
        let lit: Vec<_> = lamps.filter_map(|(_, lamp)| self.region_at(lamp.position.xz())).collect();
        let (lattice, whole) = (self.lattice, scene.subject_bounds().size().xz().element_product());
        for (place, (region, found)) in self.regions.iter_mut().zip(evidence).enumerate() {
            let perimeter = (found.closed + found.open) as f64;
            let width = 2.0 * region.cells.len() as f64 / perimeter * lattice.cell.x;
            let [min, max] = extent(region.cells.iter().map(|&index| lattice.center(index)));
            let is_sealed = (found.windows as f64) * lattice.cell.x < NARROWEST_ROOM;
            let is_block = found.backs > 4 * found.fronts
                && is_sealed
                && !lit.contains(&place)
                && (max - min).element_product() < 0.5 * whole;
            region.kind = match found.closed as f64 >= ENCLOSED * perimeter {
                false => Kind::Open,
                true if width < NARROWEST_ROOM || is_block => Kind::Solid,
                true => Kind::Room,
            };
        }
    }
}

/// Marks the cells that have something over them. It gives the Y of the floor, and of the heads of doors.
fn find_roofs(scene: &Scene, height: f64, lattice: &Lattice, cells: &mut [Cell]) -> [f64; 2] {
    /// A floor is no further under a work plane.
    const DEEPEST: f64 = 1.5;
    let mut gaps = vec![[f32::NEG_INFINITY, f32::INFINITY]; cells.len()];
    for face in faces(scene, height - DEEPEST..=f64::INFINITY) {
        for (index, y) in lattice.across(face.corners) {
            let ([below, above], rise) = (&mut gaps[index], (y - height) as f32);
            if y <= height + TOLERANCE {
                *below = below.max(rise);
            } else if rise < *above {
                *above = rise;
                (cells[index].is_roofed, cells[index].has_skylight) = (true, face.is_clear);
            }
        }
    }
    /// What is nearer under the plane than this is furniture, unless there is little else.
    const DESK: f32 = -0.3;
    let under_roofs = || gaps.iter().filter(|[_, above]| above.is_finite()).map(|gap| gap[0]);
    let lies_on_floor = centile(under_roofs(), 0.25).is_some_and(|drop| drop > DESK.into());
    let floors = under_roofs().filter(|&drop| lies_on_floor || drop <= DESK);
    let floor = height + centile(floors, 0.5).unwrap_or(-DEEPEST).max(-DEEPEST);
    let ceiling = height + centile(gaps.iter().map(|gap| gap[1]), 0.75).unwrap_or(f64::INFINITY);
    [floor, (floor + HEAD).min(ceiling - 0.05 * (ceiling - floor).min(HEAD)).max(height + TOLERANCE)]
}

/// Marks the cells that are walls. It gives the cuts that walls may be made of.
fn mark_walls(
    scene: &Scene,
    [floor, height, head]: [f64; 3],
    lattice: &Lattice,
    cells: &mut [Cell],
) -> Vec<Cut> {
    let lintels = || (0..=LINTEL_STEPS).map(|step| head + LINTEL_STEP * f64::from(step));
    let mut cuts = Vec::new();
    for face in faces(scene, floor..=head + LINTEL_STEP * f64::from(LINTEL_STEPS)) {
        let mut mark = |level: f64, steps: &[[i32; 2]], set: fn(&mut Cell)| {
            let cut = face.cut(level)?;
            let marked = pieces(lattice, &cut)
                .flat_map(|(index, _)| steps.iter().filter_map(move |&step| lattice.beside(index, step)));
            marked.for_each(|index| set(&mut cells[index]));
            Some(cut)
        };
        mark(height + TOLERANCE, &BLOCK[..1], |cell| cell.at_plane = true);
        if Face::is_upright(&face) {
            cuts.extend(mark(floor + LOW, &BLOCK[..1], |cell| cell.at_low = true));
            cuts.extend(mark(head, &BLOCK[..1], |cell| cell.at_head = true));
            lintels().for_each(|level| _ = mark(level, &BLOCK, |cell| cell.near_lintel = true));
            if !face.is_clear {
                mark((floor + EYE).min(head), &BLOCK, |cell| cell.near_opaque_at_eye = true);
            }
        }
    }
    // A lamp that hangs down is no wall, and nor is a desk under a beam.
    let (groups, _) = flood(lattice, &BLOCK, |index| {
        cells[index].at_head || cells[index].at_low && cells[index].near_lintel
    });
    for group in groups {
        let stands = group.iter().any(|&index| cells[index].at_head && cells[index].at_plane);
        group.into_iter().for_each(|index| cells[index].is_wall = stands);
    }
    cuts
}

/// The pieces of a cut that lie on the lattice, each with its cell. Successive cells touch.
fn pieces(lattice: &Lattice, cut: &Cut) -> impl Iterator<Item = (usize, Piece)> + use<> {
    let (lattice, [from, to]) = (*lattice, cut.ends);
    let count = (2.0 * from.distance(to) / lattice.cell.x).ceil().clamp(1.0, 1e6);
    (0..=count as u32).filter_map(move |step| {
        let at = |offset: f64| from.lerp(to, ((f64::from(step) + offset) / count).clamp(0.0, 1.0));
        Some((lattice.at(at(0.0))?, Piece { ends: [at(-0.5), at(0.5)], whole: to - from }))
    })
}

/// The groups of wanted cells that these steps join, and each cell's group.
fn flood(
    lattice: &Lattice,
    steps: &[[i32; 2]],
    is_wanted: impl Fn(usize) -> bool,
) -> (Vec<Vec<usize>>, Vec<Option<u32>>) {
    let (mut groups, mut labels) = (Vec::new(), vec![None; lattice.cell_count()]);
    for start in (0..labels.len()).filter(|&index| is_wanted(index)) {
        if labels[start].is_some() {
            continue;
        }
        let (label, mut group, mut next) = (Some(groups.len() as u32), vec![start], 0);
        labels[start] = label;
        while let Some(&index) = group.get(next) {
            for other in steps.iter().filter_map(|&step| lattice.beside(index, step)) {
                if labels[other].is_none() && is_wanted(other) {
                    labels[other] = label;
                    group.push(other);
                }
            }
            next += 1;
        }
        groups.push(group);
    }
    (groups, labels)
}
