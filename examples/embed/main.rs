//! Adds bounced light, mirrors and glass to a renderer that is not voxcone's, and writes `embed.png`.

mod engine;
mod room;

use image::{ColorType, DynamicImage, Rgb32FImage, metadata::Cicp};
use voxcone::{gi::VoxelSettings, glam::UVec2};

/// 1 over the cd/m² that become mid-grey.
const EXPOSURE: f32 = 1.0 / 200.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = room::room();
    let mut voxels = VoxelSettings::default();
    voxels.resolution = 64;
    let size = UVec2::new(480, 480);
    let radiance = engine::render(&scene, &scene.cameras[0], size, &voxels, 24)?;

    let mut image = Rgb32FImage::from_fn(size.x, size.y, |x, y| {
        let exposed = radiance[(y * size.x + x) as usize] * EXPOSURE;
        (exposed / (1.0 + exposed)).to_array().into()
    });
    image.set_color_space(Cicp::SRGB_LINEAR)?;
    let mut image = DynamicImage::from(image);
    image.convert_color_space(Cicp::SRGB, Default::default(), ColorType::Rgb8)?;
    image.save("embed.png")?;
    println!("wrote embed.png");
    Ok(())
}
