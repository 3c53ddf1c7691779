//! Materials as bind groups, and the textures that they share.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Detail, GeometryLayout, drawn, layout::SLOTS};
use crate::{
    gpu::resources,
    math::ggx,
    scene::{AlphaMode, Encoding, Filter, Id, Material, MipLevel, Scene, Texture, TextureSlot, UvSet, Wrap},
};

/// A shadow map cannot show finer holes than a texture of this size has.
const SHADOW_TEXTURE_SIZE: u32 = 2048;
/// Texels in one write, which needs a staging buffer as large.
const WRITE_TEXELS: usize = 1 << 24;
const ANISOTROPY: u16 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshMaterial {
    pub base_color: Vec4,
    pub emission: Vec3,
    pub cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub specular: f32,
    pub transmission: f32,
    pub normal_scale: f32,
    pub clearness: f32,
    pub blends: u32,
    pub unlit: u32,
    pub uv_rows: [[Vec4; 2]; SLOTS],
}

impl MeshMaterial {
    fn new(scene: &Scene, material: &Material) -> Self {
        let finish = material.metallic_roughness_texture.and_then(|slot| scene.textures.get(slot.texture));
        let finish =
            finish.map_or(Vec4::ONE, |texture| texture.texel(Vec2::ZERO, Default::default(), usize::MAX));
        let lobe = ggx::mean_albedo(material.roughness * finish.y);
        let coat = material.specular * (ggx::DIELECTRIC_F0 * lobe.x + lobe.y);
        let uv_rows = material.texture_slots().map(|slot| {
            let Some(TextureSlot { transform, uv_set, .. }) = slot else { return [Vec4::X, Vec4::Y] };
            let is_other = f32::from(uv_set != main_uv_set(material));
            [0, 1].map(|row| transform.matrix2.row(row).extend(transform.translation[row]).extend(is_other))
        });
        Self {
            base_color: material.base_color,
            emission: material.emission,
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { f32::MIN },
            metallic: material.metallic,
            roughness: material.roughness,
            specular: material.specular,
            transmission: material.transmission,
            normal_scale: material.normal_scale,
            clearness: material.transmission * (1.0 - material.metallic * finish.z) * (1.0 - coat),
            blends: (material.alpha_mode == AlphaMode::Blend).into(),
            unlit: material.unlit.into(),
            uv_rows,
        }
    }
}

/// The coordinates that go into the paint stream: those of the base colour.
pub fn main_uv_set(material: &Material) -> UvSet {
    material.base_color_texture.map_or(UvSet::First, |slot| slot.uv_set)
}

pub struct Bound {
    pub group: wgpu::BindGroup,
    /// Which slots hold a texture.
    pub textured: [bool; SLOTS],
    pub double_sided: bool,
}

pub struct Materials {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: GeometryLayout,
    detail: Detail,
    white: wgpu::TextureView,
    samplers: FxHashMap<([Wrap; 2], Filter), wgpu::Sampler>,
    textures: FxHashMap<Id<Texture>, wgpu::TextureView>,
    pub bound: FxHashMap<Id<Material>, Bound>,
}

impl Materials {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &GeometryLayout, detail: Detail) -> Self {
        let white = [MipLevel { size: glam::UVec2::ONE, texels: vec![[255; 4]] }];
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout.clone(),
            detail,
            white: upload(device, queue, &white, Encoding::Linear),
            samplers: FxHashMap::default(),
            textures: FxHashMap::default(),
            bound: FxHashMap::default(),
        }
    }

    pub fn update(&mut self, scene: &Scene, old: &Scene) {
        let (mut old_textures, mut old_bound) =
            (std::mem::take(&mut self.textures), std::mem::take(&mut self.bound));
        let limit = self.device.limits().max_texture_dimension_2d;
        for (id, material) in used(scene) {
            let slots = slots(scene, material, self.detail);
            for (slot, texture) in slots.into_iter().flatten() {
                self.textures.entry(slot.texture).or_insert_with(|| {
                    let kept = old_textures
                        .remove(&slot.texture)
                        .filter(|_| scene.textures.shares(&old.textures, slot.texture));
                    let levels = fitting_levels(texture, self.detail, limit);
                    kept.unwrap_or_else(|| upload(&self.device, &self.queue, levels, texture.encoding()))
                });
            }
            let is_same = scene.materials.shares(&old.materials, id)
                && material
                    .texture_slots()
                    .iter()
                    .flatten()
                    .all(|slot| scene.textures.shares(&old.textures, slot.texture));
            let bound = match old_bound.remove(&id) {
                Some(bound) if is_same => bound,
                _ => self.bind(scene, material, slots.map(|slot| slot.map(|(slot, _)| slot))),
            };
            self.bound.insert(id, bound);
        }
    }

    fn bind(&mut self, scene: &Scene, material: &Material, slots: [Option<TextureSlot>; SLOTS]) -> Bound {
        use wgpu::BindingResource::{Sampler, TextureView};
        let uniform = resources::uniform::<MeshMaterial>(&self.device, "material");
        self.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&MeshMaterial::new(scene, material)));
        let samplers = slots.map(|slot| {
            let key = slot.map_or_else(Default::default, |slot| (slot.wrap, slot.filter));
            self.samplers.entry(key).or_insert_with(|| sampler(&self.device, key.0, key.1)).clone()
        });
        let views = slots.map(|slot| slot.map_or(&self.white, |slot| &self.textures[&slot.texture]));
        let maps = views
            .into_iter()
            .zip(&samplers)
            .flat_map(|(view, sampler)| [TextureView(view), Sampler(sampler)]);
        let entries = std::iter::once(uniform.as_entire_binding()).chain(maps).zip(0..);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("material"),
            layout: self.layout.group_layout(),
            entries: &entries
                .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                .collect::<Vec<_>>(),
        });
        Bound { group, textured: slots.map(|slot| slot.is_some()), double_sided: material.double_sided }
    }

    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        let levels = self.textures.values().map(wgpu::TextureView::texture).flat_map(|texture| {
            (0..texture.mip_level_count())
                .map(|level| texture.size().mip_level_size(level, texture.dimension()))
        });
        uniform_bytes(self.bound.len())
            + levels.map(|size| 4 * u64::from(size.width * size.height)).sum::<u64>()
    }

    pub fn bytes_for(scene: &Scene, detail: Detail) -> u64 {
        let limit = wgpu::Limits::default().max_texture_dimension_2d;
        let maps = used(scene).flat_map(|(_, material)| slots(scene, material, detail)).flatten();
        let textures: FxHashMap<_, _> = maps
            .map(|(slot, texture)| (slot.texture, level_bytes(fitting_levels(texture, detail, limit))))
            .collect();
        uniform_bytes(used(scene).count()) + textures.values().sum::<u64>()
    }
}

fn uniform_bytes(materials: usize) -> u64 {
    (materials * size_of::<MeshMaterial>()) as u64
}

fn level_bytes(levels: &[MipLevel]) -> u64 {
    levels.iter().map(|level| size_of_val(&level.texels[..]) as u64).sum()
}

fn used(scene: &Scene) -> impl Iterator<Item = (Id<Material>, &Material)> {
    let mut seen = FxHashSet::default();
    drawn(scene).map(|d| (d.object.material, d.material)).filter(move |&(id, _)| seen.insert(id))
}

/// The textures that are drawn at this detail.
fn slots<'a>(
    scene: &'a Scene,
    material: &Material,
    detail: Detail,
) -> [Option<(TextureSlot, &'a Texture)>; SLOTS] {
    let all = material.texture_slots();
    let wanted = if detail == Detail::Full { SLOTS } else { detail.paints(material).into() };
    std::array::from_fn(|index| {
        let slot = all[index].filter(|_| index < wanted)?;
        Some((slot, scene.textures.get(slot.texture)?))
    })
}

fn fitting_levels(texture: &Texture, detail: Detail, device_limit: u32) -> &[MipLevel] {
    let limit = if detail == Detail::Shadow { SHADOW_TEXTURE_SIZE } else { device_limit };
    &texture.levels()[texture.levels().partition_point(|level| level.size.max_element() > limit)..]
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    levels: &[MipLevel],
    encoding: Encoding,
) -> wgpu::TextureView {
    let extent = |width, height| wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("material"),
        size: extent(levels[0].size.x, levels[0].size.y),
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match encoding {
            Encoding::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            Encoding::Linear => wgpu::TextureFormat::Rgba8Unorm,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for (level, mip_level) in levels.iter().zip(0..) {
        let width = level.size.x;
        let rows = WRITE_TEXELS / width as usize;
        for (texels, y) in level.texels.chunks(rows * width as usize).zip((0..).step_by(rows)) {
            queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin: wgpu::Origin3d { x: 0, y, z: 0 },
                    ..texture.as_image_copy()
                },
                texels.as_flattened(),
                wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(4 * width),
                    rows_per_image: None,
                },
                extent(width, texels.len() as u32 / width),
            );
        }
    }
    texture.create_view(&Default::default())
}

fn sampler(device: &wgpu::Device, wrap: [Wrap; 2], filter: Filter) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    // A software adapter pays for every texel that a filter reads.
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    let is_smooth = filter == Filter::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: if is_software {
            wgpu::MipmapFilterMode::Nearest
        } else {
            wgpu::MipmapFilterMode::Linear
        },
        anisotropy_clamp: if is_smooth && !is_software { ANISOTROPY } else { 1 },
        ..Default::default()
    })
}
