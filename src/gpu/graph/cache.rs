//! Compiles each pipeline once, side by side with the others.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    pipelines::{Compiled, Pipeline},
    plan::Graph,
};

pub(super) type Slot = Arc<OnceLock<Compiled>>;

/// The pipelines of one device. Clones share them.
#[derive(Clone)]
pub struct Pipelines {
    device: wgpu::Device,
    slots: Arc<Mutex<FxHashMap<Pipeline, Slot>>>,
}

/// Pipelines that are being compiled on other threads.
#[derive(Debug)]
pub struct Compilation(Option<JoinHandle<()>>);

impl Compilation {
    pub fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), slots: Arc::default() }
    }

    /// Compiles what these graphs lack, on all cores.
    pub fn compile<'a>(&self, graphs: impl IntoIterator<Item = &'a Graph>) {
        compile_all(&self.device, self.missing(graphs));
    }

    /// The same without waiting. A browser has no threads for it, but compiles in a process of its own anyway.
    pub fn compile_in_background<'a>(&self, graphs: impl IntoIterator<Item = &'a Graph>) -> Compilation {
        let (device, missing) = (self.device.clone(), self.missing(graphs));
        let start = |missing| thread::Builder::new().spawn(move || compile_all(&device, missing)).ok();
        Compilation(Some(missing).filter(|missing| !missing.is_empty()).and_then(start))
    }

    fn missing<'a>(&self, graphs: impl IntoIterator<Item = &'a Graph>) -> Vec<(Pipeline, Slot)> {
        let slots = graphs.into_iter().flat_map(Graph::pipelines).filter_map(|pipeline| {
            Some(self.slot(&pipeline)).filter(|slot| slot.get().is_none()).map(|slot| (pipeline, slot))
        });
        FxHashMap::from_iter(slots).into_iter().collect()
    }

    pub(super) fn slot(&self, pipeline: &Pipeline) -> Slot {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.get(pipeline).cloned().unwrap_or_else(|| slots.entry(pipeline.clone()).or_default().clone())
    }

    /// How many have been compiled.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.slots.lock().unwrap().values().filter(|slot| slot.get().is_some()).count()
    }
}

fn compile_all(device: &wgpu::Device, missing: Vec<(Pipeline, Slot)>) {
    if !missing.is_empty() {
        let each = missing.into_par_iter().with_max_len(1);
        each.for_each(|(pipeline, slot)| _ = slot.get_or_init(|| pipeline.compile(device)));
    }
}
