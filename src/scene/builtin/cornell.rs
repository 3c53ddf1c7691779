use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{add_named, shapes};
use crate::scene::{Camera, Material, Scene};

/// A room two metres on a side and open at the front, with a red and a green wall, two blocks and
/// a glowing panel under the ceiling.
pub fn cornell_box() -> Scene {
    let mut scene = Scene::default();
    let mut paint =
        |name: &str, albedo| scene.materials.add(Material { name: name.into(), ..Material::matte(albedo) });
    let white = paint("White", Vec3::splat(0.73));
    let red = paint("Red", Vec3::new(0.63, 0.06, 0.05));
    let green = paint("Green", Vec3::new(0.13, 0.45, 0.1));
    let lamp = scene.materials.add(Material {
        name: "Lamp".into(),
        emission: Vec3::new(5000.0, 4300.0, 3200.0),
        double_sided: false,
        ..Material::matte(Vec3::splat(0.73))
    });

    let sheets = [
        ("Floor", white, [[-1., 0., 1.], [1., 0., 1.], [1., 0., -1.], [-1., 0., -1.]]),
        ("Ceiling", white, [[-1., 2., -1.], [1., 2., -1.], [1., 2., 1.], [-1., 2., 1.]]),
        ("Back wall", white, [[-1., 0., -1.], [1., 0., -1.], [1., 2., -1.], [-1., 2., -1.]]),
        ("Left wall", red, [[-1., 0., 1.], [-1., 0., -1.], [-1., 2., -1.], [-1., 2., 1.]]),
        ("Right wall", green, [[1., 0., -1.], [1., 0., 1.], [1., 2., 1.], [1., 2., -1.]]),
        ("Lamp", lamp, [[-0.3, 1.98, -0.25], [0.3, 1.98, -0.25], [0.3, 1.98, 0.25], [-0.3, 1.98, 0.25]]),
    ];
    for (name, material, corners) in sheets {
        add_named(&mut scene, name, shapes::quad(corners.map(Vec3::from)), material, [DAffine3::IDENTITY]);
    }

    let blocks = [
        ("Tall block", DVec3::new(-0.35, 0.6, -0.3), 18.0),
        ("Short block", DVec3::new(0.35, 0.3, 0.35), -17.0),
    ];
    for (name, center, degrees) in blocks {
        let place =
            DAffine3::from_rotation_translation(DQuat::from_rotation_y(f64::to_radians(degrees)), center);
        add_named(&mut scene, name, shapes::cuboid(Vec3::new(0.3, center.y as f32, 0.3)), white, [place]);
    }

    let view = Camera::look_at(DVec3::new(0.0, 1.0, 3.8), DVec3::Y, 39.0_f32.to_radians());
    scene.cameras.push(Camera { name: "Front".into(), ..view });
    scene
}
