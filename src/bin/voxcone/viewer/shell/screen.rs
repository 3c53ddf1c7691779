//! The surface of a window or a page, and the device that draws on it.

use std::sync::Arc;

use voxcone::gpu::Gpu;

use super::{
    compositor::{Compositor, Controls},
    error::ViewerError,
};
use crate::viewer::app::App;

/// What frames are shown on.
pub trait Canvas {
    fn target(self: Arc<Self>) -> wgpu::SurfaceTarget<'static>;

    /// In pixels.
    fn size(&self) -> [u32; 2];

    fn will_present(&self) {}
}

pub struct Screen {
    pub gpu: Gpu,
    pub compositor: Compositor,
    instance: wgpu::Instance,
    canvas: Arc<dyn Canvas>,
    /// Absent between being lost and being made again.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    pub async fn new(canvas: Arc<dyn Canvas>) -> Result<Self, ViewerError> {
        let instance = Gpu::instance();
        // With no driver at all, that is the message to give, and not that there is no surface.
        let surface = instance.create_surface(canvas.clone().target());
        let gpu = Gpu::new(&instance, surface.as_ref().ok()).await?;
        let surface = surface.map_err(|error| ViewerError::Window(error.to_string()))?;
        let unfit = || ViewerError::Window(format!("{} cannot draw on this display", gpu.name()));
        let mut config = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unfit)?;
        // Both egui and the picture hold encoded values, and want them passed through.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        config.format = formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.desired_maximum_frame_latency = 1;
        let compositor = Compositor::new(&gpu, config.format);
        Ok(Self { gpu, compositor, instance, canvas, surface: Some(surface), config, is_configured: false })
    }

    /// Shows a frame, and tells whether it has to be tried again because the surface was not ready.
    pub fn present(&mut self, app: &mut App, controls: Controls) -> bool {
        let frame = self.acquire();
        let view = frame.as_ref().map(|frame| frame.texture.create_view(&Default::default()));
        self.compositor.draw(view.as_ref(), app, controls);
        let Some(frame) = frame else { return true };
        self.canvas.will_present();
        self.gpu.queue.present(frame);
        false
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        use wgpu::CurrentSurfaceTexture as Status;
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(self.canvas.clone().target()).ok();
        }
        let surface = self.surface.as_ref()?;
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = self.canvas.size().map(|side| side.clamp(1, most));
        if !self.is_configured || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            surface.configure(&self.gpu.device, &self.config);
        }
        self.gpu.check().ok()?;
        let status = surface.get_current_texture();
        self.is_configured = matches!(status, Status::Success(_) | Status::Timeout | Status::Occluded);
        match status {
            Status::Success(frame) | Status::Suboptimal(frame) => return Some(frame),
            Status::Lost => self.surface = None,
            Status::Timeout | Status::Occluded | Status::Outdated | Status::Validation => {}
        }
        None
    }
}
