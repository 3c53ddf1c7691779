//! The passes from a G-buffer to a view's bounced light, in the order that they run.

use super::{
    eye::EyePass,
    surfaces::Surfaces,
    targets::{IMPORTANCE_CELLS, IMPORTANCE_SIDE, Lobe, Results, Signal, Targets},
    trace::{Source, TracePass},
};
use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, LazyKernel, Named},
};

/// The denoiser's steps, as shares of the widest. An odd number ends in the second of a signal's blocks.
const DENOISE_STEPS: [f64; 3] = [1.0, 0.4, 0.16];

struct LobePasses {
    lobe: Lobe,
    trace: TracePass,
    accumulate: LazyKernel,
    denoise: [LazyKernel; DENOISE_STEPS.len()],
}

pub struct ViewPasses {
    guide: LazyKernel,
    guide_packed: LazyKernel,
    subdivide: LazyKernel,
    dispatches: LazyKernel,
    diffuse: LobePasses,
    glossy: LobePasses,
    importance: LazyKernel,
    resolve: LazyKernel,
    pub(super) resolve_packed: LazyKernel,
    pub(super) resolve_occlusion: LazyKernel,
    resolve_lamps: LazyKernel,
    resolve_refracted: LazyKernel,
    pub(super) inspect: LazyKernel,
    pub(super) eye: EyePass,
}

/// One frame of one view.
pub struct Frame<'a> {
    pub targets: &'a Targets,
    pub surfaces: Surfaces<'a>,
    /// What diffuse and glossy cones look for.
    pub sources: [Source<'a>; 2],
    pub cone_count: u32,
    /// `screen` for the lamps' light, which changes for reasons of its own.
    pub lamp_screen: &'a wgpu::Buffer,
}

impl ViewPasses {
    pub fn new() -> Self {
        let kernel = |file| LazyKernel::new(file, "main", &[]);
        Self {
            guide: kernel("gi/guide"),
            guide_packed: LazyKernel::new("gi/guide", "main_packed", &[]),
            subdivide: kernel("gi/subdivide"),
            dispatches: kernel("gi/dispatches"),
            diffuse: LobePasses::new(Lobe::Diffuse),
            glossy: LobePasses::new(Lobe::Glossy),
            importance: kernel("gi/importance"),
            resolve: kernel("gi/resolve"),
            resolve_packed: LazyKernel::new("gi/resolve", "main_packed", &[]),
            resolve_occlusion: LazyKernel::new("gi/resolve", "occlusion_alone", &[]),
            resolve_lamps: LazyKernel::new("gi/resolve", "lamps", &[]),
            resolve_refracted: LazyKernel::new("gi/resolve", "refracted", &[]),
            inspect: kernel("gi/inspect"),
            eye: EyePass::new(),
        }
    }

    pub(super) fn encode(&self, dispatcher: &mut Dispatcher, frame: &Frame) {
        let (targets, pixels) = (frame.targets, Groups::Pixels(frame.targets.size));
        let Surfaces { depth, normal, roughness, motion, is_packed, .. } = frame.surfaces;
        let host: [Named; _] = [
            ("depth_buffer", depth),
            ("normal_buffer", normal),
            ("roughness_buffer", roughness),
            ("lobe_buffer", normal),
            // Without motion vectors it is not read.
            ("motion", motion.unwrap_or(&targets.importance)),
            ("previous_guide", &targets.guide.previous),
            ("next_guide", &targets.guide.latest),
        ];
        dispatcher.run("guide", if is_packed { &self.guide_packed } else { &self.guide }, &host, pixels);

        dispatcher.clear(&targets.tallies);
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
            self.diffuse.encode(dispatcher, frame, labels, lamps, Source::Lamps);
            let own: [Named; 3] = [
                ("diffuse_history", &lamps.history.latest),
                ("diffuse_blocks", &lamps.blocks[1]),
                ("diffuse", &lamps.result),
            ];
            dispatcher.run("lamp denoise", &self.resolve_lamps, &own, pixels);
        }
        if let (Some(signal), Source::Surroundings { has_emitters }) = (&targets.refracted, frame.sources[1])
        {
            let labels = ["refracted cones", "refracted history", "refracted denoise"];
            self.glossy.encode(
                dispatcher,
                frame,
                labels,
                signal,
                Source::BeyondGlass { has_emitters, rays: frame.surfaces.refraction },
            );
            let own: [Named; 3] = [
                ("glossy_history", &signal.history.latest),
                ("glossy_blocks", &signal.blocks[1]),
                ("glossy", &signal.result),
            ];
            dispatcher.run("refracted denoise", &self.resolve_refracted, &own, pixels);
        }
        let labels = ["glossy cones", "glossy history", "glossy denoise"];
        self.glossy.encode(dispatcher, frame, labels, &targets.glossy, frame.sources[1]);
        // Last, so that its samples are left to inspect.
        let labels = ["diffuse cones", "diffuse history", "diffuse denoise"];
        self.diffuse.encode(dispatcher, frame, labels, &targets.diffuse, frame.sources[0]);
        let rows = Groups::Threads(IMPORTANCE_CELLS * IMPORTANCE_SIDE);
        dispatcher.run("importance", &self.importance, &[("next_importance", &targets.importance)], rows);
        if targets.results == Results::Separate {
            resolve(dispatcher, &self.resolve, targets);
        }
    }
}

/// Writes the results that `kernel` has, from both lobes' histories and blocks.
pub(super) fn resolve(dispatcher: &mut Dispatcher, kernel: &LazyKernel, targets: &Targets) {
    let own: [Named; _] = [
        ("diffuse_history", &targets.diffuse.history.latest),
        ("diffuse_blocks", &targets.diffuse.blocks[1]),
        ("glossy_history", &targets.glossy.history.latest),
        ("glossy_blocks", &targets.glossy.blocks[1]),
        ("diffuse", &targets.diffuse.result),
        ("glossy", &targets.glossy.result),
        ("occlusion", &targets.occlusion),
        ("packed", &targets.narrow_spare),
    ];
    dispatcher.run("resolve", kernel, &own, Groups::Pixels(targets.size));
}

impl LobePasses {
    fn new(lobe: Lobe) -> Self {
        let of_lobe = ("LOBE", f64::from(lobe as u8));
        Self {
            lobe,
            trace: TracePass::new(lobe),
            accumulate: LazyKernel::new("gi/accumulate", lobe.name(), &[of_lobe]),
            denoise: DENOISE_STEPS
                .map(|step| LazyKernel::new("gi/denoise", "main", &[of_lobe, ("STEP", step)])),
        }
    }

    /// Leaves the signal's history and its denoised blocks.
    fn encode(
        &self,
        dispatcher: &mut Dispatcher,
        frame: &Frame,
        [cones, history, denoise]: [&'static str; 3],
        signal: &Signal,
        source: Source,
    ) {
        let (targets, mut blocks) = (frame.targets, signal.blocks.each_ref());
        self.trace.encode(dispatcher, cones, targets, (source, frame.cone_count), &signal.samples);

        let mut histories: Vec<Named> = vec![
            ("samples", &signal.samples),
            ("history", &signal.history.previous),
            ("next_diffuse", &signal.history.latest),
            ("next_glossy", &signal.history.latest),
            ("next_blocks", blocks[0]),
        ];
        histories.extend((source == Source::Lamps).then_some(("screen", frame.lamp_screen as _)));
        dispatcher.run(history, &self.accumulate, &histories, targets.pixel_groups(self.lobe));

        for kernel in &self.denoise {
            let own: [Named; 2] = [("noisy", blocks[0]), ("next_noisy", blocks[1])];
            dispatcher.run(denoise, kernel, &own, targets.block_groups(self.lobe));
            blocks.reverse();
        }
    }
}
