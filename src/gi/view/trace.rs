//! Traces the cones of a lobe's squares: a batch at a time, and in each a kernel for every kind of cone.

use bytemuck::{Pod, Zeroable};

use super::targets::{Lobe, Targets};
use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, LazyKernel, Named},
    octree::Face,
};

/// The fixed cones of the classic mode.
const CLASSIC_CONES: u32 = 6;

/// [`Turn::bands`] for red, green and blue together.
const WHITE: u32 = 0b111;

/// See `shaders/lib/paths.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Turn {
    pub first_cone: u32,
    pub repeats: u32,
    pub repeat: u32,
    pub number: u32,
    pub bands: u32,
}

/// What a square's cones look for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source<'a> {
    /// All but the lights; with cones aimed at emitters as well, if there are any.
    Surroundings { has_emitters: bool },
    /// The same, from where the view leaves glass: along each of `Surfaces::refraction`.
    BeyondGlass { has_emitters: bool, rays: &'a [wgpu::TextureView] },
    /// The surroundings, by the textbook's cones.
    Classic,
    /// The lamps that have no shadow map.
    Lamps,
}

/// Where a kernel's cones start.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Screen,
    /// Where they were passed on.
    Onward,
    Glass,
}

pub struct TracePass {
    lobe: Lobe,
    /// For each [`Start`].
    lobes: [Vec<LazyKernel>; 3],
    emitters: [LazyKernel; 3],
    lamps: LazyKernel,
    classic: LazyKernel,
    average: LazyKernel,
    empty_queues: LazyKernel,
}

impl TracePass {
    pub fn new(lobe: Lobe) -> Self {
        let kernel = |(file, entry), start: Start| {
            let (is_onward, is_refracted) = ((start == Start::Onward).into(), (start == Start::Glass).into());
            let overrides =
                [("LOBE", f64::from(lobe as u8)), ("IS_ONWARD", is_onward), ("IS_REFRACTED", is_refracted)];
            LazyKernel::new(file, entry, &overrides)
        };
        let starts = [Start::Screen, Start::Onward, Start::Glass];
        let of_lobe = match lobe {
            Lobe::Diffuse => &[("gi/diffuse", "trace")][..],
            Lobe::Glossy => &[("gi/glossy", "trace"), ("gi/glossy", "light")],
        };
        Self {
            lobe,
            lobes: starts.map(|start| of_lobe.iter().map(|&entry| kernel(entry, start)).collect()),
            emitters: starts.map(|start| kernel(("gi/trace", "trace_emitters"), start)),
            lamps: kernel(("gi/trace", "trace_lamps"), Start::Screen),
            classic: kernel(("gi/trace", "trace_classic"), Start::Screen),
            empty_queues: kernel(("gi/average", "between_repeats"), Start::Screen),
            average: kernel(("gi/average", lobe.name()), Start::Screen),
        }
    }

    /// Each square's cones are traced `repeats` times, and their mean is written to `samples`.
    pub fn encode(
        &self,
        dispatcher: &mut Dispatcher,
        label: &'static str,
        targets: &Targets,
        (source, repeats): (Source, u32),
        samples: &wgpu::TextureView,
    ) {
        let repeats = if source == Source::Classic { CLASSIC_CONES } else { repeats };
        let list: Named = ("list", &targets.lists[self.lobe as usize]);
        let queues: [Named; 2] = [("next_queue", &targets.queues[1]), ("other_queue", &targets.queues[0])];
        for batch in 0..targets.batches {
            let (first_cone, listed) = (batch * targets.batch_cones, targets.batch_groups(self.lobe, batch));
            for repeat in 0..repeats {
                if repeat > 0 {
                    dispatcher.run(label, &self.empty_queues, &queues, Groups::Threads(1));
                }
                let turn = Turn { first_cone, repeats, repeat, number: 0, bands: WHITE };
                match source {
                    Source::Surroundings { has_emitters } => self.follow(
                        dispatcher,
                        label,
                        targets,
                        turn,
                        (Start::Screen, listed, &[]),
                        has_emitters,
                    ),
                    Source::BeyondGlass { has_emitters, rays } => {
                        for (band, ray) in rays.iter().enumerate() {
                            if band > 0 {
                                dispatcher.run(label, &self.empty_queues, &queues, Groups::Threads(1));
                            }
                            let turn =
                                Turn { bands: if rays.len() == 1 { WHITE } else { 1 << band }, ..turn };
                            let given: &[Named] = &[("refraction", ray)];
                            self.follow(
                                dispatcher,
                                label,
                                targets,
                                turn,
                                (Start::Glass, listed, given),
                                has_emitters,
                            );
                        }
                    }
                    Source::Classic | Source::Lamps => {
                        let kernel = if source == Source::Lamps { &self.lamps } else { &self.classic };
                        let turn = dispatcher.bindings.uniform(&turn);
                        dispatcher.run(label, kernel, &[list, ("turn", &turn)], listed);
                    }
                }
            }
            let turn = dispatcher.bindings.uniform(&Turn {
                first_cone,
                repeats,
                repeat: 0,
                number: 0,
                bands: WHITE,
            });
            let own = [list, ("turn", &turn), ("diffuse_samples", samples), ("glossy_samples", samples)];
            dispatcher.run(label, &self.average, &[&own[..], &queues].concat(), listed);
        }
    }

    /// Traces from the listed squares, and then from wherever the cones are passed on.
    fn follow(
        &self,
        dispatcher: &mut Dispatcher,
        label: &'static str,
        targets: &Targets,
        first: Turn,
        (start, listed, given): (Start, Groups, &[Named]),
        has_emitters: bool,
    ) {
        // What is very near passes a diffuse cone on once.
        let turns = if self.lobe == Lobe::Diffuse { 1 } else { Face::MAX_MIRRORS };
        for number in 0..=turns {
            let [queue, next_queue] = [number, number + 1].map(|turn| &targets.queues[turn as usize % 2]);
            let turn = dispatcher.bindings.uniform(&Turn { number, ..first });
            let list = &targets.lists[self.lobe as usize];
            let own: [Named; 4] =
                [("list", list), ("turn", &turn), ("queue", queue), ("next_queue", next_queue)];
            let own = [&own, given].concat();
            let (start, groups) =
                if number == 0 { (start, listed) } else { (Start::Onward, Groups::Indirect(queue, 4)) };
            if has_emitters {
                dispatcher.run(label, &self.emitters[start as usize], &own, groups);
            }
            self.lobes[start as usize].iter().for_each(|kernel| dispatcher.run(label, kernel, &own, groups));
        }
    }
}
