//! Records graphs as wgpu's commands.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::{BindingType, BufferBindingType, BufferUsages, TextureFormat, TextureSampleType};

use super::{
    cache::Pipelines,
    handles::{Handle, ImageShape},
    pipelines::{Compiled, Pipeline},
    plan::Graph,
    pool::Pool,
    step::{Bindings, Count, Draw, Groups, Load, Step, Targets, Work},
};
use crate::gpu::{Binder, Named, Padding, Program, Recorder, Resource, Slot, binder::find, resources};

/// Queue writes land before all commands of a submission, so the graphs in one must not overwrite one
/// another's uniforms. The ring has room for this many of the largest.
const GRAPHS_IN_RING: u64 = 8;

/// What one owner's graphs keep on the device from frame to frame.
pub struct Executor {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    binder: Binder,
    pool: Pool,
    uniforms: wgpu::Buffer,
    next_uniform: u64,
    /// What stands for [`Handle::Unused`]. Two bindings of one pass must not share what they could write.
    stand_ins: FxHashMap<(BindingType, u32), Resource>,
    /// For [`Handle::Layer`], with the array that each is of.
    layers: FxHashMap<(&'static str, u32), [wgpu::TextureView; 2]>,
}

/// What the handles of one graph stand for.
struct Resolved<'a> {
    textures: Vec<Option<wgpu::TextureView>>,
    buffers: Vec<wgpu::Buffer>,
    first_uniform: u32,
    given: &'a [Named<'a>],
}

fn texture(resource: Resource) -> wgpu::TextureView {
    let Resource::Texture(view) = resource else { panic!("{resource:?} is no texture") };
    view
}

impl Executor {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, pipelines: &Pipelines) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: pipelines.clone(),
            binder: Binder::new(device),
            pool: Pool::default(),
            uniforms: resources::buffer(device, "uniforms", 0, BufferUsages::UNIFORM),
            next_uniform: 0,
            stand_ins: FxHashMap::default(),
            layers: FxHashMap::default(),
        }
    }

    /// Compiles what `graph` lacks, and records it. `given` may hold more than it uses.
    pub fn record(&mut self, recorder: &mut Recorder, graph: &Graph, given: &[Named]) {
        if graph.is_empty() {
            return;
        }
        self.pipelines.compile([graph]);
        let resolved = Resolved {
            textures: self.pool.textures(&self.device, graph, |name| texture(find(given, name))),
            buffers: self.pool.buffers(&self.device, &self.queue, graph),
            first_uniform: self.write_uniforms(&graph.uniforms),
            given,
        };
        // A pass costs more than a dispatch does, so kernels share one unless their times are wanted apart.
        let is_timed = recorder.is_timed();
        let shares_pass = |a: &Step, b: &Step| {
            let are_kernels = [a, b].iter().all(|step| matches!(step.work, Work::Dispatch { .. }));
            are_kernels && (!is_timed || (a.label, a.is_lighting) == (b.label, b.is_lighting))
        };
        for steps in graph.steps.chunk_by(shares_pass) {
            match &steps[0].work {
                Work::Dispatch { .. } => self.dispatch(recorder, steps, &resolved),
                Work::Render { targets, draws } => {
                    self.render(recorder, &steps[0], targets, draws, &resolved)
                }
            }
        }
        let counter = graph.cone_counter.map(|counter| &resolved.buffers[counter.0]);
        recorder.count(graph.dispatches(), graph.draws(), graph.cones, counter);
        self.binder.end_frame();
    }

    fn write_uniforms(&mut self, bytes: &[u8]) -> u32 {
        let size = bytes.len() as u64;
        if self.uniforms.size() < GRAPHS_IN_RING * size {
            let room = (GRAPHS_IN_RING * size).next_power_of_two();
            self.uniforms = resources::buffer(&self.device, "uniforms", room, BufferUsages::UNIFORM);
        }
        let start = if self.next_uniform + size <= self.uniforms.size() { self.next_uniform } else { 0 };
        self.queue.write_buffer(&self.uniforms, start, bytes);
        self.next_uniform = start + size;
        start as u32
    }

    fn dispatch(&mut self, recorder: &mut Recorder, steps: &[Step], resolved: &Resolved) {
        let mut pass = recorder.compute_pass(steps[0].label, steps[0].is_lighting);
        for step in steps {
            let Work::Dispatch { kernel, bindings, groups } = &step.work else { continue };
            let cached = self.pipelines.entry(&Pipeline::Compute(kernel.clone()));
            let Some(Compiled::Compute(program, pipeline)) = cached.get() else { continue };
            let (group, offsets) = self.bind(program, bindings, resolved);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &offsets);
            match *groups {
                Groups::Direct(groups) => pass.dispatch_workgroups(groups.x, groups.y, 1),
                Groups::Indirect(buffer, at) => {
                    pass.dispatch_workgroups_indirect(&resolved.buffers[buffer.0], at)
                }
            }
        }
    }

    fn render(
        &mut self,
        recorder: &mut Recorder,
        step: &Step,
        targets: &Targets,
        draws: &[Draw],
        resolved: &Resolved,
    ) {
        let mut target = |(handle, load)| (texture(self.resource(handle, resolved)), load);
        let (color, (depth, depth_load)) = (targets.color.map(&mut target), target(targets.depth));
        let color = color.as_ref().map(|(view, load)| {
            let grey = |value: f32| {
                let value = value.into();
                wgpu::Color { r: value, g: value, b: value, a: value }
            };
            let ops = operations(*load, grey).unwrap_or_default();
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        let depth_ops = operations(depth_load, |value| value);
        let attachment =
            wgpu::RenderPassDepthStencilAttachment { view: &depth, depth_ops, stencil_ops: None };
        let mut pass = recorder.render_pass(step.label, color.as_slice(), attachment);
        for Draw { raster, bindings, count, scissor } in draws {
            let cached = self.pipelines.entry(&Pipeline::Render(raster.clone()));
            let Some(Compiled::Render(program, pipeline)) = cached.get() else { continue };
            let (group, offsets) = self.bind(program, bindings, resolved);
            let [corner, size] = scissor.unwrap_or([glam::UVec2::ZERO, ImageShape::of(&depth).size]);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &offsets);
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            match *count {
                Count::Direct(vertices) => pass.draw(0..vertices, 0..1),
                Count::Indirect(buffer, at) => pass.draw_indirect(&resolved.buffers[buffer.0], at),
            }
        }
    }

    /// The group, and the offsets of its uniforms.
    fn bind(
        &mut self,
        program: &Program,
        bindings: &Bindings,
        resolved: &Resolved,
    ) -> (wgpu::BindGroup, SmallVec<[u32; 8]>) {
        let mut offsets = SmallVec::new();
        let each = program.slots.iter().map(|slot| {
            let handle =
                bindings.0.iter().find(|(name, ..)| *name == slot.name).map(|&(_, handle, _)| handle);
            if let BindingType::Buffer { has_dynamic_offset: true, .. } = slot.ty {
                offsets.push(match handle {
                    Some(Handle::Uniform { offset, .. }) => resolved.first_uniform + offset,
                    _ => 0,
                });
            }
            self.resource_for(slot, handle, resolved)
        });
        let resources = each.collect();
        (self.binder.group_of(program, resources), offsets)
    }

    fn resource_for(&mut self, slot: &Slot, handle: Option<Handle>, resolved: &Resolved) -> Resource {
        match handle {
            None => find(resolved.given, &slot.name),
            Some(Handle::Unused) => {
                let entry = self.stand_ins.entry((slot.ty, slot.binding));
                entry.or_insert_with(|| stand_in(&self.device, slot.ty)).clone()
            }
            Some(handle) => self.resource(handle, resolved),
        }
    }

    fn resource(&mut self, handle: Handle, resolved: &Resolved) -> Resource {
        match handle {
            Handle::Image(image) => {
                Resource::Texture(resolved.textures[image.0].clone().expect("an image in use has a texture"))
            }
            Handle::Buffer(buffer) => Resource::Buffer(resolved.buffers[buffer.0].clone()),
            Handle::Uniform { size, .. } => Resource::Start(self.uniforms.clone(), size.into()),
            Handle::Given(name) => find(resolved.given, name),
            Handle::Layer(name, layer) => {
                let array = texture(find(resolved.given, name));
                self.layers.retain(|&(other, _), [of, _]| other != name || *of == array);
                let new = || [array.clone(), resources::layer(&array, layer)];
                Resource::Texture(self.layers.entry((name, layer)).or_insert_with(new)[1].clone())
            }
            Handle::Unused => panic!("a render pass needs its targets"),
        }
    }

    /// The image that a graph has kept under this name.
    pub fn kept(&self, name: &str) -> Option<&wgpu::TextureView> {
        self.pool.kept(name)
    }

    /// The first buffer of this name.
    #[cfg(test)]
    pub fn buffer(&self, name: &'static str) -> Option<&wgpu::Buffer> {
        self.pool.buffer(name)
    }

    /// All that it has allocated.
    pub fn bytes(&self, padding: Padding) -> u64 {
        self.pool.bytes(padding) + self.uniforms.size()
    }
}

fn operations<T>(load: Load, cleared: impl FnOnce(f32) -> T) -> Option<wgpu::Operations<T>> {
    let load = match load {
        Load::Clear(value) => wgpu::LoadOp::Clear(cleared(value)),
        Load::Keep => wgpu::LoadOp::Load,
        Load::ReadOnly => return None,
    };
    Some(wgpu::Operations { load, store: wgpu::StoreOp::Store })
}

/// The least thing of a type, all zeros.
fn stand_in(device: &wgpu::Device, ty: BindingType) -> Resource {
    const BYTES: u64 = 1024;
    let format = match ty {
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => {
            return Resource::Buffer(resources::buffer(device, "unused", BYTES, BufferUsages::UNIFORM));
        }
        BindingType::Buffer { .. } => return Resource::Buffer(resources::storage(device, "unused", BYTES)),
        BindingType::StorageTexture { format, .. } => format,
        BindingType::Texture { sample_type: TextureSampleType::Uint, .. } => TextureFormat::R32Uint,
        BindingType::Texture { sample_type: TextureSampleType::Depth, .. } => TextureFormat::Depth32Float,
        _ => TextureFormat::Rgba8Unorm,
    };
    Resource::Texture(ImageShape::new(glam::UVec2::ONE, format).create(device, "unused"))
}
