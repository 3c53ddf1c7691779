//! A material as the two numbers that a data sheet gives.

use super::{
    Scene,
    finish::Seen,
    material::{AlphaMode, Material},
    pane,
    pool::Id,
};
use crate::math::color::luminance;

/// Shares of white light, with each texture at its mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optics {
    /// Of light from all directions, or for glazing, of light that meets it square on.
    pub reflectance: f32,
    /// Of light that meets it square on, whether it is scattered or not.
    pub transmittance: f32,
}

impl Scene {
    /// A material of this scene as two numbers, with its textures at their means.
    pub fn optics(&self, material: &Material) -> Optics {
        let color = material.base_color * self.mean_texel(material.base_color_texture);
        let finish = self.mean_finish(material, color.truncate());
        let square_on = finish.albedos(Seen::At { base: 1.0, coat: 1.0 });
        let transmittance = luminance(square_on.passes * finish.unabsorbed() + square_on.translucent);
        if material.extensions.is_pane {
            return Optics { reflectance: pane::slab(transmittance, 1.0)[1], transmittance };
        }
        let cover = if material.alpha_mode == AlphaMode::Blend { color.w } else { 1.0 };
        let reflectance = cover * luminance(finish.albedos(Seen::OnAverage).reflected());
        Optics { reflectance, transmittance: 1.0 - cover + cover * transmittance }
    }

    /// The materials that the [`subject`](Self::subject) is drawn with, in the order of their slots.
    pub fn used_materials(&self) -> impl Iterator<Item = (Id<Material>, &Material)> {
        let drawn = self.subject().filter(|drawable| !drawable.object.transforms.is_empty());
        let used: rustc_hash::FxHashSet<_> = drawn.map(|drawable| drawable.object.material).collect();
        self.materials.iter().filter(move |(id, _)| used.contains(id))
    }
}
