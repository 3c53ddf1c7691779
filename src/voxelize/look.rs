//! What a material does to light, as far as voxels tell it apart.

use glam::{Vec3, Vec3A, Vec4};

use crate::{
    math::ggx::{self, DIELECTRIC_F0},
    octree::Through,
    scene::{Finish, Material, Seen},
};

/// How a fragment treats light.
#[derive(Clone, Copy)]
pub struct Look {
    /// Diffuse and specular reflectance together.
    pub albedo: Vec3A,
    pub emission: Vec3A,
    /// The share of light that goes straight on; or if it `is_translucent`, that is scattered through it.
    pub through: Vec3A,
    /// The share of light that it stops.
    pub opacity: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub emits_behind: bool,
    /// A see-through material's transmittance falls off at a slant as that of this many smooth faces does.
    pub glass_faces: Option<f32>,
    pub is_translucent: bool,
}

impl Look {
    /// Of a surface that is not there.
    pub const CLEAR: Self = Self {
        albedo: Vec3A::ZERO,
        emission: Vec3A::ZERO,
        through: Vec3A::ONE,
        opacity: 0.0,
        roughness: 0.0,
        metallic: 0.0,
        emits_behind: false,
        glass_faces: None,
        is_translucent: false,
    };

    /// `coverage` is the share of the surface that is there, and `glow` a texel of its emission.
    pub fn new(material: &Material, finish: &Finish, coverage: f32, glow: Vec4) -> Self {
        let albedos = finish.albedos(Seen::OnAverage);
        let passes = Vec3A::from(albedos.passes * finish.unabsorbed());
        // Only the light that is stopped can be reflected, so the albedo is a share of that.
        let (stopped, coverage) = ((1.0 - passes.element_sum() / 3.0).max(1e-3), coverage.min(1.0));
        let is_translucent = albedos.translucent.element_sum() > passes.element_sum();
        Self {
            albedo: Vec3A::from(albedos.reflected()) / stopped,
            emission: Vec3A::from(material.emission)
                * Vec3A::from_vec4(glow)
                * ((1.0 - albedos.coat) / stopped),
            through: if is_translucent {
                Vec3A::from(albedos.translucent) / stopped
            } else {
                Vec3A::ONE.lerp(passes, coverage)
            },
            opacity: coverage * stopped,
            roughness: finish.roughness,
            metallic: finish.metallic,
            emits_behind: material.double_sided,
            glass_faces: material.is_see_through().then(|| {
                let square_on = finish.albedos(Seen::At { base: 1.0, coat: 1.0 }).passes;
                let passed = |passes: Vec3| 1.0 - coverage + coverage * passes.element_sum() / 3.0;
                (passed(albedos.passes) / passed(square_on)).log(Through::DIFFUSE_SHARE).max(0.0)
            }),
            is_translucent,
        }
    }

    /// What [`Self::new`] gives for a material that has no extension and is not see-through, in far less time. The
    /// alpha of `color` is the coverage, and `texel` is that of the metallic-roughness map.
    #[inline]
    pub fn of_core(material: &Material, color: Vec4, texel: Vec4, glow: Vec4) -> Self {
        let (metallic, roughness) = (material.metallic * texel.z, material.roughness * texel.y);
        let (base, lobe) = (Vec3A::from_vec4(color), ggx::albedo(None, roughness));
        let (lost, f0) = (lobe.element_sum().recip() - 1.0, DIELECTRIC_F0 * material.specular);
        let reflected = (f0 * lobe.x + material.specular * lobe.y) * (1.0 + f0 * lost);
        let metal = (base * lobe.x + lobe.y) * (1.0 + base * lost);
        let coverage = color.w.min(1.0);
        Self {
            albedo: (base * (1.0 - reflected) + reflected).lerp(metal, metallic),
            emission: Vec3A::from(material.emission) * Vec3A::from_vec4(glow),
            through: Vec3A::splat(1.0 - coverage),
            opacity: coverage,
            roughness,
            metallic,
            emits_behind: material.double_sided,
            ..Self::CLEAR
        }
    }

    /// The share of light that goes straight on.
    pub fn passes(&self) -> Vec3A {
        if self.is_translucent { Vec3A::splat(1.0 - self.opacity) } else { self.through }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn a_core_material_looks_alike_by_both_ways() {
        let mut random = Random::new(1);
        for _ in 0..500 {
            let [factors, color, texel, glow] = [(); 4].map(|()| Vec4::from([(); 4].map(|()| random.unit())));
            let [metallic, roughness, specular, _] = factors.into();
            let material =
                Material { metallic, roughness, specular, emission: glow.truncate(), ..Material::default() };
            let finish = Finish::new(&material, color.truncate(), texel, |_, _| Vec4::ONE);
            let [short, long] =
                [Look::of_core(&material, color, texel, glow), Look::new(&material, &finish, color.w, glow)]
                    .map(|look| {
                        [
                            look.albedo,
                            look.emission,
                            look.through,
                            Vec3A::new(look.opacity, look.roughness, look.metallic),
                        ]
                    });
            assert!(
                short.into_iter().zip(long).all(|(a, b)| a.abs_diff_eq(b, 1e-5)),
                "{short:?} for {long:?}"
            );
        }
    }
}
