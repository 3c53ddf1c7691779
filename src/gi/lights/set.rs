//! All lights of a volume, from one update to the next.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::{
    atlas::{Atlas, LightKey, MapKind, Slot},
    cascades::Cascades,
    projector::{self, Light, MapView, Setting},
    ranking::Ranking,
    sweeping::Sweeping,
    tree::LampTree,
    turns,
};
use crate::{
    octree::{Lattice, leaf_size},
    scene::{self, Scene},
};

/// A lamp's near plane, in leaves.
const LAMP_NEAR: f64 = 0.01;

/// What the lights' maps and records depend on, besides the lights.
#[derive(Clone, Copy)]
pub struct LightInputs<'a> {
    pub scene: &'a Scene,
    pub atlas: &'a Atlas,
    pub cascades: &'a Cascades,
    pub lattice: Lattice,
    /// Of grid space, in lattice space.
    pub origin: DVec3,
    /// In the world.
    pub cameras: &'a [DVec3],
    pub finest_lod: i32,
    pub seconds: f32,
}

#[derive(Default)]
pub struct Lights {
    /// Of the lights that have maps: the scene's, then the sky's.
    pub records: Vec<Light>,
    pub keys: Vec<LightKey>,
    pub views: Vec<MapView>,
    /// For each of the views, how soon it has to follow a change of geometry.
    pub urgencies: Vec<f32>,
    pub tree: LampTree,
    /// The words of the tree that the GPU has not seen.
    pub unseen: Vec<Range<usize>>,
    /// The smallest leaf that lamps are set up for. It only shrinks, and by large steps, since all
    /// their maps are then drawn again.
    lamp_lod: i32,
    ranking: Ranking,
    sweeping: Sweeping,
    origin: Option<DVec3>,
}

impl Lights {
    /// The place among the records of the sky's first sun.
    pub fn first_of_sky(&self) -> u32 {
        self.keys.iter().filter(|key| !matches!(key, LightKey::Sky(_))).count() as u32
    }

    /// `has_changed` tells whether any light of the scene has.
    pub fn update(&mut self, around: LightInputs, has_changed: bool) {
        let LightInputs { scene, atlas, cascades, lattice, origin, seconds, .. } = around;
        let is_first = self.origin.is_none();
        if self.origin.replace(origin) != Some(origin) || has_changed {
            self.tree = if atlas.samples_lamps() {
                LampTree::new(scene, lattice.measured_from(origin))
            } else {
                LampTree::default()
            };
            self.unseen.push(0..self.tree.words.len());
        }
        self.lamp_lod = self.lamp_lod.min((around.finest_lod - 1) / 4 * 4);
        self.sweeping.advance(&atlas.slots, seconds);
        let ranked = self.rank(around, is_first);

        let setting = Setting {
            lattice,
            origin,
            cascades,
            atlas_side: atlas.size.x,
            near: LAMP_NEAR * leaf_size(self.lamp_lod),
        };
        let slots = || ranked.iter().chain(&atlas.slots);
        self.views.clear();
        self.urgencies.clear();
        let records = slots().map(|slot| {
            let record = projector::project(slot, setting, self.sweeping.halvings(slot.key), &mut self.views);
            self.urgencies.resize(self.views.len(), turns::urgency(&slot.light, around.cameras));
            record
        });
        self.records = records.collect();
        self.keys = slots().map(|slot| slot.key).collect();
    }

    /// The lamps that have maps while others have not, each with only the light that goes through them.
    fn rank(
        &mut self,
        LightInputs { scene, atlas, lattice, cameras, seconds, .. }: LightInputs,
        at_once: bool,
    ) -> Vec<Slot> {
        let old = std::mem::take(&mut self.ranking);
        if !atlas.samples_lamps() {
            return Vec::new();
        }
        self.ranking = old.clone();
        self.ranking.advance(scene, cameras, seconds, at_once);
        let unmapped = old.0.iter().flatten().map(|ranked| (ranked.id, 0.0, 0.0));
        let mapped = self
            .ranking
            .0
            .iter()
            .flatten()
            .map(|ranked| (ranked.id, lattice.voxel as f32 / ranked.range, ranked.share));
        for (id, inverse_range, share) in unmapped.chain(mapped) {
            self.unseen.extend(self.tree.set_mapped(id, inverse_range, share).map(|word| word..word + 1));
        }
        let slots = self.ranking.0.iter().enumerate().filter_map(|(place, ranked)| {
            let (ranked, lamp) = ranked.and_then(|ranked| Some((ranked, scene.lights.get(ranked.id)?)))?;
            let light = scene::Light {
                intensity: lamp.intensity * ranked.share,
                range: Some(ranked.range),
                ..lamp.clone()
            };
            Some(atlas.ranked_slot(place, light))
        });
        slots.collect()
    }

    /// Whether lamps are passing between maps and cones, so that the light that cones bring changes.
    pub fn is_fading(&self) -> bool {
        self.ranking.is_fading()
    }

    /// Whether nothing will change unless the scene or the cameras do.
    pub fn is_at_rest(&self) -> bool {
        self.sweeping.is_at_rest() && !self.is_fading()
    }

    /// The most illuminance that any light gives a surface one leaf from it. `least_lod` bounds the level of detail at
    /// a point of grid space from below.
    pub fn brightest(&self, least_lod: impl Fn(Vec3) -> i32) -> f32 {
        let each = self.records.iter().map(|light| {
            let is_sun = light.kind == MapKind::Sun as u32;
            // In large steps, since all bricks are filled again when their scale changes.
            let lod =
                if is_sun { 0 } else { ((least_lod(light.position) - 1) / 4 * 4).clamp(self.lamp_lod, 0) };
            light.intensity.max_element() * leaf_size(-2 * lod) as f32
        });
        each.fold(self.tree.brightest, f32::max)
    }
}
