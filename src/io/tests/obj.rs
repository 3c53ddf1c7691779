use glam::{Vec3, Vec3Swizzles};

use super::*;
use crate::{
    math::Random,
    scene::{AlphaMode, UvSet, Wrap},
};

pub const SQUARE: &str = "mtllib a.mtl\no square\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\nusemtl paint\nf 1/1/1 2/2/1 -2/-1/-1 -1/1/1\n";

/// The square, with these lines as its material.
fn painted(folder: Folder, lines: &str) -> Model {
    folder.with("a.mtl", format!("newmtl paint\n{lines}\n")).load("model.obj", SQUARE).unwrap()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder =
        Folder::new().with("a.mtl", b"\xef\xbb\xbfnewmtl\tpaint \r\n# caf\xe9\r\nKD 0,25 # grey\r\n");
    let texts = [
        SQUARE.to_uppercase(),
        SQUARE.replace("0.25", "0,25").replace("v 2", "v 2,00"),
        SQUARE.replace(" 0\n", " 0 # note\n").replace(" 2/2", " \\\n2/2"),
        SQUARE.replace("vt 0 0", "vt 0").replace("a.mtl", "C:\\Work\\A.MTL"),
        SQUARE.replace("mtllib a.mtl\n", "") + "mtllib a.mtl",
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(resaved(SQUARE)) {
        let model = folder.load("model.OBJ", &bytes).unwrap();
        assert_eq!(
            (model.triangles, model.areas()),
            (2, vec![DVec3::Z * 2.0; 2]),
            "{}",
            bytes.escape_ascii()
        );
        assert_eq!(model.mesh(0).uvs(UvSet::First)[..2], [Vec2::Y, Vec2::new(1.0, 0.75)]);
        assert_eq!(model.material(0).base_color, Vec4::new(0.25, 0.25, 0.25, 1.0));
        assert_warns(&model, &[]);
    }
}

#[test]
fn concave_faces_are_covered_exactly_and_keep_their_side() {
    let mut random = Random::new(7);
    for corners in 4..60 {
        let normal = random.direction();
        let (u, v) = normal.any_orthonormal_pair();
        let star = (0..corners).map(|i| {
            Vec2::from_angle(i as f32 / corners as f32 * std::f32::consts::TAU) * random.between(0.1, 1.0)
        });
        let mut points: Vec<Vec3> = star.map(|p| u * p.x + v * p.y + 3.0).collect();
        points.rotate_left(corners / 3);
        let expected: Vec3 =
            (0..corners).map(|i| (points[i] - 3.0).cross(points[(i + 1) % corners] - 3.0) / 2.0).sum();
        let vertices: String = points.iter().map(|p| format!("v {} {} {}\n", p.x, p.y, p.z)).collect();
        let face: String = (1..=corners).map(|i| format!(" {i}")).collect();
        let model = open("star.obj", format!("{vertices}f{face}\n"));
        assert_eq!(model.triangles, corners as u64 - 2);
        assert!((model.area() - f64::from(expected.length())).abs() < 1e-4, "{corners} corners");
        assert!(model.areas().iter().sum::<DVec3>().abs_diff_eq(expected.as_dvec3(), 1e-4));
    }
}

#[test]
fn faces_with_and_without_normals_mix_and_smoothing_groups_apply() {
    let roof = "v 0 0 0\nv 0 1 0\nv 1 0 -1\nv -1 0 -1\nvn 0 1 0\n";
    let mixed = open("a.obj", format!("{roof}f 1 3 2\nf 1//1 2//1 4//1\n"));
    assert_eq!(mixed.mesh(0).normals(), [[Vec3::ZERO; 3], [Vec3::Y; 3]].concat());
    let smooth = open("a.obj", format!("{roof}s 1\nf 1 3 2\ns 1\nf 1 2 4\n"));
    assert_eq!(smooth.mesh(0).normals()[0], Vec3::Z);
    for change in ["g other", "usemtl other", "o other"] {
        let parted = open("a.obj", format!("{roof}s 1\nf 1 3 2\n{change}\nf 1 2 4\n"));
        assert_eq!([0, 1].map(|object| parted.mesh(object).normals()[0]), [Vec3::Z; 2], "{change}");
    }
    let creased = open("a.obj", format!("{roof}s 1\nf 1 3 2\ns 2\nf 1 2 4\n"));
    assert!(creased.mesh(0).normals()[0].abs_diff_eq(Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-6));
}

#[test]
fn vertex_colours_are_srgb_in_either_range() {
    for color in ["1 0.4 0", "255 102 0", "1 0.4 0 1"] {
        let model = open("a.obj", format!("v 0 0 0 {color}\nv 1 0 0 {color}\nv 0 1 0 {color}\nf 1 2 3"));
        let shown = model.mesh(0).colors()[2] * model.material(0).base_color;
        assert!(shown.abs_diff_eq(Vec4::new(1.0, 0.1329, 0.0, 1.0), 1e-4), "{color}: {shown}");
    }
}

#[test]
fn a_vertex_with_no_colour_is_white_in_either_range() {
    for color in ["1 0 0", "255 0 0"] {
        let model = open("a.obj", format!("v 0 0 0\nv 1 0 0 {color}\nv 0 1 0\nf 1 2 3"));
        assert_eq!([0, 2].map(|vertex| model.mesh(0).colors()[vertex]), [Vec4::ONE; 2], "{color}");
    }
}

#[test]
fn a_bad_vertex_costs_only_the_faces_that_use_it() {
    for bad in ["nan 0 0", "-nan(ind) 0 0", "1.#QNAN 1.#INF 0", "1e39 0 0", "x y z", "1 2"] {
        let text = format!("v 0 0 0\nv {bad}\nv 1 0 0\nv 0 1 0\ns 1\nf 1 3 4\n");
        assert_warns(&open("a.obj", &text), &[]);
        let model = open("a.obj", text + "f 1 2 3");
        assert_eq!((model.area(), model.mesh(0).normals()[0]), (0.5, Vec3::Z), "{bad}");
        assert_warns(&model, &["not a finite number"]);
    }
}

#[test]
fn what_may_be_misread_is_named() {
    let model = open("a.obj", "v 0 0 0\nv 1,250 0.5 0\nv 0 1 0\nface 1 2 3\nf 1 2 3");
    assert_warns(&model, &["the comma in 1,250", "\"face\" in line 4"]);
}

#[test]
fn names_in_a_code_page_match_by_their_bytes_or_the_warning_says_why_not() {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    for (page, [first, second], is_western) in [
        (WINDOWS_1252, ["façade", "tür"], true),
        (WINDOWS_1251, ["стена", "крыша"], false),
        (SHIFT_JIS, ["かべ", "やね"], false),
    ] {
        let library = format!("newmtl {first}\nKd 1 0 0\nnewmtl {second}\nKd 0 1 0\nmap_Kd {second}.png");
        let text = format!(
            "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl {first}\nf 1 2 3\nusemtl {second}\nf 1 2 3"
        );
        let folder =
            Folder::new().with("a.mtl", page.encode(&library).0).with(&format!("{second}.png"), png(&[RED]));
        let model = folder.load("a.obj", page.encode(&text).0).unwrap();
        assert_eq!([0, 1].map(|object| model.material(object).base_color.y), [0.0, 1.0]);
        assert_eq!(model.material(1).base_color_texture.is_some(), is_western);
        assert_warns(&model, if is_western { &[] } else { &["not found", "save them as UTF-8"] });
    }
}

#[test]
fn a_surveyed_model_keeps_its_millimetres() {
    let model = open("a.obj", "v 500000.001 4e6 0\nv 500000.002 4e6 0\nv 500000.001 4000000.003 0\nf 1 2 3");
    model.assert_bounds([500_000.001, 4e6, 0.0], [500_000.002, 4_000_000.003, 0.0]);
}

#[test]
fn materials_follow_the_exporters_habits() {
    let material = |lines: &str| painted(Folder::new(), lines).material(0).clone();
    for (lines, alpha) in [
        ("Tr 1", 1.0),
        ("Tr 0", 1.0),
        ("Tr 0.25", 0.75),
        ("d 0.25\nTr 0.25", 0.25),
        ("illum 4\nTf 1 1 1", 1.0),
    ] {
        let material = material(lines);
        assert_eq!((material.base_color.w, material.is_see_through()), (alpha, alpha < 1.0), "{lines}");
    }
    assert_eq!(material("Ke 17 12 4").emission, Vec3::new(17.0, 12.0, 4.0));
    let plastic = material("Kd 0.1 0 0\nKs 0.5 0.5 0.5\nNs 30\nillum 3");
    assert_eq!((plastic.metallic, plastic.roughness, plastic.specular), (0.0, 0.5, 1.0));
    assert_eq!(material("Ks 0.5 0.5 0.5\nNs 30\nillum 1").specular, 0.0);
    assert_eq!(material("Ke 1 1 1\nmap_Ke lost.png").emission, Vec3::ZERO);
    let mirror = material("Kd 0 0 0\nKs 0.9 0.9 0.9\nillum 5");
    assert_eq!((mirror.base_color.x, mirror.metallic, mirror.roughness), (0.9, 1.0, 0.0));
    assert_eq!(material("illum 7\nNi 1.5").transmission, 1.0);
    let tinted = material("illum 4\nKd 0 0 0\nTf 0.5 0.6 0.7");
    let passes = crate::scene::pane::passes(tinted.base_color.truncate(), Some(1.0));
    assert!(
        tinted.extensions.is_pane && passes.abs_diff_eq(glam::Vec3::new(0.5, 0.6, 0.7), 1e-5),
        "{passes}"
    );
    assert_eq!(material("illum 2\nd 0.3\nTf 0.3 0.3 0.3").transmission, 0.0);
    let physical = material("Pr 0.25\nPm 0.75\nNs 2");
    assert_eq!((physical.roughness, physical.metallic), (0.25, 0.75));
}

#[test]
fn textures_are_found_under_the_names_that_authors_write() {
    let names = [
        "maps/My Wall.png",
        ".\\MAPS\\\\my wall.PNG",
        "C:\\Users\\me\\maps\\My Wall.png",
        "\"maps/My Wall.png\"",
        "/home/me/bark.tga",
    ];
    for name in names {
        let folder = Folder::new()
            .with("maps/My Wall.png", png(&[RED]))
            .with("Textures/bark.tga", image(ImageFormat::Tga, &[RED]));
        let model = painted(folder, &format!("Kd 0 0 0\nmap_Kd -blendu on -mm 0 1 {name}"));
        let shown = model.texel(model.material(0).base_color_texture, 0.5) * model.material(0).base_color;
        assert_eq!((shown, model.files.len()), (Vec4::new(1.0, 0.0, 0.0, 1.0), 3), "{name}");
    }
}

#[test]
fn map_options_apply_in_the_files_upward_v() {
    let model =
        painted(Folder::new().with("1 2.png", png(&[RED])), "map_Ke -s 2 3 1 -o 0.5 0.25 -clamp on 1 2.png");
    let slot = model.material(0).emission_texture.unwrap();
    assert_eq!((slot.wrap, model.material(0).emission), ([Wrap::Clamp; 2], Vec3::ONE));
    // The file's (1, 1) goes to (2.5, 3.25).
    assert_eq!(slot.transform.transform_point2(Vec2::X), Vec2::new(2.5, 1.0 - 3.25));
}

#[test]
fn opacity_maps_and_alpha_cut_holes() {
    let folder = || {
        Folder::new()
            .with("red.png", png(&[RED]))
            .with("grey.png", png(&[[0, 0, 0, 255], [255; 4]]))
            .with("leaf.png", png(&[[255, 0, 0, 0], RED]))
    };
    for lines in ["map_Kd red.png\nmap_d grey.png", "map_Kd leaf.png\nmap_d leaf.png", "map_Kd leaf.png"] {
        let model = painted(folder(), lines);
        let texels = [0.25, 0.75].map(|u| model.texel(model.material(0).base_color_texture, u));
        assert_eq!(
            (texels, model.material(0).alpha_mode),
            ([Vec4::X, Vec4::X + Vec4::W], AlphaMode::Mask(0.5)),
            "{lines}"
        );
    }
    assert_eq!(painted(folder(), "map_Kd red.png").material(0).alpha_mode, AlphaMode::Opaque);
}

#[test]
fn an_image_with_bad_pixels_counts_as_missing() {
    for keyword in ["map_Kd", "map_d", "map_Ke", "map_Pr", "map_Pm", "bump"] {
        let lines = format!("Kd 0 0 0\nKe 1 1 1\nPr 0.25\nPm 0.5\n{keyword} cut.png");
        let model = painted(Folder::new().with("cut.png", &png(&[RED; 64])[..45]), &lines);
        assert_warns(&model, &["\"cut.png\" was skipped: the image is damaged"]);
        assert_eq!(model.material(0), painted(Folder::new(), &lines).material(0), "{keyword}");
        assert_eq!((model.material(0).metallic, model.scene.textures.len()), (0.5, 0), "{keyword}");
    }
}

#[test]
fn a_bump_map_holds_heights_or_normals() {
    let ramp: Vec<_> = (0..100).map(|x| [2 * x, 2 * x, 2 * x, 255]).collect();
    let normal = |texels: &[[u8; 4]]| {
        let model = painted(Folder::new().with("b.png", png(texels)), "bump b.png -bm 0.5");
        assert_eq!(model.material(0).normal_scale, 0.5);
        model.texel(model.material(0).normal_texture, 0.5).truncate() * 2.0 - 1.0
    };
    assert!(normal(&[[204, 128, 230, 255]]).abs_diff_eq(Vec3::new(0.6, 0.0, 0.8), 0.01));
    let tilted = normal(&ramp);
    assert!(tilted.x < 0.0 && tilted.yz().abs_diff_eq(Vec2::Y, 0.01), "{tilted}");
}

#[test]
fn one_line_may_name_several_libraries_with_spaces() {
    let folder =
        Folder::new().with("one a.mtl", "newmtl other\n").with("two b.mtl", "newmtl paint\nKd 1 0 0");
    let model = folder.load("m.obj", SQUARE.replace("a.mtl", "one a.mtl two b.mtl")).unwrap();
    assert_eq!((model.material(0).base_color, model.files.len()), (Vec4::X + Vec4::W, 3));
}

#[test]
fn what_is_missing_or_skipped_is_a_warning() {
    let model = open("a.obj", format!("{SQUARE}l 1 2 3 4\nl 1 2\np 1\n"));
    assert_eq!(model.triangles, 2);
    assert_warns(&model, &["lines", "points", "\"a.mtl\" was not found"]);
    assert_warns(
        &painted(Folder::new(), "Kd red\nmap_Kd lost.png\nmap_Ks s.png"),
        &["kd red", "\"lost.png\"", "map_ks"],
    );
    assert_warns(
        &Folder::new().with("a.mtl", "newmtl other").load("m.obj", SQUARE).unwrap(),
        &["\"paint\" is not defined"],
    );
}

#[test]
fn each_fault_is_named_with_its_line() {
    let faults = [
        ("f 1 2 5", "line 12: a face uses vertex 5"),
        ("f 1 2 0", "line 12: a face uses vertex 0"),
        ("f 1 2 -9", "line 12: a face uses vertex -9"),
        ("f 1/1 2/1 3/-7", "line 12: a face uses texture coordinate -7"),
        ("f 1 2 x", "line 12: \"x\""),
        ("f 1 2 3/1/1/1", "line 12: \"3/1/1/1\""),
    ];
    for (line, cause) in faults {
        assert_refused("a.obj", format!("{SQUARE}{line}\n"), cause);
    }
    assert_refused("a.obj", "v 0 0 0\n", "points were skipped");
    assert_refused("a.obj", "404: Not Found", "not OBJ");
}

#[test]
fn a_resolver_gives_the_library_from_another_folder_and_in_another_letter_case() {
    let files = [
        ("boats/sail.obj", "mtllib ..\\Shared\\CLOTH.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("boats/shared/cloth.mtl", "newmtl red\nKd 1 0 0\n"),
    ];
    let files = std::collections::HashMap::from(files.map(|(path, text)| (path.into(), text.into())));
    let model = crate::io::load_from("./boats/sail.obj", files.clone()).unwrap();
    let color = model.scene.drawables().next().unwrap().material.base_color;
    assert_eq!((color.x, color.y, model.warnings.len()), (1.0, 0.0, 0));
    assert!(crate::io::load_from("sail.obj", files).is_err());
}
