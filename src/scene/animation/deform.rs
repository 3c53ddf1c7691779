//! Morph targets and linear blend skinning.

use std::{
    ops::{AddAssign, Mul},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::NodeId;
use crate::scene::{Id, Mesh, Pool, SceneError, UvSet};

/// Offsets at full weight. Each array has one entry for each vertex, or none.
#[derive(Debug, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// With 0 for the handedness.
    pub tangents: Vec<Vec4>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
}

impl MorphTarget {
    /// Sets the numbers that are not finite to 0, and tells whether there were any.
    pub fn mend(&mut self) -> bool {
        use bytemuck::cast_slice_mut as numbers;
        let Self { positions, normals, tangents, uvs: [first, second], colors } = self;
        let arrays: [&mut [f32]; 6] = [
            numbers(positions),
            numbers(normals),
            numbers(tangents),
            numbers(first),
            numbers(second),
            numbers(colors),
        ];
        arrays.into_iter().flatten().filter(|number| !number.is_finite()).map(|number| *number = 0.0).count()
            > 0
    }
}

/// The pull of one joint on one vertex.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub joint: u32,
    pub weight: f32,
}

#[derive(Debug)]
pub struct Skin {
    /// Each joint with its inverse bind matrix.
    pub joints: Vec<(NodeId, DAffine3)>,
    /// The same number for each vertex, in turn. Those with weight name a joint that exists.
    pub influences: Vec<Influence>,
    /// Skinned positions are in world space less this point, which keeps them precise in `f32`.
    pub origin: DVec3,
}

/// All that a deformed mesh depends on.
#[derive(Debug, PartialEq)]
pub(super) struct Shape {
    morph_weights: Vec<f32>,
    joints: Vec<Affine3A>,
}

/// Makes a mesh's shape for any pose: morph targets first, then the skin.
#[derive(Debug)]
pub struct Deformer {
    pub rest: Mesh,
    pub targets: Vec<MorphTarget>,
    pub skin: Option<Skin>,
    /// The last shape and its mesh, so that a figure at rest is not deformed again.
    latest: Mutex<Option<(Shape, Weak<Mesh>)>>,
}

impl Deformer {
    pub fn new(rest: Mesh, targets: Vec<MorphTarget>, skin: Option<Skin>) -> Self {
        Self { rest, targets, skin, latest: Mutex::new(None) }
    }

    pub(super) fn joints(&self) -> impl Iterator<Item = NodeId> {
        self.skin.iter().flat_map(|skin| &skin.joints).map(|&(node, _)| node)
    }

    pub(super) fn shape(&self, morph_weights: &[f32], world: impl Fn(NodeId) -> DAffine3) -> Shape {
        let joints = self.skin.iter().flat_map(|skin| {
            skin.joints.iter().map(|&(node, inverse_bind)| {
                (DAffine3::from_translation(-skin.origin) * world(node) * inverse_bind).as_affine3a()
            })
        });
        Shape { morph_weights: morph_weights.to_vec(), joints: joints.collect() }
    }

    /// Gives mesh `id` this shape, unless it has it. A shape that overflows is left out.
    pub(super) fn update(&self, meshes: &mut Pool<Mesh>, id: Id<Mesh>, shape: Shape) {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(present) = meshes.shared(id) else { return };
        if latest()
            .as_ref()
            .is_some_and(|(last, mesh)| *last == shape && mesh.as_ptr() == Arc::as_ptr(present))
        {
            return;
        }
        let Ok(mesh) = self.deform(&shape) else { return };
        if mesh != **present {
            meshes.replace(id, mesh);
        }
        *latest() = meshes.shared(id).map(|mesh| (shape, Arc::downgrade(mesh)));
    }

    pub(super) fn deform(&self, shape: &Shape) -> Result<Mesh, SceneError> {
        let rest = &self.rest;
        let mut positions = self.morphed(rest.positions(), shape, |target| &target.positions);
        let mut normals = self.morphed(rest.normals(), shape, |target| &target.normals);
        let mut tangents = self.morphed(rest.tangents(), shape, |target| &target.tangents);
        if let Some(skin) = self.skin.as_ref().filter(|skin| !skin.influences.is_empty()) {
            let vertices = skin.influences.par_chunks(skin.influences.len() / positions.len());
            let blends: Vec<_> = vertices.with_min_len(4096).map(|v| blend(v, &shape.joints)).collect();
            positions.iter_mut().zip(&blends).for_each(|(p, blend)| *p = blend.transform_point3(*p));
            normals.iter_mut().zip(&blends).for_each(|(n, blend)| *n = normal_matrix(blend.matrix3) * *n);
            for (t, Affine3A { matrix3, .. }) in tangents.iter_mut().zip(&blends) {
                *t = (*matrix3 * t.truncate()).extend(t.w * matrix3.determinant().signum());
            }
        }
        let mut mesh = rest.deformed(positions)?;
        if !normals.is_empty() {
            mesh = mesh.with_normals(normals)?;
        }
        if !tangents.is_empty() {
            mesh = mesh.with_tangents(tangents)?;
        }
        for set in [UvSet::First, UvSet::Second] {
            if !rest.uvs(set).is_empty() {
                let uvs = self.morphed(rest.uvs(set), shape, |target| &target.uvs[set as usize]);
                mesh = mesh.with_uvs(set, uvs)?;
            }
        }
        let mut colors = self.morphed(rest.colors(), shape, |target| &target.colors);
        colors.iter_mut().for_each(|color| *color = color.clamp(Vec4::ZERO, Vec4::ONE));
        if colors.is_empty() { Ok(mesh) } else { mesh.with_colors(colors) }
    }

    /// One attribute, with each target's `offsets` to it weighed in.
    fn morphed<T: Copy + AddAssign + Mul<f32, Output = T>>(
        &self,
        rest: &[T],
        shape: &Shape,
        offsets: impl Fn(&MorphTarget) -> &Vec<T>,
    ) -> Vec<T> {
        let mut values = rest.to_vec();
        for (target, &weight) in self.targets.iter().zip(&shape.morph_weights).filter(|(_, w)| **w != 0.0) {
            values.iter_mut().zip(offsets(target)).for_each(|(value, offset)| *value += *offset * weight);
        }
        values
    }
}

/// The weighted mean of the joints. Quantized weights rarely sum to exactly 1.
fn blend(influences: &[Influence], joints: &[Affine3A]) -> Affine3A {
    let (mut matrix3, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
    for influence in influences.iter().filter(|influence| influence.weight > 0.0) {
        let joint = joints[influence.joint as usize];
        matrix3 += joint.matrix3 * influence.weight;
        translation += joint.translation * influence.weight;
        total += influence.weight;
    }
    if total > 0.0 {
        Affine3A { matrix3: matrix3 / total, translation: translation / total }
    } else {
        joints[0]
    }
}

/// The inverse transpose up to a positive factor, defined even where a joint is scaled flat.
fn normal_matrix(m: Mat3A) -> Mat3A {
    let cofactors =
        Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
    cofactors * m.determinant().signum()
}
