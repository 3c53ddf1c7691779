//! A bounding volume hierarchy over items sorted along a Morton curve.

use glam::DVec3;

use super::{bounds::Bounds, morton};

/// Children of a node.
const BRANCHING: usize = 8;

/// Finds numbered items by their boxes. It keeps one box for each [`BRANCHING`] of them.
#[derive(Clone, Debug, Default)]
pub struct BoxTree {
    order: Vec<u32>,
    /// From the boxes around runs of items up to the root's.
    levels: Vec<Vec<Bounds>>,
}

impl BoxTree {
    /// Items whose box is empty or not finite are left out.
    pub fn new(count: usize, bounds: impl Fn(u32) -> Bounds) -> Self {
        let is_sound = |bounds: Bounds| !bounds.is_empty() && bounds.size().is_finite();
        let centers =
            (0..count as u32).map(|item| (bounds(item), item)).filter(|&(bounds, _)| is_sound(bounds));
        let centers: Vec<_> = centers.map(|(bounds, item)| (bounds.center(), item)).collect();
        let around = Bounds::around(centers.iter().map(|&(center, _)| center));
        let scale = 1023.0 / around.size().max_element();
        let code = |center: DVec3| morton::encode(((center - around.min) * scale).as_uvec3() & 1023);
        let mut keys: Vec<_> = centers
            .into_iter()
            .map(|(center, item)| u64::from(code(center)) << 32 | u64::from(item))
            .collect();
        keys.sort_unstable();
        let order: Vec<_> = keys.into_iter().map(|key| key as u32).collect();

        let lowest = order.chunks(BRANCHING).map(|run| union(run.iter().map(|&item| bounds(item)))).collect();
        let above = |level: &Vec<Bounds>| {
            (level.len() > 1).then(|| level.chunks(BRANCHING).map(|run| union(run.iter().copied())).collect())
        };
        Self { levels: std::iter::successors(Some(lowest), above).collect(), order }
    }

    pub fn bounds(&self) -> Bounds {
        self.levels.last().and_then(|top| top.first()).copied().unwrap_or(Bounds::EMPTY)
    }

    /// Offers `accept` the items under boxes that are `wanted`, until it takes one.
    pub fn any(&self, wanted: &impl Fn(Bounds) -> bool, accept: &mut impl FnMut(u32) -> bool) -> bool {
        self.any_under(self.levels.len(), 0, wanted, accept)
    }

    fn any_under(
        &self,
        height: usize,
        node: usize,
        wanted: &impl Fn(Bounds) -> bool,
        accept: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        let first = node * BRANCHING;
        let Some(below) = height.checked_sub(1) else {
            return self.order[first..].iter().take(BRANCHING).any(|&item| accept(item));
        };
        let mut children = self.levels[below][first..].iter().take(BRANCHING).zip(first..);
        children.any(|(&bounds, child)| wanted(bounds) && self.any_under(below, child, wanted, accept))
    }
}

fn union(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    boxes.fold(Bounds::EMPTY, Bounds::union)
}
