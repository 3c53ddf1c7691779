//! One camera's part of Bevy's prepass, as the G-buffer that voxcone takes.

use voxcone::{
    gi::Surfaces,
    glam::UVec2,
    wgpu::{self, BindingResource::TextureView, TextureFormat},
};

use crate::fullscreen::{self, DEPTH_FORMAT, Description, Draw, Input, Pass};

/// Normal, roughness, motion and depth.
const FORMATS: [TextureFormat; 4] =
    [TextureFormat::Rgba16Float, TextureFormat::R8Unorm, TextureFormat::Rg16Float, DEPTH_FORMAT];

/// Bevy's textures, which span the whole render target.
#[derive(Clone, Copy)]
pub struct Prepass<'a> {
    pub depth: &'a wgpu::TextureView,
    pub normal: &'a wgpu::TextureView,
    pub motion: &'a wgpu::TextureView,
    pub deferred: Option<&'a wgpu::TextureView>,
}

pub struct GBuffer([wgpu::TextureView; 4]);

impl GBuffer {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        Self(FORMATS.map(|format| fullscreen::target(device, "voxcone G-buffer", size, format)))
    }

    pub fn surfaces(&self) -> Surfaces<'_> {
        let [normal, roughness, motion, depth] = &self.0;
        Surfaces::new(depth, normal, roughness).with_motion(motion)
    }
}

pub struct GBufferPass {
    pass: Pass,
    /// All zero, which marks a pixel that was drawn forward.
    no_deferred: wgpu::TextureView,
}

impl GBufferPass {
    pub fn new(device: &wgpu::Device) -> Self {
        let description = Description {
            label: "voxcone G-buffer",
            source: concat!(
                include_str!("../shaders/roughness.wgsl"),
                include_str!("../shaders/flags.wgsl"),
                include_str!("../shaders/gbuffer.wgsl")
            ),
            inputs: &[Input::Uniform, Input::Depth, Input::Floats, Input::Floats, Input::Integers],
            second_group: None,
            targets: &FORMATS,
        };
        let no_deferred = fullscreen::target(device, "no deferred", UVec2::ONE, TextureFormat::Rgba32Uint);
        Self { pass: Pass::new(device, &description), no_deferred }
    }

    pub fn encode(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        prepass: Prepass,
        viewport: [UVec2; 2],
        gbuffer: &GBuffer,
    ) {
        let viewport =
            fullscreen::uniform(device, viewport.map(|pair| pair.as_vec2().to_array()).as_flattened());
        let inputs = &[
            viewport.as_entire_binding(),
            TextureView(prepass.depth),
            TextureView(prepass.normal),
            TextureView(prepass.motion),
            TextureView(prepass.deferred.unwrap_or(&self.no_deferred)),
        ];
        self.pass.encode(
            encoder,
            &Draw { inputs, second_group: None, targets: &gbuffer.0.each_ref(), scissor: None },
        );
    }
}
