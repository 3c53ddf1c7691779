//! The court's measurements, in metres, and places on its fronts.

use glam::{DAffine3, DVec3, Vec3};

/// From one column of the ground floor to the next.
pub const BAY: f32 = 2.4;
/// Half the court's length and width, to the columns' axes.
pub const COURT_X: f32 = 3.0 * BAY;
pub const COURT_Z: f32 = 1.5 * BAY;
/// From the columns' axes to the outer wall.
pub const AISLE: f32 = 2.6;
/// The thickness of the ground floor's arches.
pub const ARCH_DEPTH: f32 = 0.44;
/// Heights: where the lower arches spring, the upper floor, its handrail, and the roof's underside.
pub const SPRING: f32 = 2.7;
pub const GALLERY: f32 = 4.3;
pub const HANDRAIL: f32 = GALLERY + 0.9;
pub const EAVES: f32 = 7.3;

pub fn shift(x: f32, y: f32, z: f32) -> DAffine3 {
    DAffine3::from_translation(Vec3::new(x, y, z).as_dvec3())
}

/// One of the court's four fronts.
#[derive(Clone, Copy)]
pub struct Front {
    /// Its own space, in which it runs along X about the origin and faces the court along +Z.
    pub frame: DAffine3,
    pub length: f32,
}

impl Front {
    pub const NORTH: Self = Self::facing(DVec3::Z, COURT_Z, COURT_X);
    pub const SOUTH: Self = Self::facing(DVec3::NEG_Z, COURT_Z, COURT_X);
    pub const WEST: Self = Self::facing(DVec3::X, COURT_X, COURT_Z);
    pub const EAST: Self = Self::facing(DVec3::NEG_X, COURT_X, COURT_Z);
    pub const ALL: [Self; 4] = [Self::NORTH, Self::SOUTH, Self::WEST, Self::EAST];

    const fn facing(inward: DVec3, distance: f32, half_length: f32) -> Self {
        let along = DVec3::new(inward.z, 0.0, -inward.x);
        let origin = DVec3::new(-inward.x * distance as f64, 0.0, -inward.z * distance as f64);
        Self { frame: DAffine3::from_cols(along, DVec3::Y, inward, origin), length: 2.0 * half_length }
    }

    /// The place `along` the front from its left end, at `height`.
    pub fn at(self, along: f32, height: f32) -> DAffine3 {
        self.frame * shift(along - self.length * 0.5, height, 0.0)
    }

    /// The middle of every span of this `width`, on all four fronts.
    pub fn spans(width: f32, height: f32) -> impl Iterator<Item = DAffine3> {
        Self::ALL.into_iter().flat_map(move |front| {
            (0..(front.length / width).round() as u32)
                .map(move |i| front.at((i as f32 + 0.5) * width, height))
        })
    }

    /// Every place where two spans of this `width` meet, on all four fronts.
    pub fn joints(width: f32, height: f32) -> impl Iterator<Item = DAffine3> {
        Self::ALL.into_iter().flat_map(move |front| {
            (1..(front.length / width).round() as u32).map(move |i| front.at(i as f32 * width, height))
        })
    }
}
