//! Cuts a region's triangles into one fragment a leaf.

use std::ops::Range;

use glam::{DVec3, UVec3, Vec3A};

use super::{
    index::SceneIndex,
    paint::{Look, Paint},
    place::Place,
};
use crate::math::{clip::Clipper, morton};

/// Square leaves below which a fragment is only rounding.
const LEAST_AREA: f32 = 1e-12;

/// The part of one triangle in one leaf.
pub struct Fragment {
    /// Of unit length, on the triangle's front.
    pub normal: Vec3A,
    pub centroid: Vec3A,
    pub look: Look,
    pub leaf: UVec3,
    pub area: f32,
    pub corners: Range<u32>,
}

/// A region's fragments.
#[derive(Default)]
pub struct Fragments {
    /// In the Morton order of their leaves.
    pub corners: Vec<Vec3A>,
    list: Vec<Fragment>,
    unsorted_corners: Vec<Vec3A>,
    /// A leaf's code above a fragment's place in `list`.
    order: Vec<u64>,
}

impl Fragments {
    pub fn corners_of(&self, fragment: &Fragment) -> &[Vec3A] {
        &self.corners[fragment.corners.start as usize..fragment.corners.end as usize]
    }

    /// Each leaf's Morton code, in order, with its fragments.
    pub fn by_leaf(&self) -> impl Iterator<Item = (u32, impl Iterator<Item = &Fragment>)> {
        let leaves = self.order.chunk_by(|a, b| a >> 32 == b >> 32);
        leaves.map(|keys| ((keys[0] >> 32) as u32, keys.iter().map(|&key| &self.list[key as u32 as usize])))
    }

    pub fn count(&self) -> u32 {
        self.list.len() as u32
    }

    pub fn cut(&mut self, index: &SceneIndex, place: &Place) {
        self.list.clear();
        self.unsorted_corners.clear();
        self.order.clear();
        let mut clipper = Clipper::default();
        for instance in index.instances(place.bounds) {
            let handedness = instance.lattice_from_mesh.matrix3.determinant().signum();
            let mut paint = None;
            instance.any_triangle(place.bounds, |vertices, [a, b, c]| {
                if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                    let (normal, corners) =
                        ((normal * handedness).as_vec3a(), [a, b, c].map(|p| place.to_own(p)));
                    let paint = paint.get_or_insert_with(|| Paint::new(&index.scene, instance.drawable));
                    paint.enter(vertices.map(|vertex| vertex as usize), &corners);
                    clipper.for_each_cell(&corners, place.size(), |leaf, piece| {
                        self.push(leaf, piece, normal, paint)
                    });
                }
                false
            });
        }

        self.order.sort_unstable();
        self.corners.clear();
        for &key in &self.order {
            let range = &mut self.list[key as u32 as usize].corners;
            let start = self.corners.len() as u32;
            self.corners.extend_from_slice(&self.unsorted_corners[range.start as usize..range.end as usize]);
            *range = start..self.corners.len() as u32;
        }
    }

    fn push(&mut self, leaf: UVec3, piece: &[DVec3], normal: Vec3A, paint: &Paint) {
        let start = self.unsorted_corners.len();
        let (first, mut previous) = (piece[0].as_vec3a(), piece[1].as_vec3a());
        self.unsorted_corners.extend([first, previous]);
        let (mut twice_area, mut moment) = (0.0, Vec3A::ZERO);
        for corner in piece[2..].iter().map(|corner| corner.as_vec3a()) {
            let part = (previous - first).cross(corner - first).dot(normal).abs();
            twice_area += part;
            moment += (first + previous + corner) * part;
            self.unsorted_corners.push(corner);
            previous = corner;
        }
        // No plane cuts more than √2 from a leaf: more than that, or NaN, comes of an overflow.
        let area = twice_area * 0.5;
        if (LEAST_AREA..2.0).contains(&area) {
            let centroid = moment / (3.0 * twice_area);
            let look = paint.look(&self.unsorted_corners[start..], centroid, area);
            if look.opacity > 0.0 {
                let corners = start as u32..self.unsorted_corners.len() as u32;
                self.order.push(u64::from(morton::encode(leaf)) << 32 | self.list.len() as u64);
                return self.list.push(Fragment { normal, centroid, look, leaf, area, corners });
            }
        }
        self.unsorted_corners.truncate(start);
    }
}
