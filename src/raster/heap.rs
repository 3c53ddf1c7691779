//! The array that holds all vertices, triangles and instances. On the GPU it is a texture, since a storage
//! binding may end at 128 MiB. `shaders/raster/heap.wgsl` gives the layout of its records.

use std::ops::Range;

use glam::UVec3;

use crate::{
    gpu::tiled_side,
    octree::{Allocator, Store},
};

pub type Texel = [u32; 4];

/// Texels in a row, and rows in a layer.
pub const HEAP_SIDE: u32 = 2048;
/// The texel that has the address at which rays start, or 0 if none can be cast.
pub const RAY_ROOT: u32 = 1;

#[derive(Debug)]
pub struct Heap {
    allocator: Allocator,
    pub texels: Store<Texel>,
}

impl Default for Heap {
    fn default() -> Self {
        let mut heap = Self { allocator: Allocator::default(), texels: Store::default() };
        // Address 0 stands for none, and the next is `RAY_ROOT`.
        heap.add(&[[0; 4]; 2]);
        heap
    }
}

impl Heap {
    pub fn add(&mut self, texels: &[Texel]) -> Range<u32> {
        let range = self.allocate(texels.len());
        self.write(range.start, texels);
        range
    }

    pub fn allocate(&mut self, texels: usize) -> Range<u32> {
        self.allocator.allocate(texels)
    }

    pub fn write(&mut self, address: u32, texels: &[Texel]) {
        self.texels.edit(address..address + texels.len() as u32).copy_from_slice(texels);
    }

    pub fn read<T: bytemuck::Pod>(&self, address: u32) -> T {
        let texels = &self.texels.items()[address as usize..][..size_of::<T>() / size_of::<Texel>()];
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(texels))
    }

    pub fn release(&mut self, range: Range<u32>) {
        self.allocator.release(range);
    }

    /// Where the last record in use ends.
    pub fn end(&self) -> u64 {
        self.allocator.end().into()
    }
}

/// The size of a texture that holds this many texels.
pub fn texture_size(texels: u64) -> UVec3 {
    let rows = texels.div_ceil(HEAP_SIDE.into()).max(1) as u32;
    UVec3::new(HEAP_SIDE, tiled_side(rows.min(HEAP_SIDE)), rows.div_ceil(HEAP_SIDE))
}
