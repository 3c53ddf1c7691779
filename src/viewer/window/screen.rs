//! The window's surface, and the device that draws on it.

use std::sync::Arc;

use winit::window::Window;

use super::{
    compositor::{Compositor, Controls},
    error::ViewerError,
};
use crate::{gpu::Gpu, viewer::app::App};

pub struct Screen {
    pub gpu: Gpu,
    pub compositor: Compositor,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// Absent between being lost and being made again.
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    pub fn new(window: Arc<Window>) -> Result<Self, ViewerError> {
        let instance = Gpu::instance();
        // With no driver at all, that is the message to give, and not that there is no surface.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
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
        Ok(Self { gpu, compositor, instance, window, surface: Some(surface), config, is_configured: false })
    }

    /// Shows a frame, and tells whether it has to be tried again because the surface was not ready.
    pub fn present(&mut self, app: &mut App, controls: Controls) -> bool {
        let frame = self.acquire();
        let view = frame.as_ref().map(|frame| frame.texture.create_view(&Default::default()));
        self.compositor.draw(view.as_ref(), app, controls);
        let Some(frame) = frame else { return true };
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        false
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        use wgpu::CurrentSurfaceTexture as Status;
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(self.window.clone()).ok();
        }
        let surface = self.surface.as_ref()?;
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let size = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.clamp(1, most));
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
