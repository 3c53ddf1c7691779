use std::path::PathBuf;

use voxcone::render::{GpuError, RenderError};

use crate::{
    platform,
    viewer::{app::App, job::Failure},
};

/// Why the window could not open, or had to close.
#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    #[error(
        "cannot open a window: found no display (on Linux, DISPLAY or WAYLAND_DISPLAY must name one); \
         `voxcone render -o picture.png` needs none"
    )]
    #[cfg(not(target_family = "wasm"))]
    NoDisplay,
    #[error("cannot show the window: {0}")]
    Window(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("{0}")]
    Start(Failure),
    #[error("the window was closed by the system")]
    #[cfg(not(target_family = "wasm"))]
    Terminated,
    #[error("the window stopped on an internal error")]
    Panicked,
    #[error("{cause}; your changes will be offered at the next start{}", place(path))]
    Rescued { cause: Box<Self>, path: PathBuf },
    #[error("{cause}; your latest changes are lost: {error}")]
    NotRescued { cause: Box<Self>, error: std::io::Error },
}

/// A page's copy is in no file that the visitor could open.
fn place(path: &std::path::Path) -> String {
    if platform::IS_BROWSER { String::new() } else { format!(", and are in {}", path.display()) }
}

impl ViewerError {
    /// With no way to ask, unsaved changes go to the recovery copy, and the message says so.
    pub(in crate::viewer) fn after_rescuing<Device>(self, app: &mut App<Device>) -> Self {
        if !app.editor.has_unsaved_changes() {
            app.recovery.close();
            return self;
        }
        match app.recovery.close_with_copy(&app.editor, &app.loader.allowed, matches!(self, Self::Panicked)) {
            Ok(path) => Self::Rescued { cause: self.into(), path },
            Err(error) => Self::NotRescued { cause: self.into(), error },
        }
    }
}
