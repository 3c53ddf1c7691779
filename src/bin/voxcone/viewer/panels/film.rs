//! The camera's path, the film's other motions, and rendering it.

use egui::{Button, Ui};
use glam::UVec2;

use super::{
    settings,
    stops::{self, StopEdit},
};
use crate::{
    document::settings::Section,
    film, platform,
    viewer::{
        commands::Command,
        editing::Editor,
        files::{chooser::Purpose, tasks::Tasks},
        picture::Live,
        widgets::form,
    },
};

const SIZES: [[u32; 2]; 6] =
    [[640, 360], [1280, 720], [1920, 1080], [3840, 2160], [1080, 1080], [1080, 1920]];

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, tasks: &mut Tasks, commands: &mut Vec<Command>) {
    path(ui, editor);
    settings::show(ui, Section::Motion, editor, live);
    if editor.document().daylight.site.is_none() {
        form::hint(ui, "With the Daylight tab's sun, the day can pass too.");
    }
    settings::show(ui, Section::Film, editor, live);
    let named = SIZES.map(|[width, height]| (Some(UVec2::new(width, height)), format!("{width} × {height}")));
    let sizes: Vec<_> = [(None, "As the picture".into())].into_iter().chain(named).collect();
    form::choice(
        ui,
        "Size",
        "It keeps the picture's angle of view from top to bottom.",
        &mut tasks.film_size,
        &sizes,
    );
    let count = film::frame_count(&editor.opened);
    ui.horizontal(|ui| {
        if platform::IS_BROWSER {
            return form::hint(
                ui,
                "To render the film, save the settings and open them in the voxcone program.",
            );
        }
        let tip =
            "A video needs ffmpeg. A name that ends in .png, .jpg, .webp or .exr gives numbered pictures.";
        if form::button(ui, "Render the film…", tip, count > 0 && tasks.job.is_none()) {
            commands.push(Command::Choose(Purpose::Film));
        }
        form::hint(ui, if count > 0 { format!("{count} pictures") } else { "Nothing moves yet.".into() });
    });
    settings::show(ui, Section::Output, editor, live);
}

fn path(ui: &mut Ui, editor: &mut Editor) {
    form::heading(ui, "Camera path");
    let stops = editor.document().film.path.clone();
    for (place, name) in stops.iter().enumerate() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let go = Button::new(format!("{}. {name}", place + 1)).right_text("").truncate();
            let go = ui
                .add_sized([(ui.available_width() - 30.0).max(20.0), 18.0], go)
                .on_hover_text("Look through it.");
            let mut chosen = go.clicked().then_some(StopEdit::Go);
            let menu = ui.menu_button("…", |ui| chosen = StopEdit::menu(ui, place, stops.len()));
            menu.response.accessible_name(format!("Change stop {}", place + 1));
            chosen.into_iter().for_each(|edit| edit.apply(editor, place));
        });
    }
    if stops.len() < 2 {
        form::hint(ui, "The camera flies through two or more views, smoothly and at an even speed.");
    }
    ui.horizontal(|ui| {
        stops::add_view_button(ui, "Add this view", editor);
        let cameras = editor.scene().cameras.iter().enumerate();
        let cameras =
            cameras.map(
                |(index, camera)| {
                    if camera.name.is_empty() { index.to_string() } else { camera.name.clone() }
                },
            );
        let names: Vec<_> =
            editor.document().views.iter().map(|view| view.name.clone()).chain(cameras).collect();
        ui.add_enabled_ui(!names.is_empty(), |ui| {
            ui.menu_button("Add a saved view", |ui| {
                editor
                    .document_mut()
                    .film
                    .path
                    .extend(names.into_iter().filter(|name| ui.button(name).clicked()));
            })
        });
    });
}
