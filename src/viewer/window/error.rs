use std::path::PathBuf;

use crate::{
    render::{GpuError, RenderError},
    viewer::job::Failure,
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
    #[error("{cause}; your changes were saved in {}", path.display())]
    Rescued { cause: GpuError, path: PathBuf },
}
