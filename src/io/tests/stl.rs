use super::*;

pub const TEXT: &str = "solid one\nfacet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1 0 0\n  vertex 0 1 0\n endloop\nendfacet\nendsolid one\n";

/// The same triangle, once for each value of the spare bytes.
pub fn binary(title: &[u8], spare: &[u16]) -> Vec<u8> {
    let mut bytes = title.to_vec();
    bytes.resize(80, b' ');
    bytes.extend((spare.len() as u32).to_le_bytes());
    for bits in spare {
        bytes.extend(
            [0.0_f32, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat(),
        );
        bytes.extend(bits.to_le_bytes());
    }
    bytes
}

#[test]
fn text_and_binary_agree_however_they_were_saved() {
    let texts = [
        TEXT.replace('\n', " "),
        TEXT.replace("endloop", "end loop").replace("endfacet", "end facet").replace("endsolid", "end solid"),
        TEXT.replace(" 1", " 1,000E+00").replace("one", "vertex of a facet"),
        format!("\u{feff} {}", TEXT.to_uppercase().replace('\n', "\r\n")),
        TEXT.replace(" one", "").replace("0 0 1", "nan -1.#IND nan"),
        format!("solid empty\nendsolid\n{TEXT}"),
    ];
    let binaries = [
        binary(b"", &[0]),
        binary(b"solid part\n", &[0]),
        [binary(b"solid ", &[0x2020]), vec![0; 7]].concat(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(resaved(TEXT)).chain(binaries) {
        let model = open("part.StL", &bytes);
        assert_eq!(model.corners(), [[DVec3::ZERO, DVec3::X, DVec3::Y]]);
        assert!(model.mesh(0).colors().is_empty() && model.material(0).double_sided);
        assert_warns(&model, &[]);
    }
    assert_eq!(open("two.stl", TEXT.repeat(2)).triangles, 2);
}

#[test]
fn a_count_that_is_too_low_loses_nothing() {
    for count in [0, 2] {
        let mut bytes = binary(b"solid", &[0; 3]);
        bytes[80] = count;
        let model = open("a.stl", bytes);
        assert_eq!(model.area(), 1.5);
        assert_warns(&model, &["all 3 were read"]);
    }
    assert_warns(&open("a.stl", [binary(b"", &[0]), b"junk".into()].concat()), &["4 bytes"]);
}

#[test]
fn attribute_bytes_are_passed_over_if_the_size_confirms_them() {
    for extra in [4, 25, 50] {
        let plain = binary(b"", &[extra; 2]);
        let attributes = vec![0x7f; extra.into()];
        let model = open("a.stl", [&plain[..134], &attributes, &plain[134..], &attributes].concat());
        assert_eq!(model.corners(), open("a.stl", plain).corners());
        assert_warns(&model, &[]);
    }
}

#[test]
fn a_bad_facet_costs_only_itself_and_no_good_one_is_dropped() {
    let unclosed = TEXT.replace("endsolid one\n", "");
    for (second, area, warning) in [
        (TEXT.replace("1 0 0", "1.#QNAN 0 0"), 0.5, "not a finite number"),
        (TEXT.replace("1 0 0", "1 0"), 0.5, "not a finite number"),
        (TEXT.replace("vertex 1 0 0", ""), 0.5, "fewer than three"),
        (unclosed.replace("solid one", "").replace("vertex 0 1", "vertex 1 1 0 vertex 0 1"), 1.5, "endsolid"),
    ] {
        let model = open("a.stl", format!("{TEXT}{second}"));
        assert_eq!(model.area(), area);
        assert_warns(&model, &[warning]);
    }
}

#[test]
fn a_surveyed_text_keeps_its_millimetres() {
    let model = open("a.stl", TEXT.replace("vertex ", "vertex 400000.00"));
    model.assert_bounds([400_000.0, 0.0, 0.0], [400_000.001, 1.0, 0.0]);
}

#[test]
fn both_colour_conventions_are_read() {
    let colors = |title: &[u8], spare: &[u16]| {
        Vec::from_iter(open("a.stl", binary(title, spare)).mesh(0).colors().iter().step_by(3).copied())
    };
    let [red, green, blue] = [Vec4::X, Vec4::Y, Vec4::Z].map(|color| color + Vec4::W);
    assert_eq!(colors(b"", &[0x801f, 0xfc00]), [blue, red]);
    assert_eq!(colors(b"COLOR=\0\xff\0\xff", &[0x001f, 0x8000]), [red, green]);
    assert_eq!(colors(b"COLOR=\0\xff\0\xff", &[0]), [green]);
}

#[test]
fn each_fault_is_named() {
    let mut boastful = binary(b"solid ", &[0]);
    boastful[80..84].fill(0xff);
    assert_refused("a.stl", boastful, "claims 4294967295 triangles");
    assert_refused("a.stl", &binary(b"", &[0, 0])[..150], "claims 2 triangles and has room for 1");
    assert_refused("a.stl", &TEXT[..90], "cut short");
    assert_refused("a.stl", TEXT.replace("1 0 0", "nan 0 0"), "not a finite number");
    assert_refused("a.stl", binary(b"", &[]), "no surface");
}
