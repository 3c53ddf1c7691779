//! Cones from the eye, and the beams that find where they may start.

use glam::UVec2;
use wgpu::TextureFormat;

use super::screen::Screen;
use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, LazyKernel, resources},
};

/// The side of the smallest square that has a beam, in pixels.
pub const SMALLEST_BEAM: u32 = 8;
const BEAM_SIDES: [u32; 3] = [4 * SMALLEST_BEAM, 2 * SMALLEST_BEAM, SMALLEST_BEAM];

pub struct EyePass {
    beams: [LazyKernel; 3],
    /// Without beams, and with.
    cones: [LazyKernel; 2],
}

pub struct EyeTargets {
    pub screen: wgpu::Buffer,
    starts: [wgpu::TextureView; 3],
    pub picture: wgpu::TextureView,
}

impl EyeTargets {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        Self {
            screen: resources::uniform::<Screen>(device, "eye"),
            starts: BEAM_SIDES.map(|side| {
                resources::image(device, "starts", (size + side - 1) / side, TextureFormat::R32Float)
            }),
            picture: resources::image(device, "voxels", size, TextureFormat::Rgba32Float),
        }
    }
}

impl EyePass {
    pub fn new() -> Self {
        let kernel = |entry, side: u32, has_parent: bool| {
            LazyKernel::new("gi/eye", entry, &[("SIDE", side.into()), ("HAS_PARENT", has_parent.into())])
        };
        Self {
            beams: BEAM_SIDES.map(|side| kernel("beam", side, side != BEAM_SIDES[0])),
            cones: [false, true].map(|has_parent| kernel("main", 1, has_parent)),
        }
    }

    pub fn encode(&self, dispatcher: &mut Dispatcher, targets: &EyeTargets, size: UVec2, with_beams: bool) {
        let EyeTargets { screen, starts, picture } = targets;
        for step in (0..BEAM_SIDES.len()).filter(|_| with_beams) {
            // The first beams have no parent, and read nothing from the texture that stands in.
            let parent = &starts[(step + 2) % 3];
            let squares = Groups::Pixels((size + BEAM_SIDES[step] - 1) / BEAM_SIDES[step]);
            dispatcher.run(
                "beams",
                &self.beams[step],
                &[("screen", screen), ("starts", parent), ("next_starts", &starts[step])],
                squares,
            );
        }
        let kernel = &self.cones[usize::from(with_beams)];
        dispatcher.run(
            "eye cones",
            kernel,
            &[("screen", screen), ("starts", &starts[2]), ("picture", picture)],
            Groups::Pixels(size),
        );
    }
}
