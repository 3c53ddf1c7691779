//! The views of the camera's path, which the Film tab and the timeline both edit.

use egui::{Button, Rect, Sense, Shape, Stroke, Ui, vec2};

use crate::{
    document::View,
    viewer::{
        editing::Editor,
        widgets::{form, style},
    },
};

/// What can be done to one view of the camera's path.
#[derive(Clone, Copy, PartialEq)]
pub enum StopEdit {
    Go,
    Replace,
    Earlier,
    Later,
    Remove,
}

impl StopEdit {
    pub fn menu(ui: &mut Ui, place: usize, count: usize) -> Option<Self> {
        let items = [
            (Self::Replace, "Replace it with this view", true),
            (Self::Earlier, "Earlier", place > 0),
            (Self::Later, "Later", place + 1 < count),
            (Self::Remove, "Take it out of the path", true),
        ];
        items
            .map(|(edit, label, is_enabled)| {
                ui.add_enabled(is_enabled, Button::new(label)).clicked().then_some(edit)
            })
            .into_iter()
            .flatten()
            .next()
    }

    pub fn apply(self, editor: &mut Editor, place: usize) {
        let Some(name) = editor.document().film.path.get(place).cloned() else { return };
        let saved = editor.document().views.iter().position(|view| view.name == name);
        match (self, saved) {
            (Self::Go, Some(saved)) => {
                editor.look_through(Some(editor.document().views[saved].clone()), None)
            }
            (Self::Go, None) => {
                let camera = editor.document().named_view(editor.scene(), &name);
                camera.into_iter().for_each(|camera| {
                    editor.look_through(Some(View::of(&camera, 0.5 * editor.size())), None)
                });
            }
            (Self::Replace, Some(saved)) => {
                editor.document_mut().views[saved] = View { name, ..editor.view() }
            }
            (Self::Replace, None) => editor.document_mut().film.path[place] = editor.save_view(),
            (Self::Earlier, _) => editor.document_mut().film.path.swap(place.saturating_sub(1), place),
            (Self::Later, _) => Self::Earlier.apply(editor, place + 1),
            (Self::Remove, _) => _ = editor.document_mut().film.path.remove(place),
        }
    }
}

pub fn add_view_button(ui: &mut Ui, label: &str, editor: &mut Editor) {
    if form::button(ui, label, "Saves the present view, and puts it at the end of the camera's path.", true) {
        let name = editor.save_view();
        editor.document_mut().film.path.push(name);
    }
}

/// A mark on the slider's `rail` for each view of the path. A click goes there, and a right-click edits it.
pub fn marks(ui: &Ui, editor: &mut Editor, rail: Rect) {
    let (film, duration) = (editor.document().film.clone(), editor.opened.duration());
    let Some(shares) = editor.opened.path_stops() else { return };
    for (place, (name, share)) in film.path.iter().zip(shares).enumerate() {
        let center = rail.center_top() + vec2((share - 0.5) * rail.width(), 0.0);
        let mark = ui.interact(
            Rect::from_center_size(center, vec2(12.0, 10.0)),
            ui.scope_id().with(("stop", place)),
            Sense::click(),
        );
        mark.widget_info(|| {
            egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Stop {}", place + 1))
        });
        let corners = [vec2(-5.0, -4.0), vec2(5.0, -4.0), vec2(0.0, 5.0)].map(|corner| center + corner);
        ui.painter().add(Shape::convex_polygon(corners.into(), style::SUN, Stroke::new(1.0, style::SHADE)));
        if mark.clicked() {
            (editor.document_mut().time, editor.follows_film) = (Some(share * duration), true);
        }
        mark.on_hover_text(format!("{name}. Right-click to change it.")).context_menu(|ui| {
            StopEdit::menu(ui, place, film.path.len()).into_iter().for_each(|edit| edit.apply(editor, place));
        });
    }
}
