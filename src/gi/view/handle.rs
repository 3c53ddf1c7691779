//! A view, as hosts see it.

use glam::UVec2;

use super::{
    eye::EyeFrame,
    hosted::{GLASS_RESULTS, HostStratum, LAMPS, RESULTS, Specular, floats, plan},
    screen::Eye,
    signals::Rays,
    surfaces::Surfaces,
    tracing::{Stratum, Tracing},
};
use crate::{
    gi::{tracer::Tracer, volume::Volume},
    gpu::{
        Named, Recorder,
        graph::{Executor, Graph, ImageShape},
    },
};

const VOXELS: &str = "voxel result";

/// What a host's frame takes from a renderer, for its mirrors and glass to be rays.
pub(crate) struct RayCaster<'a> {
    /// It holds the uniforms of `rays`.
    pub graph: Graph,
    pub rays: Rays,
    pub resources: Vec<Named<'a>>,
    pub glass: Option<Surfaces<'a>>,
}

/// The bounced light that one camera sees. For another size, make another view; the volume stays.
pub struct View {
    device: wgpu::Device,
    size: UVec2,
    solid: Tracing,
    clear: Tracing,
    /// Whether the last frame cast rays.
    has_cast: bool,
    executor: Executor,
    results: [wgpu::TextureView; 3],
    lamps: Option<wgpu::TextureView>,
    glass: Option<[wgpu::TextureView; 2]>,
    voxels: Option<wgpu::TextureView>,
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "View({})", self.size)
    }
}

impl View {
    /// `size` is in pixels, and within the device's limit for textures.
    pub fn new(tracer: &Tracer, size: UVec2) -> Self {
        let (device, size) = (tracer.device(), size.max(UVec2::ONE));
        Self {
            device: device.clone(),
            size,
            solid: Tracing::default(),
            clear: Tracing::default(),
            has_cast: false,
            executor: tracer.executor(),
            results: RESULTS.map(|(name, format)| ImageShape::new(size, format).create(device, name)),
            lamps: None,
            glass: None,
            voxels: None,
        }
    }

    /// Traces one frame's cones from `surfaces`, with the settings that the volume was last updated
    /// with. Submit the commands before the next call.
    pub fn trace<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        volume: &Volume,
        eye: &Eye,
        surfaces: Surfaces,
    ) {
        self.trace_with(&mut recorder.into(), volume, eye, surfaces, None);
    }

    pub(crate) fn trace_with(
        &mut self,
        recorder: &mut Recorder,
        volume: &Volume,
        eye: &Eye,
        surfaces: Surfaces,
        caster: Option<RayCaster>,
    ) {
        let advance = |tracing: &mut Tracing, stratum, surfaces: Surfaces| HostStratum {
            frame: tracing.advance(stratum, volume.stages(), eye, self.size),
            has_motion: surfaces.motion.is_some(),
        };
        let solid = advance(&mut self.solid, Stratum::Solid, surfaces);
        let glass_surfaces = caster.as_ref().and_then(|caster| caster.glass);
        let glass = glass_surfaces.map(|glass| advance(&mut self.clear, Stratum::Clear, glass));
        if glass.is_none() {
            self.clear.interrupt();
        }
        let new = |name| floats(self.size).create(&self.device, name);
        self.lamps = solid.frame.variant.has_lamps.then(|| self.lamps.take().unwrap_or_else(|| new(LAMPS)));
        self.glass = glass.map(|_| self.glass.take().unwrap_or_else(|| GLASS_RESULTS.map(new)));

        let has_screen_light = std::mem::replace(&mut self.has_cast, caster.is_some());
        let (mut graph, specular, mut given) = caster.map_or_else(Default::default, |caster| {
            (caster.graph, Some(Specular { rays: caster.rays, glass, has_screen_light }), caster.resources)
        });
        plan(&mut graph, solid, specular.as_ref());
        given.extend(surfaces.named(Stratum::Solid));
        given.extend(glass_surfaces.into_iter().flat_map(|glass| glass.named(Stratum::Clear)));
        let results = RESULTS.map(|(name, _)| name).into_iter().zip(&self.results);
        let optional = GLASS_RESULTS
            .into_iter()
            .zip(self.glass.iter().flatten())
            .chain([LAMPS].into_iter().zip(&self.lamps));
        given.extend(results.chain(optional).map(|(name, result)| (name, result as _)));
        given.extend(volume.named());
        self.executor.record(recorder, &graph, &given);
    }

    pub(crate) fn size(&self) -> UVec2 {
        self.size
    }

    /// `Rgba32Float`: illuminance over π, from all but the lights themselves. Multiply it by the
    /// diffuse albedo.
    pub fn diffuse(&self) -> &wgpu::TextureView {
        &self.results[0]
    }

    /// `Rgba32Float`: the mean radiance over the GGX lobe. Multiply it by the lobe's albedo, as
    /// with a prefiltered environment map.
    pub fn glossy(&self) -> &wgpu::TextureView {
        &self.results[1]
    }

    /// `R32Float`: 1 in the open and 0 when enclosed. [`Self::diffuse`] already accounts for it.
    pub fn occlusion(&self) -> &wgpu::TextureView {
        &self.results[2]
    }

    /// With more than 256 lights on, `Rgba32Float`: the direct illuminance over π from lamps that
    /// `voxcone_direct` does not give, with their shadows. Ask again after each [`Self::trace`].
    pub fn lamps(&self) -> Option<&wgpu::TextureView> {
        self.lamps.as_ref()
    }

    /// `Rgba32Float`: the radiance that reaches the glass's front surface from behind. Multiply it by
    /// the share that this surface passes. It is there if the last frame was
    /// [traced with glass](crate::render::Mirrors::trace).
    pub fn through_glass(&self) -> Option<&wgpu::TextureView> {
        self.glass.as_ref().map(|[transmitted, _]| transmitted)
    }

    /// As [`Self::glossy`], for that glass.
    pub fn glass_reflection(&self) -> Option<&wgpu::TextureView> {
        self.glass.as_ref().map(|[_, reflected]| reflected)
    }

    /// All that it has allocated.
    #[cfg(test)]
    pub(crate) fn bytes(&self) -> u64 {
        let results =
            self.results.iter().chain(&self.lamps).chain(&self.voxels).chain(self.glass.iter().flatten());
        let padding = crate::gpu::Padding::Included;
        self.executor.bytes(padding)
            + results.map(|result| ImageShape::of(result).bytes(padding)).sum::<u64>()
    }

    /// Traces cones from the eye, which show the octree itself. They end at nodes as wide as they
    /// are, or at `level` if one is given. In the `Rgba32Float` result, alpha is the steps taken.
    pub fn trace_voxels<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        volume: &Volume,
        eye: &Eye,
        level: Option<u32>,
    ) -> &wgpu::TextureView {
        let (mut graph, shape) = (Graph::default(), floats(self.size));
        let picture = graph.output(VOXELS, shape);
        EyeFrame::new(volume.stages(), eye, self.size, level).trace(&mut graph, picture);
        let voxels = &*self.voxels.get_or_insert_with(|| shape.create(&self.device, VOXELS));
        self.executor.record(
            &mut recorder.into(),
            &graph,
            &[&[(VOXELS, voxels as _)], &volume.named()[..]].concat(),
        );
        voxels
    }
}
