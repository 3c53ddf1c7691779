//! What has moved or deformed since an earlier frame, and where it was then.

use std::{ops::Range, sync::Arc};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{
    frustum::{Frustum, Overlap},
    instances::{Placer, rows},
    layout::Instance,
    mesh::{GpuMesh, is_deformation},
    store::Geometry,
};
use crate::scene::{Mesh, Scene};

/// A geometry as it was. It shares the scene's parts, and holds nothing on the GPU.
pub struct Snapshot {
    scene: Arc<Scene>,
    revision: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MovedInstance {
    now: Instance,
    /// To the present grid space.
    earlier_rows: [[f32; 4]; 3],
}

pub struct MovedBatch<'a> {
    pub mesh: &'a GpuMesh,
    /// The mesh as it was, if it has deformed.
    earlier: Option<Arc<Mesh>>,
    pub instances: Range<u32>,
}

impl MovedBatch<'_> {
    /// Where the vertices of a part were, if they have moved within the mesh.
    pub fn earlier_positions(&self, part: usize) -> Option<Vec<Vec3>> {
        let (earlier, origin) = (self.earlier.as_ref()?, self.mesh.origin);
        Some(self.mesh.parts[part].topology.gather(earlier, |vertex| earlier.positions()[vertex] - origin))
    }
}

#[derive(Default)]
pub struct Moves<'a> {
    pub batches: Vec<MovedBatch<'a>>,
    pub instances: Vec<MovedInstance>,
}

/// Further instances are taken to be at rest. It keeps their buffer within WebGPU's 256 MiB.
const MAX_MOVED: usize = 1 << 21;

impl Geometry {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { scene: self.scene.clone(), revision: self.revision() }
    }

    /// The instances in `frustum` that were elsewhere, or of another shape, in the `earlier` geometry.
    pub fn moves_since(&self, earlier: &Snapshot, frustum: &Frustum) -> Moves<'_> {
        let mut moves = Moves::default();
        if earlier.revision == self.revision() {
            return moves;
        }
        for batch in &self.batches {
            let mesh = &*batch.mesh;
            let earlier_mesh = earlier.scene.meshes.shared(batch.key.0);
            let deformed = earlier_mesh
                .filter(|old| !Arc::ptr_eq(old, &mesh.source) && is_deformation(&mesh.source, old));
            let [then, now] = [&earlier.scene, &self.scene].map(|scene| Placer {
                scene,
                mesh,
                grid_from_world: &self.grid_from_world,
            });
            let blocks =
                batch.blocks.iter().filter(|block| deformed.is_some() || block.revision > earlier.revision);
            let sources = blocks.flat_map(|block| &block.sources);
            let moved = sources
                .filter(|source| deformed.is_some() || source.pose(now.scene) != source.pose(then.scene))
                .filter_map(|&source| now.transform(source).zip(then.transform(source)))
                .filter(|(now, _)| frustum.overlap(mesh.aabb.transformed(now)) != Overlap::Outside)
                .map(|(now, then)| MovedInstance {
                    now: Instance { rows: rows(now), ..Zeroable::zeroed() },
                    earlier_rows: rows(then),
                });
            let first = moves.instances.len();
            moves.instances.extend(moved.take(MAX_MOVED - first));
            if moves.instances.len() > first {
                let instances = first as u32..moves.instances.len() as u32;
                moves.batches.push(MovedBatch { mesh, earlier: deformed.cloned(), instances });
            }
        }
        moves
    }
}
