//! The picture as a screen shows it.

use glam::UVec2;

use super::{Layer, bindings::Bindings, mean::Mean, shaders::Kernels};
use crate::gpu::{Groups, Library, Named, Program, Recorder, resources};

/// How a layer's values become colours.
#[derive(Clone, Copy, Debug)]
pub(super) enum Coding {
    Light,
    Color,
    Plain,
    Depth,
    Luminance,
    Steps,
}

impl Coding {
    pub const ALL: [Self; 6] =
        [Self::Light, Self::Color, Self::Plain, Self::Depth, Self::Luminance, Self::Steps];

    fn of(layer: Layer) -> Self {
        match layer {
            Layer::Final | Layer::Direct | Layer::Indirect | Layer::Voxels => Self::Light,
            Layer::Albedo | Layer::Occlusion => Self::Color,
            Layer::Normal => Self::Plain,
            Layer::Depth => Self::Depth,
            Layer::Luminance => Self::Luminance,
            Layer::Steps => Self::Steps,
        }
    }
}

pub(super) struct Display {
    pub latest: wgpu::TextureView,
    /// A copy rather than a twin that takes turns, so that a window can keep showing one texture.
    previous: wgpu::TextureView,
}

impl Display {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let image = || resources::image(device, "display", size, wgpu::TextureFormat::Rgba8Unorm);
        Self { latest: image(), previous: image() }
    }
}

pub(super) struct DisplayPass {
    kernels: Kernels<3>,
}

pub(super) struct DisplayInputs<'a> {
    pub layer: Layer,
    pub mean: &'a Mean,
    pub depth: &'a wgpu::TextureView,
    pub squares: Option<&'a wgpu::TextureView>,
    /// Whether the last display is blended in.
    pub persists: bool,
    pub display: &'a Display,
    pub pixels: Groups<'a>,
}

impl DisplayPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program =
            Program::new(device, "render/display", &library.source("render/display"), &["display"], &[]);
        Self { kernels: Kernels::new(program, "display", ["CODING", "PERSISTS", "HAS_SQUARES"]) }
    }

    pub fn encode(&mut self, recorder: &mut Recorder, bindings: &mut Bindings, inputs: DisplayInputs) {
        let DisplayInputs { layer, mean, depth, squares, persists, display, pixels } = inputs;
        if persists {
            let (from, to) = (display.latest.texture(), display.previous.texture());
            recorder.encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
        }
        let kernel = self
            .kernels
            .get(&bindings.device, [Coding::of(layer) as u32, persists.into(), squares.is_some().into()]);
        let squares = squares.unwrap_or(&bindings.no_squares).clone();
        let own: [Named; _] = [
            ("mean", &mean.latest),
            ("depth_image", depth),
            ("squares_image", &squares),
            ("previous_display", &display.previous),
            ("next_display", &display.latest),
        ];
        recorder.compute("display", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
