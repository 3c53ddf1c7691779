//! All the copies of one mesh with one material, whichever objects they belong to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    instances::{BLOCK_INSTANCES, Block, Copies},
    materials::Opacity,
    mesh::GpuMesh,
};
use crate::scene::{Id, Material, Mesh, Scene};

pub type BatchKey = (Id<Mesh>, Id<Material>);

pub struct Batch {
    pub key: BatchKey,
    pub mesh: Arc<GpuMesh>,
    pub opacity: Opacity,
    pub stream_bits: u32,
    pub blocks: Vec<Block>,
}

/// What a batch is to hold.
pub struct Plan<'a> {
    pub key: BatchKey,
    pub mesh: &'a Arc<Mesh>,
    pub material: &'a Material,
    pub instances: usize,
    /// The copies in each block.
    pub blocks: Vec<Vec<Copies>>,
}

/// The batches of a scene, in the order of their first objects. None is empty.
pub fn plan(scene: &Scene) -> Vec<Plan<'_>> {
    let (mut plans, mut places) = (Vec::new(), FxHashMap::default());
    for (id, object) in scene.objects.iter().filter(|(_, object)| !object.transforms.is_empty()) {
        let key = (object.mesh, object.material);
        let place = places.entry(key).or_insert_with(|| {
            let mesh = scene.meshes.shared(key.0).filter(|mesh| !mesh.triangles().is_empty())?;
            let material = scene.materials.get(key.1)?;
            plans.push(Plan { key, mesh, material, instances: 0, blocks: Vec::new() });
            Some(plans.len() - 1)
        });
        let Some(plan) = place.map(|place| &mut plans[place]) else { continue };
        let mut rest = 0..object.transforms.len();
        while !rest.is_empty() {
            let (block, filled) = (plan.instances / BLOCK_INSTANCES, plan.instances % BLOCK_INSTANCES);
            let taken = rest.len().min(BLOCK_INSTANCES - filled);
            plan.blocks.resize_with(block + 1, Vec::new);
            plan.blocks[block].push((id, rest.start as u32..(rest.start + taken) as u32));
            (plan.instances, rest.start) = (plan.instances + taken, rest.start + taken);
        }
    }
    plans
}
