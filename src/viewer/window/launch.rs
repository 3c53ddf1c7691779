//! From the command line's choices to a running app.

use glam::UVec2;

use crate::{
    document::{Document, Opened},
    viewer::{
        app::{self, App},
        picture::Live,
        widgets::notices,
    },
};

/// On a software adapter, a frame starts with about as many samples as this.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;
/// Upsampling costs by the pixels that it makes, so past this scale the rest is only stretched.
const LEAST_SOFTWARE_SCALE: f32 = 0.5;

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
    /// Whether the picture's scale is to be kept even on a software adapter.
    pub is_scale_chosen: bool,
    /// Takes the place of the document on a software adapter.
    pub for_software: Document,
    /// Prints a message where the program was started.
    pub note: fn(&str),
}

impl Launch {
    /// `window` is in pixels.
    pub(super) fn start(mut self, live: Live, window: egui::Vec2, pixels_per_point: f32) -> App {
        let (is_software, adapter) = (live.gpu.is_software(), live.gpu.name());
        let mut picture_density = 1.0;
        if is_software && !self.is_scale_chosen {
            let pixels = app::picture_size(window / pixels_per_point) * pixels_per_point;
            let affordable = ((SOFTWARE_PIXELS / (pixels.x * pixels.y)).sqrt() * 20.0).floor() / 20.0;
            self.for_software.picture.scale = affordable.clamp(LEAST_SOFTWARE_SCALE, 1.0);
            picture_density = (affordable / LEAST_SOFTWARE_SCALE).clamp(0.25, 1.0);
        }
        if is_software {
            self.opened.document = self.for_software;
        }
        let mut app = App::new(self.opened, live, window / pixels_per_point);
        app.picture_density = picture_density;
        if is_software {
            let Document { voxels, picture, .. } = app.editor.document();
            let reason = format!(
                "{adapter} renders in software, which is slow. The window starts with the {} preset, {}³ voxels \
                 and a picture scale of {:.0}%; the Cones and Cost tabs change them.",
                format!("{:?}", voxels.quality).to_lowercase(),
                voxels.resolution,
                picture.scale * 100.0,
            );
            (self.note)(&reason);
            app.notices.post(notices::Kind::Note, "No GPU was found", vec![reason]);
        }
        app
    }
}
