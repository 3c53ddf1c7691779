//! What a pipeline must know of the geometry's buffers.

use bytemuck::{Pod, Zeroable};
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::scene::Maps;

/// Textures of a material, in the order of `Material::texture_slots`.
pub const SLOTS: usize = 4 + Maps::MAX_SLOTS;
/// Every stream has this stride, so the positions can stand in for one that a mesh lacks.
pub const VERTEX_BYTES: u64 = 12;
pub const INSTANCE_BYTES: u64 = size_of::<Instance>() as u64;

/// `MeshInstance` in WGSL.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The rows of the transform to grid space.
    pub rows: [[f32; 4]; 3],
    /// `Object::facing` or zero, then the transform's handedness.
    pub facing: [i8; 4],
    pub stream_bits: u32,
}

const INSTANCE: [VertexAttribute; 5] =
    vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Snorm8x4, 4 => Uint32];
const POSITION: [VertexAttribute; 1] = vertex_attr_array![5 => Float32x3];
const COLOR: [VertexAttribute; 2] = vertex_attr_array![6 => Float32x2, 7 => Unorm8x4];
const NORMAL: [VertexAttribute; 2] = vertex_attr_array![8 => Float32x2, 9 => Unorm10_10_10_2];
const TANGENT: [VertexAttribute; 1] = vertex_attr_array![10 => Snorm16x4];

const fn stream(attributes: &'static [VertexAttribute]) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: VERTEX_BYTES, step_mode: VertexStepMode::Vertex, attributes })
}

static BUFFERS: [Option<VertexBufferLayout>; 5] = [
    Some(VertexBufferLayout {
        array_stride: INSTANCE_BYTES,
        step_mode: VertexStepMode::Instance,
        attributes: &INSTANCE,
    }),
    stream(&POSITION),
    stream(&COLOR),
    stream(&NORMAL),
    stream(&TANGENT),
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
        Self { material: crate::gpu::group_layout(device, &descriptor) }
    }

    /// Of the material, which drawing binds as group 1 for every opacity.
    pub fn group_layout(&self) -> &wgpu::BindGroupLayout {
        &self.material
    }

    /// For `Geometry::draw`: a `MeshInstance` and a `MeshVertex`.
    pub fn shadow_buffers(&self) -> &'static [Option<VertexBufferLayout<'static>>] {
        &BUFFERS[..3]
    }

    /// For a camera's `DrawList`: a `MeshShading` as well.
    pub fn shading_buffers(&self) -> &'static [Option<VertexBufferLayout<'static>>] {
        &BUFFERS
    }
}
