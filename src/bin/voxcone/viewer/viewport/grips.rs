//! What all handles are made of.

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, Response, Sense, Stroke, Ui};

use crate::viewer::{editing::Lens, widgets::style};

/// The side of what can be grabbed, in points.
pub const GRIP: f32 = 22.0;

pub struct Grips<'a> {
    pub ui: &'a Ui,
    pub lens: &'a Lens,
    pub painter: Painter,
}

pub fn drag(response: &Response) -> egui::Vec2 {
    if response.dragged_by(egui::PointerButton::Primary) { response.drag_delta() } else { egui::Vec2::ZERO }
}

pub fn is_grabbed(response: &Response) -> bool {
    response.clicked() || response.drag_started_by(egui::PointerButton::Primary)
}

impl Grips<'_> {
    pub fn grip(&self, name: &str, salt: usize, center: Pos2, side: f32) -> Response {
        let rect = Rect::from_center_size(center, egui::Vec2::splat(side)).intersect(self.lens.rect);
        let response = self.ui.interact(rect, self.ui.scope_id().with((name, salt)), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
        response.on_hover_cursor(CursorIcon::Grab)
    }

    pub fn knob(&self, response: &Response, center: Pos2, color: Color32) {
        let radius = if response.hovered() || response.dragged() { 8.0 } else { 6.0 };
        self.painter.circle(center, radius, color, Stroke::new(1.5, style::SHADE));
    }
}
