//! Takes in what the background has loaded, and what has changed on disk.

use egui::Context;
use voxcone::{
    gi::Volume,
    sculpt::{Look, Shape},
};

use super::state::{App, Ending};
use crate::{
    document::{SculpturePlace, SkyChoice, SkySun},
    viewer::{
        commands::{Command, Tab},
        editing::Editor,
        files::loader::{Change, Loaded, Occasion},
        job::Failure,
        widgets::notices::Kind,
    },
};

impl App {
    pub(super) fn receive(&mut self, context: &Context) {
        self.finish_tasks();
        match self.loader.finished().map(|loaded| self.adopt(loaded?)) {
            Some(Err(error)) if self.is_starting && !self.editor.has_unsaved_changes() => {
                self.ending = Some(Ending::Failed(error));
            }
            Some(Err(error)) => {
                self.notices.fail("Loading failed, so the scene stays as it was", error);
                self.keep_present_voxels();
            }
            _ => {}
        }
        match self.loader.watch(context, &self.editor) {
            Some(Change::Sources) => self.run(context, Command::Reload),
            Some(Change::Saved) => {
                match self.editor.opened.file.clone().filter(|_| !self.editor.has_unsaved_changes()) {
                    Some(path) => {
                        self.loader.open(context, &self.live, path, self.editor.document(), Occasion::Changed)
                    }
                    None => {
                        let advice = "What you see was kept. Open the file to take its changes, or save to replace them.";
                        self.notices.post(
                            Kind::Note,
                            "Another program has changed the saved file",
                            vec![advice.into()],
                        );
                    }
                }
            }
            None => {}
        }
    }

    /// After a job that came to nothing, the panel goes back to the octree that there is.
    pub(super) fn keep_present_voxels(&mut self) {
        self.is_starting = false;
        if let Some(volume) = self.live.volume() {
            self.editor.document_mut().voxels = volume.voxels().settings().clone();
        }
    }

    fn set_volume(&mut self, volume: Volume) {
        self.live.set_volume(volume);
        self.loader.volume_changed();
        self.notices.dismiss(Kind::Error);
        self.is_starting = false;
    }

    fn adopt(&mut self, loaded: Loaded) -> Result<(), Failure> {
        self.unfinished.take_if(|_| !matches!(loaded, Loaded::Volume(_)));
        match loaded {
            Loaded::Volume(volume) => self.set_volume(volume),
            Loaded::Document(mut opened, volume, occasion) => {
                // A file that was edited by hand keeps the present view, unless the edit was to that.
                let (saved, new) = (self.editor.saved(), &mut opened.document);
                if occasion == Occasion::Changed && new.view == saved.view {
                    new.view = self.editor.document().view.clone();
                }
                self.editor = Editor::new(*opened, self.viewport.lens(&self.editor).aspect());
                let offer = if let Occasion::Restored(place) = occasion { Some(place) } else { None };
                if offer.is_some() {
                    self.editor.mark_unsaved();
                }
                self.recovery.start_over(offer);
                self.viewport.forget_scene();
                self.tasks.forget_scene();
                self.timeline = Default::default();
                let opened = &self.editor.opened;
                self.notices.warn(&[opened.model.warnings.clone(), opened.shut_in_lamps()].concat());
                self.set_volume(volume);
            }
            Loaded::Sources(sources, volume) => {
                let (model, fresh) = *sources;
                self.editor.replace_model(model, &fresh);
                self.notices.warn(&self.editor.opened.model.warnings);
                self.notices.status = Some("Reloaded the scene".into());
                self.set_volume(volume);
            }
            Loaded::Sky(panorama) => {
                let document = self.editor.document_mut();
                if document.panorama().is_none() {
                    // Few panoramas are in real units, and beside a real sun most would be black.
                    document.surroundings.sky_sun = SkySun::Take;
                }
                document.sky = Some(SkyChoice::Panorama(panorama));
                (document.daylight.site, document.surroundings.showroom) = (None, false);
            }
            Loaded::Weather(file) => {
                self.notices.warn(file.climate.warning().as_slice());
                self.editor.document_mut().daylight.take_year(file);
                self.tab = Tab::Daylight;
            }
            Loaded::Model(file) => {
                self.notices.warn(&file.model.warnings);
                self.editor.add_model(file, &self.viewport.lens(&self.editor));
                self.tab = Tab::Scene;
            }
            Loaded::Sculpture(sculpture, file) => {
                let lens = self.viewport.lens(&self.editor);
                let in_view = || self.viewport.sculptor.recipe.place(&self.editor, &lens).2;
                let position =
                    self.editor.document().sculpture.as_ref().map_or_else(in_view, |place| place.position);
                self.editor.set_sculpture(Some((*sculpture, SculpturePlace { file, position })));
            }
            Loaded::Element(model, source) => {
                self.notices.warn(&source.warnings);
                self.viewport.sculptor.element_files.add_model(&source);
                self.viewport.sculptor.recipe.look.shape = Shape::Model(model.clone());
                if let Some(sculpture) = self.editor.sculpture_mut() {
                    sculpture.edit_look(
                        with!(Look { shape: Shape::Model(model), ..sculpture.settings().look.clone() }),
                        false,
                    )?;
                }
            }
        }
        Ok(())
    }
}
