//! Where the selected object or model stands, and what else can be done to it.

use egui::Ui;
use glam::DVec3;
use voxcone::scene::{Id, Object};

use crate::{
    document::{
        Part,
        placement::{Motion, SCALES, Up, rotation_of},
    },
    viewer::{
        commands::Command,
        editing::{Editor, Selection},
        widgets::form,
    },
};

const HANDLES_TIP: &str = "You can also drag its handles in the picture.";
const TURN_TIP: &str = "Degrees about X, Y and Z. You can also drag its handles in the picture.";

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    // What is typed belongs to one part, so each has fields of its own.
    ui.push_id(editor.selection, |ui| selected(ui, editor));
}

fn selected(ui: &mut Ui, editor: &mut Editor) {
    match editor.selection {
        Selection::Object { id, copy } => object(ui, editor, id, copy),
        Selection::Model(number) => model(ui, editor, number),
        Selection::Sculpture => {
            form::heading(ui, "Sculpture");
            let size = editor.size();
            if let Some(place) = &mut editor.document_mut().sculpture {
                form::vector(ui, "Position", HANDLES_TIP, &mut place.position, size);
            }
            form::hint(ui, "Its elements and their glow are in the Sculpt tab.");
        }
        Selection::Nothing | Selection::Light(_) | Selection::AreaLight(_) => {}
    }
}

pub fn actions(ui: &mut Ui, editor: &Editor, commands: &mut Vec<Command>) {
    let buttons = [
        ("Duplicate", "Puts another beside it. Ctrl+D", Command::Duplicate, editor.has_part_selected()),
        (
            "Hide or show",
            "What is hidden neither gives nor stops light. H",
            Command::HideOrShow,
            editor.has_part_selected(),
        ),
        (
            "Remove",
            "Takes it out of the scene; the last model stays. Delete",
            Command::Remove,
            editor.can_remove(),
        ),
    ];
    ui.horizontal(|ui| {
        let clicked = buttons
            .into_iter()
            .filter(|(label, tip, _, is_enabled)| form::button(ui, label, tip, *is_enabled));
        commands.extend(clicked.map(|(_, _, command, _)| command));
    });
}

fn scale(ui: &mut Ui, label: &str, scale: Option<f64>) -> f64 {
    let mut factor = scale.unwrap_or(1.0);
    form::size(
        ui,
        label,
        "0.001 takes millimetres to metres, and 0.0254 inches.",
        &mut factor,
        1e-3..=1e2,
        SCALES,
    );
    factor
}

fn put_back(ui: &mut Ui, editor: &mut Editor, is_moved: bool) {
    if form::button(ui, "Put it back", "Where its own file has it.", is_moved) {
        editor.put_back();
    }
}

fn object(ui: &mut Ui, editor: &mut Editor, id: Id<Object>, copy: usize) {
    let (own, document) = (&editor.opened.model.scene, editor.document());
    let (copies, before) = (document.copies(own, id).len(), document.object_edit(own, id, copy));
    let Some(drawable) = editor.scene().drawable(id).filter(|_| copy < copies) else { return };
    let which = if copies > 1 { format!(", copy {} of {copies}", copy + 1) } else { String::new() };
    form::heading(ui, "Object");
    form::fact(ui, "Name", "As the scene's file has it.", drawable.object.label(id) + &which);
    form::fact(ui, "Triangles", "In this part.", form::count(drawable.mesh.triangles().len() as u64));
    let (mut offset, mut rotation) = (before.offset, before.rotation);
    form::vector(ui, "Moved by", HANDLES_TIP, &mut offset, editor.size());
    form::angles(ui, "Turned by", TURN_TIP, &mut rotation);
    let mut motion = Motion { shift: offset - before.offset, ..Motion::NONE };
    motion.scale = scale(ui, "Scaled by", before.scale) / before.scale.unwrap_or(1.0);
    if rotation != before.rotation {
        motion.turn = rotation_of(rotation) * rotation_of(before.rotation).inverse();
    }
    editor.move_selection(Motion {
        pivot: editor.selected_bounds().map_or(DVec3::ZERO, |bounds| bounds.center()),
        ..motion
    });
    let parts = editor.node_parts(id).len();
    if parts > 1 {
        let tip = "An object with several materials has a part for each.";
        form::switch(ui, &format!("Take all {parts} parts"), tip, &mut editor.moves_whole_node);
    }
    put_back(ui, editor, before.is_moved());
}

fn model(ui: &mut Ui, editor: &mut Editor, number: usize) {
    let Some((_, name)) = editor.document().model_names().find(|(known, _)| *known == number) else { return };
    let (size, extent) = (
        editor.size(),
        editor.selected_bounds().map(|bounds| bounds.size().to_array().map(form::brief).join(" × ")),
    );
    let Some(place) = editor.document_mut().placement_mut(number) else { return };
    form::heading(ui, "Model");
    form::fact(ui, "Name", "The options that place a model take it.", name);
    form::fact(
        ui,
        "Size",
        "Along X, Y and Z. Lumens take these for metres.",
        extent.unwrap_or("hidden".into()),
    );
    form::vector(ui, "Position", HANDLES_TIP, &mut place.position, size);
    form::angles(ui, "Rotation", TURN_TIP, &mut place.rotation);
    let factor = scale(ui, "Scale", place.scale);
    if factor != place.scale.unwrap_or(1.0) {
        place.scale = Some(factor);
    }
    let tip = "The axis of its file that points up. CAD programs mostly have Z.";
    let mut up = place.up.unwrap_or_default();
    if form::choice(ui, "Up axis", tip, &mut up, &[(Up::X, "X"), (Up::Y, "Y"), (Up::Z, "Z")]) {
        place.up = Some(up);
    }
    let is_moved = (place.position, place.rotation, place.scale) != Default::default();
    ui.horizontal(|ui| {
        put_back(ui, editor, is_moved);
        if form::button(
            ui,
            "Stand it on the floor",
            "Raises or lowers it onto what lies under its middle.",
            true,
        ) {
            editor.stand_on_floor(number);
        }
    });
}
