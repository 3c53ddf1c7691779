//! Bevy and voxcone use different versions of glam.

use bevy::prelude::*;
use voxcone::glam;

pub fn vector(vector: Vec3) -> glam::Vec3 {
    vector.to_array().into()
}

pub fn size(size: UVec2) -> glam::UVec2 {
    size.to_array().into()
}

pub fn color(color: impl Into<LinearRgba>) -> glam::Vec3 {
    color.into().to_f32_array_no_alpha().into()
}

pub fn matrix(matrix: Mat4) -> glam::Mat4 {
    glam::Mat4::from_cols_array(&matrix.to_cols_array())
}

pub fn transform(transform: &GlobalTransform) -> glam::DAffine3 {
    glam::DAffine3::from_cols_array(&transform.affine().to_cols_array().map(f64::from))
}
