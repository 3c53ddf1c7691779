//! Window glass: one sheet that stands for a slab with two faces, and for the light that goes to and fro between them.
//!
//! Its colour is that of plain thin glass that passes as much square on.

use glam::Vec3;

use super::{extensions::Extensions, material::Material};

pub const IOR: f32 = 1.52;
/// What one face reflects square on.
const F0: f32 = ((IOR - 1.0) / (IOR + 1.0)) * ((IOR - 1.0) / (IOR + 1.0));

impl Material {
    /// Clear window glass, as one sheet that passes this `share` of the light that meets it square on.
    pub fn glazing(share: Vec3) -> Self {
        Self {
            base_color: (share / (1.0 - F0)).extend(1.0),
            roughness: 0.0,
            transmission: 1.0,
            extensions: Extensions { ior: IOR, is_pane: true, ..Extensions::default() },
            ..Self::default()
        }
    }
}

/// What a pane of this `color` passes at this cosine, or with none, of light from all directions.
pub fn passes(color: Vec3, cosine: Option<f32>) -> Vec3 {
    const STEPS: u8 = 16;
    let at = |cosine: f32| color.map(|channel| slab(channel * (1.0 - F0), cosine)[0]);
    let rings = (0..STEPS).map(|step| ((f32::from(step) + 0.5) / f32::from(STEPS)).sqrt());
    cosine.map_or_else(|| rings.map(at).sum::<Vec3>() / f32::from(STEPS), at)
}

/// What a slab passes and reflects at this cosine, if it passes `share` square on. It has Fresnel's reflection for each
/// polarization and Beer's absorption, as Radiance's `glass` does. The twin of `slab` in `shaders/lib/pane.wgsl`.
pub fn slab(share: f32, cosine: f32) -> [f32; 2] {
    let clear = (1.0 - F0) * (1.0 - F0);
    let unabsorbed = 2.0 * share / (clear + (clear * clear + (2.0 * F0 * share).powi(2)).sqrt());
    let cosine = cosine.clamp(1e-4, 1.0);
    let inside = (1.0 - (1.0 - cosine * cosine) / (IOR * IOR)).sqrt();
    let crossing = unabsorbed.powf(inside.recip());
    let (mut passed, mut reflected) = (0.0, 0.0);
    for (outer, inner) in [(cosine, IOR * inside), (IOR * cosine, inside)] {
        let face = ((outer - inner) / (outer + inner)).powi(2);
        let through = (1.0 - face).powi(2) * crossing / (1.0 - (face * crossing).powi(2)).max(1e-6);
        passed += 0.5 * through;
        reflected += 0.5 * face * (1.0 + through * crossing);
    }
    [passed.min(1.0), reflected.min(1.0 - passed).max(0.0)]
}

#[test]
fn a_slab_passes_its_share_square_on_and_loses_nothing_if_it_absorbs_nothing() {
    for share in [0.0, 0.3, 0.65, 0.9] {
        assert!((slab(share, 1.0)[0] - share).abs() < 1e-5 && slab(share, 0.0)[0] < 0.01);
    }
    // At Brewster's angle one polarization passes whole, and the other as Stokes's pile of two faces has it.
    let face = ((IOR * IOR - 1.0) / (IOR * IOR + 1.0)).powi(2);
    let [passed, reflected] = slab((1.0 - F0) / (1.0 + F0), IOR.atan().cos());
    assert!(
        (passed - 0.5 * (1.0 + (1.0 - face) / (1.0 + face))).abs() < 1e-4
            && (passed + reflected - 1.0).abs() < 1e-4
    );
}
