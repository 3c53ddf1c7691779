//! From a frame's samples to the picture: exposure, anti-aliasing and display.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    setup::Planner,
    surfaces::{DEPTH_IMAGE, GBuffer},
};
use crate::{
    gpu::graph::{Bindings, Groups, Handle, Image, ImageShape},
    render::{
        Layer,
        look::bloom_sizes,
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

    /// Sets the exposure and the focus, without the CPU waiting for them. With the `packed` surfaces, it finds the
    /// light's colour too.
    pub fn meter(&mut self, samples: Image, depth: Image, packed: Option<Image>) {
        let kernel = METER
            .kernel("meter")
            .with("FITS_GREATEST", self.setup.variant.layer == Layer::Depth)
            .with("METERS_WHITE", packed.is_some());
        self.graph
            .dispatch("exposure", kernel, Groups::threads(1))
            .with(&self.uniforms)
            .read("samples", samples)
            .read("depth_image", depth)
            .read("packed_image", packed)
            .write("next_exposure", Handle::Given("exposure"));
    }

    pub fn accumulate(&mut self, samples: Image, surfaces: &GBuffer) -> Mean {
        let (reuse, size) = (self.setup.reuse, self.setup.frame.output_size);
        let image = self.graph.output(MEAN_IMAGE, output_shapes(size)[0]);
        let next = self.graph.image(ImageShape::new(size, TextureFormat::Rgba32Uint));
        let kernel = MEAN
            .kernel("accumulate")
            .with("REUSE", reuse as u32)
            .with("HAS_PAPER", self.setup.variant.has_paper)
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

    /// Shows this frame's `mean`, or with none, the one that there is. `samples` and `depth` are the last frame's.
    pub fn display(&mut self, mean: Option<Mean>, [samples, depth]: [Image; 2]) {
        let (variant, size) = (self.setup.variant, self.setup.frame.output_size);
        let (finished, mut bindings) =
            (mean.map_or(Handle::Given(MEAN_IMAGE), |mean| mean.image.into()), Bindings::default());
        let mut keeping = mean.map(|Mean { image, next }| {
            let mut keeping = Bindings::default();
            keeping.read("next_mean", next).write("mean", image);
            keeping
        });
        // A lens reads other pixels than its own, so the mean has to be whole before it.
        if let Some(keeping) = keeping.take_if(|_| variant.is_defocused || variant.has_bloom) {
            let pass = self.graph.dispatch("display", DISPLAY.kernel("keep"), Groups::pixels(size));
            pass.with(&self.uniforms).with(&keeping);
        }
        let mut kernel =
            DISPLAY.kernel(if keeping.is_some() { "keep_and_display" } else { "display_finished" });
        bindings.read("samples", samples);
        if let Some(keeping) = &keeping {
            bindings.with(keeping);
        } else {
            bindings.read("finished_mean", finished).read("depth_image", depth);
            let defocused = variant.is_defocused.then(|| self.defocus(&bindings));
            let glow = variant.has_bloom.then(|| self.bloom(finished));
            let glow_size = self.graph.uniform(&bloom_sizes(size)[0]);
            bindings.read("defocused", defocused).read("glow", glow).read("glow_size", glow_size);
            kernel = kernel.with("IS_DEFOCUSED", variant.is_defocused).with("HAS_BLOOM", variant.has_bloom);
        }
        let squares = variant.shows_squares.then(|| self.setup.solid.inspect(self.graph, None));
        let display = self.graph.output(DISPLAY_IMAGE, output_shapes(size)[1]);
        let kernel = kernel
            .with("CODING", Coding::of(variant.layer) as u32)
            .with("HAS_PAPER", variant.has_paper)
            .with("HAS_SQUARES", squares.is_some());
        self.graph
            .dispatch("display", kernel, Groups::pixels(size))
            .with(&self.uniforms)
            .with(&bindings)
            .read("squares_image", squares)
            .write("next_display", display);
    }
}
