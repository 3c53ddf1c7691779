//! The sensors of one room or area.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::{
    faces::{Cut, Face},
    floor_plan::{Piece, TOLERANCE},
    lattice::{Lattice, extent, touching},
};
use crate::gi::Sensor;

/// A sensor keeps this far from the side of any furniture, so that it is plainly outside.
const CLEARANCE: f64 = 0.02;
/// A face whose normal's Y is less than this, and whose area is at least `ROOF_AREA`, is a pitched roof and not furniture.
const PITCHED: f64 = 0.97;
const ROOF_AREA: f64 = 1.0;

/// One room's sensors.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The room's.
    pub name: String,
    pub(crate) lattice: Lattice,
    /// Those of the lattice's cells that have a sensor in their middle, each with its Y.
    pub cells: Vec<(usize, f64)>,
    /// The least and the greatest X and Z of the room.
    pub bounds: [DVec2; 2],
}

/// What stands at and over one lattice's part of a plane.
pub struct Furnishing<'a> {
    lattice: Lattice,
    height: f64,
    /// The Y that furniture stays under.
    head: f64,
    faces: Vec<&'a Face>,
    cuts: Vec<&'a Cut>,
}

impl<'a> Furnishing<'a> {
    /// One for each of the `lattices`, from one walk through a storey's `faces` and `cuts`.
    pub fn of(
        lattices: &[Lattice],
        [height, head]: [f64; 2],
        faces: &'a [Face],
        cuts: &'a [Cut],
    ) -> Vec<Self> {
        let area = |lattice: &Lattice| {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
            let [min, max] = extent(corners.map(|corner| lattice.point(corner * lattice.counts.as_dvec2())));
            [min - CLEARANCE, max + CLEARANCE]
        };
        let areas: Vec<_> = lattices.iter().map(area).collect();
        let faces = touching(&areas, faces, |face| face.corners.map(|corner| corner.xz()));
        let nearby = faces.into_iter().zip(touching(&areas, cuts, |cut| cut.ends));
        lattices
            .iter()
            .zip(nearby)
            .map(|(&lattice, (faces, cuts))| Self { lattice, height, head, faces, cuts })
            .collect()
    }

    /// The cells that are wanted, keep the `margin` from `walls`, and lie neither in nor under furniture. A sensor on
    /// a desk that is as high as the plane lies on top of it.
    pub fn free_cells(
        &self,
        walls: &[Piece],
        margin: f64,
        is_wanted: impl Fn(DVec2) -> bool,
    ) -> Vec<(usize, f64)> {
        let lattice = &self.lattice;
        let mut heights: Vec<_> = (0..lattice.cell_count())
            .map(|index| is_wanted(lattice.center(index)).then_some(self.height))
            .collect();
        let near_walls = walls.iter().flat_map(|wall| lattice.near(wall.ends, margin - TOLERANCE));
        near_walls
            .chain(self.cuts.iter().flat_map(|cut| lattice.near(cut.ends, CLEARANCE)))
            .for_each(|index| heights[index] = None);
        for face in self.faces.iter().filter(|face| face.normal.y.abs() > PITCHED || face.area() < ROOF_AREA)
        {
            for (index, y) in lattice.across(face.corners).filter(|&(_, y)| y < self.head) {
                heights[index] =
                    heights[index].filter(|_| y <= self.height + TOLERANCE).map(|own| own.max(y));
            }
        }
        heights.into_iter().enumerate().filter_map(|(index, height)| Some((index, height?))).collect()
    }
}

impl Grid {
    /// In the order of its cells, facing up.
    pub fn sensors(&self) -> impl Iterator<Item = Sensor> {
        self.cells.iter().map(|&(index, y)| {
            let at = self.lattice.center(index);
            Sensor { position: DVec3::new(at.x, y, at.y), direction: Vec3::Y }
        })
    }

    /// Of a cell, in order around it, and drawn in to this share of its size.
    pub fn corners(&self, index: usize, share: f64) -> [DVec2; 4] {
        let middle = self.lattice.cell(index).as_dvec2() + 0.5;
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
            .map(|corner| self.lattice.point(middle + share * DVec2::from(corner)))
    }

    /// The sides between the cells whose sensors `pass` and those whose sensors do not.
    pub fn dividing_line(&self, pass: impl Fn(usize) -> bool) -> Vec<[DVec2; 2]> {
        let sides = self.cells.iter().enumerate().flat_map(|(sensor, &(index, _))| {
            let [_, right, far, below] = self.corners(index, 1.0);
            [([1, 0], [right, far]), ([0, 1], [far, below])].map(|(step, side)| {
                let other = self.lattice.beside(index, step)?;
                let other = self.cells.binary_search_by_key(&other, |cell| cell.0).ok()?;
                (pass(sensor) != pass(other)).then_some(side)
            })
        });
        sides.flatten().collect()
    }
}
