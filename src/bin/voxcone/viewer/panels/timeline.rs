//! Plays, pauses and scrubs the animation and the film.

use egui::{Button, Ui, vec2};

use super::stops;
use crate::viewer::{editing::Editor, widgets::form};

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

impl Timeline {
    pub fn play_or_pause(&mut self, editor: &mut Editor) {
        let duration = editor.opened.duration();
        self.is_playing = !self.is_playing && duration > 0.0;
        editor.follows_film |= self.is_playing;
        editor.document_mut().time.take_if(|time| self.is_playing && *time >= duration);
    }

    /// Lets `seconds` pass, and tells whether it is playing.
    pub fn advance(&mut self, editor: &mut Editor, seconds: f32) -> bool {
        let duration = editor.opened.duration();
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
        let (has_choice, duration) = (clips.len() > 1, editor.opened.duration());
        ui.horizontal(|ui| {
            let play = Button::new(if self.is_playing { "Pause" } else { "Play" }).min_size(vec2(54.0, 0.0));
            if ui.add(play).on_hover_text("Space").clicked() {
                self.play_or_pause(editor);
            }
            if edits_path {
                stops::add_view_button(ui, "Add view", editor);
            }
            let document = editor.document_mut();
            if has_choice {
                let size = vec2(130.0, ui.spacing().interact_size.y);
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
            stops::marks(ui, editor, rail.shrink2(vec2(rail.height() / 2.5 * 0.75, 0.0)));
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
