//! A binary tree of boxes over numbered items.

use std::{ops::Range, sync::Arc};

use glam::{Vec3, Vec3A};

use crate::math::aabb::Aabb;

/// No leaf has more ancestors than this, so a shader keeps its way back in the bits of one word.
pub(super) const MOST_DEPTH: u32 = 31;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    min: Vec3,
    /// A leaf's first place in [`Bvh::items`], or an inner node's first child. With neither, it is 0.
    pub(super) first: u32,
    max: Vec3,
    /// A leaf's items. An inner node has none.
    pub(super) count: u32,
}

/// What lies under a node.
#[derive(Clone, Debug)]
pub enum Content {
    Nothing,
    /// This node, whose number is even, and the next.
    Children(usize),
    /// These places of [`Bvh::items`].
    Items(Range<usize>),
}

impl Node {
    pub(super) const EMPTY: Self = Self { min: Vec3::INFINITY, first: 0, max: Vec3::NEG_INFINITY, count: 0 };

    pub(super) fn new(aabb: Aabb, first: u32, count: u32) -> Self {
        Self { min: aabb.min.into(), first, max: aabb.max.into(), count }
    }

    pub fn aabb(&self) -> Aabb {
        Aabb { min: Vec3A::from(self.min), max: Vec3A::from(self.max) }
    }

    pub fn content(&self) -> Content {
        match (self.first as usize, self.count as usize) {
            (0, 0) => Content::Nothing,
            (first, 0) => Content::Children(first),
            (first, count) => Content::Items(first..first + count),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Bvh {
    /// In pairs of siblings. The first is the root, whose sibling is empty.
    pub(super) nodes: Vec<Node>,
    pub(super) items: Arc<Vec<u32>>,
}

impl Default for Bvh {
    fn default() -> Self {
        Self { nodes: vec![Node::EMPTY; 2], items: Arc::default() }
    }
}

impl Bvh {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The items of all leaves.
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    pub fn aabb(&self) -> Aabb {
        self.nodes[0].aabb()
    }

    /// The same tree around items that have moved, which takes far less time than a new one.
    pub fn refitted(&self, aabb: impl Fn(u32) -> Aabb) -> Self {
        let mut nodes = self.nodes.clone();
        // A built tree has children after their parents.
        for at in (0..nodes.len()).rev() {
            let around = match nodes[at].content() {
                Content::Nothing => Aabb::EMPTY,
                Content::Children(first) => nodes[first].aabb().union(nodes[first + 1].aabb()),
                Content::Items(places) => self.items[places].iter().map(|&item| aabb(item)).collect(),
            };
            nodes[at] = Node::new(around, nodes[at].first, nodes[at].count);
        }
        Self { nodes, items: self.items.clone() }
    }

    /// Offers `accept` the items under boxes that are `wanted`, each with its leaf's box, until it takes one.
    pub fn any(&self, wanted: impl Fn(Aabb) -> bool, mut accept: impl FnMut(u32, Aabb) -> bool) -> bool {
        let (mut stack, mut waiting) = ([0; MOST_DEPTH as usize + 2], usize::from(self.aabb().is_sound()));
        while waiting > 0 {
            waiting -= 1;
            let node = &self.nodes[stack[waiting] as usize];
            if !wanted(node.aabb()) {
                continue;
            }
            match node.content() {
                Content::Children(first) => {
                    [stack[waiting], stack[waiting + 1]] = [first as u32 + 1, first as u32];
                    waiting += 2;
                }
                Content::Items(places)
                    if self.items[places.clone()].iter().any(|&item| accept(item, node.aabb())) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        false
    }

    /// Gives `found` all of those.
    pub fn visit(&self, wanted: impl Fn(Aabb) -> bool, mut found: impl FnMut(u32, Aabb)) {
        self.any(wanted, |item, aabb| {
            found(item, aabb);
            false
        });
    }
}
