//! The point of the world that each texel stands for.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{
    error::BakeError,
    geometry::area_vector,
    layout::{Layout, Part, Rect},
    obstacles::Obstacles,
    raster::{BILINEAR_REACH, Flat, middle_of},
};
use crate::{gi::Sensor, scene::world};

/// A texel is traced if its middle is this near to a triangle, so that the two may overlap. Those around are filled in.
const REACH: f32 = 0.71;
/// Its point stays this many texels inside its triangle, and so clear of a wall that stands on the edge…
const MARGIN: f32 = 0.2;
/// …and this many above it, which clears a second face in the same plane.
const LIFT: f64 = 0.004;
/// A slot is a texel of any map, traced or not. Each takes 16 bytes.
const MOST_SLOTS: u64 = 1 << 28;

#[derive(Clone, Copy)]
pub struct Texel {
    pub position: DVec3,
    /// The shading normal, and the face's.
    pub normal: Vec3,
    pub face: Vec3,
    /// Its side in the world.
    pub size: f32,
    /// Its index among the texels of all the maps, one map after another.
    pub slot: u32,
    /// Its index among the triangles of all the patches.
    triangle: u32,
}

impl Texel {
    pub fn sensor(&self) -> Sensor {
        Sensor { position: self.position, direction: self.normal }
    }
}

/// One copy of a part.
pub struct Patch<'a> {
    pub part: &'a Part,
    pub rect: Rect,
    transform: DAffine3,
    for_normals: DMat3,
    map_size: Vec2,
    first_triangle: u32,
}

impl Patch<'_> {
    pub fn flat(&self, triangle: usize) -> Flat {
        let place = |vertex: u32| {
            (self.part.uvs[vertex as usize] * self.rect.scale + self.rect.offset) * self.map_size
        };
        Flat(self.part.mesh.triangles()[triangle].map(place))
    }

    /// In the world.
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        world::corners(&self.part.mesh, triangle).map(|corner| self.transform.transform_point3(corner))
    }

    /// The shading normal, on the front whatever the mesh says, and the face's.
    pub fn normals(&self, triangle: usize, weights: Vec3) -> [Vec3; 2] {
        let (mesh, face) =
            (&self.part.mesh, area_vector(self.corners(triangle), &self.transform).normalize_or(DVec3::Y));
        let own = mesh.triangles()[triangle]
            .map(|vertex| mesh.normals().get(vertex as usize).copied().unwrap_or_default());
        let normal = (self.for_normals
            * (own[0] * weights.x + own[1] * weights.y + own[2] * weights.z).as_dvec3())
        .normalize_or(face);
        [normal * normal.dot(face).signum(), face].map(|normal| normal.as_vec3())
    }

    fn texel(&self, triangle: usize, point: Vec2, slot: u32) -> Texel {
        let (flat, [a, b, c]) = (self.flat(triangle), self.corners(triangle));
        let weights = flat.nearest_within(point, MARGIN);
        let size = (area_vector([a, b, c], &self.transform).length() / f64::from(flat.area().abs())).sqrt();
        let [normal, face] = self.normals(triangle, weights);
        let position = a
            + (b - a) * f64::from(weights.y)
            + (c - a) * f64::from(weights.z)
            + face.as_dvec3() * (LIFT * size);
        Texel {
            position,
            normal,
            face,
            size: size as f32,
            slot,
            triangle: self.first_triangle + triangle as u32,
        }
    }
}

pub struct Texels<'a> {
    /// Of each map.
    pub size: UVec2,
    pub maps: usize,
    pub patches: Vec<Patch<'a>>,
    /// Those that are traced.
    pub list: Vec<Texel>,
    /// For each slot, a place in the list plus 1, or 0.
    slots: Vec<u32>,
}

impl<'a> Texels<'a> {
    pub fn new(layout: &'a Layout, obstacles: &Obstacles) -> Result<Self, BakeError> {
        let (size, mut patches, mut triangles) = (layout.size, Vec::new(), 0u64);
        for part in &layout.parts {
            for (&rect, &instance) in part.rects.iter().zip(&obstacles.groups[part.group].instances) {
                let transform = *obstacles.transform(instance);
                let for_normals = transform.matrix3.inverse().transpose();
                patches.push(Patch {
                    part,
                    rect,
                    transform,
                    for_normals,
                    map_size: size.as_vec2(),
                    first_triangle: triangles as u32,
                });
                triangles += part.mesh.triangles().len() as u64;
            }
        }
        let area = size.element_product() as usize;
        if triangles.max(area as u64 * layout.maps as u64) > MOST_SLOTS {
            return Err(BakeError::TooLarge(format!(
                "{} lightmaps for {triangles} triangles are too many: texels and triangles may each number {MOST_SLOTS}",
                layout.maps
            )));
        }
        // Each slot goes to its nearest triangle.
        let owners = Vec::from_iter((0..area * layout.maps).map(|_| AtomicU64::new(u64::MAX)));
        patches.par_iter().for_each(|patch| {
            let reach = if patch.part.has_own_uvs { BILINEAR_REACH } else { REACH };
            (0..patch.part.mesh.triangles().len()).into_par_iter().for_each(|triangle| {
                patch.flat(triangle).each_texel(size, reach, |index, distance| {
                    let claim = u64::from(distance.to_bits()) << 32
                        | u64::from(patch.first_triangle + triangle as u32);
                    owners[patch.rect.map * area + index].fetch_min(claim, Relaxed);
                })
            })
        });
        let mut texels =
            Self { size, maps: layout.maps, patches, list: Vec::new(), slots: vec![0; owners.len()] };
        let claims = owners
            .into_par_iter()
            .map(AtomicU64::into_inner)
            .enumerate()
            .filter(|&(_, claim)| claim != u64::MAX);
        let list = claims.map(|(slot, claim)| texels.at(claim as u32, slot as u32, Vec2::ZERO));
        texels.list = list.filter(|texel| texel.position.is_finite() && texel.size.is_normal()).collect();
        (1..).zip(&texels.list).for_each(|(place, texel)| texels.slots[texel.slot as usize] = place);
        Ok(texels)
    }

    fn at(&self, triangle: u32, slot: u32, shift: Vec2) -> Texel {
        let patch = &self.patches[self.patches.partition_point(|patch| patch.first_triangle <= triangle) - 1];
        let middle = middle_of(slot as usize % self.area(), self.size);
        patch.texel((triangle - patch.first_triangle) as usize, middle + shift, slot)
    }

    /// Another point of a texel, so many texels from its middle.
    pub fn shifted(&self, texel: &Texel, shift: Vec2) -> Texel {
        self.at(texel.triangle, texel.slot, shift)
    }

    /// The slots of one map.
    pub fn area(&self) -> usize {
        self.size.element_product() as usize
    }

    /// The place in the list of a slot's texel.
    pub fn in_slot(&self, slot: usize) -> Option<usize> {
        (*self.slots.get(slot)? as usize).checked_sub(1)
    }
}
