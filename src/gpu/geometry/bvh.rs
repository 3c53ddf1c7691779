//! A bounding volume hierarchy with no pointers: each node spans an aligned run of the leaves.

use std::ops::Range;

use glam::Vec3;

use super::aabb::Aabb;

const BRANCHING: usize = 4;
/// Fewer items than this are sorted sooner than another thread could start.
const PARALLEL_ITEMS: usize = 1 << 13;

#[derive(Default)]
pub struct Bvh {
    /// From the leaves to the root.
    levels: Vec<Vec<Aabb>>,
}

impl Bvh {
    /// Any order of `leaves` is correct, and that of [`sort`] makes the nodes small.
    pub fn new(leaves: Vec<Aabb>) -> Self {
        let parents = |level: &Vec<Aabb>| {
            let nodes = level.chunks(BRANCHING).map(|children| children.iter().copied().collect());
            (level.len() > 1).then(|| nodes.collect())
        };
        Self { levels: std::iter::successors(Some(leaves).filter(|l| !l.is_empty()), parents).collect() }
    }

    pub fn into_leaves(self) -> Vec<Aabb> {
        self.levels.into_iter().next().unwrap_or_default()
    }

    pub fn aabb(&self) -> Aabb {
        self.levels.last().map_or(Aabb::EMPTY, |root| root[0])
    }

    /// Goes down from the root in the leaves' order. `opens` is given a node's leaves and its box,
    /// and tells whether to go on to its children.
    pub fn visit(&self, mut opens: impl FnMut(Range<usize>, Aabb) -> bool) {
        if let Some(root) = self.levels.len().checked_sub(1) {
            self.visit_node(root, 0, &mut opens);
        }
    }

    fn visit_node(&self, level: usize, node: usize, opens: &mut impl FnMut(Range<usize>, Aabb) -> bool) {
        let span = BRANCHING.pow(level as u32);
        let leaves = node * span..self.levels[0].len().min((node + 1) * span);
        if opens(leaves, self.levels[level][node]) && level > 0 {
            for child in node * BRANCHING..self.levels[level - 1].len().min((node + 1) * BRANCHING) {
                self.visit_node(level - 1, child, opens);
            }
        }
    }
}

/// Orders items by their places as a k-d tree does, so that every aligned run of a power of two of
/// leaves is compact. A leaf has `leaf_items` items, and the slice begins at leaf number `first`.
pub fn sort<T: Send>(items: &mut [(Vec3, T)], first: usize, leaf_items: usize) {
    if items.len() <= leaf_items {
        return;
    }
    let last = first + (items.len() - 1) / leaf_items;
    let level = (first ^ last).ilog2();
    let middle = (last >> level) << level;
    let axis = Aabb::around(items.iter().map(|item| item.0.into())).half_size().max_position();
    let (split, is_large) = ((middle - first) * leaf_items, items.len() > PARALLEL_ITEMS);
    items.select_nth_unstable_by(split, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = items.split_at_mut(split);
    if is_large {
        rayon::join(|| sort(low, first, leaf_items), || sort(high, middle, leaf_items));
    } else {
        sort(low, first, leaf_items);
        sort(high, middle, leaf_items);
    }
}
