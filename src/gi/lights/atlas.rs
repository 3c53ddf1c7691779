//! Which tiles of the shadow texture each light draws into.

use glam::UVec3;

use super::ranking::RANKED_LAMPS;
use crate::{
    gi::{error::VolumeError, settings::Quality},
    scene::{Id, Light, LightKind, Scene},
};

/// Lights of all kinds that can have shadow maps at once, those found in the sky included. With more,
/// lamps are sampled.
pub const MAX_LIGHTS: usize = Light::MOST_SUNS + RANKED_LAMPS;
/// Words of 16 bytes in a sampled lamp's record. It has two more in the tree.
pub const LAMP_WORDS: usize = 4;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LightKey {
    Scene(Id<Light>),
    Sky(usize),
    /// A lamp that has maps for the cameras alone, while the leaves sample it with the others.
    Ranked,
}

/// A light, and its run of tiles. Tiles are numbered through the layers as if all were of its size.
#[derive(Clone, Debug)]
pub struct Slot {
    pub key: LightKey,
    pub light: Light,
    pub kind: MapKind,
    /// The tiles that are kept for it.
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
    pub casts_tint: bool,
    /// The tiles of each sun.
    pub cascades: u32,
    reserved_lights: usize,
    sampled_lamps: usize,
    /// The tiles of the ranked lamps.
    ranked: Vec<Slot>,
}

fn map_kind(light: &Light) -> MapKind {
    match light.kind {
        LightKind::Directional => MapKind::Sun,
        LightKind::Spot { outer, .. } if outer <= WIDEST_BEAM => MapKind::Beam,
        _ => MapKind::Cube,
    }
}

impl Atlas {
    /// Each sun has tiles for this many `cascades`.
    pub fn new(
        scene: &Scene,
        sky_suns: &[Light],
        quality: Quality,
        cascades: u32,
        casts_tint: bool,
    ) -> Result<Self, VolumeError> {
        scene.lights.check_limits()?;
        let of_scene = scene.lights.iter().map(|(id, light)| (LightKey::Scene(id), light));
        let all = of_scene.chain(sky_suns.iter().enumerate().map(|(index, sun)| (LightKey::Sky(index), sun)));
        // Lights that are off keep their tiles, so that a switch redraws no other light's.
        let has_room = scene.lights.len() + sky_suns.len() <= MAX_LIGHTS;
        let mut mapped: Vec<_> = all.filter(|(_, light)| has_room || light.shines()).collect();
        let (found, stand_in, mut sampled_lamps) = (mapped.len(), Light::point(Default::default(), 0.0), 0);
        if found > MAX_LIGHTS {
            mapped.retain(|(_, light)| !light.is_lamp());
            sampled_lamps = found - mapped.len();
            mapped.extend([(LightKey::Ranked, &stand_in); RANKED_LAMPS]);
        }
        // The sky's suns need maps as well.
        if mapped.len() > MAX_LIGHTS {
            return Err(VolumeError::TooManyLights { found: found - sampled_lamps, limit: Light::MOST_SUNS });
        }
        let slots = mapped.into_iter().map(|(key, light)| {
            let kind = map_kind(light);
            Slot {
                key,
                light: light.clone(),
                kind,
                maps: [cascades, 1, 6][kind as usize],
                first_tile: 0,
                tiles_in_row: 1,
            }
        });
        let mut slots: Vec<_> = slots.collect();

        let mut layers = 0;
        for suns in [true, false] {
            let group: Vec<_> = slots.iter_mut().filter(|slot| (slot.kind == MapKind::Sun) == suns).collect();
            let tiles_in_row: u32 = match (suns, group.iter().map(|slot| slot.maps).sum::<u32>()) {
                (true, _) if group.len() == 1 => 1,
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
        let ranked = slots.extract_if(.., |slot| slot.key == LightKey::Ranked).collect();
        let reserved_lights = slots.len();
        slots.retain(|slot| slot.light.shines());
        Ok(Self { slots, size, casts_tint, cascades, reserved_lights, sampled_lamps, ranked })
    }

    /// Whether there are more lamps than can have maps.
    pub fn samples_lamps(&self) -> bool {
        !self.ranked.is_empty()
    }

    /// The slot of a lamp at this place of the ranking.
    pub fn ranked_slot(&self, place: usize, light: Light) -> Slot {
        Slot { kind: map_kind(&light), light, ..self.ranked[place].clone() }
    }

    pub fn tree_bytes(&self) -> u64 {
        ((2 + LAMP_WORDS) * self.sampled_lamps.next_power_of_two() * size_of::<[u32; 4]>()) as u64
    }

    pub fn has_tint(&self) -> bool {
        self.casts_tint && self.size != UVec3::ONE
    }

    pub fn tint_size(&self) -> UVec3 {
        if self.has_tint() { self.size } else { UVec3::ONE }
    }

    /// A float of depth, and four half floats of tint; and the tree of lamps.
    pub fn bytes(&self) -> u64 {
        4 * u64::from(self.size.element_product())
            + 8 * u64::from(self.tint_size().element_product())
            + self.tree_bytes()
    }

    pub fn keeps_resting_light(&self) -> bool {
        self.reserved_lights >= LIGHTS_WORTH_RESTING
    }
}
