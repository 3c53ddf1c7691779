//! What a pipeline must know of the geometry's buffers.

use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::{Detail, copies::Placement, shape::VERTEX_BYTES};

/// Textures of a material, in the order of `Material::texture_slots`.
pub(super) const SLOTS: usize = 4;

const PLACEMENT: [VertexAttribute; 5] =
    vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Snorm8x4, 4 => Uint32];
const POSITION: [VertexAttribute; 1] = vertex_attr_array![5 => Float32x3];
const PAINT: [VertexAttribute; 2] = vertex_attr_array![6 => Float32x2, 7 => Unorm8x4];
const SHADING: [VertexAttribute; 2] = vertex_attr_array![8 => Float32x2, 9 => Unorm10_10_10_2];

const fn stream(attributes: &'static [VertexAttribute]) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: VERTEX_BYTES, step_mode: VertexStepMode::Vertex, attributes })
}

static BUFFERS: [Option<VertexBufferLayout>; 4] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<Placement>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &PLACEMENT,
    }),
    stream(&POSITION),
    stream(&PAINT),
    stream(&SHADING),
];

#[derive(Clone, Debug)]
pub struct GeometryLayout {
    material: wgpu::BindGroupLayout,
}

impl GeometryLayout {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let types = std::iter::once(uniform).chain([[texture, sampler]; SLOTS].into_iter().flatten());
        let entries = types.zip(0..).map(|(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: if binding == 0 {
                wgpu::ShaderStages::VERTEX_FRAGMENT
            } else {
                wgpu::ShaderStages::FRAGMENT
            },
            ty,
            count: None,
        });
        let entries: Vec<_> = entries.collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("material"), entries: &entries };
        Self { material: device.create_bind_group_layout(&descriptor) }
    }

    /// Of the material, which drawing binds as group 1 for every coat.
    pub fn group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.material
    }

    pub fn vertex_buffers(&self, detail: Detail) -> &'static [Option<VertexBufferLayout<'static>>] {
        &BUFFERS[..detail.streams() + 1]
    }
}

impl Detail {
    /// Vertex buffers, after that of the copies.
    pub(super) fn streams(self) -> usize {
        if self == Self::Full { 3 } else { 2 }
    }
}
