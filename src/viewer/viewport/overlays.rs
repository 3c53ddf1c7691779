//! What the Daylight and Film tabs draw over the picture.

use egui::{Align2, Color32, Painter, Pos2, Shape, Stroke, vec2};
use glam::DVec3;

use crate::{
    render::{heat_color, legend},
    study::WorkPlane,
    viewer::{
        editing::{Editor, Lens},
        files::tasks::Measured,
        widgets::{form, style},
    },
};

/// More sensors than this are thinned, and fewer than the second are labelled.
const MOST_SENSORS: usize = 4000;
const LABELLED_SENSORS: usize = 40;

/// Where the sensors of the work plane would be.
#[derive(Debug, Default)]
pub struct PlanePreview {
    plane: WorkPlane,
    points: Vec<DVec3>,
    fault: Option<String>,
}

impl PlanePreview {
    /// Draws the readings, or the bare sensors until those are the plane's. It gives the readings' scale.
    pub fn draw(
        &mut self,
        painter: &Painter,
        lens: &Lens,
        editor: &Editor,
        measured: Option<&Measured>,
    ) -> Option<[f32; 2]> {
        let plane = editor.document().grid;
        if std::mem::replace(&mut self.plane, plane) != plane {
            let grid = plane.height.map(|_| plane.lay_out(editor.scene()));
            self.points =
                grid.iter().flatten().flat_map(|grid| grid.sensors()).map(|sensor| sensor.position).collect();
            self.fault = grid.and_then(Result::err).map(|error| format!("Work plane: {error}"));
        }
        if let Some(fault) = self.fault.clone() {
            style::caption(painter, lens.rect.center(), Align2::CENTER_CENTER, fault, 13.0, Color32::WHITE);
        }
        let Some(Measured { report, grid, .. }) =
            measured.filter(|measured| measured.revision == editor.revision() && measured.plane == plane)
        else {
            let points = self
                .points
                .iter()
                .step_by(self.points.len() / MOST_SENSORS + 1)
                .filter_map(|&point| lens.project(point));
            points.for_each(|point| {
                _ = painter.circle(point, 2.5, Color32::WHITE, Stroke::new(1.0, style::SHADE))
            });
            return None;
        };
        let picture = &editor.document().picture;
        let range = if picture.layer == crate::render::Layer::Illuminance {
            picture.illuminance_range
        } else {
            report.scale(picture.illuminance_range)
        };
        let stride = report.sensors.len() / MOST_SENSORS + 1;
        for (sensor, lux) in report.sensors.iter().zip(report.lux()).step_by(stride) {
            let [red, green, blue] = heat_color(legend::heat(lux as f32, range));
            let (color, Some(center)) = (Color32::from_rgb(red, green, blue), lens.project(sensor.position))
            else {
                continue;
            };
            let corners = grid.as_ref().and_then(|grid| {
                let corner = |[x, z]: [f64; 2]| {
                    lens.project(sensor.position + DVec3::new(x * grid.cell.x, 0.0, z * grid.cell.y) * 0.44)
                };
                [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                    .into_iter()
                    .map(corner)
                    .collect::<Option<Vec<_>>>()
            });
            _ = match corners {
                Some(corners) => {
                    painter.add(Shape::convex_polygon(corners, color.gamma_multiply(0.9), Stroke::NONE))
                }
                None => painter.circle(center, 5.0, color, Stroke::new(1.0, Color32::WHITE)),
            };
            if report.sensors.len() < LABELLED_SENSORS {
                style::caption(
                    painter,
                    center - vec2(0.0, 10.0),
                    Align2::CENTER_BOTTOM,
                    form::brief(lux),
                    11.0,
                    Color32::WHITE,
                );
            }
        }
        Some(range)
    }
}

/// The lux, if there is a surface, and the cd/m² beside the pointer.
pub fn spot_reading(painter: &Painter, pointer: Pos2, (lux, luminance): (Option<f32>, f32)) {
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
