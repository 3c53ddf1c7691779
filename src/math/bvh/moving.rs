//! A tree whose items come, move and go, each at a cost of the tree's depth.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tree::{Bvh, Content, MOST_DEPTH, Node};
use crate::math::aabb::Aabb;

/// When more than one item in this many changes, a new tree costs less than the edits.
const ITEMS_A_CHANGE: usize = 4;

/// The nodes that an update has written, by the first of each pair.
#[derive(Debug, PartialEq)]
pub enum Rewritten {
    All,
    Pairs(Vec<usize>),
}

/// Each leaf has one item, whose place in [`Bvh::items`] is the leaf's own number.
#[derive(Debug, Default)]
pub struct MovingBvh {
    tree: Bvh,
    leaves: FxHashMap<u32, usize>,
    /// By pair, the node over it.
    parents: Vec<u32>,
    /// By node, the longest way down to a leaf.
    heights: Vec<u8>,
    free_pairs: Vec<usize>,
    written: Vec<usize>,
}

impl MovingBvh {
    pub fn tree(&self) -> &Bvh {
        &self.tree
    }

    /// The node over this one and its sibling, or 0 for the root.
    pub fn parent(&self, node: usize) -> usize {
        self.parents.get(node / 2).map_or(0, |&parent| parent as usize)
    }

    pub fn aabb_of(&self, item: u32) -> Option<Aabb> {
        self.leaves.get(&item).map(|&leaf| self.tree.nodes[leaf].aabb())
    }

    /// Gives these items new boxes, in order. One whose box is empty or not finite leaves the tree.
    pub fn update(&mut self, changes: &[(u32, Aabb)]) -> Rewritten {
        let mut rest = changes;
        if changes.len() * ITEMS_A_CHANGE <= self.leaves.len() {
            while let Some((&(item, aabb), later)) = rest.split_first()
                && !self.is_deep()
            {
                self.set(item, aabb);
                rest = later;
            }
        }
        let mut pairs = std::mem::take(&mut self.written);
        if !rest.is_empty() {
            self.rebuild(rest);
            return Rewritten::All;
        }
        pairs.sort_unstable();
        pairs.dedup();
        Rewritten::Pairs(pairs)
    }

    /// Whether one more item could make it too deep. An empty tree is built, not edited.
    fn is_deep(&self) -> bool {
        self.leaves.is_empty() || u32::from(self.heights[0]) >= MOST_DEPTH
    }

    fn rebuild(&mut self, changes: &[(u32, Aabb)]) {
        let old = self.leaves.iter().map(|(&item, &leaf)| (item, self.tree.nodes[leaf].aabb()));
        let mut items = Vec::from_iter(FxHashMap::from_iter(old.chain(changes.iter().copied())));
        items.sort_unstable_by_key(|&(item, _)| item);
        let built = Bvh::with_leaves_of(1, items.into_iter());
        let count = built.nodes.len();
        *self = Self {
            tree: Bvh { nodes: vec![Node::EMPTY; count], items: Arc::new(vec![0; count]) },
            parents: vec![0; count / 2],
            heights: vec![0; count],
            ..Self::default()
        };
        for (at, node) in built.nodes.iter().enumerate().rev() {
            match node.content() {
                Content::Nothing => {}
                Content::Children(first) => self.put_parent(at, first),
                Content::Items(places) => self.put_leaf(at, built.items[places.start], node.aabb()),
            }
        }
        self.written = Vec::new();
    }

    fn set(&mut self, item: u32, aabb: Aabb) {
        if let Some(&leaf) = self.leaves.get(&item) {
            // What moves a little keeps its place.
            if aabb.is_sound() && (leaf == 0 || self.tree.nodes[self.parent(leaf)].aabb().holds(aabb)) {
                self.put_leaf(leaf, item, aabb);
                return self.refit_above(leaf);
            }
            self.remove(item, leaf);
        }
        if aabb.is_sound() {
            self.insert(item, aabb);
        }
    }

    /// The leaf's sibling takes their parent's place.
    fn remove(&mut self, item: u32, leaf: usize) {
        self.leaves.remove(&item);
        if leaf == 0 {
            self.tree.nodes[0] = Node::EMPTY;
            return self.written.push(0);
        }
        let parent = self.parent(leaf);
        self.copy(leaf ^ 1, parent);
        self.free_pairs.push(leaf & !1);
        self.refit_above(parent);
    }

    /// It descends for as long as that adds less surface than to stop (Goldsmith and Salmon 1987).
    fn insert(&mut self, item: u32, aabb: Aabb) {
        let mut at = 0;
        while let Content::Children(first) = self.tree.nodes[at].content() {
            let joined = |node: usize| self.tree.nodes[node].aabb().union(aabb).half_area();
            let growth = |node: usize| joined(node) - self.tree.nodes[node].aabb().half_area();
            let cost = |node: usize| if self.heights[node] == 0 { joined(node) } else { growth(node) };
            let child = first + usize::from(cost(first + 1) < cost(first));
            if joined(at) < growth(at) + cost(child) {
                break;
            }
            at = child;
        }
        let first = self.free_pairs.pop().unwrap_or_else(|| {
            let count = self.tree.nodes.len() + 2;
            self.tree.nodes.resize(count, Node::EMPTY);
            Arc::make_mut(&mut self.tree.items).resize(count, 0);
            self.heights.resize(count, 0);
            self.parents.push(0);
            count - 2
        });
        self.copy(at, first);
        self.put_leaf(first + 1, item, aabb);
        self.put_parent(at, first);
        self.refit_above(at);
    }

    fn copy(&mut self, from: usize, to: usize) {
        match self.tree.nodes[from].content() {
            Content::Children(first) => self.put_parent(to, first),
            _ => self.put_leaf(to, self.tree.items[from], self.tree.nodes[from].aabb()),
        }
    }

    fn put_leaf(&mut self, at: usize, item: u32, aabb: Aabb) {
        (self.tree.nodes[at], self.heights[at]) = (Node::new(aabb, at as u32, 1), 0);
        Arc::make_mut(&mut self.tree.items)[at] = item;
        self.leaves.insert(item, at);
        self.written.push(at & !1);
    }

    fn put_parent(&mut self, at: usize, first: usize) {
        let aabb = self.tree.nodes[first].aabb().union(self.tree.nodes[first + 1].aabb());
        self.tree.nodes[at] = Node::new(aabb, first as u32, 0);
        self.heights[at] = self.heights[first].max(self.heights[first + 1]) + 1;
        self.parents[first / 2] = at as u32;
        self.written.extend([at & !1, first]);
    }

    fn refit_above(&mut self, mut node: usize) {
        while node != 0 {
            let parent = self.parent(node);
            let before = (self.tree.nodes[parent].aabb(), self.heights[parent]);
            self.put_parent(parent, node & !1);
            if before == (self.tree.nodes[parent].aabb(), self.heights[parent]) {
                break;
            }
            node = parent;
        }
    }
}
