//! The window. `docs/viewer.md` is its manual.
//!
//! Controls change the document in the [`editor`], which derives the scene from it. [`live`] draws
//! that scene, and the [`compositor`] puts picture and controls on the [`screen`]. Only [`window`]
//! and [`screen`] know of winit, so tests drive the [`app`] without a display.

mod actions;
mod app;
mod bars;
mod chooser;
mod command;
mod compositor;
mod editor;
mod handles;
mod input;
mod job;
mod legend;
mod lens;
mod lines;
mod live;
mod loader;
mod navigation;
mod nodes;
mod notices;
mod panels;
mod pick;
mod probe;
mod screen;
mod sculptor;
mod style;
#[cfg(test)]
mod tests;
mod timeline;
mod viewport;
mod watch;
mod window;

use std::path::PathBuf;

use glam::UVec2;

use crate::{
    document::{Document, Opened},
    render::{GpuError, RenderError},
};
use app::App;
use live::Live;
pub use window::run;

/// On a software adapter, the picture starts with about as many pixels as this.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;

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
    Start(job::Failure),
    #[error("{cause}; your changes were saved in {}", path.display())]
    Rescued { cause: GpuError, path: PathBuf },
}

/// The picture's width over its height, in a window of this size.
pub fn picture_aspect(window: UVec2) -> f32 {
    let picture = app::picture_size(egui::vec2(window.x as f32, window.y as f32));
    picture.x / picture.y
}

/// What the window starts with.
pub struct Launch {
    pub opened: Opened,
    /// In pixels.
    pub size: Option<UVec2>,
    /// The picture's pixels across one of the window's.
    pub scale: Option<f32>,
    /// Takes the place of the document on a software adapter.
    pub for_software: Document,
    /// Prints a message where the program was started.
    pub note: fn(&str),
}

impl Launch {
    /// `window` is in pixels.
    fn start(mut self, live: Live, window: egui::Vec2, pixels_per_point: f32) -> App {
        let (is_software, adapter) = (live.gpu.is_software(), live.gpu.name());
        if is_software {
            self.opened.document = self.for_software;
        }
        let mut app = App::new(self.opened, live, window / pixels_per_point);
        let pixels = app.viewport.rect.area() * pixels_per_point.powi(2);
        let affordable = ((SOFTWARE_PIXELS / pixels).sqrt() * 20.0).floor() / 20.0;
        app.scale = self.scale.unwrap_or(if is_software { affordable.clamp(0.25, 1.0) } else { 1.0 });
        if is_software {
            let voxels = &app.editor.document().voxels;
            let reason = format!(
                "{adapter} renders in software, which is slow. The window starts with the {} preset, {}³ voxels \
                 and a picture scale of {:.0}%; the Cones and Cost tabs change them.",
                format!("{:?}", voxels.quality).to_lowercase(),
                voxels.resolution,
                app.scale * 100.0,
            );
            (self.note)(&reason);
            app.notices.post(notices::Kind::Note, "No GPU was found", vec![reason]);
        }
        app
    }
}
