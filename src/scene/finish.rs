//! A material at one point, and how it divides the light that reaches it.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, Vec4};

use super::{
    extensions::{Extensions, Map},
    material::Material,
    pane,
    slot::TextureSlot,
};
use crate::math::ggx::{self, DIELECTRIC_F0};

/// A material with its textures read.
#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub base: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub specular: f32,
    pub transmission: f32,
    pub extensions: Extensions,
}

/// The cosines at which a viewer sees the base and the clear coat, or all viewers by their cosine.
#[derive(Clone, Copy, Debug)]
pub enum Seen {
    At { base: f32, coat: f32 },
    OnAverage,
}

/// The share of light that each lobe takes. They add up to at most 1.
#[derive(Clone, Copy, Debug)]
pub struct Albedos {
    pub diffuse: Vec3,
    pub glossy: Vec3,
    pub sheen: Vec3,
    pub coat: f32,
    /// Scattered through to the other side, and not absorbed on the way.
    pub translucent: Vec3,
    /// Let through unscattered, before a solid absorbs any. Its two surfaces share its colour.
    pub passes: Vec3,
    /// The glossy lobe's reflectance head on and at a grazing angle, and the sheen's colour: each with
    /// what the layers over it leave.
    pub f0: Vec3,
    pub f90: Vec3,
    pub sheen_color: Vec3,
}

impl Albedos {
    pub fn reflected(&self) -> Vec3 {
        self.diffuse + self.glossy + self.sheen + self.coat
    }
}

impl Finish {
    /// `base` is the base colour, `texel` that of the metallic-roughness map, and `read` reads the
    /// maps of extensions.
    #[inline]
    pub fn new(
        material: &Material,
        base: Vec3,
        texel: Vec4,
        read: impl Fn(Map, TextureSlot) -> Vec4,
    ) -> Self {
        let Material { metallic, roughness, specular, transmission, extensions, .. } = *material;
        let (metallic, roughness) = (metallic * texel.z, roughness * texel.y);
        let mut finish = Self { base, metallic, roughness, specular, transmission, extensions };
        for (map, slot) in material.maps.iter() {
            match (map, read(map, slot)) {
                (Map::Transmission, texel) => finish.transmission *= texel.x,
                (Map::Specular, texel) => finish.specular *= texel.w,
                (map, texel) => finish.extensions.apply(map, texel),
            }
        }
        finish
    }

    /// GGX's width along the direction of anisotropy, and across it.
    pub fn alphas(&self) -> Vec2 {
        let (alpha, stretch) = (self.roughness.powi(2), self.extensions.anisotropy.powi(2));
        Vec2::new(alpha + (1.0 - alpha) * stretch, alpha)
    }

    /// Whether any of its lobes is a mirror's.
    pub fn is_sharp(&self) -> bool {
        let lobes = [
            (self.specular + self.metallic, self.roughness),
            (self.extensions.clearcoat, self.extensions.clearcoat_roughness),
        ];
        lobes.iter().any(|&(share, roughness)| share > 0.0 && roughness * roughness <= ggx::SHARP_ALPHA)
    }

    /// The twin of `brdf_of` in `shaders/lib/brdf.wgsl`, which has the sources.
    #[inline]
    pub fn albedos(&self, seen: Seen) -> Albedos {
        let (Self { base, metallic, specular, transmission, .. }, more) = (*self, &self.extensions);
        let [cosine, coat_cosine] = match seen {
            Seen::At { base, coat } => [Some(base), Some(coat)],
            Seen::OnAverage => [None; 2],
        };
        let mut roughness = self.roughness;
        if more.anisotropy > 0.0 {
            roughness = self.alphas().element_product().sqrt().sqrt();
        }
        let lobe = ggx::albedo(cosine, roughness);

        let bare = ((more.ior - 1.0) / (more.ior + 1.0)).powi(2);
        let mut dielectric = (bare * more.specular_color).min(Vec3::ONE) * specular;
        let grazing = (50.0 * bare).min(1.0) * specular;
        let mut metal = base;
        if more.iridescence > 0.0 {
            let film = |f0| film_f0(f0, cosine.unwrap_or(2.0 / 3.0), more.film_ior, more.film_thickness[1]);
            [dielectric, metal] = [dielectric, metal].map(|f0| f0.lerp(film(f0), more.iridescence));
        }
        let lost = lobe.element_sum().recip() - 1.0;
        let [dielectric_gain, metal_gain] = [dielectric, metal].map(|f0| 1.0 + f0 * lost);
        let reflected = ((dielectric * lobe.x + grazing * lobe.y) * dielectric_gain).max_element();

        let (mut coat, mut sheen) = (0.0, 0.0);
        if more.clearcoat > 0.0 {
            let lobe = ggx::albedo(coat_cosine, more.clearcoat_roughness);
            coat = more.clearcoat * (DIELECTRIC_F0 * lobe.x + lobe.y);
        }
        if more.sheen_color != Vec3::ZERO {
            sheen = ggx::sheen_albedo(cosine, more.sheen_roughness);
        }
        let sheen_color = more.sheen_color * (1.0 - coat) / sheen.max(1.0);
        let uncovered = (1.0 - coat) * (1.0 - more.sheen_color.max_element() * sheen.min(1.0));
        let f0 = (dielectric * dielectric_gain).lerp(metal * metal_gain, metallic) * uncovered;
        let f90 = (grazing * dielectric_gain).lerp(metal_gain, metallic) * uncovered;
        let entering = uncovered * (1.0 - metallic) * (1.0 - reflected);
        let scattered = entering * (1.0 - transmission);
        let passes = match (more.is_pane, more.thickness > 0.0) {
            (true, _) => pane::passes(base, cosine),
            (false, is_solid) => (if is_solid { base.sqrt() } else { base }) * (entering * transmission),
        };
        Albedos {
            diffuse: base * (scattered * (1.0 - more.diffuse_transmission)),
            glossy: f0 * lobe.x + f90 * lobe.y,
            sheen: sheen_color * sheen,
            coat,
            translucent: more.diffuse_transmission_color
                * self.unabsorbed()
                * (scattered * more.diffuse_transmission),
            passes,
            f0,
            f90,
            sheen_color,
        }
    }

    /// For light that is not bent, each of a solid's two surfaces absorbs for half of its thickness.
    pub fn unabsorbed(&self) -> Vec3 {
        let Extensions { absorption, thickness, .. } = self.extensions;
        if thickness > 0.0 { (absorption * (-0.5 * thickness)).exp() } else { Vec3::ONE }
    }
}

/// The twin of `film_f0` in `shaders/lib/thin_film.wgsl`.
fn film_f0(base: Vec3, cosine: f32, ior: f32, thickness: f32) -> Vec3 {
    const WAVELENGTHS: Vec3 = Vec3::new(610.0, 545.0, 455.0);
    const BAND_SPREAD: f32 = 0.055;
    let ior = 1.0 + (ior - 1.0) * (thickness / 30.0).min(1.0);
    let inside = (1.0 - (1.0 - cosine * cosine) / (ior * ior)).max(0.0).sqrt();
    let (grazing, root) = ((1.0 - cosine).powi(5), base.min(Vec3::splat(0.99)).sqrt());
    let base_ior = (1.0 + root) / (1.0 - root);
    let outer = ((ior - 1.0) / (ior + 1.0)).powi(2);
    let outer = outer + (1.0 - outer) * grazing * (50.0 * outer).min(1.0);
    let amplitude = (base_ior - ior) / (base_ior + ior);
    let inner = (amplitude * amplitude).lerp(Vec3::ONE, (1.0 - inside).powi(5));
    let (phase, echo) = (4.0 * PI * ior * thickness * inside / WAVELENGTHS, (outer * inner).sqrt());
    let returned = (1.0 - outer).powi(2) * inner / (1.0 - outer * inner).max(Vec3::splat(1e-5));
    let (mut sum, mut weight) = (outer + returned, 2.0 * (returned - (1.0 - outer)));
    for order in [1.0, 2.0] {
        let turn = phase * order;
        weight *= -echo * amplitude.signum();
        sum += weight * turn.map(f32::cos) * (turn * turn * (-0.5 * BAND_SPREAD * BAND_SPREAD)).exp();
    }
    ((sum - grazing) / (1.0 - grazing).max(1e-3)).clamp(Vec3::ZERO, Vec3::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn a_quarter_wave_film_hides_a_reflection_and_a_half_wave_film_is_not_there() {
        let (glass, ior) = (Vec3::splat(0.04), 1.5f32.sqrt());
        let green = |waves: f32| film_f0(glass, 1.0, ior, waves * 545.0 / ior).y;
        assert!(green(0.25) < 0.001, "{}", green(0.25));
        assert!((green(0.5) - 0.04).abs() < 0.002, "{}", green(0.5));
        assert!((green(0.0) - 0.04).abs() < 1e-4);
    }

    #[test]
    fn white_layers_keep_all_light_and_no_layers_gain_any() {
        let mut random = Random::new(5);
        for round in 0..2000 {
            let is_white = round % 2 == 0;
            let mut color = || Vec3::from([(); 3].map(|()| random.unit().max(f32::from(is_white))));
            let (base, specular_color, sheen_color) = (color(), color(), color());
            let mut unit = || random.between(-0.3, 1.3).clamp(0.0, 1.0);
            let extensions = Extensions {
                ior: (1.0 - unit()).max(1e-6).recip(),
                specular_color,
                clearcoat: unit(),
                clearcoat_roughness: unit(),
                sheen_color: sheen_color * unit(),
                sheen_roughness: unit(),
                anisotropy: unit(),
                iridescence: if is_white { 0.0 } else { unit() },
                diffuse_transmission: unit(),
                ..Extensions::default()
            };
            let (metallic, roughness, specular, transmission) = (unit(), unit(), unit(), unit());
            let finish = Finish { base, metallic, roughness, specular, transmission, extensions };
            let albedos = finish.albedos(Seen::At { base: unit(), coat: unit() });
            let sum = albedos.reflected() + albedos.translucent + albedos.passes;
            assert!(
                sum.max_element() < 1.002 && (!is_white || sum.min_element() > 0.998),
                "{sum}: {finish:?}"
            );
        }
    }
}
