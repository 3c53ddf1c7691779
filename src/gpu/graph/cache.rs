//! Compiles each pipeline once, side by side with the others.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    pipelines::{Compiled, Pipeline},
    plan::Graph,
};

/// It is empty until the pipeline has been compiled.
pub(super) type CacheEntry = Arc<OnceLock<Compiled>>;

/// The pipelines of one device. Clones share them.
#[derive(Clone)]
pub struct Pipelines {
    device: wgpu::Device,
    entries: Arc<Mutex<FxHashMap<Pipeline, CacheEntry>>>,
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
        Self { device: device.clone(), entries: Arc::default() }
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

    fn missing<'a>(&self, graphs: impl IntoIterator<Item = &'a Graph>) -> Vec<(Pipeline, CacheEntry)> {
        let entries = graphs.into_iter().flat_map(Graph::pipelines).filter_map(|pipeline| {
            Some(self.entry(&pipeline)).filter(|entry| entry.get().is_none()).map(|entry| (pipeline, entry))
        });
        FxHashMap::from_iter(entries).into_iter().collect()
    }

    pub(super) fn entry(&self, pipeline: &Pipeline) -> CacheEntry {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.get(pipeline).cloned().unwrap_or_else(|| entries.entry(pipeline.clone()).or_default().clone())
    }

    /// How many have been compiled.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.entries.lock().unwrap().values().filter(|entry| entry.get().is_some()).count()
    }
}

fn compile_all(device: &wgpu::Device, missing: Vec<(Pipeline, CacheEntry)>) {
    if !missing.is_empty() {
        let each = missing.into_par_iter().with_max_len(1);
        each.for_each(|(pipeline, entry)| _ = entry.get_or_init(|| pipeline.compile(device)));
    }
}
