//! Packs a view's light into the one texture that Bevy's materials read it from.

use voxcone::{
    gi::{Surfaces, Tracer, View, Volume},
    glam::{DMat4, UVec2},
    wgpu::{self, BindingResource::TextureView},
};

use crate::fullscreen::{self, Description, Draw, Input, Pass};

/// See `shaders/texel.wgsl`.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;

pub struct Delivery<'a> {
    pub volume: &'a Volume,
    pub view: &'a View,
    pub surfaces: Surfaces<'a>,
    /// Bevy's motion vectors, which are copied into the target.
    pub motion: &'a wgpu::TextureView,
    pub world_from_clip: DMat4,
    pub viewport: [UVec2; 2],
    pub target: &'a wgpu::TextureView,
}

pub struct DeliveryPass(Pass);

impl DeliveryPass {
    pub fn new(tracer: &Tracer) -> Self {
        let own = concat!(include_str!("../shaders/texel.wgsl"), include_str!("../shaders/delivery.wgsl"));
        let description = Description {
            label: "voxcone delivery",
            source: &(Tracer::wgsl(1) + own),
            inputs: &[&[Input::Uniform, Input::Depth][..], &[Input::Floats; 5]].concat(),
            second_group: Some(tracer.bind_group_layout()),
            targets: &[FORMAT],
        };
        Self(Pass::new(tracer.device(), &description))
    }

    pub fn encode(&self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, delivery: &Delivery) {
        let &Delivery { volume, view, surfaces, motion, world_from_clip, viewport: [corner, size], target } =
            delivery;
        let grid_from_clip = (volume.grid_from_world() * world_from_clip).as_mat4().to_cols_array();
        let scissor = (corner, size).into();
        let camera = fullscreen::uniform(
            device,
            &[&grid_from_clip[..], &corner.as_vec2().to_array(), &size.as_vec2().to_array()].concat(),
        );
        let inputs = &[
            camera.as_entire_binding(),
            TextureView(surfaces.depth),
            TextureView(surfaces.normal),
            TextureView(surfaces.roughness),
            TextureView(view.diffuse()),
            TextureView(view.glossy()),
            TextureView(motion),
        ];
        let second_group = Some(volume.bind_group());
        self.0.encode(encoder, &Draw { inputs, second_group, targets: &[target], scissor: Some(scissor) });
    }
}
