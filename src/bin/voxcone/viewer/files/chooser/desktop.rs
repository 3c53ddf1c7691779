//! Asks for a file on a desktop.
//!
//! Windows and macOS always have a dialog. On other systems it takes a desktop portal, whose absence
//! looks just like a cancelled dialog, so there the window has its own and offers the desktop's.

use std::path::{Path, PathBuf};

use egui::{Button, Key, TextEdit, Ui};

use super::purpose::{Answer, Purpose};
use crate::{document, viewer::job::Job};

const HAS_SYSTEM_DIALOG: bool = cfg!(any(windows, target_os = "macos"));

pub type SystemDialog = rfd::AsyncFileDialog;

#[derive(Debug)]
pub struct Chooser {
    pub purpose: Purpose,
    folder: PathBuf,
    name: String,
    /// The folder's folders and then its fitting files, or why it cannot be read.
    entries: Result<Vec<Entry>, String>,
    wants_focus: bool,
    /// Whether the window's own dialog is shown.
    is_own: bool,
    system_dialog: SystemDialog,
    system: Option<Job<Option<PathBuf>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    is_file: bool,
    name: String,
}

impl Chooser {
    /// Starts in the folder of `suggestion`, and when writing, with its name.
    pub fn new(
        context: &egui::Context,
        system_dialog: SystemDialog,
        purpose: Purpose,
        suggestion: &Path,
    ) -> Self {
        let name =
            suggestion.file_name().filter(|_| purpose.writes()).unwrap_or_default().to_string_lossy().into();
        let mut chooser = Self {
            purpose,
            folder: PathBuf::new(),
            name,
            entries: Ok(Vec::new()),
            wants_focus: true,
            is_own: !HAS_SYSTEM_DIALOG,
            system_dialog,
            system: None,
        };
        chooser.enter(&suggestion.with_file_name("."));
        if HAS_SYSTEM_DIALOG {
            chooser.ask_system(context);
        }
        chooser
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        self.wants_focus = true;
        self.entries = std::fs::read_dir(&self.folder).map_err(|error| error.to_string()).map(|found| {
            let listed = found.flatten().filter_map(|entry| {
                let (is_file, name) = (!entry.path().is_dir(), entry.file_name().into_string().ok()?);
                let fits = !name.starts_with('.') && (!is_file || self.purpose.accepts(Path::new(&name)));
                fits.then_some(Entry { is_file, name })
            });
            let mut entries: Vec<_> = listed.chain([Entry { is_file: false, name: "..".into() }]).collect();
            entries
                .sort_by_cached_key(|entry| (entry.name != "..", entry.is_file, entry.name.to_lowercase()));
            entries
        });
    }

    fn ask_system(&mut self, context: &egui::Context) {
        let dialog = self
            .system_dialog
            .clone()
            .set_title(self.purpose.title())
            .set_directory(&self.folder)
            .set_file_name(&self.name);
        let extensions = self.purpose.extensions();
        let filtered = || dialog.clone().add_filter(extensions.join(", "), &extensions);
        // The dialog has to be made on the main thread, and can be waited for on any.
        let answer: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> =
            match self.purpose {
                Purpose::AllowFolder => Box::pin(dialog.pick_folder()),
                purpose if purpose.writes() => Box::pin(filtered().save_file()),
                _ => Box::pin(filtered().pick_file()),
            };
        let wait = move |_: &_| Ok(pollster::block_on(answer).map(|file| file.path().to_owned()));
        self.system = Some(Job::start(context, "The file dialog", wait));
    }

    pub fn show(&mut self, context: &egui::Context) -> Answer {
        match Job::finish(&mut self.system) {
            Some(Ok(Some(path))) => return self.take_from_system(context, path, HAS_SYSTEM_DIALOG),
            Some(_) if !self.is_own => return Answer::Cancelled,
            None if !self.is_own => return Answer::Pending,
            _ => {}
        }
        let modal = egui::Modal::new(egui::Id::unique("chooser")).show(context, |ui| self.contents(ui));
        if modal.should_close() { Answer::Cancelled } else { modal.inner }
    }

    /// A file that would be replaced unasked goes to the window's own dialog, which asks. A portal need
    /// not ask, and no dialog knows of the extension that is added here.
    fn take_from_system(&mut self, context: &egui::Context, picked: PathBuf, has_asked: bool) -> Answer {
        let path = self.purpose.completed(picked.clone());
        if !(self.purpose.writes() && path.exists()) || (has_asked && path == picked) {
            return Answer::Chosen(path);
        }
        self.enter(&path.with_file_name("."));
        (self.name, self.is_own) = (path.file_name().unwrap_or_default().to_string_lossy().into(), true);
        context.request_repaint();
        Answer::Pending
    }

    fn contents(&mut self, ui: &mut Ui) -> Answer {
        let room = ui.ctx().content_rect().size();
        ui.set_width((room.x - 60.0).clamp(120.0, 520.0));
        ui.heading(self.purpose.title());
        ui.add(egui::Label::new(egui::RichText::new(self.folder.to_string_lossy()).weak()).truncate());
        ui.separator();
        let mut is_confirmed = self.list(ui, (room.y - 200.0).clamp(40.0, 260.0));
        ui.separator();

        let field =
            TextEdit::singleline(&mut self.name).hint_text("A name or a path").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("File name");
        is_confirmed |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            super::field::focus(&field, &self.name);
        }
        let typed = self.folder.join(self.name.trim());
        let path = self.purpose.completed(typed.clone());
        let wants_folder = self.purpose == Purpose::AllowFolder;
        let verb = match (self.purpose.writes(), path.is_file()) {
            _ if wants_folder => "Allow this folder",
            (false, _) => "Open",
            (true, false) => "Save",
            (true, true) => "Replace",
        };
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            is_confirmed |=
                ui.add_enabled(wants_folder || !self.name.trim().is_empty(), Button::new(verb)).clicked();
            is_cancelled = ui.button("Cancel").clicked();
            if ui.add_enabled(self.system.is_none(), Button::new("Use the desktop's dialog…")).clicked() {
                self.ask_system(ui.ctx());
            }
            if verb == "Replace" {
                ui.colored_label(ui.visuals().warn_fg_color, "This file exists.");
            }
        });
        match (is_cancelled, is_confirmed) {
            (true, _) => Answer::Cancelled,
            (_, true) if typed.is_dir() && !wants_folder => {
                self.name.clear();
                self.enter(&typed);
                Answer::Pending
            }
            (_, true)
                if !self.purpose.writes() && document::builtin_name(Path::new(&self.name)).is_some() =>
            {
                Answer::Chosen(self.name.clone().into())
            }
            (_, true) => Answer::Chosen(path),
            _ => Answer::Pending,
        }
    }

    /// Tells whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui, height: f32) -> bool {
        let entries = match &self.entries {
            Ok(entries) => entries,
            Err(cause) => {
                ui.colored_label(ui.visuals().error_fg_color, cause);
                return false;
            }
        };
        let mut clicked = None;
        let area =
            egui::ScrollArea::vertical().id_salt(&self.folder).max_height(height).min_scrolled_height(height);
        area.auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, rows| {
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
                for entry in &entries[rows] {
                    let text = if entry.is_file { entry.name.clone() } else { format!("{}/", entry.name) };
                    let row = ui.add(Button::selectable(entry.name == self.name, text).truncate());
                    if row.clicked() {
                        clicked = Some((entry.clone(), row.double_clicked()));
                    }
                }
            });
        });
        let Some((entry, is_double)) = clicked else { return false };
        if !entry.is_file {
            self.enter(&self.folder.join(&entry.name));
            return false;
        }
        // The first of the two clicks may have been on the folder that led here.
        std::mem::replace(&mut self.name, entry.name) == self.name && is_double
    }
}

#[cfg(all(test, not(any(windows, target_os = "macos"))))]
mod tests {
    use super::*;

    #[test]
    fn the_system_s_dialog_never_replaces_a_file_that_it_has_not_asked_about() {
        let (folder, context) = (tempfile::tempdir().unwrap(), egui::Context::default());
        std::fs::write(folder.path().join("old.toml"), "").unwrap();
        for (purpose, picked, has_asked, chosen) in [
            (Purpose::SaveSettings, "new", false, Some("new.toml")),
            (Purpose::SaveSettings, "old.toml", true, Some("old.toml")),
            (Purpose::Open, "old.toml", false, Some("old.toml")),
            (Purpose::SaveSettings, "old.toml", false, None),
            (Purpose::SaveSettings, "old", true, None),
        ] {
            let mut chooser = Chooser::new(&context, Default::default(), purpose, Path::new("a.toml"));
            let answer = chooser.take_from_system(&context, folder.path().join(picked), has_asked);
            assert_eq!(
                answer,
                chosen.map_or(Answer::Pending, |name| Answer::Chosen(folder.path().join(name)))
            );
            assert!(chosen.is_some() || chooser.folder.join(&chooser.name).is_file());
        }
    }
}
