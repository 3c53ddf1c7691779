//! A work plane from above, in false colour.

use glam::{DVec2, UVec2, Vec2};

use super::{plane::Grid, report::Report};
use crate::render::{
    RenderSettings, heat_color,
    legend::{self, PANEL, Sheet, WHITE},
};

/// In pixels: the plane's longer side, the border around it, and the strip for the legend.
const SIDE: f64 = 1000.0;
const BORDER: f64 = 60.0;
const FOOT: f64 = 120.0;

impl Report {
    /// The ends of a false-colour scale: the `chosen` ones, or if those are the default, round
    /// numbers around the readings.
    pub fn scale(&self, chosen: [f32; 2]) -> [f32; 2] {
        if chosen != RenderSettings::default().illuminance_range || self.maximum() < 1e-9 {
            return chosen;
        }
        let round = || (-12..20).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(decade)));
        let high = round().find(|&end| end >= self.maximum()).unwrap_or(self.maximum());
        let low = round().take_while(|&end| end <= self.minimum() && end < high).last().unwrap_or(0.0);
        [low.max(high * 1e-4) as f32, high as f32]
    }
}

/// −Z is up and +X to the right, and an arrow shows `north`, in degrees clockwise from −Z.
pub fn draw_plan(grid: &Grid, report: &Report, range: [f32; 2], north: f32) -> (UVec2, Vec<[u8; 4]>) {
    let (range, extent) = (report.scale(range), grid.cell * grid.counts.as_dvec2());
    let scale = SIDE / extent.max_element();
    let room = (extent * scale + 2.0 * BORDER).max(DVec2::new(0.7 * SIDE, 0.0)).round();
    let size = (room + DVec2::Y * FOOT).as_uvec2();
    let pixel = |point: DVec2| (0.5 * room + (point - grid.corner - 0.5 * extent) * scale).as_vec2();
    let mut pixels = vec![[PANEL[0], PANEL[1], PANEL[2], u8::MAX]; size.element_product() as usize];
    let mut sheet = Sheet { size, pixels: &mut pixels };
    let side = (grid.cell.x * scale) as f32;
    for (&cell, lux) in grid.cells.iter().zip(report.lux()) {
        let (center, heat) = (grid.center(cell), legend::heat(lux as f32, range));
        sheet.paint(pixel(center - 0.5 * grid.cell), pixel(center + 0.5 * grid.cell), |_| {
            (heat_color(heat), 1.0)
        });
        if side >= 30.0 {
            sheet.text(
                &legend::brief(lux as f32),
                pixel(center),
                (side / 4.5).min(14.0),
                if heat > 0.55 { PANEL } else { WHITE },
            );
        }
    }
    // Walls are kept off the legend's strip, and drawn in pieces, since a line costs its whole box.
    let mut plan = Sheet { size: room.as_uvec2(), pixels: sheet.pixels };
    for [from, to] in grid.walls.iter().map(|ends| ends.map(pixel)) {
        let pieces = (from.distance(to) / 32.0).ceil().clamp(1.0, 1024.0);
        for piece in 0..pieces as u16 {
            plan.line([0.0, 1.0].map(|end| from.lerp(to, (f32::from(piece) + end) / pieces)), 2.5, WHITE);
        }
    }
    let (hub, way) =
        (Vec2::new(room.x as f32 - 32.0, 32.0), Vec2::from_angle(north.to_radians()).rotate(Vec2::NEG_Y));
    plan.paint(hub - 28.0, hub + 28.0, |_| (PANEL, 1.0));
    for tail in [-22.0 * way, -4.0 * way + 5.0 * way.perp(), -4.0 * way - 5.0 * way.perp()] {
        plan.line([hub + 5.0 * way, hub + tail], 1.5, WHITE);
    }
    plan.text("N", hub + 18.0 * way, 12.0, WHITE);
    sheet.legend(range);
    (size, pixels)
}
