//! The tree from which `shaders/lib/lamps.wgsl` picks a lamp.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{atlas::LAMP_WORDS, projector::Light};
use crate::{
    math::color::luminance,
    octree::Lattice,
    scene::{self, Id, Scene},
};

#[derive(Debug, Default)]
pub struct LampTree {
    /// The heap of nodes, then the lamps.
    pub words: Vec<[u32; 4]>,
    /// The greatest intensity in it.
    pub brightest: f32,
    pub has_sized_lamps: bool,
    slots: FxHashMap<Id<scene::Light>, usize>,
}

impl LampTree {
    pub fn new(scene: &Scene, grid: Lattice) -> Self {
        let lamps = scene.lights.iter().filter(|(_, light)| light.is_lamp() && light.shines());
        let mut lamps: Vec<_> = lamps.map(|(id, lamp)| Lamp::new(id, Light::unmapped(lamp, grid))).collect();
        let brightest = lamps.iter().map(|lamp| lamp.words[1].truncate().max_element()).fold(0.0, f32::max);
        let words = vec![[0; 4]; (2 + LAMP_WORDS) * lamps.len().next_power_of_two()];
        let has_sized_lamps = lamps.iter().any(|lamp| lamp.words[3].z > 0.0);
        let mut tree = Self { words, brightest, has_sized_lamps, slots: FxHashMap::default() };
        tree.fill(1, &mut lamps);
        tree
    }

    /// The leaves of the heap; 0 if there is no tree.
    pub fn leaves(&self) -> usize {
        self.words.len() / (2 + LAMP_WORDS)
    }

    /// Writes a node over `lamps`, and halves them along their longest side for its children.
    fn fill(&mut self, node: usize, lamps: &mut [Lamp]) {
        if lamps.is_empty() {
            return;
        }
        let positions = || lamps.iter().map(Lamp::position);
        let (min, max) =
            positions().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)));
        let power: f32 = lamps.iter().map(|lamp| luminance(lamp.words[1].truncate())).sum();
        // Rounded up, so that neither a lamp nor its light is left out.
        let upper_half = |value: f32| value.min(1e37).to_bits().div_ceil(1 << 16);
        let [x, y, z] = min.midpoint(max).to_array().map(f32::to_bits);
        self.words[node] = [x, y, z, upper_half(0.5 * min.distance(max)) | upper_half(power) << 16];
        if node >= self.leaves() {
            let record = self.record(node - self.leaves());
            self.words[record..][..LAMP_WORDS].copy_from_slice(bytemuck::cast_slice(&lamps[0].words));
            self.slots.insert(lamps[0].id, node - self.leaves());
            return;
        }
        let (axis, middle) = ((max - min).max_position(), lamps.len() / 2);
        lamps.select_nth_unstable_by(middle, |a, b| a.position()[axis].total_cmp(&b.position()[axis]));
        let (low, high) = lamps.split_at_mut(lamps.len().div_ceil(2));
        self.fill(2 * node, low);
        self.fill(2 * node + 1, high);
    }

    fn record(&self, slot: usize) -> usize {
        2 * self.leaves() + LAMP_WORDS * slot
    }

    /// Notes what part of a lamp's light goes through shadow maps. Gives the word that has changed.
    pub fn set_mapped(&mut self, id: Id<scene::Light>, inverse_range: f32, share: f32) -> Option<usize> {
        let word = self.record(*self.slots.get(&id)?) + LAMP_WORDS - 1;
        self.words[word][..2].copy_from_slice(&[inverse_range, share].map(f32::to_bits));
        Some(word)
    }
}

struct Lamp {
    id: Id<scene::Light>,
    words: [Vec4; LAMP_WORDS],
}

impl Lamp {
    fn new(id: Id<scene::Light>, light: Light) -> Self {
        let Light { position, inverse_range, intensity, cone_scale, forward, cone_offset, size, .. } = light;
        let words = [
            position.extend(inverse_range),
            intensity.extend(cone_scale),
            forward.extend(cone_offset),
            Vec4::Z * size,
        ];
        Self { id, words }
    }

    fn position(&self) -> Vec3 {
        self.words[0].truncate()
    }
}
