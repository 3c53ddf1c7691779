//! From a frame's samples to the picture: exposure, anti-aliasing and display.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    setup::Planner,
    surfaces::{DEPTH_IMAGE, Surfaces},
};
use crate::{
    gpu::graph::{Groups, Handle, Image, ImageShape},
    render::{
        Layer,
        settings::Coding,
        shaders::{DISPLAY, MEAN, METER},
    },
};

/// The names that the renderer gives its two pictures under.
pub const MEAN_IMAGE: &str = "mean";
pub const DISPLAY_IMAGE: &str = "display";
const SAMPLES_IMAGE: &str = "samples";

/// Of the mean and the display.
pub fn output_shapes(size: UVec2) -> [ImageShape; 2] {
    [TextureFormat::Rgba32Float, TextureFormat::Rgba8Unorm].map(|format| ImageShape::new(size, format))
}

/// The mean as it was, and the next one: `Rgba32Uint`, with the bits of floats. A pass cannot read and write one
/// image, so the display pass copies it back.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    image: Image,
    next: Image,
}

impl Planner<'_> {
    /// The last frame's samples, and their depth.
    pub fn last_samples(&mut self) -> [Image; 2] {
        [(SAMPLES_IMAGE, TextureFormat::Rgba32Uint), (DEPTH_IMAGE, TextureFormat::Depth32Float)]
            .map(|(name, format)| self.graph.kept(name, self.shape(format)))
    }

    /// Sets the exposure, without the CPU waiting for it.
    pub fn meter(&mut self, samples: Image, depth: Image) {
        let kernel = METER.kernel("meter").with("FITS_GREATEST", self.setup.variant.layer == Layer::Depth);
        self.graph
            .dispatch("exposure", kernel, Groups::threads(1))
            .with(&self.uniforms)
            .read("samples", samples)
            .read("depth_image", depth)
            .write("next_exposure", Handle::Given("exposure"));
    }

    pub fn accumulate(&mut self, samples: Image, surfaces: &Surfaces) -> Mean {
        let (reuse, size) = (self.setup.reuse, self.setup.frame.output_size);
        let image = self.graph.output(MEAN_IMAGE, output_shapes(size)[0]);
        let next = self.graph.image(ImageShape::new(size, TextureFormat::Rgba32Uint));
        let kernel = MEAN
            .kernel("accumulate")
            .with("REUSE", reuse as u32)
            .with("UPSAMPLES", size != self.setup.frame.size);
        self.graph.keep(SAMPLES_IMAGE, samples);
        self.graph
            .dispatch("anti-aliasing", kernel, Groups::pixels(size))
            .with(&self.uniforms)
            .read("samples", samples)
            .read("depth_image", surfaces.depth)
            .read("motion_image", surfaces.motion)
            .read("previous_mean", image)
            .write("next_mean", next);
        Mean { image, next }
    }

    /// Shows this frame's `mean`, or with none, the one that there is.
    pub fn display(&mut self, mean: Option<Mean>) {
        let (variant, size) = (self.setup.variant, self.setup.frame.output_size);
        let squares = variant.shows_squares.then(|| self.setup.solid.inspect(self.graph, None));
        let display = self.graph.output(DISPLAY_IMAGE, output_shapes(size)[1]);
        let kernel = DISPLAY.kernel(if mean.is_some() { "keep_and_display" } else { "display_again" });
        let kernel =
            kernel.with("CODING", Coding::of(variant.layer) as u32).with("HAS_SQUARES", squares.is_some());
        let pass = self.graph.dispatch("display", kernel, Groups::pixels(size));
        pass.with(&self.uniforms).read("squares_image", squares).write("next_display", display);
        match mean {
            Some(Mean { image, next }) => pass.read("next_mean", next).write("mean", image),
            None => pass.read("finished_mean", Handle::Given(MEAN_IMAGE)),
        };
    }
}
