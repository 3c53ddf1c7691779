//! Materials' images, and how they are sampled.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::scene::{Encoding, Filter, MipLevel, Wrap};

/// Texels in one write, which needs a staging buffer as large.
const WRITE_TEXELS: usize = 1 << 24;
const ANISOTROPY: u16 = 8;

/// How a texture is read where its texels are smaller than a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum TextureFilter {
    /// Four texels of the nearest mip level.
    Bilinear,
    /// Two mip levels, which hides the seam between them.
    #[default]
    Trilinear,
    /// Up to eight trilinear reads along the slope, which keeps slanting surfaces sharp.
    Anisotropic,
}

impl TextureFilter {
    /// Every filter, from the cheapest.
    pub const ALL: &[Self] = &[Self::Bilinear, Self::Trilinear, Self::Anisotropic];
}

/// What is uploaded of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    All,
    /// As the texture's red.
    Alpha,
}

impl Channels {
    pub fn count(self) -> usize {
        if self == Self::All { 4 } else { 1 }
    }
}

pub fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    levels: &[MipLevel],
    encoding: Encoding,
    channels: Channels,
) -> wgpu::TextureView {
    let extent = |width, height| wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("material"),
        size: extent(levels[0].size.x, levels[0].size.y),
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: match encoding {
            _ if channels == Channels::Alpha => wgpu::TextureFormat::R8Unorm,
            Encoding::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
            Encoding::Linear => wgpu::TextureFormat::Rgba8Unorm,
        },
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for (level, mip_level) in levels.iter().zip(0..) {
        let width = level.size.x;
        let rows = WRITE_TEXELS / width as usize;
        for (texels, y) in level.texels.chunks(rows * width as usize).zip((0..).step_by(rows)) {
            let bytes: Cow<[u8]> = match channels {
                Channels::All => texels.as_flattened().into(),
                Channels::Alpha => texels.iter().map(|&[.., alpha]| alpha).collect(),
            };
            queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin: wgpu::Origin3d { x: 0, y, z: 0 },
                    ..texture.as_image_copy()
                },
                &bytes,
                wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(channels.count() as u32 * width),
                    rows_per_image: None,
                },
                extent(width, texels.len() as u32 / width),
            );
        }
    }
    texture.create_view(&Default::default())
}

/// `magnified` is the material's choice, and `minified` the picture's.
pub fn sampler(
    device: &wgpu::Device,
    wrap: [Wrap; 2],
    magnified: Filter,
    minified: TextureFilter,
) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let is_smooth = magnified == Filter::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if is_smooth { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: match minified {
            TextureFilter::Bilinear => wgpu::MipmapFilterMode::Nearest,
            _ => wgpu::MipmapFilterMode::Linear,
        },
        // WebGPU allows anisotropy only where every filter is linear.
        anisotropy_clamp: if is_smooth && minified == TextureFilter::Anisotropic { ANISOTROPY } else { 1 },
        ..Default::default()
    })
}
