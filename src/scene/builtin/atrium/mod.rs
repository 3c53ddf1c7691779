//! A sunlit court inside two storeys of arcades. Its length lies along X, and the floor is y = 0.

mod building;
mod cloth;
mod furniture;
mod materials;
#[cfg(feature = "io")]
pub mod motion;
mod plan;
mod textures;

use glam::Vec3;

use crate::scene::{Camera, Light, Scene, Sky};
use materials::Materials;

/// A sunlit court, 20 m long, with two storeys of arches, coloured cloth, a polished floor, a brass
/// armillary sphere and a glowing globe.
pub fn atrium() -> Scene {
    let mut scene = Scene::default();
    let materials = Materials::add_to(&mut scene);
    building::add(&mut scene, &materials);
    cloth::add(&mut scene, &materials);
    furniture::add(&mut scene, &materials);

    let sun = Light::sun(Vec3::new(0.3, 1.0, 0.52), 80_000.0);
    scene.lights.add(Light { name: "Sun".into(), color: Vec3::new(1.0, 0.95, 0.86), ..sun });
    scene.sky = Sky::Uniform(Vec3::new(3400.0, 5600.0, 10_000.0));

    let views = [
        ("Court", [6.5, 1.6, 1.5], [-2.0, 2.9, -0.9], 62.0),
        ("Arcade", [7.6, 1.6, -5.2], [0.0, 1.7, -4.2], 60.0),
        ("Gallery", [-6.6, 6.0, 2.9], [1.0, 2.2, -1.6], 60.0),
    ];
    scene.cameras.extend(views.map(|(name, eye, target, degrees)| Camera {
        name: name.into(),
        ..Camera::look_at(eye.into(), target.into(), f32::to_radians(degrees))
    }));
    scene
}
