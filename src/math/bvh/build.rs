//! Builds a tree from the top, by the surface area heuristic over bins (Wald 2007).

use std::sync::Arc;

use super::tree::{Bvh, Content, MOST_DEPTH, Node};
use crate::math::aabb::Aabb;

/// A leaf has at most this many items.
const LEAF_ITEMS: usize = 4;
/// Candidate planes along a node's longest axis.
const BINS: usize = 12;
/// A node's plane is chosen from about this many of its items.
const SAMPLED_ITEMS: usize = 256;
/// Fewer items than this are split sooner than another thread could start.
const PARALLEL_ITEMS: usize = 1 << 13;
/// It leaves a tree that is edited some room to deepen.
const BUILT_DEPTH: u32 = MOST_DEPTH - 3;

/// Where a subtree lies.
#[derive(Clone, Copy)]
struct Branch {
    first_item: usize,
    depth: u32,
    leaf_items: usize,
}

impl Bvh {
    /// Of the items from 0 to `count`. Those whose box is empty or not finite are left out.
    pub fn new(count: usize, aabb: impl Fn(u32) -> Aabb) -> Self {
        Self::with_leaves_of(LEAF_ITEMS, (0..count as u32).map(|item| (item, aabb(item))))
    }

    pub(super) fn with_leaves_of(leaf_items: usize, items: impl Iterator<Item = (u32, Aabb)>) -> Self {
        // While they are sorted, items are nodes whose `first` is their number.
        let mut sorted = Vec::with_capacity(items.size_hint().0);
        sorted.extend(items.filter(|(_, aabb)| aabb.is_sound()).map(|(item, aabb)| Node::new(aabb, item, 1)));
        let nodes = subtree(&mut sorted, Branch { first_item: 0, depth: 0, leaf_items });
        Self { nodes, items: Arc::new(sorted.iter().map(|item| item.first).collect()) }
    }
}

/// Laid out as a whole tree is.
fn subtree(items: &mut [Node], branch: Branch) -> Vec<Node> {
    let mut nodes = vec![Node::EMPTY; 2];
    if !items.is_empty() {
        nodes[0] = grow(&mut nodes, items, branch);
    }
    nodes.shrink_to_fit();
    nodes
}

/// Adds the descendants of the node over `items`, and gives that node.
fn grow(nodes: &mut Vec<Node>, items: &mut [Node], branch: Branch) -> Node {
    let count = items.len();
    if count <= branch.leaf_items {
        return Node::new(items.iter().map(Node::aabb).collect(), branch.first_item as u32, count as u32);
    }
    let has_room = branch.depth + count.ilog2() + 1 < BUILT_DEPTH;
    let lower = split(items, has_room);
    let (low, high) = items.split_at_mut(lower);
    let below = Branch { depth: branch.depth + 1, ..branch };
    let above = Branch { first_item: branch.first_item + lower, ..below };
    let first = nodes.len();
    nodes.extend([Node::EMPTY; 2]);
    let children = if count > PARALLEL_ITEMS {
        let (low, high) = rayon::join(|| subtree(low, below), || subtree(high, above));
        [graft(nodes, &low), graft(nodes, &high)]
    } else {
        [grow(nodes, low, below), grow(nodes, high, above)]
    };
    nodes[first..first + 2].copy_from_slice(&children);
    Node::new(children[0].aabb().union(children[1].aabb()), first as u32, 0)
}

/// Adds the descendants of a subtree's root, and gives that root.
fn graft(nodes: &mut Vec<Node>, subtree: &[Node]) -> Node {
    let shift = nodes.len() - 2;
    let moved = |node: &Node| match node.content() {
        Content::Children(first) => Node::new(node.aabb(), (first + shift) as u32, 0),
        _ => *node,
    };
    nodes.extend(subtree[2..].iter().map(moved));
    moved(&subtree[0])
}

/// Sorts `items` into two groups, and gives the size of the first. Neither is empty. Unless the tree `has_room` to
/// be uneven, they are halves.
fn split(items: &mut [Node], has_room: bool) -> usize {
    let sample = || items.iter().step_by(items.len().div_ceil(SAMPLED_ITEMS)).map(Node::aabb);
    let centers = Aabb::around(sample().map(Aabb::center));
    let axis = centers.half_size().max_position();
    let (start, scale) = (centers.min[axis], 0.5 * BINS as f32 / centers.half_size()[axis]);
    let bin = |aabb: Aabb| (((aabb.center()[axis] - start) * scale) as usize).min(BINS - 1);

    let join = |(a, m): (Aabb, f32), (b, n): (Aabb, f32)| (a.union(b), m + n);
    let mut bins = [(Aabb::EMPTY, 0.0); BINS];
    sample().for_each(|aabb| bins[bin(aabb)] = join(bins[bin(aabb)], (aabb, 1.0)));
    let (mut costs, mut low, mut high) = ([0.0; BINS], (Aabb::EMPTY, 0.0), (Aabb::EMPTY, 0.0));
    for plane in 1..BINS {
        (low, high) = (join(low, bins[plane - 1]), join(high, bins[BINS - plane]));
        costs[plane] += low.0.half_area() * low.1;
        costs[BINS - plane] += high.0.half_area() * high.1;
    }
    // The last bin is empty only if the centres coincide.
    let planes = (1..BINS).filter(|_| has_room && bins[BINS - 1].1 > 0.0);
    let Some(plane) = planes.min_by(|&a, &b| costs[a].total_cmp(&costs[b])) else {
        let place = |item: &Node| item.aabb().center()[axis];
        items.select_nth_unstable_by(items.len() / 2, |a, b| place(a).total_cmp(&place(b)));
        return items.len() / 2;
    };
    let mut lower = 0;
    for at in 0..items.len() {
        // It has no branch, which would be mispredicted half of the time.
        let is_lower = bin(items[at].aabb()) < plane;
        items.swap(lower, at);
        lower += usize::from(is_lower);
    }
    lower.clamp(1, items.len() - 1)
}
