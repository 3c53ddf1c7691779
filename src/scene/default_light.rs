//! A sun and sky for a scene that has no light.

use glam::{DVec3, Vec3};

use super::{Camera, Light, Material, Scene, Sky};

/// A clear day: lux from the sun, and cd/m² from the sky.
const SUN_LUX: f32 = 80_000.0;
const SKY_RADIANCE: Vec3 = Vec3::new(4500.0, 6000.0, 8500.0);

/// Where the sun may stand in a camera's space. Over a shoulder shows form best.
const TOWARDS_SUN: [DVec3; 4] = [
    DVec3::new(-0.35, 0.7, 0.62),
    DVec3::new(0.5, 0.6, 0.62),
    DVec3::new(-0.5, 0.2, 0.84),
    DVec3::new(0.1, 0.1, 0.99),
];

impl Scene {
    /// Adds a sun and a sky if the scene has no light and no sky and draws no emitter, and tells
    /// whether it did. The sun lights what the first camera sees, or else [`Camera::framing`].
    pub fn light_if_dark(&mut self) -> bool {
        let draws_emitter =
            self.drawables().any(|drawable| !drawable.bounds().is_empty() && self.emits(drawable.material));
        if !self.lights.is_empty() || self.sky != Sky::default() || draws_emitter {
            return false;
        }
        let view = match self.cameras.first() {
            Some(camera) => camera.rotation,
            None => Camera::look_at(self.front(), DVec3::ZERO, Camera::DEFAULT_FOV).rotation,
        };
        let view = view.as_dquat();
        let towards = self.first_good(&TOWARDS_SUN.map(|towards| view * towards), |towards, area| {
            area.dot(view * DVec3::Z).max(0.0) * area.normalize_or_zero().dot(towards).max(0.0)
        });
        self.lights.add(Light { name: "Sun".into(), ..Light::sun(towards.as_vec3(), SUN_LUX) });
        self.sky = Sky::Uniform(SKY_RADIANCE);
        true
    }

    pub(super) fn emits(&self, material: &Material) -> bool {
        let texture = material.emission_texture.and_then(|slot| self.textures.get(slot.texture));
        // Exporters often give every material a factor of 1 and a black texture.
        material.emission.max_element() > 0.0
            && texture
                .is_none_or(|texture| texture.levels()[0].texels.iter().any(|texel| texel[..3] != [0; 3]))
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, UVec2};

    use super::*;
    use crate::scene::{Encoding, Texture, builtin::shapes};

    fn gets_daylight(change: impl FnOnce(&mut Scene)) -> bool {
        let mut scene = Scene::default();
        scene.add(shapes::cuboid(Vec3::ONE), Material::default(), DAffine3::IDENTITY);
        change(&mut scene);
        scene.light_if_dark()
    }

    fn add_lamp(scene: &mut Scene, texel: [u8; 4]) {
        let texture = scene.textures.add(Texture::new(UVec2::ONE, vec![texel], Encoding::Srgb).unwrap());
        let lamp =
            Material { emission: Vec3::ONE, emission_texture: Some(texture.into()), ..Material::default() };
        scene.add(shapes::cuboid(Vec3::ONE), lamp, DAffine3::IDENTITY);
    }

    #[test]
    fn a_scene_with_any_light_is_left_alone() {
        assert!(!gets_daylight(|scene| _ = scene.lights.add(Light::point(DVec3::ZERO, 1.0))));
        assert!(!gets_daylight(|scene| scene.sky = Sky::Uniform(Vec3::ONE)));
        assert!(!gets_daylight(|scene| add_lamp(scene, [0, 9, 0, 255])));
    }

    #[test]
    fn an_emitter_that_is_black_or_not_drawn_is_no_light() {
        assert!(gets_daylight(|scene| add_lamp(scene, [0, 0, 0, 255])));
        let unused = Material { emission: Vec3::ONE, ..Material::default() };
        assert!(gets_daylight(|scene| _ = scene.materials.add(unused)));
    }
}
