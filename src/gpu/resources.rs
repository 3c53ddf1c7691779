//! Short ways to make buffers, textures and samplers.

use glam::{UVec2, UVec3};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// A zeroed buffer that the queue can write.
pub fn buffer(device: &wgpu::Device, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// Replaces `buffer` with a larger, zeroed one if it has fewer than `bytes`.
pub fn reserve(device: &wgpu::Device, label: &str, buffer: &mut wgpu::Buffer, bytes: u64) {
    if buffer.size() < bytes {
        *buffer = self::buffer(device, label, bytes.next_power_of_two(), buffer.usage());
    }
}

pub fn uniform<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, BufferUsages::UNIFORM)
}

pub fn storage(device: &wgpu::Device, label: &str, bytes: u64) -> wgpu::Buffer {
    buffer(device, label, bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
}

/// A texture that shaders can read and that can be copied, besides `usage`.
pub fn texture(
    device: &wgpu::Device,
    label: &str,
    size: UVec3,
    dimension: wgpu::TextureViewDimension,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
        mip_level_count: 1,
        sample_count: 1,
        dimension: dimension.compatible_texture_dimension(),
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}

/// A two-dimensional texture that compute passes write.
pub fn image(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
    texture(
        device,
        label,
        size.extend(1),
        wgpu::TextureViewDimension::D2,
        format,
        TextureUsages::STORAGE_BINDING,
    )
}

/// A two-dimensional texture that render passes write.
pub fn attachment(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: TextureFormat,
) -> wgpu::TextureView {
    texture(
        device,
        label,
        size.extend(1),
        wgpu::TextureViewDimension::D2,
        format,
        TextureUsages::RENDER_ATTACHMENT,
    )
}

/// A two-dimensional texture that both kinds of pass write.
pub fn image_or_attachment(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: TextureFormat,
) -> wgpu::TextureView {
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    texture(device, label, size.extend(1), wgpu::TextureViewDimension::D2, format, usage)
}

/// What the textures of these views take, with all their mip levels but without padding.
pub fn bytes_of<'a>(views: impl IntoIterator<Item = &'a wgpu::TextureView>) -> u64 {
    let levels = views.into_iter().map(wgpu::TextureView::texture).flat_map(|texture| {
        (0..texture.mip_level_count()).map(move |level| {
            let size = texture.size().mip_level_size(level, texture.dimension());
            texture.format().theoretical_memory_footprint(size)
        })
    });
    levels.sum()
}

/// One layer of an array, to draw into.
pub fn layer(array: &wgpu::TextureView, layer: u32) -> wgpu::TextureView {
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// Writes whole rows of a two-dimensional texture, from `first_row` down.
pub fn write_rows<T: bytemuck::Pod>(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    first_row: u32,
    texels: &[T],
) {
    write_rectangle(queue, view, UVec2::new(0, first_row), view.texture().width(), texels);
}

/// Writes rows of `width` texels, from `corner` down.
pub fn write_rectangle<T: bytemuck::Pod>(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    corner: UVec2,
    width: u32,
    texels: &[T],
) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 },
            ..view.texture().as_image_copy()
        },
        bytemuck::cast_slice(texels),
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(width * size_of::<T>() as u32),
            rows_per_image: None,
        },
        wgpu::Extent3d { width, height: texels.len() as u32 / width, depth_or_array_layers: 1 },
    );
}

/// Filters linearly and clamps to the edge.
pub fn linear_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}
