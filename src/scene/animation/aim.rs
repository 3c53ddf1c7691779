//! Turning a camera or a light towards another node.

use glam::{DAffine3, DMat3, DVec3};

use super::NodeId;

/// Keeps a node's −Z on a target.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub target: NodeId,
    /// What the node's +Y leans towards. Without it, that is straight up.
    pub up: Option<NodeId>,
    /// Then it leans this far to its right, in radians.
    pub roll: f64,
}

impl Aim {
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        std::iter::once(self.target).chain(self.up)
    }

    /// Turns `own`, a node's place in the world. `world` gives that of the others.
    pub(super) fn turn(&self, own: DAffine3, world: impl Fn(NodeId) -> DAffine3) -> DAffine3 {
        let towards = |node| world(node).translation - own.translation;
        let Some(back) = (-towards(self.target)).try_normalize() else { return own };
        let ups = [self.up.map_or(DVec3::Y, towards), own.matrix3.y_axis, back.any_orthonormal_vector()];
        let right = ups.into_iter().find_map(|up| up.cross(back).try_normalize()).unwrap_or(DVec3::X);
        let axes = DMat3::from_cols(right, back.cross(right), back) * DMat3::from_rotation_z(-self.roll);
        DAffine3::from_mat3_translation(axes, own.translation)
    }
}
