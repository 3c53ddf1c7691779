//! Keeps the triangles on the GPU in step with a scene.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use glam::{DAffine3, UVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    aabb::Aabb,
    appearances::Appearances,
    batch::{self, Batch, Plan},
    cull::{Culler, TopLevel},
    draw::DrawList,
    frustum::Frustum,
    instances::{Block, Placer, Upload},
    layout::{GeometryLayout, Instance, VERTEX_BYTES},
    materials::{Detail, Materials, Opacity},
    mesh::GpuMesh,
    occlusion::{Capacity, CullPlan, Culling},
    streams::Stream,
    textures::TextureFilter,
};
use crate::scene::{Bounds, Id, Mesh, Scene};

/// One count for all geometries, so that whoever is handed another one sees that it differs.
static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

/// Culling a shadow map takes a dozen passes and reads every texel. That pays from this many triangles…
const LEAST_CULLED_CASTERS: u64 = 1 << 17;
/// …if there is also one for every so many texels.
const TEXELS_A_CASTER: u64 = 8;
/// The pixels and the most room that all maps are culled in, one after another.
const CULLED_PIXELS: UVec2 = UVec2::splat(2048);
const MOST_CULLED: Capacity = Capacity { draws: 1 << 12, candidates: 1 << 15 };

/// Positions, indices and instances, and what shadows need of materials.
pub struct Geometry {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// What was uploaded last.
    pub(super) scene: Arc<Scene>,
    pub(super) grid_from_world: DAffine3,
    revision: u64,
    bytes: u64,
    meshes: FxHashMap<Id<Mesh>, Arc<GpuMesh>>,
    pub(super) batches: Vec<Batch>,
    /// For each [`Opacity`].
    top_levels: [TopLevel; 3],
    shadow_appearances: Appearances,
    /// Only a scene with enough triangles has it.
    shadow_culling: Option<Culling>,
}

impl Geometry {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &GeometryLayout) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            scene: Arc::default(),
            grid_from_world: DAffine3::IDENTITY,
            revision: 0,
            bytes: 0,
            meshes: FxHashMap::default(),
            batches: Vec::new(),
            top_levels: Opacity::ALL.map(|opacity| TopLevel::new(&[], opacity)),
            shadow_appearances: Appearances::new(device, queue, layout),
            shadow_culling: None,
        }
    }

    /// Uploads what has changed since the last call, and tells whether anything in grid space had.
    /// Another `grid_from_world` rewrites the instances, and nothing else.
    pub fn update(&mut self, scene: &Scene, grid_from_world: DAffine3) -> bool {
        let (is_new_scene, is_new_grid) =
            (!scene.has_geometry_of(&self.scene), self.grid_from_world != grid_from_world);
        if !is_new_scene && !is_new_grid {
            return false;
        }
        let old = self.scene.clone();
        if is_new_scene {
            (self.scene, self.revision) =
                (Arc::new(scene.clone()), NEXT_REVISION.fetch_add(1, Ordering::Relaxed));
        }
        self.grid_from_world = grid_from_world;
        let plans = batch::plan(scene);
        self.upload_meshes(&plans);
        self.bytes = count_bytes(scene, &plans, &self.meshes);
        self.shadow_culling = culling_capacity(&plans).map(|capacity| {
            let kept = self.shadow_culling.take().filter(|culling| culling.capacity() == capacity);
            kept.unwrap_or_else(|| Culling::new(&self.device, &self.queue, CULLED_PIXELS, capacity))
        });

        let mut old_batches: FxHashMap<_, _> =
            self.batches.drain(..).map(|batch| (batch.key, batch)).collect();
        for Plan { key, material, blocks, .. } in plans {
            let (mesh, earlier) = (self.meshes[&key.0].clone(), old_batches.remove(&key));
            let stream_bits = Stream::bits(&mesh.source, material);
            let is_alike =
                |earlier: &Batch| Arc::ptr_eq(&earlier.mesh, &mesh) && earlier.stream_bits == stream_bits;
            let upload = Upload {
                device: &self.device,
                queue: &self.queue,
                placer: Placer { scene, mesh: &mesh, grid_from_world: &grid_from_world },
                stream_bits,
                old: &old,
                rewrites: is_new_grid || !earlier.as_ref().is_some_and(is_alike),
                revision: self.revision,
            };
            let mut old_blocks = earlier.into_iter().flat_map(|batch| batch.blocks);
            let blocks =
                blocks.into_iter().map(|copies| Block::new(copies, old_blocks.next(), upload)).collect();
            self.batches.push(Batch { key, mesh, opacity: Opacity::of(material), stream_bits, blocks });
        }
        self.top_levels = Opacity::ALL.map(|opacity| TopLevel::new(&self.batches, opacity));
        self.shadow_appearances.update(scene, &self.batches, (self.revision, Detail::Shadow), None);
        true
    }

    fn upload_meshes(&mut self, plans: &[Plan]) {
        let mut old_meshes = std::mem::take(&mut self.meshes);
        for &Plan { key: (id, _), mesh, .. } in plans {
            self.meshes.entry(id).or_insert_with(|| match old_meshes.remove(&id) {
                Some(old) if Arc::ptr_eq(&old.source, mesh) => old,
                old => Arc::new(GpuMesh::new(&self.device, &self.queue, mesh, old.as_deref())),
            });
        }
    }

    /// Grows when the scene's objects, meshes, materials or textures change, but not the grid.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// A box around everything, in grid space.
    pub fn bounds(&self) -> Bounds {
        self.top_levels.iter().map(|top| top.bvh.aabb()).collect::<Aabb>().into()
    }

    /// What a light draws.
    pub fn casters(&self, frustum: &Frustum) -> DrawList<'_> {
        let draws = self.top_levels.each_ref().map(|top| self.culler(frustum).draws(top));
        DrawList { appearances: &self.shadow_appearances, draws }
    }

    /// How to leave out the hidden ones among `casters`, if that is worth it for a map of `size`.
    pub fn plan_culling(
        &self,
        casters: &DrawList,
        frustum: Frustum,
        size: UVec2,
    ) -> Option<(&Culling, CullPlan<'_>)> {
        let least = LEAST_CULLED_CASTERS.max(u64::from(size.element_product()) / TEXELS_A_CASTER);
        let culling = self.shadow_culling.as_ref().filter(|_| casters.triangle_count() >= least)?;
        Some((culling, CullPlan::new(&self.casters(&frustum.in_parts()), culling.capacity())?))
    }

    #[cfg(test)]
    pub fn shadow_culling(&self) -> Option<&Culling> {
        self.shadow_culling.as_ref()
    }

    /// What a camera draws. It first brings the camera's own `appearances` up to this revision.
    pub fn draw_list<'a>(
        &'a self,
        appearances: &'a mut Appearances,
        filter: TextureFilter,
        frustum: &Frustum,
    ) -> DrawList<'a> {
        let made_for = (self.revision, Detail::Full(filter));
        appearances.update(&self.scene, &self.batches, made_for, Some(&self.shadow_appearances));
        DrawList { appearances, draws: self.top_levels.each_ref().map(|top| self.culler(frustum).draws(top)) }
    }

    fn culler<'a, 'b>(&'a self, frustum: &'b Frustum) -> Culler<'a, 'b> {
        Culler { batches: &self.batches, scene: &self.scene, grid_from_world: &self.grid_from_world, frustum }
    }

    /// The size of every buffer and texture, as they were allocated.
    #[cfg(test)]
    pub fn allocated_bytes(&self) -> u64 {
        let parts = self.meshes.values().flat_map(|mesh| &mesh.parts);
        let blocks = self.batches.iter().flat_map(|batch| &batch.blocks);
        let buffers =
            parts.flat_map(|part| [&part.positions, &part.indices]).chain(blocks.map(|block| &block.buffer));
        let culling = self.shadow_culling.as_ref().map_or(0, Culling::bytes);
        buffers.map(wgpu::Buffer::size).sum::<u64>() + self.shadow_appearances.bytes() + culling
    }

    /// The size of every buffer and texture for `scene`.
    pub fn bytes_for(scene: &Scene) -> u64 {
        count_bytes(scene, &batch::plan(scene), &FxHashMap::default())
    }

    /// Like [`Self::bytes_for`], but cheap enough for every frame: it reads only changed meshes.
    pub fn bytes_after(&self, scene: &Scene) -> u64 {
        if scene.has_geometry_of(&self.scene) {
            return self.bytes;
        }
        count_bytes(scene, &batch::plan(scene), &self.meshes)
    }
}

/// `None` if shadows are not culled.
fn culling_capacity(plans: &[Plan]) -> Option<Capacity> {
    let triangles = plans.iter().map(|plan| plan.mesh.triangles().len() as u64 * plan.instances as u64);
    let instances = plans.iter().map(|plan| plan.instances).sum::<usize>().next_power_of_two();
    let candidates = instances.min(MOST_CULLED.candidates as usize) as u32;
    (triangles.sum::<u64>() >= LEAST_CULLED_CASTERS).then_some(Capacity { candidates, ..MOST_CULLED })
}

fn count_bytes(scene: &Scene, plans: &[Plan], uploaded: &FxHashMap<Id<Mesh>, Arc<GpuMesh>>) -> u64 {
    let (mut stream_bytes, mut streams, mut materials) =
        (FxHashMap::default(), FxHashSet::default(), FxHashMap::default());
    let mut bytes = culling_capacity(plans).map_or(0, |capacity| Culling::bytes_for(CULLED_PIXELS, capacity));
    for &Plan { key: (id, material_id), mesh, material, instances, .. } in plans {
        let stream = *stream_bytes.entry(id).or_insert_with(|| {
            let kept = uploaded.get(&id).filter(|kept| Arc::ptr_eq(&kept.source, mesh));
            let positions = VERTEX_BYTES
                * kept.map_or_else(|| GpuMesh::vertex_count_for(mesh), |kept| kept.vertex_count());
            bytes += positions + size_of_val(mesh.triangles()) as u64;
            positions
        });
        let color = Stream::all(mesh, material)[0].filter(|_| Opacity::of(material) != Opacity::Opaque);
        if color.is_some_and(|color| streams.insert((id, color))) {
            bytes += stream;
        }
        bytes += (instances * size_of::<Instance>()) as u64;
        materials.insert(material_id, material);
    }
    bytes + Materials::shadow_bytes(scene, materials.into_values())
}
