//! A model reads nothing outside its own folder, unless that is allowed.

use super::*;
use crate::io::{AllowedFolders, load_allowing, load_strokes, load_strokes_allowing};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";
const PLY: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\nproperty float s\n\
                   property float t\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
                   0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n";

/// Each folder has a red image, a triangle's corners and a material library.
fn project() -> Folder {
    let corners = bytemuck::bytes_of(&[0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    ["chair/parts", "chair-old", "Textures/wood", "private"].into_iter().fold(
        Folder::new(),
        |folder, name| {
            folder
                .with(&format!("{name}/red.png"), png(&[RED]))
                .with(&format!("{name}/a.bin"), corners)
                .with(&format!("{name}/a.mtl"), "newmtl paint\nKd 0 0 1\n")
        },
    )
}

fn gltf(buffer: &str, image: &str) -> String {
    let accessor =
        |kind| serde_json::json!({"bufferView": 0, "componentType": 5126, "count": 3, "type": kind});
    let root = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [accessor("VEC3"), accessor("VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": buffer, "byteLength": 36}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": image}],
    });
    root.to_string()
}

/// The paths of models of each format that call their texture `name`.
fn textured(folder: &Folder, name: &str) -> [PathBuf; 3] {
    fs::write(folder.path("chair/own.mtl"), format!("newmtl paint\nmap_Kd {name}\n")).unwrap();
    [
        ("chair/a.obj", format!("mtllib own.mtl\n{TRIANGLE}")),
        ("chair/a.gltf", gltf("parts/a.bin", name)),
        ("chair/a.ply", format!("ply\nformat ascii 1.0\ncomment TextureFile {name}\n{PLY}")),
    ]
    .map(|(file, text)| fs::write(folder.path(file), text).map(|()| folder.path(file)).unwrap())
}

#[track_caller]
fn assert_withheld(message: &str, file: &str) {
    assert!(message.contains(file) && message.contains("--allow-folder"), "{message}");
}

#[test]
fn a_texture_comes_from_the_model_s_folder_a_usual_one_beside_it_or_one_that_is_allowed() {
    let (folder, mut allowed) = (project(), AllowedFolders::default());
    for name in ["parts/red.png", "../chair/parts/red.png", "../Textures/wood/red.png"] {
        for model in textured(&folder, name).map(|path| load(path).unwrap()) {
            assert_eq!((model.scene.textures.len(), &model.warnings), (1, &Vec::new()), "{name}");
        }
    }
    let absolute = folder.path("private/red.png").display().to_string();
    allowed.allow(folder.path("private")).unwrap();
    for name in [&absolute, "../private/red.png", "..\\PRIVATE\\red.png", "../Textures/../private/red.png"] {
        for path in textured(&folder, name) {
            let model = load(&path).unwrap();
            assert!(model.scene.textures.is_empty(), "{name}");
            assert_withheld(&model.warnings[0], "red.png");
            assert_eq!(load_allowing(path, &allowed).unwrap().scene.textures.len(), 1, "{name}");
        }
    }
    let [path, ..] = textured(&folder, "../chair-old/red.png");
    assert!(load_allowing(path, &allowed).unwrap().scene.textures.is_empty());
    assert!(["none", "private/a.bin"].into_iter().all(|name| allowed.allow(folder.path(name)).is_err()));
}

#[test]
fn a_buffer_or_a_library_comes_from_no_folder_beside_the_model_s() {
    let folder = project();
    for place in
        ["../private".into(), "../Textures/wood".into(), folder.path("private").display().to_string()]
    {
        let buffer = folder.load("chair/a.gltf", gltf(&format!("{place}/a.bin"), "parts/red.png"));
        assert_withheld(&buffer.unwrap_err().to_string(), "a.bin");
        let model = folder.load("chair/b.obj", format!("mtllib {place}/a.mtl\n{TRIANGLE}")).unwrap();
        assert_withheld(&model.warnings[0], "a.mtl");
        assert_eq!(model.material(0).name, "default");
    }
}

#[test]
fn a_copy_in_the_model_s_folder_stands_in_for_the_original_that_it_names() {
    let folder = project().with("chair/textures/red.png", png(&[GREEN]));
    for model in textured(&folder, &folder.path("private/red.png").display().to_string())
        .map(|path| load(path).unwrap())
    {
        assert_eq!(model.texel(model.material(0).base_color_texture, 0.5), Vec4::new(0.0, 1.0, 0.0, 1.0));
        assert_warns(&model, &["stands in"]);
    }
}

#[test]
fn a_copy_stands_in_for_a_buffer_or_a_library_in_a_folder_of_images() {
    let folder = project().with("chair/a.mtl", "newmtl paint\nKd 1 0 0\n");
    fs::copy(folder.path("private/a.bin"), folder.path("chair/a.bin")).unwrap();
    let model = folder.load("chair/a.gltf", gltf("../Textures/wood/a.bin", "parts/red.png")).unwrap();
    assert_warns(&model, &["stands in"]);
    let model = folder.load("chair/b.obj", format!("mtllib ../Textures/wood/a.mtl\n{TRIANGLE}")).unwrap();
    assert_warns(&model, &["stands in"]);
    assert_eq!(model.material(0).base_color, Vec4::X + Vec4::W);
}

#[test]
fn an_element_s_model_comes_from_the_stroke_file_s_folder_or_one_that_is_allowed() {
    let mut folder = project();
    for name in ["chair/parts/tile.obj", "private/tile.obj", "Textures/tile.obj"] {
        folder = folder.with(name, TRIANGLE.replace("usemtl paint\n", ""));
    }
    let naming = |name: &str| {
        let element = serde_json::json!({"shape": "mesh", "file": name, "size": 1});
        let file = serde_json::json!({"detail": 0.5, "element": element, "strokes": []});
        fs::write(folder.path("chair/a.json"), file.to_string()).unwrap();
        folder.path("chair/a.json")
    };
    assert_eq!(load_strokes(naming("parts/tile.obj")).unwrap().warnings, [""; 0]);
    let absolute = folder.path("private/tile.obj").display().to_string();
    for name in [absolute.as_str(), "../private/tile.obj", "../Textures/tile.obj"] {
        assert_withheld(&load_strokes(naming(name)).unwrap_err().to_string(), "tile.obj");
    }
    let mut allowed = AllowedFolders::default();
    allowed.allow(folder.path("private")).unwrap();
    assert_eq!(load_strokes_allowing(naming(&absolute), &allowed).unwrap().warnings, [""; 0]);
    fs::copy(&absolute, folder.path("chair/tile.obj")).unwrap();
    assert!(load_strokes(naming(&absolute)).unwrap().warnings[0].contains("stands in"));
}

#[cfg(unix)]
#[test]
fn a_link_leads_no_further_than_a_name_does() {
    let folder = project();
    let link = |name, target| std::os::unix::fs::symlink(folder.path(target), folder.path(name)).unwrap();
    link("chair/wood.png", "private/red.png");
    link("chair/more", "private");
    link("maps", "private");
    for name in ["wood.png", "more/red.png", "../maps/red.png"] {
        for model in textured(&folder, name).map(|path| load(path).unwrap()) {
            assert!(model.scene.textures.is_empty(), "{name}");
            assert_withheld(&model.warnings[0], "private/red.png");
        }
    }
    // Links to a model's whole folder, or to each of its files, are still that model.
    textured(&folder, "parts/red.png");
    link("shelf", "chair");
    link("private/a.gltf", "chair/a.gltf");
    link("private/parts", "chair/parts");
    for name in ["shelf/a.gltf", "private/a.gltf"] {
        assert_eq!(load(folder.path(name)).unwrap().scene.textures.len(), 1, "{name}");
    }
}
