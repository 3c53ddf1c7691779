//! A bounding volume hierarchy over anything that has a box.

use std::ops::Range;

use glam::DVec3;
use smallvec::{SmallVec, smallvec};

use crate::math::Bounds;

/// A node with no more items than this is not split.
const LEAF_ITEMS: usize = 2;
/// Candidate planes along a node's longest axis (Wald 2007).
const BINS: usize = 16;

/// The points `origin + t × direction` for `t` from 0.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

struct Node {
    bounds: Bounds,
    /// A leaf's part of [`Bvh::items`]. An inner node's is empty, and starts at its two children.
    span: Range<usize>,
}

pub struct Bvh {
    nodes: Vec<Node>,
    items: Vec<usize>,
}

impl Bvh {
    /// Items are known by their index in `boxes`, which must be finite.
    pub fn new(boxes: &[Bounds]) -> Self {
        let node = |items: &[usize], span: Range<usize>| Node {
            bounds: items[span.clone()].iter().map(|&item| boxes[item]).fold(Bounds::EMPTY, Bounds::union),
            span,
        };
        let mut items: Vec<_> = (0..boxes.len()).collect();
        let mut nodes = Vec::from_iter((!items.is_empty()).then(|| node(&items, 0..items.len())));
        let mut unsplit = Vec::from_iter(0..nodes.len());
        while let Some(index) = unsplit.pop() {
            let Range { start, end } = nodes[index].span;
            if end - start > LEAF_ITEMS {
                let (middle, child) = (start + split(&mut items[start..end], boxes), nodes.len());
                nodes[index].span = child..child;
                nodes.extend([node(&items, start..middle), node(&items, middle..end)]);
                unsplit.extend([child, child + 1]);
            }
        }
        Self { nodes, items }
    }

    /// Calls `visit` with every item whose box the ray may enter before `reach`, the nearer ones
    /// first. `visit` can shorten the reach, and ends the walk by making it 0.
    pub fn walk(&self, ray: Ray, reach: &mut f64, mut visit: impl FnMut(usize, &mut f64)) {
        // An infinite slope would give 0 × ∞ for a ray in the plane of a box's face.
        let slope = ray.direction.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let entry = |index: usize| (entry(self.nodes[index].bounds, ray.origin, slope), index);
        if self.nodes.is_empty() {
            return;
        }
        let mut stack: SmallVec<[_; 32]> = smallvec![entry(0)];
        while let Some((mut distance, mut index)) = stack.pop() {
            while distance < *reach {
                let span = self.nodes[index].span.clone();
                if !span.is_empty() {
                    self.items[span].iter().for_each(|&item| visit(item, reach));
                    break;
                }
                let (a, b) = (entry(span.start), entry(span.start + 1));
                let (near, far) = if a.0 <= b.0 { (a, b) } else { (b, a) };
                if far.0 < *reach {
                    stack.push(far);
                }
                (distance, index) = near;
            }
        }
    }
}

/// Where a ray enters a box, or infinity.
fn entry(bounds: Bounds, origin: DVec3, slope: DVec3) -> f64 {
    let (a, b) = ((bounds.min - origin) * slope, (bounds.max - origin) * slope);
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    if enters <= leaves { enters } else { f64::INFINITY }
}

/// Sorts `items` into the two groups that the surface area heuristic prefers, and gives the size
/// of the first. Neither is empty.
fn split(items: &mut [usize], boxes: &[Bounds]) -> usize {
    let centers = Bounds::around(items.iter().map(|&item| boxes[item].center()));
    let axis = centers.size().max_position();
    let scale = BINS as f64 / centers.size()[axis];
    let bin =
        |item: usize| (((boxes[item].center()[axis] - centers.min[axis]) * scale) as usize).min(BINS - 1);

    let join = |(a, m): (Bounds, usize), (b, n): (Bounds, usize)| (a.union(b), m + n);
    let mut bins = [(Bounds::EMPTY, 0); BINS];
    for &item in items.iter() {
        bins[bin(item)] = join(bins[bin(item)], (boxes[item], 1));
    }
    let side = |bins: &[(Bounds, usize)]| bins.iter().copied().fold((Bounds::EMPTY, 0), join);
    let cost = |(bounds, count): (Bounds, usize)| {
        let DVec3 { x, y, z } = bounds.size();
        (x * y + y * z + z * x) * count as f64
    };
    // The first and last bins are empty only if all centres coincide. Then any split will do.
    let planes = (1..BINS).filter(|&plane| bins[plane].1 > 0);
    let splits = planes.map(|plane| (side(&bins[..plane]), side(&bins[plane..])));
    let best = splits.map(|(low, high)| (cost(low) + cost(high), low.1)).min_by(|a, b| a.0.total_cmp(&b.0));
    let count = best.map_or(items.len() / 2, |(_, count)| count).clamp(1, items.len() - 1);
    items.select_nth_unstable_by_key(count, |&item| bin(item));
    count
}
