//! Cones from the eye, and the beams that find where they may start.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    constants::SMALLEST_BEAM,
    screen::{Eye, Screen},
};
use crate::{
    gi::{library::library, settings::Cones, stages::Stages},
    gpu::graph::{Graph, Groups, Image, ImageShape, Shader},
};

const EYE: Shader = Shader::new("gi/eye", library);

const BEAM_SIDES: [u32; 3] = [4 * SMALLEST_BEAM, 2 * SMALLEST_BEAM, SMALLEST_BEAM];

/// One frame of cones from the eye, as plain data.
#[derive(Clone, Copy, Debug)]
pub struct EyeFrame {
    screen: Screen,
    has_beams: bool,
}

impl EyeFrame {
    /// The cones end at nodes as wide as they are, or at `level` if one is given.
    pub fn new(stages: &Stages, eye: &Eye, size: UVec2, level: Option<u32>) -> Self {
        let mut screen = eye.screen(size, stages.grid_from_world());
        (screen.eye_spread, screen.eye_width) = match level {
            Some(level) => (0.0, (level.min(16) as f32).exp2()),
            None => (
                Cones::spread(stages.cones.eye_aperture).max(screen.rays.direction[1].length()),
                screen.rays.origin[1].length(),
            ),
        };
        Self { screen, has_beams: stages.cones.subdivision }
    }

    /// `picture` is `Rgba32Float`, and gets the steps in its alpha.
    pub fn trace(&self, graph: &mut Graph, picture: Image) {
        let (screen, size, mut starts) = (graph.uniform(&self.screen), self.screen.size, None);
        let kernel = |entry, side: u32, has_parent: bool| {
            EYE.kernel(entry).with("SIDE", side).with("HAS_PARENT", has_parent)
        };
        for side in BEAM_SIDES.into_iter().filter(|_| self.has_beams) {
            let squares = size.map(|pixels| pixels.div_ceil(side));
            let next = graph.image(ImageShape::new(squares, TextureFormat::R32Float));
            graph
                .dispatch("beams", kernel("beam", side, starts.is_some()), Groups::pixels(squares))
                .read("screen", screen)
                .read("starts", starts.replace(next))
                .write("next_starts", next);
        }
        graph.count_cones(size.element_product().into());
        graph
            .dispatch("eye cones", kernel("main", 1, starts.is_some()), Groups::pixels(size))
            .read("screen", screen)
            .read("starts", starts)
            .write("picture", picture);
    }
}
