use glam::{DAffine3, DQuat, DVec3, DVec4};

/// A node of a rig. A parent's number is less than its children's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(super) usize);

/// Where a node is within its parent.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    Matrix(DAffine3),
    Parts { scale: DVec3, rotation: DQuat, translation: DVec3 },
}

impl Placement {
    pub fn matrix(self) -> DAffine3 {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { scale, rotation, translation } => {
                let unit = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
                DAffine3::from_scale_rotation_translation(scale, unit, translation)
            }
        }
    }

    pub fn parts(self) -> (DVec3, DQuat, DVec3) {
        match self {
            Self::Matrix(matrix) => matrix.to_scale_rotation_translation(),
            Self::Parts { scale, rotation, translation } => (scale, rotation, translation),
        }
    }
}
