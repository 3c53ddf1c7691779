//! A level plane, and the grids of sensors that it gives in a scene.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    faces::{Cut, faces},
    floor_plan::{FINEST_CELL, FloorPlan, Kind, Region, TOLERANCE},
    grid::{Furnishing, Grid},
    lattice::{Lattice, along, extent},
};
use crate::{
    gi::Sensor,
    scene::{Bounds, Scene},
};

const MOST_CELLS: f64 = 1e6;
/// With coarser cells than this, a floor plan misses doors and narrow rooms.
const COARSEST_CELL: f64 = 0.25;
/// Walls are sought this far around a chosen room or area.
const REACH: f64 = 100.0;
/// A floor may run on under the walls.
const OVERLAP: f64 = 0.4;

/// Lengths are in the scene's metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkPlane {
    /// Its Y. Without one, there is no plane.
    pub height: Option<f32>,
    /// Between sensors, in metres. Without one, it follows each room's size.
    pub spacing: Option<f32>,
    /// Sensors keep this far from walls.
    pub margin: f32,
    /// The X and Z of two opposite corners.
    pub area: Option<[f32; 4]>,
    /// A point in the one room that is wanted, in the first model's own coordinates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub room: Option<DVec3>,
}

impl Default for WorkPlane {
    fn default() -> Self {
        Self { height: None, spacing: None, margin: 0.5, area: None, room: None }
    }
}

/// Why a work plane has no sensors.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlaneError {
    /// It would have this many cells.
    #[error("the grid would have {0:.0} cells, and the most is {MOST_CELLS}; widen its spacing")]
    TooFine(f64),
    /// No cell is free.
    #[error("the grid has no place for a sensor; check its height and area, or lower its margin")]
    Empty,
    /// It misses the model.
    #[error("the plane at {height} m is far from the model, which reaches from {bottom:.2} m to {top:.2} m")]
    Astray {
        /// The plane's Y.
        height: f64,
        /// The model's least Y.
        bottom: f64,
        /// Its greatest.
        top: f64,
    },
    /// The chosen point is in no room.
    #[error("the point that chooses a room lies in none at this height")]
    NoRoom,
    /// The walls span this many metres.
    #[error(
        "the walls span {0:.0} m, which is too far to find every room; choose one with --room, or give --grid-area"
    )]
    TooWide(f64),
}

/// A work plane in a scene.
#[derive(Clone, Debug)]
pub struct Layout {
    /// One for each room, from the largest. With an area, or with no rooms, there is only one.
    pub grids: Vec<Grid>,
    /// Where any surface crosses the plane.
    pub furniture: Vec<Cut>,
    /// Where upright surfaces cross the height of doors' lintels, which furniture stays under.
    pub walls: Vec<Cut>,
}

impl Layout {
    /// In world space, room by room.
    pub fn sensors(&self) -> Vec<Sensor> {
        self.grids.iter().flat_map(Grid::sensors).collect()
    }

    /// The least and the greatest X and Z of all its rooms.
    pub fn bounds(&self) -> [DVec2; 2] {
        extent(self.grids.iter().flat_map(|grid| grid.bounds))
    }
}

/// The number that was typed, rather than its nearest in single precision.
fn typed(length: f32) -> f64 {
    length.to_string().parse().unwrap_or(length.into())
}

impl WorkPlane {
    /// With no area given, it fills the rooms, or if there are none, the whole scene.
    pub fn lay_out(&self, scene: &Scene, world_from_model: &DAffine3) -> Result<Layout, PlaneError> {
        let (height, bounds) = (typed(self.height.ok_or(PlaneError::Empty)?), scene.subject_bounds());
        if bounds.is_empty() {
            return Err(PlaneError::Empty);
        } else if (height - bounds.center().y).abs() > 2.0 * bounds.size().max_element() {
            return Err(PlaneError::Astray { height, bottom: bounds.min.y, top: bounds.max.y });
        }
        let area =
            self.area.map(|area| extent(area.map(typed).as_chunks().0.iter().map(|&corner| corner.into())));
        let chosen =
            self.room.filter(|_| area.is_none()).map(|point| world_from_model.transform_point3(point).xz());
        let plan = FloorPlan::new(
            scene,
            height,
            plan_lattice(scene, height, area.or(chosen.map(|point| [point; 2])))?,
        );
        let faces: Vec<_> = faces(scene, height - TOLERANCE..=plan.head).collect();
        let cuts: Vec<_> = faces.iter().filter_map(|face| face.cut(height + TOLERANCE)).collect();
        let walls =
            faces.iter().filter(|face| face.is_upright()).filter_map(|face| face.cut(plan.head)).collect();
        let furnish = |lattices: &[Lattice]| Furnishing::of(lattices, [height, plan.head], &faces, &cuts);

        let mut rooms: Vec<_> =
            plan.regions.iter().enumerate().filter(|(_, region)| region.kind == Kind::Room).collect();
        rooms.sort_by_key(|(_, region)| std::cmp::Reverse(region.cells.len()));
        let wanted = chosen.map(|point| nearest_room(&plan, point).ok_or(PlaneError::NoRoom)).transpose()?;
        let (mut grids, margin) = (Vec::new(), typed(self.margin));
        if area.is_some() || rooms.is_empty() {
            let bounds = area.unwrap_or([bounds.min.xz(), bounds.max.xz()]);
            let is_open =
                |point| plan.region_at(point).is_none_or(|region| plan.regions[region].kind != Kind::Solid);
            if let Some(lattice) = self.lattice(DVec2::X, bounds)? {
                let cells = furnish(&[lattice])[0].free_cells(&plan.walls, margin, is_open);
                grids.push(Grid { name: "Work plane".into(), lattice, cells, bounds });
            }
        } else {
            let (mut laid, mut lattices) = (Vec::new(), Vec::new());
            for (&(place, region), number) in
                rooms.iter().zip(1..).filter(|((place, _), _)| wanted.is_none_or(|own| own == *place))
            {
                let (axis, [min, max]) = frame(&plan.lattice, region);
                let Some(lattice) = self.lattice(axis, [min + margin, max - margin])? else { continue };
                laid.push((place, region, number, lattice));
                lattices.push(lattice);
            }
            let floors = named_floors(scene, plan.floor);
            for ((place, region, number, lattice), furnishing) in laid.into_iter().zip(furnish(&lattices)) {
                let cells = furnishing
                    .free_cells(&region.border, margin, |point| plan.region_at(point) == Some(place));
                let bounds = extent(region.border.iter().flat_map(|piece| piece.ends));
                grids.push(Grid { name: room_name(&floors, number, bounds), lattice, cells, bounds });
            }
        }
        grids.retain(|grid| !grid.cells.is_empty());
        if grids.is_empty() { Err(PlaneError::Empty) } else { Ok(Layout { grids, furniture: cuts, walls }) }
    }

    /// Cells that fill a rectangle, if it is not empty. With a spacing they are square, and centred on it.
    fn lattice(&self, axis: DVec2, [min, max]: [DVec2; 2]) -> Result<Option<Lattice>, PlaneError> {
        let size = max - min;
        if size.min_element() < TOLERANCE {
            return Ok(None);
        }
        // The tolerance decides a size that is a whole number of steps, or a whole number and a half.
        let counts = match self.spacing.map(typed) {
            Some(spacing) => ((size - TOLERANCE) / spacing).round(),
            None => ((size - TOLERANCE) / usual_spacing(size)).ceil(),
        };
        let counts = counts.max(DVec2::ONE);
        if counts.element_product() > MOST_CELLS {
            return Err(PlaneError::TooFine(counts.element_product()));
        }
        let cell = self.spacing.map_or(size / counts, |spacing| DVec2::splat(typed(spacing)));
        Ok(Some(Lattice { axis, corner: 0.5 * (min + max - cell * counts), cell, counts: counts.as_uvec2() }))
    }
}

/// EN 17037 lets the spacing grow as 5^log₁₀ d, for the longer side d, or the shorter if that is under half as long.
/// The factor is that of EN 12464-1, which is finer than EN 17037's 0.5, so that the grid serves both.
fn usual_spacing(size: DVec2) -> f64 {
    let is_long = size.max_element() > 2.0 * size.min_element() - TOLERANCE;
    let side = if is_long { size.min_element() } else { size.max_element() };
    (0.2 * 5_f64.powf(side.max(1.0).log10())).min(10.0)
}

/// It spans the walls that cross the plane, or those around the `focus`.
fn plan_lattice(scene: &Scene, height: f64, focus: Option<[DVec2; 2]>) -> Result<Lattice, PlaneError> {
    let cuts = faces(scene, height..=height + TOLERANCE).filter_map(|face| face.cut(height + TOLERANCE));
    let [min, max] =
        Some(extent(cuts.flat_map(|cut| cut.ends))).filter(|[min, _]| min.is_finite()).unwrap_or_default();
    match (FloorPlan::lattice([min, max]), focus) {
        (whole, Some([from, to])) if whole.cell.x > FINEST_CELL => {
            Ok(FloorPlan::lattice([min.max(from - REACH), max.min(to + REACH)]))
        }
        (whole, _) if whole.cell.x > COARSEST_CELL => Err(PlaneError::TooWide((max - min).max_element())),
        (whole, _) => Ok(whole),
    }
}

/// The point may lie on the face of a wall.
fn nearest_room(plan: &FloorPlan, point: DVec2) -> Option<usize> {
    let steps = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    let around = steps.into_iter().filter_map(|step| plan.region_at(point + 2.0 * step * plan.lattice.cell));
    around.into_iter().find(|&region| plan.regions[region].kind == Kind::Room)
}

/// The direction of a room's longest wall, within 45° of X, and the room's extent along and across that.
fn frame(lattice: &Lattice, room: &Region) -> (DVec2, [DVec2; 2]) {
    const PARALLEL: f64 = 0.01;
    let longest =
        room.border.iter().map(|piece| piece.whole).max_by(|a, b| a.length().total_cmp(&b.length()));
    let way = longest.unwrap_or_default().normalize_or(DVec2::X);
    let axis = [way.perp(), -way, -way.perp()]
        .into_iter()
        .fold(way, |best, other| if other.x > best.x { other } else { best });
    let inner = extent(room.cells.iter().map(|&index| along(axis, lattice.center(index))));
    // Each side moves out from the cells to the wall's own face, or to where the roof ends.
    let side = |cells: DVec2, outward: f64| {
        DVec2::from([0, 1].map(|across| {
            let parallel = room
                .border
                .iter()
                .filter(|piece| along(axis, piece.whole)[across].abs() < PARALLEL * piece.whole.length());
            let gaps = parallel.map(|piece| outward * (along(axis, piece.ends[0]) - cells)[across]);
            let gap = gaps.filter(|gap| (0.0..3.0 * lattice.cell.x).contains(gap)).reduce(f64::min);
            cells[across] + outward * gap.unwrap_or(0.5 * lattice.cell.x)
        }))
    };
    (axis, [side(inner[0], -1.0), side(inner[1], 1.0)])
}

/// The objects that have a name, and whose tops are at the Y of the `floor`.
fn named_floors(scene: &Scene, floor: f64) -> Vec<(&str, Bounds)> {
    let objects = scene.subject().map(|drawable| (drawable.object.name.as_str(), drawable.bounds()));
    objects
        .filter(|(name, bounds)| !name.is_empty() && (bounds.max.y - floor).abs() < 0.5 * OVERLAP)
        .collect()
}

/// Its number, and the name of its floor if that is an object of its own.
fn room_name(floors: &[(&str, Bounds)], number: usize, [min, max]: [DVec2; 2]) -> String {
    let own = floors.iter().find(|(_, bounds)| {
        bounds.min.xz().abs_diff_eq(min, OVERLAP) && bounds.max.xz().abs_diff_eq(max, OVERLAP)
    });
    own.map_or_else(|| format!("Room {number}"), |(name, _)| format!("Room {number}, {name}"))
}
