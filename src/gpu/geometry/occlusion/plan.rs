//! Turns a view's draws into boxes for the GPU to test, and the indirect draws that follow from them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::gpu::geometry::{
    aabb::Aabb,
    appearances::Appearances,
    draw::{Draw, DrawList},
    materials::Opacity,
};

/// Stands for a task's first candidate when one box decides for all the draw's instances.
pub(super) const WHOLE_DRAW: u32 = u32::MAX;
pub(super) const TASK_INSTANCES: u32 = u64::BITS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capacity {
    pub draws: u32,
    /// Instances that are tested one by one.
    pub candidates: u32,
}

/// `shaders/geometry/culling.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullTask {
    pub center: Vec3,
    pub first_candidate: u32,
    pub half_size: Vec3,
    pub first_task: u32,
    pub wanted: [u32; 2],
    pub draw: u32,
    pub output: u32,
    pub passed: [u32; 4],
}

pub(super) struct PlannedDraw<'a> {
    pub opacity: Opacity,
    pub draw: Draw<'a>,
    /// Where its instances lie among the candidates and the survivors, if they are tested one by one.
    pub first_candidate: Option<u32>,
}

pub struct CullPlan<'a> {
    pub(super) appearances: &'a Appearances,
    pub(super) draws: Vec<PlannedDraw<'a>>,
    pub(super) tasks: Vec<CullTask>,
    /// The tasks before those of transparent surfaces. Those are left to the late phase, whose list
    /// is then complete for the pass that blends them.
    pub(super) early_tasks: u32,
    pub(super) candidates: u32,
}

impl<'a> CullPlan<'a> {
    /// Instances past the limit are tested as whole draws. `None` if there are too many of those.
    pub fn new(list: &DrawList<'a>, limit: Capacity) -> Option<Self> {
        let (appearances, draws, tasks) = (list.appearances, Vec::new(), Vec::new());
        let mut plan = Self { appearances, draws, tasks, early_tasks: 0, candidates: 0 };
        for opacity in Opacity::ALL {
            plan.early_tasks = plan.tasks.len() as u32;
            for draws in alike(&list.draws[opacity as usize], opacity) {
                let slots = draws.iter().map(|draw| draw.instances.clone());
                let span = slots.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
                if span.len() > 1
                    && is_whole_part(draws[0])
                    && plan.candidates + span.len() as u32 <= limit.candidates
                {
                    plan.add_instances(opacity, &draws, span);
                } else {
                    draws.into_iter().for_each(|draw| plan.add_whole(opacity, draw));
                }
            }
        }
        (plan.draws.len() <= limit.draws as usize).then_some(plan)
    }

    fn task(&self, aabb: Aabb) -> CullTask {
        CullTask {
            center: aabb.center().into(),
            first_candidate: WHOLE_DRAW,
            half_size: aabb.half_size().into(),
            first_task: self.tasks.len() as u32,
            wanted: [1, 0],
            draw: self.draws.len() as u32,
            ..Zeroable::zeroed()
        }
    }

    fn add_whole(&mut self, opacity: Opacity, draw: &Draw<'a>) {
        self.tasks.push(CullTask { output: draw.instances.len() as u32, ..self.task(draw.aabb) });
        self.draws.push(PlannedDraw { opacity, draw: draw.clone(), first_candidate: None });
    }

    /// One draw for all of `draws`, whose instances lie within `span`.
    fn add_instances(&mut self, opacity: Opacity, draws: &[&Draw<'a>], span: Range<u32>) {
        let mut wanted = vec![0u64; span.len().div_ceil(TASK_INSTANCES as usize)];
        for index in draws.iter().flat_map(|draw| draw.instances.clone()).map(|slot| slot - span.start) {
            wanted[(index / TASK_INSTANCES) as usize] |= 1 << (index % TASK_INSTANCES);
        }
        let (first, common) = (self.candidates, self.task(draws[0].mesh.aabb));
        let groups = wanted.into_iter().zip((first..).step_by(TASK_INSTANCES as usize));
        self.tasks.extend(groups.filter(|&(bits, _)| bits != 0).map(|(bits, first_candidate)| CullTask {
            first_candidate,
            wanted: [bits as u32, (bits >> 32) as u32],
            output: first,
            ..common
        }));
        self.candidates += span.len() as u32;
        let mut draw = draws[0].clone();
        draw.instances = span;
        self.draws.push(PlannedDraw { opacity, draw, first_candidate: Some(first) });
    }
}

fn is_whole_part(draw: &Draw) -> bool {
    draw.indices == (0..draw.mesh.parts[draw.part].index_count())
}

/// Gathers the draws that differ only in their instances, where the first of them stood. Transparent
/// ones keep their order instead.
fn alike<'a, 'b>(draws: &'b [Draw<'a>], opacity: Opacity) -> Vec<Vec<&'b Draw<'a>>> {
    let (mut gathered, mut places) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for draw in draws {
        let mut place = gathered.len();
        if opacity != Opacity::Transparent && is_whole_part(draw) {
            place = *places
                .entry((std::ptr::from_ref(draw.block), draw.part, draw.is_mirrored()))
                .or_insert(place);
        }
        match gathered.get_mut(place) {
            Some(others) => others.push(draw),
            None => gathered.push(vec![draw]),
        }
    }
    gathered
}
