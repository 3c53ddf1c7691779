//! A row for each light, to select it or switch it.

use std::ops::Range;

use egui::{Button, Ui};
use glam::Vec3;
use voxcone::color::luminance;

use crate::{
    document::Part,
    viewer::{
        editing::{Editor, Selection},
        widgets::{form, style},
    },
};

struct Row {
    light: Selection,
    label: String,
    color: Vec3,
    level: String,
    is_on: bool,
    can_switch: bool,
}

/// Only these are made, since a scene can have very many lamps.
fn rows(editor: &Editor, shown: Range<usize>) -> Vec<Row> {
    let replaced = editor.document().replaces_suns();
    let lights = editor.scene().lights.iter().skip(shown.start).map(|(id, light)| {
        let replaced = replaced.filter(|_| !light.is_lamp());
        let level = match (replaced, light.lumens_per_candela()) {
            (Some(other), _) if !light.enabled => format!("replaced by {other}"),
            (_, Some(each)) => format!("{} lm", form::brief((light.intensity * each).into())),
            _ => format!(
                "{} {}",
                form::brief((light.intensity * luminance(light.color)).into()),
                if light.is_lamp() { "cd" } else { "lx" }
            ),
        };
        Row {
            light: Selection::Light(id),
            label: light.label(id),
            color: light.color,
            level,
            is_on: light.enabled,
            can_switch: replaced.is_none(),
        }
    });
    let first_area = shown.start.saturating_sub(editor.scene().lights.len());
    let areas = editor.document().area_lights.iter().enumerate().skip(first_area).map(|(place, light)| Row {
        light: Selection::AreaLight(place),
        label: if light.name.is_empty() { format!("Area light {place}") } else { light.name.clone() },
        color: light.tint(),
        level: format!("{} lm", form::brief(light.lumens.into())),
        is_on: light.enabled,
        can_switch: true,
    });
    lights.chain(areas).take(shown.len()).collect()
}

pub fn list(ui: &mut Ui, editor: &mut Editor) {
    let count = editor.scene().lights.len() + editor.document().area_lights.len();
    if count == 0 {
        return form::hint(ui, "There are none. The sky and glowing surfaces give all the light.");
    }
    let area = egui::ScrollArea::vertical().id_salt("lights").max_height(96.0).auto_shrink([false, true]);
    area.show_rows(ui, ui.spacing().interact_size.y, count, |ui, shown| {
        for row in &rows(editor, shown) {
            ui.horizontal(|ui| {
                let switch =
                    ui.add_enabled(row.can_switch, egui::Checkbox::without_text(&mut row.is_on.clone()));
                if switch.accessible_name(format!("{} is on", row.label)).on_hover_text("On or off").changed()
                {
                    editor.hide_or_show(row.light);
                }
                let (dot, _) = ui.allocate_exact_size(egui::Vec2::splat(10.0), egui::Sense::hover());
                ui.painter().circle_filled(dot.center(), 5.0, style::swatch(row.color));
                let button = Button::selectable(editor.selection == row.light, &row.label).truncate();
                if ui
                    .add(button.right_text(&row.level).min_size(egui::vec2(ui.available_width(), 0.0)))
                    .clicked()
                {
                    editor.selection = row.light;
                }
            });
        }
    });
}
