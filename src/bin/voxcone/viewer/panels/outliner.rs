//! The models and their objects, as a list to select from and hide in.

use std::collections::HashSet;

use egui::{Button, RichText, Sense, Ui, vec2};
use voxcone::scene::{Id, Object};

use crate::{
    document::{self, Part},
    viewer::editing::{Editor, Selection},
};

const HEIGHT: f32 = 170.0;
const INDENT: f32 = 14.0;

/// A row that has others under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Branch {
    Model(usize),
    Copies(Id<Object>),
}

#[derive(Clone, Default)]
struct State {
    /// Those that are not as they start. Only a lone model starts open.
    toggled: HashSet<Branch>,
    filter: String,
    /// What the list was last scrolled to.
    shown: Selection,
}

struct Row {
    depth: u8,
    label: String,
    /// With whether it is open.
    branch: Option<(Branch, bool)>,
    /// With whether it is shown.
    item: Option<(Selection, bool)>,
}

fn rows(editor: &Editor, state: &State) -> Vec<Row> {
    let (document, own, filter) =
        (editor.document(), &editor.opened.model.scene, state.filter.to_lowercase());
    let (mut edited, mut rows) = (document::edited_copies(&document.objects, own), Vec::new());
    let is_alone = !editor.opened.can_remove_model();
    for ((model, name), place) in document
        .model_names()
        .filter_map(|(model, name)| Some(((model, name), document.placements().nth(model)?)))
    {
        let is_open = state.toggled.contains(&Branch::Model(model)) != is_alone || !filter.is_empty();
        let (prefix, item) = (format!("{name}/"), Some((Selection::Model(model), !place.hidden)));
        rows.push(Row { depth: 0, label: name, branch: Some((Branch::Model(model), is_open)), item });
        let mut last: Option<&Object> = None;
        for (id, object) in editor
            .opened
            .objects_of(model)
            .iter()
            .filter(|_| is_open)
            .filter_map(|&id| Some((id, own.objects.get(id)?)))
        {
            // The parts of one node share a row.
            let is_sibling = last.replace(object).is_some_and(|last| {
                !last.name.is_empty() && last.name == object.name && last.transforms == object.transforms
            });
            let label = object.label(id);
            let label = label.strip_prefix(&prefix).unwrap_or(&label).to_owned();
            if is_sibling && editor.moves_whole_node || !label.to_lowercase().contains(&filter) {
                continue;
            }
            let copies = edited.remove(&id).unwrap_or_else(|| document::unedited_copies(object));
            let kept = copies.iter().enumerate().filter(|(_, copy)| !copy.is_removed);
            let row = |depth, label, copy, is_shown| Row {
                depth,
                label,
                branch: None,
                item: Some((Selection::Object { id, copy }, is_shown)),
            };
            match kept.clone().count() {
                ..=1 => {
                    rows.extend(kept.map(|(number, copy)| row(1, label.clone(), number, copy.is_shown())))
                }
                count => {
                    let is_open = state.toggled.contains(&Branch::Copies(id));
                    rows.push(Row {
                        depth: 1,
                        label: format!("{label} ({count})"),
                        branch: Some((Branch::Copies(id), is_open)),
                        item: None,
                    });
                    rows.extend(kept.filter(|_| is_open).map(|(number, copy)| {
                        row(2, format!("Copy {}", number + 1), number, copy.is_shown())
                    }));
                }
            }
        }
    }
    let sculpture =
        Row { depth: 0, label: "Sculpture".into(), branch: None, item: Some((Selection::Sculpture, true)) };
    rows.extend(document.sculpture.is_some().then_some(sculpture));
    rows
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let memory = ui.scope_id().with("outliner");
    let mut state: State = ui.data_mut(|data| data.remove_temp(memory)).unwrap_or_default();
    let field = egui::TextEdit::singleline(&mut state.filter)
        .hint_text("Find an object")
        .desired_width(f32::INFINITY);
    ui.add(field).accessible_name("Find an object");
    let is_new = std::mem::replace(&mut state.shown, editor.selection) != editor.selection;
    if is_new
        && let Selection::Object { id, .. } = editor.selection
        && let Some(model) = editor.selected_model()
    {
        _ = if editor.opened.can_remove_model() {
            state.toggled.insert(Branch::Model(model))
        } else {
            state.toggled.remove(&Branch::Model(model))
        };
        state.toggled.insert(Branch::Copies(id));
    }
    let (rows, height) = (rows(editor, &state), ui.spacing().interact_size.y);
    let mut area = egui::ScrollArea::vertical()
        .id_salt("outliner")
        .max_height(HEIGHT)
        .min_scrolled_height(HEIGHT)
        .auto_shrink(false);
    if is_new
        && let Some(place) =
            rows.iter().position(|row| row.item.is_some_and(|(item, _)| item == editor.selection))
    {
        area = area.vertical_scroll_offset(
            (place as f32 * (height + ui.spacing().item_spacing.y) - 0.5 * HEIGHT).max(0.0),
        );
    }
    area.show_rows(ui, height, rows.len(), |ui, shown| {
        rows[shown].iter().for_each(|row| _ = ui.horizontal(|ui| row.show(ui, editor, &mut state)));
    });
    ui.data_mut(|data| data.insert_temp(memory, state));
}

impl Row {
    fn show(&self, ui: &mut Ui, editor: &mut Editor, state: &mut State) {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(INDENT * f32::from(self.depth));
        let (rect, _) = ui.allocate_exact_size(vec2(INDENT, INDENT), Sense::hover());
        let mut is_toggled = false;
        if let Some((branch, is_open)) = self.branch {
            let arrow = ui.interact(rect, ui.scope_id().with(branch), Sense::click());
            arrow.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Open {}", self.label))
            });
            egui::collapsing_header::paint_default_icon(ui, f32::from(is_open), &arrow);
            is_toggled = arrow.clicked();
        }
        let is_shown = self.item.is_none_or(|(_, is_shown)| is_shown);
        if let Some((item, _)) = self.item.filter(|&(item, _)| item != Selection::Sculpture) {
            let switch = ui.add(egui::Checkbox::without_text(&mut is_shown.clone()));
            if switch
                .accessible_name(format!("{} is shown", self.label))
                .on_hover_text("Shown or hidden")
                .changed()
            {
                editor.hide_or_show(item);
            }
        }
        let text = if is_shown { RichText::new(&self.label) } else { RichText::new(&self.label).weak() };
        let button =
            Button::selectable(self.item.is_some_and(|(item, _)| item == editor.selection), text).truncate();
        if ui.add(button.right_text("").min_size(vec2(ui.available_width(), 0.0))).clicked() {
            match self.item {
                Some((item, _)) => (editor.selection, state.shown) = (item, item),
                None => is_toggled = true,
            }
        }
        if let Some((branch, _)) = self.branch.filter(|_| is_toggled)
            && !state.toggled.remove(&branch)
        {
            state.toggled.insert(branch);
        }
    }
}
