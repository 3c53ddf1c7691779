//! The model's variant, the selected object's place and material, and a list of all materials.

use egui::{Button, Grid, Label, Ui};
use voxcone::scene::{Id, Material, Optics};

use super::place;
use crate::{
    document::Part,
    viewer::{
        editing::{Editor, Selection},
        widgets::form,
    },
};

const NAME_WIDTH: f32 = 150.0;
/// That of double glazing with a coating.
const USUAL_GLAZING: f32 = 0.7;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    variant(ui, editor);
    if let Some(id) = editor.selected_material() {
        ui.push_id(id.index(), |ui| material(ui, editor, id));
    } else {
        form::heading(ui, "Surface");
        form::hint(ui, "Click a surface in the picture to change its material, or to move its object.");
    }
    place::show(ui, editor);
    ui.add_space(7.0);
    ui.collapsing("All materials", |ui| list(ui, editor));
}

/// A click on a name selects an object that has that material.
fn list(ui: &mut Ui, editor: &mut Editor) {
    let (scene, selected, mut clicked) = (editor.scene(), editor.selected_material(), None);
    Grid::new("materials").striped(true).show(ui, |ui| {
        ["Name", "Reflects", "Transmits"].into_iter().for_each(|heading| _ = ui.weak(heading));
        ui.end_row();
        for (id, material) in scene.used_materials() {
            let name = Button::selectable(selected == Some(id), material.label(id)).truncate();
            clicked = clicked.or(ui.add_sized([NAME_WIDTH, 18.0], name).clicked().then_some(id));
            let Optics { reflectance, transmittance } = scene.optics(material);
            [reflectance, transmittance]
                .into_iter()
                .for_each(|share| _ = ui.add(Label::new(format!("{:.0}%", 100.0 * share))));
            ui.end_row();
        }
    });
    if let Some(id) = clicked
        .and_then(|id| scene.drawables().find(|drawable| drawable.object.material == id))
        .map(|drawable| drawable.id)
    {
        editor.selection = Selection::Object { id, copy: 0 };
    }
}

/// The switches and sliders that give a material as one number. It tells whether one of them is on.
fn numbers(ui: &mut Ui, editor: &mut Editor, id: Id<Material>, optics: Optics) -> bool {
    let (document, own) = editor.edits();
    let before = document.material_edit(own, id).map_or([None; 2], |edit| [edit.glazing, edit.reflectance]);
    let mut after = before;
    let controls = [
        (
            "Window glass",
            "Transmittance",
            "The share of light that a pane passes square on.",
            Some(optics.transmittance).filter(|&own| own > 0.0).unwrap_or(USUAL_GLAZING),
        ),
        ("Matte grey", "Reflectance", "The share of light that it reflects.", optics.reflectance),
    ];
    for (place, (switch, label, tip, initial)) in controls.into_iter().enumerate() {
        let mut is_on = after[place].is_some();
        if form::switch(ui, switch, tip, &mut is_on) {
            after = [None; 2];
            after[place] = is_on.then_some((initial * 100.0).round() / 100.0);
        }
        if let Some(share) = &mut after[place] {
            form::number(ui, label, tip, form::slider(share, 0.0..=1.0).max_decimals(3));
        }
    }
    if after != before {
        let edit = document.edit_material(own, id);
        [edit.glazing, edit.reflectance] = after;
    }
    before != [None; 2] || after != [None; 2]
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
    form::heading(ui, "Material");
    form::fact(ui, "Name", "Every surface with this material changes with it.", before.label(id));
    if !numbers(ui, editor, id, editor.scene().optics(&before)) {
        properties(ui, editor, id, &before);
    }
    let (document, own) = editor.edits();
    if ui.add_enabled(document.material_edit(own, id).is_some(), Button::new("Reset the material")).clicked()
    {
        document.reset_material(own, id);
    }
}

fn properties(ui: &mut Ui, editor: &mut Editor, id: Id<Material>, before: &Material) {
    let mut after = before.clone();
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
    if after != *before {
        document.edit_material(own, id).record(before, &after);
    }
    let is_textured = |material: &Material| {
        [material.base_color_texture, material.metallic_roughness_texture, material.emission_texture]
            != [None; 3]
    };
    if own.materials.get(id).is_some_and(is_textured) {
        let mut uses_textures = is_textured(before);
        if form::switch(ui, "Use its textures", "They multiply the values above.", &mut uses_textures) {
            document.edit_material(own, id).untextured = !uses_textures;
        }
    }
}
