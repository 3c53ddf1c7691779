//! The copy of unsaved work: keeping this window's, and offering those that others have left.

use std::fmt::Display;

use egui::{Button, Context, Key, RichText, Ui};

use super::state::App;
use crate::{
    platform::Locker,
    viewer::{
        files::{loader::Occasion, recovery::Recovery},
        widgets::notices::Kind,
    },
};

enum Choice {
    Restore(usize),
    Discard(usize),
    Later,
}

impl App {
    pub fn start_recovery(&mut self) {
        match Locker::home() {
            Ok(home) => self.recovery = Recovery::new(home),
            Err(error) => self.warn_of_no_copy(error),
        }
    }

    pub fn warn_of_no_copy(&mut self, cause: impl Display) {
        self.notices.fail("No recovery copy can be kept, so save often", cause);
    }

    pub(super) fn keep_copy(&mut self, context: &Context) {
        let voxels = self.live.volume().map(|volume| volume.voxels().settings());
        if let Err(error) = self.recovery.follow(context, &self.editor, &self.loader.allowed, voxels) {
            self.warn_of_no_copy(error);
        }
    }

    /// A copy that cannot be opened stays on offer.
    pub(super) fn is_offering(&self) -> bool {
        !self.recovery.offers.is_empty() && !self.loader.is_opening()
    }

    pub(super) fn offer_copies(&mut self, context: &Context) {
        if !self.is_offering() {
            return;
        }
        let modal = egui::Modal::new(egui::Id::unique("recovery")).show(context, |ui| self.list_copies(ui));
        match modal.inner {
            Some(Choice::Restore(place)) => {
                let offer = &self.recovery.offers[place];
                let title = format!("Restoring {}", offer.name());
                let open = offer.opener(self.editor.document().clone());
                offer.allow_folders(&mut self.loader.allowed);
                self.loader.open_with(context, &self.live, title, Occasion::Restored(place), open);
                self.is_starting = false;
            }
            Some(Choice::Discard(place)) => {
                if let Err(error) = self.recovery.offers.remove(place).discard() {
                    self.notices.fail("The copy cannot be discarded", error);
                }
            }
            Some(Choice::Later) => self.recovery.offers.clear(),
            None => return,
        }
        context.request_repaint();
    }

    fn list_copies(&self, ui: &mut Ui) -> Option<Choice> {
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 60.0).clamp(120.0, 380.0));
        ui.heading("Restore unsaved work?");
        ui.label("voxcone ended before this was saved. Enter restores the newest.");
        let mut choice = None;
        egui::ScrollArea::vertical().max_height(0.5 * room.y).show(ui, |ui| {
            for (place, offer) in self.recovery.offers.iter().enumerate() {
                let (name, age) = (offer.name(), indicatif::HumanDuration(offer.age()));
                ui.separator();
                ui.label(RichText::new(format!("{name}, {age} ago")).strong());
                ui.horizontal(|ui| {
                    for (verb, chosen) in
                        [("Restore", Choice::Restore(place)), ("Discard", Choice::Discard(place))]
                    {
                        if ui.add(Button::new(verb)).accessible_name(format!("{verb} {name}")).clicked() {
                            choice = Some(chosen);
                        }
                    }
                });
            }
        });
        ui.separator();
        for line in self.notices.lines(Kind::Error) {
            ui.colored_label(ui.visuals().error_fg_color, line);
        }
        let is_later =
            ui.button("Later").on_hover_text("Keep it, and ask again at the next start.").clicked();
        let [is_entered, is_escaped] =
            ui.input(|input| [Key::Enter, Key::Escape].map(|key| input.key_pressed(key)));
        choice
            .or((is_later || is_escaped).then_some(Choice::Later))
            .or(is_entered.then_some(Choice::Restore(0)))
    }
}
