//! Writes down the pipelines that a test makes, so that other implementations can be given them.

use std::{cell::RefCell, collections::HashMap};

use serde::Serialize;
use serde_json::Value;

use super::describe;

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Module {
    pub label: String,
    pub code: String,
}

/// One shader of a pipeline.
#[derive(PartialEq)]
pub struct Stage<'a> {
    /// `compute`, `vertex` or `fragment`.
    pub kind: &'static str,
    pub module: &'a Module,
    /// `None` for the module's only one of its kind.
    pub entry_point: Option<&'a str>,
    pub constants: Vec<(&'a str, f64)>,
}

/// Modules and pipelines, each of them once.
#[derive(Default, Serialize)]
pub struct Recording {
    pub modules: Vec<Module>,
    /// Descriptors as WebGPU's JavaScript takes them, but a `module` is an index of
    /// [`Self::modules`], and a `layout` lists each group's entries.
    pub pipelines: Vec<Value>,
    #[serde(skip)]
    module_indices: HashMap<wgpu::ShaderModule, usize>,
    #[serde(skip)]
    layouts: HashMap<wgpu::PipelineLayout, Value>,
}

impl Recording {
    /// What `work` makes, all of it on one device.
    pub fn of(work: impl FnOnce() + Send) -> Self {
        // Kernels are compiled by a pool's threads.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
        pool.install(|| Self::on_this_thread(work))
    }

    fn on_this_thread(work: impl FnOnce()) -> Self {
        RECORDING.set(Some(Self::default()));
        work();
        RECORDING.take().expect("recordings are not nested")
    }

    pub fn stages(&self) -> impl Iterator<Item = Stage<'_>> {
        self.pipelines.iter().flat_map(|pipeline| {
            ["compute", "vertex", "fragment"].into_iter().filter_map(|kind| {
                let stage = &pipeline[kind];
                let module = &self.modules[stage["module"].as_u64()? as usize];
                let constants = stage["constants"].as_object()?.iter();
                let constants =
                    constants.map(|(name, value)| (name.as_str(), value.as_f64().unwrap())).collect();
                Some(Stage { kind, module, entry_point: stage["entryPoint"].as_str(), constants })
            })
        })
    }

    /// Does nothing unless a recording is being made.
    pub(super) fn note(note: impl FnOnce(&mut Self)) {
        RECORDING.with_borrow_mut(|recording| recording.as_mut().map(note));
    }

    pub(super) fn module(&mut self, made: &wgpu::ShaderModule, label: &str, code: &str) {
        let index = index_of(&mut self.modules, Module { label: label.into(), code: code.into() });
        self.module_indices.insert(made.clone(), index);
    }

    /// Of one group.
    pub(super) fn layout(&mut self, made: &wgpu::PipelineLayout, entries: &[wgpu::BindGroupLayoutEntry]) {
        let group: Value = entries.iter().map(describe::binding).collect();
        self.layouts.insert(made.clone(), Value::Array(vec![group]));
    }

    pub(super) fn compute_pipeline(&mut self, descriptor: &wgpu::ComputePipelineDescriptor) {
        let described = describe::compute_pipeline(descriptor, |module| self.module_index(module));
        self.pipeline(described, descriptor.layout);
    }

    pub(super) fn render_pipeline(&mut self, descriptor: &wgpu::RenderPipelineDescriptor) {
        let described = describe::render_pipeline(descriptor, |module| self.module_index(module));
        self.pipeline(described, descriptor.layout);
    }

    fn module_index(&self, module: &wgpu::ShaderModule) -> usize {
        *self.module_indices.get(module).expect("modules come from a `Program` made in this recording")
    }

    fn pipeline(&mut self, mut described: Value, layout: Option<&wgpu::PipelineLayout>) {
        let groups = |layout| self.layouts.get(layout).expect("layouts come from a `Program`").clone();
        described["layout"] = layout.map_or("auto".into(), groups);
        index_of(&mut self.pipelines, described);
    }
}

/// Adds `item` unless it is there.
fn index_of<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
