//! Makes one mesh's vertices from another's.

use std::ops::{Add, Mul};

/// A position, a normal, or any other vector that a vertex has.
pub trait Attribute: Copy + Add<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Attribute for T {}

/// A rule that makes each attribute of the new vertices from that attribute's old `values`.
pub trait Vertices {
    fn make<T: Attribute>(&self, values: &[T]) -> Vec<T>;
}

/// Each new vertex is a copy of the old one at this index.
impl Vertices for Vec<u32> {
    fn make<T: Attribute>(&self, values: &[T]) -> Vec<T> {
        self.iter().map(|&vertex| values[vertex as usize]).collect()
    }
}

/// Numbers the vertices in use from 0, and returns their old numbers.
pub fn renumber(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
    used
}
