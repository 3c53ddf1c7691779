//! The work plane, and what is measured on it.

use egui::{RichText, Ui};
use voxcone::study::{Figure, Misfit};

use super::settings;
use crate::{
    document::{Period, placement::Up, settings::Section},
    viewer::{
        commands::Command,
        editing::Editor,
        files::{chooser::Purpose, tasks::Tasks},
        picture::Live,
        viewport::readings::PlanePreview,
        widgets::form,
    },
};

pub fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    live: &Live,
    plane: &PlanePreview,
    tasks: &mut Tasks,
    commands: &mut Vec<Command>,
) {
    settings::show(ui, Section::WorkPlane, editor, live);
    match plane.misfit {
        Some(misfit) => offer_to_fit(ui, editor, misfit),
        None => rooms(ui, editor, plane),
    }
    settings::show(ui, Section::Measuring, editor, live);
    let document = editor.document();
    if document.daylight.year.is_some() {
        let options = [(Period::Year, "The whole year"), (Period::Moment, "This moment")];
        form::choice(ui, "Period", "A year is measured with the lamps off.", &mut tasks.period, &options);
    }
    let (is_free, has_plane) = (tasks.job.is_none(), document.grid.height.is_some());
    let mut button = |ui: &mut Ui, label, tip, is_enabled, command| {
        commands.extend(form::button(ui, label, tip, is_enabled).then_some(command))
    };
    ui.horizontal(|ui| {
        button(ui, "Measure", "The light on the work plane.", is_free && has_plane, Command::MeasurePlane);
        let tip = "A file with a line of x y z dx dy dz for each sensor.";
        button(ui, "Measure at points…", tip, is_free, Command::Choose(Purpose::Points));
    });

    let Some(measured) = &mut tasks.measured else { return };
    let is_current = measured.is_current(editor);
    form::heading(ui, if is_current { "Readings" } else { "Readings, from before the last change" });
    let titles: Vec<_> = measured.maps.iter().map(|map| map.title).enumerate().collect();
    if is_current && titles.len() > 1 {
        form::choice(ui, "Colour by", "What the sensors show in the picture.", &mut measured.shown, &titles);
    }
    for (title, figures) in &measured.summaries {
        let list = |ui: &mut Ui| {
            figures.iter().for_each(|Figure { name, value, .. }| {
                form::fact(ui, name, "The report explains each.", value)
            })
        };
        ui.add_enabled_ui(is_current, |ui| match title {
            Some(title) => _ = ui.collapsing(title, list),
            None => list(ui),
        });
    }
    let has_plan = measured.report.layout.is_some();
    ui.horizontal_wrapped(|ui| {
        let tip = |own| if is_current { own } else { "Measure again first, since something has changed." };
        button(
            ui,
            "Save the report…",
            tip("A page with each room's plans and verdicts."),
            is_current,
            Command::Choose(Purpose::SaveReport),
        );
        button(
            ui,
            "Save as CSV…",
            tip("Each sensor's results, or as .npy its lux in each hour."),
            is_current,
            Command::Choose(Purpose::SaveTable),
        );
        button(
            ui,
            "Save the plan…",
            tip("The work plane's lux from above, as a PNG."),
            is_current && has_plan,
            Command::Choose(Purpose::SavePlan),
        );
    });
    let mut is_kept = tasks.compared.is_some();
    let tip = "Keeps these readings. Change the design and measure again, and the report sets the two side by side.";
    if form::switch(ui, "Keep for a comparison", tip, &mut is_kept) {
        tasks.compared = is_kept.then(|| measured.report.clone());
    }
}

fn offer_to_fit(ui: &mut Ui, editor: &mut Editor, misfit: Misfit) {
    ui.label(
        RichText::new(format!("It cannot be measured yet: {}.", misfit.finding()))
            .color(ui.visuals().warn_fg_color),
    );
    let [fits, stays] = ui
        .horizontal(|ui| {
            [
                ("Convert it", "Scales the models to metres, and stands them up."),
                ("It is right as it is", "It is in metres, with Y up."),
            ]
            .map(|(label, tip)| form::button(ui, label, tip, true))
        })
        .inner;
    let document = editor.document_mut();
    for place in [&mut document.placement].into_iter().chain(&mut document.models).filter(|_| fits || stays) {
        place.scale = misfit.unit.map(|(_, metres)| if fits { metres } else { 1.0 }).or(place.scale);
        place.up = misfit.is_z_up.then_some(if fits { Up::Z } else { Up::Y }).or(place.up);
    }
    if fits {
        editor.show_anew();
    }
}

fn rooms(ui: &mut Ui, editor: &mut Editor, plane: &PlanePreview) {
    let grid = &mut editor.document_mut().grid;
    if let Some(layout) = &plane.layout {
        let found = match &layout.grids[..] {
            [only] => only.name.clone(),
            several => format!("{} rooms", several.len()),
        };
        let count: usize = layout.grids.iter().map(|grid| grid.cells.len()).sum();
        form::fact(
            ui,
            "Covers",
            "Click in a room to measure only that one.",
            format!("{found}, {count} sensors"),
        );
    }
    if grid.room.is_some() && form::button(ui, "Every room", "Measures them all again.", true) {
        grid.room = None;
    }
}
