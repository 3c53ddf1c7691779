//! What each colour index looks like.

use glam::{Vec3, Vec4};

use super::chunks::File;
use crate::{io::import, scene::Material};

pub struct Entry {
    pub color: Vec4,
    /// `None` for plain diffuse voxels, which share one material.
    pub material: Option<Material>,
    pub is_cloud: bool,
}

/// A material's type and settings, in either generation of the format.
struct Finish<'a> {
    kind: &'a str,
    metal: f32,
    transparency: f32,
    emission: f32,
    roughness: f32,
    power: f32,
}

/// One entry for each index that a voxel can hold. `dot_vox` counts these from 0, the file from 1.
pub fn read(file: &File) -> Vec<Entry> {
    let entry = |color: &dot_vox::Color| {
        let color = import::from_srgb(Vec3::from([color.r, color.g, color.b].map(f32::from)) / 255.0);
        Entry { color, material: None, is_cloud: false }
    };
    let mut entries: Vec<Entry> = file.data.palette.iter().take(255).map(entry).collect();
    let old = file.old_materials.iter().filter_map(|content| old_finish(content));
    for (id, finish) in old.chain(file.data.materials.iter().map(|material| (material.id, finish(material))))
    {
        if let Some(entry) = id.checked_sub(1).and_then(|index| entries.get_mut(index as usize)) {
            entry.material =
                finish.material(entry.color).map(|m| Material { name: format!("colour {id}"), ..m });
            entry.is_cloud = finish.kind == "_media";
        }
    }
    entries
}

/// The voxels are closed solids, so their backs are never seen.
pub fn diffuse() -> Material {
    Material { name: "diffuse".into(), double_sided: false, ..Material::matte(Vec3::ONE) }
}

fn finish(material: &dot_vox::Material) -> Finish<'_> {
    let number = |key: &str| material.properties.get(key)?.parse::<f32>().ok().filter(|n| n.is_finite());
    let kind = material.material_type().unwrap_or("_diffuse");
    // Version 0.99 first kept one weight, whose meaning the type gave.
    let weight = number("_weight").filter(|_| kind != "_blend");
    Finish {
        kind,
        metal: number("_metal").or(weight).unwrap_or(0.0),
        transparency: number("_trans").or(number("_alpha")).or(weight).unwrap_or(0.0),
        emission: number("_emit").or(weight).unwrap_or(0.0),
        roughness: number("_rough").unwrap_or(0.1),
        power: number("_flux").unwrap_or(0.0),
    }
}

/// An id, a type, a weight, a mask of properties, then a number for each bit that is set.
fn old_finish(content: &[u8]) -> Option<(u32, Finish<'static>)> {
    let &[id, kind, weight, mask, ref values @ ..] = content.as_chunks().0 else { return None };
    let mask = u32::from_le_bytes(mask);
    let property = |bit: u32| {
        let value =
            values.get((mask & ((1 << bit) - 1)).count_ones() as usize).filter(|_| mask >> bit & 1 == 1)?;
        Some(f32::from_le_bytes(*value)).filter(|number| number.is_finite())
    };
    let weight = Some(f32::from_le_bytes(weight)).filter(|number| number.is_finite())?;
    let finish = Finish {
        kind: ["_diffuse", "_metal", "_glass", "_emit"].get(u32::from_le_bytes(kind) as usize)?,
        metal: weight,
        transparency: weight,
        emission: weight,
        roughness: property(1).unwrap_or(0.1),
        power: property(5).unwrap_or(0.0),
    };
    Some((u32::from_le_bytes(id), finish))
}

impl Finish<'_> {
    /// The base colour stays white, since the vertices carry it.
    fn material(&self, color: Vec4) -> Option<Material> {
        let unit = |value: f32| value.clamp(0.0, 1.0);
        let shiny = Material { specular: 1.0, roughness: unit(self.roughness), ..diffuse() };
        match self.kind {
            "_metal" => Some(Material { metallic: unit(self.metal), ..shiny }),
            "_glass" => Some(Material { transmission: unit(self.transparency), ..shiny }),
            "_blend" => {
                Some(Material { metallic: unit(self.metal), transmission: unit(self.transparency), ..shiny })
            }
            "_emit" if self.emission > 0.0 => {
                let radiance = unit(self.emission) * 10.0_f32.powf(self.power.clamp(0.0, 4.0));
                Some(Material { emission: color.truncate() * radiance, ..diffuse() })
            }
            "_media" => Some(Material { transmission: 0.5, ..diffuse() }),
            _ => None,
        }
    }
}
