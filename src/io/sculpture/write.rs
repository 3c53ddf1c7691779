use std::io;

use glam::Vec3;
use serde_json::json;

use super::extras::{Extras, KEY, ModelExtras, TextureExtras, VERSION};
use crate::{
    io::export::{Glb, Looks, SetNumbers},
    io::shape_name::ShapeName,
    scene::{Material, Mesh, Pool, UvSet},
    sculpt::{ElementModel, Palette, Sculpture, Shape},
};

/// The file for a sculpture at rest.
pub fn glb(sculpture: &Sculpture) -> io::Result<Vec<u8>> {
    let (palette, mut glb, mut textures) =
        (Palette::new(&sculpture.settings().look), Glb::default(), Pool::default());
    let slot = Some(textures.add(palette.texture.clone()).into());
    let mut looks = Looks::new(&textures);
    let mut add_mesh = |glb: &mut Glb, mesh: &Mesh, material: &Material| {
        let mut primitive = glb.primitive(mesh, SetNumbers::PLAIN, &[]);
        primitive["material"] = json!(looks.material(glb, material, SetNumbers::PLAIN, 1.0)?);
        io::Result::Ok(glb.push("meshes", json!({"primitives": [primitive]})))
    };
    let canvas = add_mesh(&mut glb, &sculpture.canvas_mesh(), &palette.canvas)?;
    let mut nodes = vec![glb.push("nodes", json!({"name": "canvas", "mesh": canvas}))];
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
            "TRANSLATION": glb.floats(&translations, None),
            "ROTATION": glb.floats(&rotations, None),
            "SCALE": glb.floats(&scales, None),
        });
        let emission_texture = slot.filter(|_| surface.emission != Vec3::ZERO);
        let material = Material { base_color_texture: slot, emission_texture, ..surface.clone() };
        let mut node = json!({"name": surface.name, "mesh": add_mesh(&mut glb, mesh, &material)?});
        *glb.extension(&mut node, "EXT_mesh_gpu_instancing") = json!({"attributes": attributes});
        nodes.push(glb.push("nodes", node));
    }
    let extras = extras(sculpture, &mut glb);
    glb.finish(json!({"scenes": [{"name": "sculpture", "nodes": nodes}], "extras": {KEY: extras}}))
}

fn extras(sculpture: &Sculpture, glb: &mut Glb) -> Extras {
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
        vertices: glb.view(&records.vertices, None),
        faces: glb.view(&records.faces, None),
        anchors: glb.view(&records.anchors, None),
        model: if let Shape::Model(model) = &look.shape { Some(model_extras(model, glb)) } else { None },
    }
}

fn model_extras(model: &ElementModel, glb: &mut Glb) -> ModelExtras {
    ModelExtras {
        positions: glb.view(model.mesh.positions(), None),
        triangles: glb.view(model.mesh.triangles(), None),
        colors: glb.view(model.mesh.colors(), None),
        texture: model.texture.as_ref().map(|texture| TextureExtras {
            uvs: glb.view(model.mesh.uvs(UvSet::First), None),
            size: texture.size(),
            texels: glb.view(&texture.levels()[0].texels, None),
        }),
        cutoff: model.cutoff,
    }
}
