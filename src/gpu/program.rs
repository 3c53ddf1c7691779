//! Shader modules whose bind group layout is read from their source.
//!
//! Every module, layout and pipeline is made in this file, where tests can record it.

use wgpu::naga::{self, AddressSpace, ImageClass, ImageDimension, ScalarKind, StorageFormat, TypeInner};

#[cfg(all(test, feature = "io"))]
use super::recording::Recording;

/// A variable of a shader that a resource is bound to.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub binding: u32,
    pub ty: wgpu::BindingType,
}

/// Whether a bind group is given the offsets of its uniforms each time that it is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offsets {
    Fixed,
    Dynamic,
}

/// A module, and the resources that its entry points use from group 0.
#[derive(Clone, Debug)]
pub struct Program {
    pub name: &'static str,
    pub module: wgpu::ShaderModule,
    pub group_layout: wgpu::BindGroupLayout,
    pub layout: wgpu::PipelineLayout,
    /// In the order of their bindings.
    pub(super) slots: Vec<Slot>,
}

impl Program {
    /// Panics if `source` is not valid WGSL: it is ours, and every test compiles it.
    pub fn new(
        device: &wgpu::Device,
        name: &'static str,
        source: &str,
        entry_points: &[&str],
        offsets: Offsets,
    ) -> Self {
        let (parsed, info) = parse(name, source);
        let entries = parsed.entry_points.iter().enumerate();
        let entries: Vec<_> =
            entries.filter(|(_, entry)| entry_points.contains(&entry.name.as_str())).collect();
        assert_eq!(entries.len(), entry_points.len(), "{name} lacks one of {entry_points:?}");
        let (mut slots, mut layout_entries) = (Vec::new(), Vec::new());
        for (handle, variable) in parsed.global_variables.iter() {
            let Some(binding) = variable.binding.filter(|binding| binding.group == 0) else { continue };
            let (mut visibility, mut sampling) = (wgpu::ShaderStages::NONE, Sampling::None);
            for &(index, entry) in &entries {
                let uses = info.get_entry_point(index);
                if !uses[handle].is_empty() {
                    visibility |= stage(entry.stage);
                    let pairs =
                        uses.sampling_set.iter().filter(|key| key.image == handle || key.sampler == handle);
                    sampling =
                        pairs.map(|key| Sampling::of(&parsed, key.image)).fold(sampling, Sampling::max);
                }
            }
            if !visibility.is_empty() {
                let ty = binding_type(variable.space, &parsed.types[variable.ty].inner, sampling, offsets);
                slots.push(Slot {
                    name: variable.name.clone().unwrap_or_default(),
                    binding: binding.binding,
                    ty,
                });
                layout_entries.push(wgpu::BindGroupLayoutEntry {
                    binding: binding.binding,
                    visibility,
                    ty,
                    count: None,
                });
            }
        }
        // Dynamic offsets go in the order of the bindings, and naga lists variables as functions first need them.
        slots.sort_by_key(|slot| slot.binding);
        let label = Some(name);
        let group_layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &layout_entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&group_layout)],
            immediate_size: 0,
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        #[cfg(all(test, feature = "io"))]
        Recording::note(|recording| {
            recording.module(&module, name, source);
            recording.layout(&layout, &layout_entries);
        });
        Self { name, module, group_layout, layout, slots }
    }
}

pub fn compute_pipeline(
    device: &wgpu::Device,
    program: &Program,
    entry: &str,
    compilation_options: wgpu::PipelineCompilationOptions,
) -> wgpu::ComputePipeline {
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: Some(program.name),
        layout: Some(&program.layout),
        module: &program.module,
        entry_point: Some(entry),
        compilation_options,
        cache: None,
    };
    #[cfg(all(test, feature = "io"))]
    Recording::note(|recording| recording.compute_pipeline(&descriptor));
    device.create_compute_pipeline(&descriptor)
}

/// Its modules and its layout are those of [`Program`]s.
pub fn render_pipeline(
    device: &wgpu::Device,
    descriptor: &wgpu::RenderPipelineDescriptor,
) -> wgpu::RenderPipeline {
    #[cfg(all(test, feature = "io"))]
    Recording::note(|recording| recording.render_pipeline(descriptor));
    device.create_render_pipeline(descriptor)
}

pub(super) fn parse(name: &str, source: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(source, name)));
    let info =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(source, name)));
    (module, info)
}

fn stage(stage: naga::ShaderStage) -> wgpu::ShaderStages {
    match stage {
        naga::ShaderStage::Vertex => wgpu::ShaderStages::VERTEX,
        naga::ShaderStage::Fragment => wgpu::ShaderStages::FRAGMENT,
        _ => wgpu::ShaderStages::COMPUTE,
    }
}

/// How a texture is read through samplers, or what a sampler reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sampling {
    None,
    Filtered,
    /// WebGPU filters neither depth nor integers.
    Unfiltered,
}

impl Sampling {
    fn of(module: &naga::Module, image: naga::Handle<naga::GlobalVariable>) -> Self {
        match module.types[module.global_variables[image].ty].inner {
            TypeInner::Image { class: ImageClass::Sampled { kind: ScalarKind::Float, .. }, .. } => {
                Self::Filtered
            }
            _ => Self::Unfiltered,
        }
    }
}

fn binding_type(
    space: AddressSpace,
    ty: &TypeInner,
    sampling: Sampling,
    offsets: Offsets,
) -> wgpu::BindingType {
    use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};
    let buffer = |ty| {
        let has_dynamic_offset = ty == BufferBindingType::Uniform && offsets == Offsets::Dynamic;
        BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
    };
    match (space, ty) {
        (AddressSpace::Uniform, _) => buffer(BufferBindingType::Uniform),
        (AddressSpace::Storage { access }, _) => {
            buffer(BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) })
        }
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            let view_dimension = match (dim, arrayed) {
                (ImageDimension::D3, _) => TextureViewDimension::D3,
                (_, true) => TextureViewDimension::D2Array,
                _ => TextureViewDimension::D2,
            };
            let sample_type = match class {
                ImageClass::Storage { format, .. } => {
                    let access = wgpu::StorageTextureAccess::WriteOnly;
                    return BindingType::StorageTexture {
                        access,
                        format: storage_format(format),
                        view_dimension,
                    };
                }
                ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureSampleType::Uint,
                ImageClass::Sampled { .. } => {
                    TextureSampleType::Float { filterable: sampling == Sampling::Filtered }
                }
                _ => TextureSampleType::Depth,
            };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        }
        (_, TypeInner::Sampler { comparison: true }) => BindingType::Sampler(SamplerBindingType::Comparison),
        _ if sampling == Sampling::Unfiltered => BindingType::Sampler(SamplerBindingType::NonFiltering),
        _ => BindingType::Sampler(SamplerBindingType::Filtering),
    }
}

fn storage_format(format: StorageFormat) -> wgpu::TextureFormat {
    match format {
        StorageFormat::R32Uint => wgpu::TextureFormat::R32Uint,
        StorageFormat::R32Float => wgpu::TextureFormat::R32Float,
        StorageFormat::Rg32Uint => wgpu::TextureFormat::Rg32Uint,
        StorageFormat::Rgba8Unorm => wgpu::TextureFormat::Rgba8Unorm,
        StorageFormat::Rgba16Float => wgpu::TextureFormat::Rgba16Float,
        StorageFormat::Rgba32Uint => wgpu::TextureFormat::Rgba32Uint,
        StorageFormat::Rgba32Float => wgpu::TextureFormat::Rgba32Float,
        other => panic!("storage format {other:?} is not listed here"),
    }
}
