//! A view's textures, all of which follow from its size.

use glam::UVec2;
use wgpu::{TextureFormat, TextureView};

use crate::gpu::resources;

/// A tile's side, in pixels.
pub const TILE: u32 = 8;
/// The side of the blocks that are denoised as one, when the screen is subdivided.
const BLOCK: u32 = 2;

/// What one of the two lobes, diffuse or glossy, keeps.
pub struct LobeTargets {
    pub list: TextureView,
    pub samples: TextureView,
    /// This frame's and the last, by the frame's parity.
    pub history: [TextureView; 2],
    /// What the history holds, as the denoiser reads it.
    pub noisy: TextureView,
    /// The denoiser goes to and fro between these, which have a texel for each block.
    pub blocks: [TextureView; 2],
}

pub struct Targets {
    /// Enough to cover the image wherever their grid starts.
    pub tiles: UVec2,
    pub block_side: u32,
    pub guide: [TextureView; 2],
    pub tile_squares: TextureView,
    pub tallies: wgpu::Buffer,
    pub lobes: [LobeTargets; 2],
    pub diffuse: TextureView,
    pub glossy: TextureView,
    pub occlusion: TextureView,
}

/// See `shaders/gi/subdivide.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Tally {
    pub trace: [u32; 3],
    pub pixels: [u32; 3],
    pub blocks: [u32; 3],
    pub total: u32,
    pub unused: [u32; 2],
    pub by_level: [u32; 4],
}

fn block_textures(device: &wgpu::Device, size: UVec2, side: u32) -> [TextureView; 2] {
    [(); 2].map(|()| resources::image(device, "blocks", (size + side - 1) / side, TextureFormat::Rgba32Uint))
}

impl Targets {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let tiles = (size + 2 * (TILE - 1)) / TILE;
        let packed = |label| resources::image(device, label, size, TextureFormat::Rgba32Uint);
        // Each level's list has a quarter of the room of the one below.
        let entries = tiles.element_product() * (64 + 16 + 4 + 1);
        let width = entries.isqrt().next_power_of_two();
        let lobe = || LobeTargets {
            list: resources::image(
                device,
                "squares",
                UVec2::new(width, entries.div_ceil(width)),
                TextureFormat::R32Uint,
            ),
            samples: packed("samples"),
            history: ["history"; 2].map(packed),
            noisy: packed("noisy"),
            blocks: block_textures(device, size, BLOCK),
        };
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_SRC;
        Self {
            tiles,
            block_side: BLOCK,
            guide: ["guide"; 2].map(packed),
            tile_squares: resources::image(device, "tile squares", tiles, TextureFormat::Rg32Uint),
            tallies: resources::buffer(device, "tallies", size_of::<[Tally; 2]>() as u64, usage),
            lobes: [lobe(), lobe()],
            diffuse: resources::image(device, "diffuse", size, TextureFormat::Rgba32Float),
            glossy: resources::image(device, "glossy", size, TextureFormat::Rgba32Float),
            occlusion: resources::image(device, "occlusion", size, TextureFormat::R32Float),
        }
    }

    /// Follows `block_side` in WGSL.
    pub fn fit_blocks(&mut self, device: &wgpu::Device, size: UVec2, subdivision: bool) {
        let side = if subdivision { BLOCK } else { 1 };
        if side != std::mem::replace(&mut self.block_side, side) {
            self.lobes.iter_mut().for_each(|lobe| lobe.blocks = block_textures(device, size, side));
        }
    }
}
