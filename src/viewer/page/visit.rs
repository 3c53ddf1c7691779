//! One visit to the page, from its address to its last frame.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use egui::os::OperatingSystem;
use serde::Deserialize;

use super::{
    events::{Input, PageEvent, Size},
    report::{Report, State},
};
use crate::{
    document::{self, Document, Opened},
    io::LoadError,
    platform::{self, host},
    viewer::{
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
    scene: Option<PathBuf>,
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
    (app.linked, app.is_starting) = (start.scene, false);

    let mut visit = Visit { running: Running::new(app, screen), context, input, canvas };
    let Err(cause) = visit.run().await;
    Err(match visit.running.editor() {
        Some(editor) => cause.after_rescuing(editor, Path::new("")).into(),
        None => cause.into(),
    })
}

async fn next_events() -> Result<Vec<PageEvent>, ViewerError> {
    let events = host::next_events().await.as_string().unwrap_or_default();
    serde_json::from_str(&events).map_err(|error| ViewerError::Window(error.to_string()))
}

/// What the address names, or if that fails, the first of the visitor's files that opens.
async fn open_first(start: &Start, input: &mut Input) -> Result<Opened, ViewerError> {
    let mut outcome =
        open(start.scene.as_deref().unwrap_or(Path::new(document::DEFAULT_SCENE)), &start.fragment);
    loop {
        match outcome {
            Ok(opened) => return Ok(opened),
            Err(error) => Report::Failed { message: error.to_string(), can_open: true }.send(),
        }
        let mut chosen = None;
        while chosen.is_none() {
            for event in next_events().await? {
                match event {
                    PageEvent::Files { paths, .. } => {
                        chosen = Purpose::Open.pick(&paths).or(paths.first()).cloned()
                    }
                    PageEvent::Size(size) => input.size = size,
                    _ => {}
                }
            }
        }
        outcome = open(&chosen.unwrap_or_default(), "");
    }
}

fn open(path: &Path, fragment: &str) -> Result<Opened, LoadError> {
    platform::show_progress(&format!("Opening {}", path.file_name().unwrap_or_default().display()), 0.0);
    if fragment.is_empty() {
        let mut opened = Opened::open_all(path, &[], &Default::default())?;
        opened.light_for_a_first_look();
        return Ok(opened);
    }
    let document = Document::from_link(path, fragment);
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
                host::share(&link.fragment, link.builtin);
            }
            let state = State::of(app);
            let is_loading = state == State::Loading;
            if is_loading && !was_loading && app.editor.has_unsaved_changes() {
                Report::spare(app).iter().for_each(Report::send);
            }
            if was_loading && !is_loading {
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
            Report::frame(app, state, &output).send();
        }
    }

    fn take(&mut self, events: Vec<PageEvent>) -> egui::RawInput {
        let (mut app, zoom) = (self.running.app().ok(), self.context.zoom_factor());
        for event in events {
            match (event, &mut app) {
                (PageEvent::Files { paths, purpose }, Some(app)) => app.take_files(purpose, &paths),
                (PageEvent::Dismiss { kind }, Some(app)) => app.notices.dismiss(kind),
                (event, _) => self.input.add(event, zoom),
            }
        }
        *self.canvas.0.lock().unwrap_or_else(PoisonError::into_inner) = self.input.size.pixels;
        let limits = app.map(|app| app.live.gpu.device.limits()).unwrap_or_default();
        self.input.take(zoom, limits.max_texture_dimension_2d)
    }
}
