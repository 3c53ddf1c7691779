//! Culling of whole copies that lie on the far side of a solid, such as the pebbles of a sculpture.

/// The sine of the angle, 30°, by which a copy must face away before it is skipped.
///
/// A copy that stands `h` above a surface curved with radius `r` shows past the horizon up to an
/// angle whose cosine is r / (r + h). At 30° that is safe for h < 0.15 r, and on tighter curves the
/// copies that are drawn stand as high, and cover nearly all of the rest.
pub(crate) const FACING_MARGIN: f32 = 0.5;

/// Whether the camera can skip a copy whose [`facing`](super::Object::facing) is `normal`. Both
/// vectors have unit length.
#[cfg(test)]
pub(crate) fn faces_away(normal: glam::Vec3, to_eye: glam::Vec3) -> bool {
    normal.dot(to_eye) < -FACING_MARGIN
}
