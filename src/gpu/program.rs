//! Shader modules whose bind group layout is read from their source.

use wgpu::naga::{self, AddressSpace, ImageClass, ImageDimension, ScalarKind, StorageFormat, TypeInner};

/// A module, and the resources that its entry points use from group 0.
#[derive(Clone, Debug)]
pub struct Program {
    pub name: &'static str,
    pub module: wgpu::ShaderModule,
    pub group_layout: wgpu::BindGroupLayout,
    pub layout: wgpu::PipelineLayout,
    /// Each resource's name and binding.
    pub(super) slots: Vec<(String, u32)>,
}

impl Program {
    /// `later_groups` are the layouts of groups 1 and up, which someone else makes and binds.
    ///
    /// Panics if `source` is not valid WGSL: it is ours, and every test compiles it.
    pub fn new(
        device: &wgpu::Device,
        name: &'static str,
        source: &str,
        entry_points: &[&str],
        later_groups: &[&wgpu::BindGroupLayout],
    ) -> Self {
        let (parsed, info) = parse(name, source);
        let entries = parsed.entry_points.iter().enumerate();
        let entries: Vec<_> =
            entries.filter(|(_, entry)| entry_points.contains(&entry.name.as_str())).collect();
        assert_eq!(entries.len(), entry_points.len(), "{name} lacks one of {entry_points:?}");
        let (mut slots, mut layout_entries) = (Vec::new(), Vec::new());
        for (handle, variable) in parsed.global_variables.iter() {
            let Some(binding) = variable.binding.filter(|binding| binding.group == 0) else { continue };
            let (mut visibility, mut filterable) = (wgpu::ShaderStages::NONE, false);
            for &(index, entry) in &entries {
                let uses = info.get_entry_point(index);
                if !uses[handle].is_empty() {
                    visibility |= stage(entry.stage);
                    filterable |= uses.sampling_set.iter().any(|key| key.image == handle);
                }
            }
            if !visibility.is_empty() {
                let ty = binding_type(variable.space, &parsed.types[variable.ty].inner, filterable);
                slots.push((variable.name.clone().unwrap_or_default(), binding.binding));
                layout_entries.push(wgpu::BindGroupLayoutEntry {
                    binding: binding.binding,
                    visibility,
                    ty,
                    count: None,
                });
            }
        }
        let label = Some(name);
        let group_layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &layout_entries });
        let groups: Vec<_> =
            std::iter::once(&group_layout).chain(later_groups.iter().copied()).map(Some).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        Self { name, module, group_layout, layout, slots }
    }
}

/// A compute pipeline.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub program: Program,
    pub pipeline: wgpu::ComputePipeline,
}

impl Kernel {
    /// `overrides` give values to the module's `override` declarations.
    pub fn of(device: &wgpu::Device, program: Program, entry: &str, overrides: &[(&str, f64)]) -> Self {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(program.name),
            layout: Some(&program.layout),
            module: &program.module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: overrides,
                ..Default::default()
            },
            cache: None,
        });
        Self { program, pipeline }
    }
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

fn binding_type(space: AddressSpace, ty: &TypeInner, filterable: bool) -> wgpu::BindingType {
    use wgpu::{BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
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
                ImageClass::Sampled { .. } => TextureSampleType::Float { filterable },
                _ => TextureSampleType::Depth,
            };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        }
        (_, TypeInner::Sampler { comparison: true }) => BindingType::Sampler(SamplerBindingType::Comparison),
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
