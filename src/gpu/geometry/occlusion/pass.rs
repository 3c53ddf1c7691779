//! Tests a plan's boxes in both phases, and has its caller draw those that pass.

use super::{
    culling::{ARGUMENT_BYTES, Culling},
    plan::{CullPlan, PlannedDraw, TASK_INSTANCES, WHOLE_DRAW},
    viewport::Viewport,
};
use crate::gpu::{
    Binder, Groups, LazyKernel, Library, Named, Recorder,
    geometry::{
        draw::{DrawList, Indirect},
        layout::INSTANCE_BYTES,
        materials::Opacity,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Early,
    Late,
}

pub struct CullingPass {
    device: wgpu::Device,
    library: Library,
    /// For each [`Phase`].
    test: [LazyKernel; 2],
    compact: [LazyKernel; 2],
    base: LazyKernel,
    halve: LazyKernel,
}

impl CullingPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let constants = [("WHOLE_DRAW", WHOLE_DRAW), ("INSTANCE_WORDS", INSTANCE_BYTES as u32 / 4)];
        let [test, compact] = ["test", "compact"].map(|entry| {
            [0.0, 1.0].map(|phase| LazyKernel::new("geometry/culling", entry, &[("PHASE", phase)]))
        });
        let [base, halve] = ["base", "halve"].map(|entry| LazyKernel::new("geometry/pyramid", entry, &[]));
        let library = Library::default().with_integers(&constants);
        Self { device: device.clone(), library, test, compact, base, halve }
    }

    /// Calls `draw` for each phase, which must draw into `depth`. Gives the late phase's list, which has
    /// all the transparent draws that are not hidden. It is valid until `culling` is next used.
    pub fn encode<'a>(
        &self,
        recorder: &mut Recorder,
        binder: &mut Binder,
        (culling, plan): (&Culling, &CullPlan<'a>),
        (viewport, depth): (&Viewport, &wgpu::TextureView),
        mut draw: impl FnMut(&mut Recorder, &DrawList<'a>, Phase),
    ) -> DrawList<'a> {
        culling.upload(recorder.encoder, plan, viewport);
        let shared = culling.named();
        let mut run = |recorder: &mut Recorder, kernel: &LazyKernel, own: &[Named], groups| {
            let kernel = kernel.get(&self.device, &self.library);
            recorder.compute("culling", kernel, &[&binder.group(&kernel.program, &[own, &shared])], groups);
        };
        let lists = [Phase::Early, Phase::Late].map(|phase| {
            if phase == Phase::Late {
                let part = culling.pyramid.part_for(viewport.size);
                let mut source = (&self.base, "depth_image", depth);
                for (level, coarser) in (0..part.level_count).zip(&culling.pyramid.levels) {
                    let ((kernel, name, view), texels) = (source, Groups::Pixels(part.level_size(level)));
                    run(recorder, kernel, &[(name, view), ("coarser", coarser)], texels);
                    source = (&self.halve, "finer", coarser);
                }
            }
            let threads = Groups::Threads(plan.tasks.len() as u32 * TASK_INSTANCES);
            run(recorder, &self.test[phase as usize], &[], threads);
            if plan.candidates > 0 {
                run(recorder, &self.compact[phase as usize], &[], threads);
            }
            let list = survivors(culling, plan, phase);
            draw(recorder, &list, phase);
            list
        });
        let [_, late] = lists;
        late
    }
}

/// Draws of whatever the GPU lets pass in a phase.
fn survivors<'a>(culling: &Culling, plan: &CullPlan<'a>, phase: Phase) -> DrawList<'a> {
    let mut list = DrawList { appearances: plan.appearances, draws: Default::default() };
    for (PlannedDraw { opacity, draw, first_candidate }, index) in plan.draws.iter().zip(0..) {
        if phase == Phase::Early && *opacity == Opacity::Transparent {
            break;
        }
        // An indirect draw must start at instance 0, so the vertex buffer starts further on instead.
        let (instances, first) = match first_candidate {
            Some(first) => (&culling.survivors, *first),
            None => (&draw.block.buffer, draw.instances.start),
        };
        let mut draw = draw.clone();
        draw.indirect = Some(Indirect {
            arguments: (culling.arguments.clone(), (2 * index + phase as u64) * ARGUMENT_BYTES),
            instances: (instances.clone(), u64::from(first) * INSTANCE_BYTES),
        });
        list.draws[*opacity as usize].push(draw);
    }
    list
}

#[test]
fn rust_and_wgsl_have_one_layout() {
    use super::{plan::CullTask, viewport::CullView};
    use crate::gpu::testing::{assert_same_layout, gpu};

    let source = CullingPass::new(&gpu().device).library.source("geometry/culling");
    assert_same_layout!(
        source,
        CullTask { center, first_candidate, half_size, first_task, wanted, draw, output, passed }
    );
    assert_same_layout!(
        source,
        CullView {
            clip_from_offset,
            previous_clip_from_offset,
            origin,
            has_history,
            corner,
            size,
            task_counts,
            texel_side,
            top_level
        }
    );
}
