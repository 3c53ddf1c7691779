//! Suns, point lights and spot lights.

use std::f32::consts::TAU;

use glam::{DVec3, Vec2, Vec3};

use crate::{
    math::Random,
    scene::{Light, LightKind, Scene},
};

/// The most point and spot lights that one point sends shadow rays to.
const SHADOW_RAYS: f32 = 4.0;

/// Light that reaches a point unless something is in the way.
pub struct Incidence {
    pub towards: Vec3,
    pub distance: f64,
    /// On a surface that faces the light.
    pub illuminance: Vec3,
}

pub struct Lamps<'a> {
    suns: Vec<&'a Light>,
    placed: Vec<&'a Light>,
}

impl<'a> Lamps<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let lights = scene.lights.iter().map(|(_, light)| light).filter(|light| light.shines());
        let (placed, suns) = lights.partition(|light| light.is_lamp());
        Self { suns, placed }
    }

    /// Visits every sun, and a few of the other lights, chosen by what they would add with nothing
    /// in the way. Their illuminance is divided by their chance, so the sum has no bias. With no
    /// `side`, light from any direction counts.
    pub fn sample(
        &self,
        point: DVec3,
        side: Option<Vec3>,
        random: &mut Random,
        mut visit: impl FnMut(Incidence),
    ) {
        let on_disc = Vec2::from_angle(TAU * random.unit()) * random.unit().sqrt();
        self.suns.iter().for_each(|sun| visit(incidence(sun, point, on_disc)));

        let cosine = |light: &Incidence| side.map_or(1.0, |side| light.towards.dot(side));
        let weight = |light: &Incidence| (light.illuminance.element_sum() * cosine(light)).max(0.0);
        let lights = || self.placed.iter().map(|light| incidence(light, point, on_disc));
        let total: f32 = lights().map(|light| weight(&light)).sum();
        if total == 0.0 {
            return;
        }
        // Systematic sampling: a light is taken when the running sum of chances passes a whole number.
        let mut sum = f64::from(random.unit());
        for light in lights() {
            let chance = (SHADOW_RAYS * (weight(&light) / total)).min(1.0);
            sum += f64::from(chance);
            if sum >= 1.0 {
                sum -= 1.0;
                visit(Incidence { illuminance: light.illuminance / chance, ..light });
            }
        }
    }
}

/// From a point of the light's disc, whose radius is 1 in `on_disc`.
fn incidence(light: &Light, point: DVec3, on_disc: Vec2) -> Incidence {
    let center = from_center(light, point);
    if light.half_size() == 0.0 {
        return center;
    }
    let (right, up) = center.towards.any_orthonormal_pair();
    let spread = light.half_size() / if light.is_lamp() { center.distance as f32 } else { 1.0 };
    Incidence {
        towards: (center.towards + (right * on_disc.x + up * on_disc.y) * spread).normalize(),
        ..center
    }
}

/// With the fades of `KHR_lights_punctual`.
fn from_center(light: &Light, point: DVec3) -> Incidence {
    let (forward, intensity) = (|| light.direction.normalize_or(Vec3::NEG_Y), light.color * light.intensity);
    if light.kind == LightKind::Directional {
        return Incidence { towards: -forward(), distance: f64::INFINITY, illuminance: intensity };
    }
    let (towards, distance) = (light.position - point).normalize_and_length();
    let towards = towards.as_vec3();
    let mut fade = light.range.map_or(1.0, |range| (1.0 - (distance as f32 / range).powi(4)).max(0.0));
    if let LightKind::Spot { inner, outer } = light.kind {
        let within = (forward().dot(-towards) - outer.cos()) / (inner.cos() - outer.cos()).max(1e-3);
        fade *= within.clamp(0.0, 1.0).powi(2);
    }
    let illuminance = (intensity.as_dvec3() * (f64::from(fade) / (distance * distance))).as_vec3();
    Incidence { towards, distance, illuminance }
}
