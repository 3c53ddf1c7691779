use exr::{
    meta::attribute::Chromaticities,
    prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16},
};
use glam::Vec3;

use super::*;
use crate::io::load_sky;

pub const RADIANCE: &[u8] =
    b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x00\x83\x80\x80\x80\x81";

/// Two pixels of half floats in each of the named channels.
pub fn open_exr(channels: &[(&str, [f32; 2])]) -> Vec<u8> {
    described_exr(channels, None, None)
}

/// `points` are the chromaticities of red, green, blue and white.
fn described_exr(
    channels: &[(&str, [f32; 2])],
    points: Option<[(f32, f32); 4]>,
    white_luminance: Option<f32>,
) -> Vec<u8> {
    let channel = |&(name, values): &(&str, [f32; 2])| {
        AnyChannel::new(name, FlatSamples::F16(values.map(f16::from_f32).into()))
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut image = Image::from_channels((2, 1), AnyChannels::sort(channels.iter().map(channel).collect()));
    image.attributes.chromaticities = points.map(|points| {
        let [red, green, blue, white] = points.map(Into::into);
        Chromaticities { red, green, blue, white }
    });
    image.layer_data.attributes.white_luminance = white_luminance;
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn sky(bytes: impl AsRef<[u8]>) -> Result<Vec<Vec3>, String> {
    let folder = Folder::new().with("sky.HDR", bytes);
    load_sky(folder.path("sky.HDR")).map(|sky| sky.radiance).map_err(|error| error.to_string())
}

#[test]
fn a_radiance_sky_may_name_any_program_but_not_any_size() {
    for program in [&b"#?RADIANCE"[..], b"#?RGBE", b"#?RGBE\n# made by hand\nGAMMA=1"] {
        assert_eq!(sky([program, &RADIANCE[10..]].concat()).unwrap(), [Vec3::new(4.0, 2.0, 0.0), Vec3::ONE]);
    }
    let huge = sky(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n");
    assert!(huge.unwrap_err().contains("the limit is 16384"));
}

#[test]
fn an_exr_may_be_grey_or_in_a_named_layer() {
    for grey in [&[("Y", [2.0, 0.5])][..], &[("Y", [2.0, 0.5]), ("A", [1.0; 2])], &[("V", [2.0, 0.5])]] {
        assert_eq!(sky(open_exr(grey)).unwrap(), [2.0, 0.5].map(Vec3::splat));
    }
    let layered =
        [("View.Combined.R", [1.0; 2]), ("View.Combined.G", [2.0; 2]), ("View.Combined.B", [3.0; 2])];
    assert_eq!(sky(open_exr(&layered)).unwrap(), [Vec3::new(1.0, 2.0, 3.0); 2]);
    assert!(sky(open_exr(&[("U", [0.0; 2]), ("V", [0.0; 2])])).unwrap_err().contains("neither R, G and B"));
}

#[test]
fn an_infinite_channel_is_the_largest_half_and_a_nan_is_dark() {
    let channels = [("R", [f32::INFINITY, f32::NAN]), ("G", [8.0, 1.0]), ("B", [f32::NEG_INFINITY, -1.0])];
    assert_eq!(sky(open_exr(&channels)).unwrap(), [Vec3::new(65_504.0, 8.0, 0.0), Vec3::Y]);
}

#[track_caller]
fn assert_sky(bytes: Vec<u8>, expected: [Vec3; 2]) {
    let found = sky(bytes).unwrap();
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 3e-3)),
        "{found:?}"
    );
}

#[test]
fn a_radiance_header_s_gains_are_undone_and_its_primaries_converted() {
    let with = |lines: &str| [b"#?RADIANCE\n", lines.as_bytes(), &RADIANCE[10..]].concat();
    let stored = [Vec3::new(4.0, 2.0, 0.0), Vec3::ONE];
    assert_sky(with("EXPOSURE=8\nEXPOSURE= 2.5e-01\n\tEXPOSURE=100"), stored.map(|pixel| pixel / 2.0));
    assert_sky(with("COLORCORR=2 4 1"), stored.map(|pixel| pixel / Vec3::new(2.0, 4.0, 1.0)));
    assert_sky(with("EXPOSURE=0\nPRIMARIES=0 0 0 0 0 0 0 0"), stored);
    // sRGB's own, with red and blue exchanged.
    assert_sky(
        with("PRIMARIES=0.15 0.06 0.3 0.6 0.64 0.33 0.3127 0.329"),
        [Vec3::new(0.0, 2.0, 4.0), Vec3::ONE],
    );
}

#[test]
fn an_exr_is_brought_to_srgb_by_its_chromaticities() {
    // The first pixel is sRGB's red, by the published matrices, and the second is white.
    for (points, red, white) in [
        (
            [(0.708, 0.292), (0.170, 0.797), (0.131, 0.046), (0.3127, 0.3290)],
            [0.6274, 0.0691, 0.0164],
            [1.0; 3],
        ),
        (
            [(0.713, 0.293), (0.165, 0.830), (0.128, 0.044), (0.32168, 0.33767)],
            [0.6131, 0.0702, 0.0206],
            [1.0; 3],
        ),
        (
            [(1.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0 / 3.0, 1.0 / 3.0)],
            [0.4124, 0.2126, 0.0193],
            [0.9505, 1.0, 1.089],
        ),
    ] {
        let channels = [0, 1, 2].map(|i| (["R", "G", "B"][i], [red[i], white[i]]));
        assert_sky(described_exr(&channels, Some(points), None), [Vec3::X, Vec3::ONE]);
        assert_sky(
            described_exr(&[("Y", [2.0, 0.5])], Some(points), Some(100.0)),
            [200.0, 50.0].map(Vec3::splat),
        );
    }
}
