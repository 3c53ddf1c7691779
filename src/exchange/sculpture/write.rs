use std::io::{self, Cursor};

use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};

use super::extras::{Extras, KEY, ModelExtras, TextureExtras, VERSION};
use crate::{
    exchange::shape_name::ShapeName,
    scene::{AlphaMode, Material, Mesh, Texture, UvSet},
    sculpt::{ElementModel, Palette, Sculpture, Shape},
};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

// OpenGL's numbers, which glTF uses.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The file for a sculpture at rest.
pub fn glb(sculpture: &Sculpture) -> io::Result<Vec<u8>> {
    let look = &sculpture.settings().look;
    let (palette, mut buffer) = (Palette::new(look), Buffer::default());
    let mut meshes = vec![buffer.mesh(&sculpture.canvas_mesh(), 0)];
    let mut materials = vec![material(&palette.canvas, None)];
    let mut nodes = vec![json!({"name": "canvas", "mesh": 0})];
    for (variant, (mesh, surface)) in palette.variants.iter().enumerate() {
        let (translations, rotations, scales): (Vec<_>, Vec<_>, Vec<_>) = sculpture
            .instances()
            .filter(|instance| instance.variant == variant)
            .map(|instance| (instance.translation, instance.rotation, instance.scale))
            .collect();
        if translations.is_empty() {
            continue;
        }
        let attributes = json!({
            "TRANSLATION": buffer.floats(&translations, None),
            "ROTATION": buffer.floats(&rotations, None),
            "SCALE": buffer.floats(&scales, None),
        });
        let extensions = json!({INSTANCING: {"attributes": attributes}});
        nodes.push(json!({"name": surface.name, "mesh": meshes.len(), "extensions": extensions}));
        meshes.push(buffer.mesh(mesh, materials.len()));
        materials.push(material(surface, Some(0)));
    }
    let image = buffer.view(&png(&palette.texture)?, None);
    let extras = extras(sculpture, &mut buffer);
    let extensions =
        if look.emission == Vec3::ZERO { vec![INSTANCING] } else { vec![INSTANCING, EMISSIVE_STRENGTH] };
    let document = json!({
        "asset": {"version": "2.0", "generator": "voxcone"},
        "extensionsUsed": extensions,
        "scene": 0,
        "scenes": [{"name": "sculpture", "nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "textures": [{"source": 0}],
        "images": [{"bufferView": image, "mimeType": "image/png"}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.bytes.len()}],
        "extras": {KEY: extras},
    });
    // The header's length is worked out as it is written.
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb =
        gltf::Glb { header, json: serde_json::to_vec(&document)?.into(), bin: Some(buffer.bytes.into()) };
    glb.to_vec().map_err(io::Error::other)
}

fn extras(sculpture: &Sculpture, buffer: &mut Buffer) -> Extras {
    let records = sculpture.records();
    let (settings, look) = (&records.settings, &records.settings.look);
    let words = |number: u64| [(number >> 32) as u32, number as u32];
    Extras {
        version: VERSION,
        detail: settings.detail,
        size: settings.size,
        shape: ShapeName::of(&look.shape),
        squish: look.squish,
        emission: look.emission,
        color: look.color,
        seed: words(settings.seed),
        random: words(records.random),
        vertices: buffer.view(&records.vertices, None),
        faces: buffer.view(&records.faces, None),
        anchors: buffer.view(&records.anchors, None),
        model: if let Shape::Model(model) = &look.shape { Some(model_extras(model, buffer)) } else { None },
    }
}

fn model_extras(model: &ElementModel, buffer: &mut Buffer) -> ModelExtras {
    ModelExtras {
        positions: buffer.view(model.mesh.positions(), None),
        triangles: buffer.view(model.mesh.triangles(), None),
        colors: buffer.view(model.mesh.colors(), None),
        texture: model.texture.as_ref().map(|texture| TextureExtras {
            uvs: buffer.view(model.mesh.uvs(UvSet::First), None),
            size: texture.size(),
            texels: buffer.view(&texture.levels()[0].texels, None),
        }),
        cutoff: model.cutoff,
    }
}

fn material(material: &Material, texture: Option<usize>) -> Value {
    let mut entry = json!({
        "name": material.name,
        "doubleSided": material.double_sided,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        },
    });
    if let AlphaMode::Mask(cutoff) = material.alpha_mode {
        (entry["alphaMode"], entry["alphaCutoff"]) = (json!("MASK"), json!(cutoff));
    }
    let Some(texture) = texture else { return entry };
    entry["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
    if material.emission != Vec3::ZERO {
        let strength = material.emission.max_element();
        entry["emissiveFactor"] = json!(material.emission / strength);
        entry["emissiveTexture"] = json!({"index": texture});
        entry["extensions"] = json!({EMISSIVE_STRENGTH: {"emissiveStrength": strength}});
    }
    entry
}

fn png(texture: &Texture) -> io::Result<Vec<u8>> {
    let (mut png, size) = (Cursor::new(Vec::new()), texture.size());
    let (texels, layout) = (texture.levels()[0].texels.as_flattened(), image::ColorType::Rgba8);
    image::write_buffer_with_format(&mut png, texels, size.x, size.y, layout, image::ImageFormat::Png)
        .map_err(io::Error::other)?;
    Ok(png.into_inner())
}

/// The binary chunk, with the views and accessors that describe it.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view<T: Pod>(&mut self, items: &[T], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(items)});
        target.into_iter().for_each(|target| view["target"] = json!(target));
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.push(view);
        self.views.len() - 1
    }

    fn accessor(&mut self, view: usize, component: u32, kind: &str, count: usize) -> usize {
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "type": kind, "count": count}));
        self.accessors.len() - 1
    }

    /// An accessor for vectors of two to four floats.
    fn floats<T: Pod>(&mut self, vectors: &[T], target: Option<u32>) -> usize {
        let view = self.view(vectors, target);
        self.accessor(view, FLOAT, &format!("VEC{}", size_of::<T>() / 4), vectors.len())
    }

    fn mesh(&mut self, mesh: &Mesh, material: usize) -> Value {
        let positions = self.floats(mesh.positions(), Some(ARRAY_BUFFER));
        let bounds = crate::scene::Bounds::around(mesh.positions().iter().map(|p| p.as_dvec3()));
        self.accessors[positions]["min"] = json!(bounds.min);
        self.accessors[positions]["max"] = json!(bounds.max);
        let mut attributes = json!({"POSITION": positions});
        self.attribute(&mut attributes, "NORMAL", mesh.normals());
        self.attribute(&mut attributes, "TEXCOORD_0", mesh.uvs(UvSet::First));
        self.attribute(&mut attributes, "COLOR_0", mesh.colors());
        let view = self.view(mesh.triangles(), Some(ELEMENT_ARRAY_BUFFER));
        let indices = self.accessor(view, UNSIGNED_INT, "SCALAR", 3 * mesh.triangles().len());
        json!({"primitives": [{"attributes": attributes, "indices": indices, "material": material}]})
    }

    fn attribute<T: Pod>(&mut self, attributes: &mut Value, name: &str, vectors: &[T]) {
        if !vectors.is_empty() {
            attributes[name] = json!(self.floats(vectors, Some(ARRAY_BUFFER)));
        }
    }
}
