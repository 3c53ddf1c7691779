//! Tells from a building's headroom that it is not in metres, or that it lies on its side.

use std::fmt;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{
    faces::{Face, faces},
    lattice::{Lattice, extent},
};
use crate::scene::Scene;

/// Each unit with its length in metres, and the least headroom that is taken for a room's in it.
const UNITS: [(&str, f64, f64); 3] =
    [("millimetres", 0.001, 1500.0), ("centimetres", 0.01, 200.0), ("inches", 0.0254, 80.0)];
/// The headrooms of rooms and halls, in metres, and the greatest of an ordinary storey.
const HEADROOMS: std::ops::RangeInclusive<f64> = 2.0..=12.0;
const STOREY: f64 = 3.6;
/// A gap of less than this share of the widest is the thickness of a slab, such as the ground.
const SLAB: f64 = 0.15;
/// The places along each side at which the headroom is taken.
const SAMPLES: u32 = 32;

/// What the user has said of the models, which is then believed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Declared {
    /// Whether the unit has been given.
    pub scale: bool,
    /// Whether the upward axis has been given.
    pub up: bool,
}

/// How a model seems to differ from metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub struct Misfit {
    /// Its unit's name, and its length in metres.
    pub unit: Option<(&'static str, f64)>,
    /// Whether it seems to have Z up.
    pub is_z_up: bool,
}

impl Misfit {
    /// What seems to be wrong, in words.
    pub fn finding(&self) -> String {
        let findings =
            [self.unit.map(|(name, _)| format!("be in {name}")), self.is_z_up.then(|| "have Z up".into())];
        format!("the model seems to {}", findings.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let options = |scale: Option<f64>, up: &str| {
            let options =
                [scale.map(|scale| format!("--resize {scale}")), self.is_z_up.then(|| format!("--up {up}"))];
            options.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let (needed, as_it_is) =
            (options(self.unit.map(|unit| unit.1), "z"), options(self.unit.map(|_| 1.0), "y"));
        write!(f, "{}; give {needed}, or {as_it_is} if it is right as it is", self.finding())
    }
}

/// What a model is like if one axis is taken to point up.
struct Stance {
    /// The typical clear height, and the height of the floor under it.
    room: Option<[f64; 2]>,
    level_area: f64,
    bottom: f64,
}

impl Stance {
    /// `turn` takes that axis to Y.
    fn of(scene: &Scene, turn: fn(DVec3) -> DVec3) -> Self {
        let all = || {
            let turned =
                move |face: Face| Face { corners: face.corners.map(turn), normal: turn(face.normal), ..face };
            faces(scene, f64::NEG_INFINITY..=f64::INFINITY).map(turned)
        };
        let [min, max] =
            extent(all().filter(Face::is_upright).flat_map(|face| face.corners.map(|corner| corner.xz())));
        let lattice = Lattice {
            axis: DVec2::X,
            corner: min,
            cell: (max - min) / f64::from(SAMPLES),
            counts: UVec2::splat(SAMPLES),
        };
        let (mut columns, mut level_area) = (vec![Vec::new(); lattice.cell_count()], 0.0);
        for face in all().filter(|face| !face.is_upright() && lattice.cell.min_element() > 0.0) {
            lattice.across(face.corners).for_each(|(index, y)| columns[index].push(y));
            level_area += face.area() * face.normal.y.abs();
        }
        let widest = |mut heights: Vec<f64>| {
            heights.sort_by(f64::total_cmp);
            heights.windows(2).map(|pair| [pair[1] - pair[0], pair[0]]).max_by(|a, b| a[0].total_cmp(&b[0]))
        };
        let mut rooms: Vec<_> = columns.into_iter().filter_map(widest).collect();
        // Two triangles that share an edge give a gap of nothing.
        let least = rooms.iter().map(|room| SLAB * room[0]).fold(1e-3 * lattice.cell.x, f64::max);
        rooms.retain(|room| room[0] > least);
        rooms.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self {
            room: rooms.get(rooms.len() / 2).copied(),
            level_area,
            bottom: turn(scene.subject_bounds().min).y,
        }
    }

    fn headroom(&self) -> Option<f64> {
        self.room.map(|room| room[0])
    }

    /// Architects put a ground floor at the height 0.
    fn stands_at_zero(&self, metres: f64) -> bool {
        self.room
            .map(|room| room[1])
            .into_iter()
            .chain([self.bottom])
            .any(|height| (height * metres).abs() < 0.5)
    }
}

impl Declared {
    /// Refuses a building whose unit or upward axis seems wrong, unless that has been given.
    pub fn check(self, scene: &Scene) -> Result<(), Misfit> {
        if self.scale && self.up {
            return Ok(());
        }
        let (y, z) = (Stance::of(scene, |point| point), Stance::of(scene, |point| point.xzy()));
        let least = y.headroom().into_iter().chain(z.headroom()).reduce(f64::min).unwrap_or(0.0);
        let unit = UNITS
            .into_iter()
            .find(|unit| !self.scale && least >= unit.2)
            .map(|(name, metres, _)| (name, metres));
        let metres = unit.map_or(1.0, |unit| unit.1);
        let is_z_up = z.headroom().is_some_and(|along_z| {
            let along_y = y.headroom().unwrap_or(f64::INFINITY);
            let is_lower = match (y.stands_at_zero(metres), z.stands_at_zero(metres)) {
                (true, false) => false,
                (false, true) => along_z < along_y,
                _ => 1.2 * along_z < along_y && along_y * metres > STOREY,
            };
            !self.up && is_lower && HEADROOMS.contains(&(along_z * metres)) && z.level_area >= y.level_area
        });
        if unit.is_some() || is_z_up { Err(Misfit { unit, is_z_up }) } else { Ok(()) }
    }
}
