//! A sunlit court inside two storeys of arcades. Its length lies along X, and the floor is y = 0.

mod building;
mod cloth;
mod furniture;
mod materials;
#[cfg(feature = "io")]
pub mod motion;
mod textures;

use glam::{DAffine3, DVec3, Vec3};

use crate::scene::{Camera, Light, Scene, Sky};
use materials::Materials;

/// From one column of the ground floor to the next.
const BAY: f32 = 2.4;
/// Half the court's length and width, to the columns' axes.
const COURT_X: f32 = 3.0 * BAY;
const COURT_Z: f32 = 1.5 * BAY;
/// From the columns' axes to the outer wall.
const AISLE: f32 = 2.6;
/// The thickness of the ground floor's arches.
const ARCH_DEPTH: f32 = 0.44;
/// Heights: where the lower arches spring, the upper floor, its handrail, and the roof's underside.
const SPRING: f32 = 2.7;
const GALLERY: f32 = 4.3;
const HANDRAIL: f32 = GALLERY + 0.9;
const EAVES: f32 = 7.3;

/// A sunlit court, 20 m long, with two storeys of arches, coloured cloth, a polished floor, a brass
/// armillary sphere and a glowing globe.
pub fn atrium() -> Scene {
    let mut scene = Scene::default();
    let materials = Materials::add_to(&mut scene);
    building::add(&mut scene, &materials);
    cloth::add(&mut scene, &materials);
    furniture::add(&mut scene, &materials);

    let sun = Light::sun(Vec3::new(0.3, 1.0, 0.52), 80_000.0);
    scene.lights.add(Light { name: "Sun".into(), color: Vec3::new(1.0, 0.95, 0.86), ..sun });
    scene.sky = Sky::Uniform(Vec3::new(3400.0, 5600.0, 10_000.0));

    let views = [
        ("Court", [6.5, 1.6, 1.5], [-2.0, 2.9, -0.9], 62.0),
        ("Arcade", [7.6, 1.6, -5.2], [0.0, 1.7, -4.2], 60.0),
        ("Gallery", [-6.6, 6.0, 2.9], [1.0, 2.2, -1.6], 60.0),
    ];
    scene.cameras.extend(views.map(|(name, eye, target, degrees)| Camera {
        name: name.into(),
        ..Camera::look_at(eye.into(), target.into(), f32::to_radians(degrees))
    }));
    scene
}

fn shift(x: f32, y: f32, z: f32) -> DAffine3 {
    DAffine3::from_translation(Vec3::new(x, y, z).as_dvec3())
}

/// One of the court's four fronts.
#[derive(Clone, Copy)]
struct Front {
    /// Its own space, in which it runs along X about the origin and faces the court along +Z.
    frame: DAffine3,
    length: f32,
}

impl Front {
    const NORTH: Self = Self::facing(DVec3::Z, COURT_Z, COURT_X);
    const SOUTH: Self = Self::facing(DVec3::NEG_Z, COURT_Z, COURT_X);
    const WEST: Self = Self::facing(DVec3::X, COURT_X, COURT_Z);
    const EAST: Self = Self::facing(DVec3::NEG_X, COURT_X, COURT_Z);
    const ALL: [Self; 4] = [Self::NORTH, Self::SOUTH, Self::WEST, Self::EAST];

    const fn facing(inward: DVec3, distance: f32, half_length: f32) -> Self {
        let along = DVec3::new(inward.z, 0.0, -inward.x);
        let origin = DVec3::new(-inward.x * distance as f64, 0.0, -inward.z * distance as f64);
        Self { frame: DAffine3::from_cols(along, DVec3::Y, inward, origin), length: 2.0 * half_length }
    }

    /// The place `along` the front from its left end, at `height`.
    fn at(self, along: f32, height: f32) -> DAffine3 {
        self.frame * shift(along - self.length * 0.5, height, 0.0)
    }

    /// The middle of every span of this `width`, on all four fronts.
    fn spans(width: f32, height: f32) -> impl Iterator<Item = DAffine3> {
        Self::ALL.into_iter().flat_map(move |front| {
            (0..(front.length / width).round() as u32)
                .map(move |i| front.at((i as f32 + 0.5) * width, height))
        })
    }

    /// Every place where two spans of this `width` meet, on all four fronts.
    fn joints(width: f32, height: f32) -> impl Iterator<Item = DAffine3> {
        Self::ALL.into_iter().flat_map(move |front| {
            (1..(front.length / width).round() as u32).map(move |i| front.at(i as f32 * width, height))
        })
    }
}
