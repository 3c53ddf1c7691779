//! What explains the picture: the scale of a false-colour layer, and the split view's handle.

use egui::{Align2, Color32, CursorIcon, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::{
    render::{Layer, RenderSettings, heat_color},
    viewer::widgets::{form, style},
};

const TEXT_SIZE: f32 = 12.0;

pub fn show(ui: &Ui, picture: Rect, settings: &mut RenderSettings) {
    let painter = ui.painter_at(picture);
    let [low, high] = settings.luminance_range;
    match (settings.layer, &mut settings.split) {
        (Layer::Luminance, _) => {
            scale(&painter, picture, "Luminance, cd/m²", |heat| low * (high / low).powf(heat))
        }
        (Layer::Steps, _) => {
            scale(&painter, picture, "Cone steps a pixel", |heat| heat * Layer::HOTTEST_STEPS)
        }
        (Layer::Final, Some(split)) => split_handle(ui, &painter, picture, split),
        _ => {}
    }
}

fn scale(painter: &Painter, picture: Rect, title: &str, value: impl Fn(f32) -> f32) {
    const STOPS: u32 = 20;
    const MARKS: u8 = 5;
    let bar = Rect::from_min_size(picture.left_top() + vec2(34.0, 38.0), vec2(280.0, 12.0));
    painter.rect_filled(bar.expand2(vec2(24.0, 26.0)), 4.0, style::SHADE);
    let mut ramp = Mesh::default();
    for stop in 0..=STOPS {
        let heat = stop as f32 / STOPS as f32;
        let [red, green, blue] = heat_color(heat);
        for y in [0.0, 1.0] {
            ramp.colored_vertex(bar.lerp_inside(vec2(heat, y)), Color32::from_rgb(red, green, blue));
        }
    }
    (0..2 * STOPS).for_each(|first| ramp.add_triangle(first, first + 1, first + 2));
    painter.add(Shape::mesh(ramp));
    let write = |at: Pos2, anchor, text: String| {
        painter.text(at, anchor, text, egui::FontId::proportional(TEXT_SIZE), Color32::WHITE);
    };
    write(bar.center_top() - vec2(0.0, 5.0), Align2::CENTER_BOTTOM, title.into());
    for heat in (0..=MARKS).map(|mark| f32::from(mark) / f32::from(MARKS)) {
        write(bar.lerp_inside(vec2(heat, 1.4)), Align2::CENTER_TOP, form::brief(value(heat).into()));
    }
}

fn split_handle(ui: &Ui, painter: &Painter, picture: Rect, split: &mut f32) {
    let x = picture.left() + *split * picture.width();
    let grip = Rect::from_center_size(pos2(x, picture.center().y), vec2(12.0, picture.height()));
    let response = ui
        .interact(grip, ui.scope_id().with("split_handle"), Sense::DRAG)
        .on_hover_cursor(CursorIcon::ResizeHorizontal);
    *split = (*split + response.drag_delta().x / picture.width()).clamp(0.0, 1.0);
    painter.vline(x, picture.y_range(), Stroke::new(1.5, Color32::WHITE));
    painter.circle(grip.center(), 7.0, Color32::WHITE, Stroke::new(1.5, style::SHADE));
    for (side, anchor, text) in
        [(-1.0, Align2::RIGHT_TOP, "Direct light only"), (1.0, Align2::LEFT_TOP, "With bounced light")]
    {
        style::caption(
            painter,
            pos2(x + side * 12.0, picture.top() + 12.0),
            anchor,
            text.into(),
            TEXT_SIZE,
            Color32::WHITE,
        );
    }
}
