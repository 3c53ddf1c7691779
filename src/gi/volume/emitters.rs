//! The table from which cones pick a glowing face by its power.

use super::storage;
use crate::octree::Octree;

/// What the table sums to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emitters {
    pub count: u32,
    /// Luminance times area, in square leaves.
    pub weight: f32,
}

impl Emitters {
    /// Writes the table that `pick_emitter` in WGSL reads.
    pub fn upload(queue: &wgpu::Queue, table: &wgpu::TextureView, octree: &Octree) -> Self {
        let total: f64 = octree.emitters().map(|emitter| f64::from(emitter.weight)).sum();
        let mut sum = 0.0;
        let entries = octree.emitters().map(|emitter| {
            sum += f64::from(emitter.weight);
            let leaf = emitter.leaf;
            [
                ((sum / total) as f32).to_bits(),
                emitter.face,
                leaf.x | leaf.y << 16,
                leaf.z | u32::from(emitter.cascade) << 16,
            ]
        });
        let entries: Vec<_> = entries.collect();
        storage::write_array(queue, table, 0, &entries);
        Self { count: entries.len() as u32, weight: total as f32 }
    }
}
