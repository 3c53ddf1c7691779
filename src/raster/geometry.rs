//! Keeps the heap and the pieces in step with a scene, at a cost that follows what has changed.

use std::{ops::Range, sync::Arc};

use glam::{DAffine3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    heap::{self, Heap, Texel},
    instance_tree::{ENTRY_TEXELS, Entry, InstanceTree, MOST_BRANCHES, MOST_FURTHER_BRANCHES},
    mesh::{self, StoredMesh},
    order,
    pieces::{BLOCK_PIECES, Bin, Candidates, Piece, Pieces},
    rays,
    records::{INSTANCE_TEXELS, Instance},
    viewport::Viewport,
};
use crate::scene::{Bounds, Census, Id, Mesh, Object, Revision, Scene};

/// What the tables have room for on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    pub texels: u64,
    pub pieces: u64,
    /// In all pieces.
    pub runs: u64,
}

impl Footprint {
    /// With room to spare: a little at first, and more once a table has been outgrown.
    fn holding(self, needed: Self) -> Self {
        let roomy = |room: u64, needed: u64| match room {
            _ if needed <= room => room,
            0 => needed + needed / 32,
            _ => needed + needed / 4,
        };
        let size = heap::texture_size(roomy(self.texels, needed.texels));
        let texels = size.to_array().into_iter().map(u64::from).product();
        Self { texels, pieces: roomy(self.pieces, needed.pieces), runs: roomy(self.runs, needed.runs) }
    }

    pub fn piece_bytes(self) -> u64 {
        self.pieces.max(BLOCK_PIECES.into()) * size_of::<Piece>() as u64
    }

    pub fn bytes(self) -> u64 {
        self.texels * size_of::<Texel>() as u64 + self.piece_bytes()
    }
}

/// An object as the tables have it.
#[derive(Debug)]
struct Placed {
    id: Id<Object>,
    mesh: Id<Mesh>,
    bin: Bin,
    /// For each copy, its instance's address and its pieces' places.
    copies: Vec<(u32, Range<u32>)>,
}

/// A copy that has no instance yet: its object's slot, and its number.
type NewCopy = (usize, usize);

#[derive(Debug, Default)]
pub struct Geometry {
    pub(super) heap: Heap,
    pub(super) pieces: Pieces,
    /// What the tables hold.
    scene: Scene,
    grid_from_world: DAffine3,
    meshes: FxHashMap<Id<Mesh>, StoredMesh>,
    /// By the objects' slots.
    objects: Vec<Option<Placed>>,
    /// The instances that the last update moved or deformed, and the records that say where they were.
    moved: Vec<u32>,
    earlier: Vec<Range<u32>>,
    /// If rays are wanted.
    instances: Option<InstanceTree>,
    footprint: Footprint,
    revision: Revision,
}

impl Geometry {
    pub fn new(serves_rays: bool) -> Self {
        Self { instances: serves_rays.then(InstanceTree::default), ..Self::default() }
    }

    /// Whether it has the hierarchies that rays need.
    pub fn serves_rays(&self) -> bool {
        self.instances.is_some()
    }

    /// Tells whether anything in grid space has changed. Another `grid_from_world` rewrites the instances.
    pub fn update(&mut self, census: &Census, grid_from_world: DAffine3) -> bool {
        let scene = census.scene();
        let is_new_scene = !scene.has_geometry_of(self.scene()) || self.revision == Revision::default();
        if !is_new_scene && self.grid_from_world == grid_from_world {
            return false;
        }
        if is_new_scene {
            self.revision = Revision::next();
        }
        self.forget_motion();
        let old = std::mem::replace(&mut self.scene, scene.clone());
        let old_grid = std::mem::replace(&mut self.grid_from_world, grid_from_world);
        let regrid = (old_grid != grid_from_world).then(|| grid_from_world * old_grid.inverse());
        self.objects.resize_with(self.objects.len().max(scene.objects.slot_count()), || None);
        let touched =
            if regrid.is_some() { (0..self.objects.len()).collect() } else { census.touched_since(&old) };
        self.update_meshes(&old, scene);

        let (mut new_copies, mut given_up) = (Vec::new(), Vec::new());
        for slot in touched {
            let placed = self.objects[slot].take();
            given_up.extend(placed.as_ref().map(|placed| (placed.mesh, placed.copies.len())));
            self.objects[slot] = self.place(slot, placed, [&old, scene], regrid, &mut new_copies);
        }
        // Meshes are released last, so that one which passes from one object to another is not stored again.
        given_up.into_iter().for_each(|(mesh, copies)| self.give_up(mesh, copies));
        self.add_copies(scene, new_copies);
        self.pieces.refit(&self.heap);
        self.instances.iter_mut().for_each(|tree| tree.store(&mut self.heap));
        self.footprint = self.footprint.holding(self.used());
        true
    }

    fn forget_motion(&mut self) {
        for address in self.moved.drain(..) {
            let instance = Instance { earlier: 0, ..self.heap.read(address) };
            self.heap.write(address, instance.texels());
        }
        self.earlier.drain(..).for_each(|range| self.heap.release(range));
    }

    /// Brings the meshes that are stored up to date. Those that are gone go with their last object.
    fn update_meshes(&mut self, old: &Scene, scene: &Scene) {
        for (id, mesh) in scene.meshes.changed_slots(&old.meshes).filter_map(|slot| scene.meshes.at(slot)) {
            let Some(stored) = self.meshes.get_mut(&id) else { continue };
            if stored.can_deform_to(mesh) {
                self.earlier.push(stored.deform(&mut self.heap, mesh));
            } else {
                // The new clusters are stored first, so that their address tells them from the old.
                let mut new =
                    StoredMesh::new(&mut self.heap, mesh, stored.first_place, self.instances.is_some());
                new.copies = stored.copies;
                self.earlier.extend(std::mem::replace(stored, new).into_ranges());
            }
        }
    }

    /// What the tables are to have of the object in `slot`. It keeps the instances that it can.
    fn place(
        &mut self,
        slot: usize,
        placed: Option<Placed>,
        [old, scene]: [&Scene; 2],
        regrid: Option<DAffine3>,
        new_copies: &mut Vec<(Vec3, NewCopy)>,
    ) -> Option<Placed> {
        let drawable = scene.objects.at(slot).and_then(|(id, _)| scene.drawable(id));
        let drawable = drawable.filter(|d| !d.object.transforms.is_empty() && !d.mesh.triangles().is_empty());
        let Some(drawable) = drawable else {
            placed.into_iter().for_each(|mut placed| self.remove_copies(&mut placed, 0));
            return None;
        };
        let (object, bin) = (drawable.object, Bin::of(drawable.material));
        let source = scene.meshes.shared(object.mesh)?;
        let stored = self.meshes.entry(object.mesh).or_insert_with(|| {
            StoredMesh::new(
                &mut self.heap,
                source,
                self.grid_from_world * object.transforms[0],
                self.instances.is_some(),
            )
        });
        stored.copies += object.transforms.len();
        let first_cluster = stored.clusters.start;

        let mut copies = Vec::new();
        if let Some(mut placed) = placed {
            let has_clusters =
                |(_, places): &(u32, Range<u32>)| self.pieces.cluster_at(bin, places.start) == first_cluster;
            let is_alike = (placed.id, placed.bin) == (drawable.id, bin)
                && placed.copies.first().is_some_and(has_clusters);
            self.remove_copies(&mut placed, if is_alike { object.transforms.len() } else { 0 });
            copies = placed.copies;
        }
        let before = old.objects.get(drawable.id).filter(|before| {
            regrid.is_none()
                && before.material == object.material
                && scene.meshes.shares(&old.meshes, object.mesh)
        });
        for (copy, (address, places)) in copies.iter().enumerate() {
            if before.is_none_or(|before| before.pose(copy) != object.pose(copy)) {
                self.rewrite(*address, self.instance(object, copy, bin), regrid);
                self.enter(*address, object, copy, regrid.is_none());
                self.pieces.note_moved(bin, places.clone());
            }
        }
        let center = drawable.mesh.bounds().center();
        new_copies.extend((copies.len()..object.transforms.len()).map(|copy| {
            let place =
                self.grid_from_world.transform_point3(object.transforms[copy].transform_point3(center));
            (Some(place.as_vec3()).filter(|place| place.is_finite()).unwrap_or_default(), (slot, copy))
        }));
        copies.resize(object.transforms.len(), (0, 0..0));
        Some(Placed { id: drawable.id, mesh: object.mesh, bin, copies })
    }

    fn instance(&self, object: &Object, copy: usize, bin: Bin) -> Instance {
        Instance::new(&self.meshes[&object.mesh], object, copy, bin.is_opaque(), &self.grid_from_world)
    }

    /// An instance's record, and what rays need after it.
    fn instance_texels(&self) -> u32 {
        INSTANCE_TEXELS + self.instances.as_ref().map_or(0, |_| ENTRY_TEXELS)
    }

    /// Lets rays find the instance at `address`.
    fn enter(&mut self, address: u32, object: &Object, copy: usize, has_moved: bool) {
        let stored = &self.meshes[&object.mesh];
        let (Some(instances), Some(tree)) = (&mut self.instances, &stored.tree) else { return };
        let (Bounds { min, max }, origin) = (stored.source.bounds(), stored.origin.as_dvec3());
        let entry = Entry {
            grid_from_mesh: stored.grid_from_mesh(&object.transforms[copy], &self.grid_from_world),
            bounds: Bounds { min: min - origin, max: max - origin },
            root: tree.start,
            has_moved,
        };
        instances.place(&mut self.heap, address, &entry);
    }

    /// If the instance has moved or deformed, what it was stays in the heap until the next update.
    fn rewrite(&mut self, address: u32, mut instance: Instance, regrid: Option<DAffine3>) {
        let was = self.heap.read::<Instance>(address);
        let was = regrid.map_or(was, |regrid| was.transformed(&regrid));
        if (was.rows, was.vertices) != (instance.rows, instance.vertices) {
            instance.earlier = self.earlier.push_mut(self.heap.add(was.texels())).start;
            self.moved.push(address);
        }
        self.heap.write(address, instance.texels());
    }

    fn remove_copies(&mut self, placed: &mut Placed, kept: usize) {
        for (address, places) in placed.copies.drain(kept.min(placed.copies.len())..) {
            self.heap.release(address..address + self.instance_texels());
            self.instances.iter_mut().for_each(|tree| tree.remove(&mut self.heap, address));
            self.pieces.remove(placed.bin, places);
        }
    }

    /// Neighbours in space become neighbours in the table, so that blocks have small boxes.
    fn add_copies(&mut self, scene: &Scene, mut new_copies: Vec<(Vec3, NewCopy)>) {
        order::sort(&mut new_copies, 1);
        for (_, (slot, copy)) in new_copies {
            let Some((_, object)) = scene.objects.at(slot) else { continue };
            let Some(bin) = self.objects[slot].as_ref().map(|placed| placed.bin) else { continue };
            let address = self.heap.allocate(self.instance_texels() as usize).start;
            self.heap.write(address, self.instance(object, copy, bin).texels());
            self.enter(address, object, copy, false);
            let Some(placed) = &mut self.objects[slot] else { continue };
            let clusters = self.meshes[&object.mesh].cluster_addresses();
            placed.copies[copy] = (address, self.pieces.add(placed.bin, address, clusters));
        }
    }

    fn give_up(&mut self, mesh: Id<Mesh>, copies: usize) {
        self.meshes.entry(mesh).and_modify(|stored| stored.copies -= copies);
        if self.meshes.get(&mesh).is_some_and(|stored| stored.copies == 0) {
            self.earlier.extend(self.meshes.remove(&mesh).into_iter().flat_map(StoredMesh::into_ranges));
        }
    }

    fn used(&self) -> Footprint {
        Footprint {
            texels: self.heap.end(),
            pieces: self.pieces.table.items().len() as u64,
            runs: self.pieces.runs(),
        }
    }

    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    /// Takes the room that [`Self::footprint_after`] has foretold, so that what was counted is what is allocated.
    pub fn reserve(&mut self, foretold: Footprint) {
        self.footprint = foretold;
    }

    /// About what [`Self::footprint`] will be for `scene`. It reads only what has changed.
    pub fn footprint_after(&self, scene: &Scene) -> Footprint {
        let (mut needed, mut stored) = (self.used(), FxHashSet::default());
        let for_rays = |texels: u64| self.instances.as_ref().map_or(0, |_| texels);
        let mut store = |id, mesh: &Arc<Mesh>| match self.meshes.get(&id) {
            Some(old) if Arc::ptr_eq(&old.source, mesh) => 0,
            _ if !stored.insert(id) => 0,
            _ => mesh::vertex_texels(mesh) + mesh::cluster_texels(mesh) + for_rays(rays::mesh_texels(mesh)),
        };
        let mut further_branches = 0u64;
        // For copies that are to have `mesh`, and had `old` unless they are new.
        let mut draw = |copies: usize, mesh: &Mesh, old: Option<&Mesh>| {
            let growth =
                |count: fn(&Mesh) -> u64| copies as u64 * count(mesh).saturating_sub(old.map_or(0, count));
            // A copy's pieces lie together, so the gap that it leaves is of no use to it if it has grown.
            if growth(mesh::cluster_count) > 0 {
                needed.pieces += copies as u64 * mesh::cluster_count(mesh);
            }
            needed.runs += growth(mesh::run_count);
            further_branches += growth(|mesh| rays::leaf_count(mesh).min(MOST_BRANCHES as u64) - 1);
        };
        let meshes =
            scene.meshes.changed_slots(&self.scene().meshes).filter_map(|slot| scene.meshes.at(slot));
        for (id, mesh) in meshes {
            let Some(old) = self.meshes.get(&id) else { continue };
            needed.texels += store(id, mesh);
            draw(old.copies, mesh, Some(&*old.source));
        }
        for slot in scene.objects.changed_slots(&self.scene().objects) {
            let Some((_, object)) = scene.objects.at(slot) else { continue };
            let Some(mesh) = scene.meshes.shared(object.mesh) else { continue };
            let mut added = object.transforms.len();
            if let Some(placed) = self.objects.get(slot).and_then(Option::as_ref) {
                // What its old mesh has grown by is counted already.
                let old = scene.meshes.get(placed.mesh).unwrap_or_else(|| &*self.meshes[&placed.mesh].source);
                let kept = added.min(placed.copies.len());
                draw(kept, mesh, Some(old));
                added -= kept;
            }
            draw(added, mesh, None);
            needed.texels += store(object.mesh, mesh)
                + added as u64 * (u64::from(INSTANCE_TEXELS) + for_rays(InstanceTree::INSTANCE_TEXELS));
        }
        // How large an instance is in grid space is not known yet, so each new one counts as large. A branch takes a
        // texel, and a pair of the instances' tree.
        needed.texels +=
            for_rays(further_branches.min(MOST_FURTHER_BRANCHES as u64) * u64::from(1 + rays::PAIR_TEXELS));
        self.footprint.holding(needed)
    }

    /// Grows when the scene's objects, meshes, materials or textures change, but not the grid.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Whether the last revision moved or deformed anything.
    pub fn has_motion(&self) -> bool {
        !self.moved.is_empty()
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// A box around everything, in grid space.
    pub fn bounds(&self) -> Bounds {
        self.pieces.aabb().into()
    }

    /// The blocks that `viewport` may see, or with none, all of them.
    pub fn candidates(&self, viewport: Option<&Viewport>) -> Candidates {
        self.pieces.candidates(viewport)
    }

    /// The runs of the blocks that touch a box of grid space.
    pub fn runs_within(&self, bounds: Bounds) -> u64 {
        self.pieces.runs_within(bounds)
    }

    /// Whether anything is in `bin`, or has been.
    pub fn has_bin(&self, bin: Bin) -> bool {
        self.pieces.has_bin(bin)
    }

    pub fn block_count(&self) -> usize {
        self.pieces.block_count()
    }
}
