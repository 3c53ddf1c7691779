//! What the example shows.

use voxcone::{
    glam::{DAffine3, DVec3, Vec3},
    scene::{Light, Material, Scene, builtin},
};

/// A Cornell box with a lamp, a ball that mirrors and a ball of glass.
pub fn room() -> Scene {
    let mut scene = builtin::cornell_box();
    scene.lights.add(Light::point(DVec3::new(0.5, 1.4, 0.8), 300.0));
    let mut mirror = Material::matte(Vec3::splat(0.9));
    (mirror.metallic, mirror.roughness) = (1.0, 0.0);
    let mut glass = Material::default();
    (glass.transmission, glass.roughness, glass.extensions.thickness) = (1.0, 0.0, 0.5);
    for (material, place) in [(mirror, DVec3::new(-0.45, 0.28, 0.6)), (glass, DVec3::new(0.35, 0.88, 0.35))] {
        scene.add(builtin::shapes::sphere(0.28, 32), material, DAffine3::from_translation(place));
    }
    scene
}
