//! The passes of a view that a host gives its G-buffer to, and what they allocate.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, UVec2};
use wgpu::TextureFormat;

use super::{
    signals::Rays,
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
pub const GLASS_RESULTS: [&str; 2] = ["transmitted result", "reflected result"];
const SCREEN_LIGHT: &str = "screen light";

pub fn floats(size: UVec2) -> ImageShape {
    ImageShape::new(size, TextureFormat::Rgba32Float)
}

/// One of a host's G-buffers, in one frame.
#[derive(Clone, Copy)]
pub struct HostStratum {
    pub frame: ConeFrame,
    pub has_motion: bool,
}

/// What a frame has whose mirrors and glass are rays.
pub struct Specular {
    pub rays: Rays,
    pub glass: Option<HostStratum>,
    /// Whether the last frame left the light of its solid surfaces.
    pub has_screen_light: bool,
}

/// A host's frame, from its G-buffer to its results.
pub fn plan(graph: &mut Graph, HostStratum { frame, has_motion }: HostStratum, specular: Option<&Specular>) {
    let size = frame.size();
    graph.lighting(|graph| {
        let screen_light = match specular.filter(|specular| specular.has_screen_light) {
            Some(_) => ScreenLight::Previous(
                graph.previous(SCREEN_LIGHT, ImageShape::new(size, TextureFormat::Rg32Uint)),
            ),
            None => ScreenLight::None,
        };
        let squares = frame.list_squares(graph, GuideSource::Host { has_motion }, screen_light);
        if frame.variant.has_lamps {
            let lamps = graph.output(LAMPS, floats(size));
            squares.gather_lamps(graph, lamps);
        }
        let results = RESULTS.map(|(name, format)| graph.output(name, ImageShape::new(size, format)));
        let gathered = squares.gather(graph, specular.map(|specular| &specular.rays));
        gathered.resolve_floats(graph, results);

        let Some(Specular { rays, glass, .. }) = specular else { return };
        let light = gathered.resolve_packed(graph);
        let light = graph.keep(SCREEN_LIGHT, light);
        let Some(HostStratum { frame, has_motion }) = *glass else { return };
        let behind = ScreenLight::Behind { light, guide: squares.guide };
        let squares = frame.list_squares(graph, GuideSource::Host { has_motion }, behind);
        let [transmitted, reflected] = GLASS_RESULTS.map(|name| graph.output(name, floats(size)));
        let unread = graph.image(ImageShape::new(size, TextureFormat::R32Float));
        squares.gather(graph, Some(rays)).resolve_floats(graph, [transmitted, reflected, unread]);
    });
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
    let (mut graph, frame) =
        (Graph::default(), ConeFrame::blank(Stratum::Solid, ConeVariant::default(), possible));
    plan(&mut graph, HostStratum { frame, has_motion: false }, None);
    let bytes = graph.bytes();
    known.insert(0, (size, bytes));
    known.truncate(MOST_SIZES);
    bytes
}
