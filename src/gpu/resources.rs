//! Short ways to make buffers, textures and samplers.

use std::ops::Range;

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

/// The bytes of the largest storage buffer that can be bound whole.
pub fn largest_storage(limits: &wgpu::Limits) -> u64 {
    limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) & !3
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
    write_rectangle(queue, view, UVec3::new(0, first_row, 0), view.texture().width(), texels);
}

/// Writes a range of `items` to a texture that holds them row after row, and layer after layer. It takes up
/// to three rectangles a layer: the rest of a row, whole rows, and the start of one.
pub fn write_items<T: bytemuck::Pod>(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    items: &[T],
    Range { mut start, end }: Range<usize>,
) {
    let (width, height) = (view.texture().width() as usize, view.texture().height() as usize);
    while start < end {
        let (x, row) = (start % width, start / width);
        let rows = if x == 0 { ((end - start) / width).min(height - row % height) } else { 0 };
        let count = if rows > 0 { rows * width } else { (end - start).min(width - x) };
        let corner = UVec3::new(x as u32, (row % height) as u32, (row / height) as u32);
        write_rectangle(queue, view, corner, count.min(width) as u32, &items[start..start + count]);
        start += count;
    }
}

/// Writes rows of `width` texels, from `corner` down.
pub fn write_rectangle<T: bytemuck::Pod>(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    corner: UVec3,
    width: u32,
    texels: &[T],
) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: corner.x, y: corner.y, z: corner.z },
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
