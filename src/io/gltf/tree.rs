use std::collections::HashMap;

use crate::scene::{
    Id, Light,
    animation::{NodeId, Rig},
};

/// The nodes, and what became of the file's indices.
#[derive(Default)]
pub struct Tree {
    pub rig: Rig,
    /// For each of the file's nodes.
    pub nodes: Vec<NodeId>,
    /// Every use of each of the file's lights.
    pub lights: HashMap<usize, Vec<Id<Light>>>,
    /// Every use of each of the file's cameras.
    pub cameras: HashMap<usize, Vec<usize>>,
    /// For each of the file's meshes, the nodes that take their morph weights from it.
    pub weighed: HashMap<usize, Vec<NodeId>>,
}
