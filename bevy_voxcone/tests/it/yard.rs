//! A floor under an even sky, seen from just above, where the light has a closed form.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_voxcone::VoxconeSettings;

use crate::stage::{Stage, matte};

/// In cd/m².
pub const SKY: f32 = 1000.0;
/// The ambient brightness at which Bevy lights open ground as that sky does.
pub const AMBIENT: f32 = SKY / 0.4524;
pub const ALBEDO: f32 = 0.5;
pub const SIZE: UVec2 = UVec2::splat(32);
/// Of the open floor's radiance.
const TOLERANCE: f32 = 0.04;

/// Half its side.
const ROOF: f32 = 1.5;

/// The form factor from a point to a square at unit height above it.
pub fn square_share(half_side: f32) -> f32 {
    let sine = half_side.atan().sin();
    4.0 / PI * sine * sine.atan()
}

pub fn roof_share() -> f32 {
    square_share(ROOF)
}

/// It faces down, and belongs at [`overhead`].
pub fn roof() -> Mesh {
    Plane3d::new(Vec3::NEG_Y, Vec2::splat(ROOF)).into()
}

pub fn overhead() -> Transform {
    Transform::from_xyz(0.0, 1.0, 0.0)
}

pub fn looking_down(x: f32) -> Transform {
    Transform::from_xyz(x, 0.8, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z)
}

pub struct Yard {
    pub floor: Entity,
    pub camera: Entity,
    pub target: Handle<Image>,
}

impl Yard {
    pub fn new(stage: &mut Stage) -> Self {
        stage.insert_resource(GlobalAmbientLight { brightness: AMBIENT, ..default() });
        let mut settings = stage.world_mut().resource_mut::<VoxconeSettings>();
        // Under a black roof no light bounces, and it settles much sooner if none is waited for.
        (settings.voxels.resolution, settings.cones.bounces) = (64, Some(0));
        let floor = Plane3d::new(Vec3::Y, Vec2::new(9.0, 2.0)).into();
        let target = stage.target(SIZE);
        Self {
            floor: stage.object(floor, matte(Vec3::splat(ALBEDO)), Transform::IDENTITY),
            camera: stage.camera(&target, 20.0, looking_down(0.0)),
            target,
        }
    }

    /// Waits for the light, and checks the picture's mean.
    #[track_caller]
    pub fn expect(&self, stage: &mut Stage, what: &str, share: Vec3) {
        assert_share(what, stage.settled(&self.target).whole(), share);
    }
}

/// `share` is of the open floor's radiance.
#[track_caller]
pub fn assert_share(what: &str, radiance: Vec3, share: Vec3) {
    let found = radiance / (ALBEDO * SKY);
    println!("{what}: {found:.3}, and should be {share:.3}");
    assert!(found.abs_diff_eq(share, TOLERANCE), "{what}");
}

/// The share under a black roof.
pub fn shaded() -> Vec3 {
    Vec3::splat(1.0 - roof_share())
}
