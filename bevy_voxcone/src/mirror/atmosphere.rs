//! How much of a sun's light Bevy's atmosphere lets reach the scene.

use bevy::{
    ecs::system::SystemParam,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    math::DVec3,
    pbr::AtmosphereSettings,
    prelude::*,
};

/// Along the way to the top of the atmosphere.
const STEPS: u16 = 64;
/// The camera's height is rounded to this many metres, so that the sun is the same while a camera walks about.
const HEIGHT_STEP: f64 = 50.0;
/// The same for the angle about the planet's centre, in radians.
const ANGLE_STEP: f64 = 1e-3;

#[derive(SystemParam)]
pub struct Atmospheres<'w, 's> {
    planets: Query<'w, 's, (&'static Atmosphere, &'static GlobalTransform)>,
    cameras: Query<'w, 's, &'static GlobalTransform, With<AtmosphereSettings>>,
    media: Res<'w, Assets<ScatteringMedium>>,
}

impl Atmospheres<'_, '_> {
    /// For a camera that draws an atmosphere. As in Bevy, that is the nearest.
    pub fn transmittance(&self, camera: Entity, towards_sun: Vec3) -> Option<Vec3> {
        let eye = self.cameras.get(camera).ok()?.translation().as_dvec3();
        let offset = |center: &GlobalTransform| eye - center.translation().as_dvec3();
        let (atmosphere, center) =
            self.planets.iter().min_by(|a, b| offset(a.1).length().total_cmp(&offset(b.1).length()))?;
        let place = offset(center) / center.scale().as_dvec3();
        let medium = self.media.get(&atmosphere.medium)?;
        Some(transmittance(atmosphere, medium, place, towards_sun.as_dvec3()))
    }
}

/// Beer's law, from a `place` that is measured from the planet's centre.
fn transmittance(atmosphere: &Atmosphere, medium: &ScatteringMedium, place: DVec3, way: DVec3) -> Vec3 {
    let [ground, top] = [atmosphere.inner_radius, atmosphere.outer_radius].map(f64::from);
    let radius = ground + ((place.length() - ground).max(0.0) / HEIGHT_STEP).round() * HEIGHT_STEP;
    let start = (place.normalize() / ANGLE_STEP).round().normalize() * radius;
    let nearest = -start.dot(way);
    let squared_miss = radius * radius - nearest * nearest;
    if nearest > 0.0 && squared_miss < ground * ground {
        return Vec3::ZERO;
    }
    let length = (nearest + (top * top - squared_miss).max(0.0).sqrt()).max(0.0);
    // The steps grow with their distance, since the air is densest at their start.
    let depths = (0..STEPS).map(|step| {
        let share = (f64::from(step) + 0.5) / f64::from(STEPS);
        let height = (start + way * length * share * share).length() - ground;
        let falloff = (1.0 - height / (top - ground)).clamp(0.0, 1.0) as f32;
        let terms = medium.terms.iter();
        let extinction: Vec3 =
            terms.map(|term| (term.absorption + term.scattering) * term.falloff.sample(falloff)).sum();
        extinction * (2.0 * share * length / f64::from(STEPS)) as f32
    });
    (-depths.sum::<Vec3>()).exp()
}
