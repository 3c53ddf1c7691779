//! From a file to a picture. Give a scene's path, or nothing for the built-in atrium.

use voxcone::{gi::VoxelSettings, glam::UVec2, io, render::Headless, scene::builtin};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = match std::env::args_os().nth(1) {
        Some(path) => io::load(path)?.scene,
        None => builtin::atrium(),
    };
    scene.light_if_dark();
    let camera = scene.default_camera(16.0 / 9.0);
    let mut headless = Headless::new(&scene, UVec2::new(640, 360), &VoxelSettings::default())?;
    headless.render(&scene, &camera, 24)?.save_png("headless.png")?;
    println!("wrote headless.png");
    Ok(())
}
