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
        TEXT.to_owned(),
        format!("\u{feff} {}", TEXT.to_uppercase().replace('\n', "\r\n")),
        TEXT.replace(" one", "").replace("0 0 1", "nan -1.#IND nan"),
        format!("solid empty\nendsolid\n{TEXT}"),
    ];
    let binaries = [
        binary(b"", &[0]),
        binary(b"solid part\n", &[0]),
        [binary(b"solid ", &[0x2020]), vec![0; 7]].concat(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binaries) {
        let model = open("part.StL", &bytes);
        assert_eq!(model.corners(), [[DVec3::ZERO, DVec3::X, DVec3::Y]]);
        assert!(model.mesh(0).colors().is_empty() && model.material(0).double_sided);
    }
    assert_eq!(open("two.stl", TEXT.repeat(2)).triangles, 2);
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
    assert_refused("a.stl", TEXT.replace("1 0 0", "nan 0 0"), "facet 1");
    assert_refused("a.stl", binary(b"", &[]), "no surface");
}
