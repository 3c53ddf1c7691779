//! Finds what is visible in the built-in atrium by area subdivision, with no GPU, and writes
//! `warnock.png` with the squares drawn over the picture.

use image::{ColorType, DynamicImage, Rgb32FImage, metadata::Cicp};
use voxcone::{
    glam::UVec2,
    scene::builtin,
    warnock::{Layer, Rule, Subdivision},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = builtin::atrium();
    let size = UVec2::new(1280, 720);
    let subdivision = Subdivision::new(&scene, &scene.cameras[0], size, 2)?;
    for (rule, count) in Rule::ALL.iter().zip(subdivision.rule_counts()) {
        println!("{count:>8} squares finished as {rule:?}");
    }

    let mut pixels = subdivision.image(Layer::Shaded);
    subdivision.draw_squares(&mut pixels);

    let mut image =
        Rgb32FImage::from_fn(size.x, size.y, |x, y| pixels[(y * size.x + x) as usize].to_array().into());
    image.set_color_space(Cicp::SRGB_LINEAR)?;
    let mut image = DynamicImage::from(image);
    image.convert_color_space(Cicp::SRGB, Default::default(), ColorType::Rgb8)?;
    image.save("warnock.png")?;
    println!("wrote warnock.png");
    Ok(())
}
