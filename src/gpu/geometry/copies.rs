//! Where an object's copies stand, in batches that are culled and uploaded together.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine3, Mat4, Vec3, Vec4};

use super::{frustum::Extent, shape::Shape};
use crate::{
    gpu::resources,
    scene::{Bounds, FACING_MARGIN, Object},
};

pub const BATCH_COPIES: usize = u64::BITS as usize;
/// Copies in one buffer. Adding a copy replaces the last buffer only.
const BLOCK_COPIES: usize = 64 * BATCH_COPIES;

/// `MeshCopy` in WGSL.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Placement {
    /// The rows of the transform to grid space.
    rows: [[f32; 4]; 3],
    /// `Object::facing` or zero, then the transform's handedness.
    facing: [i8; 4],
    stream_bits: u32,
}

pub struct Batch {
    pub count: u32,
    pub extent: Extent,
    /// A bit for each copy whose transform turns it inside out.
    pub mirrored: u64,
    /// The mean of the copies' `facing`, and the farthest that one lies from it.
    facing: (Vec3, f32),
    /// Kept only for meshes whose chunks are culled one by one.
    pub transforms: Vec<Affine3A>,
}

impl Batch {
    /// Places the copies, and appends them to `placements`.
    fn new(
        object: &Object,
        copies: Range<usize>,
        shape: &Shape,
        grid: &DAffine3,
        placements: &mut Vec<Placement>,
    ) -> Self {
        let facing = |copy: usize| object.facing.get(copy).copied().unwrap_or_default();
        let mean = copies.clone().map(facing).sum::<Vec3>() / copies.len() as f32;
        let spread = copies.clone().map(|copy| facing(copy).distance(mean)).fold(0.0, f32::max);
        let (mut extent, mut mirrored, mut transforms) = (Extent::EMPTY, 0, Vec::new());
        for (bit, copy) in copies.clone().enumerate() {
            let exact = *grid * object.transforms[copy] * DAffine3::from_translation(shape.origin);
            let mut transform =
                Affine3A::from_mat3_translation(exact.matrix3.as_mat3(), exact.translation.as_vec3());
            if transform.is_finite() {
                extent = extent.union(shape.extent.transformed(&transform));
            } else {
                transform = Affine3A::ZERO;
            }
            let handedness = if exact.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
            mirrored |= u64::from(handedness < 0.0) << bit;
            transforms.extend((!shape.is_one_chunk()).then_some(transform));
            placements.push(Placement {
                rows: [0, 1, 2].map(|row| Mat4::from(transform).row(row).to_array()),
                facing: (facing(copy).extend(handedness) * 127.0).round().to_array().map(|value| value as i8),
                stream_bits: shape.stream_bits,
            });
        }
        Self { count: copies.len() as u32, extent, mirrored, facing: (mean, spread), transforms }
    }

    /// Whether every copy is on the far side of its solid.
    pub fn faces_away(&self, eye: Vec4) -> bool {
        let (mean, spread) = self.facing;
        let to_eye = eye.truncate() - Vec3::from(self.extent.center()) * eye.w;
        // Twice the box's radius over the distance bounds how far the unit view vector can differ.
        let parallax = 2.0 * self.extent.reach().length() * eye.w;
        (mean.dot(to_eye) + parallax) / to_eye.length() + spread < -FACING_MARGIN
    }
}

pub struct Block {
    pub buffer: wgpu::Buffer,
    pub batches: Vec<Batch>,
}

#[derive(Default)]
pub struct Copies {
    pub blocks: Vec<Block>,
}

impl Copies {
    /// Writes the batches in which `object` differs from the one `uploaded`, or all of them.
    pub fn update(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        object: &Object,
        uploaded: Option<&Object>,
        shape: &Shape,
        grid_from_world: &DAffine3,
    ) {
        let mut old_blocks = std::mem::take(&mut self.blocks).into_iter();
        for copies in runs(0..object.transforms.len(), BLOCK_COPIES) {
            let bytes = (copies.len() * size_of::<Placement>()) as u64;
            let Block { buffer, batches } =
                old_blocks.next().filter(|old| old.buffer.size() == bytes).unwrap_or_else(|| Block {
                    buffer: resources::buffer(device, "copies", bytes, wgpu::BufferUsages::VERTEX),
                    batches: Vec::new(),
                });
            let (mut old_batches, mut pending) = (batches.into_iter(), Vec::new());
            let flush = |pending: &mut Vec<Placement>, end: usize| {
                if !pending.is_empty() {
                    let offset = (end - copies.start - pending.len()) * size_of::<Placement>();
                    queue.write_buffer(&buffer, offset as u64, bytemuck::cast_slice(pending));
                    pending.clear();
                }
            };
            let batches = runs(copies.clone(), BATCH_COPIES).map(|batch| match old_batches.next() {
                Some(old)
                    if uploaded.is_some_and(|uploaded| places_alike(object, uploaded, batch.clone())) =>
                {
                    flush(&mut pending, batch.start);
                    old
                }
                _ => Batch::new(object, batch, shape, grid_from_world, &mut pending),
            });
            let batches = batches.collect();
            flush(&mut pending, copies.end);
            self.blocks.push(Block { buffer, batches });
        }
    }

    pub fn bounds(&self) -> Bounds {
        let batches = self.blocks.iter().flat_map(|block| &block.batches);
        batches.map(|batch| batch.extent).fold(Extent::EMPTY, Extent::union).into()
    }

    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        self.blocks.iter().map(|block| block.buffer.size()).sum()
    }

    pub fn bytes_for(object: &Object) -> u64 {
        (object.transforms.len() * size_of::<Placement>()) as u64
    }
}

fn runs(all: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(length).map(move |start| start..all.end.min(start + length))
}

fn places_alike(a: &Object, b: &Object, copies: Range<usize>) -> bool {
    a.transforms.get(copies.clone()) == b.transforms.get(copies.clone())
        && a.facing.get(copies.clone()) == b.facing.get(copies)
}
