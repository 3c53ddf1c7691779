//! A depth buffer at ever coarser sizes, which tells in a few reads whether a box is hidden.

use glam::UVec2;

/// The fewest pixels along a texel of the finest level.
const LEAST_TEXEL_SIDE: u32 = 4;

pub(super) struct Pyramid {
    pub all_levels: wgpu::TextureView,
    pub levels: Vec<wgpu::TextureView>,
    whole: Part,
}

/// What a viewport uses of a pyramid, from its first texel.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// Of the finest level. Powers of two, so that each texel has exactly four under it.
    pub size: UVec2,
    /// In pixels.
    pub texel_side: u32,
    pub level_count: u32,
}

impl Part {
    fn new(pixels: UVec2, texel_side: u32) -> Self {
        let size = pixels.map(|side| side.div_ceil(texel_side).next_power_of_two());
        // A test reads up to 4 × 4 texels, so the top level has that many.
        Self { size, texel_side, level_count: size.max_element().ilog2().max(2) - 1 }
    }

    pub fn level_size(self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }
}

impl Pyramid {
    pub fn new(device: &wgpu::Device, pixels: UVec2) -> Self {
        let whole = Part::new(pixels, LEAST_TEXEL_SIDE);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("depth pyramid"),
            size: wgpu::Extent3d { width: whole.size.x, height: whole.size.y, depth_or_array_layers: 1 },
            mip_level_count: whole.level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Float,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let levels = (0..whole.level_count).map(level).collect();
        Self { all_levels: texture.create_view(&Default::default()), levels, whole }
    }

    pub fn bytes_for(pixels: UVec2) -> u64 {
        let whole = Part::new(pixels, LEAST_TEXEL_SIDE);
        (0..whole.level_count).map(|level| 4 * u64::from(whole.level_size(level).element_product())).sum()
    }

    /// A viewport that is larger than the pyramid was made for gets wider texels.
    pub fn part_for(&self, pixels: UVec2) -> Part {
        let needed = ((pixels + self.whole.size - 1) / self.whole.size).max_element();
        Part::new(pixels, needed.max(LEAST_TEXEL_SIDE))
    }
}
