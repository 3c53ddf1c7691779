//! One measure of size for elements of any shape.

use glam::{Vec2, Vec3};

/// The directions over which a mean diameter is taken.
const WIDTHS: u8 = 64;

/// π(3 − √5).
const GOLDEN_ANGLE: f32 = 2.399_963;

/// Centres `points`, and scales them so that their width, averaged over directions, is 1.
pub fn fit_unit_diameter(points: &mut [Vec3]) {
    let low = points.iter().fold(Vec3::INFINITY, |low, &p| low.min(p));
    let high = points.iter().fold(Vec3::NEG_INFINITY, |high, &p| high.max(p));
    // A Fibonacci spiral spreads the directions evenly over a hemisphere.
    let width = |index: u8| {
        let up = (f32::from(index) + 0.5) / f32::from(WIDTHS);
        let across = Vec2::from_angle(f32::from(index) * GOLDEN_ANGLE) * (1.0 - up * up).sqrt();
        let along = points.iter().map(|p| p.dot(across.extend(up)));
        along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
    };
    let diameter = ((0..WIDTHS).map(width).sum::<f32>() / f32::from(WIDTHS)).max(f32::MIN_POSITIVE);
    points.iter_mut().for_each(|p| *p = (*p - low.midpoint(high)) / diameter);
}
