//! Carries out commands.

use std::path::{Path, PathBuf};

use egui::Context;
use glam::DVec3;
use voxcone::{scene::Bounds, sculpt::Sculpture};

use super::state::{App, Ending};
use crate::{
    document::{Opened, SculpturePlace},
    viewer::{
        commands::{Command, Tab},
        editing::Selection,
        files::{
            chooser::{Answer, Chooser, Purpose},
            loader::Occasion,
        },
        job::Failure,
        viewport::navigation,
    },
};

/// By how much one key press changes the brush's radius.
const BRUSH_STEP: f32 = 1.2;

impl App {
    /// Runs a command, or asks first if it would lose work.
    pub(super) fn request(&mut self, context: &Context, command: Command) {
        let closes = matches!(command, Command::Quit | Command::Use(Purpose::Open, _) | Command::SculptScene);
        if closes && self.editor.has_unsaved_changes() {
            (self.unconfirmed, self.chooser) = (Some(command), None);
        } else {
            self.run(context, command);
        }
    }

    /// The sculpture, if undoing, or else redoing, acts on its strokes. Past the last of them, even the
    /// Sculpt tab goes on to a sculpture's removal.
    pub(super) fn stepped_sculpture(&self, is_backward: bool) -> Option<&Sculpture> {
        self.editor.opened.sculpture.as_ref().filter(|sculpture| {
            let has_stroke = if is_backward { sculpture.can_undo() } else { sculpture.can_redo() };
            self.tab == Tab::Sculpt && (has_stroke || !self.editor.is_removal_next(is_backward))
        })
    }

    pub(super) fn run(&mut self, context: &Context, command: Command) {
        if matches!(command, Command::Reload)
            || matches!(command, Command::Use(purpose, _) if purpose.loads())
        {
            self.unfinished = Some(command.clone());
        }
        match command {
            Command::Choose(purpose) => {
                self.chooser =
                    Some(Chooser::new(context, self.system_dialog.clone(), purpose, &self.suggest(purpose)))
            }
            Command::Use(purpose, path) => self.use_file(context, purpose, path),
            Command::Save => match self.editor.opened.file.clone() {
                Some(path) => self.use_file(context, Purpose::SaveSettings, path),
                None => self.run(context, Command::Choose(Purpose::SaveSettings)),
            },
            Command::Reload => self.loader.reload(context, &self.live, self.editor.document().clone()),
            Command::CopyLink => self.copy_link(),
            Command::Quit => self.ending = Some(Ending::Quit),
            Command::Undo | Command::Redo if self.stepped_sculpture(command == Command::Undo).is_some() => {
                self.viewport.sculptor.step_history(&mut self.editor, command == Command::Undo)
            }
            Command::Undo => self.editor.undo(),
            Command::Redo => self.editor.redo(),
            // These tabs show no selection, so nothing there would tell what a key had done to it.
            Command::Remove | Command::Duplicate | Command::HideOrShow
                if matches!(self.tab, Tab::Sculpt | Tab::Daylight | Tab::Film | Tab::Bake) => {}
            Command::Remove => self.editor.remove_selection(),
            Command::Duplicate => self.editor.duplicate_selection(&self.viewport.lens(&self.editor)),
            Command::HideOrShow => self.editor.hide_or_show(self.editor.selection),
            Command::SetTool(tool) => self.viewport.tool = tool,
            Command::MeasurePlane => {
                if let Err(error) = self.tasks.measure(context, &self.editor, None) {
                    self.notices.fail("Measuring failed", error);
                }
            }
            Command::Bake => {
                if let Err(error) = self.tasks.bake(context, &self.editor) {
                    self.notices.fail("Baking failed", error);
                }
            }
            Command::Deselect => {
                (self.editor.selection, self.viewport.pixel_cones.point) = (Selection::Nothing, None)
            }
            Command::FrameAll => self.frame(self.editor.scene().subject_bounds()),
            Command::FrameSelection => self.frame(self.editor.selected_bounds().unwrap_or(Bounds::EMPTY)),
            Command::PlayOrPause => self.timeline.play_or_pause(&mut self.editor),
            Command::Show(tab) => (self.tab, self.shows_panel) = (tab, true),
            Command::TogglePanel => self.shows_panel ^= true,
            Command::ToggleKeys => self.shows_keys ^= true,
            Command::ShrinkBrush => self.viewport.sculptor.scale_radius(BRUSH_STEP.recip()),
            Command::GrowBrush => self.viewport.sculptor.scale_radius(BRUSH_STEP),
            Command::NewSculpture => {
                let lens = self.viewport.lens(&self.editor);
                let (start, settings, position) = self.viewport.sculptor.recipe.place(&self.editor, &lens);
                match Sculpture::new(start, settings) {
                    Ok(new) => self
                        .editor
                        .set_sculpture(Some((new, SculpturePlace { file: PathBuf::new(), position }))),
                    Err(error) => self.notices.fail("The sculpture cannot be made", error),
                }
            }
            Command::SculptScene => {
                let mut document = self.editor.document().for_another(Path::new(""));
                document.view = Some(self.editor.view());
                document.scene = None;
                let file = self.editor.document().scene.clone().unwrap_or_default();
                document.sculpture = Some(SculpturePlace { file, position: DVec3::ZERO });
                self.loader.open_with(
                    context,
                    &self.live,
                    "Reading the sculpture".into(),
                    Occasion::Chosen,
                    move |allowed| Opened::load(document.clone(), allowed),
                );
            }
            Command::RemoveSculpture => self.editor.set_sculpture(None),
            Command::Stop if self.loader.job().is_none() => self.tasks.job = None,
            Command::Stop => {
                self.loader.cancel();
                self.keep_present_voxels();
            }
            Command::Voxelize => self.loader.forget_volume(),
        }
    }

    fn frame(&mut self, mut bounds: Bounds) {
        // A lamp has no size, so some of its surroundings are shown.
        if bounds.min == bounds.max {
            let reach = self.editor.size() * 0.05;
            bounds = Bounds { min: bounds.min - reach, max: bounds.max + reach };
        }
        let aspect = self.viewport.lens(&self.editor).aspect();
        navigation::frame(self.editor.view_mut(), bounds, aspect);
    }

    fn suggest(&self, purpose: Purpose) -> PathBuf {
        let own = self.editor.document().sculpture.as_ref().map(|place| place.file.clone());
        match purpose {
            Purpose::SaveSculpture => own
                .filter(|file| file != Path::new(""))
                .unwrap_or_else(|| self.editor.suggest("sculpture.glb")),
            // The plain name may be a texture's, or an earlier picture's.
            Purpose::Screenshot => self.editor.suggest_unused("picture", "png"),
            Purpose::SavePlan => self.editor.suggest_unused("plan", "png"),
            Purpose::SaveTable => self.editor.suggest_unused("lux", "csv"),
            Purpose::SaveReport => self.editor.suggest_unused("report", "html"),
            Purpose::SaveBake => self.editor.suggest_for_bake(),
            Purpose::Export => self.editor.suggest_unused("export", "glb"),
            Purpose::AllowFolder => self.editor.suggest(""),
            _ => self.editor.suggest(purpose.extensions()[0]),
        }
    }

    pub(super) fn use_file(&mut self, context: &Context, purpose: Purpose, path: PathBuf) {
        if let Err(error) = self.spare_inputs(purpose, &path) {
            self.after_saving = None;
            return self.notices.fail("Saving failed", error);
        }
        let saved = match purpose {
            Purpose::AllowFolder => {
                return match self.loader.allowed.allow(path) {
                    Ok(()) => self.run(context, Command::Reload),
                    Err(error) => self.notices.fail("The folder cannot be allowed", error),
                };
            }
            Purpose::Open => {
                return self.loader.open(context, &self.live, path, self.editor.document(), Occasion::Chosen);
            }
            Purpose::Sky => return self.loader.load_sky(context, path),
            Purpose::Weather => return self.loader.load_weather(context, path),
            Purpose::OpenSculpture => return self.loader.load_sculpture(context, path),
            Purpose::Element => return self.loader.load_element(context, path),
            Purpose::AddModel => return self.loader.load_model(context, path),
            Purpose::SaveSettings => self.editor.save(&path).map_err(Failure::from),
            Purpose::SaveSculpture => self.editor.save_sculpture(&path).map_err(Failure::from),
            Purpose::Screenshot
            | Purpose::Points
            | Purpose::SaveTable
            | Purpose::SavePlan
            | Purpose::SaveReport
            | Purpose::SaveBake
            | Purpose::Export
            | Purpose::Film => {
                return self.export(context, purpose, &path);
            }
        };
        self.loader.ignore_own_save(context, &self.editor);
        let next = self.after_saving.take();
        match saved {
            Ok(()) => {
                self.note_saved(&path);
                next.into_iter().for_each(|command| self.run(context, command));
            }
            Err(error) => self.notices.fail("Saving failed", error),
        }
    }

    pub(super) fn take_dropped_files(&mut self, context: &Context) {
        let paths: Vec<_> = context
            .input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        self.take_files(None, &paths);
    }

    /// The file that is meant among `paths`, and what for. With no `purpose`, a model that the Scene tab
    /// gets is added, other scenes are opened, and a panorama or a weather file becomes the sky.
    pub fn meant<'a>(
        &self,
        purpose: Option<Purpose>,
        paths: &'a [PathBuf],
    ) -> Option<(Purpose, &'a PathBuf)> {
        let guesses = [
            (self.tab == Tab::Scene).then_some(Purpose::AddModel),
            Some(Purpose::Open),
            Some(Purpose::Sky),
            Some(Purpose::Weather),
        ];
        let offered = if purpose.is_some() { &[purpose][..] } else { &guesses };
        offered.iter().flatten().find_map(|&purpose| Some((purpose, purpose.pick(paths)?)))
    }

    /// Uses the file that is [meant](Self::meant).
    pub fn take_files(&mut self, purpose: Option<Purpose>, paths: &[PathBuf]) {
        // Its loader says what is wrong with a file that fits nothing.
        let unfit = paths.first().map(|path| (purpose.unwrap_or(Purpose::Open), path));
        let chosen = self.meant(purpose, paths).or(unfit);
        self.commands.extend(chosen.map(|(purpose, path)| Command::Use(purpose, path.clone())));
    }

    /// Shows the dialog that is open, if any.
    pub(super) fn ask(&mut self, context: &Context) {
        if let Some(chooser) = &mut self.chooser {
            match chooser.show(context) {
                Answer::Pending => return,
                Answer::Cancelled => self.after_saving = None,
                Answer::Chosen(path) => self.commands.push(Command::Use(chooser.purpose, path)),
            }
            self.chooser = None;
        }
        let Some(command) = self.unconfirmed.take() else { return };
        let modal = egui::Modal::new(egui::Id::unique("unsaved")).show(context, |ui| {
            ui.set_width(320.0);
            ui.heading("Save your changes first?");
            ui.label(if self.editor.has_unsaved_sculpture() {
                "The sculpture has changed since it was last saved."
            } else {
                "The lights, materials or settings have changed since they were last saved."
            });
            ui.add_space(6.0);
            ui.horizontal(|ui| ["Save", "Don't save", "Cancel"].map(|label| ui.button(label).clicked())).inner
        });
        match modal.inner {
            [true, ..] => {
                self.after_saving = Some(command);
                self.commands.push(Command::Save);
            }
            [_, true, _] => self.run(context, command),
            [.., true] => {}
            _ if modal.should_close() => {}
            _ => self.unconfirmed = Some(command),
        }
    }
}
