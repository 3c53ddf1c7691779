//! Nodes that turn and scale about other points than their origin.

use glam::{DQuat, DVec3};

use super::values::{property, quaternion, vector};
use crate::scene::animation::Placement;

/// A place within a parent.
#[derive(Clone, Copy)]
pub struct Pose {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl From<ufbx::Transform> for Pose {
    fn from(ufbx::Transform { translation, rotation, scale }: ufbx::Transform) -> Self {
        Self { translation: vector(translation), rotation: quaternion(rotation), scale: vector(scale) }
    }
}

impl From<Pose> for Placement {
    fn from(Pose { translation, rotation, scale }: Pose) -> Self {
        Self::Parts { scale, rotation, translation }
    }
}

/// The library gives a pose about the node's origin, which swings round a far pivot in an arc. Straight lines
/// between keys would cut that arc, so such a node becomes two: a hub at the pivot, and itself within the hub.
#[derive(Clone, Copy)]
pub struct Pivot {
    scaling: DVec3,
    /// From where the scaling pivot lands, to the rotation pivot.
    to_hub: DVec3,
    /// Undoes the turn that the library gives a camera.
    unturn: DQuat,
}

impl Pivot {
    /// `None` if the node's pivots are its origin.
    pub fn of(node: &ufbx::Node) -> Option<Self> {
        let [rotation, scaling, offset] = ["RotationPivot", "ScalingPivot", "ScalingOffset"]
            .map(|name| property(&node.element, name).unwrap_or_default());
        let unturn = quaternion(node.adjust_post_rotation).inverse();
        ([rotation, scaling, offset] != [DVec3::ZERO; 3]).then(|| Self {
            scaling,
            to_hub: rotation - scaling - offset,
            unturn,
        })
    }

    /// The poses of the hub, and of the node within it. Their product is `pose`.
    pub fn split(self, pose: Pose) -> [Pose; 2] {
        let arm = self.unturn * (pose.scale * self.scaling + self.to_hub);
        [
            Pose { translation: pose.translation + pose.rotation * arm, scale: DVec3::ONE, ..pose },
            Pose { translation: -arm, rotation: DQuat::IDENTITY, ..pose },
        ]
    }
}
