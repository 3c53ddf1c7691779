//! From what was opened to a running app.

use voxcone::{gi::Quality, io::AllowedFolders};

use crate::{
    document::{Document, Opened},
    viewer::{
        app::{self, App},
        picture::Live,
        widgets::notices,
    },
};

/// What a scene starts with on a software adapter, unless an option or a settings file says otherwise.
const SOFTWARE_QUALITY: Quality = Quality::Low;
const SOFTWARE_RESOLUTION: u32 = 128;
const SOFTWARE_STILL_FRAMES: u32 = 32;
/// What it starts with on a GPU.
const FRAME_RATE: u32 = 30;
/// On a software adapter, a frame starts with about as many samples as this.
const SOFTWARE_PIXELS: f32 = 640.0 * 360.0;
/// Upsampling costs by the pixels that it makes, so past this scale the rest is only stretched.
const LEAST_SOFTWARE_SCALE: f32 = 0.5;

/// The picture's width over its height, in a window of this size.
#[cfg(not(target_family = "wasm"))]
pub fn picture_aspect(window: glam::UVec2) -> f32 {
    let picture = app::picture_size(egui::vec2(window.x as f32, window.y as f32));
    picture.x / picture.y
}

/// What the window starts with.
pub struct Launch {
    pub opened: Opened,
    pub allowed: AllowedFolders,
    /// In pixels.
    #[cfg(not(target_family = "wasm"))]
    pub size: Option<glam::UVec2>,
    /// Whether the picture's scale is to be kept even on a software adapter.
    pub is_scale_chosen: bool,
    /// Takes the place of the document on a software adapter.
    pub for_software: Document,
    pub shows_controls: bool,
    /// Prints a message where the program was started.
    pub note: fn(&str),
}

impl Launch {
    pub fn new(mut opened: Opened, note: fn(&str)) -> Self {
        let mut for_software = opened.document.clone();
        if opened.file.is_none() {
            for_software.as_stopgap(|Document { voxels, cones, picture, .. }| {
                (voxels.quality, *cones) = (SOFTWARE_QUALITY, SOFTWARE_QUALITY.into());
                (voxels.resolution, picture.still_frames) = (SOFTWARE_RESOLUTION, SOFTWARE_STILL_FRAMES);
            });
            opened.document.window.frame_rate = Some(FRAME_RATE);
        }
        let is_scale_chosen = for_software.picture.scale < 1.0;
        Self {
            opened,
            allowed: AllowedFolders::default(),
            #[cfg(not(target_family = "wasm"))]
            size: None,
            is_scale_chosen,
            for_software,
            shows_controls: true,
            note,
        }
    }

    /// `window` is in pixels.
    pub(in crate::viewer) fn start(mut self, live: Live, window: egui::Vec2, pixels_per_point: f32) -> App {
        let (is_software, adapter) = (live.gpu.is_software(), live.gpu.name());
        let points = window / pixels_per_point;
        let picture = if self.shows_controls { app::picture_size(points) } else { points };
        let mut picture_density = 1.0;
        if is_software && !self.is_scale_chosen {
            let pixels = picture * pixels_per_point;
            let affordable = ((SOFTWARE_PIXELS / (pixels.x * pixels.y)).sqrt() * 20.0).floor() / 20.0;
            let scale = affordable.clamp(LEAST_SOFTWARE_SCALE, 1.0);
            self.for_software.as_stopgap(|document| document.picture.scale = scale);
            picture_density = (affordable / LEAST_SOFTWARE_SCALE).clamp(0.25, 1.0);
        }
        if is_software {
            self.opened.document = self.for_software;
        }
        let mut app = App::new(self.opened, live, picture);
        app.loader.allowed = self.allowed;
        (app.picture_density, app.shows_panel) = (picture_density, points.x >= app::NARROW);
        (app.shows_controls, app.viewport.shows_handles) = (self.shows_controls, self.shows_controls);
        app.start_recovery();
        if is_software {
            let Document { voxels, picture, .. } = app.editor.document();
            let reason = format!(
                "{adapter} renders in software, which is slow. The viewer starts with the {} preset, {}³ voxels \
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
