//! The model's variant, and the selected object's place and material.

use egui::{Button, Ui};
use glam::DVec3;

use crate::{
    document::Part,
    scene::{Id, Material, Object},
    viewer::{
        editing::{Editor, Selection},
        widgets::form,
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    variant(ui, editor);
    match editor.selection {
        Selection::Object { id, copy } => {
            if let Some(material_id) = editor.selected_material() {
                material(ui, editor, material_id);
            }
            object(ui, editor, id, copy);
        }
        Selection::Sculpture => {
            form::heading(ui, "Sculpture");
            let size = editor.size();
            if let Some(place) = &mut editor.document_mut().sculpture {
                form::vector(ui, "Position", "You can also drag its arrows.", &mut place.position, size);
            }
            form::hint(ui, "Its elements and their glow are in the Sculpt tab.");
        }
        Selection::Nothing | Selection::Light(_) => {
            form::heading(ui, "Surface");
            form::hint(ui, "Click a surface in the picture to change its material, or to move its object.");
        }
    }
}

fn variant(ui: &mut Ui, editor: &mut Editor) {
    let names = editor.opened.model.variants.names();
    if names.is_empty() {
        return;
    }
    let named = names.iter().enumerate().map(|(index, name)| (Some(index), name.as_str()));
    let options: Vec<_> = [(None, "Default")].into_iter().chain(named).collect();
    let mut chosen = names.iter().position(|name| Some(name) == editor.document().variant.as_ref());
    form::heading(ui, "Model");
    if form::choice(
        ui,
        "Variant",
        "One of the sets of materials that the file offers.",
        &mut chosen,
        &options,
    ) {
        editor.document_mut().variant = chosen.map(|index| names[index].clone());
    }
}

fn material(ui: &mut Ui, editor: &mut Editor, id: Id<Material>) {
    let Some(before) = editor.scene().materials.get(id).cloned() else { return };
    let mut after = before.clone();
    form::heading(ui, "Material");
    form::fact(ui, "Name", "Every surface with this material changes with it.", before.label(id));
    let mut color = after.base_color.truncate();
    form::color(
        ui,
        "Colour",
        "The share of light that it reflects, and so the colour of its bounce.",
        &mut color,
    );
    after.base_color = color.extend(after.base_color.w);
    let shares = [
        ("Roughness", "0 is a mirror, and 1 is matte.", &mut after.roughness),
        ("Metalness", "A metal has only a glossy reflection, in its own colour.", &mut after.metallic),
        (
            "Specular",
            "The gloss of what is not metal. At 0, roughness has no effect on it.",
            &mut after.specular,
        ),
    ];
    for (label, tip, value) in shares {
        form::number(ui, label, tip, form::slider(value, 0.0..=1.0).max_decimals(2));
    }
    let tip = "The light that it gives off. A screen has 300 cd/m², and a fluorescent tube 10,000.";
    form::radiance(ui, ["Emission", "Emitted colour"], tip, &mut after.emission);

    let (document, own) = editor.edits();
    if after != before {
        document.edit_material(own, id).record(&before, &after);
    }
    let is_textured = |material: &Material| {
        [material.base_color_texture, material.metallic_roughness_texture, material.emission_texture]
            != [None; 3]
    };
    if own.materials.get(id).is_some_and(is_textured) {
        let mut uses_textures = is_textured(&before);
        if form::switch(ui, "Use its textures", "They multiply the values above.", &mut uses_textures) {
            document.edit_material(own, id).untextured = !uses_textures;
        }
    }
    if ui.add_enabled(document.material_edit(own, id).is_some(), Button::new("Reset the material")).clicked()
    {
        document.reset_material(own, id);
    }
}

fn object(ui: &mut Ui, editor: &mut Editor, id: Id<Object>, copy: usize) {
    let Some(drawable) = editor.scene().drawable(id) else { return };
    let copies = drawable.object.transforms.len();
    let which = if copies > 1 { format!(", copy {} of {copies}", copy + 1) } else { String::new() };
    form::heading(ui, "Object");
    form::fact(ui, "Name", "As the scene's file has it.", drawable.object.label(id) + &which);
    form::fact(ui, "Triangles", "In this part.", form::count(drawable.mesh.triangles().len() as u64));

    let before = editor.document().offset(&editor.opened.model.scene, id, copy);
    let mut after = before;
    form::vector(ui, "Moved by", "You can also drag its arrows in the picture.", &mut after, editor.size());
    let parts = editor.node_parts().len();
    if parts > 1 {
        let tip = "An object with several materials has a part for each.";
        form::switch(ui, &format!("Move all {parts} parts"), tip, &mut editor.moves_whole_node);
    }
    if ui.add_enabled(before != DVec3::ZERO, Button::new("Put it back")).clicked() {
        after = DVec3::ZERO;
    }
    editor.move_selection(after - before);
}
