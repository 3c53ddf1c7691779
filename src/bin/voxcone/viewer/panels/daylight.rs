//! The sun and sky of a place, and their lux in false colour.

use egui::Ui;
use voxcone::{
    color::luminance,
    daylight::{Climate, Weather},
    render::Layer,
};

use super::settings;
use crate::{
    document::settings::Section,
    viewer::{commands::Command, editing::Editor, files::chooser::Purpose, picture::Live, widgets::form},
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, commands: &mut Vec<Command>) {
    let hour = |editor: &Editor| editor.document().daylight.site.map(|site| site.time.hour());
    let before = hour(editor);
    settings::show(ui, Section::Daylight, editor, live);
    if hour(editor) != before && editor.document().film.hours.is_some() {
        // Otherwise the film's hour would go on showing.
        editor.document_mut().time = None;
    }
    weather_file(ui, editor, commands);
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
}

fn weather_file(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<Command>) {
    let daylight = &mut editor.document_mut().daylight;
    match &daylight.year {
        Some(file) => {
            let Climate { name, site, .. } = &*file.climate;
            form::fact(
                ui,
                "Weather file",
                "It sets the place.",
                format!("{name}, {:.2}° N, {:.2}° E", site.latitude, site.longitude),
            );
        }
        None if daylight.weather == Weather::Recorded => {
            form::hint(ui, "Recorded weather needs a weather file.")
        }
        None => {}
    }
    ui.horizontal(|ui| {
        let tip = "An .epw or .wea file. It gives the sky of any hour, and lets a whole year be measured.";
        commands.extend(
            form::button(ui, "Weather file…", tip, true).then_some(Command::Choose(Purpose::Weather)),
        );
        if daylight.year.is_some()
            && form::button(ui, "Remove the weather", "Goes back to the standard skies.", true)
        {
            daylight.drop_year();
        }
    });
}
