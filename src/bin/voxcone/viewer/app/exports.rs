//! Pictures, films, readings and bakes: what the window makes of the scene for other programs.

use std::path::Path;

use egui::Context;
use voxcone::{
    bake::Baked,
    io::{self, Output, SaveError},
    study,
};

use super::state::App;
use crate::{
    film::{Format, Layered},
    platform,
    viewer::{
        files::{chooser::Purpose, tasks::Done},
        job::{Failure, Job},
        picture::BakePreview,
        widgets::notices::Kind,
    },
};

impl App {
    /// Refuses to write over a file that has been read. The settings and the sculpture may replace their own.
    pub(super) fn spare_inputs(&self, purpose: Purpose, path: &Path) -> Result<(), SaveError> {
        let opened = &self.editor.opened;
        let sculpture = opened.document.sculpture.as_ref().map(|place| &place.file);
        let is_in_place = purpose == Purpose::SaveSculpture && sculpture.is_some_and(|own| own == path);
        if !purpose.writes() || is_in_place {
            return Ok(());
        }
        let mut inputs = opened.sources();
        inputs.add(opened.file.iter().filter(|_| purpose != Purpose::SaveSettings));
        inputs.add(sculpture.filter(|_| purpose != Purpose::SaveSculpture));
        inputs.add(self.tasks.measured.iter().flat_map(|measured| &measured.points));
        inputs.merge(&self.viewport.sculptor.element_files);
        let replaced =
            if purpose == Purpose::SaveBake { Baked::replaces(path) } else { vec![path.to_owned()] };
        replaced.iter().try_for_each(|file| inputs.spare(file))
    }

    /// Starts what is to be written to `path` or measured at it, or does it at once.
    pub(super) fn export(&mut self, context: &Context, purpose: Purpose, path: &Path) {
        let size = self.live.renderer.size();
        let outcome = match purpose {
            Purpose::Points => self.tasks.measure(context, &self.editor, Some(path.to_owned())),
            Purpose::Film => self.tasks.render_film(context, &self.editor, size, path.to_owned()),
            Purpose::SaveBake => self.tasks.save_bake(context, &self.editor, path.to_owned()),
            Purpose::Export => self.tasks.export(context, &self.editor, path.to_owned()),
            _ => Output::create(path)
                .map_err(Failure::from)
                .and_then(|output| self.write(context, purpose, output)),
        };
        if let Err(error) = outcome {
            self.notices
                .fail(if purpose == Purpose::Points { "Measuring failed" } else { "Saving failed" }, error);
        }
    }

    fn write(&mut self, context: &Context, purpose: Purpose, output: Output) -> Result<(), Failure> {
        let document = self.editor.document();
        let has_layers = Format::of(output.path()) == Some(Format::Exr) && !document.output.layers.is_empty();
        if purpose == Purpose::Screenshot {
            self.live.volume().ok_or("there is no picture yet")?;
            if has_layers || document.picture.transparent || document.output.panorama {
                return self.tasks.render_still(context, &self.editor, self.live.renderer.size(), output);
            }
            let picture = self.live.renderer.read_picture(&self.live.gpu);
            let (settings, jpeg_quality) = (document.picture.clone(), document.output.jpeg_quality as u8);
            self.tasks.screenshot = Some(Job::brief(context, "Saving", async move {
                Layered::plain(picture.await?, settings, jpeg_quality).save(&output)?;
                Ok(Done::Saved(output.path().to_owned()))
            }));
            return Ok(());
        }
        let measured = self.tasks.measured.as_ref().ok_or("nothing has been measured")?;
        if !measured.is_current(&self.editor) {
            return Err("something has changed since the readings were taken; measure again".into());
        }
        let report = &measured.report;
        match purpose {
            Purpose::SavePlan => {
                let (size, pixels) = study::draw_plan(report, document.picture.illuminance_range)
                    .ok_or("only a work plane has a plan")?;
                io::save_png(&output, size, &pixels)?;
            }
            Purpose::SaveReport => output
                .write(study::page(&Vec::from_iter(self.tasks.compared.iter().chain([report]))).as_bytes())?,
            _ if io::files::extension(output.path()) == "npy" => output.write(&report.npy())?,
            _ => output.write(&report.csv())?,
        }
        self.note_saved(output.path());
        Ok(())
    }

    pub(super) fn note_saved(&mut self, path: &Path) {
        self.notices.dismiss(Kind::Error);
        self.notices.status = Some(match path.file_name().filter(|_| platform::IS_BROWSER) {
            Some(name) => format!("Downloaded {}", name.display()),
            None => format!("Saved {}", path.display()),
        });
    }

    /// Takes in what tasks have made.
    pub(super) fn finish_tasks(&mut self) {
        let finish = |slot: &mut Option<Job<Done>>| Some((slot.as_ref()?.title.clone(), Job::finish(slot)?));
        for (title, outcome) in
            [&mut self.tasks.job, &mut self.tasks.screenshot].map(finish).into_iter().flatten()
        {
            match outcome {
                Ok(Done::Measured(measured)) => self.tasks.measured = Some(*measured),
                Ok(Done::Baked(baked, basis)) => {
                    if !baked.warnings().is_empty() {
                        self.notices.warn(baked.warnings());
                    }
                    self.tasks.bake = Some((BakePreview::new(*baked), *basis));
                }
                Ok(Done::Saved(path)) => self.note_saved(&path),
                Err(error) => self.notices.fail(&format!("{title} failed"), error),
            }
        }
    }

    pub(super) fn copy_link(&mut self) {
        match self.editor.document().link(platform::address_of) {
            Ok(link) => (self.link, self.notices.status) = (Some(link), Some("Copied the link".into())),
            Err(error) => self.notices.fail("There can be no link to this", error),
        }
    }
}
