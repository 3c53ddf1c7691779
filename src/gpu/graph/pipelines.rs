//! Pipelines as plain descriptions.

use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::gpu::{Library, Offsets, Program, compute_pipeline, render_pipeline};

/// A file of `shaders/`, and the constants that it is compiled with.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    file: &'static str,
    library: fn() -> Library,
}

/// A file always has the same library.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.file.hash(state);
    }
}

impl Shader {
    pub const fn new(file: &'static str, library: fn() -> Library) -> Self {
        Self { file, library }
    }

    pub fn kernel(self, entry: &'static str) -> Kernel {
        Kernel { shader: self, entry, overrides: SmallVec::new() }
    }
}

/// An entry point of a shader, with values for its `override` declarations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    shader: Shader,
    entry: &'static str,
    overrides: SmallVec<[(&'static str, u32); 4]>,
}

impl Kernel {
    pub fn with(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.overrides.push((name, value.into()));
        self
    }
}

/// A render pipeline. Its vertices are pulled from storage, and its depth is reversed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Raster {
    /// The fragment stage has the same file and overrides.
    pub vertex: Kernel,
    pub fragment: Option<&'static str>,
    pub target: Option<wgpu::ColorTargetState>,
    pub culls_back_faces: bool,
    pub depth_test: wgpu::CompareFunction,
    pub writes_depth: bool,
}

impl Raster {
    /// Keeps the depth of the nearest surface, seen from either side.
    pub fn depth_only(vertex: Kernel) -> Self {
        let depth_test = wgpu::CompareFunction::Greater;
        Self { vertex, fragment: None, target: None, culls_back_faces: false, depth_test, writes_depth: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pipeline {
    Compute(Kernel),
    Render(Raster),
}

impl From<Kernel> for Pipeline {
    fn from(kernel: Kernel) -> Self {
        Self::Compute(kernel)
    }
}

impl From<Raster> for Pipeline {
    fn from(raster: Raster) -> Self {
        Self::Render(raster)
    }
}

pub(super) enum Compiled {
    Compute(Program, wgpu::ComputePipeline),
    Render(Program, wgpu::RenderPipeline),
}

impl Pipeline {
    pub(super) fn compile(&self, device: &wgpu::Device) -> Compiled {
        let (Kernel { shader, entry, overrides }, fragment) = match self {
            Self::Compute(kernel) => (kernel, None),
            Self::Render(raster) => (&raster.vertex, raster.fragment),
        };
        let entries: Vec<_> = [*entry].into_iter().chain(fragment).collect();
        let source = (shader.library)().source(shader.file);
        let program = Program::new(device, shader.file, &source, &entries, Offsets::Dynamic);
        let constants: Vec<_> = overrides.iter().map(|&(name, value)| (name, f64::from(value))).collect();
        // Some backends would have one thread zero all of a workgroup's memory. Our kernels set what they read.
        let options = wgpu::PipelineCompilationOptions {
            constants: &constants,
            zero_initialize_workgroup_memory: false,
        };
        let Self::Render(raster) = self else {
            let pipeline = compute_pipeline(device, &program, entry, options);
            return Compiled::Compute(program, pipeline);
        };
        let targets = [raster.target.clone()];
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(program.name),
            layout: Some(&program.layout),
            vertex: wgpu::VertexState {
                module: &program.module,
                entry_point: Some(entry),
                compilation_options: options.clone(),
                buffers: &[],
            },
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module: &program.module,
                entry_point: Some(entry),
                compilation_options: options,
                targets: &targets[..raster.target.iter().len()],
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: raster.culls_back_faces.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: wgpu::TextureFormat::Depth32Float,
                depth_write_enabled: Some(raster.writes_depth),
                depth_compare: Some(raster.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        };
        let pipeline = render_pipeline(device, &descriptor);
        Compiled::Render(program, pipeline)
    }
}
