//! How much light the sun and the sky give, from where, and in what colour.

use std::{f32::consts::FRAC_PI_2, sync::Arc};

use glam::{UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{perez::PerezSky, site::SunPlace};
use crate::{
    math::color::luminance,
    scene::{EnvironmentMap, Light, Sky, color_of_chromaticity},
};

/// The sun's illuminance above the air at one astronomical unit, and a clear atmosphere's extinction
/// for each air mass (IES RP-21).
const SOLAR_LUX: f64 = 128_000.0;
const EXTINCTION: f64 = 0.21;
/// Twilight falls from about 800 lx at sunset to 3.4 lx with the sun 6° down: tenfold in this many degrees.
const TWILIGHT_DECADE: f64 = 2.5;
/// On a moonless night.
const NIGHT_LUX: f64 = 0.002;
/// Of clean air. It only sets the colours.
const TURBIDITY: f32 = 2.5;
/// As fine as cones see it.
const MAP_SIZE: UVec2 = UVec2::new(256, 128);

/// Which model gives the sky.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Weather {
    /// The sun in the CIE standard clear sky.
    #[default]
    Clear,
    /// The CIE standard overcast sky, with no sun.
    Overcast,
    /// That of the weather file, in Perez's sky.
    Recorded,
}

/// The light of one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Day {
    /// Where the sun stands.
    pub sun: SunPlace,
    /// Which sky it has.
    pub weather: Weather,
    /// Degrees by which north is turned from −Z, clockwise seen from above.
    pub north: f32,
    /// It counts only with [`Weather::Recorded`].
    pub recorded: PerezSky,
}

impl Day {
    /// A unit vector in the scene.
    pub fn towards_sun(&self) -> Vec3 {
        self.towards(self.sun.elevation)
    }

    /// At the sun's azimuth.
    fn towards(&self, elevation: f64) -> Vec3 {
        let (up, level) = (elevation.to_radians() as f32).sin_cos();
        let (right, ahead) = (self.sun.azimuth as f32 + self.north).to_radians().sin_cos();
        Vec3::new(right * level, up, -ahead * level)
    }

    /// On a surface that faces the sun.
    pub fn sun_lux(&self) -> f32 {
        match self.weather {
            _ if self.sun.elevation <= 0.0 => 0.0,
            Weather::Clear => {
                (SOLAR_LUX / self.sun.distance.powi(2) * (-EXTINCTION * self.sun.air_mass()).exp()) as f32
            }
            Weather::Overcast => 0.0,
            Weather::Recorded => self.recorded.sun_lux,
        }
    }

    /// From the sky alone, on open level ground. The standard skies have the levels of IES RP-21.
    pub fn sky_lux(&self) -> f32 {
        let height = self.sun.elevation.to_radians().sin().max(0.0);
        let by_day = match self.weather {
            Weather::Clear => 800.0 + 15_500.0 * height.sqrt(),
            Weather::Overcast => 300.0 + 21_000.0 * height,
            Weather::Recorded => return self.recorded.sky_lux,
        };
        (by_day * 10_f64.powf(self.sun.elevation.min(0.0) / TWILIGHT_DECADE)).max(NIGHT_LUX) as f32
    }

    /// The sun as a light, if it shines.
    pub fn sun_light(&self) -> Option<Light> {
        // Optical depths at 610, 550 and 465 nm: Rayleigh's, and Ångström's for haze.
        let micrometres = Vec3::new(0.61, 0.55, 0.465);
        let depth =
            0.008735 * micrometres.powf(-4.08) + (0.04608 * TURBIDITY - 0.04586) * micrometres.powf(-1.3);
        let color = (-depth * self.sun.air_mass() as f32).exp();
        let sun = Light::sun(self.towards_sun(), self.sun_lux());
        (sun.intensity > 0.0).then(|| Light {
            name: "Daylight".into(),
            color: color / luminance(color),
            ..sun
        })
    }

    /// The sky's glow stays on the horizon once the sun has set.
    fn towards_glow(&self) -> Vec3 {
        self.towards(self.sun.elevation.max(0.0))
    }

    /// The luminance in a direction above the horizon, up to a factor.
    pub(super) fn sky_shape(&self) -> impl Fn(Vec3) -> f32 {
        let glow = self.towards_glow();
        move |direction| match self.weather {
            Weather::Clear => clear_luminance(direction.y, angle(direction, glow)),
            Weather::Overcast => 1.0 + 2.0 * direction.y,
            Weather::Recorded => self.recorded.luminance(direction.y, angle(direction, glow)),
        }
    }

    /// Black below the horizon.
    pub fn sky(&self) -> Sky {
        let (glow, shape) = (self.towards_glow(), self.sky_shape());
        let blue = SkyColor::new(glow.y.acos());
        let clearness = match self.weather {
            Weather::Clear => 1.0,
            Weather::Overcast => 0.0,
            Weather::Recorded => self.recorded.clearness,
        };
        let radiance = |direction: Vec3| match direction.y {
            ..=0.0 => Vec3::ZERO,
            height => Vec3::ONE.lerp(blue.at(height, angle(direction, glow)), clearness) * shape(direction),
        };
        Sky::Map(Arc::new(EnvironmentMap::painted(MAP_SIZE, radiance))).at_level(self.sky_lux())
    }
}

/// Between unit vectors.
fn angle(a: Vec3, b: Vec3) -> f32 {
    a.dot(b).clamp(-1.0, 1.0).acos()
}

/// The CIE standard clear sky (type 12 of ISO 15469), up to a factor. `height` is the sine of the elevation.
fn clear_luminance(height: f32, from_sun: f32) -> f32 {
    let scattering =
        1.0 + 10.0 * ((-3.0 * from_sun).exp() - (-3.0 * FRAC_PI_2).exp()) + 0.45 * from_sun.cos().powi(2);
    (1.0 - (-0.32 / height).exp()) * scattering
}

/// The chromaticities of a clear sky, by Preetham, Shirley and Smits (1999).
struct SkyColor {
    scale: Vec2,
}

impl SkyColor {
    fn new(sun_from_zenith: f32) -> Self {
        let cubic = |terms: [f32; 4]| terms.into_iter().fold(0.0, |sum, term| sum * sun_from_zenith + term);
        let fit = |rows: [[f32; 4]; 3]| rows.into_iter().fold(0.0, |sum, row| sum * TURBIDITY + cubic(row));
        let zenith = Vec2::new(
            fit([
                [0.00166, -0.00375, 0.00209, 0.0],
                [-0.02903, 0.06377, -0.03202, 0.00394],
                [0.11693, -0.21196, 0.06052, 0.25886],
            ]),
            fit([
                [0.00275, -0.0061, 0.00317, 0.0],
                [-0.04214, 0.0897, -0.04153, 0.00516],
                [0.15346, -0.26756, 0.0667, 0.26688],
            ]),
        );
        Self { scale: zenith / Self::distribution(1.0, sun_from_zenith) }
    }

    fn distribution(height: f32, from_sun: f32) -> Vec2 {
        let slopes = [
            [-0.0193, -0.0167],
            [-0.0665, -0.095],
            [-0.0004, -0.0079],
            [-0.0641, -0.0441],
            [-0.0033, -0.0109],
        ];
        let offsets =
            [[-0.2592, -0.2608], [0.0008, 0.0092], [0.2125, 0.2102], [-0.8989, -1.6537], [0.0452, 0.0529]];
        let [a, b, c, d, e] =
            std::array::from_fn(|term| Vec2::from(slopes[term]) * TURBIDITY + Vec2::from(offsets[term]));
        (1.0 + a * (b / height).exp()) * (1.0 + c * (d * from_sun).exp() + e * from_sun.cos().powi(2))
    }

    /// At luminance 1.
    fn at(&self, height: f32, from_sun: f32) -> Vec3 {
        color_of_chromaticity(self.scale * Self::distribution(height, from_sun))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(elevation: f64, weather: Weather, north: f32) -> Day {
        Day {
            sun: SunPlace { elevation, azimuth: 90.0, distance: 1.0 },
            weather,
            north,
            recorded: Default::default(),
        }
    }

    #[test]
    fn the_sun_and_the_sky_s_glow_stand_in_the_east_wherever_north_is_turned() {
        for (north, east) in [(0.0, Vec3::X), (90.0, Vec3::Z)] {
            let day = day(30.0, Weather::Clear, north);
            let (sun, Sky::Map(map)) = (day.sun_light().unwrap(), day.sky()) else { panic!("it is a map") };
            assert!(sun.direction.abs_diff_eq(-(east * 0.75_f32.sqrt() + Vec3::Y * 0.5), 1e-5));
            assert!(map.brightest_direction().dot(-sun.direction) > 0.999);
            assert!(sun.color.x > sun.color.z && map.radiance[0].z > map.radiance[0].x);
        }
    }

    #[test]
    fn light_fades_without_a_jump_from_noon_to_night_and_the_map_holds_it() {
        for weather in [Weather::Clear, Weather::Overcast] {
            let levels = [90.0, 30.0, 1e-6, -1e-6, -6.0, -60.0].map(|elevation| {
                let day = day(elevation, weather, 0.0);
                assert!((luminance(day.sky().level_illuminance()) / day.sky_lux() - 1.0).abs() < 1e-4);
                assert_eq!(day.sun_light().is_some(), weather == Weather::Clear && elevation > 0.0);
                day.sky_lux()
            });
            assert!(levels.is_sorted_by(|a, b| a > b) && levels[2] < 1.01 * levels[3] && levels[5] > 0.0);
        }
    }
}
