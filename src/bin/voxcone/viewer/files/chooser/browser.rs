//! Asks for a file in a browser. Only the page can open a picker, so files to read arrive later as an
//! event of the page's. A file to write needs only a name.

use std::path::{Path, PathBuf};

use egui::{Button, Key, TextEdit};

use super::purpose::{Answer, Purpose};
use crate::platform::host;

#[derive(Clone, Debug, Default)]
pub struct SystemDialog;

#[derive(Debug)]
pub struct Chooser {
    pub purpose: Purpose,
    suggestion: PathBuf,
    name: String,
    wants_focus: bool,
}

impl Chooser {
    pub fn new(_: &egui::Context, _: SystemDialog, purpose: Purpose, suggestion: &Path) -> Self {
        if !purpose.writes() {
            let (title, extensions) = (purpose.title(), purpose.extensions());
            let request = serde_json::json!({"type": "pick", "purpose": purpose, "title": title, "extensions": extensions});
            host::post(&request.to_string());
        }
        let name = suggestion.file_name().unwrap_or_default().to_string_lossy().into();
        Self { purpose, suggestion: suggestion.to_owned(), name, wants_focus: true }
    }

    pub fn show(&mut self, context: &egui::Context) -> Answer {
        if !self.purpose.writes() {
            return Answer::Cancelled;
        }
        let modal = egui::Modal::new(egui::Id::unique("chooser")).show(context, |ui| {
            ui.set_width((context.content_rect().width() - 60.0).clamp(120.0, 360.0));
            ui.heading(self.purpose.title());
            let field = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY);
            let field = ui.add(field).accessible_name("File name");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                super::field::focus(&field, &self.name);
            }
            let name = self.name.trim().replace(['/', '\\'], "_");
            let buttons = ui.horizontal(|ui| {
                let download = ui.add_enabled(!name.is_empty(), Button::new("Download")).clicked();
                (download, ui.button("Cancel").clicked())
            });
            let is_entered = !name.is_empty() && ui.input(|input| input.key_pressed(Key::Enter));
            match buttons.inner {
                (_, true) => Answer::Cancelled,
                (false, _) if !is_entered => Answer::Pending,
                _ => Answer::Chosen(self.purpose.completed(self.suggestion.with_file_name(name))),
            }
        });
        if modal.should_close() { Answer::Cancelled } else { modal.inner }
    }
}
