//! How much light the GGX microfacet lobe and sheen reflect, by numerical integration.

use std::{
    f32::consts::PI,
    iter::Sum,
    ops::{Add, Mul},
    sync::LazyLock,
};

use glam::{Vec2, Vec3};

/// A dielectric's reflectance head on, in glTF.
pub const DIELECTRIC_F0: f32 = 0.04;
/// A lobe up to this width is a mirror's, and shows detail as small as a probe.
pub const SHARP_ALPHA: f32 = 0.15;

/// Smoother sheen would be a line along the horizon.
pub const LEAST_SHEEN_ROUGHNESS: f32 = 0.15;

/// Entries along each side of [`ALBEDO`].
pub const TABLE_SIZE: usize = 32;

/// Directional albedo as `f0 * x + f90 * y` (Karis 2013, the split sum). Rows run over roughness
/// and columns over the view's cosine, both from 0 to 1 inclusive.
pub static ALBEDO: LazyLock<Vec<Vec2>> = LazyLock::new(|| tabulate(integrate));

/// The directional albedo of white sheen, laid out as [`ALBEDO`]. It passes 1 at grazing angles.
pub static SHEEN_ALBEDO: LazyLock<Vec<f32>> = LazyLock::new(|| tabulate(integrate_sheen));

static MEAN_ALBEDO: LazyLock<Vec<Vec2>> = LazyLock::new(|| row_means(&ALBEDO));
static MEAN_SHEEN_ALBEDO: LazyLock<Vec<f32>> = LazyLock::new(|| row_means(&SHEEN_ALBEDO));

const GOLDEN_ANGLE: f32 = 2.399_963;
const SAMPLES: u16 = 128;

fn tabulate<T>(entry: fn(f32, f32) -> T) -> Vec<T> {
    let unit = |i: usize| (i as f32 / (TABLE_SIZE - 1) as f32).max(0.01);
    (0..TABLE_SIZE * TABLE_SIZE).map(|i| entry(unit(i / TABLE_SIZE), unit(i % TABLE_SIZE))).collect()
}

/// Over all views, by their cosine.
fn row_means<T: Copy + Sum + Mul<f32, Output = T>>(table: &[T]) -> Vec<T> {
    let total_weight = (TABLE_SIZE * (TABLE_SIZE - 1) / 2) as f32;
    let mean = |row: &[T]| row.iter().zip(0u8..).map(|(&v, i)| v * (f32::from(i) / total_weight)).sum();
    table.chunks(TABLE_SIZE).map(mean).collect()
}

/// [`ALBEDO`] between its entries, or with no cosine its mean over all views.
#[inline]
pub fn albedo(cos_view: Option<f32>, roughness: f32) -> Vec2 {
    cos_view.map_or_else(|| MEAN_ALBEDO[nearest_row(roughness)], |cosine| between(&ALBEDO, cosine, roughness))
}

/// The same for [`SHEEN_ALBEDO`].
pub fn sheen_albedo(cos_view: Option<f32>, roughness: f32) -> f32 {
    let mean = || MEAN_SHEEN_ALBEDO[nearest_row(roughness)];
    cos_view.map_or_else(mean, |cosine| between(&SHEEN_ALBEDO, cosine, roughness))
}

#[inline]
fn nearest_row(roughness: f32) -> usize {
    (roughness.clamp(0.0, 1.0) * (TABLE_SIZE - 1) as f32 + 0.5) as usize
}

fn between<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(
    table: &[T],
    cos_view: f32,
    roughness: f32,
) -> T {
    let last = (TABLE_SIZE - 1) as f32;
    let place = Vec2::new(cos_view, roughness).clamp(Vec2::ZERO, Vec2::ONE) * last;
    let corner = place.floor().min(Vec2::splat(last - 1.0));
    let (first, weight) = (corner.y as usize * TABLE_SIZE + corner.x as usize, place - corner);
    let row = |start: usize| table[start] * (1.0 - weight.x) + table[start + 1] * weight.x;
    row(first) * (1.0 - weight.y) + row(first + TABLE_SIZE) * weight.y
}

/// The BRDF of white sheen, for directions around +Z. The twin of `sheen_lobe` in `shaders/lib/brdf.wgsl`.
pub fn sheen(view: Vec3, light: Vec3, roughness: f32) -> f32 {
    let sharpness = roughness.max(LEAST_SHEEN_ROUGHNESS).powi(-2);
    let sine_squared = (view + light).normalize().truncate().length_squared();
    (2.0 + sharpness) * sine_squared.powf(0.5 * sharpness)
        / (8.0 * PI * (light.z + view.z - light.z * view.z))
}

/// Directions are drawn evenly, since the lobe lies along the horizon.
fn integrate_sheen(roughness: f32, cos_view: f32) -> f32 {
    let view = Vec3::new((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let samples = (0..SAMPLES).map(f32::from).map(|i| {
        let z = (i + 0.5) / f32::from(SAMPLES);
        sheen(view, (Vec2::from_angle(i * GOLDEN_ANGLE) * (1.0 - z * z).sqrt()).extend(z), roughness) * z
    });
    samples.sum::<f32>() * 2.0 * PI / f32::from(SAMPLES)
}

/// Samples visible normals (Dupuy and Benyoub 2023) on a Fibonacci lattice.
fn integrate(roughness: f32, cos_view: f32) -> Vec2 {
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
        assert!((albedo(None, 0.0).y - 1.0 / 21.0).abs() < 0.003);
    }
}
