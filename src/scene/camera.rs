use glam::{DVec3, Mat3, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Bounds;

/// How a camera maps the scene to the image. The aspect ratio is always the image's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Projection {
    /// Rays fan out from the eye.
    Perspective {
        /// The full vertical angle, in radians.
        fov: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The view's full height, in scene units.
        height: f32,
    },
}

/// A view. It looks along its own −Z with +Y up, as in glTF.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Shown in panels, and matched by `--camera`.
    pub name: String,
    /// The eye.
    pub position: DVec3,
    /// Camera space to world space.
    pub rotation: Quat,
    /// Perspective or orthographic.
    pub projection: Projection,
    /// Nothing nearer is drawn. `None` fits it to the scene.
    pub near: Option<f32>,
    /// Nothing farther along the view axis is drawn. `None` sets no limit.
    pub far: Option<f32>,
}

impl Camera {
    /// A perspective view of `target` with +Y up, and a vertical angle in radians.
    pub fn look_at(eye: DVec3, target: DVec3, fov: f32) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z).as_vec3();
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Self {
            name: String::new(),
            position: eye,
            rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)).normalize(),
            projection: Projection::Perspective { fov },
            near: None,
            far: None,
        }
    }

    /// The direction of view.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The origin and direction of the ray through `ndc`, which runs from −1 to 1 with +Y up.
    /// A step of the direction's length is one unit along the view axis.
    pub fn ray(&self, ndc: Vec2, aspect: f32) -> (DVec3, Vec3) {
        let across = self.rotation * Vec3::new(ndc.x * aspect, ndc.y, 0.0);
        match self.projection {
            Projection::Perspective { fov } => (self.position, self.forward() + across * (fov * 0.5).tan()),
            Projection::Orthographic { height } => {
                (self.position + (across * height * 0.5).as_dvec3(), self.forward())
            }
        }
    }

    /// Its rotation about +Y alone.
    pub fn heading(&self) -> Quat {
        // For a camera that looks straight down or up, its top or its bottom points ahead.
        let ahead = self.forward() - self.rotation * Vec3::Y * (1e-3 * self.forward().y);
        Quat::from_rotation_y((-ahead.x).atan2(-ahead.z))
    }

    /// The direction of a place in a level, equirectangular panorama whose middle lies ahead. `place` runs from 0 to 1,
    /// from the top left.
    pub fn all_around(&self, place: Vec2) -> Vec3 {
        let angles = (0.5 - place) * Vec2::new(2.0, 1.0) * std::f32::consts::PI;
        self.heading() * Vec3::NEG_Z.rotate_x(angles.y).rotate_y(angles.x)
    }

    /// The near plane's distance for a scene whose main part lies in `bounds`. A stray object far away must be left
    /// out of them, or the plane would cut off what is close.
    pub(crate) fn near_plane(&self, bounds: Bounds) -> f32 {
        // Depth is stored reversed in floating point, so a very near plane costs no precision.
        self.near.unwrap_or((bounds.size().length() * 1e-5) as f32).max(f32::MIN_POSITIVE)
    }
}
