//! What explains the picture: the scale of a false-colour layer, the squares' colours, and the split view's handle.

use egui::{Align2, Color32, CursorIcon, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use voxcone::{
    gi::SquareRule,
    render::{Layer, RenderSettings},
    study::Scale,
};

use crate::viewer::widgets::style;

const TEXT_SIZE: f32 = 12.0;

/// `readings` has the title and the scale of the sensors that are drawn, if any are.
pub fn show(ui: &Ui, picture: Rect, settings: &mut RenderSettings, readings: Option<(String, Scale)>) {
    let painter = ui.painter_at(picture);
    if settings.squares && settings.layer.traces_cones() {
        square_rules(&painter, picture);
    }
    let logarithmic = |title, range| scale(&painter, picture, title, Scale::Logarithmic(range).marks());
    match (settings.layer, &mut settings.split) {
        (Layer::Luminance, _) => logarithmic("Luminance, cd/m²", settings.luminance_range),
        (Layer::Illuminance, _) => logarithmic("Illuminance, lx", settings.illuminance_range),
        (Layer::Steps, _) => {
            let marks = [0.0, 0.25, 0.5, 0.75, 1.0].map(|heat| (heat, heat * Layer::HOTTEST_STEPS));
            scale(&painter, picture, "Cone steps a pixel", marks.into_iter());
        }
        (Layer::Final, Some(split)) => split_handle(ui, &painter, picture, split),
        _ => readings.into_iter().for_each(|(title, own)| scale(&painter, picture, &title, own.marks())),
    }
}

fn square_rules(painter: &Painter, picture: Rect) {
    const LINE: f32 = 18.0;
    let size = vec2(272.0, LINE * (1 + SquareRule::ALL.len()) as f32);
    let area = Align2::LEFT_BOTTOM.anchor_size(picture.left_bottom() + vec2(20.0, -20.0), size);
    painter.rect_filled(area.expand(10.0), 4.0, style::SHADE);
    let write = |at: Pos2, text: &str| {
        painter.text(at, Align2::LEFT_TOP, text, egui::FontId::proportional(TEXT_SIZE), Color32::WHITE);
    };
    write(area.min, "Warnock's subdivision ends a square that is");
    for (rule, line) in SquareRule::ALL.into_iter().zip(1_u8..) {
        let (corner, [red, green, blue]) = (area.min + vec2(0.0, LINE * f32::from(line)), rule.color());
        painter.rect_filled(
            Rect::from_min_size(corner, vec2(12.0, 12.0)),
            2.0,
            Color32::from_rgb(red, green, blue),
        );
        let text = match rule {
            SquareRule::Empty => "empty: it traces no cones",
            SquareRule::Surrounded => "filled by one smooth surface: it shares them",
            SquareRule::Young => "newly seen or lit: it stays small for now",
            SquareRule::Pixel => "one pixel: it traces its own",
        };
        write(corner + vec2(18.0, -1.0), text);
    }
}

/// Each mark has its place from 0 to 1, and its value.
fn scale(painter: &Painter, picture: Rect, title: &str, marks: impl Iterator<Item = (f32, f32)>) {
    const STOPS: u32 = 20;
    let bar = Rect::from_min_size(picture.left_top() + vec2(34.0, 38.0), vec2(280.0, 12.0));
    painter.rect_filled(bar.expand2(vec2(24.0, 26.0)), 4.0, style::SHADE);
    let mut ramp = Mesh::default();
    for stop in 0..=STOPS {
        let heat = stop as f32 / STOPS as f32;
        let [red, green, blue] = Scale::color_along(heat);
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
    for (heat, value) in marks {
        write(bar.lerp_inside(vec2(heat, 1.4)), Align2::CENTER_TOP, Scale::label(value));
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
