//! From the command line's choices to a running app.

use glam::UVec2;

use crate::{
    document::{Document, Opened},
    viewer::{
        app::{self, App},
        panels::cost::SCALES,
        picture::Live,
        widgets::notices,
    },
};

/// On a software adapter, the picture starts with about as many pixels as this.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;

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
    pub(super) fn start(mut self, live: Live, window: egui::Vec2, pixels_per_point: f32) -> App {
        let (is_software, adapter) = (live.gpu.is_software(), live.gpu.name());
        if is_software {
            self.opened.document = self.for_software;
        }
        let mut app = App::new(self.opened, live, window / pixels_per_point);
        let pixels = app.viewport.rect.area() * pixels_per_point.powi(2);
        let affordable = ((SOFTWARE_PIXELS / pixels).sqrt() * 20.0).floor() / 20.0;
        app.scale = self.scale.unwrap_or(if is_software {
            affordable.clamp(*SCALES.start(), *SCALES.end())
        } else {
            1.0
        });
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
