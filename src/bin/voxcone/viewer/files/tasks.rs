//! Measuring, baking and rendering to files, in the background. Each task has a device of its own, and works
//! on the scene as it was when it began.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use glam::UVec2;
use voxcone::{
    bake::{self, Baked},
    io::Output,
    study::{self, Places, Report},
};

use super::measured::{Basis, Measured};
use crate::{
    document::{Opened, Period},
    film::{self, Format, PictureSpec, Sequence, Stills, Video},
    platform::OwnDevice,
    viewer::{
        editing::Editor,
        job::{Failure, Job, Progress},
        picture::BakePreview,
    },
};

/// From a cold start, as `voxcone render` runs.
const FRAMES: u32 = 32;

/// The titles of the jobs whose results belong to the open scene.
const MEASURING: &str = "Measuring";
pub const BAKING: &str = "Baking";

pub enum Done {
    Measured(Box<Measured>),
    Baked(Box<Baked>, Box<Basis>),
    Saved(PathBuf),
}

#[derive(Default)]
pub struct Tasks {
    pub job: Option<Job<Done>>,
    /// Saves the picture as the window has it.
    pub screenshot: Option<Job<Done>>,
    pub measured: Option<Measured>,
    pub bake: Option<(BakePreview, Basis)>,
    pub period: Period,
    /// An earlier study, which a report sets beside the last. It outlasts its scene.
    pub compared: Option<Report>,
    /// Without one, a film has the picture's size.
    pub film_size: Option<UVec2>,
}

impl Tasks {
    /// Drops the readings and the bake of the last scene, finished or not. Work on a file goes on.
    pub fn forget_scene(&mut self) {
        (self.measured, self.bake) = (None, None);
        self.job.take_if(|job| matches!(job.title.as_str(), MEASURING | BAKING));
    }

    fn start(
        &mut self,
        context: &egui::Context,
        title: &str,
        work: impl AsyncFnOnce(&Progress) -> Result<Done, Failure> + Send + 'static,
    ) -> Result<(), Failure> {
        if let Some(job) = &self.job {
            return Err(
                format!("{} is still under way; wait for it, or stop it", job.title.to_lowercase()).into()
            );
        }
        self.job = Some(Job::start_async(context, title, work));
        Ok(())
    }

    /// At the sensors of a file, or on the document's work plane.
    pub fn measure(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        points: Option<PathBuf>,
    ) -> Result<(), Failure> {
        let period = if editor.document().daylight.year.is_some() { self.period } else { Period::Moment };
        let mut study = editor.opened.study(editor.scene(), Places::Plane(editor.document().grid), period);
        let basis = Basis::of(editor, period);
        self.start(context, MEASURING, async move |progress| {
            if let Some(path) = &points {
                study.places = Places::Points(study::read_points(path)?);
            }
            let device = OwnDevice::open().await?;
            let report = study.run(&device.gpu, |share| progress.report(share)).await?;
            Ok(Done::Measured(Box::new(Measured::new(report, points, basis))))
        })
    }

    pub fn bake(&mut self, context: &egui::Context, editor: &Editor) -> Result<(), Failure> {
        let (opened, basis) = (editor.opened.duplicate(), Basis::of(editor, Period::Moment));
        self.start(context, BAKING, async move |progress| {
            let (device, settings) = (OwnDevice::open().await?, opened.document.bake_settings());
            let baked =
                bake::bake_on(&device.gpu, opened.export(), &settings, |share| progress.report(share))
                    .await?;
            Ok(Done::Baked(baked.into(), basis.into()))
        })
    }

    pub fn save_bake(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        path: PathBuf,
    ) -> Result<(), Failure> {
        let (preview, basis) = self.bake.as_ref().ok_or("nothing has been baked")?;
        if !basis.bakes_alike(editor) {
            return Err("something has changed since the bake; bake again".into());
        }
        let baked = preview.baked.clone();
        self.start(context, "Saving", async move |_| Ok(baked.save(&path).map(|()| Done::Saved(path))?))
    }

    pub fn export(&mut self, context: &egui::Context, editor: &Editor, path: PathBuf) -> Result<(), Failure> {
        let (opened, output) = (editor.opened.duplicate(), Output::create(&path)?);
        self.start(context, "Exporting", async move |_| {
            Ok(opened.export().save(&output).map(|()| Done::Saved(path))?)
        })
    }

    /// The present view, with the alpha and the layers that the window's own picture lacks.
    pub fn render_still(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        size: UVec2,
        output: Output,
    ) -> Result<(), Failure> {
        let spec = PictureSpec::new(
            editor.document(),
            Format::of(output.path()).unwrap_or(Format::Png),
            size,
            FRAMES,
        );
        let (scene, camera) = (editor.scene().clone(), editor.camera());
        self.start(context, "Rendering the picture", async move |progress| {
            let (steps, done, mut stills) = (spec.steps() as f32, AtomicUsize::new(0), Stills::new(spec));
            stills.start(&scene, &camera).await?;
            let layered = stills
                .take(&scene, &camera, FRAMES, || {
                    _ = progress.report(done.fetch_add(1, Relaxed) as f32 / steps)
                })
                .await?;
            progress.report(1.0).continue_value().ok_or("it was stopped")?;
            layered.save(&output)?;
            Ok(Done::Saved(output.path().to_owned()))
        })
    }

    /// Pictures get their numbers after the name.
    pub fn render_film(
        &mut self,
        context: &egui::Context,
        editor: &Editor,
        size: UVec2,
        path: PathBuf,
    ) -> Result<(), Failure> {
        let (mut opened, size, format) = (
            editor.opened.duplicate(),
            self.film_size.unwrap_or(size),
            Format::of(&path).unwrap_or(Format::Video),
        );
        self.start(context, "Rendering the film", async move |progress| {
            let (count, document) = (film::frame_count(&opened), opened.document.clone());
            if format != Format::Video
                && let Some(taken) = (0..count).map(|frame| numbered(&path, frame)).find(|path| path.exists())
            {
                return Err(format!("{} is already there; choose another name", taken.display()).into());
            }
            let spec = PictureSpec::new(&document, format, size, FRAMES);
            let mut video = (format == Format::Video)
                .then(|| Video::create(&path, spec.size, document.film.fps))
                .transpose()?;
            let mut sequence = Sequence::new(spec, &document, format);
            for frame in 0..count {
                let layered = sequence.picture(frame, &mut |seconds| pose(&mut opened, seconds))?;
                progress
                    .report((frame + 1) as f32 / count as f32)
                    .continue_value()
                    .ok_or("it was stopped")?;
                match &mut video {
                    Some(video) => video.add(&layered.display())?,
                    None => layered.save(&Output::create(numbered(&path, frame))?)?,
                }
            }
            video.map(Video::finish).transpose()?;
            Ok(Done::Saved(if format == Format::Video {
                path
            } else {
                numbered(&path, count.saturating_sub(1))
            }))
        })
    }
}

fn numbered(path: &Path, frame: u32) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:04}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

fn pose(opened: &mut Opened, seconds: f32) -> (voxcone::scene::Scene, voxcone::scene::Camera) {
    opened.document.time = Some(seconds);
    opened.update();
    let (scene, target) = (opened.scene(), opened.document.view.as_ref().map(|view| view.target));
    let still = opened.document.camera_in(&scene).unwrap_or_else(|| opened.framing(None, 1.0));
    (scene, opened.film_camera(still, target))
}
