//! A view's textures and buffers, all of which follow from its size.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureView};

use crate::gpu::{Groups, resources};

/// A tile's side, in pixels.
pub const TILE: u32 = 8;
/// The side of the blocks that are denoised as one, when the screen is subdivided.
const BLOCK: u32 = 2;
/// The dispatches that the GPU sizes for each lobe: of its pixels, its blocks, and each batch of cones.
pub const LOBE_DISPATCHES: u32 = 2 + 62;
/// A batch has room for a cone from every second pixel, which is more than most pictures trace; but
/// for at least the first number, and for at most the second, whose paths fill most of a buffer.
const BATCH_CONES: [u32; 2] = [1 << 18, 5 << 19];
/// The maps of `shaders/lib/importance.wgsl`, and the bins on each one's side.
pub const IMPORTANCE_CELLS: u32 = 2048;
pub const IMPORTANCE_SIDE: u32 = 8;
/// `Path` and `End` in WGSL.
pub const PATH_BYTES: u64 = 48;
pub const END_BYTES: u64 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lobe {
    Diffuse,
    Glossy,
}

/// One kind of light, from its cones to the denoiser's result.
pub struct Signal {
    pub samples: TextureView,
    /// This frame's and the last, by the frame's parity.
    pub history: [TextureView; 2],
    /// What the history holds, as the denoiser reads it.
    pub noisy: TextureView,
    /// The denoiser goes to and fro between these, which have a texel for each block.
    pub blocks: [TextureView; 2],
    pub result: TextureView,
}

impl Signal {
    /// `samples` is only used within one signal's passes, so all share it.
    fn new(device: &wgpu::Device, size: UVec2, block_side: u32, samples: Option<&TextureView>) -> Self {
        let packed = |label| resources::image(device, label, size, TextureFormat::Rgba32Uint);
        Self {
            samples: samples.cloned().unwrap_or_else(|| packed("samples")),
            history: ["history"; 2].map(packed),
            noisy: packed("noisy"),
            blocks: block_textures(device, size, block_side),
            result: resources::image(device, "light", size, TextureFormat::Rgba32Float),
        }
    }
}

pub struct Targets {
    pub size: UVec2,
    /// Enough to cover the image wherever their grid starts.
    pub tiles: UVec2,
    pub batch_cones: u32,
    pub batches: u32,
    block_side: u32,
    pub guide: [TextureView; 2],
    pub tile_squares: TextureView,
    /// Each lobe's squares.
    pub lists: [TextureView; 2],
    pub tallies: wgpu::Buffer,
    pub dispatches: wgpu::Buffer,
    pub paths: wgpu::Buffer,
    pub ends: wgpu::Buffer,
    pub queues: [wgpu::Buffer; 2],
    pub findings: wgpu::Buffer,
    pub importance: TextureView,
    pub diffuse: Signal,
    pub glossy: Signal,
    /// Made when there are lamps without shadow maps.
    pub lamps: Option<Signal>,
    /// Made when there is glass that bends light.
    pub refracted: Option<Signal>,
    pub occlusion: TextureView,
}

fn block_textures(device: &wgpu::Device, size: UVec2, side: u32) -> [TextureView; 2] {
    [(); 2].map(|()| resources::image(device, "blocks", (size + side - 1) / side, TextureFormat::Rgba32Uint))
}

impl Targets {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, size: UVec2) -> Self {
        let tiles = (size + 2 * (TILE - 1)) / TILE;
        // Each level's list has a quarter of the room of the one below.
        let entries = tiles.element_product() * (64 + 16 + 4 + 1);
        let width = entries.isqrt().next_power_of_two();
        let list = || {
            resources::image(
                device,
                "squares",
                UVec2::new(width, entries.div_ceil(width)),
                TextureFormat::R32Uint,
            )
        };
        let most_cones = tiles.element_product() * TILE * TILE;
        let batch_cones =
            most_cones.div_ceil(2).next_multiple_of(64).clamp(BATCH_CONES[0], BATCH_CONES[1]).min(most_cones);
        let indirect = |label, bytes| {
            resources::buffer(device, label, bytes, BufferUsages::STORAGE | BufferUsages::INDIRECT)
        };
        let queues = [(); 2].map(|()| indirect("queue", 4 * u64::from(4 + batch_cones)));
        queues.iter().for_each(|buffer| queue.write_buffer(buffer, 0, bytemuck::bytes_of(&[0u32, 0, 1, 1])));
        let (diffuse, bins) = (Signal::new(device, size, BLOCK, None), IMPORTANCE_SIDE.pow(2));
        Self {
            size,
            tiles,
            batch_cones,
            batches: most_cones.div_ceil(batch_cones).min(LOBE_DISPATCHES - 2),
            block_side: BLOCK,
            guide: [(); 2].map(|()| resources::image(device, "guide", size, TextureFormat::Rgba32Uint)),
            tile_squares: resources::image(device, "tile squares", tiles, TextureFormat::Rg32Uint),
            lists: [list(), list()],
            tallies: resources::storage(device, "tallies", size_of::<[[u32; 4]; 2]>() as u64),
            dispatches: indirect("dispatches", u64::from(2 * LOBE_DISPATCHES) * size_of::<[u32; 4]>() as u64),
            paths: resources::storage(device, "paths", PATH_BYTES * u64::from(batch_cones)),
            ends: resources::storage(device, "ends", END_BYTES * u64::from(batch_cones)),
            queues,
            findings: resources::storage(device, "findings", u64::from(2 * 4 * IMPORTANCE_CELLS * bins)),
            importance: resources::image(
                device,
                "importance",
                UVec2::new(bins / 4 + IMPORTANCE_SIDE / 4, IMPORTANCE_CELLS),
                TextureFormat::Rgba32Float,
            ),
            glossy: Signal::new(device, size, BLOCK, Some(&diffuse.samples)),
            diffuse,
            lamps: None,
            refracted: None,
            occlusion: resources::image(device, "occlusion", size, TextureFormat::R32Float),
        }
    }

    /// Makes what this frame's settings need. The blocks' side follows `block_side` in WGSL.
    pub fn fit(&mut self, device: &wgpu::Device, subdivision: bool, has_lamps: bool, refracts: bool) {
        let (size, side) = (self.size, if subdivision { BLOCK } else { 1 });
        if side != std::mem::replace(&mut self.block_side, side) {
            let signals = [&mut self.diffuse, &mut self.glossy]
                .into_iter()
                .chain(&mut self.lamps)
                .chain(&mut self.refracted);
            signals.for_each(|signal| signal.blocks = block_textures(device, size, side));
        }
        for (signal, is_needed) in [(&mut self.lamps, has_lamps), (&mut self.refracted, refracts)] {
            if is_needed != signal.is_some() {
                *signal = is_needed.then(|| Signal::new(device, size, side, Some(&self.diffuse.samples)));
            }
        }
    }

    fn groups(&self, lobe: Lobe, dispatch: u32) -> Groups<'_> {
        let number = lobe as u32 * LOBE_DISPATCHES + dispatch;
        Groups::Indirect(&self.dispatches, u64::from(number) * size_of::<[u32; 4]>() as u64)
    }

    /// None of these has any workgroup when the lobe has no square on the screen.
    pub fn pixel_groups(&self, lobe: Lobe) -> Groups<'_> {
        self.groups(lobe, 0)
    }

    pub fn block_groups(&self, lobe: Lobe) -> Groups<'_> {
        self.groups(lobe, 1)
    }

    pub fn batch_groups(&self, lobe: Lobe, batch: u32) -> Groups<'_> {
        self.groups(lobe, 2 + batch)
    }
}
