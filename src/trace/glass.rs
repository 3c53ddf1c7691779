//! Bends the view through glass. All other light goes straight through it, as in the renderer.

use glam::Vec3;

use super::brdf::Brdf;
use crate::math::Random;

/// The rough sheet that loses most keeps three draws in ten, so it as good as never needs this many.
const MOST_DRAWS: usize = 64;

/// The colour whose index of refraction bends a path.
#[derive(Clone, Copy)]
pub enum Band {
    Red,
    Green,
    Blue,
}

/// Where the view goes on.
pub struct Bent {
    pub direction: Vec3,
    pub is_inside: bool,
}

/// Through a sheet, or into a solid.
pub fn enter(brdf: &Brdf, view: Vec3, band: Band, random: &mut Random) -> Bent {
    let glass = &brdf.finish.extensions;
    if glass.thickness > 0.0 {
        let ior = glass.band_iors()[band as usize];
        return Bent { direction: view.refract(brdf.glossy.facet(random), ior.recip()), is_inside: true };
    }
    // A rough sheet's lobe is its reflection's, mirrored. The share that passes is already counted.
    let reflected = (0..MOST_DRAWS).find_map(|_| brdf.glossy.reflect_unmasked(random));
    Bent { direction: reflected.map_or(view, |way| way.reflect(brdf.glossy.normal())), is_inside: false }
}

/// Out of a solid, or back into it.
pub fn leave(brdf: &Brdf, view: Vec3, band: Band, random: &mut Random) -> Bent {
    let (ior, facet) = (brdf.finish.extensions.band_iors()[band as usize], brdf.glossy.facet(random));
    let (outside, head_on) = (view.refract(facet, ior), ((ior - 1.0) / (ior + 1.0)).powi(2));
    // Schlick's formula takes the angle in the thinner medium.
    let grazing = (1.0 + outside.dot(facet)).max(0.0).powi(5);
    let reflected = brdf.finish.specular * (head_on + ((50.0 * head_on).min(1.0) - head_on) * grazing);
    let is_inside = outside == Vec3::ZERO || random.unit() < reflected;
    Bent { direction: if is_inside { view.reflect(facet) } else { outside }, is_inside }
}
