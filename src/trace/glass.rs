//! Bends the view through glass. All other light goes straight through it, as in the renderer.

use glam::Vec3;

use super::brdf::Brdf;
use crate::math::Random;

/// `REFRACTED_WIDTH` in `shaders/lib/paths.wgsl`.
const REFRACTED_WIDTH: f32 = 0.5;

/// Where the view goes on.
pub struct Bent {
    pub direction: Vec3,
    pub is_inside: bool,
}

/// Through a sheet, or into a solid.
pub fn enter(brdf: &Brdf, view: Vec3, random: &mut Random) -> Bent {
    let (glass, normal) = (&brdf.finish.extensions, brdf.glossy.normal());
    if glass.thickness > 0.0 {
        return Bent {
            direction: view.refract(brdf.glossy.facet(random), glass.ior.recip()),
            is_inside: true,
        };
    }
    // A rough sheet's lobe is its reflection's, mirrored.
    let mirrored = brdf.glossy.narrowed(REFRACTED_WIDTH).reflect(random).reflect(normal);
    Bent { direction: if mirrored.dot(normal) < 0.0 { mirrored } else { view }, is_inside: false }
}

/// Out of a solid, or back into it.
pub fn leave(brdf: &Brdf, view: Vec3, random: &mut Random) -> Bent {
    let (ior, facet) = (brdf.finish.extensions.ior, brdf.glossy.facet(random));
    let (outside, head_on) = (view.refract(facet, ior), ((ior - 1.0) / (ior + 1.0)).powi(2));
    // Schlick's formula takes the angle in the thinner medium.
    let grazing = (1.0 + outside.dot(facet)).max(0.0).powi(5);
    let reflected = brdf.finish.specular * (head_on + ((50.0 * head_on).min(1.0) - head_on) * grazing);
    let is_inside = outside == Vec3::ZERO || random.unit() < reflected;
    Bent { direction: if is_inside { view.reflect(facet) } else { outside }, is_inside }
}
