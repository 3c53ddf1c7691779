//! The twin of `shaders/lib/brdf.wgsl`: glTF's layers, on a sheet that may let light pass.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3};

use crate::{
    math::{
        Random,
        ggx::{self, DIELECTRIC_F0, SHARP_ALPHA},
    },
    scene::{Albedos, Finish, Seen},
};

/// A light of no size would have a highlight of no size on a perfect mirror.
const LEAST_ALPHA: f32 = 0.04 * 0.04;
/// A shading normal can face away from the viewer, who is then taken to graze it.
const LEAST_COSINE: f32 = 1e-3;

/// A GGX lobe, as one viewer sees it.
#[derive(Clone, Copy)]
pub struct Lobe {
    /// Columns are the direction of anisotropy, the one across it, and the normal.
    frame: Mat3,
    /// In that frame.
    view: Vec3,
    alphas: Vec2,
}

impl Lobe {
    /// `along` is the direction of anisotropy, if there is any.
    pub fn new(normal: Vec3, along: Option<Vec3>, alphas: Vec2, to_eye: Vec3) -> Self {
        let tangent = along.and_then(|along| along.reject_from_normalized(normal).try_normalize());
        let tangent = tangent.unwrap_or_else(|| normal.any_orthonormal_vector());
        let frame = Mat3::from_cols(tangent, normal.cross(tangent), normal);
        let view = frame.transpose() * to_eye;
        let view = view.with_z(view.z.max(LEAST_COSINE)).normalize();
        Self { frame, view, alphas: alphas.clamp(Vec2::splat(LEAST_ALPHA), Vec2::ONE) }
    }

    /// The BRDF without Fresnel's term, times the cosine; Schlick's weight; and the density of [`Self::reflect`].
    fn response(&self, towards: Vec3) -> (f32, f32, f32) {
        let (view, light) = (self.view, self.frame.transpose() * towards);
        if light.z <= 0.0 {
            return (0.0, 0.0, 0.0);
        }
        let (half, stretch) = ((view + light).normalize(), self.alphas.extend(1.0));
        // Trowbridge and Reitz 1975.
        let distribution =
            (PI * self.alphas.element_product() * (half / stretch).length_squared().powi(2)).recip();
        // Smith's height-correlated masking (Heitz 2014), over 4 cos cos.
        let [view_root, light_root] = [view, light].map(|direction| (direction * stretch).length());
        let visibility = 0.5 / (light.z * view_root + view.z * light_root);
        let grazing = (1.0 - view.dot(half)).max(0.0).powi(5);
        (distribution * visibility * light.z, grazing, 0.5 * distribution / (view.z + view_root))
    }

    /// Draws a visible microfacet's normal, from a spherical cap (Dupuy and Benyoub 2023).
    pub fn microfacet(&self, random: &mut Random) -> Vec3 {
        let stretch = self.alphas.extend(1.0);
        let warped = (self.view * stretch).normalize();
        let cap = on_sphere(1.0 - random.unit() * (1.0 + warped.z), random);
        self.frame * ((cap + warped) * stretch).normalize_or(Vec3::Z)
    }

    pub fn reflect(&self, random: &mut Random) -> Vec3 {
        (self.frame * -self.view).reflect(self.microfacet(random)).normalize()
    }

    /// The same, or nothing by the chance that other microfacets are in the way.
    pub fn reflect_unmasked(&self, random: &mut Random) -> Option<Vec3> {
        let towards = self.reflect(random);
        let (value, _, density) = self.response(towards);
        (random.unit() * density < value).then_some(towards)
    }

    pub fn normal(&self) -> Vec3 {
        self.frame.z_axis
    }
}

fn on_sphere(z: f32, random: &mut Random) -> Vec3 {
    (Vec2::from_angle(random.unit() * TAU) * (1.0 - z * z).max(0.0).sqrt()).extend(z)
}

/// A finish as one viewer sees it.
#[derive(Clone)]
pub struct Brdf {
    pub finish: Finish,
    pub glossy: Lobe,
    coat: Lobe,
    albedos: Albedos,
    coverage: f32,
    /// That [`Self::sample`] draws from the glossy lobe, the coat, the front by the cosine, and the back.
    chances: [f32; 4],
    /// The share of light that it scatters, and the share that goes through unscattered.
    pub scatters: Vec3,
    pub passes: Vec3,
}

/// What happens to light from one direction.
pub struct Response {
    /// The radiance sent to the viewer for each lux: the BRDF times the cosine.
    pub value: Vec3,
    /// The density with which [`Brdf::sample`] draws that direction, for each steradian.
    pub density: f32,
}

impl Brdf {
    /// `coverage` is the share of the surface that is there at all.
    pub fn new(finish: Finish, coverage: f32, glossy: Lobe, coat: Lobe) -> Self {
        let albedos = finish.albedos(Seen::At { base: glossy.view.z, coat: coat.view.z });
        let parts =
            [albedos.glossy, Vec3::splat(albedos.coat), albedos.diffuse + albedos.sheen, albedos.translucent];
        let scatters = albedos.reflected() + albedos.translucent;
        Self {
            finish,
            glossy,
            coat,
            albedos,
            coverage,
            chances: parts.map(|part| part.element_sum() / scatters.element_sum().max(f32::MIN_POSITIVE)),
            scatters: scatters * coverage,
            passes: Vec3::ONE.lerp(albedos.passes, coverage),
        }
    }

    pub fn is_mirror(&self) -> bool {
        self.glossy.alphas.max_element() <= SHARP_ALPHA && self.albedos.diffuse == Vec3::ZERO
    }

    /// With no lobe narrower than a mirror's can be.
    pub fn blurred(&self) -> Self {
        let blurred = |lobe: Lobe| Lobe { alphas: lobe.alphas.max(Vec2::splat(SHARP_ALPHA)), ..lobe };
        Self { glossy: blurred(self.glossy), coat: blurred(self.coat), ..self.clone() }
    }

    pub fn is_translucent(&self) -> bool {
        self.albedos.translucent != Vec3::ZERO
    }

    /// The share of its emission that leaves.
    pub fn uncoated(&self) -> f32 {
        1.0 - self.albedos.coat
    }

    /// `is_behind` tells whether `towards` leads through the facet.
    pub fn response(&self, towards: Vec3, is_behind: bool) -> Response {
        let (Albedos { diffuse, f0, f90, sheen_color, translucent, .. }, more) =
            (self.albedos, self.finish.extensions);
        let light = self.glossy.frame.transpose() * towards;
        let [front, back] = [light.z, -light.z].map(|cosine| cosine.max(0.0) / PI);
        let (glossy, grazing, glossy_density) = self.glossy.response(towards);
        let mut reflected = diffuse * front + f0.lerp(f90, grazing) * glossy;
        let mut densities = [glossy_density, 0.0, front, back];
        if more.clearcoat > 0.0 {
            let (coat, grazing, density) = self.coat.response(towards);
            reflected += more.clearcoat * (DIELECTRIC_F0 + (1.0 - DIELECTRIC_F0) * grazing) * coat;
            densities[1] = density;
        }
        if sheen_color != Vec3::ZERO && light.z > 0.0 {
            reflected += sheen_color * ggx::sheen(self.glossy.view, light, more.sheen_roughness) * light.z;
        }
        Response {
            // A shading normal must not let reflected light through the facet.
            value: if is_behind { translucent * back } else { reflected } * self.coverage,
            density: densities.iter().zip(self.chances).map(|(density, chance)| density * chance).sum(),
        }
    }

    /// A direction to look for light in. It may lie under the surface.
    pub fn sample(&self, random: &mut Random) -> Vec3 {
        let ([glossy, coat, _, back], choice) = (self.chances, random.unit());
        if choice < glossy + coat {
            return if choice < glossy { &self.glossy } else { &self.coat }.reflect(random);
        }
        let side = if choice < glossy + coat + back { -1.0 } else { 1.0 };
        self.glossy.frame * on_sphere(side * (1.0 - random.unit()).sqrt(), random)
    }
}
