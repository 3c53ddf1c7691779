//! A bounding volume hierarchy with no pointers: each node spans an aligned run of the leaves.

use glam::Vec3;

use super::aabb::Aabb;

const BRANCHING: usize = 4;
/// Fewer items than this are sorted sooner than another thread could start.
const PARALLEL_ITEMS: usize = 1 << 13;

/// Any order of the leaves is correct, and that of [`sort`] makes the nodes small.
#[derive(Debug, Default)]
pub struct Bvh {
    /// From the leaves to the root.
    levels: Vec<Vec<Aabb>>,
}

impl Bvh {
    /// Adds empty leaves until there are this many.
    pub fn grow(&mut self, leaves: usize) {
        let counts =
            std::iter::successors(Some(leaves), |&count| (count > 1).then(|| count.div_ceil(BRANCHING)));
        for (level, count) in counts.enumerate() {
            if level == self.levels.len() {
                self.levels.push(vec![self.aabb()]);
            }
            self.levels[level].resize(count, Aabb::EMPTY);
        }
    }

    pub fn set(&mut self, leaf: usize, aabb: Aabb) {
        let (mut node, mut aabb) = (leaf, aabb);
        for level in &mut self.levels {
            level[node] = aabb;
            node /= BRANCHING;
            aabb = level[node * BRANCHING..].iter().take(BRANCHING).copied().collect();
        }
    }

    pub fn aabb(&self) -> Aabb {
        self.levels.last().and_then(|root| root.first()).copied().unwrap_or(Aabb::EMPTY)
    }

    /// Gives `found` each leaf that `is_wanted`, in order, looking only under the nodes that are.
    pub fn visit(&self, is_wanted: &impl Fn(Aabb) -> bool, found: &mut impl FnMut(usize, Aabb)) {
        self.visit_under(self.levels.len(), 0, is_wanted, found);
    }

    fn visit_under(
        &self,
        height: usize,
        node: usize,
        is_wanted: &impl Fn(Aabb) -> bool,
        found: &mut impl FnMut(usize, Aabb),
    ) {
        let Some(level) = height.checked_sub(1) else { return };
        let children = self.levels[level].iter().enumerate().skip(node * BRANCHING).take(BRANCHING);
        for (child, &aabb) in children.filter(|&(_, &aabb)| is_wanted(aabb)) {
            match level {
                0 => found(child, aabb),
                _ => self.visit_under(level, child, is_wanted, found),
            }
        }
    }
}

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
