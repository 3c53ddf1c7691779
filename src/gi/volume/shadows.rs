//! Each light rasterizes the scene from its own view. The patches of all maps are culled together, and those
//! in one layer of the texture are drawn together if the device can clip each to its own rectangle.

use glam::UVec2;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, CompareFunction};

use super::maps::{SHADOW_MAPS, TINT, TINT_MAPS};
use crate::{
    gi::{library::library, lights::Drawing, memory, stages::Stages},
    gpu::graph::{Bindings, Count, Draw, Graph, Handle, Load, Raster, Shader, Targets},
    raster::{Bin, Candidates, Culled, Culling, List, Phase, ViewNumber, Viewport},
};

const SCISSORED: Shader = Shader::new("gi/shadows_scissored", library);
const CLIPPED: Shader = Shader::new("gi/shadows_clipped", library);

/// Occlusion culling draws a patch in two passes and reads every texel. That pays from this many triangles…
const LEAST_OCCLUDED: u64 = 1 << 17;
/// …if there is also one for every so many texels…
const TEXELS_A_CASTER: u64 = 8;
/// …and each pyramid takes a dispatch, so only this many of the patches that are culled together get one.
const MOST_OCCLUDED: usize = 4;

/// What a light draws with one pipeline.
#[derive(Clone, Copy, PartialEq)]
enum Casters {
    Opaque,
    Masked,
    SeeThrough,
}

impl Casters {
    const ALL: [Self; 3] = [Self::Opaque, Self::Masked, Self::SeeThrough];

    fn bins(self) -> &'static [Bin] {
        match self {
            Self::Opaque => &[Bin::OneSided, Bin::TwoSided],
            Self::Masked => &[Bin::Masked],
            Self::SeeThrough => &[Bin::SeeThrough],
        }
    }

    fn raster(self, stages: &Stages, is_clipped: bool) -> Raster {
        let shader = if is_clipped { CLIPPED } else { SCISSORED };
        let painted = stages.appearances.traits.for_maps(shader.kernel("painted"));
        let part = |src_factor, dst_factor, operation| BlendComponent { src_factor, dst_factor, operation };
        // Colours are multiplied together, and the greatest depth, which is the nearest, is kept.
        let filter = BlendState {
            color: part(BlendFactor::Zero, BlendFactor::Src, BlendOperation::Add),
            alpha: part(BlendFactor::One, BlendFactor::One, BlendOperation::Max),
        };
        match self {
            Self::Opaque => Raster::depth_only(shader.kernel("plain")),
            Self::Masked => Raster { fragment: Some("masked"), ..Raster::depth_only(painted) },
            Self::SeeThrough => Raster {
                fragment: Some("see_through"),
                target: Some(wgpu::ColorTargetState { blend: Some(filter), ..TINT.into() }),
                writes_depth: false,
                ..Raster::depth_only(painted.with("TINTS", true))
            },
        }
    }
}

fn clearing(is_tint: bool) -> Raster {
    let depth =
        Raster { depth_test: CompareFunction::Always, ..Raster::depth_only(SCISSORED.kernel("cover")) };
    if is_tint {
        Raster { fragment: Some("clear"), target: Some(TINT.into()), writes_depth: false, ..depth }
    } else {
        depth
    }
}

/// A patch, and what it may see.
struct Job<'a> {
    layer: u32,
    viewport: Viewport,
    candidates: &'a Candidates,
    occludes: bool,
}

/// Patches that are drawn by the same calls.
struct Group {
    /// For each kind of [`Casters`].
    lists: [Option<List>; 3],
    /// If there is only one patch. Several are clipped by the vertex shader.
    scissor: Option<[UVec2; 2]>,
}

/// The patches of one layer that are culled together.
struct Layer<'a> {
    jobs: &'a [Job<'a>],
    first_view: u32,
    groups: Vec<Group>,
}

impl<'a> Job<'a> {
    fn new(stages: &Stages, Drawing { patch, casters, .. }: &'a Drawing) -> Self {
        let viewport = patch.viewport(stages.octree().pages.origin());
        Self { layer: patch.view.layer, viewport, candidates: casters, occludes: false }
    }
}

pub fn plan(graph: &mut Graph, stages: &Stages, drawings: &[Drawing]) {
    let mut jobs: Vec<_> = drawings.iter().map(|drawing| Job::new(stages, drawing)).collect();
    jobs.sort_by_key(|job| job.layer);
    let (room, mut rest) = (memory::shadow_runs(stages.geometry.footprint()), &mut jobs[..]);
    while !rest.is_empty() {
        let sums = rest.iter().scan(0, |sum, job| {
            Some(std::mem::replace(sum, *sum + job.candidates.runs) + job.candidates.runs)
        });
        let together;
        (together, rest) = rest.split_at_mut(sums.take_while(|&runs| runs <= room).count().max(1));
        choose_occluding(together);
        plan_together(graph, stages, together, room);
    }
}

/// Every pipeline that a later update could need for the same scene.
pub fn expect(graph: &mut Graph, stages: &Stages) {
    let kinds =
        Casters::ALL.into_iter().filter(|kind| kind.bins().iter().any(|&bin| stages.geometry.has_bin(bin)));
    for kind in kinds {
        [false, stages.clips_casters]
            .into_iter()
            .for_each(|is_clipped| graph.expect(kind.raster(stages, is_clipped)));
    }
    [false, stages.atlas.has_tint()].into_iter().for_each(|is_tint| graph.expect(clearing(is_tint)));
    Culling::expect(graph);
}

fn choose_occluding(jobs: &mut [Job]) {
    let pays = |job: &&mut Job| {
        job.candidates.triangles()
            >= LEAST_OCCLUDED.max(u64::from(job.viewport.size.element_product()) / TEXELS_A_CASTER)
    };
    let mut heavy: Vec<_> = jobs.iter_mut().filter(pays).collect();
    heavy.sort_by_key(|job| std::cmp::Reverse(job.candidates.runs));
    heavy.into_iter().take(MOST_OCCLUDED).for_each(|job| job.occludes = true);
}

fn plan_together(graph: &mut Graph, stages: &Stages, jobs: &[Job], room: u64) {
    let (mut culling, mut layers, mut views) = (Culling::default(), Vec::new(), Vec::<ViewNumber>::new());
    for jobs in jobs.chunk_by(|a, b| a.layer == b.layer) {
        let first_view = views.len();
        views.extend(
            jobs.iter()
                .map(|job| culling.add_view(&job.viewport, stages.atlas.size.truncate(), job.occludes)),
        );
        let at_once = if stages.clips_casters { jobs.len() } else { 1 };
        let groups = jobs.chunks(at_once).zip(views[first_view..].chunks(at_once)).map(|(jobs, views)| {
            let lists = Casters::ALL.map(|kind| {
                culling.add_list(jobs.iter().zip(views).flat_map(|(job, &view)| {
                    kind.bins().iter().map(move |&bin| (view, bin, &job.candidates.blocks[bin as usize][..]))
                }))
            });
            Group {
                lists,
                scissor: (jobs.len() == 1).then(|| [jobs[0].viewport.corner, jobs[0].viewport.size]),
            }
        });
        layers.push(Layer { jobs, first_view: first_view as u32, groups: groups.collect() });
    }
    let culled = culling.begin(graph, room.max(jobs[0].candidates.runs), None);
    if jobs.iter().any(|job| job.occludes) {
        culled.cull(graph, Phase::Early);
        layers
            .iter()
            .filter(|layer| layer.occludes())
            .for_each(|layer| layer.draw_depth(graph, stages, &culled, Phase::Early));
        for (job, &view) in jobs.iter().zip(&views).filter(|(job, _)| job.occludes) {
            culled.build_pyramid(graph, view, Handle::Layer(SHADOW_MAPS, job.layer));
        }
    }
    culled.cull(graph, Phase::Late);
    for layer in &layers {
        layer.draw_depth(graph, stages, &culled, Phase::Late);
        if stages.atlas.has_tint() {
            layer.draw_tint(graph, stages, &culled);
        }
    }
}

impl Layer<'_> {
    fn occludes(&self) -> bool {
        self.jobs.iter().any(|job| job.occludes)
    }

    /// The layer's first pass clears its patches.
    fn draw_depth(&self, graph: &mut Graph, stages: &Stages, culled: &Culled, phase: Phase) {
        let clears = phase == Phase::Early || !self.occludes();
        let is_whole = self.jobs[0].viewport.size == stages.atlas.size.truncate();
        let mut draws = Vec::from_iter((clears && !is_whole).then(|| self.clear(graph, culled, false)));
        for kind in [Casters::Opaque, Casters::Masked] {
            draws.extend(self.draws(graph, stages, culled, kind, phase));
        }
        let load = if clears && is_whole { Load::Clear(0.0) } else { Load::Keep };
        graph.render(
            "shadows",
            Targets { color: None, depth: (Handle::Layer(SHADOW_MAPS, self.jobs[0].layer), load) },
            draws,
        );
    }

    fn draw_tint(&self, graph: &mut Graph, stages: &Stages, culled: &Culled) {
        let mut draws = vec![self.clear(graph, culled, true)];
        draws.extend(self.draws(graph, stages, culled, Casters::SeeThrough, Phase::Late));
        let [tint, depth] = [TINT_MAPS, SHADOW_MAPS].map(|maps| Handle::Layer(maps, self.jobs[0].layer));
        graph.render(
            "shadows",
            Targets { color: Some((tint, Load::Keep)), depth: (depth, Load::ReadOnly) },
            draws,
        );
    }

    /// Two triangles for each patch.
    fn clear(&self, graph: &mut Graph, culled: &Culled, is_tint: bool) -> Draw {
        let mut bindings = Bindings::default();
        bindings.read("views", culled.views).read("first_view", graph.uniform(&self.first_view));
        Draw {
            raster: clearing(is_tint),
            bindings,
            count: Count::Direct(6 * self.jobs.len() as u32),
            scissor: None,
        }
    }

    fn draws(
        &self,
        graph: &mut Graph,
        stages: &Stages,
        culled: &Culled,
        kind: Casters,
        phase: Phase,
    ) -> Vec<Draw> {
        let each = self.groups.iter().filter_map(|&Group { lists, scissor }| {
            let draw =
                culled.draw(graph, lists[kind as usize]?, phase, kind.raster(stages, scissor.is_none()))?;
            Some(Draw { scissor, ..draw })
        });
        each.collect()
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DMat4, DVec3, DVec4, Vec3};

    use super::*;
    use crate::{
        gi::{
            Cones, Tracer, Volume, VoxelSettings, Voxels,
            lights::{MapView, Patch},
        },
        gpu::{Gpu, Resource, graph::Executor, readback, testing::gpu},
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

    /// The texels after three patches side by side have been drawn, and the executor that drew them.
    fn draw(gpu: &Gpu, scene: &Scene, occludes: bool) -> (Vec<f32>, Executor) {
        let tracer = Tracer::new(&gpu.device, &gpu.queue);
        let voxels = Voxels::build(scene, &VoxelSettings { resolution: 16, ..Default::default() }).unwrap();
        let mut volume = Volume::new(&tracer, voxels).unwrap();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        volume.update(&mut encoder, scene, &Cones::default()).unwrap();

        let stages = volume.stages();
        let world_from_lattice = DMat4::from(stages.grid_from_world().inverse())
            * DMat4::from_translation(-stages.octree().pages.origin());
        let lamp = [DVec4::X * 2.5, DVec4::Y * 2.5, DVec4::W * 0.01, DVec4::Z];
        let sun = [DVec4::X * 0.9, DVec4::Y * 0.9, DVec4::new(0.0, 0.0, -0.2, 0.9), DVec4::W];
        let patches = [(lamp, UVec2::ZERO), (sun, UVec2::ZERO), (lamp, UVec2::new(37, 90))];
        let drawings = patches.into_iter().zip(0..).map(|((rows, min), number)| {
            let clip_from_lattice =
                DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose() * world_from_lattice;
            let corner = UVec2::new(number % 2, number / 2) * 512;
            let view = MapView { clip_from_lattice, range: None, layer: 0, corner, side: 512 };
            let patch = Patch { view, min, max: UVec2::splat(512) };
            let casters = stages.geometry.candidates(Some(&patch.viewport(stages.octree().pages.origin())));
            Drawing { patch, casters, changed: None }
        });
        let drawings = Vec::from_iter(drawings);
        let jobs = drawings.iter().map(|drawing| Job { occludes, ..Job::new(stages, drawing) });
        let (jobs, mut graph, mut executor) = (Vec::from_iter(jobs), Graph::default(), tracer.executor());
        plan_together(&mut graph, stages, &jobs, jobs.iter().map(|job| job.candidates.runs).sum());
        executor.record(&mut (&mut encoder).into(), &graph, &volume.named());
        gpu.queue.submit([encoder.finish()]);
        let (_, maps) = volume.named().into_iter().find(|&(name, _)| name == SHADOW_MAPS).unwrap();
        let Resource::Texture(maps) = maps.resource() else { panic!() };
        (pollster::block_on(readback::texture(gpu, &maps)).unwrap(), executor)
    }

    #[test]
    fn occlusion_culling_saves_triangles_and_changes_no_texel() {
        let scene = crowd();
        let [(whole, all), (culled, few)] = [false, true].map(|occludes| draw(gpu(), &scene, occludes));
        assert!(culled == whole && whole.iter().any(|&depth| depth > 0.0));
        let [all, few] = [all, few].map(|executor| Culling::read_triangles(&executor));
        assert!((all / 20..all / 3).contains(&few), "{few} of {all}");
    }

    #[test]
    fn patches_that_are_clipped_get_the_texels_of_those_that_are_scissored() {
        let (scene, clipping) = (crowd(), Gpu::headless().unwrap());
        let [scissored, clipped] = [gpu(), &clipping].map(|gpu| draw(gpu, &scene, true).0);
        let differing = scissored.iter().zip(&clipped).filter(|(a, b)| (*a - *b).abs() > 1e-3 * *a).count();
        // Clipping makes new corners, which are snapped too.
        assert!(differing < 100, "{differing}");
    }
}
