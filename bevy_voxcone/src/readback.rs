//! Small copies of Bevy's images, read back from the GPU. The GPU decodes every compressed format, and it
//! has the images that are kept in the render world alone or were drawn there.

use std::sync::{Arc, OnceLock};

use bevy::{
    prelude::{FromWorld, Resource, World},
    render::{
        renderer::{RenderDevice, RenderQueue},
        texture::GpuImage,
    },
};
use voxcone::{
    glam::{Mat4, UVec2},
    wgpu::{self, BindingResource, TextureFormat, TextureViewDimension},
};

use crate::fullscreen::{self, Description, Draw, Input, Pass};

/// A texture's greatest side: a texel for each leaf, if it spans an octree of the default resolution.
const TEXTURE_SIDE: u32 = 256;
/// A panorama's least and greatest height.
const PANORAMA_HEIGHTS: [u32; 2] = [32, 256];
/// The most samples along each side of a copy's texel. A larger image without mip levels is sampled sparsely.
const MOST_SAMPLES: u32 = 8;

#[derive(Debug, thiserror::Error)]
pub enum ReadbackError {
    #[error("it is not a 2D texture of colours that shaders can read")]
    NotColors,
    #[error("it is not a cube map")]
    NotCube,
    #[error("the GPU did not return it")]
    Lost,
}

/// A copy that is on its way from the GPU.
pub struct Download {
    pub size: UVec2,
    row_bytes: usize,
    buffer: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
}

impl Download {
    /// Its rows, once they have arrived. This never waits.
    pub fn poll(&self) -> Option<Result<Vec<u8>, ReadbackError>> {
        let mapped = self.is_mapped.get()?.then(|| self.buffer.get_mapped_range(..).ok()).flatten();
        Some(mapped.ok_or(ReadbackError::Lost).map(|bytes| {
            let rows = bytes.chunks(bytes.len() / self.size.y as usize);
            Vec::from_iter(rows.map(|row| &row[..self.row_bytes])).concat()
        }))
    }
}

#[derive(Resource)]
pub struct Reader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    reduce: Pass,
    unfold: Pass,
    nearest: wgpu::Sampler,
}

impl FromWorld for Reader {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>().wgpu_device();
        let pass = |label, source, inputs, format| {
            Pass::new(device, &Description { label, source, inputs, second_group: None, targets: &[format] })
        };
        Self {
            device: device.clone(),
            queue: wgpu::Queue::clone(world.resource::<RenderQueue>()),
            reduce: pass(
                "voxcone reduce",
                include_str!("shaders/reduce.wgsl"),
                &[Input::Floats, Input::Uniform],
                TextureFormat::Rgba8UnormSrgb,
            ),
            unfold: pass(
                "voxcone panorama",
                include_str!("shaders/panorama.wgsl"),
                &[Input::Cube, Input::NearestSampler, Input::Uniform],
                TextureFormat::Rgba32Float,
            ),
            nearest: device.create_sampler(&Default::default()),
        }
    }
}

impl Reader {
    /// What shaders read of `image`, as `Rgba8UnormSrgb`.
    pub fn texture(&self, image: &GpuImage) -> Result<Download, ReadbackError> {
        let full = UVec2::new(image.texture.width(), image.texture.height());
        let excess = (full.max_element() / TEXTURE_SIDE).max(1).ilog2();
        let level = excess.min(image.texture.mip_level_count() - 1);
        let source = self.view(image, TextureViewDimension::D2, level)?;
        let size = full.min(UVec2::splat(TEXTURE_SIDE));
        let samples = ((full >> level) / size).clamp(UVec2::ONE, UVec2::splat(MOST_SAMPLES));
        let grid =
            fullscreen::uniform(&self.device, &[size.x, size.y, samples.x, samples.y].map(|n| n as f32));
        let inputs = [BindingResource::TextureView(&source), grid.as_entire_binding()];
        Ok(self.download(&self.reduce, &inputs, size, TextureFormat::Rgba8UnormSrgb))
    }

    /// A cube map as an equirectangular `Rgba32Float` panorama.
    pub fn panorama(&self, image: &GpuImage, map_from_world: Mat4) -> Result<Download, ReadbackError> {
        let face = image.texture.width();
        if image.texture.depth_or_array_layers() != 6 || image.texture.height() != face {
            return Err(ReadbackError::NotCube);
        }
        let source = self.view(image, TextureViewDimension::Cube, 0)?;
        // Half a turn crosses two faces.
        let height = (2 * face).clamp(PANORAMA_HEIGHTS[0], PANORAMA_HEIGHTS[1]);
        let size = UVec2::new(2 * height, height);
        let grid = [size.x, size.y, MOST_SAMPLES, MOST_SAMPLES].map(|n| n as f32);
        let unfolding =
            fullscreen::uniform(&self.device, &[&map_from_world.to_cols_array()[..], &grid].concat());
        let inputs = [
            BindingResource::TextureView(&source),
            BindingResource::Sampler(&self.nearest),
            unfolding.as_entire_binding(),
        ];
        Ok(self.download(&self.unfold, &inputs, size, TextureFormat::Rgba32Float))
    }

    fn view(
        &self,
        image: &GpuImage,
        dimension: TextureViewDimension,
        level: u32,
    ) -> Result<wgpu::TextureView, ReadbackError> {
        let texture: &wgpu::Texture = &image.texture;
        let sample_type = texture.format().sample_type(None, Some(self.device.features()));
        let is_readable = matches!(sample_type, Some(wgpu::TextureSampleType::Float { .. }))
            && texture.dimension() == wgpu::TextureDimension::D2
            && texture.sample_count() == 1
            && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        let descriptor = wgpu::TextureViewDescriptor {
            format: image.texture_view_descriptor.as_ref().and_then(|view| view.format),
            dimension: Some(dimension),
            usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
            base_mip_level: level,
            mip_level_count: Some(1),
            ..Default::default()
        };
        is_readable.then(|| texture.create_view(&descriptor)).ok_or(ReadbackError::NotColors)
    }

    fn download(
        &self,
        pass: &Pass,
        inputs: &[BindingResource],
        size: UVec2,
        format: TextureFormat,
    ) -> Download {
        let copy = fullscreen::target(&self.device, "voxcone copy", size, format);
        let row_bytes = size.x * format.block_copy_size(None).expect("colour formats have a size");
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("voxcone download"),
            size: (stride * size.y).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        pass.encode(&mut encoder, &Draw { inputs, second_group: None, targets: &[&copy], scissor: None });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            copy.texture().as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            copy.texture().size(),
        );
        self.queue.submit([encoder.finish()]);
        let is_mapped = Arc::new(OnceLock::new());
        let outcome = is_mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = outcome.set(result.is_ok()));
        Download { size, row_bytes: row_bytes as usize, buffer, is_mapped }
    }
}
