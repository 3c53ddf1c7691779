//! A level grid of sensors that fills the rooms at one height.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    gi::Sensor,
    scene::{Bounds, Scene},
};

/// With no spacing given, the longer side has at least this many cells.
const CELLS_ALONG: f64 = 16.0;
const MOST_CELLS: f64 = 1e6;

/// Lengths are in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkPlane {
    /// Its Y. Without one, there is no plane.
    pub height: Option<f32>,
    pub spacing: Option<f32>,
    /// Sensors keep this far from whatever crosses the plane.
    pub margin: f32,
    /// The X and Z of two opposite corners.
    pub area: Option<[f32; 4]>,
}

impl Default for WorkPlane {
    fn default() -> Self {
        Self { height: None, spacing: None, margin: 0.2, area: None }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlaneError {
    #[error("the grid would have {0:.0} cells, and the most is {MOST_CELLS}; widen its spacing")]
    TooFine(f64),
    #[error("the grid has no place for a sensor; check its height and area, or lower its margin")]
    Empty,
}

/// A work plane in a scene. Its two axes are X and Z.
#[derive(Clone, Debug)]
pub struct Grid {
    pub height: f64,
    pub corner: DVec2,
    pub cell: DVec2,
    pub counts: UVec2,
    /// Those that have a sensor in their middle, row by row.
    pub cells: Vec<UVec2>,
    /// Where surfaces cross the plane.
    pub walls: Vec<[DVec2; 2]>,
}

/// Those of the copies that reach up to `height`.
fn triangles_reaching(scene: &Scene, height: f64) -> impl Iterator<Item = [DVec3; 3]> {
    scene.subject().flat_map(move |drawable| {
        let mesh = drawable.mesh;
        let places = drawable
            .object
            .transforms
            .iter()
            .filter(move |place| mesh.bounds().transformed(place).max.y > height);
        places.flat_map(move |place| {
            let corner = move |i: u32| place.transform_point3(mesh.positions()[i as usize].as_dvec3());
            mesh.triangles().iter().map(move |triangle| triangle.map(corner))
        })
    })
}

fn section([a, b, c]: [DVec3; 3], height: f64) -> Option<[DVec2; 2]> {
    let crossing =
        [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| (from.y > height) != (to.y > height));
    let mut points = crossing.map(|[from, to]| from.lerp(to, (height - from.y) / (to.y - from.y)).xz());
    Some([points.next()?, points.next()?])
}

impl WorkPlane {
    /// With no area given, it spans the walls, and keeps under the roof if there is one.
    pub fn lay_out(&self, scene: &Scene) -> Result<Grid, PlaneError> {
        let (height, margin) = (f64::from(self.height.ok_or(PlaneError::Empty)?), f64::from(self.margin));
        let walls: Vec<_> =
            triangles_reaching(scene, height).filter_map(|corners| section(corners, height)).collect();
        let around =
            |points: &[DVec2]| Bounds::around(points.iter().map(|point| DVec3::new(point.x, 0.0, point.y)));
        if let Some([x0, z0, x1, z1]) = self.area.map(|area| area.map(f64::from)) {
            return self.fill(around(&[DVec2::new(x0, z0), DVec2::new(x1, z1)]), walls, None);
        }
        let Bounds { min, max } = around(walls.as_flattened());
        let inside =
            Bounds { min: min + DVec3::new(margin, 0.0, margin), max: max - DVec3::new(margin, 0.0, margin) };
        match self.fill(inside, walls.clone(), Some(scene)) {
            Err(PlaneError::Empty) => self.fill(scene.subject_bounds(), walls, None),
            indoors => indoors,
        }
    }

    /// With a scene, only the cells that have some of it above them are kept.
    fn fill(&self, area: Bounds, walls: Vec<[DVec2; 2]>, roofs: Option<&Scene>) -> Result<Grid, PlaneError> {
        let (height, margin, size) =
            (f64::from(self.height.unwrap_or(0.0)), f64::from(self.margin), area.size().xz());
        if area.is_empty() || size.max_element() <= 0.0 {
            return Err(PlaneError::Empty);
        }
        let spacing = self.spacing.map_or(size.max_element() / CELLS_ALONG, f64::from);
        let counts = (size / spacing).round().max(DVec2::ONE);
        if counts.element_product() > MOST_CELLS {
            return Err(PlaneError::TooFine(counts.element_product()));
        }
        let corner = area.center().xz() - 0.5 * spacing * counts;
        let mut grid = Grid {
            height,
            corner,
            cell: DVec2::splat(spacing),
            counts: counts.as_uvec2(),
            cells: Vec::new(),
            walls,
        };
        let mut is_kept = vec![roofs.is_none(); counts.element_product() as usize];
        let index = |cell: UVec2| (cell.y * grid.counts.x + cell.x) as usize;
        let above = roofs.into_iter().flat_map(|scene| triangles_reaching(scene, height));
        for [a, b, c] in above
            .filter(|corners| corners.iter().all(|corner| corner.y > height))
            .map(|corners| corners.map(|corner| corner.xz()))
        {
            let turn = (b - a).perp_dot(c - a);
            for cell in grid.cells_within(a.min(b).min(c), a.max(b).max(c)).filter(|_| turn != 0.0) {
                let point = grid.center(cell);
                is_kept[index(cell)] |= [[a, b], [b, c], [c, a]]
                    .iter()
                    .all(|&[from, to]| (to - from).perp_dot(point - from) / turn > -1e-9);
            }
        }
        for &[from, to] in &grid.walls {
            for cell in grid.cells_within(from.min(to) - margin, from.max(to) + margin) {
                let (offset, along) = (grid.center(cell) - from, to - from);
                let share =
                    (offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
                is_kept[index(cell)] &= offset.distance(along * share) >= margin;
            }
        }
        let cells: Vec<_> = grid
            .cells_within(DVec2::NEG_INFINITY, DVec2::INFINITY)
            .filter(|&cell| is_kept[index(cell)])
            .collect();
        grid.cells = cells;
        if grid.cells.is_empty() { Err(PlaneError::Empty) } else { Ok(grid) }
    }
}

impl Grid {
    pub fn center(&self, cell: UVec2) -> DVec2 {
        self.corner + (cell.as_dvec2() + 0.5) * self.cell
    }

    /// The cells whose middles lie between two corners.
    fn cells_within(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = UVec2> + use<> {
        let [first, last] = [min, max].map(|corner| (corner - self.corner) / self.cell - 0.5);
        let (first, end) = (first.ceil().as_uvec2(), (last.floor() + 1.0).as_uvec2().min(self.counts));
        (first.y..end.y).flat_map(move |z| (first.x..end.x).map(move |x| UVec2::new(x, z)))
    }

    /// In the order of its cells, facing up.
    pub fn sensors(&self) -> Vec<Sensor> {
        let sensor = |at: DVec2| Sensor { position: DVec3::new(at.x, self.height, at.y), direction: Vec3::Y };
        self.cells.iter().map(|&cell| sensor(self.center(cell))).collect()
    }
}
