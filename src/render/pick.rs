//! The surface under a pixel.

use glam::{DVec3, UVec2, Vec3, Vec4};

use super::{Renderer, shaders};
use crate::gpu::{Binder, Gpu, GpuError, Groups, Kernel, Named, Recorder, readback, resources};

/// A point of a solid surface, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pick {
    pub position: DVec3,
    /// The triangle's normal, on the viewer's side.
    pub normal: Vec3,
}

impl Renderer {
    /// Waits for the frames that have been submitted. `None` for the sky, outside the picture, and
    /// before the first frame.
    pub(crate) fn pick(&self, gpu: &Gpu, pixel: UVec2) -> Result<Option<Pick>, GpuError> {
        let Some(lens) = self.history.lens.filter(|_| pixel.cmplt(self.size()).all()) else {
            return Ok(None);
        };
        let kernel = self
            .pick_kernel
            .get_or_init(|| Kernel::new(&gpu.device, &shaders::library(), "render/pick", "pick"));
        let query = resources::storage(&gpu.device, "pick", size_of::<Vec4>() as u64);
        gpu.queue.write_buffer(&query, 0, bytemuck::bytes_of(&pixel.as_vec2()));
        let gbuffer = &self.images.gbuffer;
        let named: [Named; _] =
            [("depth_image", &gbuffer.depth), ("packed_image", &gbuffer.packed), ("query", &query)];
        let group = Binder::new(&gpu.device).group(&kernel.program, &[&named]);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        Recorder::from(&mut encoder).compute("pick", kernel, &[&group], Groups::Threads(1));
        gpu.queue.submit([encoder.finish()]);
        let found = readback::buffer::<Vec4>(gpu, &query)?[0];
        Ok((found.w > 0.0)
            .then(|| Pick { position: lens.unproject(pixel, found.w), normal: found.truncate() }))
    }
}
