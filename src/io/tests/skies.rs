use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16};
use glam::Vec3;

use super::*;
use crate::io::load_sky;

pub const RADIANCE: &[u8] =
    b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x00\x83\x80\x80\x80\x81";

/// Two pixels of half floats in each of the named channels.
pub fn open_exr(channels: &[(&str, [f32; 2])]) -> Vec<u8> {
    let channel = |&(name, values): &(&str, [f32; 2])| {
        AnyChannel::new(name, FlatSamples::F16(values.map(f16::from_f32).into()))
    };
    let mut bytes = Cursor::new(Vec::new());
    let image = Image::from_channels((2, 1), AnyChannels::sort(channels.iter().map(channel).collect()));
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
