//! Flying, orbiting, panning and zooming.

use egui::{Event, InputState};
use glam::{DQuat, DVec3};
use voxcone::scene::Bounds;

use crate::{document::View, viewer::commands::keys::FLIGHT};

/// Radians for each point that the pointer moves.
const TURN_RATE: f64 = 0.004;

/// Short of straight up and down, where the heading would be lost.
const MAX_PITCH: f64 = 89.5_f64.to_radians();

/// At speed 1, flying crosses the scene in this many seconds.
const CROSSING_SECONDS: f64 = 10.0;

/// How much faster Shift flies.
const HURRY: f64 = 4.0;

pub const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=100.0;

/// The keys that move the camera.
#[derive(Debug)]
pub struct Flight {
    /// Multiplies a speed that suits the scene's size.
    pub speed: f64,
    held: [bool; FLIGHT.len()],
}

impl Default for Flight {
    fn default() -> Self {
        Self { speed: 1.0, held: Default::default() }
    }
}

impl Flight {
    /// The way that the keys point in this frame, in the camera's space and longer with Shift.
    ///
    /// Keys count by their place on the keyboard, and only if they went down alone and outside a
    /// field: the S of Ctrl+S does not back the camera away. A tap shorter than a frame counts too.
    pub fn steer(&mut self, input: &InputState, is_typing: bool) -> DVec3 {
        if is_typing || !input.focused {
            self.held = Default::default();
            return DVec3::ZERO;
        }
        let mut tapped = [false; FLIGHT.len()];
        for event in &input.events {
            if let Event::Key { key, physical_key, pressed, repeat: false, modifiers } = event
                && let Some(index) =
                    FLIGHT.iter().position(|(known, _)| *known == physical_key.unwrap_or(*key))
            {
                self.held[index] = *pressed && !modifiers.command && !modifiers.ctrl;
                tapped[index] |= self.held[index];
            }
        }
        let way: DVec3 = (0..FLIGHT.len()).filter(|&i| self.held[i] || tapped[i]).map(|i| FLIGHT[i].1).sum();
        way.normalize_or_zero() * if input.modifiers.shift { HURRY } else { 1.0 }
    }

    /// Scene units a second, in a scene of this diagonal.
    pub fn pace(&self, scene_size: f64) -> f64 {
        self.speed * scene_size / CROSSING_SECONDS
    }

    pub fn scale_speed(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(*SPEEDS.start(), *SPEEDS.end());
    }
}

/// Moves by `step`, which is in the camera's space but for its vertical part.
pub fn fly(view: &mut View, step: DVec3) {
    pan(view, view.camera().rotation.as_dquat() * step.with_y(0.0) + DVec3::Y * step.y);
}

pub fn pan(view: &mut View, by: DVec3) {
    view.eye += by;
    view.target += by;
}

/// The direction of view after a drag. Turning also levels a camera that was rolled.
fn turned(view: &mut View, drag: egui::Vec2) -> DVec3 {
    let rotation = view.camera().rotation.as_dquat();
    let (forward, right) = (rotation * DVec3::NEG_Z, rotation * DVec3::X);
    let is_vertical = forward.y.abs() > MAX_PITCH.sin() + 1e-5;
    let heading = if is_vertical { (-right.z).atan2(right.x) } else { (-forward.x).atan2(-forward.z) };
    let yaw = heading - f64::from(drag.x) * TURN_RATE;
    let pitch = forward.y.clamp(-1.0, 1.0).asin() - f64::from(drag.y) * TURN_RATE;
    view.up = None;
    DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch.clamp(-MAX_PITCH, MAX_PITCH)) * DVec3::NEG_Z
}

/// Turns about the eye.
pub fn look(view: &mut View, drag: egui::Vec2) {
    view.target = view.eye + view.distance() * turned(view, drag);
}

/// Turns about the target.
pub fn orbit(view: &mut View, drag: egui::Vec2) {
    view.eye = view.target - view.distance() * turned(view, drag);
}

/// Slides the target along the line of sight, which changes nothing in the picture.
pub fn focus(view: &mut View, distance: f64) {
    view.target = view.eye.lerp(view.target, distance / view.distance());
}

/// Magnifies the target by `factor`, within limits that suit a scene of this diagonal.
pub fn zoom(view: &mut View, factor: f64, scene_size: f64) {
    let limited = |length: f64| (length / factor).clamp(scene_size * 1e-4, scene_size * 1e3);
    match &mut view.height {
        Some(height) => *height = limited((*height).into()) as f32,
        None => view.eye = view.target.lerp(view.eye, limited(view.distance()) / view.distance()),
    }
}

/// Keeps the direction of view, and stands back until `bounds` just fits.
pub fn frame(view: &mut View, bounds: Bounds, aspect: f32) {
    const FILL: f64 = 0.9;
    if bounds.is_empty() || bounds.size() == DVec3::ZERO {
        return;
    }
    let rotation = view.camera().rotation.as_dquat();
    let corners = bounds.corners().map(|corner| rotation.inverse() * (corner - bounds.center()));
    let half_height = |corner: DVec3| (corner.x.abs() / f64::from(aspect)).max(corner.y.abs()) / FILL;
    let slope = f64::from(view.fov.to_radians() * 0.5).tan();
    let distance = corners.iter().map(|&corner| corner.z + half_height(corner) / slope).fold(0.0, f64::max);
    (view.eye, view.target) = (bounds.center() + rotation * DVec3::Z * distance, bounds.center());
    view.height = view.height.map(|_| 2.0 * corners.into_iter().map(half_height).fold(0.0, f64::max) as f32);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::editing::Lens;
    use voxcone::scene::Camera;

    fn view() -> View {
        View::of(&Camera::look_at(DVec3::new(3.0, 2.0, 6.0), DVec3::ZERO, 0.9), 7.0)
    }

    #[test]
    fn looking_keeps_the_eye_orbiting_keeps_the_target_and_neither_tips_over() {
        let (mut looking, mut orbiting) = (view(), view());
        look(&mut looking, egui::vec2(50.0, 0.0));
        let right = view().camera().rotation * glam::Vec3::X;
        assert!(looking.eye == view().eye && looking.camera().forward().dot(right) > 0.1);
        for _ in 0..3 {
            orbit(&mut orbiting, egui::vec2(0.0, 900.0));
        }
        assert!(orbiting.target == view().target && (orbiting.distance() - 7.0).abs() < 1e-5);
        assert!(
            orbiting.eye.y > 6.9 && (orbiting.camera().rotation * glam::Vec3::X).abs_diff_eq(right, 1e-3)
        );
    }

    #[test]
    fn framing_fills_the_picture_with_the_whole_box() {
        let bounds = Bounds { min: DVec3::new(90.0, 0.0, -3.0), max: DVec3::new(130.0, 5.0, 3.0) };
        for height in [None, Some(1.0)] {
            let mut view = View { height, ..view() };
            frame(&mut view, bounds, 2.0);
            let rect = egui::Rect::from_center_size(egui::Pos2::ZERO, egui::vec2(400.0, 200.0));
            let lens = Lens { camera: view.camera(), rect };
            let shares =
                bounds.corners().map(|c| (lens.project(c).unwrap().to_vec2() / rect.max.to_vec2()).abs());
            let widest = shares.iter().map(|share| share.max_elem()).fold(0.0, f32::max);
            assert!((widest - 0.9).abs() < 1e-3, "{widest}");
        }
    }
}
