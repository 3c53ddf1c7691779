//! Shows a sculpture in a scene, in small objects so that an update costs only what moved.

use std::sync::Arc;

use glam::{DAffine3, DMat3, IVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{palette::Palette, sculpture::Sculpture, slots::entry};
use crate::scene::{Id, Material, Mesh, Object, Scene, Texture};

/// The side of the cube whose elements share objects, in element sizes: about 200 of each variant.
const BATCH_SIZE: f32 = 22.0;

/// The side of the cube whose faces share a mesh, in details: about 400 faces.
const CHUNK_SIZE: f32 = 9.0;

/// A sculpture's objects in one [`Scene`]. Always give it the same scene, or a clone of it.
#[derive(Debug)]
pub struct SculptureView {
    transform: DAffine3,
    shown: Option<Shown>,
}

#[derive(Debug)]
struct Shown {
    identity: Arc<()>,
    transform: DAffine3,
    texture: Id<Texture>,
    elements: Batches,
    canvas: Chunks,
}

impl SculptureView {
    /// A view that shows nothing until it is updated. `transform` places the sculpture in the scene.
    pub fn new(transform: DAffine3) -> Self {
        Self { transform, shown: None }
    }

    /// From the sculpture's space, in which strokes and rays are given, to the scene's.
    pub fn transform(&self) -> DAffine3 {
        self.transform
    }

    /// Moves the sculpture, at the next update.
    pub fn set_transform(&mut self, transform: DAffine3) {
        self.transform = transform;
    }

    /// Makes `scene` show `sculpture` as it is now. Only objects that changed are touched, unless the
    /// sculpture, its look or the transform is another than last time.
    pub fn update(&mut self, sculpture: &Sculpture, scene: &mut Scene) {
        let is_current = |shown: &Shown| {
            Arc::ptr_eq(&shown.identity, &sculpture.identity.0) && shown.transform == self.transform
        };
        if !self.shown.as_ref().is_some_and(is_current) {
            self.remove(scene);
        }
        let shown = self.shown.get_or_insert_with(|| Shown::new(sculpture, self.transform, scene));
        shown.elements.update(sculpture, self.transform, scene);
        shown.canvas.update(sculpture, self.transform, scene);
    }

    /// Takes everything that it added out of `scene`.
    pub fn remove(&mut self, scene: &mut Scene) {
        let Some(Shown { texture, elements, canvas, .. }) = self.shown.take() else { return };
        elements.batches.values().for_each(|batch| scene.objects.remove(batch.object));
        for (mesh, material) in elements.variants {
            scene.meshes.remove(mesh);
            scene.materials.remove(material);
        }
        for (object, mesh) in canvas.chunks.values().filter_map(|chunk| chunk.drawn) {
            scene.objects.remove(object);
            scene.meshes.remove(mesh);
        }
        scene.materials.remove(canvas.material);
        scene.textures.remove(texture);
    }
}

impl Shown {
    fn new(sculpture: &Sculpture, transform: DAffine3, scene: &mut Scene) -> Self {
        let palette = Palette::new(&sculpture.settings().look);
        let texture = scene.textures.add(palette.texture);
        let add = |(mesh, mut material): (Mesh, Material)| {
            material.base_color_texture = Some(texture.into());
            material.emission_texture = (material.emission != Vec3::ZERO).then(|| texture.into());
            (scene.meshes.add(mesh), scene.materials.add(material))
        };
        let variants = palette.variants.into_iter().map(add).collect();
        let material = scene.materials.add(palette.canvas);
        Self {
            identity: sculpture.identity.0.clone(),
            transform,
            texture,
            elements: Batches { variants, clock: 0, batches: FxHashMap::default(), places: Vec::new() },
            canvas: Chunks { material, clock: 0, chunks: FxHashMap::default(), cells: Vec::new() },
        }
    }
}

/// Cells are centred on the origin, where start shapes are.
fn cell(point: Vec3, side: f32) -> IVec3 {
    (point / side).round().as_ivec3()
}

/// A cell and a variant.
type BatchKey = (IVec3, usize);

#[derive(Debug)]
struct Batch {
    object: Id<Object>,
    /// The element behind each of the object's transforms.
    members: Vec<u32>,
}

#[derive(Debug)]
struct Batches {
    variants: Vec<(Id<Mesh>, Id<Material>)>,
    clock: u64,
    batches: FxHashMap<BatchKey, Batch>,
    /// Each element's batch, and its index there.
    places: Vec<Option<(BatchKey, usize)>>,
}

impl Batches {
    fn update(&mut self, sculpture: &Sculpture, placement: DAffine3, scene: &mut Scene) {
        let elements = sculpture.heap.elements();
        let for_normals = placement.matrix3.inverse().transpose().as_mat3();
        for id in elements.changed_since(std::mem::replace(&mut self.clock, elements.clock())) {
            let Some(instance) = elements.get(id).map(|element| sculpture.instance(element)) else {
                self.remove(id, scene);
                continue;
            };
            let key = (cell(instance.translation, BATCH_SIZE * sculpture.settings().size), instance.variant);
            let matrix =
                DMat3::from_quat(instance.rotation.as_dquat()).mul_diagonal_scale(instance.scale.as_dvec3());
            let transform =
                placement * DAffine3::from_mat3_translation(matrix, instance.translation.as_dvec3());
            let facing = (for_normals * (instance.rotation * Vec3::Y)).normalize_or(Vec3::Y);
            let index = match *entry(&mut self.places, id) {
                Some((old, index)) if old == key => index,
                _ => {
                    self.remove(id, scene);
                    self.add(id, key, scene)
                }
            };
            if let Some(object) = scene.objects.get_mut(self.batches[&key].object) {
                object.transforms.resize(object.transforms.len().max(index + 1), transform);
                object.facing.resize(object.transforms.len(), facing);
                (object.transforms[index], object.facing[index]) = (transform, facing);
            }
        }
    }

    fn add(&mut self, id: u32, key: BatchKey, scene: &mut Scene) -> usize {
        let batch = self.batches.entry(key).or_insert_with(|| {
            let (mesh, material) = self.variants[key.1];
            let mut object = Object::new(mesh, material, DAffine3::IDENTITY);
            object.name = "sculpture elements".into();
            Batch { object: scene.objects.add(object), members: Vec::new() }
        });
        batch.members.push(id);
        self.places[id as usize] = Some((key, batch.members.len() - 1));
        batch.members.len() - 1
    }

    /// The last member fills the hole, so that every other keeps its index.
    fn remove(&mut self, id: u32, scene: &mut Scene) {
        let Some((key, index)) = entry(&mut self.places, id).take() else { return };
        let Some(batch) = self.batches.get_mut(&key) else { return };
        batch.members.swap_remove(index);
        if let Some(&moved) = batch.members.get(index) {
            self.places[moved as usize] = Some((key, index));
        }
        if batch.members.is_empty() {
            scene.objects.remove(batch.object);
            self.batches.remove(&key);
        } else if let Some(object) = scene.objects.get_mut(batch.object)
            && index < object.transforms.len().min(object.facing.len())
        {
            object.transforms.swap_remove(index);
            object.facing.swap_remove(index);
        }
    }
}

#[derive(Debug, Default)]
struct Chunk {
    drawn: Option<(Id<Object>, Id<Mesh>)>,
    faces: Vec<u32>,
}

/// The canvas is drawn too, so that neither light nor background shows between the elements.
#[derive(Debug)]
struct Chunks {
    material: Id<Material>,
    clock: u64,
    chunks: FxHashMap<IVec3, Chunk>,
    /// Each face's chunk.
    cells: Vec<Option<IVec3>>,
}

impl Chunks {
    fn update(&mut self, sculpture: &Sculpture, placement: DAffine3, scene: &mut Scene) {
        let canvas = &sculpture.canvas;
        let mut changed = Vec::new();
        for face in canvas.faces().changed_since(std::mem::replace(&mut self.clock, canvas.faces().clock())) {
            let to = canvas
                .faces()
                .get(face)
                .map(|&corners| cell(canvas.span(corners).center(), CHUNK_SIZE * canvas.detail));
            let from = std::mem::replace(entry(&mut self.cells, face), to);
            if from != to {
                from.into_iter()
                    .for_each(|at| self.chunks.entry(at).or_default().faces.retain(|&f| f != face));
                to.into_iter().for_each(|at| self.chunks.entry(at).or_default().faces.push(face));
            }
            changed.extend(from.into_iter().chain(to).map(|at| at.to_array()));
        }
        changed.sort_unstable();
        changed.dedup();
        for at in changed.into_iter().map(IVec3::from) {
            let chunk = self.chunks.entry(at).or_default();
            let positions = chunk.faces.iter().flat_map(|&face| canvas.triangle(face).0).collect();
            let triangles = (0..chunk.faces.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
            let mesh = Mesh::new(positions, triangles).expect("the canvas is finite");
            match chunk.drawn {
                Some((object, id)) if chunk.faces.is_empty() => {
                    scene.objects.remove(object);
                    scene.meshes.remove(id);
                    self.chunks.remove(&at);
                }
                Some((_, id)) => scene.meshes.replace(id, mesh),
                None => {
                    let id = scene.meshes.add(mesh);
                    let object = Object {
                        name: "sculpture canvas".into(),
                        ..Object::new(id, self.material, placement)
                    };
                    chunk.drawn = Some((scene.objects.add(object), id));
                }
            }
        }
    }
}
