//! A hashed grid of numbered points.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::slots::entry;

/// Queries find points in an order that depends on history; callers that care must sort.
#[derive(Clone)]
pub struct Grid {
    cell_size: f32,
    cells: FxHashMap<IVec3, SmallVec<[u32; 6]>>,
    points: Vec<Option<Vec3>>,
}

impl Grid {
    /// A grid in which a query of radius `reach` looks at eight cells.
    pub fn new(reach: f32) -> Self {
        Self { cell_size: 2.0 * reach, cells: FxHashMap::default(), points: Vec::new() }
    }

    fn cell(&self, point: Vec3) -> IVec3 {
        // Truncation is much cheaper than `floor`, and only needs correcting below zero.
        let scaled = point / self.cell_size;
        scaled.as_ivec3().saturating_sub(IVec3::from(scaled.cmplt(Vec3::ZERO)))
    }

    pub fn point(&self, id: u32) -> Option<Vec3> {
        *self.points.get(id as usize)?
    }

    /// Adds, moves or removes a point.
    pub fn put(&mut self, id: u32, point: Option<Vec3>) {
        let old = std::mem::replace(entry(&mut self.points, id), point);
        let (from, to) = (old.map(|p| self.cell(p)), point.map(|p| self.cell(p)));
        if from == to {
            return;
        }
        if let Some(from) = from
            && let Some(members) = self.cells.get_mut(&from)
        {
            members.retain(|member| *member != id);
            if members.is_empty() {
                self.cells.remove(&from);
            }
        }
        if let Some(to) = to {
            self.cells.entry(to).or_default().push(id);
        }
    }

    /// Whether `accept` holds for any point nearer to `center` than `radius`.
    pub fn any_within(&self, center: Vec3, radius: f32, mut accept: impl FnMut(u32) -> bool) -> bool {
        let mut search = |members: &SmallVec<[u32; 6]>| {
            members.iter().any(|&id| {
                self.point(id).is_some_and(|p| p.distance_squared(center) < radius * radius) && accept(id)
            })
        };
        let (low, high) = (self.cell(center - radius), self.cell(center + radius));
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.cells.len() as f32 {
            return self.cells.values().any(search);
        }
        (low.z..=high.z).any(|z| {
            (low.y..=high.y).any(|y| {
                (low.x..=high.x).any(|x| self.cells.get(&IVec3::new(x, y, z)).is_some_and(&mut search))
            })
        })
    }

    /// The points nearer to `center` than `radius`, in order.
    pub fn within(&self, center: Vec3, radius: f32) -> Vec<u32> {
        let mut found = Vec::new();
        self.any_within(center, radius, |id| {
            found.push(id);
            false
        });
        found.sort_unstable();
        found
    }

    /// At least the points within `radius` of a line, whose `direction` has unit length.
    pub fn near_line(&self, origin: Vec3, direction: Vec3, radius: f32) -> impl Iterator<Item = u32> {
        let reach = radius + self.cell_size * 3f32.sqrt() / 2.0;
        let is_near = move |cell: IVec3| {
            ((cell.as_vec3() + 0.5) * self.cell_size - origin).cross(direction).length() <= reach
        };
        self.cells.iter().filter(move |(cell, _)| is_near(**cell)).flat_map(|(_, ids)| ids.iter().copied())
    }
}
