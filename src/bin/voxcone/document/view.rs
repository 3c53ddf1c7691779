//! A camera as a person would write it down.

use glam::{DVec3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use voxcone::scene::{Camera, Projection};

/// Where a camera stands and what it looks at. The window orbits about `target`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub eye: DVec3,
    pub target: DVec3,
    /// Absent for +Y.
    pub up: Option<Vec3>,
    /// The vertical angle, in degrees.
    #[serde(default = "default_fov")]
    pub fov: f32,
    /// Makes the view orthographic, and this high.
    pub height: Option<f32>,
    pub near: Option<f32>,
}

fn default_fov() -> f32 {
    Camera::DEFAULT_FOV.to_degrees()
}

impl View {
    /// What `fov` may be.
    pub const FOVS: std::ops::RangeInclusive<f64> = 0.0009..=179.9;

    /// What `camera` sees, with the target `distance` ahead.
    pub fn of(camera: &Camera, distance: f64) -> Self {
        let target = camera.position + camera.forward().as_dvec3() * distance;
        let level = Camera::look_at(camera.position, target, Camera::DEFAULT_FOV);
        let up = camera.rotation * Vec3::Y;
        let (fov, height) = match camera.projection {
            Projection::Perspective { fov } => (fov.to_degrees(), None),
            Projection::Orthographic { height } => (default_fov(), Some(height)),
        };
        Self {
            name: String::new(),
            eye: camera.position,
            target,
            up: Some(up).filter(|up| !up.abs_diff_eq(level.rotation * Vec3::Y, 1e-4)),
            fov,
            height,
            near: camera.near,
        }
    }

    pub fn camera(&self) -> Camera {
        let mut camera = Camera::look_at(self.eye, self.target, self.fov.to_radians());
        let back = -camera.forward();
        if let Some(right) = self.up.and_then(|up| up.cross(back).try_normalize()) {
            camera.rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize();
        }
        if let Some(height) = self.height {
            camera.projection = Projection::Orthographic { height };
        }
        with!(Camera { name: self.name.clone(), near: self.near, ..camera })
    }

    /// From the eye to the target.
    pub fn distance(&self) -> f64 {
        self.eye.distance(self.target)
    }
}
