//! A view, as hosts see it.

use glam::UVec2;

use super::{
    eye::EyeFrame,
    hosted::{LAMPS, RESULTS, floats, plan},
    screen::Eye,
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

/// The bounced light that one camera sees. For another size, make another view; the volume stays.
pub struct View {
    device: wgpu::Device,
    size: UVec2,
    tracing: Tracing,
    executor: Executor,
    results: [wgpu::TextureView; 3],
    lamps: Option<wgpu::TextureView>,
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
            tracing: Tracing::default(),
            executor: tracer.executor(),
            results: RESULTS.map(|(name, format)| ImageShape::new(size, format).create(device, name)),
            lamps: None,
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
        let frame = self.tracing.advance(Stratum::Solid, volume.stages(), eye, self.size);
        let new = || floats(self.size).create(&self.device, LAMPS);
        self.lamps = frame.variant.has_lamps.then(|| self.lamps.take().unwrap_or_else(new));
        let mut given: Vec<Named> = vec![
            ("depth_buffer", surfaces.depth),
            ("normal_buffer", surfaces.normal),
            ("roughness_buffer", surfaces.roughness),
        ];
        given.extend(surfaces.motion.map(|motion| ("motion", motion as _)));
        given.extend(RESULTS.iter().zip(&self.results).map(|(&(name, _), result)| (name, result as _)));
        given.extend(self.lamps.as_ref().map(|lamps| (LAMPS, lamps as _)));
        given.extend(volume.named());
        self.executor.record(&mut recorder.into(), &plan(&frame, surfaces.motion.is_some()), &given);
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

    /// All that it has allocated.
    #[cfg(test)]
    pub(crate) fn bytes(&self) -> u64 {
        let results = self.results.iter().chain(&self.lamps).chain(&self.voxels);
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
