//! Normals for smoothing groups, which run on across groups and materials.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::contents::{Contents, Corner};

#[derive(Default)]
pub struct Smoothing {
    /// For each position, the one that stands for it. Some writers repeat a position for each face,
    /// so equal ones that faces of the same name bring in are joined.
    welded: Vec<Option<u32>>,
    /// By welded position and group: the faces' area vectors, then their areas.
    sums: FxHashMap<(u32, u32), (Vec3, f32)>,
}

impl Smoothing {
    pub fn new(contents: &Contents, positions: &[Vec3]) -> Self {
        let mut smoothing = Self::default();
        let (mut names, mut firsts) = (FxHashMap::default(), FxHashMap::default());
        for (number, part) in contents.parts.iter().enumerate() {
            let name = *names.entry(&part.name).or_insert(number);
            for face in part.faces.iter().filter(|face| face.smoothing != 0) {
                smoothing.welded.resize(positions.len(), None);
                let corners = &contents.corners[face.corners.clone()];
                let place = |corner: &Corner| positions[corner.position as usize];
                let offset = |corner: &Corner| place(corner) - place(&corners[0]);
                let area: Vec3 =
                    corners.windows(2).map(|edge| offset(&edge[0]).cross(offset(&edge[1]))).sum();
                for corner in corners.iter().filter(|_| area.is_finite()) {
                    let welded = *smoothing.welded[corner.position as usize].get_or_insert_with(|| {
                        let bits = (place(corner) + 0.0).to_array().map(f32::to_bits);
                        *firsts.entry((name, bits)).or_insert(corner.position)
                    });
                    let sum = smoothing.sums.entry((welded, face.smoothing)).or_default();
                    *sum = (sum.0 + area, sum.1 + area.length());
                }
            }
        }
        smoothing
    }

    /// The mean normal of the group's faces around a position, weighted by area. It is zero where
    /// they cancel to within rounding, as when each is written again for its back.
    pub fn normal(&self, position: u32, group: u32) -> Vec3 {
        let sum = self.welded[position as usize].and_then(|welded| self.sums.get(&(welded, group)));
        sum.filter(|(sum, area)| sum.length() > 1e-4 * area).map_or(Vec3::ZERO, |(sum, _)| sum.normalize())
    }
}
