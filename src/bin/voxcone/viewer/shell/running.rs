//! The running app: its frames, and what becomes of it when its device is lost.

use std::{sync::Arc, time::Duration};

use voxcone::gpu::GpuError;
use web_time::Instant;

use super::{
    compositor::Controls,
    error::ViewerError,
    fingers::Fingers,
    input,
    screen::{Canvas, Screen},
};
use crate::viewer::{
    app::{App, Ending},
    picture::Live,
    widgets::notices::Kind,
};

/// How long to wait before asking again for a surface or a device that was not ready.
pub const RETRY: Duration = Duration::from_millis(100);

/// How long a driver may take to come back after a reset.
const RECOVERY: Duration = Duration::from_secs(20);

/// A device that fails again this soon is not given the same work a third time.
const RELAPSE: Duration = Duration::from_secs(30);

pub struct Running {
    phase: Phase,
    fingers: Fingers,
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

/// What follows a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Another, when egui asks for it.
    Wait,
    /// Another after [`RETRY`], since this one was not shown.
    Retry,
    Quit,
}

impl Running {
    pub fn new(app: App, screen: Screen) -> Self {
        Self {
            phase: Phase::Drawing(app.into(), screen.into()),
            fingers: Fingers::default(),
            last_failure: None,
        }
    }

    /// The app, or why it has no device now.
    pub fn app(&mut self) -> Result<&mut App, ViewerError> {
        match &mut self.phase {
            Phase::Drawing(app, _) => Ok(app),
            Phase::Waiting { cause, .. } => Err(cause.clone().into()),
            Phase::Changing => Err(ViewerError::Panicked),
        }
    }

    /// It cannot go on. Gives the cause, with what has become of unsaved changes.
    pub fn rescue(&mut self, cause: ViewerError) -> ViewerError {
        match &mut self.phase {
            Phase::Drawing(app, _) => cause.after_rescuing(app),
            Phase::Waiting { app, .. } => cause.after_rescuing(app),
            Phase::Changing => cause,
        }
    }

    /// Runs and shows a frame, if there is a device.
    pub fn frame(
        &mut self,
        context: &egui::Context,
        mut input: egui::RawInput,
    ) -> Result<(Next, egui::PlatformOutput), ViewerError> {
        let Phase::Drawing(app, screen) = &mut self.phase else {
            return Ok((Next::Retry, Default::default()));
        };
        self.fingers.point(context, &mut input, app.panel_rect);
        let output = input::run(context, input, app);
        let controls = Controls {
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        };
        let was_missed = screen.gpu.clone().guard(|| screen.present(app, controls)).unwrap_or(true);
        let next = match (app.ending.take(), screen.gpu.check()) {
            (Some(Ending::Failed(error)), _) => return Err(ViewerError::Start(error)),
            (Some(Ending::Quit), _) => {
                app.recovery.close();
                Next::Quit
            }
            (None, Err(cause)) => {
                let is_relapse = self.last_failure.is_some_and(|when| when.elapsed() < RELAPSE);
                if is_relapse && app.live.volume().is_none() && app.loader.job().is_none() {
                    return Err(cause.into());
                }
                self.release_device(cause, is_relapse);
                Next::Retry
            }
            (None, Ok(())) if was_missed => Next::Retry,
            (None, Ok(())) => Next::Wait,
        };
        Ok((next, output.platform_output))
    }

    fn release_device(&mut self, cause: GpuError, is_relapse: bool) {
        if let Phase::Drawing(app, _screen) = std::mem::replace(&mut self.phase, Phase::Changing) {
            // The app is back in its place before anything of the device is dropped, which may panic.
            let (app, _live) = app.exchange_device(());
            self.phase = Phase::Waiting { app: app.into(), cause, is_relapse };
        }
        // Fingers that are lifted while there is no device would be down for ever.
        (self.last_failure, self.fingers) = (Some(Instant::now()), Fingers::default());
    }

    /// Tries for another device, if it has none. The document never left the CPU, so no edit is lost.
    pub async fn recover(
        &mut self,
        context: &egui::Context,
        canvas: Arc<dyn Canvas>,
    ) -> Result<(), ViewerError> {
        let Err(cause) = self.app() else { return Ok(()) };
        let renewed =
            Screen::new(canvas).await.and_then(|screen| Ok((Live::new(screen.gpu.clone())?, screen)));
        let Ok((live, mut screen)) = renewed else {
            let is_late = self.last_failure.is_some_and(|when| when.elapsed() > RECOVERY);
            return if is_late { Err(cause) } else { Ok(()) };
        };
        screen.compositor.restore_fonts(context);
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
