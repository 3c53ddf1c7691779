//! One visit to the page, from its address to its last frame.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use egui::os::OperatingSystem;
use serde::Deserialize;
use voxcone::io::LoadError;

use super::{
    events::{Input, PageEvent, Size},
    report::{Report, State},
};
use crate::{
    document::{self, Document, Opened},
    platform::{self, host},
    viewer::{
        app::App,
        commands::Command,
        files::chooser::Purpose,
        job::Failure,
        picture::Live,
        shell::{Canvas, Launch, Next, RETRY, Running, Screen, ViewerError},
        widgets::style,
    },
};

/// What the page and its address ask for.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Start {
    /// See [`document::Link`].
    fragment: String,
    shows_panels: bool,
    size: Size,
    user_agent: String,
}

struct PageCanvas(Mutex<[u32; 2]>);

impl Canvas for PageCanvas {
    fn target(self: Arc<Self>) -> wgpu::SurfaceTarget<'static> {
        wgpu::SurfaceTarget::OffscreenCanvas(host::canvas().into())
    }

    fn size(&self) -> [u32; 2] {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Starts the viewer, in the worker of `web/worker.js`.
pub fn run() {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    platform::run_soon(async {
        if let Err(error) = visit().await {
            Report::Failed { message: error.to_string(), can_open: false }.send();
        }
    });
}

async fn visit() -> Result<(), Failure> {
    let start: Start = serde_json::from_str(&host::start())?;
    let context = egui::Context::default();
    style::apply(&context);
    context.set_os(OperatingSystem::from_user_agent(&start.user_agent));
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.set_request_repaint_callback(|request| host::wake(request.delay.as_secs_f64() * 1e3));

    let mut input = Input::new(start.size, context.os().is_mac());
    let canvas = Arc::new(PageCanvas(start.size.pixels.into()));
    let screen = Screen::new(canvas.clone()).await?;
    let opened = open_first(&start, &mut input).await?;
    let launch = Launch { shows_controls: start.shows_panels, ..Launch::new(opened, |_| ()) };
    let pixels = input.size.pixels.map(|side| side as f32);
    let mut app = launch.start(Live::new(screen.gpu.clone())?, pixels.into(), input.size.ratio);
    // The page stays open when the first scene cannot be voxelized.
    app.is_starting = false;

    let mut visit = Visit { running: Running::new(app, screen), context, input, canvas };
    let Err(cause) = visit.run().await;
    Err(visit.running.rescue(cause).into())
}

async fn next_events() -> Result<Vec<PageEvent>, ViewerError> {
    let events = host::next_events().await.as_string().unwrap_or_default();
    serde_json::from_str(&events).map_err(|error| ViewerError::Window(error.to_string()))
}

/// What the address names, or if that fails, the first of the visitor's files that opens.
async fn open_first(start: &Start, input: &mut Input) -> Result<Opened, ViewerError> {
    let mut chosen: Option<PathBuf> = None;
    loop {
        let load = || match &chosen {
            Some(path) => open(path, ""),
            None => open(
                Path::new(host::first_scene().as_deref().unwrap_or(document::DEFAULT_SCENE)),
                &start.fragment,
            ),
        };
        match platform::with_files(load).await {
            Ok(opened) => return Ok(opened),
            Err(error) => Report::Failed { message: error.to_string(), can_open: true }.send(),
        }
        let paths = next_files(input).await?;
        let meant = Purpose::Open.pick(&paths);
        if !host::complete_load(host::names(&paths), meant.map(|path| path.display().to_string())) {
            chosen = meant.or(paths.first()).cloned();
        }
    }
}

async fn next_files(input: &mut Input) -> Result<Vec<PathBuf>, ViewerError> {
    let mut files = None;
    loop {
        for event in next_events().await? {
            match event {
                PageEvent::Files { paths, .. } => files = Some(paths),
                PageEvent::Size(size) => input.size = size,
                _ => {}
            }
        }
        if let Some(files) = files {
            return Ok(files);
        }
    }
}

/// Files that the last load or the open scene lacks complete it. Others are opened.
fn take_files(app: &mut App, purpose: Option<Purpose>, paths: &[PathBuf]) {
    let meant = app.meant(purpose, paths);
    let name = || meant.map(|(_, path)| path.display().to_string());
    let is_for_one_use = meant.is_some() && purpose.is_some_and(|purpose| purpose != Purpose::Open);
    // What looks like a panorama may be a texture.
    let may_be_part = meant.is_none_or(|(purpose, _)| matches!(purpose, Purpose::Sky | Purpose::Weather));
    let completed = match app.unfinished.clone() {
        _ if is_for_one_use => None,
        Some(command) if host::complete_load(host::names(paths), name()) => Some(command),
        _ => (may_be_part
            && host::complete_scene(host::names(paths), name(), host::names(&app.editor.sources())))
        .then_some(Command::Reload),
    };
    match completed {
        Some(command) => app.commands.push(command),
        None => app.take_files(purpose, paths),
    }
}

fn open(path: &Path, fragment: &str) -> Result<Opened, LoadError> {
    platform::show_progress(&format!("Opening {}", path.file_name().unwrap_or_default().display()), 0.0);
    if fragment.is_empty() {
        let mut opened = Opened::open_all(path, &[], &Default::default())?;
        opened.light_for_a_first_look();
        return Ok(opened);
    }
    let document =
        Document::from_link(path, fragment, |name| platform::named_file(Path::new(""), name, None));
    Opened::load(
        document.map_err(|cause| LoadError::new(path, cause.within("the link is damaged")))?,
        &Default::default(),
    )
}

struct Visit {
    running: Running,
    context: egui::Context,
    input: Input,
    canvas: Arc<PageCanvas>,
}

impl Visit {
    async fn run(&mut self) -> Result<std::convert::Infallible, ViewerError> {
        let (mut last_frame, mut was_loading) = (None, false);
        host::wake(0.0);
        loop {
            let events = next_events().await?;
            self.running.recover(&self.context, self.canvas.clone()).await?;
            let input = self.take(events);
            let (next, output) = self.running.frame(&self.context, input)?;
            if next == Next::Retry {
                host::wake(RETRY.as_secs_f64() * 1e3);
            }
            let Ok(app) = self.running.app() else { continue };
            if let Some(link) = app.link.take() {
                host::share(&link.fragment, link.scene);
            }
            let state = State::of(app);
            let is_loading = state == State::Loading;
            if was_loading && !is_loading {
                host::stop_downloads();
                platform::show_progress("Preparing the first picture", 0.0);
            }
            // A browser would queue frames without end. While a GPU draws one, the next is recorded.
            let (frame, gpu) = (app.live.gpu.finished(), &app.live.gpu);
            let overlaps = state == State::Drawing && !was_loading && !gpu.is_software();
            let awaited = if overlaps { last_frame.replace(frame) } else { Some(frame) };
            if let Some(frame) = awaited
                && frame.await.is_err()
            {
                // The next frame finds the failure, and acts on it.
                host::wake(0.0);
                continue;
            }
            was_loading = is_loading;
            Report::frame(app, &self.context, state, &output).send();
        }
    }

    fn take(&mut self, events: Vec<PageEvent>) -> egui::RawInput {
        let (mut app, zoom) = (self.running.app().ok(), self.context.zoom_factor());
        for event in events {
            match (event, &mut app) {
                (PageEvent::Files { paths, purpose }, Some(app)) => take_files(app, purpose, &paths),
                (PageEvent::Unkept { cause }, Some(app)) => app.warn_of_no_copy(cause),
                (PageEvent::Dismiss { kind }, Some(app)) => app.notices.dismiss(kind),
                (event, _) => self.input.add(event, zoom),
            }
        }
        *self.canvas.0.lock().unwrap_or_else(PoisonError::into_inner) = self.input.size.pixels;
        let limits = app.map(|app| app.live.gpu.device.limits()).unwrap_or_default();
        self.input.take(zoom, limits.max_texture_dimension_2d)
    }
}
