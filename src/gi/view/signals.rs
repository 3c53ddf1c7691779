//! The passes from a stratum's squares to its light. Each signal is traced, added to its history and denoised.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    constants::{DRIFT_CELL, Extent, IMPORTANCE_CELLS, IMPORTANCE_SIDE, SHARED_DRIFT_CELL},
    screen::Screen,
    squares::{ScreenLight, Squares},
    tracing::{ConeFrame, Stratum},
};
use crate::{
    gi::library::library,
    gpu::graph::{Bindings, Graph, Groups, Image, ImageShape, Kernel, Shader},
};

const DIFFUSE: Shader = Shader::new("gi/diffuse", library);
const GLOSSY: Shader = Shader::new("gi/glossy", library);
const LAMPS: Shader = Shader::new("gi/lamps", library);
const CLASSIC: Shader = Shader::new("gi/classic", library);
const IMPORTANCE: Shader = Shader::new("gi/importance", library);
const ACCUMULATE: Shader = Shader::new("gi/accumulate", library);
const DRIFT: Shader = Shader::new("gi/drift", library);
const DENOISE: Shader = Shader::new("gi/denoise", library);
const RESOLVE: Shader = Shader::new("gi/resolve", library);

/// The fixed cones of the classic mode.
const CLASSIC_CONES: u32 = 6;
/// A thread traces no more repeats than this in one dispatch, since drivers have watchdogs.
const REPEATS_AT_ONCE: u32 = 8;
/// The denoiser's steps, as shares of the widest. Reflections go without the first and the last.
const DENOISE_STEPS: [f32; 5] = [0.03, 0.072, 0.174, 0.417, 1.0];
/// The name that the diffuse light's drift is kept under.
const DRIFTS: &str = "drifts";
/// The side of the blocks that are denoised as one, when the screen is subdivided. See `block_side` in WGSL.
const BLOCK: u32 = 2;
/// Rays find nearly the same in each repeat, so they have no more than this.
const RAY_REPEATS: u32 = 2;

/// `shaders/lib/paths.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Portion {
    pub first_repeat: u32,
    pub end_repeat: u32,
    pub repeats: u32,
    pub adds: u32,
}

/// One kind of light.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Signal {
    Diffuse,
    Glossy,
    /// What a see-through surface shows besides its reflection: refracted light, or else diffuse.
    Body,
    /// The direct light of the lamps that have no shadow map.
    Lamps,
}

impl Signal {
    /// Whether it is kept as glossy light is: in half the bytes, with no gradient and no visibility.
    fn is_narrow(self) -> bool {
        matches!(self, Self::Glossy | Self::Body)
    }

    fn list(self) -> usize {
        usize::from(self == Self::Glossy)
    }

    fn specialize(self, kernel: Kernel) -> Kernel {
        kernel.with("IS_GLOSSY", self.is_narrow()).with("IS_BODY", self == Self::Body)
    }

    /// Of its cones, its history and its denoiser. The history is kept under its label.
    fn labels(self, stratum: Stratum) -> [&'static str; 3] {
        match (stratum, self) {
            (Stratum::Solid, Self::Glossy) => ["glossy cones", "glossy history", "glossy denoise"],
            (Stratum::Solid, Self::Lamps) => ["lamp cones", "lamp history", "lamp denoise"],
            (Stratum::Solid, _) => ["diffuse cones", "diffuse history", "diffuse denoise"],
            (Stratum::Clear, Self::Glossy) => ["clear cones", "reflection history", "clear denoise"],
            (Stratum::Clear, Self::Lamps) => ["clear cones", "clear lamp history", "clear denoise"],
            (Stratum::Clear, _) => ["clear cones", "body history", "clear denoise"],
        }
    }

    fn history_shape(self, size: UVec2) -> ImageShape {
        ImageShape::new(
            size,
            if self.is_narrow() { TextureFormat::Rg32Uint } else { TextureFormat::Rgba32Uint },
        )
    }
}

/// A renderer's kernel on `shaders/lib/paths.wgsl`, which finds what sharp lobes and bending glass show.
#[derive(Clone, Debug)]
pub struct Rays {
    pub kernel: Kernel,
    pub bindings: Bindings,
    /// Whether any glass bends or blurs the view.
    pub refracts: bool,
    /// Whether any bends each colour differently.
    pub disperses: bool,
}

/// A signal's history, and its denoised blocks.
#[derive(Clone, Copy)]
struct Filtered {
    history: Image,
    blocks: Image,
}

/// A stratum's light, before it is brought back to pixels.
pub struct Gathered<'a> {
    squares: &'a Squares,
    /// Diffuse or body light.
    first: Filtered,
    glossy: Filtered,
    /// What each square's diffuse or body cones found.
    pub samples: Image,
}

impl ConeFrame {
    /// Gives up the histories of a stratum that has nothing to trace.
    pub fn forget(&self, graph: &mut Graph) {
        let histories = [Signal::Body, Signal::Glossy, Signal::Lamps]
            .map(|signal| (signal.labels(self.stratum)[1], signal.history_shape(self.size())));
        histories
            .into_iter()
            .chain([self.guide_name()])
            .for_each(|(name, shape)| _ = graph.previous(name, shape));
    }
}

impl Squares {
    /// Traces the light of the lamps that have no shadow map, and writes it to `result` as floats.
    pub fn gather_lamps(&self, graph: &mut Graph, result: Image) {
        let samples = self.trace(graph, Signal::Lamps, None);
        let Filtered { history, blocks } = self.filter(graph, Signal::Lamps, samples);
        let label = Signal::Lamps.labels(self.frame.stratum)[2];
        graph
            .dispatch(label, RESOLVE.kernel("lamps"), Groups::pixels(self.frame.size()))
            .with(&self.common)
            .read("diffuse_history", history)
            .read("diffuse_blocks", blocks)
            .write("diffuse", result);
    }

    /// Traces all other light.
    pub fn gather(&self, graph: &mut Graph, rays: Option<&Rays>) -> Gathered<'_> {
        let mut gather = |signal| {
            let samples = self.trace(graph, signal, rays);
            (self.filter(graph, signal, samples), samples)
        };
        // The diffuse samples are made last, which frees the others' textures soonest.
        let (body, glossy) =
            ((self.frame.stratum == Stratum::Clear).then(|| gather(Signal::Body)), gather(Signal::Glossy).0);
        let (first, samples) = body.unwrap_or_else(|| gather(Signal::Diffuse));
        Gathered { squares: self, first, glossy, samples }
    }

    /// What every kernel on `shaders/lib/paths.wgsl` reads.
    fn path_bindings(&self, graph: &mut Graph, signal: Signal) -> Bindings {
        let mut bindings = self.common.clone();
        bindings.read("list", self.lists[signal.list()]).write("cone_count", graph.cone_counter());
        bindings
    }

    fn samples_image(&self, graph: &mut Graph) -> Image {
        graph.image(ImageShape::new(self.frame.size(), TextureFormat::Rg32Uint))
    }

    /// Gives the rays' part of each square's mean.
    fn cast(&self, graph: &mut Graph, signal: Signal, rays: &Rays) -> Image {
        let (light, guide) = match self.screen_light {
            ScreenLight::None => (None, self.guide),
            ScreenLight::Previous(light) => (Some(light), self.guide),
            ScreenLight::Behind { light, guide } => (Some(light), guide),
        };
        let (bindings, samples) = (self.path_bindings(graph, signal), self.samples_image(graph));
        let repeats = self.frame.variant.repeats.min(RAY_REPEATS);
        let portion = graph.uniform(&Portion { first_repeat: 0, end_repeat: repeats, repeats, adds: 0 });
        let kernel = signal
            .specialize(rays.kernel.clone())
            .with("DISPERSES", rays.disperses && signal == Signal::Body);
        let label = if signal == Signal::Body { "refracted rays" } else { "reflected rays" };
        graph
            .dispatch(label, kernel, self.groups(signal.list(), Extent::Cones))
            .with(&bindings)
            .with(&rays.bindings)
            .read("portion", portion)
            .read("screen_light", light)
            .read("screen_light_guide", guide)
            .write("next_samples", samples);
        samples
    }

    /// Gives each square's mean, at its first pixel.
    fn trace(&self, graph: &mut Graph, signal: Signal, rays: Option<&Rays>) -> Image {
        let ConeFrame { stratum, variant, .. } = self.frame;
        let rays = rays.filter(|rays| signal == Signal::Glossy || (signal == Signal::Body && rays.refracts));
        let mut earlier = rays.map(|rays| self.cast(graph, signal, rays));
        let mut bindings = self.path_bindings(graph, signal);
        let (mut repeats, mut importance) = (variant.repeats, None);
        let shader = match signal {
            Signal::Lamps => LAMPS,
            Signal::Diffuse if variant.is_classic => {
                repeats = CLASSIC_CONES;
                CLASSIC
            }
            Signal::Diffuse => {
                let bins = IMPORTANCE_SIDE.pow(2);
                let size = UVec2::new((bins + IMPORTANCE_SIDE) / 4, IMPORTANCE_CELLS);
                let maps = graph.kept("importance", ImageShape::new(size, TextureFormat::Rgba8Unorm));
                let findings =
                    graph.buffer("findings", u64::from(IMPORTANCE_CELLS * bins) * size_of::<u32>() as u64);
                bindings.read("importance", maps).write("findings", findings);
                importance = Some((maps, findings));
                DIFFUSE
            }
            Signal::Glossy | Signal::Body => GLOSSY,
        };
        let mut kernel = signal.specialize(shader.kernel("main"));
        if [DIFFUSE, GLOSSY].contains(&shader) {
            kernel = kernel.with("HAS_EMITTERS", variant.has_emitters);
        }
        if shader == GLOSSY {
            kernel = kernel.with("LEAVES_SHARP", rays.is_some());
        }
        let kernel = if shader == CLASSIC { kernel } else { variant.exactness.specialize(kernel) };

        let mut samples = self.samples_image(graph);
        for first_repeat in (0..repeats).step_by(REPEATS_AT_ONCE as usize) {
            if first_repeat > 0 {
                samples = self.samples_image(graph);
            }
            let end_repeat = repeats.min(first_repeat + REPEATS_AT_ONCE);
            let portion =
                graph.uniform(&Portion { first_repeat, end_repeat, repeats, adds: earlier.is_some().into() });
            graph
                .dispatch(
                    signal.labels(stratum)[0],
                    kernel.clone(),
                    self.groups(signal.list(), Extent::Cones),
                )
                .with(&bindings)
                .read("portion", portion)
                .read("earlier_samples", earlier.replace(samples))
                .write("next_samples", samples);
        }
        if let Some((maps, findings)) = importance {
            graph
                .dispatch(
                    "importance",
                    IMPORTANCE.kernel("main"),
                    Groups::threads(IMPORTANCE_CELLS * IMPORTANCE_SIDE),
                )
                .write("findings", findings)
                .write("next_importance", maps);
        }
        samples
    }

    /// How far the `history` has fallen behind. Reflections and glass have too few cones of their own to tell, and go
    /// by the diffuse light's latest.
    fn measure_drift(&self, graph: &mut Graph, signal: Signal, samples: Image, history: Image) -> Image {
        let side = if self.frame.is_subdivided() { SHARED_DRIFT_CELL } else { DRIFT_CELL };
        let cells = self.frame.size().map(|pixels| pixels.div_ceil(side));
        let shape = ImageShape::new(cells, TextureFormat::Rgba32Float);
        if signal.is_narrow() || self.frame.stratum == Stratum::Clear {
            return graph.previous(DRIFTS, shape);
        }
        let ([comparisons, drifts], label) =
            ([(); 2].map(|()| graph.image(shape)), signal.labels(Stratum::Solid)[1]);
        graph
            .dispatch(label, DRIFT.kernel("compare"), Groups::Direct(cells))
            .with(&self.common)
            .read("samples", samples)
            .read("history", history)
            .write("next_comparisons", comparisons);
        graph
            .dispatch(label, DRIFT.kernel("pool"), Groups::pixels(cells))
            .with(&self.common)
            .read("comparisons", comparisons)
            .write("next_drifts", drifts);
        if signal == Signal::Diffuse { graph.keep(DRIFTS, drifts) } else { drifts }
    }

    fn filter(&self, graph: &mut Graph, signal: Signal, samples: Image) -> Filtered {
        let (frame, size) = (&self.frame, self.frame.size());
        let [_, history_label, denoise_label] = signal.labels(frame.stratum);
        let side = if frame.is_subdivided() { BLOCK } else { 1 };
        let block_shape =
            ImageShape::new(size.map(|pixels| pixels.div_ceil(side)), TextureFormat::Rgba32Uint);
        let ([previous, history], mut blocks) =
            (graph.history(history_label, signal.history_shape(size)), graph.image(block_shape));
        let mut own = Bindings::default();
        own.read("drifts", self.measure_drift(graph, signal, samples, previous));
        if signal == Signal::Lamps {
            own.read(
                "screen",
                graph.uniform(&Screen { history_limit: frame.lamp_history_limit, ..frame.screen }),
            );
        }
        let kernel =
            signal.specialize(ACCUMULATE.kernel(if signal.is_narrow() { "glossy" } else { "diffuse" }));
        graph
            .dispatch(history_label, kernel, self.groups(signal.list(), Extent::Pixels))
            .with(&own)
            .with(&self.common)
            .read("samples", samples)
            .read("history", previous)
            .write(if signal.is_narrow() { "next_glossy" } else { "next_diffuse" }, history)
            .write("next_blocks", blocks);
        let left_out = usize::from(signal.is_narrow());
        for &step in &DENOISE_STEPS[left_out..DENOISE_STEPS.len() - left_out] {
            let (smoothed, step) = (graph.image(block_shape), graph.uniform(&step));
            graph
                .dispatch(
                    denoise_label,
                    signal.specialize(DENOISE.kernel("main")),
                    self.groups(signal.list(), Extent::Blocks),
                )
                .with(&self.common)
                .read("step_share", step)
                .read("noisy", std::mem::replace(&mut blocks, smoothed))
                .write("next_noisy", smoothed);
        }
        Filtered { history, blocks }
    }
}

impl Gathered<'_> {
    fn resolve<'g>(&self, graph: &'g mut Graph, entry: &'static str) -> &'g mut Bindings {
        let Squares { frame, common, .. } = self.squares;
        let kernel = RESOLVE.kernel(entry).with("IS_BODY", frame.stratum == Stratum::Clear);
        graph
            .dispatch(frame.stratum.pick("resolve", "clear denoise"), kernel, Groups::pixels(frame.size()))
            .with(common)
            .read("diffuse_history", self.first.history)
            .read("diffuse_blocks", self.first.blocks)
            .read("glossy_history", self.glossy.history)
            .read("glossy_blocks", self.glossy.blocks)
    }

    /// Writes what [`View`](super::View) promises.
    pub(super) fn resolve_floats(&self, graph: &mut Graph, [diffuse, glossy, occlusion]: [Image; 3]) {
        self.resolve(graph, "main")
            .write("diffuse", diffuse)
            .write("glossy", glossy)
            .write("occlusion", occlusion);
    }

    /// `Rg32Uint`: the diffuse or body light and the glossy light, as RGBE.
    pub fn resolve_packed(&self, graph: &mut Graph) -> Image {
        let packed = graph.image(ImageShape::new(self.squares.frame.size(), TextureFormat::Rg32Uint));
        self.resolve(graph, "main_packed").write("packed", packed);
        packed
    }

    /// As [`View::occlusion`](super::View::occlusion).
    pub fn resolve_occlusion(&self, graph: &mut Graph) -> Image {
        let occlusion = graph.image(ImageShape::new(self.squares.frame.size(), TextureFormat::R32Float));
        self.resolve(graph, "occlusion_alone").write("occlusion", occlusion);
        occlusion
    }
}
