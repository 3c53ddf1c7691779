//! Bind groups made from named resources, and kept while they are in use.

use rustc_hash::FxHashMap;

use super::Program;

/// An unused bind group is kept for this many frames. Histories and transient images trade textures from frame to frame,
/// so the same combination may take that long to come back.
const KEPT_FRAMES: u8 = 30;

/// Something that a shader can bind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    /// So many bytes of a buffer, from its start or from a dynamic offset.
    Start(wgpu::Buffer, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub trait Bindable {
    fn resource(&self) -> Resource;
}

impl Bindable for wgpu::Buffer {
    fn resource(&self) -> Resource {
        Resource::Buffer(self.clone())
    }
}

impl Bindable for wgpu::TextureView {
    fn resource(&self) -> Resource {
        Resource::Texture(self.clone())
    }
}

impl Bindable for wgpu::Sampler {
    fn resource(&self) -> Resource {
        Resource::Sampler(self.clone())
    }
}

/// A resource, under the name that WGSL gives it.
pub type Named<'a> = (&'static str, &'a dyn Bindable);

/// Panics if there is none: the shaders are ours, and the conformance test runs every one.
pub(super) fn find(named: &[Named], name: &str) -> Resource {
    let found = named.iter().find(|(offered, _)| *offered == name);
    found.unwrap_or_else(|| panic!("nothing is bound as {name}")).1.resource()
}

#[derive(Debug)]
struct Entry {
    group: wgpu::BindGroup,
    idle_frames: u8,
}

#[derive(Debug)]
pub struct Binder {
    device: wgpu::Device,
    entries: FxHashMap<(wgpu::BindGroupLayout, Vec<Resource>), Entry>,
}

impl Binder {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), entries: FxHashMap::default() }
    }

    /// Group 0 of `program`. `named` may hold more than it uses.
    pub fn group(&mut self, program: &Program, named: &[Named]) -> wgpu::BindGroup {
        self.group_of(program, program.slots.iter().map(|slot| find(named, &slot.name)).collect())
    }

    /// The same, from a resource for each slot.
    pub(super) fn group_of(&mut self, program: &Program, resources: Vec<Resource>) -> wgpu::BindGroup {
        let entry = self.entries.entry((program.group_layout.clone(), resources)).or_insert_with_key(
            |(layout, resources)| {
                let entries =
                    program.slots.iter().zip(resources).map(|(slot, resource)| wgpu::BindGroupEntry {
                        binding: slot.binding,
                        resource: match resource {
                            Resource::Buffer(buffer) => buffer.as_entire_binding(),
                            Resource::Start(buffer, size) => {
                                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                                    buffer,
                                    offset: 0,
                                    size: wgpu::BufferSize::new(*size),
                                })
                            }
                            Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
                            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                        },
                    });
                let descriptor = wgpu::BindGroupDescriptor {
                    label: Some(program.name),
                    layout,
                    entries: &entries.collect::<Vec<_>>(),
                };
                Entry { group: self.device.create_bind_group(&descriptor), idle_frames: 0 }
            },
        );
        entry.idle_frames = 0;
        entry.group.clone()
    }

    /// Lets go of the groups that recent frames did not use.
    pub fn end_frame(&mut self) {
        self.entries.retain(|_, entry| {
            entry.idle_frames += 1;
            entry.idle_frames <= KEPT_FRAMES
        });
    }
}
