//! The brush, the elements and the sculpture's file.

use egui::{Button, Ui};
use voxcone::sculpt::{Look, SculptError, Shape};

use crate::viewer::{
    commands::Command,
    editing::Editor,
    files::chooser::Purpose,
    viewport::sculptor::{BrushChoice, Recipe, Sculptor, StartChoice},
    widgets::form,
};

const BRUSHES: [(BrushChoice, &str, &str); 5] = [
    (BrushChoice::Sweep, "Sweep", "Grabs the surface and pulls it along."),
    (BrushChoice::Inflate, "Inflate", "Swells the surface for as long as you press."),
    (BrushChoice::Deflate, "Deflate", "Hollows the surface, until a tunnel opens."),
    (BrushChoice::Smooth, "Smooth", "Evens out bumps. Shift does this with any brush."),
    (BrushChoice::Twist, "Twist", "Press, and drag sideways to turn the surface."),
];

const SHAPES: [(Shape, &str); 4] = [
    (Shape::Pebble, "Pebbles"),
    (Shape::Leaf, "Leaves"),
    (Shape::Berry, "Berries"),
    (Shape::Brick, "Bricks"),
];

pub fn show(
    ui: &mut Ui,
    editor: &mut Editor,
    sculptor: &mut Sculptor,
    commands: &mut Vec<Command>,
) -> Result<(), SculptError> {
    let Some(sculpture) = &editor.opened.sculpture else {
        begin(ui, editor, &mut sculptor.recipe, commands);
        elements(ui, &mut sculptor.recipe.look, commands);
        return Ok(());
    };
    brush(ui, sculptor);
    ui.horizontal(|ui| {
        button(ui, "Undo stroke", sculpture.can_undo(), Command::Undo, commands);
        button(ui, "Redo stroke", sculpture.can_redo(), Command::Redo, commands);
    });
    let mut look = sculpture.settings().look.clone();
    elements(ui, &mut look, commands);

    form::heading(ui, "Sculpture");
    form::fact(ui, "Elements", "In all layers.", form::count(sculpture.element_count() as u64));
    form::fact(
        ui,
        "Canvas faces",
        "The mesh that the brush deforms.",
        form::count(sculpture.face_count() as u64),
    );
    form::switch(ui, "Show the canvas", "Its wireframe, through the elements.", &mut sculptor.shows_canvas);
    ui.horizontal(|ui| {
        button(ui, "Save as GLB…", true, Command::Choose(Purpose::SaveSculpture), commands);
        button(ui, "Open another…", true, Command::Choose(Purpose::OpenSculpture), commands);
        button(ui, "Remove", true, Command::RemoveSculpture, commands);
    });
    if look == sculpture.settings().look {
        return Ok(());
    }
    // The changes of one press of the pointer are one step.
    let (memory, press) =
        (ui.scope_id().with("last change"), ui.input(|input| input.pointer.press_start_time()));
    let continues = press.is_some() && ui.data(|data| data.get_temp(memory)) == Some(press);
    ui.data_mut(|data| data.insert_temp(memory, press));
    editor.sculpture_mut().map_or(Ok(()), |sculpture| sculpture.edit_look(look, continues))
}

fn button(ui: &mut Ui, label: &str, is_enabled: bool, command: Command, commands: &mut Vec<Command>) {
    if ui.add_enabled(is_enabled, Button::new(label)).clicked() {
        commands.push(command);
    }
}

fn begin(ui: &mut Ui, editor: &Editor, recipe: &mut Recipe, commands: &mut Vec<Command>) {
    form::heading(ui, "New sculpture");
    form::hint(ui, "It is put on the surface in the middle of the picture.");
    let starts = [(StartChoice::Sphere, "Sphere"), (StartChoice::Box, "Box"), (StartChoice::Torus, "Torus")];
    form::choice(ui, "Start from", "The canvas before the first stroke.", &mut recipe.start, &starts);
    let tip = "More make smaller elements and a finer canvas.";
    form::number(
        ui,
        "Elements across",
        tip,
        form::slider(&mut recipe.elements_across, 6.0..=150.0).logarithmic(true).max_decimals(0),
    );
    let size = editor.size() as f32;
    form::switch_option(
        ui,
        "Set its size",
        "Otherwise it fills a third of the picture's height.",
        &mut recipe.radius,
        size / 30.0,
    );
    if let Some(radius) = &mut recipe.radius {
        let slider = form::slider(radius, size * 1e-3..=size).logarithmic(true);
        form::number(ui, "Half width", "In the scene's units.", slider.shown_by(form::brief));
    }
    ui.horizontal(|ui| {
        button(ui, "Create", true, Command::NewSculpture, commands);
        button(ui, "Open a sculpture…", true, Command::Choose(Purpose::OpenSculpture), commands);
    });
    if editor.document().scene.as_deref().is_some_and(|scene| Purpose::OpenSculpture.accepts(scene)) {
        button(ui, "Go on sculpting the open file", true, Command::SculptScene, commands);
    }
}

fn brush(ui: &mut Ui, sculptor: &mut Sculptor) {
    form::heading(ui, "Brush");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (brush, name, tip) in BRUSHES {
            if ui.add(Button::new(name).selected(sculptor.brush == brush)).on_hover_text(tip).clicked() {
                sculptor.brush = brush;
            }
        }
    });
    let radius = form::slider(&mut sculptor.radius, Sculptor::RADII).logarithmic(true).max_decimals(1);
    form::number(ui, "Radius", "In element sizes. [ and ] change it too.", radius);
    let strength = form::slider(&mut sculptor.strength, 0.05..=1.0).max_decimals(2);
    form::number(ui, "Strength", "How much the brush does at its centre.", strength);
}

fn elements(ui: &mut Ui, look: &mut Look, commands: &mut Vec<Command>) {
    form::heading(ui, "Elements");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (shape, name) in SHAPES {
            if ui.add(Button::new(name).selected(look.shape == shape)).clicked() {
                look.shape = shape;
            }
        }
        let own = Button::new("Model…").selected(matches!(look.shape, Shape::Model(_)));
        if ui.add(own).on_hover_text("Any small model, with its +Y outwards.").clicked() {
            commands.push(Command::Choose(Purpose::Element));
        }
    });
    let tip = "Their thickness along the canvas's normal. Flatter ones seem to intersect less.";
    form::number(ui, "Squish", tip, form::slider(&mut look.squish, 0.1..=1.0).max_decimals(2));
    form::switch_option(
        ui,
        "Colour them",
        "Otherwise each kind has colours of its own.",
        &mut look.color,
        glam::Vec3::new(0.1, 0.25, 0.5),
    );
    if let Some(color) = &mut look.color {
        form::color(ui, "Colour", "Their mean colour. They still vary in lightness.", color);
    }
    form::radiance(ui, ["Glow", "Glow colour"], "The light that they give off.", &mut look.emission);
}
