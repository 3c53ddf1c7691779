use std::path::{Path, PathBuf};

use crate::{
    io::SaveError,
    render::{GpuError, RenderError},
    viewer::{editing::Editor, job::Failure},
};

/// Why the window could not open, or had to close.
#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    #[error(
        "cannot open a window: found no display (on Linux, DISPLAY or WAYLAND_DISPLAY must name one); \
         `voxcone render -o picture.png` needs none"
    )]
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
    Terminated,
    #[error("the window stopped on an internal error")]
    Panicked,
    #[error("{cause}; your changes were saved in {}", path.display())]
    Rescued { cause: Box<Self>, path: PathBuf },
    #[error("{cause}; your changes are lost: {error}")]
    NotRescued { cause: Box<Self>, error: SaveError },
}

impl ViewerError {
    /// With no way to ask, unsaved changes go to a file of their own, and the message says where.
    pub fn after_rescuing(self, editor: &mut Editor, spare_folder: &Path) -> Self {
        if !editor.has_unsaved_changes() {
            return self;
        }
        match editor.rescue(spare_folder) {
            Ok(path) => Self::Rescued { cause: self.into(), path },
            Err(error) => Self::NotRescued { cause: self.into(), error },
        }
    }
}
