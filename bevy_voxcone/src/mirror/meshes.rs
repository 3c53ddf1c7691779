//! Mesh assets.

use bevy::{
    asset::RenderAssetUsages,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::Extract,
};
use voxcone::scene::{self, Id};

use super::{
    attributes::{self, MeshError},
    rig::Rig,
    scene::Mirror,
};

pub struct Shape {
    /// At rest.
    pub mesh: Id<scene::Mesh>,
    pub rig: Rig,
}

#[derive(Resource, Default)]
pub struct Meshes {
    /// `None` for one that cannot be used.
    shapes: HashMap<AssetId<Mesh>, Option<Shape>>,
    /// Those that changed in this frame.
    pub replaced: HashSet<AssetId<Mesh>>,
}

impl Meshes {
    pub fn get(&self, id: AssetId<Mesh>) -> Option<&Shape> {
        self.shapes.get(&id)?.as_ref()
    }

    /// Converts a mesh when it is first used.
    pub fn find(&mut self, id: AssetId<Mesh>, assets: &Assets<Mesh>, mirror: &mut Mirror) -> Option<&Shape> {
        if !self.shapes.contains_key(&id) {
            self.convert(id, assets.get(id)?, mirror);
        }
        self.get(id)
    }

    fn convert(&mut self, id: AssetId<Mesh>, source: &Mesh, mirror: &mut Mirror) {
        let is_reported = matches!(self.shapes.get(&id), Some(None));
        let (pool, old) = (&mut mirror.scene.meshes, self.get(id).map(|shape| shape.mesh));
        let shape = match (attributes::convert(source).and_then(|mesh| Ok((mesh, Rig::of(source)?))), old) {
            (Ok((mesh, rig)), None) => Some(Shape { mesh: pool.add(mesh), rig }),
            (Ok((mesh, rig)), Some(old)) => {
                pool.replace(old, mesh);
                Some(Shape { mesh: old, rig })
            }
            // Its vertices have gone to the GPU, where they are still the ones that were read.
            (Err(MeshError::Access(_)), Some(_)) => return,
            (Err(error), _) => {
                if !is_reported && !matches!(error, MeshError::NoTriangles) {
                    warn!("mesh {id} is left out of the bounced light: {error}");
                }
                old.into_iter().for_each(|old| pool.remove(old));
                None
            }
        };
        if self.shapes.insert(id, shape).is_some() {
            self.replaced.insert(id);
        }
    }
}

pub fn extract(
    mut meshes: ResMut<Meshes>,
    mut mirror: ResMut<Mirror>,
    mut events: Extract<MessageReader<AssetEvent<Mesh>>>,
    assets: Extract<Res<Assets<Mesh>>>,
) {
    meshes.replaced.clear();
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => {
                let Some(source) = assets.get(id) else { continue };
                // Bevy is about to take such a mesh's vertices away, so it is read even if nothing uses it yet.
                let is_last_chance = source.asset_usage == RenderAssetUsages::RENDER_WORLD;
                if is_last_chance || meshes.shapes.contains_key(&id) {
                    meshes.convert(id, source, &mut mirror);
                }
            }
            AssetEvent::Unused { id } => {
                if let Some(Some(shape)) = meshes.shapes.remove(&id) {
                    mirror.scene.meshes.remove(shape.mesh);
                    meshes.replaced.insert(id);
                }
            }
            AssetEvent::Removed { .. } | AssetEvent::LoadedWithDependencies { .. } => {}
        }
    }
}
