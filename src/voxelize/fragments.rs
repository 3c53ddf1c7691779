//! Cuts a region's triangles into one fragment a leaf.

use std::ops::Range;

use glam::{DVec3, UVec3, Vec3A};

use super::{
    index::{CopyId, Instance, SceneIndex, widened},
    paint::{Look, Paint},
    place::Place,
};
use crate::math::{Bounds, clip::Clipper, morton};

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
    corners: Range<u32>,
    /// Its copy's place among those of the region.
    rank: u32,
}

/// A region's fragments.
#[derive(Default)]
pub struct Fragments {
    corners: Vec<Vec3A>,
    list: Vec<Fragment>,
    /// The copies that reach into the region, in the scene's order.
    copies: Vec<CopyId>,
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

    pub fn copy_of(&self, fragment: &Fragment) -> CopyId {
        self.copies[fragment.rank as usize]
    }

    /// The Morton code of each fragment's leaf, in any order.
    pub fn codes(&self) -> impl Iterator<Item = u32> {
        self.order.iter().map(|key| (key >> 32) as u32)
    }

    /// Starts a region, and gives its copies with their ranks.
    pub fn begin<'a>(&mut self, index: &'a SceneIndex, place: &Place) -> Vec<(u32, Instance<'a>)> {
        let instances: Vec<_> = (0..).zip(index.instances(place.bounds)).collect();
        self.list.clear();
        self.corners.clear();
        self.order.clear();
        self.copies = instances.iter().map(|(_, instance)| instance.id).collect();
        instances
    }

    /// Cuts all that the copies have in the region.
    pub fn cut_whole(&mut self, index: &SceneIndex, place: &Place, instances: &[(u32, Instance)]) {
        self.cut(index, place, instances, None, |_| true);
    }

    /// Cuts the triangles whose boxes of lattice space are `near`, and keeps what lies in `wanted` leaves.
    pub fn cut(
        &mut self,
        index: &SceneIndex,
        place: &Place,
        instances: &[(u32, Instance)],
        near: Option<&dyn Fn(Bounds) -> bool>,
        wanted: impl Fn(UVec3) -> bool,
    ) {
        let mut clipper = Clipper::default();
        for &(rank, instance) in instances {
            let handedness = instance.lattice_from_mesh.matrix3.determinant().signum();
            let mut paint = None;
            instance.any_triangle(widened(place.bounds), near, |vertices, [a, b, c]| {
                if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                    let (normal, corners) =
                        ((normal * handedness).as_vec3a(), [a, b, c].map(|p| place.to_own(p)));
                    let paint = paint.get_or_insert_with(|| Paint::new(&index.scene, instance.drawable));
                    paint.enter(vertices.map(|vertex| vertex as usize), &corners);
                    clipper.for_each_cell(&corners, place.size(), |leaf, piece| {
                        if wanted(leaf) {
                            self.push(leaf, piece, normal, paint, rank)
                        }
                    });
                }
                false
            });
        }
    }

    /// Puts the leaves in order, and each one's fragments in that of their copies, however those were cut.
    pub fn sort(&mut self) {
        self.order.sort_unstable();
        if !self.list.is_sorted_by_key(|fragment| fragment.rank) {
            let leaves = self.order.chunk_by_mut(|a, b| a >> 32 == b >> 32);
            leaves.for_each(|keys| keys.sort_by_key(|&key| self.list[key as u32 as usize].rank));
        }
    }

    fn push(&mut self, leaf: UVec3, piece: &[DVec3], normal: Vec3A, paint: &Paint, rank: u32) {
        let start = self.corners.len();
        let (first, mut previous) = (piece[0].as_vec3a(), piece[1].as_vec3a());
        self.corners.extend([first, previous]);
        let (mut twice_area, mut moment) = (0.0, Vec3A::ZERO);
        for corner in piece[2..].iter().map(|corner| corner.as_vec3a()) {
            let part = (previous - first).cross(corner - first).dot(normal).abs();
            twice_area += part;
            moment += (first + previous + corner) * part;
            self.corners.push(corner);
            previous = corner;
        }
        // No plane cuts more than √2 from a leaf: more than that, or NaN, comes of an overflow.
        let area = twice_area * 0.5;
        if (LEAST_AREA..2.0).contains(&area) {
            let centroid = moment / (3.0 * twice_area);
            let look = paint.look(&self.corners[start..], centroid, area);
            if look.opacity > 0.0 {
                let corners = start as u32..self.corners.len() as u32;
                self.order.push(u64::from(morton::encode(leaf)) << 32 | self.list.len() as u64);
                return self.list.push(Fragment { normal, centroid, look, leaf, area, corners, rank });
            }
        }
        self.corners.truncate(start);
    }
}
