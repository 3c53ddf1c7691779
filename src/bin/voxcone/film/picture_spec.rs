//! How pictures are to be made.

use glam::UVec2;
use voxcone::{
    gi::{Cones, VoxelSettings},
    render::{Exposure, Layer, RenderSettings},
    trace::Outlook,
};

use super::{layered::Format, sphere};
use crate::document::Document;

/// All that a picture is rendered with, except its scene and its camera.
#[derive(Clone, Debug)]
pub struct PictureSpec {
    pub size: UVec2,
    pub outlook: Outlook,
    pub voxels: VoxelSettings,
    pub cones: Cones,
    pub settings: RenderSettings,
    pub layers: Vec<Layer>,
    /// From a cold start; for the path tracer, samples a pixel.
    pub frames: u32,
    pub path_trace: bool,
    pub jpeg_quality: u8,
}

impl PictureSpec {
    /// It leaves out what a file of this format cannot hold. A panorama takes only the width of `size`.
    pub fn new(document: &Document, format: Format, size: UVec2, frames: u32) -> Self {
        let mut settings = document.picture.clone();
        settings.still_frames = settings.still_frames.max(frames).max(document.film.carry_frames);
        settings.transparent &= format.has_alpha();
        if format == Format::Exr {
            // Unlit materials undo the exposure, so this leaves them in their base colour.
            (settings.exposure, settings.compensation) = (Exposure::Fixed(1.0), 0.0);
            (settings.white_balance, settings.f_number, settings.bloom) = Default::default();
        }
        let (size, outlook) = if document.output.panorama {
            (UVec2::new(2, 1) * size.x.div_ceil(2), Outlook::AllAround)
        } else {
            (size, Outlook::Ahead)
        };
        let layers = Layer::ALL
            .iter()
            .copied()
            .filter(|layer| format == Format::Exr && document.output.layers.contains(layer));
        Self {
            size,
            outlook,
            voxels: document.voxels.clone(),
            cones: document.cones.clone(),
            settings,
            layers: layers.collect(),
            frames,
            path_trace: false,
            jpeg_quality: document.output.jpeg_quality as u8,
        }
    }

    /// The frames of a picture from a cold start, or the path tracer's rows.
    pub fn steps(&self) -> usize {
        let pictures = 1 + usize::from(self.settings.transparent) + self.layers.len();
        let views = if self.outlook == Outlook::AllAround { sphere::FACES } else { 1 };
        pictures * if self.path_trace { self.size.y as usize } else { views * self.frames as usize }
    }
}
