//! Blended and transmissive surfaces: peeled off from front to back (Everitt 2001), and lit as solid ones are.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    bindings::{self, Bindings},
    gbuffer::{GBuffer, GBufferPass, LOBE_FORMAT, Peel, REMAINDER_FORMAT},
    shaders::Kernels,
};
use crate::{
    gi::{Eye, ScreenLight, Surfaces, Tracer, View, Volume},
    gpu::{Groups, Library, Named, Program, Recorder, geometry::DrawList, resources},
    scene::Material,
};

/// The surfaces of a pixel that are lit one by one. Any behind them shine as the last does. It is even.
const LAYERS: usize = 4;

/// What see-through surfaces need at the picture's size.
pub(super) struct Transparency {
    size: UVec2,
    /// The solid surfaces' samples, before the others are laid over them.
    pub solid_samples: wgpu::TextureView,
    /// Layers take turns at these.
    peels: [GBuffer; 2],
    remainder: wgpu::TextureView,
    /// The nearest layer's cones.
    view: View,
    /// One is made when something first refracts, and three when something disperses.
    refraction: Vec<wgpu::TextureView>,
}

impl Transparency {
    pub fn new(tracer: &Tracer, size: UVec2) -> Self {
        let device = tracer.device();
        Self {
            size,
            solid_samples: resources::image(device, "transparency", size, TextureFormat::Rgba32Uint),
            peels: [(); 2].map(|()| {
                GBuffer::new(device, size, resources::attachment(device, "lobes", size, LOBE_FORMAT))
            }),
            remainder: resources::attachment(device, "transparency", size, REMAINDER_FORMAT),
            view: View::packed(tracer, size),
            refraction: Vec::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        let images = [&self.solid_samples, &self.remainder].into_iter().chain(&self.refraction);
        let images = images.chain(self.peels.iter().map(|peel| &peel.lobes));
        resources::bytes_of(images) + self.view.bytes() + self.peels.iter().map(GBuffer::bytes).sum::<u64>()
    }
}

pub(super) struct TransparencyPass {
    refraction: Kernels<2>,
    add_layer: Kernels<6>,
    cover: Kernels<0>,
}

pub(super) struct TransparencyInputs<'a> {
    /// Only the see-through ones are drawn.
    pub draws: &'a DrawList<'a>,
    pub volume: &'a Volume,
    pub eye: Eye,
    pub exposure: Option<&'a wgpu::Buffer>,
    pub solid_depth: &'a wgpu::TextureView,
    /// Of this frame's solid surfaces.
    pub screen_light: ScreenLight<'a>,
    pub transparency: &'a mut Transparency,
    pub samples: &'a wgpu::TextureView,
}

impl TransparencyPass {
    pub fn new(device: &wgpu::Device, library: &Library) -> Self {
        let program = |file, entry| Program::new(device, file, &library.source(file), &[entry], &[]);
        let overrides = ["IS_NEAREST", "IS_LAST", "HAS_REFRACTION", "EXTENDED", "HAS_LAMPS", "HAS_PENUMBRAS"];
        Self {
            refraction: Kernels::new(program("render/refraction", "main"), "main", ["EXTENDED", "BAND"]),
            add_layer: Kernels::new(program("render/transparency", "add_layer"), "add_layer", overrides),
            cover: Kernels::new(program("render/transparency", "cover"), "cover", []),
        }
    }

    pub fn encode(
        &mut self,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        raster: &mut GBufferPass,
        inputs: TransparencyInputs,
    ) {
        let TransparencyInputs {
            draws,
            volume,
            eye,
            exposure,
            solid_depth,
            screen_light,
            transparency,
            samples,
        } = inputs;
        let Transparency { size, solid_samples, peels, remainder, view, refraction } = transparency;
        let pixels = Groups::Pixels(*size);
        let mut peel = |recorder: &mut Recorder,
                        bindings: &mut Bindings,
                        peels: &mut [GBuffer; 2],
                        layer: usize| {
            let [even, odd] = peels;
            let (into, last) = if layer.is_multiple_of(2) { (even, odd) } else { (odd, even) };
            let peel = Peel { draws, solid_depth, peeled_depth: &last.depth };
            if layer == 0 {
                // Nothing has been peeled off before the eye.
                recorder.render("see-through", &[], bindings::depth(&last.depth, wgpu::LoadOp::Clear(1.0)));
            }
            if layer < LAYERS {
                raster.peel(recorder, bindings, peel, into);
            } else {
                raster.multiply_remainder(recorder, bindings, peel, remainder);
            }
        };

        (0..2).for_each(|layer| peel(recorder, bindings, peels, layer));
        let bands: &[u32] =
            match [Material::refracts, Material::disperses].map(|does| draws.any_transparent(does)) {
                [_, true] => &[0, 1, 2],
                [true, _] => &[1],
                _ => &[],
            };
        let new = || resources::image(&bindings.device, "refraction", *size, TextureFormat::Rgba32Uint);
        refraction.resize_with(refraction.len().max(bands.len()), new);
        let (refraction, [front, back]) = (&refraction[..bands.len()], &*peels);
        for (rays, &band) in refraction.iter().zip(bands) {
            let own: [Named; _] = [
                ("back_depth", &back.depth),
                ("back_packed", &back.packed),
                ("back_extensions", back.extensions()),
                ("solid_depth", solid_depth),
                ("next_refraction", rays),
            ];
            let kernel = self.refraction.get(&bindings.device, [1, band]);
            let group = bindings.group(&kernel.program, &[&own[..], &front.named()].concat());
            recorder.compute("see-through", kernel, &[&group], pixels);
        }
        let surfaces =
            Surfaces { exposure, screen_light: Some(screen_light), refraction, ..peels[0].surfaces() };
        view.trace(&mut *recorder, volume, &eye, surfaces);
        view.resolve_packed(recorder);

        // The last layer writes the second, so `samples` is free again for the result.
        let stacks = [samples, view.wide_spare()];
        for layer in 0..LAYERS {
            let (gbuffer, is_last) = (&peels[layer % 2], layer == LAYERS - 1);
            let flags = [
                layer == 0,
                is_last,
                layer == 0 && !refraction.is_empty(),
                gbuffer.is_extended(),
                layer == 0 && view.lamps().is_some(),
                volume.has_penumbras(),
            ];
            let kernel = self.add_layer.get(&bindings.device, flags.map(u32::from));
            // Where nothing refracts, neither of those two is read.
            let own: [Named; _] = [
                ("lobe_image", &gbuffer.lobes),
                ("refraction", refraction.get(refraction.len() / 2).unwrap_or(&gbuffer.packed)),
                ("refracted_image", view.refracted().unwrap_or(view.glossy())),
                ("remainder_image", &*remainder),
                ("stack", stacks[1 - layer % 2]),
                ("next_stack", stacks[layer % 2]),
            ];
            let named = [&own[..], &gbuffer.named(), &bindings::lighting(volume, view)].concat();
            recorder.compute("see-through", kernel, &[&bindings.group(&kernel.program, &named)], pixels);
            if !is_last {
                peel(recorder, bindings, peels, layer + 2);
            }
        }
        let kernel = self.cover.get(&bindings.device, []);
        let own: [Named; _] = [
            ("stack", stacks[(LAYERS - 1) % 2]),
            ("solid_samples", &*solid_samples),
            ("next_samples", samples),
        ];
        recorder.compute("see-through", kernel, &[&bindings.group(&kernel.program, &own)], pixels);
    }
}
