//! Puts the picture, the lines and the controls together in one target.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::{ClippedPrimitive, Rect, TexturesDelta};
use glam::{DAffine3, DMat4, Mat4, Vec4};
use voxcone::{gi::Eye, gpu::Gpu};
use wgpu::{
    BindingResource::{Sampler, TextureView},
    BufferUsages,
    util::DeviceExt,
};

use crate::viewer::{
    app::App,
    picture::{End, Lines},
};

const PICTURE: &str = include_str!("../../../../../shaders/viewer/picture.wgsl");
const LINES: &str = include_str!("../../../../../shaders/viewer/lines.wgsl");
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.07, g: 0.07, b: 0.07, a: 1.0 };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placement {
    view_from_local: Mat4,
    clip_from_view: Mat4,
    view_from_clip: Mat4,
    slack: Vec4,
}

/// The controls of one frame, as egui gives them.
pub struct Controls {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    pub pixels_per_point: f32,
}

struct Uploaded {
    lines: Arc<Lines>,
    vertices: wgpu::Buffer,
    placement: wgpu::Buffer,
}

pub struct Compositor {
    gpu: Gpu,
    controls: egui_wgpu::Renderer,
    picture: wgpu::RenderPipeline,
    lines: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    uploaded: Vec<Uploaded>,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let pipeline = |source: &str, topology, buffers: &[_], constants: &[_], blend| {
            let (label, source) = (Some("compositor"), wgpu::ShaderSource::Wgsl(source.into()));
            let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: options.clone(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: options,
                    targets: &[Some(wgpu::ColorTargetState {
                        format,
                        blend,
                        write_mask: wgpu::ColorWrites::COLOR,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let ends = wgpu::VertexBufferLayout {
            array_stride: size_of::<End>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
        };
        let decodes = [("DECODES", f64::from(format.is_srgb()))];
        let (triangles, lines) = (wgpu::PrimitiveTopology::TriangleList, wgpu::PrimitiveTopology::LineList);
        Self {
            gpu: gpu.clone(),
            controls: egui_wgpu::Renderer::new(
                device,
                format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            ),
            picture: pipeline(PICTURE, triangles, &[], &decodes, None),
            lines: pipeline(LINES, lines, &[Some(ends)], &[], Some(wgpu::BlendState::ALPHA_BLENDING)),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            uploaded: Vec::new(),
        }
    }

    /// Sends a new device the glyphs that egui has already given to the last.
    pub fn restore_fonts(&mut self, context: &egui::Context) {
        let options = egui::epaint::TextureAtlas::texture_options();
        let atlas = egui::epaint::ImageDelta::full(context.fonts(|fonts| fonts.image()), options);
        self.controls.update_texture(&self.gpu.device, &self.gpu.queue, egui::TextureId::default(), &atlas);
    }

    /// Draws a frame. With no `target` it still takes the changes to egui's textures.
    pub fn draw(&mut self, target: Option<&wgpu::TextureView>, app: &mut App, mut controls: Controls) {
        let Gpu { device, queue, .. } = &self.gpu.clone();
        for (id, deltas) in controls.textures.set.drain() {
            deltas.iter().for_each(|delta| self.controls.update_texture(device, queue, id, delta));
        }
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut uploads = Vec::new();
        if let Some(view) = target {
            let (size_in_pixels, pixels_per_point) =
                ([view.texture().width(), view.texture().height()], controls.pixels_per_point);
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
            uploads =
                self.controls.update_buffers(device, queue, &mut encoder, &controls.primitives, &screen);
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(BACKGROUND), store: wgpu::StoreOp::Store };
            let attachment =
                wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let descriptor =
                wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
            let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
            let whole = Rect::from_min_size(
                egui::Pos2::ZERO,
                egui::Vec2::from(size_in_pixels.map(|side| side as f32)),
            );
            self.draw_scene(&mut pass, app, (app.viewport.rect * pixels_per_point).intersect(whole));
            self.controls.render(&mut pass, &controls.primitives, &screen);
        }
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        controls.textures.free.drain().for_each(|id| self.controls.free_texture(&id));
    }

    fn draw_scene(&mut self, pass: &mut wgpu::RenderPass, app: &mut App, pixels: Rect) {
        self.upload(app.lines());
        let renderer = &app.live.renderer;
        let Some((depth, eye)) = renderer.depth().filter(|_| pixels.is_positive()) else { return };
        pass.set_viewport(pixels.left(), pixels.top(), pixels.width(), pixels.height(), 0.0, 1.0);
        self.bind(pass, &self.picture, [TextureView(renderer.display()), Sampler(&self.sampler)]);
        pass.draw(0..3, 0..1);

        for Uploaded { lines, vertices, placement } in &self.uploaded {
            self.gpu.queue.write_buffer(placement, 0, bytemuck::bytes_of(&Placement::new(lines, &eye)));
            self.bind(pass, &self.lines, [placement.as_entire_binding(), TextureView(depth)]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(0..2 * lines.segments.len() as u32, 0..1);
        }
    }

    fn bind(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        resources: [wgpu::BindingResource; 2],
    ) {
        let entries =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &Vec::from_iter(entries));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
            &[],
        );
    }

    /// Keeps the buffers of lines that are still the same.
    fn upload(&mut self, mut wanted: Vec<Arc<Lines>>) {
        self.uploaded.retain(|kept| wanted.iter().any(|lines| Arc::ptr_eq(lines, &kept.lines)));
        wanted.retain(|lines| {
            !lines.segments.is_empty() && !self.uploaded.iter().any(|kept| Arc::ptr_eq(lines, &kept.lines))
        });
        let buffer = |contents: &[u8], usage| {
            self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("lines"),
                contents,
                usage,
            })
        };
        self.uploaded.extend(wanted.into_iter().map(|lines| Uploaded {
            vertices: buffer(bytemuck::cast_slice(&lines.segments), BufferUsages::VERTEX),
            placement: buffer(&[0; size_of::<Placement>()], BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            lines,
        }));
    }
}

impl Placement {
    fn new(lines: &Lines, eye: &Eye) -> Self {
        let view_from_local = eye.world_from_view.inverse() * DAffine3::from_translation(lines.origin);
        Self {
            view_from_local: DMat4::from(view_from_local).as_mat4(),
            clip_from_view: eye.clip_from_view,
            view_from_clip: eye.clip_from_view.as_dmat4().inverse().as_mat4(),
            slack: Vec4::splat(lines.slack),
        }
    }
}
