//! The open window: its events, and when it draws.

use std::{sync::Arc, time::Instant};

use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::Window,
};

use crate::viewer::{
    commands::Command,
    picture::Live,
    shell::{Canvas, Launch, Next, RETRY, Running, Screen, ViewerError},
    widgets::style,
};

const DEFAULT_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);

/// Below this, the tabs run into the menus and the panel leaves no room for the picture.
const LEAST_SIZE: LogicalSize<u32> = LogicalSize::new(640, 360);

/// A request for a frame, from any thread: when it is due, and the pass that asked.
pub struct Wake(Instant, u64);

pub struct OpenWindow {
    running: Running,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    is_covered: bool,
    due: Option<Instant>,
}

impl Canvas for Window {
    fn target(self: Arc<Self>) -> wgpu::SurfaceTarget<'static> {
        self.into()
    }

    fn size(&self) -> [u32; 2] {
        self.inner_size().into()
    }

    fn will_present(&self) {
        self.pre_present_notify();
    }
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
        let screen = pollster::block_on(Screen::new(window.clone()))?;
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
        Ok(Self { running: Running::new(app, screen), input, window, title, is_covered: false, due: None })
    }

    pub fn rescue(&mut self, cause: ViewerError) -> ViewerError {
        self.running.rescue(cause)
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
            WindowEvent::CloseRequested => {
                // What is being typed is an edit too, once the next frame has taken it.
                let is_typing = self.input.egui_ctx().text_edit_focused();
                let app = self.running.app()?;
                if !is_typing && !app.editor.has_unsaved_changes() {
                    app.recovery.close();
                    return Ok(false);
                }
                app.commands.push(Command::Quit);
                self.window.set_minimized(false);
                self.window.focus_window();
                self.window.request_redraw();
            }
            event => {
                if let WindowEvent::Occluded(is_covered) = event {
                    self.is_covered = is_covered;
                }
                let earlier = self.input.egui_input().events.len();
                if self.input.on_window_event(&self.window, &event).repaint {
                    self.window.request_redraw();
                }
                // egui follows a touch with the pointer's events, which `Fingers` makes when they are due.
                if matches!(event, WindowEvent::Touch(_)) {
                    self.input.egui_input_mut().events.truncate(earlier + 1);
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
        let context = self.input.egui_ctx().clone();
        pollster::block_on(self.running.recover(&context, self.window.clone()))?;
        let (next, output) = self.running.frame(&context, self.input.take_egui_input(&self.window))?;
        self.input.handle_platform_output(&self.window, output);
        if let Some(title) = self.running.app().ok().map(|app| app.title()).filter(|new| *new != self.title) {
            self.window.set_title(&title);
            self.title = title;
        }
        if next == Next::Retry {
            self.wake_at(Instant::now() + RETRY);
        }
        Ok(next != Next::Quit)
    }
}
