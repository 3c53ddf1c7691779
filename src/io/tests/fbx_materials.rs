//! FBX's physical materials, and where its textures lie.

use glam::Vec3;

use super::{fbx::*, *};
use crate::scene::{Albedos, Finish, Seen};

/// The class of 3ds Max's physical material.
const PHYSICAL: [i32; 2] = [1_030_429_932, -559_038_463];

/// Texture 10, which shows `image.png`.
fn texture(given: &[(&str, &str)]) -> String {
    format!("Texture: 10, \"Texture::\", \"\" {{\nRelativeFilename: \"image.png\"\n{}}}\n", properties(given))
}

/// `image.png` is black on the left, and white on the right.
fn with_image(text: String) -> Model {
    Folder::new().with("image.png", png(&[[0, 0, 0, 255], [255; 4]])).load("a.fbx", text).unwrap()
}

/// The square, whose first material has these `values` and a texture for each of `mapped`.
fn physical(values: &[(&str, &str)], mapped: &[&str]) -> Model {
    let [a, b] = PHYSICAL;
    let full = |name: &str| format!("3dsMax|Parameters|{name}");
    let mut all =
        vec![("3dsMax|ClassIDa".to_owned(), a.to_string()), ("3dsMax|ClassIDb".to_owned(), b.to_string())];
    all.extend(values.iter().map(|&(name, value)| (full(name), value.to_owned())));
    let all: Vec<_> = all.iter().map(|(name, value)| (&**name, &**value)).collect();
    let material = format!("Material: 9, \"Material::\", \"\" {{\n{}}}\n{}", properties(&all), texture(&[]));
    let mapped: Vec<_> = mapped.iter().map(|name| full(&format!("{name}_map"))).collect();
    let links: Vec<_> = mapped.iter().map(|name| (10, 9, &**name)).collect();
    with_image(file(&material, &links).replace("\"OO\",3,2", "\"OO\",9,2"))
}

/// Of the first material head on, where its textures show `u`.
fn albedos(model: &Model, u: f32) -> Albedos {
    let material = model.material(0);
    let texel = |slot: Option<TextureSlot>| slot.map_or(Vec4::ONE, |_| model.texel(slot, u));
    let base = (material.base_color * texel(material.base_color_texture)).truncate();
    Finish::new(material, base, Vec4::ONE, |_, slot| texel(Some(slot)))
        .albedos(Seen::At { base: 1.0, coat: 1.0 })
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 0.005), "{found} is not {expected:?}");
}

#[test]
fn glass_passes_its_own_colour_and_scatters_its_base_s() {
    let glass = |share, base_weight, mapped: &[&str]| {
        let colors = [("base_color", "0.4,0.4,0.4"), ("trans_color", "0.9,0.9,0.9"), ("reflectivity", "0")];
        physical(&[&colors[..], &[("transparency", share), ("base_weight", base_weight)]].concat(), mapped)
    };
    for (model, u, diffuse, passes) in [
        (glass("1", "0", &[]), 0.25, 0.0, 0.9),
        (glass("1", "1", &["base_color"]), 0.25, 0.0, 0.9),
        (glass("0.5", "1", &[]), 0.25, 0.2, 0.45),
        (glass("0", "1", &["transparency"]), 0.25, 0.4, 0.0),
        (glass("0", "1", &["transparency"]), 0.75, 0.0, 0.9),
        (glass("1", "1", &["trans_color"]), 0.75, 0.0, 1.0),
    ] {
        assert_near(albedos(&model, u).diffuse, [diffuse; 3]);
        assert_near(albedos(&model, u).passes, [passes; 3]);
    }
}

#[test]
fn a_texture_replaces_a_colour_or_its_weight_and_the_other_still_counts() {
    let values = [("base_color", "0.2,0.4,0.6"), ("base_weight", "0.5"), ("reflectivity", "0")];
    assert_near(albedos(&physical(&values, &["base_color"]), 0.75).diffuse, [0.5; 3]);
    assert_near(albedos(&physical(&values, &["base_weight"]), 0.75).diffuse, [0.2, 0.4, 0.6]);
}

#[test]
fn the_reflection_follows_its_weight_colour_index_and_glossiness() {
    let glossy = |values: &[(&str, &str)], mapped, u| {
        albedos(&physical(&[values, &[("roughness", "1"), ("roughness_inv", "1")]].concat(), mapped), u)
            .glossy
    };
    assert_near(glossy(&[("reflectivity", "0")], &[], 0.0), [0.0; 3]);
    let tinted = [("reflectivity", "0.5"), ("refl_color", "0.8,0.4,0"), ("trans_ior", "3")];
    assert_near(glossy(&tinted, &[], 0.0), [0.1, 0.05, 0.0]);
    assert_near(glossy(&tinted, &["reflectivity"], 0.25), [0.0; 3]);
    assert_near(glossy(&tinted, &["reflectivity"], 0.75), [0.2, 0.1, 0.0]);
    assert_near(glossy(&tinted, &["refl_color"], 0.75), [0.125; 3]);
    assert_eq!(physical(&[("roughness", "0.75"), ("roughness_inv", "1")], &[]).material(0).roughness, 0.25);
}

#[test]
fn blender_s_specular_level_scales_an_ordinary_reflection() {
    for (written, reflected) in [(0.0, 0.0), (0.25, 0.04), (0.5, 0.08)] {
        let given = format!("\"A\",100\nP: \"SpecularFactor\", \"Number\", \"\", \"A\",{written}");
        let model = open("a.fbx", from_blender(&file("", &[]).replace("\"A\",30", &given)));
        assert_near(albedos(&model, 0.0).glossy, [reflected; 3]);
    }
}

#[test]
fn a_texture_s_frame_is_moved_and_turned_over_the_mesh() {
    let flip = |uv: [f32; 2]| Vec2::new(uv[0], 1.0 - uv[1]);
    let textured = |given: &[(&str, &str)]| file(&texture(given), &[(10, 3, "DiffuseColor")]);
    for (text, uv, read) in [
        (textured(&[("Translation", "0.25,0.5,0")]), [1.0, 1.0], [0.75, 0.5]),
        // A quarter turn anticlockwise about the middle brings the image's right edge to the top.
        (textured(&[("Translation", "1,0,0"), ("Rotation", "0,0,90")]), [0.5, 1.0], [1.0, 0.5]),
        (
            textured(&[("TextureRotationPivot", "0.5,0.5,0"), ("Rotation", "0,0,90"), ("Scaling", "3,1,1")]),
            [0.5, 1.0],
            [3.0, 0.5],
        ),
        (from_blender(&textured(&[("Rotation", "0,0,-1.5707963")])), [0.0, 1.0], [1.0, 0.0]),
        (textured(&[("UVSwap", "1")]), [0.25, 1.0], [1.0, 0.25]),
    ] {
        let found =
            with_image(text).material(0).base_color_texture.unwrap().transform.transform_point2(flip(uv));
        assert!(found.abs_diff_eq(flip(read), 1e-5), "{found} is not {}", flip(read));
    }
}

#[test]
fn a_texture_reads_the_set_of_coordinates_that_it_names() {
    let set = |number: u32| {
        format!(
            "LayerElementUV: {number} {{\nName: \"set {number}\"\nMappingInformationType: \"AllSame\"\n\
            ReferenceInformationType: \"Direct\"\nUV: *2 {{ a: {number},1 }}\n}}\n"
        )
    };
    for number in 1..=3 {
        let text = file(&texture(&[("UVSet", &format!("\"set {number}\""))]), &[(10, 3, "DiffuseColor")]);
        let model = with_image(
            text.replace("LayerElementMaterial", &([1, 2, 3].map(set).concat() + "LayerElementMaterial")),
        );
        let slot = model.material(0).base_color_texture.unwrap();
        assert_eq!(model.mesh(0).uvs(slot.uv_set), [Vec2::X * number as f32; 3]);
        assert_warns(&model, &[]);
    }
}
