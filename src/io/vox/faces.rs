//! The faces of a model that can be seen, merged greedily into rectangles of one colour.

use dot_vox::Voxel;
use glam::Vec3;

/// A voxel's coordinates are bytes.
const SIDE: usize = 256;

/// Anticlockwise seen from outside.
pub struct Rectangle {
    pub corners: [Vec3; 4],
    pub color: u8,
}

/// Scratch space that each model leaves empty for the next, so that the work grows with its voxels and not their box.
pub struct Mesher {
    /// A colour index plus 1, or 0 for nothing.
    grid: Vec<u8>,
    /// The same, for the faces of one slice that are not yet in a rectangle.
    slice: Vec<[u8; SIDE]>,
}

impl Mesher {
    pub fn new() -> Self {
        Self { grid: vec![0; SIDE.pow(3)], slice: vec![[0; SIDE]; SIDE] }
    }

    /// A face is hidden by any neighbour, except that a solid is seen through a clear one.
    pub fn rectangles(&mut self, voxels: &[Voxel], is_clear: impl Fn(u8) -> bool) -> Vec<Rectangle> {
        let cell = |[x, y, z]: [u8; 3]| (usize::from(z) * SIDE + usize::from(y)) * SIDE + usize::from(x);
        let places = || voxels.iter().map(|voxel| [voxel.x, voxel.y, voxel.z]);
        places().zip(voxels).for_each(|(place, voxel)| self.grid[cell(place)] = voxel.i + 1);
        let mut rectangles = Vec::new();
        for (axis, step) in [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)] {
            let exposed = places().filter_map(|place| {
                let neighbor = place[axis].checked_add_signed(step).map_or(0, |along| {
                    let mut next = place;
                    next[axis] = along;
                    self.grid[cell(next)]
                });
                let own = self.grid[cell(place)];
                let is_seen = neighbor == 0 || (is_clear(neighbor - 1) && !is_clear(own - 1));
                is_seen.then_some([place[axis], place[(axis + 2) % 3], place[(axis + 1) % 3], own])
            });
            let mut faces: Vec<[u8; 4]> = exposed.collect();
            faces.sort_unstable_by_key(|&face| u32::from_be_bytes(face));
            for slice in faces.chunk_by(|a, b| a[0] == b[0]) {
                self.merge(slice, axis, step > 0, &mut rectangles);
            }
        }
        places().for_each(|place| self.grid[cell(place)] = 0);
        rectangles
    }

    /// Each face is its depth, row, column and colour plus 1, and they come in that order.
    fn merge(&mut self, faces: &[[u8; 4]], axis: usize, faces_up: bool, rectangles: &mut Vec<Rectangle>) {
        for &[_, row, column, color] in faces {
            self.slice[usize::from(row)][usize::from(column)] = color;
        }
        for &[depth, row, column, color] in faces {
            let (top, left) = (usize::from(row), usize::from(column));
            let right = left + self.slice[top][left..].iter().take_while(|&&other| other == color).count();
            if right == left {
                continue;
            }
            let rows = self.slice[top..].iter_mut().map(|row| &mut row[left..right]);
            let mut bottom = top;
            for row in rows.take_while(|row| row.iter().all(|&other| other == color)) {
                row.fill(0);
                bottom += 1;
            }
            let mut corners = [(left, top), (right, top), (right, bottom), (left, bottom)].map(|(u, v)| {
                let along = |offset: usize| Vec3::AXES[(axis + offset) % 3];
                along(0) * (f32::from(depth) + f32::from(faces_up))
                    + along(1) * u as f32
                    + along(2) * v as f32
            });
            if !faces_up {
                corners.reverse();
            }
            rectangles.push(Rectangle { corners, color: color - 1 });
        }
    }
}
