//! The library's values as ours.

use glam::{DAffine3, DQuat, DVec3};
use ufbx::ErrorType;

use crate::io::{Cause, error::invalid};

pub fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

pub fn quaternion(q: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(q.x, q.y, q.z, q.w)
}

pub fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// The element's place in the scene's list of its kind.
pub fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

/// A property's value. One number fills only x.
pub fn property(element: &ufbx::Element, name: &str) -> Option<DVec3> {
    ufbx::find_prop(&element.props, name).map(value_of)
}

pub fn value_of(property: &ufbx::Prop) -> DVec3 {
    DVec3::new(property.value_vec4.x, property.value_vec4.y, property.value_vec4.z)
}

/// Whether Blender 2.8 or later wrote the file. Its exporter's version passed 4.12 with that release.
pub fn is_from_blender(scene: &ufbx::Scene) -> bool {
    scene.metadata.exporter == ufbx::Exporter::BlenderBinary && scene.metadata.exporter_version >= 4_012_000
}

pub fn fault(error: ufbx::Error) -> Cause {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Cause::TooLarge("the file unpacks to more than the limit for decoded geometry".into())
        }
        ErrorType::UnsupportedVersion => Cause::Unsupported("this version of FBX is not supported".into()),
        _ => invalid!("the file is cut short, damaged or not FBX ({})", error.description),
    }
}
