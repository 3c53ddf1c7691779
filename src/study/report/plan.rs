//! A work plane from above, in false colour.

use glam::{DVec2, UVec2, Vec2};

use super::{maps::Scale, results::Report};
use crate::render::legend::{self, PANEL, Sheet, WHITE};

/// In pixels: the plane's longer side, the border around it, and the strip for the legend.
const SIDE: f64 = 1000.0;
const BORDER: f64 = 60.0;
const FOOT: f64 = 120.0;

/// The lux of a work plane, on a scale with the `chosen` ends unless those are the default. −Z is up and +X to the right.
pub fn draw_plan(report: &Report, chosen: [f32; 2]) -> Option<(UVec2, Vec<[u8; 4]>)> {
    let (layout, map) = (report.layout.as_ref()?, report.lux_map());
    let colors @ Scale::Logarithmic(range) = map.scale_with(chosen) else { return None };
    let [min, max] = layout.bounds();
    let extent = max - min;
    let scale = SIDE / extent.max_element();
    let room = (extent * scale + 2.0 * BORDER).max(DVec2::new(0.7 * SIDE, 0.0)).round();
    let size = (room + DVec2::Y * FOOT).as_uvec2();
    let pixel = |point: DVec2| (0.5 * room + (point - min - 0.5 * extent) * scale).as_vec2();
    let mut pixels = vec![[PANEL[0], PANEL[1], PANEL[2], u8::MAX]; size.element_product() as usize];
    let mut sheet = Sheet { size, pixels: &mut pixels };
    for (grid, sensors) in report.rooms() {
        let side = (grid.lattice.cell.min_element() * scale) as f32;
        for (&(index, _), &lux) in grid.cells.iter().zip(&map.values[sensors]) {
            let [a, b, c, d] = grid.corners(index, 1.0).map(pixel);
            sheet.paint(a.min(b).min(c).min(d), a.max(b).max(c).max(d), |point| {
                let is_inside = [[a, b], [b, c], [c, d], [d, a]]
                    .iter()
                    .all(|&[from, to]| (to - from).perp_dot(point - from) >= -1e-2);
                (colors.color(lux), f32::from(is_inside))
            });
            if side >= 30.0 {
                let ink = if colors.heat(lux) > 0.55 { PANEL } else { WHITE };
                sheet.text(&legend::brief(lux as f32), a.midpoint(c), (side / 4.5).min(14.0), ink);
            }
        }
    }
    // Walls are kept off the legend's strip, and drawn in pieces, since a line costs its whole box.
    let mut plan = Sheet { size: room.as_uvec2(), pixels: sheet.pixels };
    let cuts = layout.furniture.iter().map(|cut| (cut, 1.0)).chain(layout.walls.iter().map(|cut| (cut, 2.5)));
    for ([from, to], width) in cuts.map(|(cut, width)| (cut.ends.map(pixel), width)) {
        let pieces = (from.distance(to) / 32.0).ceil().clamp(1.0, 1024.0);
        for piece in 0..pieces as u16 {
            plan.line([0.0, 1.0].map(|end| from.lerp(to, (f32::from(piece) + end) / pieces)), width, WHITE);
        }
    }
    let (hub, way) = (
        Vec2::new(room.x as f32 - 32.0, 32.0),
        Vec2::from_angle(report.north.to_radians()).rotate(Vec2::NEG_Y),
    );
    plan.paint(hub - 28.0, hub + 28.0, |_| (PANEL, 1.0));
    for tail in [-22.0 * way, -4.0 * way + 5.0 * way.perp(), -4.0 * way - 5.0 * way.perp()] {
        plan.line([hub + 5.0 * way, hub + tail], 1.5, WHITE);
    }
    plan.text("N", hub + 18.0 * way, 12.0, WHITE);
    sheet.legend(range);
    Some((size, pixels))
}
