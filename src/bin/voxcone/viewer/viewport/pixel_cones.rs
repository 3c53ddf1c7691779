//! The cones of one point of a surface, the steps that they take, and the nodes whose light they read.

use std::f32::consts::{PI, TAU};

use egui::{Color32, Painter, Stroke};
use glam::{Quat, Vec3};
use voxcone::{
    gi::{ConeMode, Cones, Course, Verdict, Voxels},
    trace::{Pick, Ray},
};

use super::labels::Labels;
use crate::viewer::{
    editing::{Editor, Lens, box_edges},
    widgets::style,
};

/// A cone that escapes is drawn at least this far, as a share of the scene's diagonal.
const ESCAPE_SHARE: f64 = 0.12;

#[derive(Clone, Debug)]
pub struct Cone {
    pub direction: Vec3,
    /// The full angle, in degrees.
    pub aperture: f32,
    pub course: Course,
}

impl Cone {
    /// That of the level at which it ends.
    pub fn color(&self) -> Color32 {
        self.course.end().map_or(Color32::WHITE, |end| style::level_color(end.cube.level))
    }

    fn outcome(&self) -> String {
        match self.course.end().map(|end| (end.cube.level, end.verdict)) {
            None if self.course.open_share() < 1.0 => format!("{:.0}% sky", 100.0 * self.course.open_share()),
            None => "sky".into(),
            Some((_, Verdict::Leaf)) => "leaf".into(),
            Some((level, Verdict::Flat)) => format!("level {level}, flat"),
            Some((level, Verdict::Clutter)) => format!("level {level}, clutter"),
            Some((level, _)) => format!("level {level}, opaque"),
        }
    }

    /// Each step is a dot on its axis. The chosen cone also has its width there, and the cube that it looks at.
    fn draw(&self, painter: &Painter, lens: &Lens, axis: Ray, length: f64, is_chosen: bool) {
        let (color, slope) = (self.color(), f64::from((self.aperture.to_radians() * 0.5).tan()));
        let outline = Stroke::new(1.0, color.gamma_multiply(if is_chosen { 0.9 } else { 0.35 }));
        lens.draw_cone(painter, axis, length * slope.hypot(1.0), slope.atan() as f32, outline);
        lens.draw_line(painter, [axis.origin, axis.at(length)], Stroke::new(3.5, style::SHADE));
        lens.draw_line(painter, [axis.origin, axis.at(length)], Stroke::new(1.5, color));
        for step in &self.course.steps {
            let (color, center) = (style::level_color(step.cube.level), axis.at(step.distance));
            if is_chosen {
                let faint = Stroke::new(1.0, color.gamma_multiply(0.5));
                lens.draw_circle(painter, center, axis.direction, 0.5 * step.width, faint);
                box_edges(step.cube.bounds.corners()).for_each(|edge| lens.draw_line(painter, edge, faint));
            }
            if let Some(center) = lens.project(center) {
                painter.circle(center, 2.5, color, Stroke::new(1.0, style::SHADE));
            }
        }
        for edge in self.course.end().into_iter().flat_map(|end| box_edges(end.cube.bounds.corners())) {
            lens.draw_line(painter, edge, Stroke::new(1.5, color));
        }
    }
}

#[derive(Debug)]
pub struct PixelCones {
    pub point: Option<Pick>,
    /// Directions change in every frame, so several frames' worth are shown.
    pub count: u32,
    pub cones: Vec<Cone>,
    /// The place of the one that is explained.
    pub chosen: usize,
}

impl Default for PixelCones {
    fn default() -> Self {
        Self { point: None, count: 8, cones: Vec::new(), chosen: 0 }
    }
}

impl PixelCones {
    /// Follows the cones through the octree as it is now, and tells whether they have changed.
    pub fn trace(&mut self, voxels: &Voxels, settings: &Cones) -> bool {
        let before = std::mem::take(&mut self.cones);
        let Some(hit) = self.point else { return false };
        let (aperture, directions): (f32, Vec<Vec3>) = match settings.mode {
            ConeMode::Classic => {
                // One along the normal, and five around it.
                let around = (0..5).map(|i| tilted(PI / 3.0, TAU * i as f32 / 5.0));
                (settings.classic_aperture, around.chain([Vec3::Z]).collect())
            }
            ConeMode::Walked => (settings.aperture, (0..self.count).map(|i| spread(i, self.count)).collect()),
        };
        let frame = Quat::from_rotation_arc(Vec3::Z, hit.normal);
        self.cones.extend(directions.into_iter().map(|direction| {
            let direction = frame * direction;
            Cone { direction, aperture, course: voxels.course(hit.position, hit.normal, direction, settings) }
        }));
        self.chosen = self.chosen.min(self.cones.len().saturating_sub(1));
        let outline = |cone: &Cone| {
            (
                cone.direction,
                cone.aperture,
                cone.course.steps.len(),
                cone.course.end().map(|end| end.distance),
            )
        };
        !self.cones.iter().map(outline).eq(before.iter().map(outline))
    }

    pub fn draw(&self, painter: &Painter, lens: &Lens, editor: &Editor) {
        let Some(hit) = self.point else { return };
        let mut tips = Vec::new();
        for (place, cone) in self.cones.iter().enumerate() {
            let axis = Ray { origin: hit.position, direction: cone.direction.as_dvec3() };
            let least = if cone.course.end().is_some() { 0.0 } else { ESCAPE_SHARE * editor.size() };
            let length = cone.course.steps.last().map_or(least, |last| last.distance.max(least));
            cone.draw(painter, lens, axis, length, place == self.chosen);
            // A cone that leaves the picture has its label where it does so.
            let ends = lens.project_line([axis.origin, axis.at(length)]);
            tips.extend(ends.map(|[from, to]| {
                let mut backwards =
                    (0..=100_u8).rev().map(|part| from.lerp(to, (f32::from(part) / 100.0).powi(4)));
                (place, backwards.find(|&point| painter.clip_rect().contains(point)))
            }));
        }
        let mut labels = Labels::default();
        for (place, tip) in tips.into_iter().filter_map(|(place, tip)| Some((place, tip?))) {
            let cone = &self.cones[place];
            labels.add(painter, tip, format!("{}: {}", place + 1, cone.outcome()), cone.color());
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
