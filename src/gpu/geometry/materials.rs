//! Materials as bind groups, and the textures that they share.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    layout::{GeometryLayout, SLOTS},
    textures::{self, Channels, TextureFilter},
    uniform::MeshMaterial,
};
use crate::{
    gpu::resources,
    scene::{AlphaMode, Encoding, Filter, Id, Material, MipLevel, Scene, Texture, TextureSlot, Wrap},
};

/// A shadow map cannot show finer holes than a texture of this size has.
const SHADOW_TEXTURE_SIZE: u32 = 2048;

/// How a surface treats what lies behind it. Each kind needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opacity {
    Opaque,
    Masked,
    /// Blended or transmissive, and perhaps masked as well.
    Transparent,
}

impl Opacity {
    pub const ALL: [Self; 3] = [Self::Opaque, Self::Masked, Self::Transparent];

    pub(super) fn of(material: &Material) -> Self {
        match material.alpha_mode {
            _ if material.is_see_through() => Self::Transparent,
            AlphaMode::Mask(_) => Self::Masked,
            _ => Self::Opaque,
        }
    }
}

/// How much of a material is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The base colour of see-through surfaces, and the alpha of masked ones, without mip levels.
    Shadow,
    Full(TextureFilter),
}

pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    /// Which slots hold a texture.
    pub textured: [bool; SLOTS],
    pub source: Arc<Material>,
    pub is_extended: bool,
    /// What the slots named when it was made, whether drawn at this detail or not.
    images: [Option<Arc<Texture>>; SLOTS],
}

pub struct Materials {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: GeometryLayout,
    detail: Detail,
    white: wgpu::TextureView,
    samplers: FxHashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    textures: FxHashMap<(Id<Texture>, Channels), (Arc<Texture>, wgpu::TextureView)>,
    pub bound: FxHashMap<Id<Material>, Arc<GpuMaterial>>,
}

impl Materials {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &GeometryLayout) -> Self {
        let white = [MipLevel { size: glam::UVec2::ONE, texels: vec![[255; 4]] }];
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            detail: Detail::Shadow,
            white: textures::upload(device, queue, &white, Encoding::Linear, Channels::All),
            samplers: FxHashMap::default(),
            textures: FxHashMap::default(),
            bound: FxHashMap::default(),
        }
    }

    /// Keeps the materials in `used`, which may repeat, and no others.
    pub fn update(&mut self, scene: &Scene, used: impl Iterator<Item = Id<Material>>, detail: Detail) {
        if std::mem::replace(&mut self.detail, detail) != detail {
            self.samplers.clear();
            self.bound.clear();
        }
        let (mut old_textures, mut old_bound) =
            (std::mem::take(&mut self.textures), std::mem::take(&mut self.bound));
        let limit = self.device.limits().max_texture_dimension_2d;
        for id in used {
            let Some(material) = scene.materials.shared(id).filter(|_| !self.bound.contains_key(&id)) else {
                continue;
            };
            let (slots, channels) = (slots(scene, material, detail), channels(material, detail));
            for (slot, texture) in slots.into_iter().flatten() {
                self.textures.entry((slot.texture, channels)).or_insert_with(|| {
                    let kept = old_textures
                        .remove(&(slot.texture, channels))
                        .filter(|(old, _)| Arc::ptr_eq(old, texture));
                    kept.unwrap_or_else(|| {
                        let levels = fitting_levels(texture, detail, limit);
                        (
                            texture.clone(),
                            textures::upload(&self.device, &self.queue, levels, texture.encoding(), channels),
                        )
                    })
                });
            }
            let images = material.texture_slots().map(|slot| scene.textures.shared(slot?.texture).cloned());
            let addresses = |images: &[Option<Arc<Texture>>; SLOTS]| {
                images.each_ref().map(|image| image.as_ref().map(Arc::as_ptr))
            };
            let kept = old_bound.remove(&id).filter(|old| {
                Arc::ptr_eq(&old.source, material) && addresses(&old.images) == addresses(&images)
            });
            let bound = kept.unwrap_or_else(|| {
                let group = self.bind(scene, material, slots.map(|slot| slot.map(|(slot, _)| slot)));
                let textured = slots.map(|slot| slot.is_some());
                let is_extended = material.is_extended();
                Arc::new(GpuMaterial { group, textured, source: material.clone(), is_extended, images })
            });
            self.bound.insert(id, bound);
        }
    }

    fn bind(
        &mut self,
        scene: &Scene,
        material: &Material,
        slots: [Option<TextureSlot>; SLOTS],
    ) -> wgpu::BindGroup {
        use wgpu::BindingResource::{Sampler, TextureView};
        let uniform = resources::uniform::<MeshMaterial>(&self.device, "material");
        self.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&MeshMaterial::new(scene, material)));
        let minified = if let Detail::Full(filter) = self.detail { filter } else { TextureFilter::Bilinear };
        let samplers = slots.map(|slot| {
            let key = slot.map_or_else(Default::default, |slot| (slot.wrap, slot.filter));
            let sampler = || textures::sampler(&self.device, key.0, key.1, minified);
            self.samplers.entry(key).or_insert_with(sampler).clone()
        });
        let channels = channels(material, self.detail);
        let views =
            slots.map(|slot| slot.map_or(&self.white, |slot| &self.textures[&(slot.texture, channels)].1));
        let maps = views
            .into_iter()
            .zip(&samplers)
            .flat_map(|(view, sampler)| [TextureView(view), Sampler(sampler)]);
        let entries = std::iter::once(uniform.as_entire_binding()).chain(maps).zip(0..);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("material"),
            layout: self.layout.group_layout(),
            entries: &entries
                .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                .collect::<Vec<_>>(),
        })
    }

    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        let textures = resources::bytes_of(self.textures.values().map(|(_, view)| view));
        (self.bound.len() * size_of::<MeshMaterial>()) as u64 + textures
    }

    /// The size of what shadows need of `used`, which must not repeat.
    pub fn shadow_bytes<'a>(scene: &Scene, used: impl ExactSizeIterator<Item = &'a Material>) -> u64 {
        let uniforms = used.len() * size_of::<MeshMaterial>();
        let textures = used.flat_map(|material| {
            let channels = channels(material, Detail::Shadow);
            let slots = slots(scene, material, Detail::Shadow).into_iter().flatten();
            slots.map(move |(slot, texture)| ((slot.texture, channels), texture))
        });
        let bytes = FxHashMap::from_iter(textures).into_iter().map(|((_, channels), texture)| {
            fitting_levels(texture, Detail::Shadow, u32::MAX)[0].texels.len() * channels.count()
        });
        (uniforms + bytes.sum::<usize>()) as u64
    }
}

fn channels(material: &Material, detail: Detail) -> Channels {
    if detail == Detail::Shadow && Opacity::of(material) == Opacity::Masked {
        Channels::Alpha
    } else {
        Channels::All
    }
}

/// The textures that are drawn at this detail.
fn slots<'a>(
    scene: &'a Scene,
    material: &Material,
    detail: Detail,
) -> [Option<(TextureSlot, &'a Arc<Texture>)>; SLOTS] {
    let all = material.texture_slots();
    let wanted = match detail {
        Detail::Shadow => (Opacity::of(material) != Opacity::Opaque).into(),
        Detail::Full(_) => SLOTS,
    };
    std::array::from_fn(|index| {
        let slot = all[index].filter(|_| index < wanted)?;
        Some((slot, scene.textures.shared(slot.texture)?))
    })
}

fn fitting_levels(texture: &Texture, detail: Detail, device_limit: u32) -> &[MipLevel] {
    let within = |limit| {
        &texture.levels()[texture.levels().partition_point(|level| level.size.max_element() > limit)..]
    };
    if detail == Detail::Shadow { &within(SHADOW_TEXTURE_SIZE)[..1] } else { within(device_limit) }
}
