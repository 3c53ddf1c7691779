//! Bends the view through glass, also where a mirror shows that. All other light goes straight through it, as in the renderer.

use glam::Vec3;

use super::brdf::Brdf;
use crate::{math::Random, scene::Material};

/// The rough sheet that loses most keeps three draws in ten, so it as good as never needs this many.
const MOST_DRAWS: usize = 64;

/// The colour whose index of refraction bends a path.
#[derive(Clone, Copy)]
pub enum Band {
    Red,
    Green,
    Blue,
}

/// The solids that the view is in, from the outermost.
#[derive(Default)]
pub struct Media<'a>(Vec<&'a Material>);

impl<'a> Media<'a> {
    /// For each unit of the scene.
    pub fn absorption(&self) -> Vec3 {
        self.0.last().map_or(Vec3::ZERO, |solid| solid.extensions.absorption)
    }

    pub fn is_air(&self) -> bool {
        self.0.is_empty()
    }

    fn ior(solid: Option<&Material>, band: Band) -> f32 {
        solid.map_or(1.0, |solid| solid.extensions.band_iors()[band as usize])
    }

    /// Takes the view to a boundary. It is reflected if it must be, and at a bare
    /// boundary also by chance. Gives its direction, and whether it has crossed.
    pub fn cross(
        &mut self,
        boundary: Boundary<'a, '_>,
        view: Vec3,
        band: Band,
        random: &mut Random,
    ) -> (Vec3, bool) {
        let Boundary { solid, brdf, enters, is_bare } = boundary;
        let mut beyond = self.0.clone();
        // Solids may overlap, and a view may start in one.
        let own = beyond.iter().rposition(|other| std::ptr::eq(*other, solid));
        let before = if enters || own.is_some() { self.0.last().copied() } else { Some(solid) };
        match own {
            _ if enters => beyond.push(solid),
            Some(own) => _ = beyond.remove(own),
            None => {}
        }
        let ratio = Self::ior(before, band) / Self::ior(beyond.last().copied(), band);
        let microfacet = brdf.glossy.microfacet(random);
        let (bent, head_on) = (view.refract(microfacet, ratio), ((ratio - 1.0) / (ratio + 1.0)).powi(2));
        // Schlick's formula takes the angle in the thinner medium.
        let grazing = (1.0 + view.dot(microfacet).max(bent.dot(microfacet))).max(0.0).powi(5);
        let reflected = brdf.finish.specular * (head_on + ((50.0 * head_on).min(1.0) - head_on) * grazing);
        if bent == Vec3::ZERO || (is_bare && random.unit() < reflected) {
            return (view.reflect(microfacet), false);
        }
        self.0 = beyond;
        (bent, true)
    }
}

/// A solid's surface.
pub struct Boundary<'a, 'b> {
    pub solid: &'a Material,
    pub brdf: &'b Brdf,
    pub enters: bool,
    /// Whether it has no finish of its own, as on the way out of a solid, or from one clear solid into another.
    pub is_bare: bool,
}

/// A rough sheet's lobe is its reflection's, mirrored. The share that passes is already counted.
pub fn through_sheet(brdf: &Brdf, view: Vec3, random: &mut Random) -> Vec3 {
    let reflected = (0..MOST_DRAWS).find_map(|_| brdf.glossy.reflect_unmasked(random));
    reflected.map_or(view, |way| way.reflect(brdf.glossy.normal()))
}
