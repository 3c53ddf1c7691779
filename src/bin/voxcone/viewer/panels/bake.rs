//! Baking, and saving the scene for an engine.

use egui::Ui;
use voxcone::bake::BakeSettings;

use super::settings;
use crate::{
    document::settings::{MAX_MAGNITUDE, Section},
    viewer::{
        commands::Command,
        editing::Editor,
        files::{chooser::Purpose, tasks::Tasks},
        picture::Live,
        widgets::form,
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, tasks: &mut Tasks, commands: &mut Vec<Command>) {
    settings::show(ui, Section::Bake, editor, live);
    reflections(ui, editor);
    let (is_free, is_current) =
        (tasks.job.is_none(), tasks.bake.as_ref().is_some_and(|(_, basis)| basis.bakes_alike(editor)));
    let save_tip = if is_current {
        "The scene as a GLB file, with its lightmaps and probes beside it."
    } else {
        "Bake first."
    };
    ui.add_space(6.0);
    ui.horizontal_wrapped(|ui| {
        for (label, tip, is_enabled, command) in [
            (
                "Bake the light",
                "Traces the lightmaps, the probes and the reflections.",
                is_free,
                Command::Bake,
            ),
            ("Save the bake…", save_tip, is_free && is_current, Command::Choose(Purpose::SaveBake)),
            (
                "Export unbaked…",
                "The scene with its edits and lamps, as one GLB file.",
                is_free,
                Command::Choose(Purpose::Export),
            ),
        ] {
            commands.extend(form::button(ui, label, tip, is_enabled).then_some(command));
        }
    });

    let Some((preview, _)) = &mut tasks.bake else { return };
    form::heading(ui, if is_current { "Result" } else { "Result, from before the last change" });
    for (name, value) in preview.baked.summary() {
        form::fact(ui, name, "Of the last bake.", value);
    }
    let tip = "The picture is live left of this share of its width, and baked right of it.";
    form::number(ui, "Baked from", tip, form::slider(&mut preview.split, 0.0..=1.0));
    if let count @ 2.. = preview.baked.lightmaps().len() {
        form::number(
            ui,
            "Lightmap",
            "The one that is shown below.",
            form::slider(&mut preview.map, 0..=count - 1),
        );
    }
    if let Some(texture) = preview.atlas(ui.ctx()) {
        let size = texture.resolution_vec2() * ui.available_width() / texture.resolution_vec2().x;
        ui.add(egui::Image::new((texture.id(), size)).alt_text("The atlas"));
    }
}

fn reflections(ui: &mut Ui, editor: &mut Editor) {
    form::heading(ui, "Reflection cubemaps");
    let (eye, points) = (editor.camera().position, &mut editor.document_mut().reflections);
    for (number, glam::DVec3 { x, y, z }) in points.iter_mut().enumerate() {
        let fields = [(x, "X"), (y, "Y"), (z, "Z")]
            .map(|(value, name)| (form::field(value, -MAX_MAGNITUDE..=MAX_MAGNITUDE), name));
        form::fields(ui, &format!("Point {number}"), "Where its cubemap is seen from.", fields);
    }
    ui.horizontal(|ui| {
        let has_room = points.len() < BakeSettings::MOST_REFLECTIONS;
        if form::button(
            ui,
            "Add one here",
            "Glossy things near the camera's place reflect what is seen from it.",
            has_room,
        ) {
            points.push(eye);
        }
        if form::button(ui, "Remove the last", "Of the points above.", !points.is_empty()) {
            points.pop();
        }
    });
}
