//! The tab from top to bottom. The exposure comes first, so that it never moves.

use egui::Ui;
use voxcone::scene::Sky;

use super::{list::list, new, properties};
use crate::{
    document::{SkyChoice, settings::Section},
    viewer::{
        commands::Command,
        editing::{Editor, Lens, Selection},
        files::chooser::Purpose,
        panels::settings,
        picture::Live,
        widgets::form,
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, lens: &Lens, live: &Live, commands: &mut Vec<Command>) {
    settings::show(ui, Section::Exposure, editor, live);
    form::heading(ui, "Lights");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        new::buttons(ui, editor, lens, live);
    });
    list(ui, editor);
    let first =
        || editor.scene().lights.iter().find(|(_, light)| light.enabled).map(|(id, _)| Selection::Light(id));
    let is_chosen = matches!(editor.selection, Selection::Light(_) | Selection::AreaLight(_));
    let shown = if is_chosen { Some(editor.selection) } else { first() };
    // What is typed belongs to one light, so each has fields of its own.
    ui.push_id(shown, |ui| match shown {
        Some(Selection::Light(id)) => properties::light(ui, editor, id),
        Some(Selection::AreaLight(place)) => properties::area_light(ui, editor, place),
        _ => {}
    });
    if is_chosen {
        crate::viewer::panels::place::actions(ui, editor, commands);
    }
    settings::show(ui, Section::Sky, editor, live);
    sky(ui, editor, commands);
    settings::show(ui, Section::Staging, editor, live);
}

fn sky(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<Command>) {
    let (document, own) = editor.edits();
    let mut turns = document.surroundings.showroom;
    match (&document.sky, &own.sky) {
        _ if document.daylight.site.is_some() => return form::hint(ui, "The Daylight tab makes this sky."),
        _ if turns => {}
        (Some(SkyChoice::Panorama(panorama)), _) => {
            let name = panorama.path.file_name().unwrap_or_default().to_string_lossy();
            form::fact(ui, "Panorama", &panorama.path.to_string_lossy(), name);
            turns = true;
        }
        (&Some(SkyChoice::Uniform(mut radiance)), _) | (None, &Sky::Uniform(mut radiance)) => {
            let tip = "The light from every direction. A clear sky has about 8,000 cd/m².";
            if form::radiance(ui, ["Sky luminance", "Sky colour"], tip, &mut radiance) {
                document.sky = Some(SkyChoice::Uniform(radiance));
            }
        }
        (None, Sky::Map(_)) => {}
    }
    let mut degrees = document.sky_rotation.unwrap_or(0.0);
    let tip = "Turns its light about the vertical, anticlockwise seen from above.";
    if turns
        && form::number(
            ui,
            "Sky rotation",
            tip,
            form::slider(&mut degrees, -180.0..=180.0).limits(-360.0..=360.0).suffix("°"),
        )
    {
        document.sky_rotation = (degrees != 0.0).then_some(degrees);
    }
    ui.horizontal(|ui| {
        if form::button(ui, "Panorama…", "An equirectangular .hdr or .exr, in cd/m².", true) {
            commands.push(Command::Choose(Purpose::Sky));
        }
        if form::button(ui, "The scene's own sky", "As its file has it.", document.sky.is_some()) {
            document.sky = None;
        }
    });
}
