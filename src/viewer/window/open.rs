//! The open window: its frames, and what becomes of it when its device is lost.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::Window,
};

use super::{compositor::Controls, error::ViewerError, input, launch::Launch, screen::Screen};
use crate::{
    gpu::GpuError,
    viewer::{
        app::{App, Ending},
        commands::Command,
        editing::Editor,
        picture::Live,
        widgets::{notices::Kind, style},
    },
};

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);

/// Below this, the tabs run into the menus and the panel leaves no room for the picture.
const LEAST_SIZE: LogicalSize<u32> = LogicalSize::new(640, 360);

/// How long to wait before asking again for a surface or a device that was not ready.
const RETRY: Duration = Duration::from_millis(100);

/// How long a driver may take to come back after a reset.
const RECOVERY: Duration = Duration::from_secs(20);

/// A device that fails again this soon is not given the same work a third time.
const RELAPSE: Duration = Duration::from_secs(30);

/// A request for a frame, from any thread: when it is due, and the pass that asked.
pub struct Wake(Instant, u64);

pub struct OpenWindow {
    phase: Phase,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    is_covered: bool,
    due: Option<Instant>,
    /// When the device last failed.
    last_failure: Option<Instant>,
}

enum Phase {
    Drawing(Box<App>, Box<Screen>),
    /// Holds nothing of the lost device, since Direct3D 12 gives no other until that one is released.
    Waiting {
        app: Box<App<()>>,
        cause: GpuError,
        /// Whether the failure followed closely on another.
        is_relapse: bool,
    },
    /// Only while the app moves from one of the others to the next.
    Changing,
}

impl OpenWindow {
    pub fn new(
        event_loop: &ActiveEventLoop,
        launch: Launch,
        proxy: EventLoopProxy<Wake>,
    ) -> Result<Self, ViewerError> {
        let size =
            launch.size.map_or(Size::from(DEFAULT_SIZE), |size| PhysicalSize::new(size.x, size.y).into());
        let attributes = Window::default_attributes().with_title("voxcone").with_inner_size(size);
        let attributes = attributes.with_visible(false);
        let window = Arc::new(
            event_loop.create_window(attributes).map_err(|error| ViewerError::Window(error.to_string()))?,
        );
        let screen = Screen::new(window.clone())?;
        let scale = window.scale_factor() as f32;
        let pixels = size.to_physical::<f32>(scale.into());
        // A smaller size that was asked for is still given.
        let least = LEAST_SIZE.to_physical::<f32>(scale.into());
        let least = PhysicalSize::new(least.width.min(pixels.width), least.height.min(pixels.height));
        window.set_min_inner_size(Some(least.to_logical::<f32>(scale.into())));
        let mut app =
            launch.start(Live::new(screen.gpu.clone())?, egui::vec2(pixels.width, pixels.height), scale);
        app.system_dialog = rfd::AsyncFileDialog::new().set_parent(&window);

        let context = egui::Context::default();
        style::apply(&context);
        context.set_request_repaint_callback(move |request| {
            if let Some(due) = Instant::now().checked_add(request.delay) {
                _ = proxy.send_event(Wake(due, request.current_cumulative_pass_nr));
            }
        });
        let most = screen.gpu.device.limits().max_texture_dimension_2d as usize;
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(most));
        window.set_visible(true);
        window.request_redraw();
        let title = String::new();
        Ok(Self {
            phase: Phase::Drawing(app.into(), screen.into()),
            input,
            window,
            title,
            is_covered: false,
            due: None,
            last_failure: None,
        })
    }

    pub fn editor(&mut self) -> Option<&mut Editor> {
        match &mut self.phase {
            Phase::Drawing(app, _) => Some(&mut app.editor),
            Phase::Waiting { app, .. } => Some(&mut app.editor),
            Phase::Changing => None,
        }
    }

    pub fn wake(&mut self, Wake(due, pass): Wake) {
        // A request from before the last pass has been served by it.
        if pass + 1 >= self.input.egui_ctx().cumulative_pass_nr() {
            self.wake_at(due);
        }
    }

    /// Asks for a frame if one is due, and otherwise tells when the next is.
    pub fn next_due(&mut self) -> Option<Instant> {
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.window.request_redraw();
        }
        self.due
    }

    /// Tells whether the window stays open.
    pub fn handle(&mut self, event: WindowEvent) -> Result<bool, ViewerError> {
        match event {
            WindowEvent::RedrawRequested if self.is_hidden() => {}
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested => match &mut self.phase {
                Phase::Drawing(app, _) if app.editor.has_unsaved_changes() => {
                    app.commands.push(Command::Quit);
                    self.window.set_minimized(false);
                    self.window.focus_window();
                    self.window.request_redraw();
                }
                Phase::Waiting { cause, .. } => return Err(cause.clone().into()),
                _ => return Ok(false),
            },
            event => {
                if let WindowEvent::Occluded(is_covered) = event {
                    self.is_covered = is_covered;
                }
                if self.input.on_window_event(&self.window, &event).repaint {
                    self.window.request_redraw();
                }
            }
        }
        Ok(true)
    }

    fn wake_at(&mut self, due: Instant) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_covered || size.width == 0 || size.height == 0
    }

    fn redraw(&mut self) -> Result<bool, ViewerError> {
        self.due = None;
        let Phase::Drawing(app, screen) = &mut self.phase else { return self.recover().map(|()| true) };
        let context = self.input.egui_ctx().clone();
        let output = input::run(&context, self.input.take_egui_input(&self.window), app);
        self.input.handle_platform_output(&self.window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        let controls = Controls {
            primitives,
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        };
        let was_missed = screen.gpu.clone().guard(|| screen.present(app, controls)).unwrap_or(true);

        let title = app.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        match app.ending.take() {
            Some(Ending::Failed(error)) => return Err(ViewerError::Start(error)),
            Some(Ending::Quit) => return Ok(false),
            None => {}
        }
        if let Err(cause) = screen.gpu.check() {
            let is_relapse = self.last_failure.is_some_and(|when| when.elapsed() < RELAPSE);
            if is_relapse && app.live.volume().is_none() && app.loader.job().is_none() {
                return Err(cause.into());
            }
            self.release_device(cause, is_relapse);
        } else if was_missed {
            self.wake_at(Instant::now() + RETRY);
        }
        Ok(true)
    }

    fn release_device(&mut self, cause: GpuError, is_relapse: bool) {
        if let Phase::Drawing(app, _screen) = std::mem::replace(&mut self.phase, Phase::Changing) {
            // The app is back in its place before anything of the device is dropped, which may panic.
            let (app, _live) = app.exchange_device(());
            self.phase = Phase::Waiting { app: app.into(), cause, is_relapse };
        }
        self.last_failure = Some(Instant::now());
        self.wake_at(Instant::now() + RETRY);
    }

    /// Tries for another device. The document never left the CPU, so no edit is lost.
    fn recover(&mut self) -> Result<(), ViewerError> {
        self.wake_at(Instant::now() + RETRY);
        let renewed =
            Screen::new(self.window.clone()).and_then(|screen| Ok((Live::new(screen.gpu.clone())?, screen)));
        let Ok((live, mut screen)) = renewed else {
            let is_late = self.last_failure.is_some_and(|when| when.elapsed() > RECOVERY);
            return match &self.phase {
                Phase::Waiting { cause, .. } if is_late => Err(cause.clone().into()),
                _ => Ok(()),
            };
        };
        screen.compositor.restore_fonts(self.input.egui_ctx());
        if let Phase::Waiting { app, cause, is_relapse } = std::mem::replace(&mut self.phase, Phase::Changing)
        {
            let (mut app, ()) = app.exchange_device(live);
            if !is_relapse {
                app.loader.forget_volume();
            }
            let title = "The graphics device was restarted; your edits are kept";
            app.notices.post(Kind::Note, title, vec![cause.to_string()]);
            self.phase = Phase::Drawing(app.into(), screen.into());
        }
        Ok(())
    }
}
