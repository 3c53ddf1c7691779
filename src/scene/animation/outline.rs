//! What a file says of its nodes beyond their motion. Games find things by it, so an export writes it back.

use std::collections::HashMap;

use super::NodeId;
use crate::scene::{Id, Light, Object};

/// A part of the scene that hangs on a node.
#[derive(Clone, Copy, Debug)]
pub enum Resident {
    Object(Id<Object>),
    Light(Id<Light>),
    Camera(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub names: HashMap<NodeId, String>,
    /// Custom properties, each as the text of a JSON object.
    pub extras: HashMap<NodeId, String>,
    /// Nodes that carry nothing of their own, such as groups and spawn points.
    pub empties: Vec<NodeId>,
    /// The parts that no clip moves, each with its node.
    pub still: Vec<(NodeId, Resident)>,
}
