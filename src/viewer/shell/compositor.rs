//! Puts the picture, the lines and the controls together in one target.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::{ClippedPrimitive, Rect, TexturesDelta};
use glam::{DAffine3, DMat4, Mat4, Vec4};
use wgpu::util::DeviceExt;

use crate::{
    gi::Eye,
    gpu::{Binder, Gpu, Library, Offsets, Program, resources},
    viewer::{
        app::App,
        picture::{End, Lines},
    },
};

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
    picture: (Program, wgpu::RenderPipeline),
    lines: (Program, wgpu::RenderPipeline),
    sampler: wgpu::Sampler,
    binder: Binder,
    uploaded: Vec<Uploaded>,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let pipeline = |name, topology, buffers: &[_], constants: &[_], blend| {
            let program = Program::new(
                device,
                name,
                &Library::default().source(name),
                &["corner", "color"],
                Offsets::Fixed,
            );
            let (module, options) =
                (&program.module, wgpu::PipelineCompilationOptions { constants, ..Default::default() });
            let pipeline = crate::gpu::render_pipeline(
                device,
                &wgpu::RenderPipelineDescriptor {
                    label: Some(name),
                    layout: Some(&program.layout),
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
                },
            );
            (program, pipeline)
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
            picture: pipeline("viewer/picture", triangles, &[], &decodes, None),
            lines: pipeline(
                "viewer/lines",
                lines,
                &[Some(ends)],
                &[],
                Some(wgpu::BlendState::ALPHA_BLENDING),
            ),
            sampler: resources::linear_sampler(device),
            binder: Binder::new(device),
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
        self.binder.end_frame();
    }

    fn draw_scene(&mut self, pass: &mut wgpu::RenderPass, app: &mut App, pixels: Rect) {
        self.upload(app.lines());
        let renderer = &app.live.renderer;
        let Some((depth, eye)) = renderer.depth().filter(|_| pixels.is_positive()) else { return };
        pass.set_viewport(pixels.left(), pixels.top(), pixels.width(), pixels.height(), 0.0, 1.0);
        let (program, pipeline) = &self.picture;
        pass.set_pipeline(pipeline);
        let bound = self
            .binder
            .group(program, &[("picture", renderer.display()), ("picture_sampler", &self.sampler)]);
        pass.set_bind_group(0, &bound, &[]);
        pass.draw(0..3, 0..1);

        let (program, pipeline) = &self.lines;
        for Uploaded { lines, vertices, placement } in &self.uploaded {
            self.gpu.queue.write_buffer(placement, 0, bytemuck::bytes_of(&Placement::new(lines, &eye)));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &self.binder.group(program, &[("placement", placement), ("depth_image", depth)]),
                &[],
            );
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(0..2 * lines.segments.len() as u32, 0..1);
        }
    }

    /// Keeps the buffers of lines that are still the same.
    fn upload(&mut self, mut wanted: Vec<Arc<Lines>>) {
        self.uploaded.retain(|kept| wanted.iter().any(|lines| Arc::ptr_eq(lines, &kept.lines)));
        wanted.retain(|lines| {
            !lines.segments.is_empty() && !self.uploaded.iter().any(|kept| Arc::ptr_eq(lines, &kept.lines))
        });
        let device = &self.gpu.device;
        self.uploaded.extend(wanted.into_iter().map(|lines| {
            let (label, contents) = (Some("lines"), bytemuck::cast_slice(&lines.segments));
            let vertices = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label,
                contents,
                usage: wgpu::BufferUsages::VERTEX,
            });
            Uploaded { lines, vertices, placement: resources::uniform::<Placement>(device, "lines") }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::assert_same_layout;

    #[test]
    fn the_placement_is_laid_out_as_in_wgsl() {
        assert_same_layout!(
            Library::default().source("viewer/lines"),
            Placement { view_from_local, clip_from_view, view_from_clip, slack }
        );
    }
}
