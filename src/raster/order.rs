//! Sorts things so that neighbours in a table are neighbours in space.

use glam::Vec3;

use crate::math::Aabb;

/// Fewer items than this are sorted sooner than another thread could start.
const PARALLEL_ITEMS: usize = 1 << 13;

/// Orders items by their places as a k-d tree does, so that every aligned run of a power of two of
/// leaves is compact. A leaf has `leaf_items` items.
pub fn sort<T: Send>(items: &mut [(Vec3, T)], leaf_items: usize) {
    if items.len() <= leaf_items {
        return;
    }
    let split = leaf_items << ((items.len() - 1) / leaf_items).ilog2();
    let axis = Aabb::around(items.iter().map(|item| item.0.into())).half_size().max_position();
    let is_large = items.len() > PARALLEL_ITEMS;
    items.select_nth_unstable_by(split, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(split);
    if is_large {
        rayon::join(|| sort(low, leaf_items), || sort(high, leaf_items));
    } else {
        sort(low, leaf_items);
        sort(high, leaf_items);
    }
}
