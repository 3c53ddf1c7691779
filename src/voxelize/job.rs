//! Tasks that are carried out while frames go on.

use std::{
    ops::ControlFlow,
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    build::{Builder, Workspaces},
    detail::Detail,
    index::{Edit, SceneIndex},
    reuse::Reuse,
    tasks::Task,
};
use crate::octree::{Levels, RegionKey, Replacement};

/// Jobs have threads of their own: in the shared pool, a frame's parallel work would queue behind them.
static THREADS: LazyLock<Option<rayon::ThreadPool>> =
    LazyLock::new(|| rayon::ThreadPoolBuilder::new().thread_name(|n| format!("voxelize {n}")).build().ok());

/// What a job is given.
pub struct Order {
    pub levels: Levels,
    pub index: Arc<SceneIndex>,
    /// What the index lacks.
    pub edit: Option<Edit>,
    pub detail: Detail,
    pub tasks: Vec<Task>,
    /// The regions among the tasks that are there only because a changed copy's box touches them.
    pub suspects: Vec<RegionKey>,
    pub reuse: Reuse,
    pub workspaces: Arc<Workspaces>,
}

/// What it gives back.
pub struct Built {
    pub index: Arc<SceneIndex>,
    pub replacements: Vec<(Task, Replacement)>,
    /// The suspects that were left as they are.
    pub untouched: FxHashSet<RegionKey>,
    pub reuse: Reuse,
}

impl Order {
    /// `None` if it was cancelled.
    pub fn carry_out(mut self, is_cancelled: &AtomicBool) -> Option<Built> {
        let index = self.edit.map_or(self.index.clone(), |edit| Arc::new(self.index.updated(edit)));
        let is_untouched = |&key: &RegionKey| {
            let touches = |index: &SceneIndex| {
                index.touches_with(self.levels.region_bounds(key), |copy| self.reuse.is_changed(copy))
            };
            !touches(&index) && !touches(&self.index)
        };
        let untouched: FxHashSet<_> =
            self.suspects.into_par_iter().with_min_len(32).filter(is_untouched).collect();
        self.tasks.retain(|task| !untouched.contains(&task.key()));
        self.reuse.spare(&untouched);
        let watch = |_| {
            if is_cancelled.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let built = Builder {
            levels: self.levels,
            index: &index,
            detail: &self.detail,
            reuse: &self.reuse,
            workspaces: &self.workspaces,
        }
        .run(&self.tasks, watch)
        .ok()?;
        Some(Built {
            replacements: self.tasks.into_iter().zip(built).collect(),
            untouched,
            index,
            reuse: self.reuse,
        })
    }
}

/// Dropping it cancels the work.
pub struct Job {
    /// In a mutex only so that the job can be shared between threads.
    result: Mutex<mpsc::Receiver<Built>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Job {
    pub fn start(order: Order) -> Self {
        let ((sender, receiver), is_cancelled) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let job = Self { result: Mutex::new(receiver), is_cancelled: is_cancelled.clone() };
        let work =
            move || order.carry_out(&is_cancelled).into_iter().for_each(|built| _ = sender.send(built));
        match &*THREADS {
            Some(threads) => threads.spawn(work),
            // The platform has no threads.
            None => work(),
        }
        job
    }

    /// The result, if it is there or `waits` is set.
    pub fn finish(&mut self, waits: bool) -> Option<Built> {
        let result = self.result.get_mut().unwrap_or_else(PoisonError::into_inner);
        if waits { result.recv().ok() } else { result.try_recv().ok() }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
