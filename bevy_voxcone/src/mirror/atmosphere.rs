//! How much of a sun's light Bevy's atmosphere lets reach the scene.

use bevy::{
    ecs::system::SystemParam,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    math::DVec3,
    pbr::AtmosphereSettings,
    prelude::*,
};

/// Bevy samples the air at this share of each step, and counts the way since the last sample. That leaves a low sun
/// brighter than Beer's law does, and the sun that bounces must be the one that Bevy draws.
const SAMPLE_SHARE: f64 = 0.3;
/// The camera's height is rounded to this many metres, so that the sun is the same while a camera walks about.
const HEIGHT_STEP: f64 = 50.0;
/// The same for the angle about the planet's centre, in radians.
const ANGLE_STEP: f64 = 1e-3;

#[derive(SystemParam)]
pub struct Atmospheres<'w, 's> {
    planets: Query<'w, 's, (&'static Atmosphere, &'static GlobalTransform)>,
    cameras: Query<'w, 's, (&'static GlobalTransform, &'static AtmosphereSettings)>,
    media: Res<'w, Assets<ScatteringMedium>>,
}

impl Atmospheres<'_, '_> {
    /// For a camera that draws an atmosphere. As in Bevy, that is the nearest.
    pub fn transmittance(&self, camera: Entity, towards_sun: Vec3) -> Option<Vec3> {
        let (eye, settings) = self.cameras.get(camera).ok()?;
        let eye = eye.translation().as_dvec3();
        let offset = |center: &GlobalTransform| eye - center.translation().as_dvec3();
        let (atmosphere, center) =
            self.planets.iter().min_by(|a, b| offset(a.1).length().total_cmp(&offset(b.1).length()))?;
        let place = offset(center) / center.scale().as_dvec3();
        let medium = self.media.get(&atmosphere.medium)?;
        Some(transmittance(
            atmosphere,
            medium,
            place,
            towards_sun.as_dvec3(),
            settings.transmittance_lut_samples,
        ))
    }
}

/// From a `place` that is measured from the planet's centre, in so many `steps` to the top of the atmosphere.
fn transmittance(
    atmosphere: &Atmosphere,
    medium: &ScatteringMedium,
    place: DVec3,
    way: DVec3,
    steps: u32,
) -> Vec3 {
    let [ground, top] = [atmosphere.inner_radius, atmosphere.outer_radius].map(f64::from);
    let radius = ground + ((place.length() - ground).max(0.0) / HEIGHT_STEP).round() * HEIGHT_STEP;
    let start = (place.normalize() / ANGLE_STEP).round().normalize() * radius;
    let nearest = -start.dot(way);
    let squared_miss = radius * radius - nearest * nearest;
    if nearest > 0.0 && squared_miss < ground * ground {
        return Vec3::ZERO;
    }
    let length = (nearest + (top * top - squared_miss).max(0.0).sqrt()).max(0.0);
    let stride = length / f64::from(steps);
    let depths = (0..steps).map(|step| {
        let strides = f64::from(step) + SAMPLE_SHARE;
        let height = (start + way * stride * strides).length() - ground;
        let falloff = (1.0 - height / (top - ground)).clamp(0.0, 1.0) as f32;
        let terms = medium.terms.iter();
        let extinction: Vec3 =
            terms.map(|term| (term.absorption + term.scattering) * term.falloff.sample(falloff)).sum();
        extinction * (stride * strides.min(1.0)) as f32
    });
    (-depths.sum::<Vec3>()).exp()
}

#[test]
fn thin_air_follows_beer_s_law_and_the_planet_hides_a_sun_that_has_set() {
    use bevy::light::atmosphere::{Falloff, PhaseFunction, ScatteringTerm};

    let (earth, extinction) = (Atmosphere::earth(default()), Vec3::new(1e-6, 5e-6, 2e-5));
    // Its density falls evenly to nothing at the top.
    let air = ScatteringTerm {
        absorption: 0.25 * extinction,
        scattering: 0.75 * extinction,
        falloff: Falloff::Linear,
        phase: PhaseFunction::Isotropic,
    };
    let (medium, ground) = (ScatteringMedium::new(8, 8, [air]), DVec3::Y * f64::from(earth.inner_radius));
    let expected = (-0.5 * (earth.outer_radius - earth.inner_radius) * extinction).exp();
    let found = transmittance(&earth, &medium, ground, DVec3::Y, 2000);
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
    assert_eq!(transmittance(&earth, &medium, ground, DVec3::X.rotate_z(-0.02), 40), Vec3::ZERO);
}
