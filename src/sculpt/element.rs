//! One element: its anchor on the canvas, its depth, and how it eases to rest.

use glam::{Quat, Vec2, Vec3};

use super::{canvas::Canvas, triangle::Triangle};

/// The number of layers. Level 0 is the top one, and the last lies on the canvas.
pub const LAYERS: usize = 3;

/// The level, under the canvas and out of sight, where elements are born and vanish.
pub const BURIED: u8 = 4;

/// The distance between levels, in element sizes.
const LEVEL_HEIGHT: f32 = 0.28;

/// Levels that an element rises or sinks in a step.
const CLIMB: f32 = 0.5;

/// How far an element glides towards its anchor in a step, in element sizes.
pub const GLIDE: f32 = 0.1;

/// How far an element tilts towards the canvas's normal in a step, in radians.
const TILT: f32 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    /// The face it is anchored to. `None` once that part of the canvas is gone: the element then
    /// sinks where it is, and `offset` and `turn` are absolute.
    pub face: Option<u32>,
    /// The anchor's barycentric coordinates.
    pub weights: Vec2,
    /// The layer it belongs to, or `BURIED` if it is surplus.
    pub level: u8,
    /// The level it has reached so far.
    pub depth: f32,
    /// From the anchor to the centre. At rest this lies along the normal; remeshing leaves in it
    /// whatever would otherwise be a jump.
    pub offset: Vec3,
    /// Its orientation relative to the face's frame.
    pub turn: Quat,
    /// Random bits that choose its variant and its size.
    pub traits: u16,
}

/// Where an element is. Its own Y axis is the one that follows the canvas's normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub center: Vec3,
    pub rotation: Quat,
}

/// How far above the canvas the centres at `depth` lie, in element sizes.
pub fn height(depth: f32) -> f32 {
    ((LAYERS - 1) as f32 - depth) * LEVEL_HEIGHT
}

impl Element {
    pub fn pose(&self, canvas: &Canvas) -> Pose {
        match self.face {
            Some(face) => self.pose_on(canvas.triangle(face)),
            None => Pose { center: self.offset, rotation: self.turn },
        }
    }

    pub fn pose_on(&self, triangle: Triangle) -> Pose {
        Pose { center: triangle.at(self.weights) + self.offset, rotation: triangle.frame() * self.turn }
    }

    /// Takes a new anchor, or none, without leaving `pose`.
    pub fn anchor(&mut self, canvas: &Canvas, anchor: Option<(u32, Vec2)>, pose: Pose) {
        let Some((face, weights)) = anchor else {
            (self.face, self.level, self.offset, self.turn) = (None, BURIED, pose.center, pose.rotation);
            return;
        };
        let triangle = canvas.triangle(face);
        (self.face, self.weights) = (Some(face), weights);
        self.offset = pose.center - triangle.at(weights);
        self.turn = (triangle.frame().inverse() * pose.rotation).normalize();
    }

    /// Its size, as a share of the mean. It dwindles under the canvas, so that it cannot show on
    /// the far side of a thin part.
    pub fn scale(&self) -> f32 {
        let own = 0.8 + 0.4 * f32::from(self.traits >> 8) / 255.0;
        own * ((f32::from(BURIED) + CLIMB - self.depth) / 2.0).min(1.0)
    }

    /// Goes one step towards its place, and says whether it is there.
    pub fn ease(&mut self, canvas: &Canvas, size: f32) -> bool {
        let before = self.depth;
        self.depth += (f32::from(self.level) - self.depth).clamp(-CLIMB, CLIMB);
        let rise = (height(self.depth) - height(before)) * size;
        let Some(face) = self.face else {
            self.offset += self.turn * Vec3::Y * rise;
            return false;
        };
        let normal = canvas.normal_at(face, self.weights);
        let gap = normal * (height(self.depth) * size - rise) - self.offset;
        self.offset += normal * rise + gap.clamp_length_max(GLIDE * size);

        let (up, wanted) = (self.turn * Vec3::Y, canvas.triangle(face).frame().inverse() * normal);
        let is_upright = up.distance(wanted) <= TILT;
        let tilt = if is_upright {
            Quat::from_vec4(up.cross(wanted).extend(1.0 + up.dot(wanted)))
        } else {
            let axis = up.cross(wanted).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
            Quat::from_axis_angle(axis, TILT)
        };
        self.turn = (tilt.normalize() * self.turn).normalize();
        is_upright && gap.length() <= GLIDE * size && self.depth == f32::from(self.level)
    }
}
