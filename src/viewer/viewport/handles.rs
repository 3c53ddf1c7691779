//! What can be grabbed in the picture: lights, the arrows on the selection, and the sun's dial.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};
use glam::{DVec3, Vec2, Vec3};

use crate::{
    document::Part,
    scene::{Id, Light, LightKind},
    viewer::{
        editing::{Editor, Lens, Ray, Selection, box_edges},
        widgets::style,
    },
};

/// Sizes, in points.
const ARROW_LENGTH: f64 = 72.0;
const AIM_LENGTH: f64 = 120.0;
const GRIP: f32 = 22.0;
const DIAL_RADIUS: f32 = 44.0;

/// Draws the handles and obeys them. Tells whether a light was chosen.
pub fn show(ui: &Ui, lens: &Lens, editor: &mut Editor) -> bool {
    let handles = Handles { ui, lens, painter: ui.painter_at(lens.rect) };
    let lights: Vec<_> = editor.scene().lights.iter().map(|(id, light)| (id, light.clone())).collect();
    let (suns, lamps): (Vec<_>, Vec<_>) =
        lights.iter().partition(|(_, light)| light.kind == LightKind::Directional);
    let chosen_sun = suns.iter().find(|(id, _)| editor.selection == Selection::Light(*id));
    let mut is_chosen = false;
    if let Some((id, sun)) = chosen_sun.or(suns.first()) {
        is_chosen |= handles.dial(editor, *id, sun);
    }
    handles.arrows(editor);
    for (id, lamp) in lamps {
        is_chosen |= handles.lamp(editor, *id, lamp);
    }
    is_chosen
}

struct Handles<'a> {
    ui: &'a Ui,
    lens: &'a Lens,
    painter: Painter,
}

fn drag(response: &Response) -> egui::Vec2 {
    if response.dragged_by(egui::PointerButton::Primary) { response.drag_delta() } else { egui::Vec2::ZERO }
}

fn is_grabbed(response: &Response) -> bool {
    response.clicked() || response.drag_started_by(egui::PointerButton::Primary)
}

impl Handles<'_> {
    fn grip(&self, name: &str, salt: usize, center: Pos2, side: f32) -> Response {
        let rect = Rect::from_center_size(center, egui::Vec2::splat(side)).intersect(self.lens.rect);
        let response = self.ui.interact(rect, self.ui.scope_id().with((name, salt)), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
        response.on_hover_cursor(CursorIcon::Grab)
    }

    fn knob(&self, response: &Response, center: Pos2, color: Color32) {
        let radius = if response.hovered() || response.dragged() { 8.0 } else { 6.0 };
        self.painter.circle(center, radius, color, Stroke::new(1.5, style::SHADE));
    }

    fn lamp(&self, editor: &mut Editor, id: Id<Light>, light: &Light) -> bool {
        let Some(center) = self.lens.project(light.position) else { return false };
        let is_selected = editor.selection == Selection::Light(id);
        if let (LightKind::Spot { inner, outer }, true) = (light.kind, is_selected) {
            self.aim(editor, id, light, [inner, outer]);
        }
        let response = self.grip("Move the light", id.index(), center, GRIP).on_hover_text(light.label(id));
        self.knob(
            &response,
            center,
            if light.enabled { style::swatch(light.color) } else { Color32::DARK_GRAY },
        );
        self.painter.circle_stroke(center, 10.5, Stroke::new(3.5, style::SHADE));
        self.painter.circle_stroke(
            center,
            10.5,
            Stroke::new(1.5, if is_selected { style::SELECTED } else { Color32::WHITE }),
        );
        if is_grabbed(&response) {
            editor.selection = Selection::Light(id);
        }
        editor.change_light(id, |light| light.position += self.lens.shift(light.position, drag(&response)));
        is_grabbed(&response)
    }

    /// A spot light's cones, and a knob that points it at the surface under the pointer.
    fn aim(&self, editor: &mut Editor, id: Id<Light>, light: &Light, half_angles: [f32; 2]) {
        let axis =
            Ray { origin: light.position, direction: light.direction.as_dvec3().normalize_or(DVec3::NEG_Y) };
        let length = AIM_LENGTH * self.lens.scale_at(light.position);
        for (half_angle, width) in half_angles.into_iter().zip([0.5, 1.2]) {
            self.lens.draw_cone(
                &self.painter,
                axis,
                length * 0.8,
                half_angle,
                Stroke::new(width, style::SELECTED),
            );
        }
        self.lens.draw_line(&self.painter, [axis.origin, axis.at(length)], Stroke::new(1.5, style::SUN));
        let Some(tip) = self.lens.project(axis.at(length)) else { return };
        let response =
            self.grip("Aim the light", 0, tip, GRIP).on_hover_text("Drag onto a surface to aim at it");
        self.knob(&response, tip, style::SUN);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| drag(&response) != egui::Vec2::ZERO)
        {
            let in_the_air = || axis.at(length) + self.lens.shift(axis.at(length), pointer - tip);
            let target = editor.pick(self.lens.ray(pointer)).map_or_else(in_the_air, |hit| hit.position);
            let direction = (target - light.position).normalize_or(axis.direction).as_vec3();
            editor.change_light(id, |light| light.direction = direction);
        }
    }

    fn arrows(&self, editor: &mut Editor) {
        let Some(bounds) = editor.selected_bounds() else { return };
        for edge in box_edges(bounds.corners()) {
            self.lens.draw_line(&self.painter, edge, Stroke::new(1.2, style::SELECTED));
        }
        let origin = bounds.center();
        let Some(center) = self.lens.project(origin) else { return };
        let length = ARROW_LENGTH * self.lens.scale_at(origin);
        for ((axis, color), name) in DVec3::AXES.into_iter().zip(style::AXES).zip(["X", "Y", "Z"]) {
            let Some(tip) = self.lens.project(origin + axis * length) else { continue };
            let arm = tip - center;
            // An axis that points at the eye would leap at the least drag.
            if arm.length() < GRIP {
                continue;
            }
            let response = self.grip(&format!("Move along {name}"), 0, tip, GRIP);
            self.painter.line_segment([center, tip], Stroke::new(4.5, style::SHADE));
            self.painter.line_segment([center, tip], Stroke::new(2.5, color));
            self.knob(&response, tip, color);
            self.painter.text(tip, Align2::CENTER_CENTER, name, FontId::proportional(10.0), Color32::BLACK);
            editor.move_selection(axis * length * f64::from(drag(&response).dot(arm) / arm.length_sq()));
        }
        if !matches!(editor.selection, Selection::Light(_)) {
            let response = self.grip("Move across the view", 0, center, GRIP);
            self.knob(&response, center, Color32::WHITE);
            editor.move_selection(self.lens.shift(origin, drag(&response)));
        }
    }

    /// The sky as a map: the zenith in the middle, the horizon at the rim and straight ahead at the top.
    fn dial(&self, editor: &mut Editor, id: Id<Light>, sun: &Light) -> bool {
        let center = self.lens.rect.right_top() + vec2(-1.0, 1.0) * (DIAL_RADIUS + 14.0);
        let response = self.grip("Move the sun", 0, center, 2.0 * DIAL_RADIUS + 12.0);
        let response =
            response.on_hover_text("The sky from above, with straight ahead at the top. Drag the sun.");
        let right = (self.lens.camera.rotation * Vec3::X).with_y(0.0).normalize_or(Vec3::X);
        let behind = right.cross(Vec3::Y);
        let points_per_radian = DIAL_RADIUS / std::f32::consts::FRAC_PI_2;

        let rim = if editor.selection == Selection::Light(id) {
            style::SELECTED
        } else {
            Color32::from_white_alpha(140)
        };
        let faint = Stroke::new(1.0, Color32::from_white_alpha(40));
        self.painter.circle(center, DIAL_RADIUS, style::SHADE, Stroke::new(1.2, rim));
        self.painter.circle_stroke(center, DIAL_RADIUS * 0.5, faint);
        for arm in [vec2(DIAL_RADIUS, 0.0), vec2(0.0, DIAL_RADIUS)] {
            self.painter.line_segment([center - arm, center + arm], faint);
        }
        let towards = -sun.direction.normalize_or(Vec3::NEG_Y);
        let bearing = Vec2::new(towards.dot(right), towards.dot(behind)).normalize_or_zero();
        let place = bearing * towards.y.clamp(0.0, 1.0).acos() * points_per_radian;
        let color = if sun.enabled && towards.y >= 0.0 { style::SUN } else { Color32::DARK_GRAY };
        self.knob(&response, center + vec2(place.x, place.y), color);

        if let Some(pointer) = response.interact_pointer_pos().filter(|_| drag(&response) != egui::Vec2::ZERO)
        {
            let offset = pointer - center;
            let (sine, cosine) = (offset.length().min(DIAL_RADIUS) / points_per_radian).sin_cos();
            let level = (right * offset.x + behind * offset.y).normalize_or_zero();
            editor.change_light(id, |sun| sun.direction = -(level * sine + Vec3::Y * cosine.max(0.0)));
        }
        if is_grabbed(&response) {
            editor.selection = Selection::Light(id);
        }
        is_grabbed(&response)
    }
}
