//! The passes from a G-buffer to a view's bounced light, in the order that they run.

use super::{
    eye::EyePass,
    surfaces::Surfaces,
    targets::{IMPORTANCE_CELLS, IMPORTANCE_SIDE, Lobe, Signal, Targets},
    trace::{Source, TracePass},
};
use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, LazyKernel, Named},
};

/// The denoiser's steps, as shares of the widest.
const DENOISE_STEPS: [f64; 3] = [1.0, 0.4, 0.16];

struct LobePasses {
    lobe: Lobe,
    trace: TracePass,
    accumulate: LazyKernel,
    reduce: LazyKernel,
    denoise: [LazyKernel; DENOISE_STEPS.len()],
}

pub struct ViewPasses {
    guide: LazyKernel,
    subdivide: LazyKernel,
    dispatches: LazyKernel,
    diffuse: LobePasses,
    glossy: LobePasses,
    importance: LazyKernel,
    resolve: LazyKernel,
    resolve_lamps: LazyKernel,
    resolve_refracted: LazyKernel,
    pub(super) inspect: LazyKernel,
    pub(super) eye: EyePass,
}

/// One frame of one view.
pub struct Frame<'a> {
    pub targets: &'a Targets,
    pub surfaces: Surfaces<'a>,
    /// Which of each pair of textures is written.
    pub parity: usize,
    /// What diffuse and glossy cones look for.
    pub sources: [Source; 2],
    pub cone_count: u32,
    /// `screen` for the lamps' light, which changes for reasons of its own.
    pub lamp_screen: &'a wgpu::Buffer,
}

impl ViewPasses {
    pub fn new() -> Self {
        let kernel = |file| LazyKernel::new(file, "main", &[]);
        Self {
            guide: kernel("gi/guide"),
            subdivide: kernel("gi/subdivide"),
            dispatches: kernel("gi/dispatches"),
            diffuse: LobePasses::new(Lobe::Diffuse),
            glossy: LobePasses::new(Lobe::Glossy),
            importance: kernel("gi/importance"),
            resolve: kernel("gi/resolve"),
            resolve_lamps: LazyKernel::new("gi/resolve", "lamps", &[]),
            resolve_refracted: LazyKernel::new("gi/resolve", "refracted", &[]),
            inspect: kernel("gi/inspect"),
            eye: EyePass::new(),
        }
    }

    pub(super) fn encode(&self, dispatcher: &mut Dispatcher, frame: &Frame) {
        let (targets, pixels) = (frame.targets, Groups::Pixels(frame.targets.size));
        let Surfaces { depth, normal, roughness, motion, .. } = frame.surfaces;
        let host: [Named; 6] = [
            ("depth_buffer", depth),
            ("normal_buffer", normal),
            ("roughness_buffer", roughness),
            // Without motion vectors it is not read.
            ("motion", motion.unwrap_or(roughness)),
            ("previous_guide", &targets.guide[1 - frame.parity]),
            ("next_guide", &targets.guide[frame.parity]),
        ];
        dispatcher.run("guide", &self.guide, &host, pixels);

        dispatcher.recorder.encoder.clear_buffer(&targets.tallies, 0, None);
        let [diffuse_list, glossy_list] = &targets.lists;
        let squares: [Named; 3] = [
            ("next_tile_squares", &targets.tile_squares),
            ("diffuse_list", diffuse_list),
            ("glossy_list", glossy_list),
        ];
        // A workgroup has 2 × 2 tiles.
        dispatcher.run("subdivide", &self.subdivide, &squares, Groups::Pixels(4 * targets.tiles));
        dispatcher.run(
            "subdivide",
            &self.dispatches,
            &[("dispatches", &targets.dispatches)],
            Groups::Threads(1),
        );

        if let Some(lamps) = &targets.lamps {
            let labels = ["lamp cones", "lamp history", "lamp denoise"];
            let blocks = self.diffuse.encode(dispatcher, frame, labels, lamps, Source::Lamps);
            let own: [Named; 3] =
                [("diffuse_pixels", &lamps.noisy), ("diffuse_blocks", blocks), ("diffuse", &lamps.result)];
            dispatcher.run("lamp denoise", &self.resolve_lamps, &own, pixels);
        }
        if let (Some(signal), Source::Surroundings { has_emitters }) = (&targets.refracted, frame.sources[1])
        {
            let labels = ["refracted cones", "refracted history", "refracted denoise"];
            let blocks =
                self.glossy.encode(dispatcher, frame, labels, signal, Source::BeyondGlass { has_emitters });
            let own: [Named; 3] =
                [("glossy_pixels", &signal.noisy), ("glossy_blocks", blocks), ("glossy", &signal.result)];
            dispatcher.run("refracted denoise", &self.resolve_refracted, &own, pixels);
        }
        let labels = ["glossy cones", "glossy history", "glossy denoise"];
        let glossy_blocks = self.glossy.encode(dispatcher, frame, labels, &targets.glossy, frame.sources[1]);
        // Last, so that its samples are left to inspect.
        let labels = ["diffuse cones", "diffuse history", "diffuse denoise"];
        let diffuse_blocks =
            self.diffuse.encode(dispatcher, frame, labels, &targets.diffuse, frame.sources[0]);
        let rows = Groups::Threads(IMPORTANCE_CELLS * IMPORTANCE_SIDE);
        dispatcher.run("importance", &self.importance, &[("next_importance", &targets.importance)], rows);
        let results: [Named; 7] = [
            ("diffuse_pixels", &targets.diffuse.noisy),
            ("diffuse_blocks", diffuse_blocks),
            ("glossy_pixels", &targets.glossy.noisy),
            ("glossy_blocks", glossy_blocks),
            ("diffuse", &targets.diffuse.result),
            ("glossy", &targets.glossy.result),
            ("occlusion", &targets.occlusion),
        ];
        dispatcher.run("resolve", &self.resolve, &results, pixels);
    }
}

impl LobePasses {
    fn new(lobe: Lobe) -> Self {
        let of_lobe = ("LOBE", f64::from(lobe as u8));
        Self {
            lobe,
            trace: TracePass::new(lobe),
            accumulate: LazyKernel::new("gi/accumulate", "main", &[of_lobe]),
            reduce: LazyKernel::new("gi/denoise", "reduce", &[of_lobe]),
            denoise: DENOISE_STEPS
                .map(|step| LazyKernel::new("gi/denoise", "main", &[of_lobe, ("STEP", step)])),
        }
    }

    /// Gives the signal's denoised blocks.
    fn encode<'a>(
        &self,
        dispatcher: &mut Dispatcher,
        frame: &Frame,
        [cones, history, denoise]: [&'static str; 3],
        signal: &'a Signal,
        source: Source,
    ) -> &'a wgpu::TextureView {
        let (targets, parity) = (frame.targets, frame.parity);
        self.trace.encode(dispatcher, cones, targets, (source, frame.cone_count), &signal.samples);

        let mut histories: Vec<Named> = vec![
            ("samples", &signal.samples),
            ("previous_guide", &targets.guide[1 - parity]),
            ("history", &signal.history[1 - parity]),
            ("next_history", &signal.history[parity]),
            ("next_noisy", &signal.noisy),
        ];
        histories.extend((source == Source::Lamps).then_some(("screen", frame.lamp_screen as _)));
        dispatcher.run(history, &self.accumulate, &histories, targets.pixel_groups(self.lobe));

        let steps = std::iter::once(&self.reduce).chain(&self.denoise).zip(signal.blocks.iter().cycle());
        steps.fold(&signal.noisy, |from, (kernel, to)| {
            dispatcher.run(
                denoise,
                kernel,
                &[("noisy", from), ("next_noisy", to)],
                targets.block_groups(self.lobe),
            );
            to
        })
    }
}
