//! Keeps an octree in step with a changing scene and moving cameras, a frame's work at a time.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::AtomicBool},
};

use rustc_hash::FxHashSet;

use super::{
    backlog::Backlog,
    build::Workspaces,
    detail::Detail,
    index::{CopyId, SceneIndex},
    job::{Built, Job, Order},
    lag::Lag,
    misfits::{Misfits, Quota},
    reuse::KeptLeaves,
    tasks::{self, Edits, Task},
    voxelizer::Voxelizer,
};
use crate::{
    octree::{Applied, Counts, Octree, Replacement, leaf_size},
    scene::{Bounds, Scene},
};

/// The fragments that are cut in a second for cameras at rest. One core does that in half of it.
const FRAGMENTS_AT_REST: f64 = 1.5e6;
/// The same while one moves, when a slow frame would show.
const FRAGMENTS_IN_MOTION: f64 = 1.8e5;
/// The same for things that change in every frame. A stream that does not wait has this for every two cores.
const FRAGMENTS_FOR_EDITS: f64 = 6.0e5;
/// Edits may save up the work of this many seconds…
const SAVED_SECONDS: f64 = 0.1;
/// …and owe that of this many, so the most urgent never waits longer.
const OWED_SECONDS: f64 = 0.2;
/// A copy is large if its regions are the work of more than this many frames.
const LARGE_COPY_FRAMES: f64 = 2.0;
/// A scene that has not changed for this many seconds is at rest, and not between two steps of a simulation.
const RESTING_SECONDS: f64 = 0.1;
/// While a camera moves, the whole octree is looked through for misfits once in this many seconds.
const SEARCH_SECONDS: f64 = 0.125;
/// A job has the work of at least this many seconds, since planning one has a cost of its own…
const SHORTEST_JOB: f64 = 1.0 / 60.0;
/// …and of at most this many, so that a slow frame does not make the next one slower.
const LONGEST_JOB: f64 = 1.0 / 30.0;
/// The surfels that enter the pools in one frame that does not wait: about 5 MB to upload.
const UPLOAD_SURFELS: u64 = 64 << 10;

/// What one frame allows.
pub struct Allowance<'a> {
    pub seconds: f64,
    /// Whether the frame waits for jobs. Then what it shows never depends on timing.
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
    Lacking,
    /// Regions are being joined to make some.
    Making,
}

#[derive(Default)]
pub struct Stream {
    room: Room,
    backlog: Backlog,
    /// The fragments that edits have cut beyond what they were given. They may go on while it is below their savings.
    debt: f64,
    /// The work of the last edit's largest copy, unless the scene has been still since.
    largest_copy: u64,
    /// Since the scene last changed, in the updates that have followed.
    still_seconds: f64,
    /// Boxes whose regions may have missed an earlier edit.
    owed: Vec<Bounds>,
    kept: KeptLeaves,
    misfits: Misfits,
    /// Until those are looked for again.
    seconds_to_search: f64,
    workspaces: Arc<Workspaces>,
    job: Option<Job>,
    /// The seconds of the frames that have passed over it, though they wait.
    passed_over: f64,
    /// The copies that the job changes.
    under_way: Vec<CopyId>,
    /// Built, and waiting for a frame's upload budget.
    ready: VecDeque<(Task, Replacement)>,
    /// The detail that the octree was last found to have in full.
    reached: Option<Detail>,
}

impl Stream {
    /// For an octree that has what `index` has.
    pub fn new(index: &SceneIndex) -> Self {
        let mut stream = Self::default();
        stream.edit(&index.scene, &index.waiting);
        stream
    }

    /// Notes that `scene` differs from the last one in these `copies`.
    pub fn edit(&mut self, scene: &Scene, copies: &[CopyId]) {
        self.backlog.note(scene, copies);
        self.still_seconds = 0.0;
    }

    /// Whether the octree has all the edits and all the detail that are wanted.
    pub fn is_idle(&self, voxelizer: &Voxelizer) -> bool {
        self.is_free() && !self.has_edits() && self.reached.as_ref() == Some(&voxelizer.detail)
    }

    /// The copies that the octree has in another place or shape.
    pub fn lags(&self, voxelizer: &Voxelizer) -> Vec<Lag> {
        self.backlog.lags(&self.under_way, &voxelizer.index)
    }

    fn has_edits(&self) -> bool {
        !(self.backlog.is_empty() && self.owed.is_empty())
    }

    fn is_free(&self) -> bool {
        self.job.is_none() && self.ready.is_empty()
    }

    /// Enters what has been built, and starts the next job. Gives the changes to the octree, in order.
    pub fn advance(&mut self, voxelizer: &mut Voxelizer, allowance: &Allowance) -> Vec<Applied> {
        let mut applied = Vec::new();
        // A large copy that keeps changing would stall each frame of its turn. So it goes with the cameras' job, which is
        // then given the longest time, at any frame rate.
        let has_large_copy = |stream: &Self| {
            let frame = FRAGMENTS_FOR_EDITS * allowance.seconds.max(SHORTEST_JOB);
            stream.largest_copy as f64 > LARGE_COPY_FRAMES * frame
        };
        let is_long = allowance.waits
            && has_large_copy(self)
            && !self.under_way.is_empty()
            && self.still_seconds == 0.0;
        if is_long && self.passed_over + 1.5 * allowance.seconds < LONGEST_JOB {
            self.passed_over += allowance.seconds;
        } else if let Some(built) = self.job.as_mut().and_then(|job| job.finish(allowance.waits)) {
            self.job = None;
            self.receive(voxelizer, built);
        }
        applied.extend(self.upload(voxelizer, allowance));
        let for_edits = self.pass_time(allowance);
        if self.still_seconds > RESTING_SECONDS && voxelizer.speeds.are_zero() && self.is_idle(voxelizer) {
            voxelizer.octree.pages.lengthen_skips();
        }
        let edits_at_once = allowance.waits && self.job.is_none() && !has_large_copy(self);
        if edits_at_once && self.has_edits() {
            let order = self.order(voxelizer, Some(for_edits), None);
            let built = order.and_then(|order| order.carry_out(&AtomicBool::new(false)));
            built.into_iter().for_each(|built| self.receive(voxelizer, built));
            applied.extend(self.upload(voxelizer, allowance));
        }
        if self.is_free() && !self.is_idle(voxelizer) {
            let is_moving = !voxelizer.speeds.are_zero();
            let rate = if is_moving { FRAGMENTS_IN_MOTION } else { FRAGMENTS_AT_REST };
            let seconds = allowance.seconds + std::mem::take(&mut self.passed_over);
            let fragments = (rate * seconds.clamp(SHORTEST_JOB, LONGEST_JOB)) as u64;
            self.seconds_to_search = if is_moving { self.seconds_to_search } else { 0.0 };
            let quota =
                Quota { fragments, joins_in_one_page: is_moving, may_split: self.room == Room::Enough };
            self.job =
                self.order(voxelizer, (!edits_at_once).then_some(for_edits), Some(quota)).map(Job::start);
        }
        applied
    }

    /// Gives the fragments that edits may cut in this frame.
    fn pass_time(&mut self, &Allowance { seconds, waits, .. }: &Allowance) -> f64 {
        let pairs_of_cores = if waits { 1.0 } else { (rayon::current_num_threads() as f64 / 2.0).max(1.0) };
        let rate = FRAGMENTS_FOR_EDITS * pairs_of_cores;
        let savings = rate * SAVED_SECONDS;
        self.debt = (self.debt.min(savings + rate * OWED_SECONDS) - rate * seconds.min(LONGEST_JOB)).max(0.0);
        // Once nothing changes any more, there is no reason to hold anything back.
        let is_still = self.still_seconds > if waits { 0.0 } else { RESTING_SECONDS };
        (self.still_seconds, self.seconds_to_search) =
            (self.still_seconds + seconds, self.seconds_to_search - seconds);
        self.largest_copy = if is_still { 0 } else { self.largest_copy };
        if is_still { f64::INFINITY } else { savings - self.debt }
    }

    fn receive(&mut self, voxelizer: &mut Voxelizer, built: Built) {
        voxelizer.index = built.index;
        self.under_way.clear();
        self.kept.take_back(built.reuse);
        let unspent =
            built.untouched.iter().map(|&key| tasks::edit_work(&voxelizer.octree, key, self.kept.has(key)));
        self.debt -= unspent.sum::<u64>() as f64;
        self.ready.extend(built.replacements);
    }

    /// Edits of about this many fragments, and this much `streaming` towards the detail that is wanted.
    fn order(
        &mut self,
        Voxelizer { octree, index, detail, speeds }: &mut Voxelizer,
        editing: Option<f64>,
        streaming: Option<Quota>,
    ) -> Option<Order> {
        let (root, mut edits, mut edited) = (octree.pages.root(), Edits::default(), Vec::new());
        let edit = editing.filter(|_| !self.backlog.is_empty()).map(|allowed| {
            let mut largest = None;
            let (edit, spent) =
                self.backlog.take(index, &Vec::from_iter(speeds.positions()), allowed, |bounds| {
                    edited.push(bounds);
                    let tasks = edits.add(octree, bounds).iter();
                    let work = tasks
                        .map(|task| tasks::edit_work(octree, task.key(), self.kept.has(task.key())))
                        .sum();
                    largest = largest.max(Some(work));
                    work
                });
            self.debt += spent as f64;
            // What is caught up with at rest says nothing of the next motion.
            self.largest_copy = largest.filter(|_| allowed.is_finite()).unwrap_or(self.largest_copy);
            edit
        });
        let mut edit = edit.filter(|edit| !edit.copies.is_empty());
        let owed = std::mem::take(&mut self.owed);
        octree.enclose(edited.iter().copied().fold(Bounds::EMPTY, Bounds::union), detail.base_lod());
        if root != octree.pages.root() {
            (edits, self.reached) = (Edits::default(), None);
            edited.iter().for_each(|&bounds| _ = edits.add(octree, bounds));
        }
        owed.iter().for_each(|&bounds| _ = edits.add(octree, bounds));
        self.reached.take_if(|reached| reached != detail);
        let streaming = streaming.filter(|_| self.reached.is_none());
        let steps = streaming.map_or_else(Vec::new, |quota| self.steps(octree, detail, quota));
        let edits = edits.finish(octree);
        if edit.is_none() && edits.is_empty() && steps.is_empty() {
            return None;
        }
        let changed = edit.as_mut().map(|edit| std::mem::take(&mut edit.copies));
        self.under_way = changed.iter().flatten().copied().collect();
        let reuse = self.kept.lend(&edits, changed.unwrap_or_default());
        let certain: FxHashSet<_> =
            tasks::for_edits(octree, &owed).iter().chain(&steps).map(|task| task.key()).collect();
        let tasks = tasks::with_edits(octree, steps, edits);
        let suspects = tasks.iter().filter(|task| matches!(task, Task::Whole(key) if !certain.contains(key)));
        Some(Order {
            levels: octree.levels,
            index: index.clone(),
            edit,
            detail: detail.clone(),
            suspects: suspects.map(|task| task.key()).collect(),
            tasks,
            reuse,
            workspaces: self.workspaces.clone(),
        })
    }

    /// The next steps towards the `detail` that is wanted, which gives way if there is no room for it.
    fn steps(&mut self, octree: &Octree, detail: &mut Detail, quota: Quota) -> Vec<Task> {
        if self.seconds_to_search > 0.0 && self.room == Room::Enough {
            return self.misfits.take(octree, detail, quota);
        }
        (self.misfits, self.seconds_to_search) = (Misfits::find(octree, detail), SEARCH_SECONDS);
        let steps = self.misfits.take(octree, detail, quota);
        self.room = match (self.room, steps.is_empty()) {
            (Room::Enough, is_reached) => {
                self.reached = is_reached.then(|| detail.clone());
                Room::Enough
            }
            (_, false) => Room::Making,
            (Room::Making, true) => Room::Enough,
            // All that is there is wanted, so less has to be.
            (Room::Lacking, true) => {
                self.reached = (!detail.coarsen()).then(|| detail.clone());
                Room::Making
            }
        };
        steps
    }

    /// Enters a frame's share of what is ready. Splits that have no room are dropped.
    fn upload(&mut self, Voxelizer { octree, .. }: &mut Voxelizer, allowance: &Allowance) -> Option<Applied> {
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
            self.room = Room::Lacking;
        }
        let applied =
            (!batch.is_empty()).then(|| octree.apply(batch.into_iter().map(|(_, new)| new).collect()));
        applied.inspect(|applied| self.kept.forget_replaced(applied))
    }
}
