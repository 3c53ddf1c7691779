//! A view's textures and buffers, all of which follow from its size.
//!
//! A pass cannot write the texture that it reads, so whatever is kept from frame to frame is written to a
//! spare, and the texture that held it is the next spare. There are two: a wide one of 16 bytes a pixel,
//! and a narrow one of 8. Between those turns they hold what is needed only for a while.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureView};

use crate::gpu::{Groups, resources};

/// A tile's side, in pixels.
pub const TILE: u32 = 8;
/// The side of the blocks that are denoised as one, when the screen is subdivided.
const BLOCK: u32 = 2;
/// The dispatches that the GPU sizes for each lobe: of its pixels, its blocks, and each batch of cones.
pub const LOBE_DISPATCHES: u32 = 2 + 62;
/// The cones of all pixels take this many batches, of at least the second number of cones.
const BATCHES: u32 = 13;
const LEAST_BATCH: u32 = 1 << 14;
/// The paths of this many cones fill most of a buffer.
const LARGEST_BATCH: u32 = 5 << 19;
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

impl Lobe {
    /// That of its entry points.
    pub fn name(self) -> &'static str {
        match self {
            Self::Diffuse => "diffuse",
            Self::Glossy => "glossy",
        }
    }
}

/// What is kept from frame to frame.
pub struct Kept {
    pub latest: TextureView,
    /// That of the last frame. It serves as a spare once the pass that follows on from it has run.
    pub previous: TextureView,
}

impl Kept {
    fn new(texture: TextureView) -> Self {
        Self { previous: texture.clone(), latest: texture }
    }

    fn advance(&mut self, spare: &mut TextureView) {
        std::mem::swap(&mut self.latest, spare);
        self.previous = spare.clone();
    }
}

/// One kind of light.
pub struct Signal {
    lobe: Lobe,
    /// Wide for diffuse light, and narrow for glossy.
    pub history: Kept,
    /// What each square's cones found, in the spare that its history does not take.
    pub samples: TextureView,
    /// The denoiser goes to and fro between these, from the first to the second. They have a texel for each block.
    pub blocks: [TextureView; 2],
    pub result: TextureView,
}

impl Signal {
    /// `result_size` is one texel for a result that is not wanted by itself.
    fn new(device: &wgpu::Device, lobe: Lobe, size: UVec2, result_size: UVec2) -> Self {
        let history = match lobe {
            Lobe::Diffuse => wide_texture(device, size),
            Lobe::Glossy => narrow_texture(device, size),
        };
        Self {
            lobe,
            samples: history.clone(),
            blocks: [history.clone(), history.clone()],
            history: Kept::new(history),
            result: resources::image(device, "light", result_size, TextureFormat::Rgba32Float),
        }
    }
}

/// How a view gives its light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Results {
    /// In the textures of floats that hosts are promised.
    Separate,
    /// Diffuse and glossy light as RGBE, in the narrow spare.
    Packed,
}

pub struct Targets {
    pub size: UVec2,
    /// Enough to cover the image wherever their grid starts.
    pub tiles: UVec2,
    pub results: Results,
    pub batch_cones: u32,
    pub batches: u32,
    block_side: u32,
    pub guide: Kept,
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
    blocks: [TextureView; 2],
    /// `Rgba32Uint`. It is left with the diffuse light's blocks.
    pub wide_spare: TextureView,
    /// `Rg32Uint`. It is left with the diffuse light's samples.
    pub narrow_spare: TextureView,
    pub diffuse: Signal,
    pub glossy: Signal,
    /// Made when there are lamps without shadow maps.
    pub lamps: Option<Signal>,
    /// Made when there is glass that bends light.
    pub refracted: Option<Signal>,
    pub occlusion: TextureView,
}

fn wide_texture(device: &wgpu::Device, size: UVec2) -> TextureView {
    resources::image(device, "wide", size, TextureFormat::Rgba32Uint)
}

fn narrow_texture(device: &wgpu::Device, size: UVec2) -> TextureView {
    resources::image_or_attachment(device, "narrow", size, TextureFormat::Rg32Uint)
}

fn block_textures(device: &wgpu::Device, size: UVec2, side: u32) -> [TextureView; 2] {
    [(); 2].map(|()| resources::image(device, "blocks", (size + side - 1) / side, TextureFormat::Rgba32Uint))
}

impl Targets {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, size: UVec2, results: Results) -> Self {
        let tiles = (size + 2 * (TILE - 1)) / TILE;
        // See `list_texel` in WGSL.
        let entries = tiles.element_product() * (16 + 4 + 1);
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
        let batch_cones = most_cones
            .div_ceil(BATCHES)
            .next_multiple_of(64)
            .clamp(LEAST_BATCH, LARGEST_BATCH)
            .min(most_cones);
        let indirect = |label, bytes| {
            resources::buffer(device, label, bytes, BufferUsages::STORAGE | BufferUsages::INDIRECT)
        };
        let queues = [(); 2].map(|()| indirect("queue", 4 * u64::from(4 + batch_cones)));
        queues.iter().for_each(|buffer| queue.write_buffer(buffer, 0, bytemuck::bytes_of(&[0u32, 0, 1, 1])));
        let bins = IMPORTANCE_SIDE.pow(2);
        let result_size = if results == Results::Separate { size } else { UVec2::ONE };
        Self {
            size,
            tiles,
            results,
            batch_cones,
            batches: most_cones.div_ceil(batch_cones).min(LOBE_DISPATCHES - 2),
            block_side: BLOCK,
            guide: Kept::new(wide_texture(device, size)),
            tile_squares: resources::image(device, "tile squares", tiles, TextureFormat::Rg32Uint),
            lists: [list(), list()],
            tallies: resources::storage(device, "tallies", size_of::<[[u32; 4]; 2]>() as u64),
            dispatches: indirect("dispatches", u64::from(2 * LOBE_DISPATCHES) * size_of::<[u32; 4]>() as u64),
            paths: resources::storage(device, "paths", PATH_BYTES * u64::from(batch_cones)),
            ends: resources::storage(device, "ends", END_BYTES * u64::from(batch_cones)),
            queues,
            findings: resources::storage(device, "findings", u64::from(4 * IMPORTANCE_CELLS * bins)),
            importance: resources::image(
                device,
                "importance",
                UVec2::new(bins / 4 + IMPORTANCE_SIDE / 4, IMPORTANCE_CELLS),
                TextureFormat::Rgba8Unorm,
            ),
            blocks: block_textures(device, size, BLOCK),
            wide_spare: wide_texture(device, size),
            narrow_spare: narrow_texture(device, size),
            diffuse: Signal::new(device, Lobe::Diffuse, size, result_size),
            glossy: Signal::new(device, Lobe::Glossy, size, result_size),
            lamps: None,
            refracted: None,
            occlusion: resources::image(device, "occlusion", result_size, TextureFormat::R32Float),
        }
    }

    /// Makes what this frame's settings need, and passes the histories on. The blocks' side follows
    /// `block_side` in WGSL.
    pub fn begin_frame(&mut self, device: &wgpu::Device, subdivision: bool, has_lamps: bool, refracts: bool) {
        let (size, side) = (self.size, if subdivision { BLOCK } else { 1 });
        if side != std::mem::replace(&mut self.block_side, side) {
            self.blocks = block_textures(device, size, side);
        }
        let optional =
            [(&mut self.lamps, Lobe::Diffuse, has_lamps), (&mut self.refracted, Lobe::Glossy, refracts)];
        for (signal, lobe, is_needed) in optional {
            if is_needed != signal.is_some() {
                *signal = is_needed.then(|| Signal::new(device, lobe, size, size));
            }
        }
        // In the order of their passes.
        self.guide.advance(&mut self.wide_spare);
        for signal in
            self.lamps.iter_mut().chain(&mut self.refracted).chain([&mut self.glossy, &mut self.diffuse])
        {
            (signal.samples, signal.blocks) = match signal.lobe {
                Lobe::Diffuse => {
                    signal.history.advance(&mut self.wide_spare);
                    (self.narrow_spare.clone(), [self.blocks[0].clone(), self.wide_spare.clone()])
                }
                Lobe::Glossy => {
                    signal.history.advance(&mut self.narrow_spare);
                    (self.wide_spare.clone(), self.blocks.clone())
                }
            };
        }
    }

    /// All that it has allocated.
    pub fn bytes(&self) -> u64 {
        let signals = self.lamps.iter().chain(&self.refracted).chain([&self.glossy, &self.diffuse]);
        let own = [
            &self.guide.latest,
            &self.tile_squares,
            &self.importance,
            &self.wide_spare,
            &self.narrow_spare,
            &self.occlusion,
        ];
        let textures = signals.flat_map(|signal| [&signal.history.latest, &signal.result]);
        let textures = textures.chain(own).chain(&self.blocks).chain(&self.lists);
        let buffers = [&self.paths, &self.ends, &self.findings].into_iter().chain(&self.queues);
        resources::bytes_of(textures) + buffers.map(wgpu::Buffer::size).sum::<u64>()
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
