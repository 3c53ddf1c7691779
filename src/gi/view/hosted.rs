//! The passes of a view that a host gives its G-buffer to, and what they allocate.

use glam::{DVec3, UVec2};
use wgpu::TextureFormat;

use super::{
    signals::Extras,
    squares::{GuideSource, ScreenLight},
    tracing::{ConeFrame, ConeVariant, Stratum},
};
use crate::{
    gi::request::ViewRequest,
    gpu::graph::{Graph, ImageShape},
};

/// What hosts are promised, under the names that graphs know them by.
pub const RESULTS: [(&str, TextureFormat); 3] = [
    ("diffuse result", TextureFormat::Rgba32Float),
    ("glossy result", TextureFormat::Rgba32Float),
    ("occlusion result", TextureFormat::R32Float),
];
pub const LAMPS: &str = "lamp result";

pub fn floats(size: UVec2) -> ImageShape {
    ImageShape::new(size, TextureFormat::Rgba32Float)
}

/// A host's frame, from its G-buffer to its results.
pub fn plan(frame: &ConeFrame, has_motion: bool) -> Graph {
    let (mut graph, size) = (Graph::default(), frame.size());
    graph.lighting(|graph| {
        let squares = frame.list_squares(graph, GuideSource::Host { has_motion }, ScreenLight::None);
        if frame.variant.has_lamps {
            let lamps = graph.output(LAMPS, floats(size));
            squares.gather_lamps(graph, lamps);
        }
        let results = RESULTS.map(|(name, format)| graph.output(name, ImageShape::new(size, format)));
        squares.gather(graph, Extras::default()).resolve_floats(graph, results);
    });
    graph
}

impl ViewRequest {
    /// For a view that only gathers light.
    pub fn new(position: DVec3, size: UVec2) -> Self {
        // No device has larger textures.
        let usual = ConeFrame::blank(
            Stratum::Solid,
            ConeVariant::default(),
            size.clamp(UVec2::ONE, UVec2::splat(1 << 15)),
        );
        Self { position, size, shows_voxels: false, bytes: plan(&usual, false).bytes() }
    }
}
