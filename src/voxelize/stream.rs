//! Keeps an octree in step with a changing scene and moving cameras, a frame's work at a time.

use std::{collections::VecDeque, sync::atomic::AtomicBool};

use rustc_hash::FxHashSet;

use super::{
    detail::Detail,
    index::CopyId,
    job::{Built, Job, Order},
    reuse::KeptLeaves,
    tasks::{self, Quota, Task},
    voxelizer::Voxelizer,
};
use crate::{
    octree::{Applied, Counts, Replacement, leaf_size},
    scene::{Bounds, Scene},
};

/// The fragments that are cut in a second for cameras at rest. Two cores do that in a third of it.
const FRAGMENTS_AT_REST: f64 = 1.5e6;
/// The same while one moves, when a slow frame would show.
const FRAGMENTS_IN_MOTION: f64 = 1.8e5;
/// A job has the work of at least this many seconds, since planning one has a cost of its own…
const SHORTEST_JOB: f64 = 1.0 / 60.0;
/// …and of at most this many, so that a slow frame does not make the next one slower.
const LONGEST_JOB: f64 = 1.0 / 30.0;
/// The surfels that enter the pools in one frame that does not wait: about 5 MB to upload.
const UPLOAD_SURFELS: u64 = 64 << 10;

/// What one frame allows.
pub struct Allowance<'a> {
    pub seconds: f64,
    /// Whether the frame waits for jobs. Then what it shows never depends on timing, and has every edit.
    pub waits: bool,
    /// Whether there is room for an octree of these counts.
    pub has_room: &'a dyn Fn(Counts) -> bool,
}

/// Whether the pools have room for more detail.
#[derive(Clone, Copy, Default, PartialEq)]
enum Room {
    #[default]
    Enough,
    /// Regions were turned away, and nothing has been joined since.
    None,
    /// Regions are being joined to make some.
    Making,
}

#[derive(Default)]
pub struct Stream {
    room: Room,
    /// A scene that no job has been given yet, the boxes of lattice space in which it is new, and the copies that are.
    scene: Option<Scene>,
    edited: Vec<Bounds>,
    changed: FxHashSet<CopyId>,
    /// Boxes whose regions may have missed an earlier edit.
    owed: Vec<Bounds>,
    kept: KeptLeaves,
    job: Option<Job>,
    /// Built, and waiting for a frame's upload budget.
    ready: VecDeque<(Task, Replacement)>,
    /// The detail that the octree was last found to have in full.
    reached: Option<Detail>,
}

impl Stream {
    /// Notes that `scene` differs from the last one in these `copies`, within these boxes of lattice space.
    pub fn edit(&mut self, scene: &Scene, boxes: &[Bounds], copies: &[CopyId]) {
        self.changed.extend(copies);
        self.scene = Some(scene.clone());
        self.edited.extend(boxes);
    }

    /// Whether the octree has all the edits and all the detail that are wanted.
    pub fn is_idle(&self, voxelizer: &Voxelizer) -> bool {
        self.is_free() && self.scene.is_none() && self.reached.as_ref() == Some(&voxelizer.detail)
    }

    fn is_free(&self) -> bool {
        self.job.is_none() && self.ready.is_empty()
    }

    /// Enters what has been built, and starts the next job. Gives the changes to the octree, in order.
    pub fn advance(&mut self, voxelizer: &mut Voxelizer, allowance: &Allowance) -> Vec<Applied> {
        let mut applied = Vec::new();
        if let Some(built) = self.job.as_mut().and_then(|job| job.finish(allowance.waits)) {
            self.job = None;
            self.receive(voxelizer, built);
        }
        applied.extend(self.upload(voxelizer, allowance));
        if allowance.waits && self.scene.is_some() {
            let built = self.order(voxelizer, None).carry_out(&AtomicBool::new(false));
            built.into_iter().for_each(|built| self.receive(voxelizer, built));
            applied.extend(self.upload(voxelizer, allowance));
        }
        if self.is_free() && !self.is_idle(voxelizer) {
            let is_moving = !voxelizer.speeds.are_zero();
            let rate = if is_moving { FRAGMENTS_IN_MOTION } else { FRAGMENTS_AT_REST };
            let fragments = (rate * allowance.seconds.clamp(SHORTEST_JOB, LONGEST_JOB)) as u64;
            let order = self.order(voxelizer, Some(Quota { fragments, is_one_level: is_moving }));
            self.job = (order.scene.is_some() || !order.tasks.is_empty()).then(|| Job::start(order));
        }
        applied
    }

    fn receive(&mut self, voxelizer: &mut Voxelizer, built: Built) {
        voxelizer.index = built.index;
        self.kept.take_back(built.reuse);
        self.ready.extend(built.replacements);
    }

    /// The edits so far, and this much `streaming` towards the detail that is wanted.
    fn order(
        &mut self,
        Voxelizer { octree, index, detail, .. }: &mut Voxelizer,
        streaming: Option<Quota>,
    ) -> Order {
        let owed = std::mem::take(&mut self.owed);
        let edited = [&std::mem::take(&mut self.edited)[..], &owed].concat();
        let root = octree.pages.root();
        octree.enclose(edited.iter().copied().fold(Bounds::EMPTY, Bounds::union), detail.base_lod());
        self.reached.take_if(|reached| reached != detail || root != octree.pages.root());
        let mut steps = Vec::new();
        if let Some(quota) = streaming.filter(|_| self.reached.is_none()) {
            steps = tasks::for_streaming(octree, detail, quota, self.room == Room::Enough);
            self.room = match (self.room, steps.is_empty()) {
                (Room::Enough, is_reached) => {
                    self.reached = is_reached.then(|| detail.clone());
                    Room::Enough
                }
                (_, false) => Room::Making,
                (Room::Making, true) => Room::Enough,
                // All that is there is wanted, so less has to be.
                (Room::None, true) => {
                    self.reached = (!detail.coarsen()).then(|| detail.clone());
                    Room::Making
                }
            };
        }
        let edits = tasks::for_edits(octree, &edited);
        let reuse = self.kept.lend(octree, &edits, std::mem::take(&mut self.changed));
        let certain: FxHashSet<_> =
            tasks::for_edits(octree, &owed).iter().chain(&steps).map(|task| task.key()).collect();
        let tasks = tasks::with_edits(octree, steps, edits);
        let suspects = tasks.iter().filter(|task| matches!(task, Task::Whole(key) if !certain.contains(key)));
        Order {
            levels: octree.levels,
            index: index.clone(),
            scene: self.scene.take(),
            detail: detail.clone(),
            suspects: suspects.map(|task| task.key()).collect(),
            tasks,
            reuse,
        }
    }

    /// Enters a frame's share of what is ready. Splits that have no room are dropped.
    fn upload(
        &mut self,
        Voxelizer { octree, index, .. }: &mut Voxelizer,
        allowance: &Allowance,
    ) -> Option<Applied> {
        let (mut surfels, mut batch) = (0, Vec::new());
        while let Some(next) = self.ready.pop_front_if(|_| allowance.waits || surfels < UPLOAD_SURFELS) {
            surfels += next.1.counts().surfels;
            batch.push(next);
        }
        let is_split = |(task, _): &(Task, _)| matches!(task, Task::Split(_));
        if batch.iter().any(is_split)
            && !(allowance.has_room)(octree.counts_with(batch.iter().map(|(_, new)| new)))
        {
            // Each may have stood in for an edit of its region.
            let inside = |key| octree.levels.region_bounds(key).padded(-0.5 * leaf_size(key.lod));
            self.owed.extend(batch.extract_if(.., |next| is_split(next)).map(|(task, _)| inside(task.key())));
            self.scene.get_or_insert_with(|| index.scene.clone());
            self.room = Room::None;
        }
        (!batch.is_empty()).then(|| octree.apply(batch.into_iter().map(|(_, new)| new).collect()))
    }
}
