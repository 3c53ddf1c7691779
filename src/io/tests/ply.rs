use glam::Vec3;

use super::*;
use crate::scene::UvSet;

const HEADER: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
    property uchar red\nproperty uchar green\nproperty uchar blue\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n";

/// A dart of area 1, which a fan from its first corner would get wrong.
const CORNERS: [[f32; 3]; 4] = [[2.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 0.0]];

pub fn text() -> String {
    format!("{HEADER}{}4 0 1 2 3\n", CORNERS.map(|[x, y, z]| format!("{x} {y} {z} 255 102 0\n")).concat())
}

pub fn binary(order: &str) -> Vec<u8> {
    let word = |bits: u32| if order == "big" { bits.to_be_bytes() } else { bits.to_le_bytes() };
    let vertices =
        CORNERS.map(|corner| [corner.map(|x| word(x.to_bits())).as_flattened(), &[255, 102, 0]].concat());
    let header = HEADER.replace("ascii", &format!("binary_{order}_endian"));
    [header.as_bytes(), &vertices.concat(), &[4], [0, 1, 2, 3].map(word).as_flattened()].concat()
}

#[test]
fn text_and_both_byte_orders_agree() {
    let texts = [
        text().replace("0.5", "0,5"),
        text().replace("4 0 1 2 3", "4.0 0.0 1.0 2.0 3.0"),
        text().replace("0.5", ".5").replace("2 0 0", "2. 0 0").replace("vertex_indices", "vertex_index"),
        text().replace("uchar red", "float diffuse_red").replace("255", "1.0"),
    ];
    let others = resaved(&text()).into_iter().chain([binary("big"), binary("little")]);
    for bytes in texts.map(String::into_bytes).into_iter().chain(others) {
        let model = open("dart.PLY", &bytes);
        assert_eq!((model.triangles, model.areas()), (2, vec![DVec3::Z / 2.0; 2]));
        assert!(model.mesh(0).colors()[3].abs_diff_eq(Vec4::new(1.0, 0.1329, 0.0, 1.0), 1e-4));
        assert_warns(&model, &[]);
    }
}

#[test]
fn stray_lines_and_other_elements_are_named() {
    let text = text()
        .replace("element vertex", "Made by hand\nelement vertex")
        .replace("end_header", "element edge 1\nproperty int a\nend_header");
    let model = open("a.ply", text + "0\n");
    assert_eq!(model.area(), 1.0);
    assert_warns(&model, &["stray lines", "lines were skipped"]);
}

#[test]
fn faces_may_have_their_own_colours_and_textures() {
    let text = "ply\nformat ascii 1.0\ncomment TextureFile Red.png\ncomment TextureFile green one.png\nelement vertex 3\n\
        property float x\nproperty float y\nproperty float z\nproperty float nx\nelement face 2\n\
        property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber\nproperty uchar blue\n\
        end_header\n0 0 0 nan\n1 0 0 1\n0 1 0 1\n3 0 1 2 6 0 0 0 0 0 0 0 255\n3 2 1 0 6 0.5 0.25 0 0 0 0 1 0\n";
    let model = Folder::new()
        .with("Red.png", png(&[RED]))
        .with("green one.png", png(&[GREEN]))
        .load("a.ply", text)
        .unwrap();
    assert_eq!(
        [0, 1].map(|object| model.texel(model.material(object).base_color_texture, 0.5).y),
        [0.0, 1.0]
    );
    assert_eq!([0, 1].map(|object| model.mesh(object).colors()[0].z), [1.0, 0.0]);
    assert_eq!(model.mesh(1).uvs(UvSet::First)[0], Vec2::new(0.5, 0.75));
    assert_eq!(model.mesh(1).normals(), [Vec3::X, Vec3::X, Vec3::ZERO]);
}

#[test]
fn what_the_header_does_not_count_is_read_or_named() {
    let uncounted = |bytes: Vec<u8>| {
        let count = bytes.windows(6).position(|word| word == b"face 1").unwrap() + 5;
        [&bytes[..count], b"0", &bytes[count + 1..]].concat()
    };
    for (bytes, area, warning) in [
        ((text() + "3 0 1 3\n").into(), 1.5, "counts 1 faces, but all 2"),
        (uncounted(text().into()), 1.0, "counts 0 faces"),
        (uncounted(binary("little")), 1.0, "counts 0 faces"),
        ((text() + "3 0 1 9\n").into(), 1.0, "8 bytes after"),
        (text().replace("4 0 1 2 3", "3 0 1 3 2").into(), 0.5, "more numbers than the header lists"),
    ] {
        let model = open("a.ply", bytes);
        assert_eq!(model.area(), area);
        assert_warns(&model, &[warning]);
    }
}

#[test]
fn a_bad_vertex_costs_its_faces_and_a_far_one_keeps_its_millimetres() {
    let triangles = text().replace("face 1", "face 2").replace("4 0 1 2 3", "3 0 1 3\n3 1 2 3");
    let model = open("a.ply", triangles.replace("2 0 0", "-nan(ind) 0 0"));
    assert_eq!(model.area(), 0.5);
    assert_warns(&model, &["not a finite number"]);
    open("a.ply", text().replace(" 0 255", " 5800000.001 255"))
        .assert_bounds([0.0, 0.0, 5_800_000.001], [2.0, 2.0, 5_800_000.001]);
}

#[test]
fn strips_restart_at_minus_one() {
    let model = open("a.ply", text().replace("face", "tristrips").replace("4 0 1 2 3", "8 0 1 3 2 -1 0 1 3"));
    assert_eq!(model.areas(), [DVec3::Z / 2.0; 3]);
}

#[test]
fn each_fault_is_named() {
    let faults = [
        ("vertex 4", "vertex 4000000000", "cannot hold 4000000000"),
        ("4 0 1 2 3", "4 0 1 2 9", "uses vertex 9"),
        ("4 0 1 2 3", "4 0 1 2 -1", "-1 is not the index"),
        ("4 0 1 2 3\n", "", "cut short"),
        ("0.5 0.5", "0.5", "vertex 2 of 4: \"0.5 0 255 102 0\" has too few numbers"),
        ("4 0 1 2 3", "1 0", "points were skipped"),
        ("float x", "quad x", "property quad x"),
        ("end_header", "", "end_header"),
        ("ply", "plywood", "not PLY"),
    ];
    for (right, wrong, cause) in faults {
        assert_refused("a.ply", text().replace(right, wrong), cause);
    }
    assert_refused("a.ply", binary("big").split_last().unwrap().1, "cut short");
}
