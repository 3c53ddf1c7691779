//! The pipelines that draw shadow maps.

use wgpu::{CompareFunction, TextureFormat};

use crate::gpu::{
    Library, Program,
    geometry::{CullingPass, GeometryLayout},
};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const TINT: TextureFormat = TextureFormat::Rgba16Float;

pub struct ShadowPass {
    pub geometry: GeometryLayout,
    pub(super) program: Program,
    pub(super) culling: CullingPass,
    pub(super) clear_depth: wgpu::RenderPipeline,
    pub(super) clear_tint: wgpu::RenderPipeline,
    pub(super) opaque: wgpu::RenderPipeline,
    pub(super) masked: wgpu::RenderPipeline,
    pub(super) see_through: wgpu::RenderPipeline,
}

impl ShadowPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let geometry = GeometryLayout::new(device);
        let source = library.source("gi/shadows");
        let program =
            Program::new(device, "gi/shadows", &source, &["plain_vertex"], &[geometry.group_layout()]);
        let pipeline = |vertex: &str, fragment: Option<&str>, tint: Option<wgpu::BlendState>| {
            let clears = vertex == "cover";
            let targets = [tint.map(|blend| wgpu::ColorTargetState { blend: Some(blend), ..TINT.into() })];
            crate::gpu::render_pipeline(
                device,
                &wgpu::RenderPipelineDescriptor {
                    label: Some("shadows"),
                    layout: (!clears).then_some(&program.layout),
                    vertex: wgpu::VertexState {
                        module: &program.module,
                        entry_point: Some(vertex),
                        compilation_options: Default::default(),
                        buffers: if clears { &[] } else { geometry.shadow_buffers() },
                    },
                    fragment: fragment.map(|entry_point| wgpu::FragmentState {
                        module: &program.module,
                        entry_point: Some(entry_point),
                        compilation_options: Default::default(),
                        targets: if tint.is_some() { &targets } else { &[] },
                    }),
                    primitive: Default::default(),
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(tint.is_none()),
                        depth_compare: Some(if clears {
                            CompareFunction::Always
                        } else {
                            CompareFunction::Greater
                        }),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                },
            )
        };
        let part =
            |src_factor, dst_factor, operation| wgpu::BlendComponent { src_factor, dst_factor, operation };
        let filter = wgpu::BlendState {
            color: part(wgpu::BlendFactor::Zero, wgpu::BlendFactor::Src, wgpu::BlendOperation::Add),
            alpha: part(wgpu::BlendFactor::One, wgpu::BlendFactor::One, wgpu::BlendOperation::Max),
        };
        Self {
            clear_depth: pipeline("cover", None, None),
            clear_tint: pipeline("cover", Some("clear"), Some(wgpu::BlendState::REPLACE)),
            opaque: pipeline("plain_vertex", None, None),
            masked: pipeline("painted_vertex", Some("masked"), None),
            see_through: pipeline("painted_vertex", Some("see_through"), Some(filter)),
            culling: CullingPass::new(device),
            geometry,
            program,
        }
    }
}
