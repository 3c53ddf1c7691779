//! Pictures, copied back from the GPU.

use glam::{UVec2, Vec3, Vec4};

use super::{Renderer, white};
use crate::gpu::{Gpu, GpuError, readback};

/// A rendered picture, row by row from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width and height.
    pub size: UVec2,
    /// Exposed and tone-mapped sRGB, with an opaque alpha.
    pub display: Vec<[u8; 4]>,
    /// The layer's own values, which for light are cd/m².
    pub linear: Vec<Vec3>,
    /// What light was multiplied by for the display, compensation included.
    pub exposure: f32,
    /// The temperature of the light that the display shows as white, if it has a white balance.
    pub kelvin: Option<f32>,
}

#[cfg(feature = "io")]
impl Picture {
    /// Writes the display as a PNG file.
    pub fn save_png(&self, path: impl AsRef<std::path::Path>) -> Result<(), crate::io::SaveError> {
        crate::io::save_png(&crate::io::Output::create(path)?, self.size, &self.display)
    }

    /// Writes the linear values as an OpenEXR file of 32-bit floats.
    pub fn save_exr(&self, path: impl AsRef<std::path::Path>) -> Result<(), crate::io::SaveError> {
        crate::io::save_exr(&crate::io::Output::create(path)?, self.size, &self.linear)
    }
}

/// These wait for the frames that have been submitted, and borrow nothing meanwhile.
impl Renderer {
    pub(crate) fn read_picture(&self, gpu: &Gpu) -> impl Future<Output = Result<Picture, GpuError>> + use<> {
        let (size, linear, display) = (self.size(), self.linear().clone(), self.display().clone());
        let (exposure, gpu) = (self.resident.exposure.clone(), gpu.clone());
        async move {
            let linear = readback::texture(&gpu, &linear).await?.into_iter().map(Vec4::truncate).collect();
            let display = readback::texture(&gpu, &display).await?;
            let [exposure, _, mired, _] = readback::buffer::<[f32; 4]>(&gpu, &exposure).await?[0];
            Ok(Picture {
                size,
                display,
                linear,
                exposure,
                kelvin: (mired > 0.0).then(|| white::reciprocal(mired)),
            })
        }
    }

    /// The factor that the display was exposed with, compensation included.
    #[cfg(any(test, feature = "app"))]
    pub(crate) fn read_exposure(&self, gpu: &Gpu) -> impl Future<Output = Result<f32, GpuError>> + use<> {
        let (gpu, exposure) = (gpu.clone(), self.resident.exposure.clone());
        async move { Ok(readback::buffer(&gpu, &exposure).await?[0]) }
    }
}

#[cfg(feature = "app")]
impl Renderer {
    /// The last frame's reversed depth, and the camera that it was drawn with.
    pub(crate) fn depth(&self) -> Option<(&wgpu::TextureView, crate::gi::Eye)> {
        Some((self.executor.kept(super::passes::DEPTH_IMAGE)?, self.director.history.lens?.eye()))
    }
}
