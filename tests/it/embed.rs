//! The `embed` example, which has only the public API, against our own renderer.

#[path = "../../examples/embed/engine.rs"]
mod engine;

use voxcone::{
    gi::VoxelSettings,
    glam::{DVec3, UVec2, Vec3},
    render::Headless,
    scene::{Light, builtin},
};

#[test]
fn an_embedding_engine_gets_the_same_light() {
    const FRAMES: u32 = 24;
    let mut scene = builtin::cornell_box();
    scene.lights.add(Light::point(DVec3::new(0.5, 1.4, 0.8), 300.0));
    // The lamp's own pixels are left out of view, since they would outweigh the bounced light.
    let mut camera = scene.cameras[0].clone();
    camera.position = DVec3::new(0.0, 0.8, 2.5);
    let (size, mut voxels) = (UVec2::new(64, 48), VoxelSettings::default());
    voxels.resolution = 32;
    let embedded = engine::render(&scene, &camera, size, &voxels, FRAMES).unwrap();

    let mut headless = Headless::new(&scene, size, &voxels).unwrap();
    headless.settings.antialiasing = false;
    let ours = headless.render(&scene, &camera, FRAMES).unwrap().linear;

    let difference: Vec3 = embedded.iter().zip(&ours).map(|(a, b)| (a - b).abs()).sum();
    let error = difference.element_sum() / ours.iter().sum::<Vec3>().element_sum();
    assert!(error < 0.03, "{error}");
}
