use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use super::{gltf_file::*, gltf_materials::textured, *};

/// 7×5 texels from Binomial's encoder, in ETC1S with mip levels and in UASTC with Zstandard. The top
/// four rows are red and then green, the last is blue, and each colour has its own alpha.
pub fn images() -> [Vec<u8>; 2] {
    const ETC1S: &str = "q0tUWCAyMLsNChoKAAAAAAEAAAAHAAAABQAAAAAAAAAAAAAAAQAAAAMAAAABAAAAmAAAADwAAADUAAAAJAAAAPgAAAAAAAAA1QAAAAAAAADRAQAAAAAAAAUAAAAAAAAAAAAAAAAAAADPAQAAAAAAAAIAAAAAAAAAAAAAAAAAAADNAQAAAAAAAAIAAAAAAAAAAAAAAAAAAAA8AAAAAAAAAAIAOACjAQIAAwMAAAAAAAAAAAAAAAA/AAAAAAAAAAAA/////0AAPw8AAAAAAAAAAP////8fAAAAS1RYd3JpdGVyAEJhc2lzIFVuaXZlcnNhbCAxLjE2AAAKAAUAPwAAABUAAAAxAAAAAAAAAAAAAAAAAAAAAgAAAAIAAAADAAAAAAAAAAAAAAABAAAAAQAAAAEAAAAAAAAAAAAAAAEAAAABAAAAAQAAACDA5AABAAAgAJgVpO4JBIgYIAAAIAijBv2gIWYAUQAEAAAAIMuTDQGYACAAAAAEgFYEII073J3fdi4JwLLUA1xYWFhQVVVVJSUlJf3///+vqqqqAgDBRAAAAAAAAJLmv4oCMAEgAABgEID9RcwEiJAwAAAACBslAQkPACYAAAAAAAAQQAC/L2szhHAmxQE=";
    const UASTC: &str = "q0tUWCAyMLsNChoKAAAAAAEAAAAHAAAABQAAAAAAAAAAAAAAAQAAAAEAAAACAAAAaAAAACwAAACUAAAAJAAAAAAAAAAAAAAAAAAAAAAAAAC4AAAAAAAAACgAAAAAAAAAQAAAAAAAAAAsAAAAAAAAAAIAKACmAQIAAwMAAAAAAAAAAAAAAAB/AwAAAAAAAAAA/////x8AAABLVFh3cml0ZXIAQmFzaXMgVW5pdmVyc2FsIDEuMTYAACi1L/0gQP0AAKgXGQXlP8jGABcFGQUoMNkFGTAwJgMDAACUmdG8gAs=";
    [ETC1S, UASTC].map(|text| STANDARD.decode(text).unwrap())
}

/// The PNG of [`textured`] is the fallback.
pub fn with_image(bytes: &[u8]) -> File {
    let mut file =
        textured().with("/textures/0/extensions", json!({ "KHR_texture_basisu": { "source": 1 } }));
    let view = file.view(bytes);
    file.push("images", json!({ "bufferView": view }));
    file.with("/extensionsRequired", json!(["KHR_texture_basisu"]))
}

#[test]
fn both_encodings_give_colour_and_alpha_at_any_size() {
    for (bytes, tolerance) in images().into_iter().zip([10, 0]) {
        let model = with_image(&bytes).open();
        let level = &model.scene.textures.iter().next().unwrap().1.levels()[0];
        assert_eq!(level.size.to_array(), [7, 5]);
        for (index, expected) in [(0, [200, 40, 40, 255]), (27, [40, 200, 40, 64]), (34, [40, 40, 200, 128])]
        {
            let found = level.texels[index];
            assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance), "{found:?}");
        }
        assert_warns(&model, &[]);
    }
}

#[test]
fn an_image_with_all_its_levels_keeps_them_as_blocks() {
    let counts = images().map(|bytes| {
        let model = with_image(&bytes).open();
        Vec::from_iter(model.scene.textures.iter().next().unwrap().1.blocks().iter().map(Vec::len))
    });
    assert_eq!(counts, [vec![4, 1, 1], vec![]]);
}

#[test]
fn a_header_that_cannot_be_used_gives_way_to_the_fallback() {
    // The format, the number of faces, and the unpacked sizes of the first and second levels.
    for (which, byte, value, words) in [
        (1, 12, 131, "ETC1S or UASTC"),
        (1, 36, 6, "one picture"),
        (1, 101, 1, "damaged"),
        (0, 125, 1, "damaged"),
    ] {
        let mut bytes = images()[which].clone();
        bytes[byte] = value;
        let model = with_image(&bytes).open();
        assert_eq!(model.texel(model.material(0).base_color_texture, 0.75), Vec4::X + Vec4::W);
        assert_warns(&model, &[words]);
    }
}
