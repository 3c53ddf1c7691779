//! All that a frame's passes depend on, as plain data.

use bytemuck::Zeroable;
use glam::{Mat4, UVec2, Vec3};
use wgpu::TextureFormat;

use crate::{
    gi::{ConeFrame, ConeVariant, EyeFrame, Rays, Stratum},
    gpu::graph::{Bindings, Graph, Groups, Image, ImageShape, Kernel},
    raster::{Candidates, Traits, Viewport},
    render::{Layer, history::Reuse, look::Look, shaders::MIRRORS, staging::Stage, uniform::Frame},
};

/// What decides which pipelines a frame can need. None of it changes when a camera or an object moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variant {
    pub layer: Layer,
    pub traits: Traits,
    /// By [`Bin`](crate::raster::Bin), whether the scene has anything in it.
    pub bins: [bool; 4],
    pub cones: ConeVariant,
    pub lists_lights: bool,
    pub has_penumbras: bool,
    /// Whether sharp reflections are rays.
    pub casts_rays: bool,
    pub shows_squares: bool,
    pub has_paper: bool,
    pub meters_white: bool,
    pub is_defocused: bool,
    pub has_bloom: bool,
}

impl Variant {
    /// For a kernel that evaluates the materials of a stratum.
    pub(super) fn with_materials(&self, kernel: Kernel, stratum: Stratum) -> Kernel {
        let Traits { has_solid_extensions, has_clear_extensions, .. } = self.traits;
        let is_extended = if stratum == Stratum::Solid { has_solid_extensions } else { has_clear_extensions };
        self.traits.for_maps(kernel).with("EXTENDED", is_extended)
    }

    /// For one that lights them too.
    pub(super) fn with_lights(&self, kernel: Kernel, stratum: Stratum) -> Kernel {
        self.with_materials(kernel, stratum)
            .with("HAS_LAMPS", self.cones.has_lamps)
            .with("HAS_PENUMBRAS", self.has_penumbras)
            .with("LISTS_LIGHTS", self.lists_lights)
    }

    /// The kernel of mirrors and glass, whose rays may meet any material anywhere.
    pub(in crate::render) fn rays(&self, bindings: Bindings) -> Rays {
        let Traits { has_solid_extensions, has_clear_extensions, refracts, disperses, .. } = self.traits;
        let kernel = self
            .traits
            .for_maps(MIRRORS.kernel("main"))
            .with("EXTENDED", has_solid_extensions || has_clear_extensions)
            .with("HAS_PENUMBRAS", self.has_penumbras);
        Rays { kernel, bindings, refracts, disperses }
    }
}

#[derive(Clone)]
pub struct Setup {
    pub variant: Variant,
    pub frame: Frame,
    pub stage: Stage,
    pub look: Look,
    pub viewport: Viewport,
    pub candidates: Candidates,
    /// The geometry's.
    pub block_count: usize,
    pub reuse: Reuse,
    /// Whether this is the layer's first frame, so that neither its exposure nor its light is known yet.
    pub is_first: bool,
    /// Whether the last frame left the light of its solid surfaces.
    pub has_screen_light: bool,
    /// Whether the solid surfaces are kept for the spot meter.
    pub keeps_surfaces: bool,
    pub solid: ConeFrame,
    pub clear: ConeFrame,
    /// For the layer that shows the voxels.
    pub eye_cones: Option<EyeFrame>,
}

impl Setup {
    /// A frame of nothing, which is enough to tell what such frames allocate.
    pub fn blank(variant: Variant, [size, output_size]: [UVec2; 2]) -> Self {
        let [solid, clear] =
            [Stratum::Solid, Stratum::Clear].map(|stratum| ConeFrame::blank(stratum, variant.cones, size));
        Self {
            variant,
            frame: Frame { size, output_size, ..Frame::zeroed() },
            stage: Stage::zeroed(),
            look: Look::zeroed(),
            viewport: Viewport {
                origin: Vec3::ZERO,
                clip_from_offset: Mat4::IDENTITY,
                least_depth: 0.0,
                eye: None,
                corner: UVec2::ZERO,
                size,
            },
            candidates: Candidates::default(),
            block_count: 0,
            reuse: Reuse::Discarded,
            is_first: false,
            has_screen_light: true,
            keeps_surfaces: false,
            solid,
            clear,
            eye_cones: None,
        }
    }
}

/// A frame's graph while it is being planned.
pub(super) struct Planner<'a> {
    pub graph: &'a mut Graph,
    pub setup: &'a Setup,
    /// `frame`, `stage` and `look`.
    pub uniforms: Bindings,
}

impl<'a> Planner<'a> {
    pub fn new(graph: &'a mut Graph, setup: &'a Setup) -> Self {
        let mut uniforms = Bindings::default();
        uniforms.read("frame", graph.uniform(&setup.frame)).read("stage", graph.uniform(&setup.stage));
        uniforms.read("look", graph.uniform(&setup.look));
        Self { graph, setup, uniforms }
    }

    /// With a texel for each sample.
    pub fn shape(&self, format: TextureFormat) -> ImageShape {
        ImageShape::new(self.setup.frame.size, format)
    }

    pub fn image(&mut self, format: TextureFormat) -> Image {
        self.graph.image(self.shape(format))
    }

    /// A kernel with a thread for each sample.
    pub fn for_samples(&mut self, label: &'static str, kernel: Kernel) -> &mut Bindings {
        self.graph.dispatch(label, kernel, Groups::pixels(self.setup.frame.size)).with(&self.uniforms)
    }
}
