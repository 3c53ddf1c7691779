//! Colours and spacing.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rgba, vec2};
use glam::Vec3;

pub const SELECTED: Color32 = Color32::from_rgb(255, 160, 40);
pub const SUN: Color32 = Color32::from_rgb(255, 224, 102);
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(255, 92, 104), Color32::from_rgb(140, 220, 60), Color32::from_rgb(84, 160, 255)];

/// Under marks and text, so that they show on any picture.
pub const SHADE: Color32 = Color32::from_black_alpha(170);

/// The colour of a level of the octree, from the leaves up.
pub fn level_color(level: u32) -> Color32 {
    const COLORS: [Color32; 7] = [
        Color32::from_rgb(90, 170, 255),
        Color32::from_rgb(60, 225, 200),
        Color32::from_rgb(150, 235, 70),
        Color32::from_rgb(255, 225, 60),
        Color32::from_rgb(255, 150, 50),
        Color32::from_rgb(255, 90, 100),
        Color32::from_rgb(220, 120, 255),
    ];
    COLORS[level as usize % COLORS.len()]
}

/// A linear colour's hue, at full brightness.
pub fn swatch(color: Vec3) -> Color32 {
    let color = color / color.max_element().max(f32::MIN_POSITIVE);
    Rgba::from_rgb(color.x, color.y, color.z).into()
}

/// Text over the picture, on a patch of shade.
pub fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: String, size: f32, color: Color32) {
    let text = painter.layout(text, FontId::proportional(size), color, painter.clip_rect().width() * 0.8);
    let rect = anchor.anchor_size(at, text.size());
    painter.rect_filled(rect.expand(size * 0.3), 3.0, SHADE);
    painter.galley(rect.min, text, color);
}

/// Neutral greys, which do not tint the eye's judgement of the picture.
pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // In software, one frame between press and release can outlast any limit.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    super::typing::set_up(context);
    context.global_style_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.tooltip_width = 340.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        // A blinking cursor or a fading panel would keep a still window drawing.
        style.visuals.text_cursor.blink = false;
        style.animation_time = 0.0;
        style.visuals.panel_fill = Color32::from_gray(34);
        style.visuals.window_fill = Color32::from_gray(38);
        style.visuals.slider_trailing_fill = true;
        style.visuals.selection.bg_fill = Color32::from_rgb(58, 100, 160);
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(195);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
    });
}
