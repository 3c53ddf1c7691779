//! The entities that have a mesh.

use bevy::{
    camera::visibility::{RenderLayers, VisibilityRange},
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        entity_disabling::Disabled,
        query::QueryData,
        system::SystemParam,
    },
    light::NotShadowCaster,
    mesh::{
        morph::MeshMorphWeights,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::Extract,
    tasks::ComputeTaskPool,
};
use voxcone::{
    glam::DAffine3,
    scene::{self, Id, Object},
};

use super::{
    materials::Converter,
    meshes::{Meshes, Shape},
    observer::Observer,
    rig::Pose,
    scene::Mirror,
};
use crate::{
    components::{NotVoxelized, VoxelMaterial},
    convert,
};

/// An entity's own copy of a mesh that is skinned or morphed.
struct Posed {
    source: AssetId<Mesh>,
    mesh: Id<scene::Mesh>,
    is_skinned: bool,
    pose: Pose,
    /// Whether `mesh` has been deformed to `pose`.
    is_current: bool,
}

#[derive(Resource, Default)]
pub struct Objects {
    placed: EntityHashMap<(Id<Object>, AssetId<Mesh>)>,
    posed: EntityHashMap<Posed>,
    /// The entities whose assets are not there yet, or cannot be used. They are tried again in each frame.
    waiting: EntityHashSet,
}

impl Objects {
    fn place(&mut self, entity: Entity, object: Object, source: AssetId<Mesh>, mirror: &mut Mirror) {
        let pool = &mut mirror.scene.objects;
        match self.placed.get_mut(&entity) {
            Some((id, old_source)) => {
                *old_source = source;
                if pool.get(*id) != Some(&object) {
                    pool.replace(*id, object);
                }
            }
            None => {
                let id = pool.add(object);
                self.placed.insert(entity, (id, source));
                mirror.note_turnover(id);
            }
        }
    }

    fn remove(&mut self, entity: Entity, mirror: &mut Mirror) {
        self.unpose(entity, mirror);
        if let Some((object, _)) = self.placed.remove(&entity) {
            mirror.note_turnover(object);
            mirror.scene.objects.remove(object);
        }
    }

    fn unpose(&mut self, entity: Entity, mirror: &mut Mirror) {
        if let Some(posed) = self.posed.remove(&entity) {
            mirror.scene.meshes.remove(posed.mesh);
        }
    }

    /// The mesh that an entity shows, and where.
    fn mesh(&mut self, item: &SourceItem, shape: &Shape, mirror: &mut Mirror) -> (Id<scene::Mesh>, DAffine3) {
        let (source, transform) = (item.mesh.id(), convert::transform(item.transform));
        let is_skinned = item.has_skin && shape.rig.has_joints();
        let is_morphed = item.has_weights && shape.rig.has_targets();
        if !is_skinned && !is_morphed {
            self.unpose(item.entity, mirror);
            return (shape.mesh, transform);
        }
        let posed = self.posed.entry(item.entity).or_insert_with(|| {
            let empty = scene::Mesh::new(Vec::new(), Vec::new()).expect("an empty mesh has no faults");
            Posed {
                source,
                mesh: mirror.scene.meshes.add(empty),
                is_skinned,
                pose: default(),
                is_current: false,
            }
        });
        posed.is_current &= posed.source == source;
        (posed.source, posed.is_skinned) = (source, is_skinned);
        // Joints are in world space, and Bevy ignores a skinned mesh's own transform.
        (posed.mesh, if is_skinned { DAffine3::IDENTITY } else { transform })
    }
}

#[derive(QueryData)]
pub struct Source {
    entity: Entity,
    mesh: &'static Mesh3d,
    material: Option<&'static MeshMaterial3d<StandardMaterial>>,
    voxel_material: Option<&'static VoxelMaterial>,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    range: Option<&'static VisibilityRange>,
    has_skin: Has<SkinnedMesh>,
    has_weights: Has<MeshMorphWeights>,
}

impl SourceItem<'_, '_> {
    /// `None` if it takes no part. Of a model's levels of detail only the nearest does.
    fn material(&self, observer: &Observer) -> Option<AssetId<StandardMaterial>> {
        let is_nearest = self.range.is_none_or(|range| range.start_margin.start <= 0.0);
        let handle = self.voxel_material.map(|own| &own.0).or(self.material.map(|drawn| &drawn.0))?;
        let is_placed = self.transform.affine().is_finite();
        (is_nearest && is_placed && observer.sees(self.visibility, self.layers)).then(|| handle.id())
    }
}

/// Bevy's direct light passes through what casts no shadow, so the light that bounces must too.
type Voxelized = (Without<NotVoxelized>, Without<NotShadowCaster>);

type Touched = Or<(
    Changed<Mesh3d>,
    Changed<MeshMaterial3d<StandardMaterial>>,
    Changed<VoxelMaterial>,
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<RenderLayers>,
    Changed<VisibilityRange>,
    Added<SkinnedMesh>,
    Added<MeshMorphWeights>,
    Added<NotVoxelized>,
    Added<NotShadowCaster>,
    Added<Disabled>,
)>;

#[derive(SystemParam)]
pub struct Changes<'w, 's> {
    touched: Query<'w, 's, Entity, (With<Mesh3d>, Allow<Disabled>, Touched)>,
    meshes: RemovedComponents<'w, 's, Mesh3d>,
    materials: RemovedComponents<'w, 's, MeshMaterial3d<StandardMaterial>>,
    voxel_materials: RemovedComponents<'w, 's, VoxelMaterial>,
    layers: RemovedComponents<'w, 's, RenderLayers>,
    ranges: RemovedComponents<'w, 's, VisibilityRange>,
    skins: RemovedComponents<'w, 's, SkinnedMesh>,
    weights: RemovedComponents<'w, 's, MeshMorphWeights>,
    exclusions: RemovedComponents<'w, 's, NotVoxelized>,
    non_casters: RemovedComponents<'w, 's, NotShadowCaster>,
    enabled: RemovedComponents<'w, 's, Disabled>,
}

impl Changes<'_, '_> {
    fn read(&mut self) -> impl Iterator<Item = Entity> {
        (self.touched.iter())
            .chain(self.meshes.read())
            .chain(self.materials.read())
            .chain(self.voxel_materials.read())
            .chain(self.layers.read())
            .chain(self.ranges.read())
            .chain(self.skins.read())
            .chain(self.weights.read())
            .chain(self.exclusions.read())
            .chain(self.non_casters.read())
            .chain(self.enabled.read())
    }
}

pub fn extract(
    (mut objects, mut meshes, mut mirror): (ResMut<Objects>, ResMut<Meshes>, ResMut<Mirror>),
    mut materials: Converter,
    observer: Res<Observer>,
    mut changes: Extract<Changes<'static, 'static>>,
    sources: Extract<Query<Source, Voxelized>>,
    mesh_assets: Extract<Res<Assets<Mesh>>>,
) {
    let mut dirty = std::mem::take(&mut objects.waiting);
    dirty.extend(changes.read());
    if observer.has_new_layers {
        dirty.extend(sources.iter().map(|item| item.entity));
    }
    if !meshes.replaced.is_empty() {
        let users = objects.placed.iter().filter(|(_, (_, source))| meshes.replaced.contains(source));
        dirty.extend(users.map(|(&entity, _)| entity));
        objects
            .posed
            .values_mut()
            .for_each(|posed| posed.is_current &= !meshes.replaced.contains(&posed.source));
    }
    for entity in dirty {
        let wanted = sources.get(entity).ok().and_then(|item| Some((item.material(&observer)?, item)));
        let Some((material, item)) = wanted else {
            objects.remove(entity, &mut mirror);
            continue;
        };
        let shape = meshes.find(item.mesh.id(), &mesh_assets, &mut mirror);
        let Some((shape, material)) = shape.zip(materials.find(material, &mut mirror)) else {
            objects.remove(entity, &mut mirror);
            objects.waiting.insert(entity);
            continue;
        };
        let (mesh, transform) = objects.mesh(&item, shape, &mut mirror);
        objects.place(entity, Object::new(mesh, material, transform), item.mesh.id(), &mut mirror);
    }
}

type Deformers<'a> = (Option<&'a SkinnedMesh>, Option<&'a MeshMorphWeights>);

pub fn extract_poses(
    mut objects: ResMut<Objects>,
    deformers: Extract<Query<Deformers>>,
    joints: Extract<Query<&GlobalTransform>>,
    shared_weights: Extract<Query<&MorphWeights>>,
    bind_poses: Extract<Res<Assets<SkinnedMeshInverseBindposes>>>,
) {
    for (&entity, posed) in &mut objects.posed {
        let Ok((skin, weights)) = deformers.get(entity) else { continue };
        let weights = match weights {
            Some(MeshMorphWeights::Value { weights }) => weights.as_slice(),
            Some(&MeshMorphWeights::Reference(owner)) => {
                shared_weights.get(owner).map_or(&[][..], MorphWeights::weights)
            }
            None => &[],
        };
        let matrices = skin.filter(|_| posed.is_skinned).and_then(|skin| {
            let pairs = skin.joints.iter().zip(bind_poses.get(&skin.inverse_bindposes)?.iter());
            pairs
                .map(|(&joint, &bind)| Some(convert::matrix(joints.get(joint).ok()?.to_matrix() * bind)))
                .collect()
        });
        let pose = Pose { weights: weights.into(), joints: matrices.unwrap_or_default() };
        posed.is_current &= pose == posed.pose;
        posed.pose = pose;
    }
}

/// Moves the vertices of the meshes whose pose has changed. The main world does not wait for this.
pub fn deform(
    mut objects: ResMut<Objects>,
    mut mirror: ResMut<Mirror>,
    meshes: Res<Meshes>,
    observer: Res<Observer>,
) {
    if observer.cameras.is_empty() {
        return;
    }
    let (pool, meshes) = (&mirror.scene.meshes, &*meshes);
    let deformed = ComputeTaskPool::get().scope(|scope| {
        // A skinned mesh waits until its joints and bind poses are there.
        let is_ready = |posed: &Posed| !posed.is_skinned || !posed.pose.joints.is_empty();
        for posed in objects.posed.values_mut().filter(|posed| !posed.is_current && is_ready(posed)) {
            posed.is_current = true;
            scope.spawn(async move {
                let shape = meshes.get(posed.source)?;
                let rest = pool.get(shape.mesh)?;
                // A pose that is not finite leaves the last one.
                Some((posed.mesh, rest.deformed(shape.rig.apply(rest.positions(), &posed.pose)).ok()?))
            });
        }
    });
    deformed.into_iter().flatten().for_each(|(id, mesh)| mirror.scene.meshes.replace(id, mesh));
}
