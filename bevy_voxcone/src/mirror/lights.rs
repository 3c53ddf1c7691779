//! Bevy's lights, whose direct light is what bounces.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{
    camera::visibility::RenderLayers, ecs::entity::EntityHashMap, light::RectLight, prelude::*,
    render::Extract,
};
use voxcone::scene::{Id, Light};

use super::{atmosphere::Atmospheres, observer::Observer, scene::Mirror};
use crate::convert;

/// Bevy spreads a lamp's lumens over the whole sphere, even a spot's, which its cone then only masks.
const SPHERE: f32 = 4.0 * PI;
/// Bevy squares glTF's window, 1 − (d / range)⁴. Its integral is 32/45 of the range where glTF's is 4/5,
/// so a range this much shorter lets the same light through.
const RANGE_SHARE: f32 = 8.0 / 9.0;
/// A spot that fades from its axis to a right angle follows cos², which has this integral.
const WIDE_SPOT: f32 = 2.0 * PI / 3.0;

type Kinds<'a> =
    (Option<&'a PointLight>, Option<&'a SpotLight>, Option<&'a DirectionalLight>, Option<&'a RectLight>);
type Placed<'a> = (Entity, Kinds<'a>, &'a GlobalTransform, &'a InheritedVisibility, Option<&'a RenderLayers>);
type AnyLight = Or<(With<PointLight>, With<SpotLight>, With<DirectionalLight>, With<RectLight>)>;

/// `through_air` gives the share of a sun's light that arrives from a direction.
fn light(kinds: Kinds, transform: &GlobalTransform, through_air: impl Fn(Vec3) -> Vec3) -> Option<Light> {
    let position = convert::vector(transform.translation()).as_dvec3();
    let forward = convert::vector(transform.affine().transform_vector3(Vec3::NEG_Z).try_normalize()?);
    let lamp = |mut light: Light, range: f32, radius| {
        (light.range, light.radius, light.enabled) = (Some(range * RANGE_SHARE), radius, range > 0.0);
        light
    };
    let (mut light, color) = match kinds {
        (Some(point), ..) => {
            (lamp(Light::point(position, point.intensity / SPHERE), point.range, point.radius), point.color)
        }
        (_, Some(spot), ..) => {
            let light =
                Light::spot(position, forward, spot.intensity / SPHERE, spot.inner_angle, spot.outer_angle);
            (lamp(light, spot.range, spot.radius), spot.color)
        }
        (.., Some(sun), _) => {
            let color = sun.color.to_linear().to_vec3() * through_air(*transform.back());
            (Light::sun(-forward, sun.illuminance), LinearRgba::from_vec3(color).into())
        }
        (.., Some(panel)) => {
            let light = Light::spot(position, forward, panel.intensity / WIDE_SPOT, 0.0, FRAC_PI_2);
            (lamp(light, panel.range, 0.0), panel.color)
        }
        (None, None, None, None) => return None,
    };
    light.color = convert::color(color);
    Some(light)
}

/// A light is a few numbers, so comparing them is its change detection.
pub fn extract(
    mut known: Local<EntityHashMap<Id<Light>>>,
    mut mirror: ResMut<Mirror>,
    observer: Res<Observer>,
    lights: Extract<Query<Placed, AnyLight>>,
    atmospheres: Extract<Atmospheres<'static, 'static>>,
) {
    let through_air =
        |way| observer.leader.and_then(|camera| atmospheres.transmittance(camera, way)).unwrap_or(Vec3::ONE);
    let (mut gone, pool) = (std::mem::take(&mut *known), &mut mirror.scene.lights);
    for (entity, kinds, transform, visibility, layers) in &lights {
        let Some(light) = light(kinds, transform, through_air).filter(|_| observer.sees(visibility, layers))
        else {
            continue;
        };
        let id = gone.remove(&entity).unwrap_or_else(|| pool.add(light.clone()));
        if pool.get(id) != Some(&light) {
            pool.replace(id, light);
        }
        known.insert(entity, id);
    }
    gone.values().for_each(|&id| pool.remove(id));
}
