//! Bind groups made from named resources, and kept while they are in use.

use rustc_hash::FxHashMap;

use super::Program;

/// Textures that take turns come round together within this many frames: a view has up to four wide ones and three narrow.
const KEPT_FRAMES: u8 = 12;

/// Something that a shader can bind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub trait Bindable {
    fn resource(&self) -> Resource;
}

impl Bindable for Resource {
    fn resource(&self) -> Resource {
        self.clone()
    }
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

    /// Group 0 of `program`. The lists may hold more than it uses; the first of a name counts.
    pub fn group(&mut self, program: &Program, lists: &[&[Named]]) -> wgpu::BindGroup {
        let find = |name: &str| {
            let found = lists.iter().copied().flatten().find(|(offered, _)| *offered == name);
            found.unwrap_or_else(|| panic!("{} was given no {name}", program.name)).1.resource()
        };
        let resources = program.slots.iter().map(|(name, _)| find(name)).collect();
        let entry = self.entries.entry((program.group_layout.clone(), resources)).or_insert_with_key(
            |(layout, resources)| {
                let entries = program.slots.iter().zip(resources).map(|(&(_, binding), resource)| {
                    wgpu::BindGroupEntry {
                        binding,
                        resource: match resource {
                            Resource::Buffer(buffer) => buffer.as_entire_binding(),
                            Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
                            Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                        },
                    }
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
