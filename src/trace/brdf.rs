//! The twin of `shaders/lib/brdf.wgsl`: Lambert under a GGX lobe, on a sheet that may let light pass.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3};

use crate::math::{
    Random,
    ggx::{ALBEDO, DIELECTRIC_F0, TABLE_SIZE},
};

/// A light of no size would have a highlight of no size on a perfect mirror.
const LEAST_ROUGHNESS: f32 = 0.04;
/// A lobe up to this width is a mirror's: `SHARP_ALPHA` in `shaders/lib/gather.wgsl`.
const SHARP_ALPHA: f32 = 0.15;
/// A shading normal can face away from the viewer, who is then taken to graze it.
const LEAST_COSINE: f32 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Finish {
    pub base: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub specular: f32,
    pub transmission: f32,
    /// The share of the surface that is there at all.
    pub coverage: f32,
}

/// A finish as one viewer sees it.
pub struct Brdf {
    /// Columns are the tangents and the normal.
    frame: Mat3,
    /// In that frame.
    view: Vec3,
    alpha: f32,
    f0: Vec3,
    f90: f32,
    diffuse: Vec3,
    /// The chance that [`Self::sample`] draws from the GGX lobe.
    glossy_chance: f32,
    /// The share of light that it reflects, and the share that goes straight through.
    pub reflects: Vec3,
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
    pub fn is_mirror(&self) -> bool {
        self.alpha <= SHARP_ALPHA && self.diffuse == Vec3::ZERO
    }

    pub fn new(finish: Finish, normal: Vec3, to_eye: Vec3) -> Self {
        let Finish { base, metallic, roughness, specular, transmission, coverage } = finish;
        let (tangent, bitangent) = normal.any_orthonormal_pair();
        let frame = Mat3::from_cols(tangent, bitangent, normal);
        let view = frame.transpose() * to_eye;
        let view = view.with_z(view.z.max(LEAST_COSINE)).normalize();

        let lobe = lobe_albedo(view.z, roughness);
        let f0 = Vec3::splat(DIELECTRIC_F0 * specular).lerp(base, metallic) * coverage;
        let f90 = (specular + (1.0 - specular) * metallic) * coverage;
        let under_lobe = base * (1.0 - metallic) * (1.0 - specular * (DIELECTRIC_F0 * lobe.x + lobe.y));
        let (diffuse, glossy) = (under_lobe * (1.0 - transmission) * coverage, f0 * lobe.x + f90 * lobe.y);
        Self {
            frame,
            view,
            alpha: roughness.clamp(LEAST_ROUGHNESS, 1.0).powi(2),
            f0,
            f90,
            diffuse,
            glossy_chance: glossy.element_sum() / (diffuse + glossy).element_sum().max(f32::MIN_POSITIVE),
            reflects: diffuse + glossy,
            passes: Vec3::ONE.lerp(under_lobe * transmission, coverage),
        }
    }

    pub fn response(&self, towards: Vec3) -> Response {
        let (view, light) = (self.view, self.frame.transpose() * towards);
        if light.z <= 0.0 {
            return Response { value: Vec3::ZERO, density: 0.0 };
        }
        let (half, a2) = ((view + light).normalize(), self.alpha * self.alpha);
        // Trowbridge and Reitz 1975.
        let distribution = a2 / (PI * (half.truncate().length_squared() + a2 * half.z * half.z).powi(2));
        // Smith's height-correlated masking (Heitz 2014), over 4 cos cos.
        let root = |cosine: f32| (cosine * cosine * (1.0 - a2) + a2).sqrt();
        let visibility = 0.5 / (light.z * root(view.z) + view.z * root(light.z));
        // Schlick 1994.
        let fresnel = self.f0.lerp(Vec3::splat(self.f90), (1.0 - view.dot(half)).max(0.0).powi(5));
        let (glossy_density, diffuse_density) = (0.5 * distribution / (view.z + root(view.z)), light.z / PI);
        Response {
            value: (self.diffuse / PI + fresnel * (distribution * visibility)) * light.z,
            density: diffuse_density + (glossy_density - diffuse_density) * self.glossy_chance,
        }
    }

    /// A direction to look for light in. It may lie under the surface.
    pub fn sample(&self, random: &mut Random) -> Vec3 {
        let (around, up) = (Vec2::from_angle(random.unit() * TAU), random.unit());
        let on_sphere = |z: f32| (around * (1.0 - z * z).max(0.0).sqrt()).extend(z);
        let light = if random.unit() < self.glossy_chance {
            // Visible normals, by a spherical cap (Dupuy and Benyoub 2023).
            let stretch = Vec3::new(self.alpha, self.alpha, 1.0);
            let warped = (self.view * stretch).normalize();
            let half = (on_sphere(1.0 - up * (1.0 + warped.z)) + warped) * stretch;
            (-self.view).reflect(half.normalize_or(Vec3::Z))
        } else {
            on_sphere((1.0 - up).sqrt())
        };
        (self.frame * light).normalize()
    }
}

/// [`ALBEDO`], between its entries.
fn lobe_albedo(cos_view: f32, roughness: f32) -> Vec2 {
    let last = (TABLE_SIZE - 1) as f32;
    let place = Vec2::new(cos_view, roughness).clamp(Vec2::ZERO, Vec2::ONE) * last;
    let corner = place.floor().min(Vec2::splat(last - 1.0));
    let (first, weight) = (corner.y as usize * TABLE_SIZE + corner.x as usize, place - corner);
    let row = |start: usize| ALBEDO[start].lerp(ALBEDO[start + 1], weight.x);
    row(first).lerp(row(first + TABLE_SIZE), weight.y)
}
