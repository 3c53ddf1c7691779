//! A material's factors, as `shaders/lib/mesh.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::layout::SLOTS;
use crate::scene::{AlphaMode, Extensions, Maps, Material, Scene, Seen, TextureSlot, UvSet};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MeshExtensions {
    pub specular_color: Vec3,
    pub ior: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub absorption: Vec3,
    pub thickness: f32,
    pub diffuse_transmission_color: Vec3,
    pub diffuse_transmission: f32,
    pub anisotropy_direction: Vec2,
    pub film_thickness: [f32; 2],
    pub anisotropy: f32,
    pub iridescence: f32,
    pub film_ior: f32,
    pub refracts: u32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub dispersion: f32,
}

impl MeshExtensions {
    fn new(from: &Extensions, refracts: bool) -> Self {
        Self {
            specular_color: from.specular_color,
            ior: from.ior,
            sheen_color: from.sheen_color,
            sheen_roughness: from.sheen_roughness,
            absorption: from.absorption,
            thickness: from.thickness,
            diffuse_transmission_color: from.diffuse_transmission_color,
            diffuse_transmission: from.diffuse_transmission,
            anisotropy_direction: from.anisotropy_direction,
            film_thickness: from.film_thickness,
            anisotropy: from.anisotropy,
            iridescence: from.iridescence,
            film_ior: from.film_ior,
            clearcoat: from.clearcoat,
            clearcoat_roughness: from.clearcoat_roughness,
            clearcoat_normal_scale: from.clearcoat_normal_scale,
            refracts: refracts.into(),
            dispersion: from.dispersion,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MeshMaterial {
    pub base_color: Vec4,
    pub emission: Vec3,
    pub cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub specular: f32,
    pub transmission: f32,
    pub transmittance: Vec3,
    pub normal_scale: f32,
    pub blends: u32,
    pub unlit: u32,
    pub unused: [u32; 2],
    pub extensions: MeshExtensions,
    pub map_slots: [u32; 16],
    pub uv_rows: [[Vec4; 2]; SLOTS],
}

impl MeshMaterial {
    pub fn new(scene: &Scene, material: &Material) -> Self {
        let white = scene.mean_finish(material, Vec3::ONE);
        let uv_rows = material.texture_slots().map(|slot| {
            let Some(TextureSlot { transform, uv_set, .. }) = slot else { return [Vec4::X, Vec4::Y] };
            let is_other = f32::from(uv_set != main_uv_set(material));
            [0, 1].map(|row| transform.matrix2.row(row).extend(transform.translation[row]).extend(is_other))
        });
        let mut map_slots = [Maps::MAX_SLOTS as u32; 16];
        material.maps.uses.iter().for_each(|&(map, slot)| map_slots[map as usize] = slot as u32);
        Self {
            base_color: material.base_color,
            emission: material.emission,
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { f32::MIN },
            metallic: material.metallic,
            roughness: material.roughness,
            specular: material.specular,
            transmission: material.transmission,
            transmittance: white.albedos(Seen::OnAverage).passes * white.unabsorbed(),
            normal_scale: material.normal_scale,
            blends: (material.alpha_mode == AlphaMode::Blend).into(),
            unlit: material.unlit.into(),
            unused: [0; 2],
            extensions: MeshExtensions::new(&material.extensions, material.refracts()),
            map_slots,
            uv_rows,
        }
    }
}

/// The coordinates that go into the colour stream: those of the base colour.
pub fn main_uv_set(material: &Material) -> UvSet {
    material.base_color_texture.map_or(UvSet::First, |slot| slot.uv_set)
}
