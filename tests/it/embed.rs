//! The `embed` example, which has only the public API, against our own renderer.

#[path = "../../examples/embed/engine.rs"]
mod engine;
#[path = "../../examples/embed/room.rs"]
mod room;

use voxcone::{
    gi::VoxelSettings,
    glam::{DVec3, UVec2, Vec2, Vec3},
    render::{Headless, Layer},
};

#[test]
fn an_embedding_engine_gets_the_same_light_and_mirrors_and_glass() {
    const FRAMES: u32 = 24;
    let scene = room::room();
    // The lamp's own pixels are left out of view, since they would outweigh the bounced light.
    let mut camera = scene.cameras[0].clone();
    camera.position = DVec3::new(0.0, 0.8, 2.5);
    let (size, mut voxels) = (UVec2::new(96, 72), VoxelSettings::default());
    voxels.resolution = 32;
    let embedded = engine::render(&scene, &camera, size, &voxels, FRAMES).unwrap();

    let mut headless = Headless::new(&scene, size, &voxels).unwrap();
    headless.settings.antialiasing = false;
    let ours = headless.render(&scene, &camera, FRAMES).unwrap().linear;

    headless.settings.layer = Layer::Depth;
    let depths = headless.render(&scene, &camera, 1).unwrap().linear;
    let error = |is_counted: &dyn Fn(DVec3) -> bool| {
        let point = |pixel: usize| {
            let place =
                (UVec2::new(pixel as u32 % size.x, pixel as u32 / size.x).as_vec2() + 0.5) / size.as_vec2();
            let (origin, direction) =
                camera.ray(Vec2::new(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y), 4.0 / 3.0);
            origin + (direction / direction.dot(camera.forward()) * depths[pixel].x).as_dvec3()
        };
        let pixels = Vec::from_iter((0..ours.len()).filter(|&pixel| is_counted(point(pixel))));
        assert!(pixels.len() > 100);
        let sum = |value: &dyn Fn(usize) -> Vec3| {
            pixels.iter().map(|&pixel| value(pixel).element_sum()).sum::<f32>()
        };
        sum(&|pixel| (embedded[pixel] - ours[pixel]).abs()) / sum(&|pixel| ours[pixel])
    };
    let balls = scene.drawables().filter(|drawn| drawn.material.roughness == 0.0);
    let [mirror, glass] =
        <[_; 2]>::try_from(Vec::from_iter(balls.map(|ball| ball.bounds().center()))).unwrap();
    let errors = [
        error(&|_| true),
        error(&|point| point.distance(mirror) < 0.29),
        error(&|point| point.distance(glass) < 0.29),
    ];
    assert!(errors[0] < 0.03 && errors[1] < 0.05 && errors[2] < 0.05, "{errors:?}");
}
