//! From the RGB of other colour spaces to that of sRGB.

use glam::{DMat3, DVec2, DVec3, Mat3};

/// An RGB colour space, by the CIE 1931 chromaticities of its red, green, blue and white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primaries {
    pub rgb: [DVec2; 3],
    pub white: DVec2,
}

/// From XYZ to the cone responses of the Bradford transform (Lam 1985), by columns.
const CONES_FROM_XYZ: DMat3 =
    DMat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

impl Primaries {
    /// ITU-R BT.709.
    const SRGB: Self = Self {
        rgb: [DVec2::new(0.64, 0.33), DVec2::new(0.30, 0.60), DVec2::new(0.15, 0.06)],
        white: DVec2::new(0.3127, 0.3290),
    };

    /// Takes linear colours of this space to linear sRGB, and its white to sRGB's. CIE XYZ has no white of its
    /// own, so its colours stay as they are. `None` if the primaries span no space.
    #[cfg(feature = "io")]
    pub fn to_srgb(self) -> Option<Mat3> {
        let is_xyz = self.rgb == [DVec2::X, DVec2::Y, DVec2::ZERO];
        let [from, to] = [self, Self::SRGB].map(|space| CONES_FROM_XYZ * of_luminance_one(space.white));
        let gains = if is_xyz { DVec3::ONE } else { to / from };
        let adapted = CONES_FROM_XYZ.inverse() * DMat3::from_diagonal(gains) * CONES_FROM_XYZ;
        Some((Self::SRGB.to_xyz()?.inverse() * adapted * self.to_xyz()?).as_mat3()).filter(Mat3::is_finite)
    }

    fn to_xyz(self) -> Option<DMat3> {
        let [red, green, blue] = self.rgb.map(with_z);
        let directions = DMat3::from_cols(red, green, blue);
        Some(directions * DMat3::from_diagonal(directions.try_inverse()? * of_luminance_one(self.white)))
    }
}

/// From linear sRGB to the eye's three cone responses, each of which is 1 for white.
pub fn cones_from_srgb() -> Mat3 {
    let cones = CONES_FROM_XYZ * Primaries::SRGB.to_xyz().unwrap_or_default();
    (DMat3::from_diagonal((cones * DVec3::ONE).recip()) * cones).as_mat3()
}

fn with_z(chromaticity: DVec2) -> DVec3 {
    chromaticity.extend(1.0 - chromaticity.element_sum())
}

fn of_luminance_one(chromaticity: DVec2) -> DVec3 {
    with_z(chromaticity) / chromaticity.y
}
