//! The event loop, which draws only when something asks for a frame. However it ends, unless by the
//! user's own choice, the copy of unsaved edits is brought up to date first.

use std::panic::{self, AssertUnwindSafe};

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

use super::open::{OpenWindow, Wake};
use crate::viewer::shell::{Launch, ViewerError};

pub fn run(launch: Launch) -> Result<(), ViewerError> {
    let mut builder = EventLoop::with_user_event();
    // That menu's Quit ends the process without asking. Without it, Cmd+Q arrives as a key.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let event_loop = builder.build().map_err(|_| ViewerError::NoDisplay)?;
    let (note, proxy) = (launch.note, event_loop.create_proxy());
    let mut handler = Handler { launch: Some(launch), note, proxy, open: None, outcome: Ok(()) };
    match panic::catch_unwind(AssertUnwindSafe(|| event_loop.run_app(&mut handler))) {
        Ok(ran) => handler.outcome.and(ran.map_err(|error| ViewerError::Window(error.to_string()))),
        Err(_) => {
            let error = handler.rescue(ViewerError::Panicked);
            // What was in use when it panicked may panic again when it is dropped.
            std::mem::forget(handler.open);
            handler.outcome.and(Err(error))
        }
    }
}

struct Handler {
    launch: Option<Launch>,
    note: fn(&str),
    proxy: EventLoopProxy<Wake>,
    open: Option<OpenWindow>,
    outcome: Result<(), ViewerError>,
}

impl Handler {
    fn rescue(&mut self, cause: ViewerError) -> ViewerError {
        match &mut self.open {
            Some(open) => open.rescue(cause),
            None => cause,
        }
    }

    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), ViewerError>) {
        self.outcome = outcome.map_err(|cause| self.rescue(cause));
        self.open = None;
        event_loop.exit();
    }
}

impl ApplicationHandler<Wake> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.launch.take().map(|launch| OpenWindow::new(event_loop, launch, self.proxy.clone())) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.end(event_loop, Err(error)),
            None => {}
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        if let Some(open) = &mut self.open {
            open.wake(wake);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.open.as_mut().map(|open| open.handle(event)) {
            Some(Ok(false)) => self.end(event_loop, Ok(())),
            Some(Err(error)) => self.end(event_loop, Err(error)),
            Some(Ok(true)) | None => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let due = self.open.as_mut().and_then(OpenWindow::next_due);
        event_loop.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The window is still open only if the system is ending the loop: by the Dock's Quit, at logout,
    /// or with a Wayland compositor gone. On macOS, [`run`] then never returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if self.open.is_some() {
            let cause = self.rescue(ViewerError::Terminated);
            (self.note)(&cause.to_string());
            self.open = None;
        }
    }
}
