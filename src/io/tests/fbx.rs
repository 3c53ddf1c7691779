use glam::Vec3;

use super::*;
use crate::scene::{AlphaMode, LightKind, Projection, UvSet};

/// One second, in the format's ticks.
pub const SECOND: u64 = 46_186_158_000;

/// A square of 100 units in the XY plane, in two materials. The units are centimetres, with +Y up.
const SQUARE: &str = r#"
Geometry: 1, "Geometry::", "Mesh" {
  Vertices: *12 { a: 0,0,0, 100,0,0, 100,100,0, 0,100,0 }
  PolygonVertexIndex: *6 { a: 0,1,-3, 0,2,-4 }
  LayerElementUV: 0 {
    Name: "map"
    MappingInformationType: "ByVertice"
    ReferenceInformationType: "Direct"
    UV: *8 { a: 0,0, 1,0.25, 1,1, 0,1 }
  }
  LayerElementMaterial: 0 {
    MappingInformationType: "ByPolygon"
    ReferenceInformationType: "IndexToDirect"
    Materials: *2 { a: 0,1 }
  }
}
Model: 2, "Model::square", "Mesh" {
  Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,0,50 }
}
Material: 3, "Material::paint", "" {
  ShadingModel: "phong"
  Properties70: {
    P: "DiffuseColor", "Color", "", "A",1,0.5,0
    P: "DiffuseFactor", "Number", "", "A",0.5
    P: "SpecularColor", "Color", "", "A",0.25,0.25,0.25
    P: "ShininessExponent", "Number", "", "A",30
    P: "TransparentColor", "Color", "", "A",1,1,1
    P: "TransparencyFactor", "Number", "", "A",0.25
  }
}
Material: 4, "Material::lamp", "" {
  ShadingModel: "lambert"
  Properties70: {
    P: "EmissiveColor", "Color", "", "A",1,0.5,0
    P: "EmissiveFactor", "Number", "", "A",4
  }
}
"#;

/// The square with more `objects`. Each of `links` is a child, its parent, and the parent's property or nothing.
pub fn file(objects: &str, links: &[(u32, u32, &str)]) -> String {
    let link = |&(child, parent, property): &(u32, u32, &str)| match property {
        "" => format!("C: \"OO\",{child},{parent}\n"),
        _ => format!("C: \"OP\",{child},{parent}, \"{property}\"\n"),
    };
    let links: String =
        [(2, 0, ""), (1, 2, ""), (3, 2, ""), (4, 2, "")].iter().chain(links).map(link).collect();
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\nProperties70: {{\n{}}}\n}}\n\
        Objects: {{{SQUARE}{objects}}}\nConnections: {{\n{links}}}\n",
        settings([1, 1, 2, 1], 1.0)
    )
}

/// The same file, as Blender would sign it.
pub fn from_blender(text: &str) -> String {
    text.replace(
        "FBXVersion: 7400\n",
        "FBXVersion: 7400\nCreator: \"Blender (stable FBX IO) - 4.2.0 - 5.12.3\"\n",
    )
}

/// A block of properties, each with its numbers.
pub fn properties(all: &[(&str, &str)]) -> String {
    let line = |(name, value): &(&str, &str)| format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n");
    format!("Properties70: {{\n{}}}\n", all.iter().map(line).collect::<String>())
}

/// `axes` are the up axis, its sign, the front axis and its sign.
fn settings(axes: [i32; 4], centimetres: f64) -> String {
    let names = ["UpAxis", "UpAxisSign", "FrontAxis", "FrontAxisSign", "CoordAxis", "CoordAxisSign"];
    let values = names.iter().zip(axes.into_iter().chain([0, 1]));
    let axes: String =
        values.map(|(name, value)| format!("P: \"{name}\", \"int\", \"Integer\", \"\",{value}\n")).collect();
    format!("{axes}P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",{centimetres}\n")
}

/// The square, with a take in which one component of `property` of `target` goes `from` and `to` in two seconds.
pub fn animated(
    objects: &str,
    links: &[(u32, u32, &str)],
    (target, property, component): (u32, &str, &str),
    [from, to]: [f32; 2],
) -> String {
    let take = format!(
        "AnimationStack: 90, \"AnimStack::Move\", \"\" {{\n}}\nAnimationLayer: 91, \"AnimLayer::\", \"\" {{\n}}\n\
        AnimationCurveNode: 92, \"AnimCurveNode::\", \"\" {{\n}}\nAnimationCurve: 93, \"AnimCurve::\", \"\" {{\n\
        KeyTime: *2 {{ a: 0,{} }}\nKeyValueFloat: *2 {{ a: {from},{to} }}\nKeyAttrFlags: *1 {{ a: 4 }}\n\
        KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\nKeyAttrRefCount: *1 {{ a: 2 }}\n}}\n",
        2 * SECOND
    );
    let own = [(91, 90, ""), (92, 91, ""), (92, target, property), (93, 92, component)];
    file(&format!("{objects}{take}"), &[links, &own].concat())
}

pub fn posed(text: &str, seconds: f32) -> Model {
    let mut model = open("a.fbx", text);
    model.animation.pose(&mut model.scene, None, seconds);
    model
}

/// The square's top follows a bone, which rises by 4 m; its bottom has no weight.
pub fn skinned() -> String {
    let objects = r#"
Model: 10, "Model::bone", "LimbNode" {
}
Deformer: 11, "Deformer::", "Skin" {
}
Deformer: 12, "SubDeformer::", "Cluster" {
  Indexes: *2 { a: 2,3 }
  Weights: *2 { a: 1,1 }
  Transform: *16 { a: 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,50,1 }
  TransformLink: *16 { a: 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1 }
}
"#;
    let links = [(10, 0, ""), (11, 1, ""), (12, 11, ""), (10, 12, "")];
    animated(objects, &links, (10, "Lcl Translation", "d|Y"), [0.0, 400.0])
}

/// A blend shape moves one corner by 2 m along X.
pub fn morphed() -> String {
    let objects = r#"
Deformer: 10, "Deformer::", "BlendShape" {
}
Deformer: 11, "SubDeformer::wide", "BlendShapeChannel" {
  DeformPercent: 0
  FullWeights: *1 { a: 100 }
}
Geometry: 12, "Geometry::wide", "Shape" {
  Indexes: *1 { a: 1 }
  Vertices: *3 { a: 200,0,0 }
}
"#;
    animated(
        objects,
        &[(10, 1, ""), (11, 10, ""), (12, 11, "")],
        (11, "DeformPercent", "d|DeformPercent"),
        [0.0, 100.0],
    )
}

/// A spot light that dims and a camera, neither of them turned.
pub fn staged() -> String {
    let objects = r#"
Model: 10, "Model::spot", "Light" {
  Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,300,0 }
}
NodeAttribute: 11, "NodeAttribute::", "Light" {
  Properties70: {
    P: "LightType", "enum", "", "",2
    P: "DecayType", "enum", "", "",2
    P: "Intensity", "Number", "", "A",800
    P: "InnerAngle", "Number", "", "A",30
    P: "OuterAngle", "Number", "", "A",90
  }
}
Model: 12, "Model::lens", "Camera" {
}
NodeAttribute: 13, "NodeAttribute::", "Camera" {
  Properties70: {
    P: "ApertureMode", "enum", "", "",2
    P: "FieldOfView", "FieldOfView", "", "A",60
    P: "NearPlane", "double", "Number", "",25
  }
}
"#;
    animated(
        objects,
        &[(10, 0, ""), (11, 10, ""), (12, 0, ""), (13, 12, "")],
        (11, "Intensity", "d|Intensity"),
        [800.0, 0.0],
    )
}

#[test]
fn units_and_axes_become_metres_with_y_up() {
    let model = open("a.FBX", file("", &[]));
    model.assert_bounds([0.0, 0.0, 0.5], [1.0, 1.0, 0.5]);
    assert_eq!((model.triangles, model.scene.objects.len()), (2, 2));
    assert_eq!(model.mesh(0).uvs(UvSet::First)[1], Vec2::new(1.0, 0.75));
    assert_warns(&model, &[]);
    let in_inches_with_z_up =
        file("", &[]).replace(&settings([1, 1, 2, 1], 1.0), &settings([2, 1, 1, -1], 2.54));
    let turned = open("a.fbx", in_inches_with_z_up);
    turned.assert_bounds([0.0, 1.27, -2.54], [2.54, 1.27, 0.0]);
    assert!(turned.areas().iter().all(|area| area.y > 0.0));
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    for bytes in resaved(&file("", &[])) {
        assert!((open("a.fbx", bytes).area() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn nodes_share_a_mesh_and_hidden_ones_are_left_out() {
    let copy = |visibility: u32| {
        let objects = format!(
            "Model: 10, \"Model::copy\", \"Mesh\" {{\nProperties70: {{\nP: \"GeometricTranslation\", \"Vector3D\", \"Vector\", \"\",200,0,0\n\
            P: \"Visibility\", \"Visibility\", \"\", \"A\",{visibility}\n}}\n}}\n"
        );
        open("a.fbx", file(&objects, &[(10, 2, ""), (1, 10, "")]))
    };
    copy(1).assert_bounds([0.0, 0.0, 0.5], [3.0, 1.0, 0.5]);
    assert_eq!((copy(1).triangles, copy(1).scene.meshes.len(), copy(0).triangles), (4, 2, 2));
}

#[test]
fn a_surveyed_mesh_keeps_its_millimetres_and_a_bad_vertex_costs_its_faces() {
    let corners = "0,0,0, 100,0,0, 100,100,0, 0,100,0";
    let far = file("", &[]).replace(corners, "4e8,0,0, 400000000.1,0,0, 400000000.1,1,0, 4e8,1,0");
    open("a.fbx", far).assert_bounds([4e6, 0.0, 0.5], [4_000_000.001, 0.01, 0.5]);
    let model = open("a.fbx", file("", &[]).replace(corners, "0,0,0, 1e999,0,0, 100,100,0, 0,100,0"));
    assert!((model.area() - 0.5).abs() < 1e-6);
    assert_warns(&model, &["not a finite number"]);
}

#[test]
fn classic_materials_become_physical_ones() {
    let model = open("a.fbx", file("", &[]));
    let (paint, lamp) = (model.material(0), model.material(1));
    assert_eq!((paint.base_color, paint.alpha_mode), (Vec4::new(0.5, 0.25, 0.0, 0.75), AlphaMode::Blend));
    assert_eq!((paint.roughness, paint.specular, paint.emission), (0.5, 0.5, Vec3::ZERO));
    assert_eq!((&*lamp.name, lamp.emission, lamp.specular), ("lamp", Vec3::new(4.0, 2.0, 0.0), 0.0));
}

#[test]
fn textures_are_embedded_found_or_missed() {
    use base64::{Engine, engine::general_purpose::STANDARD};
    let texture = "Texture: 10, \"Texture::\", \"\" {\nRelativeFilename: \"C:\\art\\Red.png\"\n\
        Properties70: { P: \"Scaling\", \"Vector\", \"\", \"A\",2,3,1 }\n}\n";
    let video =
        format!("Video: 11, \"Video::\", \"Clip\" {{\nContent: , \"{}\"\n}}\n", STANDARD.encode(png(&[RED])));
    let links = [(10, 3, "DiffuseColor"), (10, 4, "EmissiveColor")];
    let beside = Folder::new().with("red.png", png(&[RED])).load("a.fbx", file(texture, &links)).unwrap();
    let within = open("a.fbx", file(&format!("{texture}{video}"), &[links[0], links[1], (11, 10, "")]));
    for model in [beside, within] {
        let slot = model.material(0).base_color_texture;
        assert_eq!((model.texel(slot, 0.5) * model.material(0).base_color).truncate(), Vec3::X * 0.5);
        // The image is repeated, so the file's (1, 1) goes to (2, 3).
        assert_eq!(slot.unwrap().transform.transform_point2(Vec2::X), Vec2::new(2.0, 1.0 - 3.0));
        assert_eq!(model.material(1).emission, Vec3::splat(4.0));
    }
    let missed = open("a.fbx", file(texture, &links));
    assert_eq!(missed.material(1).emission, Vec3::ZERO);
    assert_warns(&missed, &["Red.png"]);
    let apart = Folder::new().with("art/red.png", png(&[RED])).with("model/a.fbx", "");
    let outside = apart.load("model/a.fbx", file(&texture.replace("C:", ".."), &links)).unwrap();
    assert!(outside.scene.textures.is_empty());
    assert_warns(&outside, &["--allow-folder"]);
}

#[test]
fn lights_shine_down_and_cameras_look_along_x() {
    let scene = posed(&staged(), 1.0).scene;
    let (light, camera) = (scene.lights.iter().next().unwrap().1, &scene.cameras[0]);
    assert_eq!(light.kind, LightKind::Spot { inner: 15_f32.to_radians(), outer: 45_f32.to_radians() });
    assert!(
        light.direction.abs_diff_eq(Vec3::NEG_Y, 1e-6) && light.position.abs_diff_eq(DVec3::Y * 3.0, 1e-9)
    );
    assert_eq!(light.intensity, 4.0);
    assert_eq!(
        (camera.projection, camera.near),
        (Projection::Perspective { fov: 60_f32.to_radians() }, Some(0.25))
    );
    assert!(
        camera.forward().abs_diff_eq(Vec3::X, 1e-6) && (camera.rotation * Vec3::Y).abs_diff_eq(Vec3::Y, 1e-6)
    );
}

#[test]
fn takes_move_bend_morph_and_hide() {
    let slid = posed(&animated("", &[], (2, "Lcl Translation", "d|X"), [0.0, 200.0]), 1.0);
    assert_eq!((slid.animation.clips()[0].name(), slid.animation.duration(None)), ("Move", 2.0));
    assert!((slid.scene.bounds().min.x - 1.0).abs() < 1e-5);
    posed(&skinned(), 1.0).assert_bounds([0.0, 0.0, 0.5], [1.0, 3.0, 0.5]);
    posed(&morphed(), 0.5).assert_bounds([0.0, 0.0, 0.5], [1.5, 1.0, 0.5]);
    let vanishing = animated("", &[], (2, "Visibility", "d|Visibility"), [1.0, 0.0]);
    assert_eq!([0.0, 2.0].map(|seconds| posed(&vanishing, seconds).scene.triangle_count()), [2, 0]);
}

#[test]
fn blender_s_lamps_spread_their_watts_and_its_suns_do_not() {
    use std::f32::consts::PI;
    for (kind, unit) in [(0, 0.25 / PI), (1, 1.0), (2, 0.25 / PI), (3, 1.0 / PI)] {
        let text = from_blender(
            &staged().replace("\"\",2\n    P: \"Decay", &format!("\"\",{kind}\n    P: \"Decay")),
        );
        let intensity = |model: Model| model.scene.lights.iter().next().unwrap().1.intensity / unit;
        assert!((intensity(open("a.fbx", &text)) - 8.0).abs() < 1e-4);
        assert!((intensity(posed(&text, 1.0)) - 4.0).abs() < 1e-4);
    }
}

#[test]
fn lights_and_cameras_keep_looking_at_their_targets() {
    let fixtures = |camera: &[(&str, &str)]| {
        format!(
            "Model: 10, \"Model::spot\", \"Light\" {{\n}}\nNodeAttribute: 11, \"NodeAttribute::\", \"Light\" {{\n}}\n\
            Model: 12, \"Model::lens\", \"Camera\" {{\n}}\nNodeAttribute: 13, \"NodeAttribute::\", \"Camera\" {{\n{}}}\n\
            Model: 14, \"Model::up\", \"Null\" {{\n{}}}\n",
            properties(&[&[("ApertureMode", "2"), ("FieldOfView", "60")], camera].concat()),
            properties(&[("Lcl Translation", "0,-100,0")]),
        )
    };
    let links = [
        (10, 0, ""),
        (11, 10, ""),
        (12, 0, ""),
        (13, 12, ""),
        (2, 10, "LookAtProperty"),
        (2, 12, "LookAtProperty"),
    ];
    let scene = |camera: &[(&str, &str)], more: &[(u32, u32, &str)], seconds| {
        let text = animated(
            &fixtures(camera),
            &[&links, more].concat(),
            (2, "Lcl Translation", "d|X"),
            [0.0, 100.0],
        );
        posed(
            &text.replace(
                "\"AnimCurveNode::\", \"\" {\n",
                &format!("\"AnimCurveNode::\", \"\" {{\n{}", properties(&[("d|Z", "50")])),
            ),
            seconds,
        )
        .scene
    };
    for (seconds, towards) in [(0.0, Vec3::Z), (1.0, Vec3::new(1.0, 0.0, 1.0).normalize())] {
        let scene = scene(&[], &[], seconds);
        assert!(scene.lights.iter().next().unwrap().1.direction.abs_diff_eq(towards, 1e-5));
        assert!(scene.cameras[0].forward().abs_diff_eq(towards, 1e-5));
    }
    let up = |camera, more| scene(camera, more, 0.0).cameras[0].rotation * Vec3::Y;
    assert!(up(&[], &[]).abs_diff_eq(Vec3::Y, 1e-5));
    assert!(up(&[], &[(14, 12, "UpVectorProperty")]).abs_diff_eq(Vec3::NEG_Y, 1e-5));
    // Looking along +Z, the right is −X.
    assert!(up(&[("Roll", "90")], &[]).abs_diff_eq(Vec3::NEG_X, 1e-5));
}

#[test]
fn a_shape_key_moves_each_vertex_by_its_weight() {
    let text = morphed().replace("FullWeights: *1 { a: 100 }", "FullWeights: *2 { a: 25,50 }").replace(
        "*1 { a: 1 }\n  Vertices: *3 { a: 200,0,0 }",
        "*2 { a: 1,3 }\n  Vertices: *6 { a: 200,0,0, 0,200,0 }",
    );
    posed(&from_blender(&text), 2.0).assert_bounds([0.0, 0.0, 0.5], [1.5, 2.0, 0.5]);
}

#[test]
fn a_shape_that_is_keyed_on_its_mesh_as_well_is_not_said_to_be_skipped() {
    let link = "C: \"OP\",92,11, \"DeformPercent\"\n";
    let twice =
        |name: &str| open("a.fbx", morphed().replace(link, &format!("{link}C: \"OP\",92,1, \"{name}\"\n")));
    assert_warns(&twice("wide"), &[]);
    assert_warns(&twice("Mood"), &["the animation of Mood"]);
}

/// `text` with its square as one quad that asks for this many levels.
pub fn smoothed(text: &str, levels: u32) -> String {
    let quad =
        format!("*4 {{ a: 0,1,2,-4 }}\nSmoothness: 3\nBoundaryRule: 1\nRenderDivisionLevels: {levels}");
    text.replace("*6 { a: 0,1,-3, 0,2,-4 }", &quad).replace("*2 { a: 0,1 }", "*1 { a: 0 }")
}

#[test]
fn a_cage_is_subdivided_with_its_skin_and_shapes() {
    let model = open("a.fbx", smoothed(&file("", &[]), 2));
    assert_eq!((model.triangles, &*model.material(0).name), (32, "paint"));
    assert_warns(&model, &["subdivision"]);
    // The middle of the one face is the mean of its corners.
    for (text, middle) in [(skinned(), DVec3::new(0.5, 2.5, 0.5)), (morphed(), DVec3::new(1.0, 0.5, 0.5))] {
        let corners = posed(&smoothed(&text, 1), 2.0).corners();
        assert!(corners.as_flattened().iter().any(|corner| corner.abs_diff_eq(middle, 1e-5)), "{corners:?}");
    }
    let damaged =
        smoothed(&file("", &[]), 1).replace("\"Direct\"", "\"IndexToDirect\"\nUVIndex: *4 { a: 0,1,2,9 }");
    assert!(open("a.fbx", damaged).warnings.iter().any(|warning| warning.contains("drawn as its cage")));
}

#[test]
fn a_file_of_version_5_shows_what_its_channels_say() {
    let model = |name: &str, visibility: u32| {
        let axes = |[x, y, z]: [u32; 3]| {
            [("X", x), ("Y", y), ("Z", z)]
                .map(|(axis, value)| format!("Channel: \"{axis}\" {{\nDefault: {value}\n}}\n"))
                .concat()
        };
        format!(
            "Model: \"{name}\" {{\nVertices: 0,0,0,100,0,0,0,100,0\nPolygonVertexIndex: 0,1,-3\nMaterialAssignation: \"AllSame\"\n\
            Channel: \"Transform\" {{\nChannel: \"T\" {{\n{}}}\nChannel: \"S\" {{\n{}}}\n}}\n\
            Channel: \"Visibility\" {{\nDefault: {visibility}\n}}\n}}\n",
            axes([0, 0, 300]),
            axes([2, 2, 2]),
        )
    };
    let header = "; FBX 5.0.0 project file\nFBXHeaderExtension: {\nFBXVersion: 5000\n}\n";
    let model = open("a.fbx", [header, &model("shown", 100), &model("hidden", 0)].concat());
    model.assert_bounds([0.0, 0.0, 3.0], [2.0, 2.0, 3.0]);
    assert_eq!((model.scene.triangle_count(), model.animation.clips().len()), (1, 0));
}

/// One triangle in the binary encoding, with its vertices deflated.
pub fn binary() -> Vec<u8> {
    struct Record(&'static str, Vec<Vec<u8>>, Vec<Record>);
    fn write(Record(name, values, children): &Record, bytes: &mut Vec<u8>) {
        let (start, content) = (bytes.len(), values.concat());
        bytes.extend([0, values.len() as u32, content.len() as u32].map(u32::to_le_bytes).concat());
        bytes.extend([&[name.len() as u8], name.as_bytes(), &content].concat());
        children.iter().for_each(|child| write(child, bytes));
        bytes.extend(if children.is_empty() { &[][..] } else { &[0; 13] });
        let end = bytes.len() as u32;
        bytes[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
    let words = |words: &[usize]| Vec::from_iter(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
    let id = |id: i64| [&b"L"[..], &id.to_le_bytes()].concat();
    let text = |text: &str| [b"S", &words(&[text.len()])[..], text.as_bytes()].concat();
    let corners = [0.0_f64, 0.0, 0.0, 100.0, 0.0, 0.0, 0.0, 100.0, 0.0].map(f64::to_le_bytes).concat();
    // A zlib stream of one stored block, and its Adler-32 sum.
    let (a, b) = corners.iter().fold((1, 0), |(a, b), &byte| (a + u32::from(byte), b + a + u32::from(byte)));
    let packed =
        [&[0x78, 1, 1, 72, 0, !72, 255], &corners[..], &((b % 65_521) << 16 | a).to_be_bytes()].concat();
    let arrays = vec![
        Record("Vertices", vec![[b"d", &words(&[9, 1, packed.len()])[..], &packed].concat()], vec![]),
        Record("PolygonVertexIndex", vec![[b"i", &words(&[3, 0, 12, 0, 1, !2])[..]].concat()], vec![]),
    ];
    let objects = vec![
        Record("Geometry", vec![id(1), text("\0\x01Geometry"), text("Mesh")], arrays),
        Record("Model", vec![id(2), text("a\0\x01Model"), text("Mesh")], vec![]),
    ];
    let links =
        [(2, 0), (1, 2)].map(|(child, parent)| Record("C", vec![text("OO"), id(child), id(parent)], vec![]));
    let mut bytes = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    write(&Record("Objects", vec![], objects), &mut bytes);
    write(&Record("Connections", vec![], links.into()), &mut bytes);
    [bytes, vec![0; 13]].concat()
}

#[test]
fn a_binary_file_is_read_or_refused_if_cut_short() {
    assert_eq!(open("a.fbx", binary()).triangles, 1);
    assert_refused("a.fbx", &binary()[..100], "cut short");
}
