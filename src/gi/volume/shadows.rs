//! Each light rasterizes the scene from its own view, a patch of a map at a time.

use glam::{DMat4, DVec3, Vec3};
use wgpu::TextureFormat;

use super::shadow_pass::{DEPTH, ShadowPass, TINT};
use crate::{
    gi::{
        dispatch::Bindings,
        lights::{Atlas, Patch},
    },
    gpu::{
        Named, Recorder,
        geometry::{DrawList, Frustum, Geometry, Opacity, Phase, Viewport},
        resources,
    },
};

/// A patch, ready to be drawn.
struct Bound<'a> {
    patch: Patch,
    group: wgpu::BindGroup,
    casters: DrawList<'a>,
}

fn confine(patch: &Patch, pass: &mut wgpu::RenderPass) {
    let (corner, side, size) = (patch.view.corner, patch.view.side as f32, patch.max - patch.min);
    pass.set_viewport(corner.x as f32, corner.y as f32, side, side, 0.0, 1.0);
    pass.set_scissor_rect(corner.x + patch.min.x, corner.y + patch.min.y, size.x, size.y);
}

/// A texture, and a view of each layer to draw into.
struct Layers {
    all: wgpu::TextureView,
    each: Vec<wgpu::TextureView>,
}

impl Layers {
    fn new(device: &wgpu::Device, size: glam::UVec3, format: TextureFormat) -> Self {
        let (dimension, usage) =
            (wgpu::TextureViewDimension::D2Array, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let all = resources::texture(device, "shadow maps", size, dimension, format, usage);
        Self { each: (0..size.z).map(|layer| resources::layer(&all, layer)).collect(), all }
    }
}

pub struct ShadowMaps {
    size: glam::UVec3,
    has_tint: bool,
    depth: Layers,
    tint: Layers,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, atlas: &Atlas) -> Self {
        Self {
            size: atlas.size,
            has_tint: atlas.has_tint(),
            depth: Layers::new(device, atlas.size, DEPTH),
            tint: Layers::new(device, atlas.tint_size(), TINT),
        }
    }

    pub fn suits(&self, atlas: &Atlas) -> bool {
        (self.size, self.has_tint) == (atlas.size, atlas.has_tint())
    }

    pub fn named(&self) -> [Named<'_>; 2] {
        [("shadow_maps", &self.depth.all), ("tint_maps", &self.tint.all)]
    }

    /// `origin` is that of the geometry's grid space, in lattice space.
    pub fn encode(
        &self,
        pass: &ShadowPass,
        recorder: &mut Recorder,
        bindings: &mut Bindings,
        geometry: &Geometry,
        patches: &[Patch],
        origin: DVec3,
    ) {
        let from_grid = |from_lattice: DMat4| (from_lattice * DMat4::from_translation(origin)).as_mat4();
        let mut whole = Vec::new();
        for &patch in patches {
            let view = bindings.uniform(&from_grid(patch.view.clip_from_lattice));
            let group = bindings.binder.group(&pass.program, &[&[("clip_from_grid", &view)]]);
            let (frustum, size) = (Frustum::new(from_grid(patch.volume())), patch.max - patch.min);
            let casters = geometry.casters(&frustum);
            let Some((culling, plan)) = geometry.plan_culling(&casters, frustum, size) else {
                whole.push(Bound { patch, group, casters });
                continue;
            };
            let viewport = Viewport {
                origin: Vec3::ZERO,
                clip_from_offset: from_grid(patch.clip_from_lattice()),
                previous_clip_from_offset: None,
                corner: patch.view.corner + patch.min,
                size,
            };
            let target = (&viewport, &self.depth.each[patch.view.layer as usize]);
            let draw = |recorder: &mut Recorder, casters: &DrawList, phase| {
                let bound = Bound { patch, group: group.clone(), casters: casters.clone() };
                self.draw_depth(pass, recorder, &[bound], phase);
            };
            let casters = pass.culling.encode(recorder, &mut bindings.binder, (culling, &plan), target, draw);
            self.draw_tint(pass, recorder, &[Bound { patch, group, casters }]);
        }
        whole.sort_by_key(|bound| bound.patch.view.layer);
        for layer in whole.chunk_by(|a, b| a.patch.view.layer == b.patch.view.layer) {
            self.draw_depth(pass, recorder, layer, Phase::Early);
            self.draw_tint(pass, recorder, layer);
        }
    }

    /// For patches of one layer. The early phase first clears them.
    fn draw_depth(&self, pass: &ShadowPass, recorder: &mut Recorder, patches: &[Bound], phase: Phase) {
        let first = patches[0].patch;
        let (load, clear) = match phase {
            Phase::Late => (wgpu::LoadOp::Load, None),
            Phase::Early if first.max - first.min == self.size.truncate() => (wgpu::LoadOp::Clear(0.0), None),
            Phase::Early => (wgpu::LoadOp::Load, Some(&pass.clear_depth)),
        };
        let target = recorder.render("shadows", &[], self.depth_of(&first, load));
        draw(target, patches, clear, &[(Opacity::Opaque, &pass.opaque), (Opacity::Masked, &pass.masked)]);
    }

    fn draw_tint(&self, pass: &ShadowPass, recorder: &mut Recorder, patches: &[Bound]) {
        if !self.has_tint {
            return;
        }
        let (first, load) = (patches[0].patch, wgpu::LoadOp::Load);
        let tint = wgpu::RenderPassColorAttachment {
            view: &self.tint.each[first.view.layer as usize],
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let target = recorder.render("shadows", &[Some(tint)], self.depth_of(&first, load));
        draw(target, patches, Some(&pass.clear_tint), &[(Opacity::Transparent, &pass.see_through)]);
    }

    fn depth_of(
        &self,
        patch: &Patch,
        load: wgpu::LoadOp<f32>,
    ) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
        Some(wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth.each[patch.view.layer as usize],
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        })
    }
}

fn draw(
    mut target: wgpu::RenderPass,
    patches: &[Bound],
    clear: Option<&wgpu::RenderPipeline>,
    kinds: &[(Opacity, &wgpu::RenderPipeline)],
) {
    for Bound { patch, group, casters } in patches {
        confine(patch, &mut target);
        if let Some(clear) = clear {
            target.set_pipeline(clear);
            target.draw(0..3, 0..1);
        }
        for &(opacity, pipeline) in kinds {
            target.set_pipeline(pipeline);
            target.set_bind_group(0, group, &[]);
            casters.record(&mut target, opacity, |_, _| {});
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DVec4, UVec2};

    use super::*;
    use crate::{
        gi::{Quality, library::library, lights::MapView},
        gpu::{readback, testing::gpu},
        scene::{Light, Material, Object, Scene, builtin::shapes},
    };

    /// Balls along +Z from the origin, of which a wall hides most.
    fn crowd() -> Scene {
        let mut scene = Scene::default();
        let (ball, grey) =
            (scene.meshes.add(shapes::sphere(0.03, 12)), scene.materials.add(Material::default()));
        for index in 0..1600 {
            let place =
                DVec3::new(f64::from(index % 40) / 20.0 - 1.0, f64::from(index / 40) / 20.0 - 1.0, 3.0);
            scene.objects.add(Object::new(ball, grey, DAffine3::from_translation(place)));
        }
        let wall = DAffine3::from_translation(DVec3::new(-0.8, 0.0, 2.8));
        scene.add(shapes::cuboid(Vec3::new(1.5, 2.0, 0.01)), Material::default(), wall);
        scene.lights.add(Light::point(DVec3::ZERO, 1.0));
        scene
    }

    #[test]
    fn culling_saves_triangles_and_changes_no_texel() {
        let (device, queue, scene) = (&gpu().device, &gpu().queue, crowd());
        let (pass, mut bindings) = (ShadowPass::new(device, &library()), Bindings::new(device, queue));
        let mut geometry = Geometry::new(device, queue, &pass.geometry);
        geometry.update(&scene, DAffine3::IDENTITY);
        let atlas = Atlas::new(&scene, &[], Quality::Low, 1, false).unwrap();
        let lamp = [DVec4::X * 2.5, DVec4::Y * 2.5, DVec4::W * 0.01, DVec4::Z];
        let sun = [DVec4::X * 0.9, DVec4::Y * 0.9, DVec4::new(0.0, 0.0, -0.2, 0.9), DVec4::W];
        for (rows, min) in [(lamp, UVec2::ZERO), (sun, UVec2::ZERO), (lamp, UVec2::new(37, 90))] {
            let clip_from_lattice = DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose();
            let view =
                MapView { clip_from_lattice, range: None, layer: 0, corner: UVec2::new(512, 256), side: 512 };
            let patch = Patch { view, min, max: UVec2::splat(512) };
            let [culled, whole] = [true, false].map(|culls| {
                let maps = ShadowMaps::new(device, &atlas);
                let mut encoder = device.create_command_encoder(&Default::default());
                let recorder = &mut Recorder::from(&mut encoder);
                if culls {
                    maps.encode(&pass, recorder, &mut bindings, &geometry, &[patch], DVec3::ZERO);
                } else {
                    let view = bindings.uniform(&clip_from_lattice.as_mat4());
                    let group = bindings.binder.group(&pass.program, &[&[("clip_from_grid", &view)]]);
                    let casters = geometry.casters(&Frustum::new(patch.volume().as_mat4()));
                    maps.draw_depth(&pass, recorder, &[Bound { patch, group, casters }], Phase::Early);
                }
                queue.submit([encoder.finish()]);
                pollster::block_on(readback::texture::<f32>(gpu(), &maps.depth.all)).unwrap()
            });
            assert!(culled == whole && whole.iter().any(|&depth| depth > 0.0));
            let drawn = u64::from(geometry.shadow_culling().unwrap().read_triangles(gpu()));
            assert!((scene.triangle_count() / 20..scene.triangle_count() / 4).contains(&drawn), "{drawn}");
        }
    }
}
