//! The first passes of a stratum: its guide, and the lists of squares that share their cones.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    constants::{Extent, LightAge},
    screen::Screen,
    tracing::{ConeFrame, Stratum, TILE},
};
use crate::{
    gi::library::library,
    gpu::graph::{Bindings, Buffer, Graph, Groups, Handle, Image, ImageShape, Shader},
};

const GUIDE: Shader = Shader::new("gi/guide", library);
const SUBDIVIDE: Shader = Shader::new("gi/subdivide", library);
const DISPATCHES: Shader = Shader::new("gi/dispatches", library);
const INSPECT: Shader = Shader::new("gi/inspect", library);

/// The surfaces that a stratum is traced from.
#[derive(Clone, Copy, Debug)]
pub enum GuideSource {
    /// Given under the stratum's [names](Stratum::host_names). Rays go through all of a clear one.
    Host { has_motion: bool },
    /// `lobes` is `Rg32Uint`: the normal as `pack_direction` gives it, and then a byte of roughness under a bit for
    /// whether the surface refracts. `motion` is `R32Uint`, with two half floats.
    Packed { depth: Image, lobes: Image, motion: Option<Image> },
}

/// Where rays can read the picture's own light: the solid surfaces' diffuse light, as RGBE in an image's first channel.
#[derive(Clone, Copy, Debug)]
pub enum ScreenLight {
    None,
    /// Of this stratum, as it was in its last frame.
    Previous(Image),
    /// Of this frame, with the guide of the solid stratum.
    Behind {
        light: Image,
        guide: Image,
    },
}

/// A stratum whose squares have been listed.
pub struct Squares {
    pub(super) frame: ConeFrame,
    pub(super) screen_light: ScreenLight,
    pub guide: Image,
    /// `screen`, `guide`, `tile_squares` and `tallies`.
    pub(super) common: Bindings,
    /// For diffuse or body light, and for glossy light.
    pub(super) lists: [Image; 2],
    dispatches: Buffer,
}

impl Stratum {
    /// Of a host's depth, normals, roughness and motion.
    pub(super) fn host_names(self) -> [&'static str; 4] {
        self.pick(
            ["solid depth", "solid normals", "solid roughness", "solid motion"],
            ["glass depth", "glass normals", "glass roughness", "glass motion"],
        )
    }

    pub(super) fn pick<T>(self, solid: T, clear: T) -> T {
        if self == Self::Solid { solid } else { clear }
    }
}

impl ConeFrame {
    pub(super) fn size(&self) -> UVec2 {
        self.screen.size
    }

    /// Enough to cover the image wherever their grid starts.
    fn tiles(&self) -> UVec2 {
        (self.size() + 2 * (TILE - 1)) / TILE
    }

    pub(super) fn guide_name(&self) -> (&'static str, ImageShape) {
        (self.stratum.pick("guide", "clear guide"), ImageShape::new(self.size(), TextureFormat::Rgba32Uint))
    }

    fn tiles_name(&self) -> (&'static str, ImageShape) {
        let name = self.stratum.pick("tile squares", "clear tile squares");
        (name, ImageShape::new(self.tiles(), TextureFormat::Rg32Uint))
    }

    pub fn list_squares(&self, graph: &mut Graph, source: GuideSource, screen_light: ScreenLight) -> Squares {
        let has_motion = matches!(
            source,
            GuideSource::Host { has_motion: true } | GuideSource::Packed { motion: Some(_), .. }
        );
        let age = match screen_light {
            ScreenLight::None => LightAge::None,
            ScreenLight::Previous(_) => LightAge::Previous,
            ScreenLight::Behind { .. } => LightAge::Current,
        };
        let screen = Screen { has_motion: has_motion.into(), light_age: age as u32, ..self.screen };
        let (frame, screen) = (Self { screen, ..*self }, graph.uniform(&screen));
        let label = |name| self.stratum.pick(name, "see-through");

        let (name, shape) = self.guide_name();
        let [previous_guide, guide] = graph.history(name, shape);
        let kernel = match source {
            GuideSource::Host { .. } => GUIDE.kernel("main").with("IS_GLASS", self.stratum == Stratum::Clear),
            GuideSource::Packed { .. } => GUIDE.kernel("main_packed"),
        };
        let pass = graph.dispatch(label("guide"), kernel, Groups::pixels(self.size()));
        pass.read("screen", screen).read("previous_guide", previous_guide).write("next_guide", guide);
        match source {
            GuideSource::Host { .. } => {
                let [depth, normal, roughness, motion] = self.stratum.host_names().map(Handle::Given);
                pass.read("depth_buffer", depth)
                    .read("normal_buffer", normal)
                    .read("roughness_buffer", roughness)
                    .read("motion", has_motion.then_some(motion))
            }
            GuideSource::Packed { depth, lobes, motion } => {
                pass.read("depth_buffer", depth).read("lobe_buffer", lobes).read("packed_motion", motion)
            }
        };

        // See `list_texel` in WGSL.
        let entries = self.tiles().element_product() * (16 + 4 + 1);
        let width = 1 << (self.size().x + 2 * (TILE - 1)).ilog2();
        let list_shape = ImageShape::new(UVec2::new(width, entries.div_ceil(width)), TextureFormat::R32Uint);
        let lists = [(); 2].map(|()| graph.image(list_shape));
        let (name, shape) = self.tiles_name();
        let tile_squares = graph.image(shape);
        graph.keep(name, tile_squares);
        let tallies = graph.upload("tallies", &[[0u32; 4]; 4]);
        // A workgroup has 2 × 2 tiles.
        graph
            .dispatch(label("subdivide"), SUBDIVIDE.kernel("main"), Groups::pixels(4 * self.tiles()))
            .read("screen", screen)
            .read("guide", guide)
            .write("next_tile_squares", tile_squares)
            .write("diffuse_list", lists[0])
            .write("glossy_list", lists[1])
            .write("next_tallies", tallies);

        let mut common = Bindings::default();
        common
            .read("screen", screen)
            .read("guide", guide)
            .read("tile_squares", tile_squares)
            .read("tallies", tallies);
        let dispatches =
            graph.buffer("dispatches", (lists.len() * Extent::ALL.len() * size_of::<[u32; 4]>()) as u64);
        graph
            .dispatch(label("subdivide"), DISPATCHES.kernel("main"), Groups::threads(1))
            .with(&common)
            .write("dispatches", dispatches);
        Squares { frame, screen_light, guide, common, lists, dispatches }
    }

    /// `R32Uint`, in this frame or any time until the next. Bits 0 to 7 hold the rule that ended the pixel's
    /// square, and bit 8 marks its top and left edge. With the `samples` of its diffuse cones, the upper half is
    /// their steps a pixel × 16.
    pub fn inspect(&self, graph: &mut Graph, samples: Option<Image>) -> Image {
        let [guide, tile_squares] =
            [self.guide_name(), self.tiles_name()].map(|(name, shape)| graph.kept(name, shape));
        let (screen, inspection) =
            (graph.uniform(&self.screen), graph.image(ImageShape::new(self.size(), TextureFormat::R32Uint)));
        graph
            .dispatch("inspect", INSPECT.kernel("main"), Groups::pixels(self.size()))
            .read("screen", screen)
            .read("guide", guide)
            .read("tile_squares", tile_squares)
            .read("samples", samples)
            .write("inspection", inspection);
        inspection
    }
}

impl Squares {
    pub(super) fn groups(&self, list: usize, extent: Extent) -> Groups {
        let number = list * Extent::ALL.len() + extent as usize;
        Groups::Indirect(self.dispatches, (number * size_of::<[u32; 4]>()) as u64)
    }
}
