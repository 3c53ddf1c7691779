//! The window and its events. It draws only when something asks for a frame.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Window, WindowId},
};

use super::{compositor::Controls, error::ViewerError, input, launch::Launch, screen::Screen};
use crate::{
    gpu::GpuError,
    viewer::{
        app::{App, Ending},
        commands::Command,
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
struct Wake(Instant, u64);

pub fn run(launch: Launch) -> Result<(), ViewerError> {
    let event_loop = EventLoop::with_user_event().build().map_err(|_| ViewerError::NoDisplay)?;
    let mut shell =
        Shell { launch: Some(launch), proxy: event_loop.create_proxy(), open: None, outcome: Ok(()) };
    event_loop.run_app(&mut shell).map_err(|error| ViewerError::Window(error.to_string()))?;
    shell.outcome
}

struct Shell {
    launch: Option<Launch>,
    proxy: EventLoopProxy<Wake>,
    open: Option<OpenWindow>,
    outcome: Result<(), ViewerError>,
}

struct OpenWindow {
    app: App,
    /// Absent while there is no device.
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    is_covered: bool,
    due: Option<Instant>,
    /// The device's last failure, and whether it followed closely on another.
    failure: Option<(Instant, GpuError, bool)>,
}

impl OpenWindow {
    fn new(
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
        let app =
            launch.start(Live::new(screen.gpu.clone())?, egui::vec2(pixels.width, pixels.height), scale);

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
            app,
            screen: Some(screen),
            input,
            window,
            title,
            is_covered: false,
            due: None,
            failure: None,
        })
    }

    fn wake_at(&mut self, due: Instant) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_covered || size.width == 0 || size.height == 0
    }

    fn redraw(&mut self) -> Result<(), ViewerError> {
        self.due = None;
        let Some(screen) = &mut self.screen else { return self.recover() };
        let context = self.input.egui_ctx().clone();
        let output = input::run(&context, self.input.take_egui_input(&self.window), &mut self.app);
        self.input.handle_platform_output(&self.window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        let controls = Controls {
            primitives,
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        };
        let was_missed = screen.present(&mut self.app, controls);

        if let Err(error) = screen.gpu.check() {
            let is_relapse = self.failure.as_ref().is_some_and(|(when, ..)| when.elapsed() < RELAPSE);
            if is_relapse && self.app.live.volume().is_none() && self.app.loader.job().is_none() {
                return Err(self.give_up(error));
            }
            (self.screen, self.failure) = (None, Some((Instant::now(), error, is_relapse)));
        }
        if was_missed || self.screen.is_none() {
            self.wake_at(Instant::now() + RETRY);
        }
        let title = self.app.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// Tries for another device. The document never left the CPU, so no edit is lost.
    fn recover(&mut self) -> Result<(), ViewerError> {
        let Some((since, error, is_relapse)) = self.failure.clone() else { return Ok(()) };
        let renewed =
            Screen::new(self.window.clone()).and_then(|screen| Ok((Live::new(screen.gpu.clone())?, screen)));
        match renewed {
            Ok((live, mut screen)) => {
                screen.compositor.restore_fonts(self.input.egui_ctx());
                self.app.replace_device(live, !is_relapse);
                self.app.notices.post(
                    Kind::Note,
                    "The graphics device was restarted; your edits are kept",
                    vec![error.to_string()],
                );
                self.screen = Some(screen);
            }
            Err(_) if since.elapsed() > RECOVERY => return Err(self.give_up(error)),
            Err(_) => {}
        }
        self.wake_at(Instant::now() + RETRY);
        Ok(())
    }

    /// With no way to show a dialog, unsaved changes go to a file of their own.
    fn give_up(&mut self, cause: GpuError) -> ViewerError {
        if !self.app.editor.has_unsaved_changes() {
            return cause.into();
        }
        match self.app.editor.rescue() {
            Ok(path) => ViewerError::Rescued { cause, path },
            Err(error) => ViewerError::Window(format!("{cause}; {error}")),
        }
    }
}

impl Shell {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), ViewerError>) {
        (self.outcome, self.open) = (outcome, None);
        event_loop.exit();
    }
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| OpenWindow::new(event_loop, launch, self.proxy.clone())) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.end(event_loop, Err(error)),
            None => {}
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, Wake(due, pass): Wake) {
        // A request from before the last pass has been served by it.
        if let Some(open) =
            self.open.as_mut().filter(|open| pass + 1 >= open.input.egui_ctx().cumulative_pass_nr())
        {
            open.wake_at(due);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::RedrawRequested if open.is_hidden() => {}
            WindowEvent::RedrawRequested => match (open.redraw(), open.app.ending.take()) {
                (Err(error), _) => self.end(event_loop, Err(error)),
                (_, Some(Ending::Failed(error))) => self.end(event_loop, Err(ViewerError::Start(error))),
                (_, Some(Ending::Quit)) => self.end(event_loop, Ok(())),
                _ => {}
            },
            WindowEvent::CloseRequested if !open.app.editor.has_unsaved_changes() => {
                self.end(event_loop, Ok(()))
            }
            WindowEvent::CloseRequested => {
                open.app.commands.push(Command::Quit);
                open.window.set_minimized(false);
                open.window.focus_window();
                open.window.request_redraw();
            }
            event => {
                if let WindowEvent::Occluded(is_covered) = event {
                    open.is_covered = is_covered;
                }
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.window.request_redraw();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        if open.due.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        event_loop.set_control_flow(open.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
