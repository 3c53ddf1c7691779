//! The cones of one point of a surface, and the nodes whose light they read.

use std::f32::consts::{PI, TAU};

use egui::{Align2, Color32, Painter, Stroke};
use glam::{Quat, Vec3};

use crate::{
    gi::{ConeMode, Cones, Cube, Voxels},
    viewer::{
        editing::{Editor, Hit, Lens, Ray, box_edges},
        widgets::style,
    },
};

/// The textbook's cones: one along the normal and five around it, each 60° wide.
const CLASSIC_APERTURE: f32 = 60.0;

/// A cone that escapes is drawn this far, as a share of the scene's diagonal.
const ESCAPE_SHARE: f64 = 0.12;

#[derive(Clone, Copy, Debug)]
pub struct Cone {
    pub direction: Vec3,
    /// The full angle, in degrees.
    pub aperture: f32,
    /// How far it goes and what it reads, unless it reaches the sky.
    pub end: Option<(f64, Cube)>,
}

#[derive(Debug)]
pub struct PixelCones {
    pub point: Option<Hit>,
    /// Directions change in every frame, so several frames' worth are shown.
    pub count: u32,
    pub cones: Vec<Cone>,
}

impl Default for PixelCones {
    fn default() -> Self {
        Self { point: None, count: 8, cones: Vec::new() }
    }
}

impl PixelCones {
    /// Follows the cones through the octree as it is now, and tells whether they have changed.
    pub fn trace(&mut self, voxels: &Voxels, settings: &Cones) -> bool {
        let before = std::mem::take(&mut self.cones);
        let Some(hit) = self.point else { return false };
        let (aperture, directions): (f32, Vec<Vec3>) = match settings.mode {
            ConeMode::Classic => {
                let around = (0..5).map(|i| tilted(PI / 3.0, TAU * i as f32 / 5.0));
                (CLASSIC_APERTURE, around.chain([Vec3::Z]).collect())
            }
            ConeMode::Walked => (settings.aperture, (0..self.count).map(|i| spread(i, self.count)).collect()),
        };
        let frame = Quat::from_rotation_arc(Vec3::Z, hit.normal);
        self.cones.extend(directions.into_iter().map(|direction| {
            let direction = frame * direction;
            let end = voxels.follow_cone(hit.position, hit.normal, direction, aperture);
            let is_in_reach =
                |&(length, _): &(f64, Cube)| settings.distance.is_none_or(|reach| length <= reach.into());
            Cone { direction, aperture, end: end.filter(is_in_reach) }
        }));
        let outline = |cone: &Cone| (cone.direction, cone.aperture, cone.end.map(|(length, _)| length));
        !self.cones.iter().map(outline).eq(before.iter().map(outline))
    }

    pub fn draw(&self, painter: &Painter, lens: &Lens, editor: &Editor) {
        let Some(hit) = self.point else { return };
        for cone in &self.cones {
            let axis = Ray { origin: hit.position, direction: cone.direction.as_dvec3() };
            let length = cone.end.map_or(ESCAPE_SHARE * editor.size(), |(length, _)| length);
            let color = cone.end.map_or(Color32::WHITE, |(_, cube)| style::level_color(cube.level));
            let half_angle = cone.aperture.to_radians() * 0.5;
            lens.draw_cone(painter, axis, length, half_angle, Stroke::new(1.0, color.gamma_multiply(0.55)));
            lens.draw_line(painter, [axis.origin, axis.at(length)], Stroke::new(3.5, style::SHADE));
            lens.draw_line(painter, [axis.origin, axis.at(length)], Stroke::new(1.5, color));
            for edge in cone.end.iter().flat_map(|(_, cube)| box_edges(cube.bounds.corners())) {
                lens.draw_line(painter, edge, Stroke::new(1.5, color));
            }
            if let Some(end) = lens.project(axis.at(length)) {
                let text = cone.end.map_or("sky".into(), |(_, cube)| format!("level {}", cube.level));
                style::caption(painter, end + egui::vec2(9.0, -7.0), Align2::LEFT_BOTTOM, text, 11.0, color);
            }
        }
        if let Some(center) = lens.project(hit.position) {
            painter.circle(center, 4.0, Color32::WHITE, Stroke::new(1.5, Color32::BLACK));
        }
    }
}

fn tilted(from_normal: f32, around: f32) -> Vec3 {
    (glam::Vec2::from_angle(around) * from_normal.sin()).extend(from_normal.cos())
}

/// Directions about +Z that are as dense as the cosine, on Vogel's sunflower spiral.
fn spread(index: u32, count: u32) -> Vec3 {
    let golden_angle = PI * (3.0 - 5.0_f32.sqrt());
    tilted(((index as f32 + 0.5) / count as f32).sqrt().asin(), golden_angle * index as f32)
}
