//! Sends a glowing crate across the Cornell box while a block turns, and writes four moments of it
//! side by side to `moving_objects.png`. The scene is only edited; each frame finds what changed.

use image::{GenericImage, RgbaImage};
use voxcone::{
    gi::VoxelSettings,
    glam::{DAffine3, DVec3, UVec2, Vec3},
    render::Headless,
    scene::{Material, Object, builtin},
};

const SIDE: u32 = 256;
const MOMENTS: u32 = 4;
const FRAMES_A_MOMENT: u32 = 10;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = builtin::cornell_box();
    let camera = scene.cameras[0].clone();
    let (block, object) =
        scene.objects.iter().find(|(_, object)| object.name == "Short block").ok_or("no block")?;
    let (cube, block_place) = (object.mesh, object.transforms[0]);

    let mut glow = Material::matte(Vec3::ZERO);
    glow.emission = Vec3::new(300.0, 1200.0, 4000.0);
    let glow = scene.materials.add(glow);
    let crate_place = |progress: f64| {
        DAffine3::from_translation(DVec3::new(1.4 * progress - 0.7, 0.9, 0.5))
            * DAffine3::from_scale(DVec3::splat(0.35))
    };
    let glowing_crate = scene.objects.add(Object::new(cube, glow, crate_place(0.0)));

    let mut voxels = VoxelSettings::default();
    voxels.resolution = 64;
    let mut headless = Headless::new(&scene, UVec2::splat(SIDE), &voxels)?;
    let mut strip = RgbaImage::new(MOMENTS * SIDE, SIDE);
    for frame in 1..=MOMENTS * FRAMES_A_MOMENT {
        let progress = f64::from(frame) / f64::from(MOMENTS * FRAMES_A_MOMENT);
        for (id, place) in [
            (glowing_crate, crate_place(progress)),
            (block, block_place * DAffine3::from_rotation_y(progress)),
        ] {
            scene.objects.get_mut(id).ok_or("the object is gone")?.transforms[0] = place;
        }
        headless.frame(&scene, &camera)?;
        if frame % FRAMES_A_MOMENT == 0 {
            let pixels = headless.picture()?.display.into_flattened();
            let moment = RgbaImage::from_raw(SIDE, SIDE, pixels).ok_or("the picture has another size")?;
            strip.copy_from(&moment, (frame / FRAMES_A_MOMENT - 1) * SIDE, 0)?;
        }
    }
    strip.save("moving_objects.png")?;
    println!("wrote moving_objects.png");
    Ok(())
}
