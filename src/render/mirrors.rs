//! The renderer's mirrors and glass, for a host that draws its own surfaces.

use bytemuck::Zeroable;
use glam::Mat4;

use super::{passes::Variant, resident::Shading, staging::Stage, uniform::Frame};
use crate::{
    gi::{Eye, RayCaster, Rays, Recorder, Surfaces, Tracer, View, Volume},
    gpu::graph::{Bindings, Graph},
    raster::{Appearances, AtlasLimits, Detail, TextureFilter},
};

/// Makes a [`View`]'s sharp reflections exact, and finds what is seen through glass. Rays meet the scene's triangles,
/// which show with their own materials and textures, on the screen or off it.
///
/// It holds those materials on the GPU, so one serves all the views of a scene. With the `low` and `medium` presets, a
/// scene with neither mirrors nor glass costs it nothing.
pub struct Mirrors {
    tracer: Tracer,
    appearances: Appearances,
    shading: Shading,
}

impl std::fmt::Debug for Mirrors {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mirrors").finish_non_exhaustive()
    }
}

impl Mirrors {
    /// The materials are uploaded when they are first needed.
    pub fn new(tracer: &Tracer) -> Self {
        let device = tracer.device();
        Self {
            tracer: tracer.clone(),
            appearances: Appearances::new(
                Detail::Full,
                AtlasLimits::new(&device.limits(), device.features()),
            ),
            shading: Shading::new(device, tracer.queue()),
        }
    }

    /// Takes the place of [`View::trace`].
    ///
    /// `glass` is a second G-buffer, with the nearest transmissive surface that no `solid` one hides. Its light is then in
    /// [`View::through_glass`] and [`View::glass_reflection`], provided that the scene has such a material.
    pub fn trace<'a>(
        &mut self,
        recorder: impl Into<Recorder<'a>>,
        view: &mut View,
        volume: &Volume,
        eye: &Eye,
        solid: Surfaces,
        glass: Option<Surfaces>,
    ) {
        let stages = volume.stages();
        if !stages.geometry.serves_rays() {
            return view.trace(recorder, volume, eye, solid);
        }
        self.appearances.update(&stages.voxels.census);
        self.shading.appearances.sync(self.tracer.device(), self.tracer.queue(), &mut self.appearances);

        // Rays read no more of a frame than this.
        let grid_from_world = stages.grid_from_world();
        let frame = Frame {
            clip_from_offset: Mat4::IDENTITY,
            eye: grid_from_world.transform_point3(eye.world_from_view.translation).as_vec3(),
            voxel_size: grid_from_world.matrix3.x_axis.length_recip() as f32,
            size: view.size(),
            texture_filter: TextureFilter::from(stages.voxels.settings().quality) as u32,
            ..Frame::zeroed()
        };
        let (mut graph, mut bindings) = (Graph::default(), Bindings::default());
        bindings.read("frame", graph.uniform(&frame)).read("stage", graph.uniform(&Stage::zeroed()));
        let variant = Variant {
            traits: self.appearances.traits,
            has_penumbras: stages.has_penumbras(),
            ..Variant::default()
        };
        // A host has no other way to show what is behind a thin pane.
        let rays = Rays { refracts: true, ..variant.rays(bindings) };
        let caster = RayCaster { graph, rays, resources: self.shading.named(), glass };
        view.trace_with(&mut recorder.into(), volume, eye, solid, Some(caster));
    }
}
