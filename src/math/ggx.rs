//! How much light the GGX microfacet lobe reflects, by numerical integration.

use std::sync::LazyLock;

use glam::{Vec2, Vec3};

/// A dielectric's reflectance head on, in glTF.
pub const DIELECTRIC_F0: f32 = 0.04;

/// Entries along each side of [`ALBEDO`].
pub const TABLE_SIZE: usize = 32;

/// Directional albedo as `f0 * x + f90 * y` (Karis 2013, the split sum). Rows run over roughness
/// and columns over the view's cosine, both from 0 to 1 inclusive.
pub static ALBEDO: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let unit = |i: usize| (i as f32 / (TABLE_SIZE - 1) as f32).max(0.01);
    (0..TABLE_SIZE * TABLE_SIZE).map(|i| integrate(unit(i / TABLE_SIZE), unit(i % TABLE_SIZE))).collect()
});

static MEAN_ALBEDO: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let total_weight = (TABLE_SIZE * (TABLE_SIZE - 1) / 2) as f32;
    let mean =
        |row: &[Vec2]| row.iter().zip(0u8..).map(|(&v, i)| v * f32::from(i)).sum::<Vec2>() / total_weight;
    ALBEDO.chunks(TABLE_SIZE).map(mean).collect()
});

/// [`ALBEDO`], averaged over all views by their cosine.
pub fn mean_albedo(roughness: f32) -> Vec2 {
    MEAN_ALBEDO[(roughness.clamp(0.0, 1.0) * (TABLE_SIZE - 1) as f32 + 0.5) as usize]
}

/// Samples visible normals (Dupuy and Benyoub 2023) on a Fibonacci lattice.
fn integrate(roughness: f32, cos_view: f32) -> Vec2 {
    const SAMPLES: u16 = 128;
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let alpha = roughness * roughness;
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let view = Vec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let warped = (view * stretch).normalize();
    let lambda = |cos: f32| ((1.0 + alpha * alpha * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0) / 2.0;
    let samples = (0..SAMPLES).map(f32::from).map(|i| {
        let z = (1.0 - (i + 0.5) / f32::from(SAMPLES)) * (1.0 + warped.z) - warped.z;
        let cap = (Vec2::from_angle(i * GOLDEN_ANGLE) * (1.0 - z * z).max(0.0).sqrt()).extend(z);
        let half = ((cap + warped) * stretch).normalize();
        let light = (-view).reflect(half);
        if light.z <= 0.0 {
            return Vec2::ZERO;
        }
        let fresnel = (1.0 - view.dot(half)).powi(5);
        Vec2::new(1.0 - fresnel, fresnel) * (1.0 + lambda(view.z)) / (1.0 + lambda(view.z) + lambda(light.z))
    });
    samples.sum::<Vec2>() / f32::from(SAMPLES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lobe_matches_its_closed_forms() {
        let at = |roughness: usize, cosine: usize| ALBEDO[roughness * TABLE_SIZE + cosine];
        let last = TABLE_SIZE - 1;
        // A mirror follows Schlick's curve, and loses nothing.
        for cosine in 1..TABLE_SIZE {
            let fresnel = (1.0 - cosine as f32 / last as f32).powi(5);
            assert!(at(0, cosine).abs_diff_eq(Vec2::new(1.0 - fresnel, fresnel), 0.005));
        }
        // At roughness 1 the normals are uniform, and the lobe seen head on integrates to 1 − ln 2.
        assert!((at(last, last).element_sum() - (1.0 - 2f32.ln())).abs() < 0.005);
        assert!(ALBEDO.iter().all(|entry| entry.min_element() >= 0.0 && entry.element_sum() <= 1.0001));
        assert!((mean_albedo(0.0).y - 1.0 / 21.0).abs() < 0.003);
    }
}
