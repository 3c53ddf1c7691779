//! Passes that run one fragment shader over their targets.

use voxcone::{
    glam::{UVec2, UVec4},
    wgpu,
};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// What a pass reads at each binding of its first group.
#[derive(Clone, Copy)]
pub enum Input {
    Uniform,
    Floats,
    Integers,
    Depth,
    Cube,
    NearestSampler,
}

impl Input {
    fn binding_type(self) -> wgpu::BindingType {
        use wgpu::{BindingType, TextureSampleType as Sample, TextureViewDimension as Dimension};
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        match self {
            Self::Uniform => BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            Self::Floats => texture(Sample::Float { filterable: false }, Dimension::D2),
            Self::Integers => texture(Sample::Uint, Dimension::D2),
            Self::Depth => texture(Sample::Depth, Dimension::D2),
            Self::Cube => texture(Sample::Float { filterable: false }, Dimension::Cube),
            Self::NearestSampler => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        }
    }
}

pub struct Description<'a> {
    pub label: &'static str,
    /// WGSL with one fragment entry point.
    pub source: &'a str,
    pub inputs: &'a [Input],
    pub second_group: Option<&'a wgpu::BindGroupLayout>,
    /// The colour targets, and [`DEPTH_FORMAT`] if the shader writes depth.
    pub targets: &'a [wgpu::TextureFormat],
}

pub struct Draw<'a> {
    pub inputs: &'a [wgpu::BindingResource<'a>],
    pub second_group: Option<&'a wgpu::BindGroup>,
    pub targets: &'a [&'a wgpu::TextureView],
    /// The corner and size of the part to draw, if not all. The rest is cleared to zero.
    pub scissor: Option<UVec4>,
}

pub struct Pass {
    label: &'static str,
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

impl Pass {
    pub fn new(device: &wgpu::Device, description: &Description) -> Self {
        let &Description { label, source, inputs, second_group, targets } = description;
        let entries =
            Vec::from_iter(inputs.iter().zip(0..).map(|(input, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty: input.binding_type(),
                count: None,
            }));
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        });
        let groups = Vec::from_iter([&layout].into_iter().chain(second_group).map(Some));
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(
                [source, include_str!("shaders/fullscreen.wgsl")].concat().into(),
            ),
        });
        let colors = targets.iter().filter(|&&format| format != DEPTH_FORMAT);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups,
                ..Default::default()
            })),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &Vec::from_iter(colors.map(|&format| Some(format.into()))),
            }),
            depth_stencil: targets.contains(&DEPTH_FORMAT).then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { label, device: device.clone(), layout, pipeline }
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, draw: &Draw) {
        let entries = draw.inputs.iter().cloned().zip(0..);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(self.label),
            layout: &self.layout,
            entries: &Vec::from_iter(
                entries.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }),
            ),
        });
        let (depth, colors): (Vec<_>, Vec<_>) =
            draw.targets.iter().copied().partition(|view| view.texture().format() == DEPTH_FORMAT);
        let colors = colors.into_iter().map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(self.label),
            color_attachments: &Vec::from_iter(colors),
            depth_stencil_attachment: depth.first().map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if let Some(part) = draw.scissor {
            pass.set_scissor_rect(part.x, part.y, part.z, part.w);
        }
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        if let Some(group) = draw.second_group {
            pass.set_bind_group(1, group, &[]);
        }
        pass.draw(0..3, 0..1);
    }
}

/// A texture that a pass can draw, and that can then be read or copied.
pub fn target(
    device: &wgpu::Device,
    label: &str,
    size: UVec2,
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// A uniform buffer for one draw.
pub fn uniform(device: &wgpu::Device, values: &[f32]) -> wgpu::Buffer {
    let descriptor = wgpu::util::BufferInitDescriptor {
        label: Some("voxcone uniform"),
        contents: &Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())),
        usage: wgpu::BufferUsages::UNIFORM,
    };
    wgpu::util::DeviceExt::create_buffer_init(device, &descriptor)
}
