//! The passes of a view that a host gives its G-buffer to, and what they allocate.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, UVec2};
use wgpu::TextureFormat;

use super::{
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
        squares.gather(graph, None).resolve_floats(graph, results);
    });
    graph
}

impl ViewRequest {
    /// For a view that only gathers light.
    pub fn new(position: DVec3, size: UVec2) -> Self {
        Self { position, size, shows_voxels: false, bytes: usual_bytes(size) }
    }
}

/// Hosts ask in every frame, so the answers for the last few sizes are kept.
fn usual_bytes(size: UVec2) -> u64 {
    const MOST_SIZES: usize = 8;
    static KNOWN: Mutex<Vec<(UVec2, u64)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, bytes)) = known.iter().find(|&&(other, _)| other == size) {
        return bytes;
    }
    // No device has larger textures.
    let possible = size.clamp(UVec2::ONE, UVec2::splat(1 << 15));
    let bytes = plan(&ConeFrame::blank(Stratum::Solid, ConeVariant::default(), possible), false).bytes();
    known.insert(0, (size, bytes));
    known.truncate(MOST_SIZES);
    bytes
}
