//! The sky as a map: the zenith in the middle, the horizon at the rim and straight ahead at the top.

use std::f32::consts::FRAC_PI_2;

use egui::{Align2, Color32, FontId, Pos2, Shape, Stroke, vec2};
use glam::{Vec2, Vec3};

use super::grips::{Grips, drag, is_grabbed};
use crate::viewer::{
    editing::{Editor, Selection},
    widgets::style,
};

/// In points: of the horizon, and of the band around it for the compass's letters.
const RADIUS: f32 = 40.0;
const BAND: f32 = 14.0;

struct Dial {
    center: Pos2,
    right: Vec3,
    behind: Vec3,
}

impl Dial {
    /// What is below the horizon lies on it.
    fn place(&self, towards: Vec3, radius: f32) -> Pos2 {
        let bearing = Vec2::new(towards.dot(self.right), towards.dot(self.behind)).normalize_or_zero();
        self.center + vec2(bearing.x, bearing.y) * towards.y.clamp(0.0, 1.0).acos() / FRAC_PI_2 * radius
    }

    fn direction(&self, place: Pos2) -> Vec3 {
        let offset = place - self.center;
        let (sine, cosine) = (offset.length().min(RADIUS) / RADIUS * FRAC_PI_2).sin_cos();
        (self.right * offset.x + self.behind * offset.y).normalize_or_zero() * sine
            + Vec3::Y * cosine.max(0.0)
    }
}

/// Tells whether a sun was chosen. Daylight's shows its path, and is dragged along that.
pub fn show(grips: &Grips, editor: &mut Editor) -> bool {
    let suns = || {
        editor
            .scene()
            .lights
            .iter()
            .filter(|(_, light)| !light.is_lamp() && editor.document().replaces_suns().is_none())
    };
    let sun = suns()
        .find(|(id, _)| editor.selection == Selection::Light(*id))
        .or_else(|| suns().next())
        .map(|(id, sun)| (id, sun.clone()));
    let day = editor.opened.day().zip(editor.document().daylight.place());
    if sun.is_none() && day.is_none() {
        return false;
    }
    let (painter, right) =
        (&grips.painter, (grips.lens.camera.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X));
    let center = grips.lens.rect.right_top() + vec2(-1.0, 1.0) * (RADIUS + BAND + 8.0);
    let dial = Dial { center, right, behind: right.cross(Vec3::Y) };
    let response = grips.grip("Move the sun", 0, center, 2.0 * (RADIUS + BAND));
    let response =
        response.on_hover_text("The sky from above, with straight ahead at the top. Drag the sun.");
    let pointer = response.interact_pointer_pos().filter(|_| drag(&response) != egui::Vec2::ZERO);

    let is_selected = sun.as_ref().is_some_and(|(id, _)| editor.selection == Selection::Light(*id));
    painter.circle_filled(center, RADIUS + BAND, style::SHADE);
    painter.circle_stroke(
        center,
        RADIUS,
        Stroke::new(1.2, if is_selected { style::SELECTED } else { Color32::from_white_alpha(140) }),
    );
    painter.circle_stroke(center, RADIUS * 0.5, Stroke::new(1.0, Color32::from_white_alpha(40)));
    for (letter, quarter) in ["N", "E", "S", "W"].into_iter().zip(0_u8..) {
        let way = Vec3::NEG_Z
            .rotate_y(-editor.document().daylight.north.to_radians() - f32::from(quarter) * FRAC_PI_2);
        painter
            .line_segment([center, dial.place(way, RADIUS)], Stroke::new(1.0, Color32::from_white_alpha(40)));
        let color = if quarter == 0 { style::AXES[0] } else { Color32::WHITE };
        painter.text(
            dial.place(way, RADIUS + 0.5 * BAND),
            Align2::CENTER_CENTER,
            letter,
            FontId::proportional(10.0),
            color,
        );
    }
    let knob = |towards: Vec3, is_on: bool| {
        grips.knob(
            &response,
            dial.place(towards, RADIUS),
            if is_on && towards.y >= 0.0 { style::SUN } else { Color32::DARK_GRAY },
        )
    };

    if let Some((day, mut site)) = day {
        let towards = |hour: f64| voxcone::daylight::Day { sun: site.sun_at(hour), ..day }.towards_sun();
        let quarters = (0..=96).map(|quarter| f64::from(quarter) / 4.0).map(|hour| (hour, towards(hour)));
        let path: Vec<_> = quarters.map(|(hour, way)| (hour, dial.place(way, RADIUS), way.y > 0.0)).collect();
        for arc in path.split(|&(.., is_up)| !is_up) {
            painter.add(Shape::line(arc.iter().map(|point| point.1).collect(), Stroke::new(1.2, style::SUN)));
        }
        knob(day.towards_sun(), day.sun_lux() > 0.0);
        if let Some(&(hour, ..)) = pointer.and_then(|pointer| {
            path.iter().min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)))
        }) {
            site.time = site.time.with_hour(hour);
            editor.document_mut().daylight.site = Some(site);
        }
    }
    let Some((id, sun)) = sun else { return false };
    knob(-sun.direction.normalize_or(Vec3::NEG_Y), sun.enabled);
    if let Some(pointer) = pointer {
        editor.change_light(id, |sun| sun.direction = -dial.direction(pointer));
    }
    if is_grabbed(&response) {
        editor.selection = Selection::Light(id);
    }
    is_grabbed(&response)
}
