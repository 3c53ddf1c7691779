//! Which tiles of the shadow texture each light draws into.

use glam::UVec3;

use crate::{
    gi::{Quality, VolumeError},
    scene::{Id, Light, LightKind, Scene},
};

/// Lights of all kinds that can be on at once, those found in the sky included.
pub const MAX_LIGHTS: usize = 256;
/// WebGPU's default limit.
const MAX_LAYERS: u32 = 256;
/// A spot up to this half-angle, 60°, has one map; a wider one has six.
const WIDEST_BEAM: f32 = std::f32::consts::FRAC_PI_3;
/// With fewer lights than this, lighting all of them again costs no more than keeping a sum.
const LIGHTS_WORTH_RESTING: usize = 3;

/// How a light's maps surround it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapKind {
    Sun,
    Beam,
    Cube,
}

/// Names a light from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKey {
    Scene(Id<Light>),
    Sky(usize),
}

/// A light, and its run of tiles. Tiles are numbered through the layers as if all were of its size.
#[derive(Clone, Debug)]
pub struct Slot {
    pub key: LightKey,
    pub light: Light,
    pub kind: MapKind,
    pub maps: u32,
    pub first_tile: u32,
    pub tiles_in_row: u32,
}

#[derive(Clone, Debug)]
pub struct Atlas {
    /// Of the lights that shine: the scene's, then the sky's.
    pub slots: Vec<Slot>,
    pub size: UVec3,
    /// Whether anything see-through casts a shadow.
    pub has_tint: bool,
    reserved_lights: usize,
}

fn shines(light: &Light) -> bool {
    let color = light.color * light.intensity;
    light.enabled && color.is_finite() && color.max_element() > 0.0 && light.position.is_finite()
}

impl Atlas {
    pub fn new(
        scene: &Scene,
        sky_suns: &[Light],
        quality: Quality,
        has_outer_cascade: bool,
    ) -> Result<Self, VolumeError> {
        let of_scene = scene.lights.iter().map(|(id, light)| (LightKey::Scene(id), light));
        let all = of_scene.chain(sky_suns.iter().enumerate().map(|(index, sun)| (LightKey::Sky(index), sun)));
        // Lights that are off keep their tiles, so that a switch redraws no other light's.
        let has_room = scene.lights.len() + sky_suns.len() <= MAX_LIGHTS;
        let slots = all.filter(|(_, light)| has_room || shines(light)).map(|(key, light)| {
            let (kind, maps) = match light.kind {
                LightKind::Directional => (MapKind::Sun, 1 + u32::from(has_outer_cascade)),
                LightKind::Spot { outer, .. } if outer <= WIDEST_BEAM => (MapKind::Beam, 1),
                _ => (MapKind::Cube, 6),
            };
            Slot { key, light: light.clone(), kind, maps, first_tile: 0, tiles_in_row: 1 }
        });
        let mut slots: Vec<_> = slots.collect();
        if slots.len() > MAX_LIGHTS {
            return Err(VolumeError::TooManyLights { found: slots.len(), limit: MAX_LIGHTS });
        }

        let mut layers = 0;
        for suns in [true, false] {
            let group: Vec<_> = slots.iter_mut().filter(|slot| (slot.kind == MapKind::Sun) == suns).collect();
            let tiles_in_row: u32 = match (suns, group.iter().map(|slot| slot.maps).sum::<u32>()) {
                (true, 0..=4) => 1,
                (true, 5..=16) | (false, 0..=4) => 2,
                (_, 0..=48) => 4,
                (_, 49..=400) => 8,
                _ => 16,
            };
            let mut next = layers * tiles_in_row.pow(2);
            for slot in group {
                (slot.first_tile, slot.tiles_in_row) = (next, tiles_in_row);
                next += slot.maps;
            }
            layers = next.div_ceil(tiles_in_row.pow(2));
        }
        debug_assert!(layers <= MAX_LAYERS);
        let side = quality.pick([1024, 2048, 4096, 4096]);
        let size = if layers == 0 { UVec3::ONE } else { UVec3::new(side, side, layers) };
        let has_tint = layers > 0 && scene.drawables().any(|drawable| drawable.material.is_see_through());
        let reserved_lights = slots.len();
        slots.retain(|slot| shines(&slot.light));
        Ok(Self { slots, size, has_tint, reserved_lights })
    }

    pub fn tint_size(&self) -> UVec3 {
        if self.has_tint { self.size } else { UVec3::ONE }
    }

    /// A float of depth, and four half floats of tint.
    pub fn bytes(&self) -> u64 {
        4 * u64::from(self.size.element_product()) + 8 * u64::from(self.tint_size().element_product())
    }

    pub fn keeps_resting_light(&self) -> bool {
        self.reserved_lights >= LIGHTS_WORTH_RESTING
    }
}
