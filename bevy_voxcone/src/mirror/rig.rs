//! Morph targets and skins, applied on the CPU, where the voxelizer is.

use bevy::mesh::Mesh;
use voxcone::glam::{Mat4, Vec3, Vec4};

use super::attributes::{MeshError, attribute};
use crate::convert;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// For each morph target.
    pub weights: Vec<f32>,
    /// Mesh space to world space for each joint, or empty without a skin.
    pub joints: Vec<Mat4>,
}

#[derive(Debug, Default)]
pub struct Rig {
    /// Every vertex's displacement by the first target, then by the next.
    displacements: Vec<Vec3>,
    /// Each vertex's four joints, and their weights.
    influences: Vec<(Vec4, Vec4)>,
}

impl Rig {
    pub fn of(mesh: &Mesh) -> Result<Self, MeshError> {
        let targets = mesh.try_morph_targets().map_or(&[][..], Vec::as_slice);
        let joints = attribute(mesh, Mesh::ATTRIBUTE_JOINT_INDEX)?;
        Ok(Self {
            displacements: targets.iter().map(|vertex| convert::vector(vertex.position)).collect(),
            influences: joints.into_iter().zip(attribute(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)?).collect(),
        })
    }

    pub fn has_targets(&self) -> bool {
        !self.displacements.is_empty()
    }

    pub fn has_joints(&self) -> bool {
        !self.influences.is_empty()
    }

    /// In world space if the pose has joints, and otherwise in the mesh's.
    pub fn apply(&self, rest: &[Vec3], pose: &Pose) -> Vec<Vec3> {
        let mut positions = rest.to_vec();
        let targets = self.displacements.chunks(rest.len().max(1)).zip(&pose.weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            positions.iter_mut().zip(target).for_each(|(position, step)| *position += step * weight);
        }
        if let Some(last) = pose.joints.last() {
            for (position, (joints, weights)) in positions.iter_mut().zip(&self.influences) {
                let moved =
                    |i| pose.joints.get(joints[i] as usize).unwrap_or(last).transform_point3(*position);
                *position = (0..4).map(|i| moved(i) * weights[i]).sum();
            }
        }
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_come_before_joints_and_a_missing_joint_is_harmless() {
        let rig = Rig {
            displacements: vec![Vec3::X, Vec3::ZERO, Vec3::Y, Vec3::Y],
            influences: vec![(Vec4::Y, Vec4::new(0.25, 0.75, 0.0, 0.0)), (Vec4::splat(7.0), Vec4::X)],
        };
        let joints = vec![Mat4::from_translation(Vec3::Z * 4.0), Mat4::from_scale(Vec3::splat(5.0))];
        let posed = rig.apply(&[Vec3::ZERO; 2], &Pose { weights: vec![1.0, 0.5], joints });
        assert_eq!(posed, [Vec3::new(4.0, 2.0, 1.0), Vec3::new(0.0, 2.5, 0.0)]);
    }
}
