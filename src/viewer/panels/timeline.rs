//! Plays, pauses and scrubs the animation and the film, and shows where the camera's path has its views.

use egui::{Button, Rect, Sense, Shape, Stroke, Ui, vec2};

use crate::{
    document::View,
    viewer::{
        editing::Editor,
        widgets::{form, style},
    },
};

#[derive(Debug)]
pub struct Timeline {
    is_playing: bool,
    loops: bool,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { is_playing: false, loops: true }
    }
}

fn duration(editor: &Editor) -> f32 {
    editor.opened.duration()
}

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
fn stops(ui: &Ui, editor: &mut Editor, rail: Rect) {
    let (film, duration) = (editor.document().film.clone(), duration(editor));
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

impl Timeline {
    pub fn play_or_pause(&mut self, editor: &mut Editor) {
        let duration = duration(editor);
        self.is_playing = !self.is_playing && duration > 0.0;
        editor.follows_film |= self.is_playing;
        editor.document_mut().time.take_if(|time| self.is_playing && *time >= duration);
    }

    /// Lets `seconds` pass, and tells whether it is playing.
    pub fn advance(&mut self, editor: &mut Editor, seconds: f32) -> bool {
        let duration = duration(editor);
        self.is_playing &= duration > 0.0;
        if self.is_playing {
            let time = editor.document().time.unwrap_or(0.0) + seconds;
            self.is_playing = self.loops || time < duration;
            editor.document_mut().time = Some(if self.loops { time % duration } else { time.min(duration) });
        }
        self.is_playing
    }

    /// With `edits_path`, it offers to add views.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, edits_path: bool) {
        /// Kept free at the slider's right, for its number and the two controls after it.
        const TAIL_WIDTH: f32 = 215.0;
        let clips = editor.opened.model.animation.clips();
        let named = clips.iter().enumerate().map(|(index, clip)| {
            (Some(index), if clip.name().is_empty() { format!("Clip {index}") } else { clip.name().into() })
        });
        let options: Vec<_> = [(None, "Default clips".into())].into_iter().chain(named).collect();
        let (has_choice, duration) = (clips.len() > 1, duration(editor));
        ui.horizontal(|ui| {
            let play =
                Button::new(if self.is_playing { "Pause" } else { "Play" }).min_size(egui::vec2(54.0, 0.0));
            if ui.add(play).on_hover_text("Space").clicked() {
                self.play_or_pause(editor);
            }
            if edits_path {
                add_view_button(ui, "Add view", editor);
            }
            let document = editor.document_mut();
            if has_choice {
                let size = egui::vec2(130.0, ui.spacing().interact_size.y);
                let menu =
                    ui.allocate_ui(size, |ui| form::combo(ui, "clip", &mut document.clip, &options)).inner;
                let tip = "By default all clips play if they move different things, and otherwise the first.";
                if menu.accessible_name("Clip").on_hover_text(tip).changed() {
                    document.time = Some(0.0);
                }
            }
            ui.spacing_mut().slider_width = (ui.available_width() - TAIL_WIDTH).max(40.0);
            let mut time = document.time.unwrap_or(0.0);
            let slider =
                form::slider(&mut time, 0.0..=duration).smart_aim(false).fixed_decimals(2).suffix(" s");
            let slider = ui.add(slider).accessible_name("Time");
            if slider.changed() {
                (document.time, self.is_playing) = (Some(time), false);
                editor.follows_film = true;
            }
            // The handle stops its own radius short of the rail's ends.
            let rail = slider.rect.with_max_x(slider.rect.left() + ui.spacing().slider_width);
            stops(ui, editor, rail.shrink2(vec2(rail.height() / 2.5 * 0.75, 0.0)));
            let document = editor.document_mut();
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let rest = ui.add_enabled(document.time.is_some(), Button::new("Rest pose"));
                if rest.on_hover_text("The scene as it is without its animation.").clicked() {
                    (document.time, self.is_playing) = (None, false);
                }
                form::switch(ui, "Loop", "Start again at the end.", &mut self.loops);
            });
        });
    }
}
