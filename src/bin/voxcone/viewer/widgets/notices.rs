//! Messages: cards over the picture for what must be read, and a line for what went well.

use std::fmt::Display;

use egui::{Align2, RichText, Ui};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Note,
    Warning,
    Error,
}

#[derive(Debug, Serialize)]
pub struct Card {
    kind: Kind,
    title: String,
    lines: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Notices {
    /// At most one of each kind, so that they never pile up.
    pub cards: Vec<Card>,
    /// Shown in the status bar until the next click.
    pub status: Option<String>,
}

impl Notices {
    pub fn post(&mut self, kind: Kind, title: impl Into<String>, lines: Vec<String>) {
        self.dismiss(kind);
        self.cards.push(Card { kind, title: title.into(), lines });
    }

    pub fn fail(&mut self, title: &str, cause: impl Display) {
        self.post(Kind::Error, title, vec![cause.to_string()]);
    }

    /// Lists what loading skipped or approximated.
    pub fn warn(&mut self, warnings: &[String]) {
        self.dismiss(Kind::Warning);
        if !warnings.is_empty() {
            self.post(Kind::Warning, "Not everything could be used", warnings.to_vec());
        }
    }

    pub fn lines(&self, kind: Kind) -> impl Iterator<Item = &String> {
        self.cards.iter().filter(move |card| card.kind == kind).flat_map(|card| &card.lines)
    }

    pub fn dismiss(&mut self, kind: Kind) {
        self.cards.retain(|card| card.kind != kind);
    }

    /// Stacks the cards in the lower left corner of `picture`.
    pub fn show(&mut self, context: &egui::Context, picture: egui::Rect) {
        const MARGIN: f32 = 10.0;
        if self.cards.is_empty() {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("notices")).pivot(Align2::LEFT_BOTTOM);
        area.fixed_pos(picture.left_bottom() + egui::vec2(MARGIN, -MARGIN)).show(context, |ui| {
            ui.set_width((picture.width() - 4.0 * MARGIN).clamp(120.0, 420.0));
            self.cards.retain(|card| {
                !egui::Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| card.show(ui)).inner
            });
        });
    }
}

impl Card {
    /// Tells whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let color = match self.kind {
            Kind::Note => ui.visuals().strong_text_color(),
            Kind::Warning => ui.visuals().warn_fg_color,
            Kind::Error => egui::Color32::from_rgb(255, 120, 110),
        };
        let title = |ui: &mut Ui| ui.label(RichText::new(&self.title).color(color));
        let (_, button) =
            egui::Sides::new().shrink_left().truncate().show(ui, title, |ui| ui.button("Dismiss"));
        let area =
            egui::ScrollArea::vertical().id_salt(&self.title).max_height(110.0).min_scrolled_height(110.0);
        area.auto_shrink([false, true]).show(ui, |ui| {
            self.lines.iter().for_each(|line| _ = ui.add(egui::Label::new(line).wrap()));
        });
        button.clicked()
    }
}
