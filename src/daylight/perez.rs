//! Perez's models, which give an hour's lux and the shape of its sky from two measured irradiances.
//!
//! The lux follow Perez, Ineichen, Seals, Michalsky and Stewart (1990), and the shape Perez, Seals and Michalsky
//! (1993, with its erratum). The limits on their inputs are those of Radiance's `gendaymtx`.

use super::site::SunPlace;

/// In W/m², at one astronomical unit.
const SOLAR_CONSTANT: f32 = 1367.0;
/// The air's precipitable water in cm, for a dew point of 11 °C. A `.wea` file has no dew point, and an `.epw` of
/// the same weather must give the same light.
const WATER: f32 = 2.0;
/// The sky's clearness divides it into eight kinds at these values, from overcast to clear.
const CLEARNESS_STEPS: [f32; 7] = [1.065, 1.23, 1.5, 1.95, 2.8, 4.5, 6.2];
/// The model was fitted to no lower sky than this sine of the elevation, and can diverge below it.
const LOWEST_HEIGHT: f32 = 0.05;

/// For each kind of sky, the terms of the diffuse light's lumens a watt, and of the direct light's (1990, table 4).
const EFFICACIES: [[[f32; 4]; 2]; 8] = [
    [[97.24, -0.46, 12.0, -8.91], [57.2, -4.55, -2.98, 117.12]],
    [[107.22, 1.15, 0.59, -3.95], [98.99, -3.46, -1.21, 12.38]],
    [[104.97, 2.96, -5.53, -8.77], [109.83, -4.9, -1.71, -8.81]],
    [[102.39, 5.59, -13.95, -13.9], [110.34, -5.84, -1.99, -4.56]],
    [[100.71, 5.94, -22.75, -23.74], [106.36, -3.97, -1.75, -6.16]],
    [[106.42, 3.83, -36.15, -28.83], [107.19, -1.25, -1.51, -26.73]],
    [[141.88, 1.9, -53.24, -14.03], [105.75, 0.77, -1.26, -34.44]],
    [[152.23, 0.35, -45.27, -7.98], [101.18, 1.58, -1.1, -8.29]],
];

/// For each kind of sky, the four terms of each of the shape's parameters a to e (1993, table 1).
#[rustfmt::skip]
const SHAPES: [[[f32; 4]; 5]; 8] = [
    [[1.3525, -0.2576, -0.269, -1.4366], [-0.767, 0.0007, 1.2734, -0.1233], [2.8, 0.6004, 1.2375, 1.0],
     [1.8734, 0.6297, 0.9738, 0.2809], [0.0356, -0.1246, -0.5718, 0.9938]],
    [[-1.2219, -0.773, 1.4148, 1.1016], [-0.2054, 0.0367, -3.9128, 0.9156], [6.975, 0.1774, 6.4477, -0.1239],
     [-1.5798, -0.5081, -1.7812, 0.108], [0.2624, 0.0672, -0.219, -0.4285]],
    [[-1.1, -0.2515, 0.8952, 0.0156], [0.2782, -0.1812, -4.5, 1.1766], [24.7219, -13.0812, -37.7, 34.8438],
     [-5.0, 1.5218, 3.9229, -2.6204], [-0.0156, 0.1597, 0.4199, -0.5562]],
    [[-0.5484, -0.6654, -0.2672, 0.7117], [0.7234, -0.6219, -5.6812, 2.6297], [33.3389, -18.3, -62.25, 52.0781],
     [-3.5, 0.0016, 1.1477, 0.1062], [0.4659, -0.3296, -0.0876, -0.0329]],
    [[-0.6, -0.3566, -2.5, 2.325], [0.2937, 0.0496, -5.6812, 1.8415], [21.0, -4.7656, -21.5906, 7.2492],
     [-3.5, -0.1554, 1.4062, 0.3988], [0.0032, 0.0766, -0.0656, -0.1294]],
    [[-1.0156, -0.367, 1.0078, 1.4051], [0.2875, -0.5328, -3.85, 3.375], [14.0, -0.9999, -7.1406, 7.5469],
     [-3.4, -0.1078, -1.075, 1.5702], [-0.0672, 0.4016, 0.3017, -0.4844]],
    [[-1.0, 0.0211, 0.5025, -0.5119], [-0.3, 0.1922, 0.7023, -1.6317], [19.0, -5.0, 1.2438, -1.9094],
     [-4.0, 0.025, 0.3844, 0.2656], [1.0468, -0.3788, -2.4517, 1.4656]],
    [[-1.05, 0.0289, 0.426, 0.359], [-0.325, 0.1156, 0.7781, 0.0025], [31.0625, -14.5, -46.1148, 55.375],
     [-7.2312, 0.405, 13.35, 0.6234], [1.5, -0.6426, 1.8564, 0.5636]],
];

/// What a weather station records, in W/m².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Irradiance {
    /// From the sun, on a surface that faces it.
    pub direct: f32,
    /// From the sky, on level ground.
    pub diffuse: f32,
}

/// Perez's all-weather sky for one hour of a weather file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerezSky {
    /// On a surface that faces the sun.
    pub sun_lux: f32,
    /// From the sky alone, on level ground.
    pub sky_lux: f32,
    /// From 0 for the most overcast kind to 1 for the clearest.
    pub clearness: f32,
    shape: [f32; 5],
}

impl PerezSky {
    pub(crate) fn new(sun: SunPlace, Irradiance { direct, diffuse }: Irradiance) -> Self {
        let zenith = (90.0 - sun.elevation.clamp(0.0, 87.0) as f32).to_radians();
        let slant = 1.041 * zenith.powi(3);
        let clearness = (1.0 + direct / diffuse.max(1e-6) + slant) / (1.0 + slant);
        let brightness =
            (diffuse * (sun.air_mass() * sun.distance.powi(2)) as f32 / SOLAR_CONSTANT).max(0.01);
        let kind = CLEARNESS_STEPS.iter().filter(|&&step| clearness >= step).count();

        let lux = |watts: f32, [a, b, c, d]: [f32; 4], of_zenith: f32, of_brightness: f32| {
            watts * (a + b * WATER + c * of_zenith + d * of_brightness).max(0.0)
        };
        let sky_lux = lux(diffuse, EFFICACIES[kind][0], zenith.cos(), brightness.ln());
        let sun_lux = lux(direct, EFFICACIES[kind][1], (5.73 * zenith - 5.0).exp(), brightness);

        // A dim sky of the middle kinds would have a negative luminance in places.
        let brightness = if (1..=4).contains(&kind) { brightness.max(0.2) } else { brightness };
        let mut shape = SHAPES[kind].map(|[a, b, c, d]| a + b * zenith + brightness * (c + d * zenith));
        if kind == 0 {
            let [.., c, d, _] = SHAPES[0];
            shape[2] = (brightness * (c[0] + c[1] * zenith)).powf(c[2]).exp() - c[3];
            shape[3] = d[2] + brightness * d[3] - (brightness * (d[0] + d[1] * zenith)).exp();
        }
        Self { sun_lux, sky_lux, clearness: kind as f32 / CLEARNESS_STEPS.len() as f32, shape }
    }

    /// Up to a factor, and never quite 0. `height` is the sine of the elevation, and `from_sun` an angle.
    pub fn luminance(&self, height: f32, from_sun: f32) -> f32 {
        let [a, b, c, d, e] = self.shape;
        let gradation = 1.0 + a * (b / height.max(LOWEST_HEIGHT)).exp();
        let luminance = gradation * (1.0 + c * (d * from_sun).exp() + e * from_sun.cos().powi(2));
        if luminance > 1e-9 { luminance.min(1e20) } else { 1e-9 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Radiance's `gendaylit -W DIRECT DIFFUSE` gives these parameters on 4 April, when the sun is at its mean distance.
    #[test]
    fn skies_of_each_clearness_have_radiance_s_shape() {
        for (elevation, direct, diffuse, expected) in [
            (29.6, 0.0, 120.0, [0.765, -0.564, 0.716, -0.544, -0.011]),
            (49.6, 60.0, 300.0, [-1.136, -1.120, 8.931, -2.429, 0.160]),
            (39.6, 200.0, 250.0, [-1.061, -0.874, 11.196, -3.198, 0.105]),
            (19.6, 250.0, 120.0, [-1.208, -0.677, 11.305, -3.166, 0.028]),
            (59.6, 400.0, 280.0, [-1.090, -0.796, 14.260, -3.199, 0.012]),
            (34.6, 600.0, 130.0, [-0.975, -0.326, 13.059, -3.430, 0.293]),
            (54.6, 700.0, 160.0, [-0.960, -0.225, 15.920, -3.906, 0.591]),
            (44.6, 900.0, 70.0, [-0.975, -0.177, 19.411, -5.902, 1.159]),
        ] {
            let sky = PerezSky::new(
                SunPlace { elevation, azimuth: 180.0, distance: 1.0 },
                Irradiance { direct, diffuse },
            );
            let is_near =
                |(found, expected): (f32, f32)| (found - expected).abs() < 0.01 * (1.0 + expected.abs());
            assert!(sky.shape.into_iter().zip(expected).all(is_near), "{sky:?} is not {expected:?}");
        }
    }
}
