//! The model's variant, and the selected object's place and material.

use egui::{Button, Ui};

use super::place;
use crate::{
    document::Part,
    scene::{Id, Material},
    viewer::{editing::Editor, widgets::form},
};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    variant(ui, editor);
    if let Some(id) = editor.selected_material() {
        ui.push_id(id.index(), |ui| material(ui, editor, id));
    } else {
        form::heading(ui, "Surface");
        form::hint(ui, "Click a surface in the picture to change its material, or to move its object.");
    }
    place::show(ui, editor);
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
