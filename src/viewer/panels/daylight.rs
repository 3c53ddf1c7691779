//! The sun and sky of a place, and the lux that they give.

use egui::Ui;

use super::settings;
use crate::{
    document::settings::Section,
    math::color::luminance,
    render::Layer,
    viewer::{
        commands::Command,
        editing::Editor,
        files::{chooser::Purpose, tasks::Tasks},
        picture::Live,
        widgets::form,
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, tasks: &Tasks, commands: &mut Vec<Command>) {
    let hour = |editor: &Editor| editor.document().daylight.site.map(|site| site.time.hour());
    let before = hour(editor);
    settings::show(ui, Section::Daylight, editor, live);
    if hour(editor) != before && editor.document().film.hours.is_some() {
        // Otherwise the film's hour would go on showing.
        editor.document_mut().time = None;
    }
    if let Some(day) = editor.opened.day() {
        settings::one(ui, "sky-lux", editor, live);
        let place = format!("{:.1}° high, at {:.1}°", day.sun.elevation, day.sun.azimuth);
        form::fact(ui, "Sun", "Its elevation, and its azimuth clockwise from north.", place);
        let [sun, sky] = [day.sun_lux(), luminance(editor.scene().sky.level_illuminance())]
            .map(|lux| form::brief(lux.into()));
        form::fact(
            ui,
            "In the open",
            "Facing the sun, and from the sky alone on level ground.",
            format!("sun {sun} lx, sky {sky} lx"),
        );
    }

    form::heading(ui, "Illuminance");
    let layer = &mut editor.document_mut().picture.layer;
    let mut is_shown = *layer == Layer::Illuminance;
    if form::switch(ui, "Show it in false colour", "The lux that arrive at each surface.", &mut is_shown) {
        *layer = if is_shown { Layer::Illuminance } else { Layer::Final };
    }
    settings::one(ui, "illuminance-range", editor, live);

    settings::show(ui, Section::WorkPlane, editor, live);
    let (is_free, has_plane) = (tasks.job.is_none(), editor.document().grid.height.is_some());
    let mut button = |ui: &mut Ui, label, tip, is_enabled, command| {
        commands.extend(form::button(ui, label, tip, is_enabled).then_some(command))
    };
    ui.horizontal(|ui| {
        button(ui, "Measure", "The lux on the work plane.", is_free && has_plane, Command::MeasurePlane);
        button(
            ui,
            "Measure at points…",
            "A file with a line of x y z dx dy dz for each sensor.",
            is_free,
            Command::Choose(Purpose::Points),
        );
    });
    let Some(measured) = &tasks.measured else { return };
    form::heading(
        ui,
        if measured.revision == editor.revision() {
            "Readings"
        } else {
            "Readings, from before the last change"
        },
    );
    for (name, value) in measured.report.summary() {
        let tip = "Uniformity is the minimum over the mean. The daylight factor needs the overcast sky.";
        form::fact(ui, name, tip, value);
    }
    ui.horizontal(|ui| {
        button(
            ui,
            "Save as CSV…",
            "Each sensor's lux and its parts.",
            true,
            Command::Choose(Purpose::SaveTable),
        );
        button(
            ui,
            "Save the plan…",
            "The work plane from above, as a PNG.",
            measured.grid.is_some(),
            Command::Choose(Purpose::SavePlan),
        );
    });
}
