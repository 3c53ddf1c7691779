//! Sculpts a heap of pebbles with a few strokes, and writes `sculpt.png` under sun and sky.

use voxcone::{
    gi::VoxelSettings,
    glam::{DAffine3, DVec3, UVec2, Vec3},
    render::Headless,
    scene::{Camera, Light, Material, Mesh, Scene, Sky},
    sculpt::{Brush, Sculpture, SculptureView, Settings, Start, Stroke},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sculpture = Sculpture::new(Start::Sphere { radius: 1.0 }, Settings::new(0.1, 0.13))?;
    for stroke in [
        Stroke::new(Brush::Sweep, 1.2, 1.0, [Vec3::Y, Vec3::new(-0.1, 1.45, 0.0)]),
        Stroke::new(Brush::Sweep, 0.9, 1.0, [Vec3::X, Vec3::new(1.9, -0.05, 0.3)]),
        Stroke::new(Brush::Inflate, 0.7, 0.25, [Vec3::new(-0.9, 0.0, 0.4), Vec3::new(-0.2, 0.0, 1.0)]),
        Stroke::new(Brush::Smooth, 0.8, 0.3, [Vec3::new(0.9, 0.4, 0.2)]),
    ] {
        sculpture.apply(&stroke)?;
    }
    println!("{} pebbles on a canvas of {} faces", sculpture.element_count(), sculpture.face_count());

    let mut scene = Scene::default();
    SculptureView::new(DAffine3::IDENTITY).update(&sculpture, &mut scene);
    let corners =
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z) * 30.0);
    let ground = Mesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]])?;
    scene.add(ground, Material::matte(Vec3::new(0.42, 0.34, 0.22)), DAffine3::IDENTITY);
    scene.lights.add(Light::sun(Vec3::new(-0.7, 0.7, 0.35), 80_000.0));
    scene.sky = Sky::Uniform(Vec3::new(4000.0, 5000.0, 7000.0));

    let camera = Camera::look_at(DVec3::new(1.0, 2.3, 4.4), DVec3::new(0.35, 0.55, 0.0), 32f32.to_radians());
    let mut voxels = VoxelSettings::default();
    voxels.resolution = 128;
    let mut headless = Headless::new(&scene, UVec2::new(640, 400), &voxels)?;
    headless.render(&scene, &camera, 12)?.save_png("sculpt.png")?;
    println!("wrote sculpt.png");
    Ok(())
}
