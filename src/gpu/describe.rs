//! wgpu's descriptors as JSON, in the words of the WebGPU standard. What is absent is `null`.

use std::fmt::Debug;

use serde_json::{Map, Value, json};
use wgpu::{BindingType, BufferBindingType, TextureSampleType};

pub fn binding(entry: &wgpu::BindGroupLayoutEntry) -> Value {
    assert!(entry.count.is_none(), "WebGPU has no arrays of bindings");
    let dimension = |dimension| word(dimension).replace("d1", "1d").replace("d2", "2d").replace("d3", "3d");
    let (kind, layout) = match entry.ty {
        BindingType::Buffer { ty, has_dynamic_offset, min_binding_size } => {
            let ty = match ty {
                BufferBindingType::Uniform => "uniform",
                BufferBindingType::Storage { read_only: true } => "read-only-storage",
                BufferBindingType::Storage { read_only: false } => "storage",
            };
            (
                "buffer",
                json!({ "type": ty, "hasDynamicOffset": has_dynamic_offset, "minBindingSize": min_binding_size }),
            )
        }
        BindingType::Sampler(ty) => ("sampler", json!({ "type": word(ty) })),
        BindingType::Texture { sample_type, view_dimension, multisampled } => {
            let ty = match sample_type {
                TextureSampleType::Float { filterable: true } => "float".into(),
                TextureSampleType::Float { filterable: false } => "unfilterable-float".into(),
                other => word(other),
            };
            let dimension = dimension(view_dimension);
            ("texture", json!({ "sampleType": ty, "viewDimension": dimension, "multisampled": multisampled }))
        }
        BindingType::StorageTexture { access, format, view_dimension } => {
            let (format, dimension) = (format_name(format), dimension(view_dimension));
            (
                "storageTexture",
                json!({ "access": word(access), "format": format, "viewDimension": dimension }),
            )
        }
        other => panic!("WebGPU has no binding of {other:?}"),
    };
    json!({ "binding": entry.binding, "visibility": entry.visibility.bits(), kind: layout })
}

pub fn compute_pipeline(
    pipeline: &wgpu::ComputePipelineDescriptor,
    index: impl Fn(&wgpu::ShaderModule) -> usize,
) -> Value {
    let compute = stage(index(pipeline.module), pipeline.entry_point, &pipeline.compilation_options);
    json!({ "label": pipeline.label, "compute": compute })
}

pub fn render_pipeline(
    pipeline: &wgpu::RenderPipelineDescriptor,
    index: impl Fn(&wgpu::ShaderModule) -> usize,
) -> Value {
    let wgpu::RenderPipelineDescriptor { vertex: state, primitive, multisample, .. } = pipeline;
    assert!(state.buffers.is_empty(), "vertex buffers are not described");
    let vertex = stage(index(state.module), state.entry_point, &state.compilation_options);
    let fragment = pipeline.fragment.as_ref().map(|state| {
        let mut fragment = stage(index(state.module), state.entry_point, &state.compilation_options);
        fragment["targets"] = state.targets.iter().map(|target| target.as_ref().map(color_target)).collect();
        fragment
    });
    json!({
        "label": pipeline.label,
        "vertex": vertex,
        "fragment": fragment,
        "primitive": {
            "topology": word(primitive.topology),
            "stripIndexFormat": primitive.strip_index_format.map(word),
            "frontFace": word(primitive.front_face),
            "cullMode": primitive.cull_mode.map(word),
            "unclippedDepth": primitive.unclipped_depth,
        },
        "depthStencil": pipeline.depth_stencil.as_ref().map(depth_stencil),
        "multisample": {
            "count": multisample.count,
            "alphaToCoverageEnabled": multisample.alpha_to_coverage_enabled,
        },
    })
}

fn stage(module: usize, entry_point: Option<&str>, options: &wgpu::PipelineCompilationOptions) -> Value {
    let constants: Map<_, _> =
        options.constants.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    json!({ "module": module, "entryPoint": entry_point, "constants": constants })
}

fn color_target(target: &wgpu::ColorTargetState) -> Value {
    let part = |wgpu::BlendComponent { src_factor, dst_factor, operation }| json!({ "srcFactor": word(src_factor), "dstFactor": word(dst_factor), "operation": word(operation) });
    let blend = target.blend.map(|blend| json!({ "color": part(blend.color), "alpha": part(blend.alpha) }));
    json!({ "format": format_name(target.format), "blend": blend, "writeMask": target.write_mask.bits() })
}

fn depth_stencil(state: &wgpu::DepthStencilState) -> Value {
    let face = |face: wgpu::StencilFaceState| {
        json!({
            "compare": word(face.compare),
            "failOp": word(face.fail_op),
            "depthFailOp": word(face.depth_fail_op),
            "passOp": word(face.pass_op),
        })
    };
    json!({
        "format": format_name(state.format),
        "depthWriteEnabled": state.depth_write_enabled,
        "depthCompare": state.depth_compare.map(word),
        "stencilFront": face(state.stencil.front),
        "stencilBack": face(state.stencil.back),
        "depthBias": state.bias.constant,
        "depthBiasSlopeScale": state.bias.slope_scale,
        "depthBiasClamp": state.bias.clamp,
    })
}

/// `OneMinusSrc` is `one-minus-src`.
fn word(variant: impl Debug) -> String {
    let name = format!("{variant:?}");
    let dashed = name
        .char_indices()
        .flat_map(|(i, c)| (i > 0 && c.is_uppercase()).then_some('-').into_iter().chain([c]));
    dashed.collect::<String>().to_lowercase()
}

/// `Rgba8UnormSrgb` is `rgba8unorm-srgb`.
fn format_name(format: impl Debug) -> String {
    let name = format!("{format:?}")
        .replace("Srgb", "-srgb")
        .replace("Bgra", "-bgra")
        .replace("Stencil", "-stencil");
    name.trim_start_matches('-').replace('_', "-").to_lowercase()
}
