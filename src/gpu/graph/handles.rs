//! What the passes of a graph refer to, before any of it exists on a device.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::{Padding, resources, tiled_side};

/// A two-dimensional image of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image(pub(super) usize);

/// A storage buffer of one graph. It can also hold the arguments of indirect calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(pub(super) usize);

/// Whatever a pass can bind or draw into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Image(Image),
    Buffer(Buffer),
    /// Bytes among the graph's uniforms.
    Uniform {
        offset: u32,
        size: u32,
    },
    /// What the graph's owner gives under this name when the graph is recorded.
    Given(&'static str),
    /// One layer of a given array of textures.
    Layer(&'static str, u32),
    /// WebGPU wants something bound even where a shader's branch is never taken.
    Unused,
}

impl From<Image> for Handle {
    fn from(image: Image) -> Self {
        Self::Image(image)
    }
}

impl From<Buffer> for Handle {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<T: Into<Self>> From<Option<T>> for Handle {
    fn from(optional: Option<T>) -> Self {
        optional.map_or(Self::Unused, Into::into)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    pub size: UVec2,
    pub format: TextureFormat,
}

impl ImageShape {
    pub fn new(size: UVec2, format: TextureFormat) -> Self {
        Self { size, format }
    }

    pub fn of(view: &wgpu::TextureView) -> Self {
        let texture = view.texture();
        Self::new(UVec2::new(texture.width(), texture.height()), texture.format())
    }

    pub fn bytes(self, padding: Padding) -> u64 {
        let size = if padding == Padding::Included { self.size.map(tiled_side) } else { self.size };
        let texel = self.format.block_copy_size(None).unwrap_or(4);
        u64::from(size.x) * u64::from(size.y) * u64::from(texel)
    }

    /// A zeroed texture that any pass can write, since it may go on to hold other images.
    pub fn create(self, device: &wgpu::Device, label: &str) -> wgpu::TextureView {
        let usage = match self.format {
            TextureFormat::Depth32Float => TextureUsages::RENDER_ATTACHMENT,
            TextureFormat::R32Uint | TextureFormat::Rg32Uint | TextureFormat::Rgba8Unorm => {
                TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING
            }
            _ => TextureUsages::STORAGE_BINDING,
        };
        let dimension = wgpu::TextureViewDimension::D2;
        resources::texture(device, label, self.size.extend(1), dimension, self.format, usage)
    }
}

/// Where an image's texture comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The pool. It holds nothing until a pass writes it.
    Transient,
    /// The image that an earlier graph kept under this name, or else zeros.
    Previous(&'static str),
    /// The owner gives it under this name.
    Given(&'static str),
}

/// All that a graph knows of an image.
#[derive(Clone, Debug)]
pub(super) struct ImageEntry {
    pub shape: ImageShape,
    pub origin: Origin,
    /// The name that it is kept under for later graphs.
    pub kept_as: Option<&'static str>,
}

/// A buffer keeps its content from one graph to the next, unless it has to grow.
#[derive(Clone, Debug)]
pub(super) struct BufferEntry {
    /// Its name, and how many buffers of that name came before it in the graph.
    pub key: (&'static str, usize),
    pub bytes: u64,
    /// What its start is filled with before the graph's first pass.
    pub content: Vec<u8>,
}
