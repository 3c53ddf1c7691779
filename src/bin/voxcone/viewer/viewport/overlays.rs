//! What the Daylight and Film tabs draw over the picture.

use egui::{Align2, Color32, Painter, Pos2, Stroke, vec2};
use voxcone::render::SpotReading;

use crate::viewer::{
    editing::{Editor, Lens},
    widgets::{form, style},
};

/// The lux, if there is a surface, and the cd/m² beside the pointer.
pub fn spot_reading(
    painter: &Painter,
    pointer: Pos2,
    SpotReading { illuminance: lux, luminance, .. }: SpotReading,
) {
    let lux = lux.map(|lux| format!("{} lx\n", form::brief(lux.into()))).unwrap_or_default();
    let is_right = pointer.x > painter.clip_rect().center().x;
    let (side, anchor) = if is_right { (-14.0, Align2::RIGHT_TOP) } else { (20.0, Align2::LEFT_TOP) };
    let text = format!("{lux}{} cd/m²", form::brief(luminance.into()));
    style::caption(painter, pointer + vec2(side, 10.0), anchor, text, 13.0, Color32::WHITE);
}

/// The way that the camera will take, unless the view is on it.
pub fn camera_path(painter: &Painter, lens: &Lens, editor: &Editor) {
    const PIECES: u32 = 200;
    let Some(path) = editor.opened.camera_path().filter(|_| !editor.is_filmed()) else { return };
    let points: Vec<_> =
        (0..=PIECES).map(|piece| path.at(f64::from(piece) / f64::from(PIECES)).position).collect();
    for stroke in [Stroke::new(3.5, style::SHADE), Stroke::new(1.5, style::SUN)] {
        points.windows(2).for_each(|ends| lens.draw_line(painter, [ends[0], ends[1]], stroke));
    }
    for (stop, number) in path.stops().zip(1..) {
        let position = path.at(stop).position;
        if let Some(place) = lens.project(position).filter(|_| lens.depth(position) > 1e-4 * editor.size()) {
            style::caption(painter, place, Align2::CENTER_CENTER, number.to_string(), 12.0, style::SUN);
        }
    }
}
