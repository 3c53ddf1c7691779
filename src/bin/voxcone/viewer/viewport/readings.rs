//! The work plane's sensors over the picture: where they would be, or what they have read.

use egui::{Align2, Color32, Painter, Shape, Stroke, vec2};
use glam::DVec3;
use voxcone::{
    render::Layer,
    study::{Layout, Misfit, Scale, WorkPlane},
};

use crate::viewer::{
    editing::{Editor, Lens},
    files::measured::Measured,
    widgets::{form, style},
};

/// More sensors than this are thinned, and fewer than the second are labelled.
const MOST_SENSORS: usize = 4000;
const LABELLED_SENSORS: usize = 40;

/// Where the sensors of the work plane would be.
#[derive(Debug, Default)]
pub struct PlanePreview {
    /// What it was laid out for: the plane, and the editor's revision.
    basis: Option<(WorkPlane, u64)>,
    pub layout: Option<Layout>,
    pub misfit: Option<Misfit>,
    fault: Option<String>,
}

impl PlanePreview {
    /// Finding rooms takes a while, so a change of the scene waits until no drag is under way.
    pub fn follow(&mut self, editor: &Editor, is_dragging: bool) {
        let (document, now) = (editor.document(), (editor.document().grid, editor.revision()));
        if self.basis.is_some_and(|(plane, revision)| plane == now.0 && (is_dragging || revision == now.1)) {
            return;
        }
        let is_laid = now.0.height.is_some();
        let misfit = is_laid.then(|| document.declared().check(editor.scene()).err()).flatten();
        let layout = (is_laid && misfit.is_none())
            .then(|| now.0.lay_out(editor.scene(), &document.placement.transform()));
        let fault = layout
            .as_ref()
            .and_then(|layout| layout.as_ref().err())
            .map(|error| format!("Work plane: {error}"));
        *self = Self { basis: Some(now), layout: layout.and_then(Result::ok), misfit, fault };
    }

    /// Draws the readings while they are current, and else the bare sensors. It gives the readings' title and scale.
    pub fn draw(
        &self,
        painter: &Painter,
        lens: &Lens,
        editor: &Editor,
        measured: Option<&Measured>,
    ) -> Option<(String, Scale)> {
        if let Some(fault) = self.fault.clone() {
            style::caption(painter, lens.rect.center(), Align2::CENTER_CENTER, fault, 13.0, Color32::WHITE);
        }
        if let Some(measured) = measured.filter(|measured| measured.is_current(editor)) {
            return Some(readings(painter, lens, editor, measured));
        }
        let sensors = self.layout.as_ref()?.sensors();
        for place in sensors
            .iter()
            .step_by(sensors.len() / MOST_SENSORS + 1)
            .filter_map(|sensor| lens.project(sensor.position))
        {
            painter.circle(place, 2.5, Color32::WHITE, Stroke::new(1.0, style::SHADE));
        }
        None
    }
}

fn readings(
    painter: &Painter,
    lens: &Lens,
    editor: &Editor,
    Measured { report, maps, shown, .. }: &Measured,
) -> (String, Scale) {
    let (map, picture) = (&maps[*shown], &editor.document().picture);
    let shares_legend = picture.layer == Layer::Illuminance && map.unit == "lx";
    let scale = if shares_legend {
        Scale::Logarithmic(picture.illuminance_range)
    } else {
        map.scale_with(picture.illuminance_range)
    };
    let cells: Vec<_> =
        report.rooms().flat_map(|(grid, _)| grid.cells.iter().map(move |cell| (grid, cell.0))).collect();
    for number in report.all().step_by(report.sensors.len() / MOST_SENSORS + 1) {
        let (position, [red, green, blue]) =
            (report.sensors[number].position, scale.color(map.values[number]));
        let (color, Some(center)) = (Color32::from_rgb(red, green, blue), lens.project(position)) else {
            continue;
        };
        let corners = cells.get(number).and_then(|(grid, index)| {
            grid.corners(*index, 0.88)
                .iter()
                .map(|corner| lens.project(DVec3::new(corner.x, position.y, corner.y)))
                .collect()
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
                form::brief(map.values[number]),
                11.0,
                Color32::WHITE,
            );
        }
    }
    (format!("{}, {}", map.title, map.unit), scale)
}
