use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::{gltf_file::*, *};
use crate::{
    io::texels::SpecularGlossiness,
    math::Random,
    scene::{AlphaMode, Extensions, Filter, Map, Seen, UvSet, Wrap},
};

/// A triangle with `material`. Texture 0 is grey 128 on the left and red on the right.
pub fn painted(material: Value) -> File {
    let mut file = File::new(&TRIANGLE)
        .with("/materials", json!([material]))
        .with("/textures", json!([{ "source": 0 }]));
    file.json["images"] = json!([{ "bufferView": file.view(&png(&[[128; 4], RED])) }]);
    file.with("/meshes/0/primitives/0/material", 0.into())
}

pub fn textured() -> File {
    painted(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
}

#[test]
fn factors_are_read() {
    let model = painted(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.25, 1, 0.5], "metallicFactor": 0.25, "roughnessFactor": 0.75 },
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "MASK",
        "alphaCutoff": 0.25,
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 8 },
            "KHR_materials_specular": { "specularFactor": 0 },
            "KHR_materials_transmission": { "transmissionFactor": 0.5 },
        },
    }))
    .open();
    let expected = Material {
        base_color: Vec4::new(0.5, 0.25, 1.0, 0.5),
        metallic: 0.25,
        roughness: 0.75,
        emission: Vec3::new(8.0, 4.0, 0.0),
        specular: 0.0,
        transmission: 0.5,
        alpha_mode: AlphaMode::Mask(0.25),
        double_sided: false,
        ..Material::default()
    };
    assert_eq!(*model.material(0), expected);
    assert_warns(&model, &[]);
}

#[test]
fn extensions_are_read_with_their_maps_and_a_solid_s_thickness_follows_its_node() {
    let (slot, shifted) = (json!({ "index": 0 }), json!({ "KHR_texture_transform": { "offset": [0.5, 0] } }));
    let model = painted(json!({ "extensions": {
        "KHR_materials_ior": { "ior": 1.33 },
        "KHR_materials_dispersion": { "dispersion": 0.4 },
        "KHR_materials_transmission": { "transmissionFactor": 1, "transmissionTexture": slot },
        "KHR_materials_volume": { "thicknessFactor": 2, "attenuationColor": [1, 0.5, 0.25], "attenuationDistance": 0.5 },
        "KHR_materials_specular": { "specularColorFactor": [2, 1, 0], "specularColorTexture": slot },
        "KHR_materials_clearcoat": { "clearcoatFactor": 7, "clearcoatTexture": slot },
        "KHR_materials_sheen": { "sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.5 },
        "KHR_materials_anisotropy": { "anisotropyStrength": 0.5, "anisotropyTexture": { "index": 0, "extensions": shifted } },
        "KHR_materials_iridescence": { "iridescenceFactor": 1, "iridescenceThicknessMaximum": 550 },
        "KHR_materials_diffuse_transmission": { "diffuseTransmissionFactor": 0.25 },
    } }))
    .with("/nodes/0/scale", json!([3, 3, 3]))
    .open();
    let Material { extensions, maps, .. } = model.material(0);
    let expected = Extensions {
        ior: 1.33,
        dispersion: 0.4,
        thickness: 6.0,
        absorption: extensions.absorption,
        specular_color: Vec3::new(2.0, 1.0, 0.0),
        clearcoat: 1.0,
        sheen_color: Vec3::Y,
        sheen_roughness: 0.5,
        anisotropy: 0.5,
        iridescence: 1.0,
        film_thickness: [100.0, 550.0],
        diffuse_transmission: 0.25,
        ..Extensions::default()
    };
    assert_eq!(*extensions, expected);
    assert!((extensions.absorption * -0.5).exp().abs_diff_eq(Vec3::new(1.0, 0.5, 0.25), 1e-6));
    let uses = [(Map::Transmission, 0), (Map::SpecularColor, 1), (Map::Clearcoat, 0), (Map::Anisotropy, 2)];
    assert_eq!(maps.uses, uses);
    assert_warns(&model, &[]);
}

fn albedos_head_on(model: &Model) -> crate::scene::Albedos {
    model.scene.mean_finish(model.material(0), Vec3::ZERO).albedos(Seen::At { base: 1.0, coat: 1.0 })
}

#[test]
fn the_index_of_a_converted_metal_reflects_its_whole_specular_colour() {
    for ior in [0, 1000] {
        let model = painted(json!({
            "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0 },
            "extensions": {
                "KHR_materials_ior": { "ior": ior },
                "KHR_materials_specular": { "specularColorFactor": [0.9, 0.6, 0.5] },
            },
        }));
        assert!(albedos_head_on(&model.open()).glossy.abs_diff_eq(Vec3::new(0.9, 0.6, 0.5), 0.005));
    }
}

#[test]
fn light_that_crosses_a_translucent_sheet_or_solid_is_absorbed_for_one_thickness() {
    let wax = || {
        painted(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": {
            "KHR_materials_specular": { "specularFactor": 0 },
            "KHR_materials_diffuse_transmission": { "diffuseTransmissionFactor": 1 },
            "KHR_materials_volume": { "thicknessFactor": 1, "attenuationColor": [0.9, 0.5, 0.1], "attenuationDistance": 2 },
        } }))
        .with("/nodes/0/scale", json!([2, 2, 2]))
    };
    let (mut solid, [o, x, y, z]) = (wax(), [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(Vec3::into));
    let tetrahedron: [[f32; 3]; 12] = [o, y, x, o, x, z, o, z, y, x, y, z];
    let positions = solid.floats(3, tetrahedron.as_flattened());
    solid.attribute("POSITION", positions);
    for (file, surfaces) in [(wax(), 1.0), (solid, 2.0)] {
        let passed = albedos_head_on(&file.open()).translucent.powf(surfaces);
        assert!(passed.abs_diff_eq(Vec3::new(0.9, 0.5, 0.1), 1e-4), "{passed}");
    }
}

#[test]
fn an_unlit_material_has_only_its_base_colour() {
    let slot = json!({ "index": 0 });
    let pbr = json!({ "baseColorFactor": [0.5, 0.25, 1, 1], "baseColorTexture": slot, "roughnessFactor": 0 });
    let unlit = json!({ "KHR_materials_unlit": {} });
    let model = painted(json!({ "pbrMetallicRoughness": pbr, "emissiveFactor": [1, 1, 1], "emissiveTexture": slot, "extensions": unlit })).open();
    let base_color_texture = model.scene.textures.iter().next().map(|(id, _)| id.into());
    let expected = Material {
        base_color_texture,
        double_sided: false,
        unlit: true,
        ..Material::matte(Vec3::new(0.5, 0.25, 1.0))
    };
    assert_eq!(*model.material(0), expected);
}

#[test]
fn tangents_are_kept_for_a_normal_map_if_there_are_normals() {
    let tangents = |material: Value, attributes: &[&str]| {
        let mut file = painted(material);
        let accessors =
            [file.floats(4, &[0.0, 2.0, 0.0, -1.0].repeat(3)), file.floats(3, &[0.0, 0.0, 1.0].repeat(3))];
        attributes.iter().zip(accessors).for_each(|(name, accessor)| file.attribute(name, accessor));
        file.open().mesh(0).tangents().to_vec()
    };
    let bumpy = json!({ "normalTexture": { "index": 0 } });
    assert_eq!(tangents(bumpy.clone(), &["TANGENT", "NORMAL"]), [Vec4::Y - Vec4::W; 3]);
    assert!(
        tangents(bumpy, &["TANGENT"]).is_empty() && tangents(json!({}), &["TANGENT", "NORMAL"]).is_empty()
    );
}

/// Two copies of a triangle whose material is "plain", or "navy" in the second of two variants.
pub fn varied() -> File {
    let names = json!({ "KHR_materials_variants": { "variants": [{ "name": "Sand" }, { "name": "Navy" }] } });
    let mappings = json!({ "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [1] }] } });
    File::new(&TRIANGLE)
        .with("/nodes", json!([{ "mesh": 0, "children": [1] }, { "mesh": 0 }]))
        .with("/materials", json!([{ "name": "navy" }, { "name": "plain" }]))
        .with("/extensions", names)
        .with("/meshes/0/primitives/0/material", 1.into())
        .with("/meshes/0/primitives/0/extensions", mappings)
}

#[test]
fn a_variant_changes_the_materials_that_it_lists() {
    let mut model = varied().open();
    assert_eq!(model.variants.names(), ["Sand", "Navy"]);
    for (variant, name) in [
        (None, "plain"),
        (Some("Navy"), "navy"),
        (Some("Sand"), "plain"),
        (Some("Navy"), "navy"),
        (None, "plain"),
    ] {
        model.variants.apply(&mut model.scene, variant);
        assert_eq!([0, 1].map(|object| &model.material(object).name), [name; 2]);
    }
}

#[test]
fn an_image_is_decoded_once_for_each_encoding() {
    let slot = json!({ "index": 0 });
    let pbr = json!({ "baseColorTexture": slot, "metallicRoughnessTexture": slot });
    let model =
        painted(json!({ "pbrMetallicRoughness": pbr, "normalTexture": slot, "emissiveTexture": slot }))
            .open();
    let greys = [0, 1, 2, 3].map(|slot| model.texel(model.material(0).texture_slots()[slot], 0.25).x);
    assert!(Vec4::from(greys).abs_diff_eq(Vec4::new(0.2159, 0.502, 0.502, 0.2159), 1e-3), "{greys:?}");
    assert_eq!(model.scene.textures.len(), 2);
}

#[test]
fn samplers_transforms_and_later_uv_sets_apply() {
    let transform =
        json!({ "offset": [1, 2], "rotation": std::f64::consts::FRAC_PI_2, "scale": [3, 4], "texCoord": 2 });
    let mut file = painted(
        json!({ "normalTexture": { "index": 0, "extensions": { "KHR_texture_transform": transform } } }),
    )
    .with("/samplers", json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]))
    .with("/textures/0/sampler", 0.into());
    let uvs = file.floats(2, &[0.5; 6]);
    file.attribute("TEXCOORD_2", uvs);
    let model = file.open();
    let slot = model.material(0).normal_texture.unwrap();
    assert_eq!(
        (slot.wrap, slot.filter, slot.uv_set),
        ([Wrap::Clamp, Wrap::Mirror], Filter::Nearest, UvSet::Second)
    );
    assert_eq!(model.mesh(0).uvs(slot.uv_set), [Vec2::splat(0.5); 3]);
    // Scaled to (3, 4), turned a quarter with v downward to (4, −3), then moved.
    assert!(slot.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(5.0, -1.0), 1e-5));
}

#[test]
fn webp_is_preferred_to_its_fallback() {
    let mut file = textured().with("/textures/0/extensions", json!({ "EXT_texture_webp": { "source": 1 } }));
    file.push("images", json!({ "uri": data_uri(&image(ImageFormat::WebP, &[GREEN])) }));
    let model = file.open();
    assert_eq!(model.texel(model.material(0).base_color_texture, 0.75), Vec4::new(0.0, 1.0, 0.0, 1.0));
}

#[test]
fn an_image_that_cannot_be_read_is_a_warning() {
    let whole = png(&[RED; 64]);
    let dds = json!([{ "extensions": { "MSFT_texture_dds": { "source": 0 } } }]);
    let cases = [
        (
            textured().with("/textures", dds).with("/extensionsRequired", json!(["MSFT_texture_dds"])),
            "need MSFT_texture_dds",
        ),
        (textured().with("/images", json!([{ "uri": "lost%20one.png" }])), "\"lost one.png\" was skipped"),
        (textured().with("/images", json!([{ "uri": "http://example.invalid/a.png" }])), "network"),
        (textured().with("/images", json!([{ "uri": data_uri(b"not an image") }])), "known format"),
        (textured().with("/images", json!([{ "uri": data_uri(&whole[..45]) }])), "damaged"),
    ];
    for (file, words) in cases {
        let model = file.open();
        assert_warns(&model, &[words]);
        assert_eq!((model.material(0).base_color_texture, model.scene.textures.len()), (None, 0));
    }
}

#[test]
fn an_extension_has_no_map_of_an_image_with_bad_pixels() {
    let coat = json!({ "clearcoatFactor": 0.5, "clearcoatTexture": { "index": 0 } });
    let model = painted(json!({ "extensions": { "KHR_materials_clearcoat": coat } }))
        .with("/images", json!([{ "uri": data_uri(&png(&[RED; 64])[..45]) }]))
        .open();
    assert_warns(&model, &["damaged"]);
    let material = model.material(0);
    assert_eq!((material.maps.get(Map::Clearcoat), material.extensions.clearcoat), (None, 0.5));
}

#[test]
fn an_image_is_taken_up_to_the_limit_and_refused_past_it() {
    let wide =
        |width: usize| textured().with("/images", json!([{ "uri": data_uri(&png(&vec![RED; width])) }]));
    assert_eq!(wide(16_384).open().scene.textures.iter().next().unwrap().1.size().x, 16_384);
    wide(16_385).assert_refused("the limit is 16384");
}

#[test]
fn specular_glossiness_inverts_the_metallic_model() {
    let mut random = Random::new(3);
    for _ in 0..200 {
        let base = Vec3::from([(); 3].map(|()| random.between(0.1, 1.0)));
        let metallic = random.unit();
        let specular = Vec3::splat(0.04).lerp(base, metallic);
        let diffuse = base * 0.96 * (1.0 - metallic) / (1.0 - specular.max_element());
        let (found, found_metallic) =
            SpecularGlossiness { diffuse: diffuse.extend(0.5), specular, glossiness: 1.0 }.to_metal();
        assert!(
            found.abs_diff_eq(base.extend(0.5), 1e-3) && (found_metallic - metallic).abs() < 1e-3,
            "{base} {metallic}"
        );
    }
}

#[test]
fn specular_glossiness_textures_are_converted_texel_by_texel() {
    let glossy = json!({ "diffuseFactor": [0, 0, 0, 1], "glossinessFactor": 0.8, "specularGlossinessTexture": { "index": 0 } });
    let model = painted(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } })).open();
    let material = model.material(0);
    assert!(model.texel(material.base_color_texture, 0.75).abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 1.0), 0.01));
    let finish = [0.25, 0.75].map(|u| model.texel(material.metallic_roughness_texture, u));
    assert!(
        finish[0].abs_diff_eq(Vec4::new(1.0, 0.6, 1.0, 1.0), 0.01) && (finish[1].y - 0.2).abs() < 0.01,
        "{finish:?}"
    );
    assert_eq!((material.base_color, material.metallic, material.roughness), (Vec4::ONE, 1.0, 1.0));
}
