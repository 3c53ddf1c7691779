//! Materials, with their extensions and textures.

use std::{collections::HashMap, io};

use glam::{Affine2, Vec3};
use serde_json::{Value, json};

use super::{container::Glb, geometry::SetNumbers};
use crate::{
    io::{
        gltf::{MAPS, pane_extras},
        picture::encode_png,
    },
    scene::{AlphaMode, Extensions, Filter, Id, Map, Material, Pool, Texture, TextureSlot, Wrap},
};

/// Writes each image once, however many materials use it.
pub struct Looks<'a> {
    pool: &'a Pool<Texture>,
    images: HashMap<Id<Texture>, usize>,
    textures: HashMap<(usize, [Wrap; 2], Filter), usize>,
}

/// Each factor of an extension, with the extension's name and its own. `scale` is what the reader will multiply a
/// thickness by.
fn factors(material: &Material, scale: f32) -> [(&'static str, &'static str, Value); 21] {
    let more = &material.extensions;
    let reach = Some(more.absorption.max_element().recip()).filter(|reach| reach.is_finite());
    [
        ("emissive_strength", "emissiveStrength", json!(material.emission.max_element().max(1.0))),
        ("specular", "specularFactor", json!(material.specular)),
        ("specular", "specularColorFactor", json!(more.specular_color)),
        ("transmission", "transmissionFactor", json!(material.transmission)),
        ("ior", "ior", json!(if more.ior < Extensions::MOST_IOR { more.ior } else { 0.0 })),
        ("dispersion", "dispersion", json!(more.dispersion)),
        ("clearcoat", "clearcoatFactor", json!(more.clearcoat)),
        ("clearcoat", "clearcoatRoughnessFactor", json!(more.clearcoat_roughness)),
        ("sheen", "sheenColorFactor", json!(more.sheen_color)),
        ("sheen", "sheenRoughnessFactor", json!(more.sheen_roughness)),
        ("anisotropy", "anisotropyStrength", json!(more.anisotropy)),
        ("anisotropy", "anisotropyRotation", json!(more.anisotropy_direction.to_angle())),
        ("iridescence", "iridescenceFactor", json!(more.iridescence)),
        ("iridescence", "iridescenceIor", json!(more.film_ior)),
        ("iridescence", "iridescenceThicknessMinimum", json!(more.film_thickness[0])),
        ("iridescence", "iridescenceThicknessMaximum", json!(more.film_thickness[1])),
        ("volume", "thicknessFactor", json!(more.thickness / scale)),
        ("volume", "attenuationDistance", json!(reach)),
        ("volume", "attenuationColor", json!((-more.absorption * reach.unwrap_or(0.0)).exp())),
        ("diffuse_transmission", "diffuseTransmissionFactor", json!(more.diffuse_transmission)),
        ("diffuse_transmission", "diffuseTransmissionColorFactor", json!(more.diffuse_transmission_color)),
    ]
}

impl<'a> Looks<'a> {
    pub fn new(pool: &'a Pool<Texture>) -> Self {
        Self { pool, images: HashMap::new(), textures: HashMap::new() }
    }

    /// Gives its index. `scale` is that of its first copy, since glTF measures a thickness in the mesh's space.
    pub fn material(
        &mut self,
        glb: &mut Glb,
        material: &Material,
        sets: SetNumbers,
        scale: f32,
    ) -> io::Result<usize> {
        const PBR: &str = "pbrMetallicRoughness";
        let mut entry = json!({
            "name": material.name,
            "doubleSided": material.double_sided,
            PBR: {
                "baseColorFactor": material.base_color,
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
        });
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => entry["alphaMode"] = json!("BLEND"),
            AlphaMode::Mask(cutoff) => {
                (entry["alphaMode"], entry["alphaCutoff"]) = (json!("MASK"), json!(cutoff))
            }
        }
        if let Some(info) = self.info(glb, material.base_color_texture, sets)? {
            entry[PBR]["baseColorTexture"] = info;
        }
        if material.unlit {
            *glb.extension(&mut entry, "KHR_materials_unlit") = json!({});
            return Ok(glb.push("materials", entry));
        }
        if material.extensions.is_pane {
            let gain = material.base_color.truncate().max_element().max(1.0);
            entry[PBR]["baseColorFactor"] = json!(material.base_color / Vec3::splat(gain).extend(1.0));
            entry["extras"] = pane_extras(gain);
        }
        if let Some(info) = self.info(glb, material.metallic_roughness_texture, sets)? {
            entry[PBR]["metallicRoughnessTexture"] = info;
        }
        if let Some(mut info) = self.info(glb, material.normal_texture, sets)? {
            info["scale"] = json!(material.normal_scale);
            entry["normalTexture"] = info;
        }
        if material.emission != Vec3::ZERO {
            entry["emissiveFactor"] = json!(material.emission / material.emission.max_element().max(1.0));
        }
        if let Some(info) = self.info(glb, material.emission_texture, sets)? {
            entry["emissiveTexture"] = info;
        }
        let pairs = factors(material, scale).into_iter().zip(factors(&Material::default(), 1.0));
        let mut properties = Vec::from_iter(pairs.filter(|(own, usual)| own != usual).map(|(own, _)| own));
        for (map, extension, name, _) in MAPS {
            if let Some(mut info) = self.info(glb, material.maps.get(map), sets)? {
                if map == Map::ClearcoatNormal {
                    info["scale"] = json!(material.extensions.clearcoat_normal_scale);
                }
                properties.push((extension, name, info));
            }
        }
        for (extension, name, value) in properties {
            glb.extension(&mut entry, &format!("KHR_materials_{extension}"))[name] = value;
        }
        Ok(glb.push("materials", entry))
    }

    fn info(
        &mut self,
        glb: &mut Glb,
        slot: Option<TextureSlot>,
        sets: SetNumbers,
    ) -> io::Result<Option<Value>> {
        let Some((slot, texture)) = slot.and_then(|slot| Some((slot, self.pool.get(slot.texture)?))) else {
            return Ok(None);
        };
        let image = match self.images.get(&slot.texture) {
            Some(&known) => known,
            None => *self.images.entry(slot.texture).or_insert(image(glb, texture)?),
        };
        let index = *self.textures.entry((image, slot.wrap, slot.filter)).or_insert_with(|| {
            let [across, down] = slot.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10497,
                Wrap::Mirror => 33648,
                Wrap::Clamp => 33071,
            });
            let magnified = if slot.filter == Filter::Nearest { 9728 } else { 9729 };
            let sampler = json!({"wrapS": across, "wrapT": down, "magFilter": magnified, "minFilter": 9987});
            let sampler = glb.push("samplers", sampler);
            glb.push("textures", json!({"source": image, "sampler": sampler}))
        });
        let mut info = json!({"index": index, "texCoord": sets.0[slot.uv_set as usize].unwrap_or(0)});
        if slot.transform != Affine2::IDENTITY {
            let (scale, angle, offset) = slot.transform.to_scale_angle_translation();
            let angle = if angle.is_finite() { angle } else { 0.0 };
            *glb.extension(&mut info, "KHR_texture_transform") =
                json!({"scale": scale, "rotation": -angle, "offset": offset});
        }
        Ok(Some(info))
    }
}

fn image(glb: &mut Glb, texture: &Texture) -> io::Result<usize> {
    let (view, kind) = match texture.file() {
        Some(file) => (glb.view(&file.bytes, None), file.media_type),
        None => (glb.view(&encode_png(texture.size(), &texture.levels()[0].texels)?, None), "image/png"),
    };
    Ok(glb.push("images", json!({"bufferView": view, "mimeType": kind})))
}
