//! Copies from the GPU, waiting for it. The embeddable core never does this.

use bytemuck::Pod;
use futures_channel::oneshot;

use super::{Gpu, GpuError, resources};

/// The most bytes copied at once, which is well within every device's buffer size.
const BAND_BYTES: u32 = 64 << 20;

/// A buffer's content.
pub async fn buffer<T: Pod>(gpu: &Gpu, source: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
    let bytes = fetch(gpu, source.size(), |encoder, staging| {
        encoder.copy_buffer_to_buffer(source, 0, staging, 0, None)
    })
    .await?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

/// The texels of a two-dimensional texture, row by row. `T` has the size of one.
pub async fn texture<T: Pod>(gpu: &Gpu, view: &wgpu::TextureView) -> Result<Vec<T>, GpuError> {
    let texture = view.texture();
    let row_bytes = texture.width() * size_of::<T>() as u32;
    let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let band = BAND_BYTES / stride;
    let mut texels = Vec::with_capacity(texture.width() as usize * texture.height() as usize);
    for y in (0..texture.height()).step_by(band as usize) {
        let height = band.min(texture.height() - y);
        let bytes = fetch(gpu, u64::from(stride * height), |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo {
                    origin: wgpu::Origin3d { x: 0, y, z: 0 },
                    ..texture.as_image_copy()
                },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                wgpu::Extent3d { width: texture.width(), height, depth_or_array_layers: 1 },
            );
        })
        .await?;
        for row in bytes.chunks(stride as usize) {
            texels.extend(
                row[..row_bytes as usize].chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>),
            );
        }
    }
    Ok(texels)
}

async fn fetch(
    gpu: &Gpu,
    bytes: u64,
    copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Result<Vec<u8>, GpuError> {
    let staging = resources::buffer(&gpu.device, "readback", bytes, wgpu::BufferUsages::MAP_READ);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    copy(&mut encoder, &staging);
    let (sender, mapped) = oneshot::channel();
    encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |_| _ = sender.send(()));
    gpu.queue.submit([encoder.finish()]);
    gpu.wait()?;
    _ = mapped.await;
    gpu.check()?;
    let bytes = gpu.guard(|| staging.get_mapped_range(..).map(|mapped| mapped.to_vec()))?;
    bytes.or_else(|error| gpu.wait().and(Err(GpuError::Failed(error.to_string()))))
}
