//! The passes from a G-buffer to a view's bounced light, in the order that they run.

use std::{mem::offset_of, sync::OnceLock};

use glam::UVec2;

use super::{
    Surfaces,
    eye::EyePass,
    targets::{Tally, Targets},
};
use crate::{
    gi::{ConeMode, dispatch::Dispatcher, library},
    gpu::{Groups, Kernel, Library, Named, Program},
};

/// The denoiser's steps, as shares of the widest.
const DENOISE_STEPS: [f64; 3] = [1.0, 0.4, 0.16];

#[derive(Clone, Copy, PartialEq)]
enum Lobe {
    Diffuse,
    Glossy,
}

impl Lobe {
    fn pick<T>(self, diffuse: T, glossy: T) -> T {
        if self == Self::Diffuse { diffuse } else { glossy }
    }
}

fn kernel(
    device: &wgpu::Device,
    library: &Library,
    name: &'static str,
    entry: &str,
    overrides: &[(&str, f64)],
) -> Kernel {
    Kernel::of(device, Program::new(device, name, &library.source(name), &[entry], &[]), entry, overrides)
}

struct LobePasses {
    trace: Kernel,
    accumulate: Kernel,
    reduce: Kernel,
    denoise: [Kernel; DENOISE_STEPS.len()],
}

pub struct ViewPasses {
    guide: Kernel,
    subdivide: Kernel,
    lobes: [LobePasses; 2],
    resolve: Kernel,
    classic: OnceLock<Kernel>,
    inspect: OnceLock<Kernel>,
    eye: OnceLock<EyePass>,
}

/// One frame of one view.
pub struct Frame<'a> {
    pub device: &'a wgpu::Device,
    pub targets: &'a Targets,
    pub surfaces: Surfaces<'a>,
    pub size: UVec2,
    /// Which of each pair of textures is written.
    pub parity: usize,
    pub mode: ConeMode,
}

impl ViewPasses {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let kernel = |name, entry, overrides: &[(&str, f64)]| kernel(device, library, name, entry, overrides);
        Self {
            guide: kernel("gi/guide", "main", &[]),
            subdivide: kernel("gi/subdivide", "main", &[]),
            lobes: [Lobe::Diffuse, Lobe::Glossy].map(|lobe| {
                let lobe = ("LOBE", f64::from(lobe as u8));
                LobePasses {
                    trace: kernel("gi/trace", "main", &[lobe]),
                    accumulate: kernel("gi/accumulate", "main", &[lobe]),
                    reduce: kernel("gi/denoise", "reduce", &[lobe]),
                    denoise: DENOISE_STEPS.map(|step| kernel("gi/denoise", "main", &[lobe, ("STEP", step)])),
                }
            }),
            resolve: kernel("gi/resolve", "main", &[]),
            classic: OnceLock::new(),
            inspect: OnceLock::new(),
            eye: OnceLock::new(),
        }
    }

    pub fn eye(&self, device: &wgpu::Device) -> &EyePass {
        self.eye.get_or_init(|| EyePass::new(device, &library::library()))
    }

    pub fn inspect(&self, device: &wgpu::Device) -> &Kernel {
        self.inspect.get_or_init(|| kernel(device, &library::library(), "gi/inspect", "main", &[]))
    }

    pub fn encode(&self, dispatcher: &mut Dispatcher, frame: &Frame) {
        let (targets, pixels) = (frame.targets, Groups::Pixels(frame.size));
        let Surfaces { depth, normal, roughness } = frame.surfaces;
        let host: [Named; 4] = [
            ("depth_buffer", depth),
            ("normal_buffer", normal),
            ("roughness_buffer", roughness),
            ("next_guide", &targets.guide[frame.parity]),
        ];
        dispatcher.run("guide", &self.guide, &host, pixels);
        let squares: [Named; 3] = [
            ("next_tile_squares", &targets.tile_squares),
            ("diffuse_list", &targets.lobes[0].list),
            ("glossy_list", &targets.lobes[1].list),
        ];
        dispatcher.run("subdivide", &self.subdivide, &squares, Groups::Pixels(targets.tiles));
        let diffuse_blocks = self.encode_lobe(dispatcher, frame, Lobe::Diffuse);
        let glossy_blocks = self.encode_lobe(dispatcher, frame, Lobe::Glossy);
        let results: [Named; 7] = [
            ("diffuse_pixels", &targets.lobes[0].noisy),
            ("diffuse_blocks", diffuse_blocks),
            ("glossy_pixels", &targets.lobes[1].noisy),
            ("glossy_blocks", glossy_blocks),
            ("diffuse", &targets.diffuse),
            ("glossy", &targets.glossy),
            ("occlusion", &targets.occlusion),
        ];
        dispatcher.run("resolve", &self.resolve, &results, pixels);
    }

    /// Gives the lobe's denoised blocks. With no square on the screen, it dispatches nothing.
    fn encode_lobe<'a>(
        &self,
        dispatcher: &mut Dispatcher,
        frame: &Frame<'a>,
        lobe: Lobe,
    ) -> &'a wgpu::TextureView {
        let (targets, passes) = (frame.targets, &self.lobes[lobe as usize]);
        let own = &targets.lobes[lobe as usize];
        let groups = |field: usize| {
            Groups::Indirect(&targets.tallies, (lobe as usize * size_of::<Tally>() + field) as u64)
        };
        let [squares, pixels, blocks] =
            [offset_of!(Tally, trace), offset_of!(Tally, pixels), offset_of!(Tally, blocks)].map(groups);

        let classic = || kernel(frame.device, &library::library(), "gi/trace", "main", &[("CLASSIC", 1.0)]);
        let is_classic = lobe == Lobe::Diffuse && frame.mode == ConeMode::Classic;
        let trace = if is_classic { self.classic.get_or_init(classic) } else { &passes.trace };
        dispatcher.run(
            lobe.pick("diffuse cones", "glossy cones"),
            trace,
            &[("list", &own.list), ("next_samples", &own.samples)],
            squares,
        );

        let histories: [Named; 5] = [
            ("samples", &own.samples),
            ("previous_guide", &targets.guide[1 - frame.parity]),
            ("history", &own.history[1 - frame.parity]),
            ("next_history", &own.history[frame.parity]),
            ("next_noisy", &own.noisy),
        ];
        dispatcher.run(
            lobe.pick("diffuse history", "glossy history"),
            &passes.accumulate,
            &histories,
            pixels,
        );

        let (label, kernels) = (lobe.pick("diffuse denoise", "glossy denoise"), [&passes.reduce].into_iter());
        kernels.chain(&passes.denoise).zip(own.blocks.iter().cycle()).fold(
            &own.noisy,
            |from, (kernel, to)| {
                dispatcher.run(label, kernel, &[("noisy", from), ("next_noisy", to)], blocks);
                to
            },
        )
    }
}
