//! Finds the triangles in a box: a tree of objects, one of each object's copies, and one of each
//! mesh's triangles, which its copies share.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    math::{Aabb, bvh::Bvh},
    octree::Lattice,
    scene::{Bounds, Drawable, Id, Material, Mesh, Object, Scene},
};

/// Boxes are widened by this share of their size, since they round differently from their triangles.
const ROUNDING: f64 = 1e-6;

/// An object with more copies than this has a tree of them.
const FEW_COPIES: usize = 8;
/// Indexing everything afresh costs about as much as carrying each object over this many times.
const CARRIES_A_REBUILD: usize = 2;
/// An object has come to rest when this many updates have not changed it.
const RESTING_UPDATES: u64 = 256;

/// An object as the index has it. While its copies take turns, their transforms may come from different scenes.
#[derive(Clone, Debug)]
pub struct Held {
    id: Id<Object>,
    pub object: Arc<Object>,
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
}

impl Held {
    pub fn of(scene: &Scene, id: Id<Object>) -> Option<Self> {
        let object = scene.objects.shared(id)?.clone();
        let (mesh, material) = (scene.meshes.shared(object.mesh)?, scene.materials.shared(object.material)?);
        Some(Self { id, mesh: mesh.clone(), material: material.clone(), object })
    }

    fn drawable(&self) -> Drawable<'_> {
        Drawable { id: self.id, object: &self.object, mesh: &self.mesh, material: &self.material }
    }

    /// A copy's box in lattice space, if the copy is there and the box is finite.
    pub fn bounds(&self, copy: u32, lattice_from_world: &DAffine3) -> Option<Bounds> {
        let place = *lattice_from_world * *self.object.transforms.get(copy as usize)?;
        Some(self.mesh.bounds().transformed(&place)).filter(|bounds| bounds.size().is_finite())
    }
}

/// What one job changes.
#[derive(Default)]
pub struct Edit {
    /// The latest scene, which has the textures.
    pub scene: Scene,
    /// Each changed object as it is to be, unless it is gone.
    pub objects: FxHashMap<Id<Object>, Option<Held>>,
    pub copies: FxHashSet<CopyId>,
    /// The changed copies that this job leaves for a later one.
    pub waiting: Vec<CopyId>,
}

#[derive(Clone, Debug)]
struct Indexed {
    held: Held,
    bounds: Bounds,
    copies: Option<Arc<Bvh>>,
}

/// Some of a scene's objects in the order of their slots, and their tree.
#[derive(Debug, Default)]
struct Tier {
    objects: Vec<Indexed>,
    tree: Bvh,
}

impl Tier {
    fn find(&self, id: Id<Object>) -> Option<&Held> {
        let slot = self.objects.binary_search_by_key(&id.index(), |object| object.held.id.index()).ok()?;
        Some(&self.objects[slot].held).filter(|held| held.id == id)
    }

    fn new(mut objects: Vec<Indexed>) -> Self {
        objects.sort_by_key(|object| object.held.id.index());
        Self { tree: Bvh::new(objects.len(), |object| objects[object as usize].bounds.into()), objects }
    }
}

/// A scene, indexed in lattice space. Objects that change get a tree of their own, so an edit costs nothing for the
/// others.
#[derive(Debug)]
pub struct SceneIndex {
    /// The index matches this scene, except for the copies that were still `waiting`.
    pub scene: Scene,
    pub waiting: Vec<CopyId>,
    pub lattice_from_world: DAffine3,
    /// All objects, as of the last full rebuild. Those that have `changed` since are passed over, and are among the
    /// `recent`.
    resting: Arc<Tier>,
    /// Each changed object, with the number of the update that last changed it.
    changed: FxHashMap<Id<Object>, u64>,
    recent: Tier,
    updates: u64,
    /// How often an update has carried over a changed object that had come to rest.
    carries: usize,
}

/// An object, and one of its transforms.
pub type CopyId = (Id<Object>, u32);

/// One copy of an object.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub id: CopyId,
    pub drawable: Drawable<'a>,
    pub lattice_from_mesh: DAffine3,
}

impl Instance<'_> {
    /// A triangle's corners. Neighbouring regions must round alike, or a wall that lies between them
    /// could be lost; so all start from this, and only scale or shift it.
    pub fn corners(&self, vertices: [u32; 3]) -> [DVec3; 3] {
        let positions = self.drawable.mesh.positions();
        let place =
            |vertex: u32| self.lattice_from_mesh.transform_point3(positions[vertex as usize].as_dvec3());
        [place(vertices[0]), place(vertices[1]), place(vertices[2])]
    }

    /// Offers `accept` each triangle whose box touches `within` and is `wanted`, until it takes one.
    pub fn any_triangle(
        &self,
        within: Bounds,
        wanted: Option<&dyn Fn(Bounds) -> bool>,
        mut accept: impl FnMut([u32; 3], [DVec3; 3]) -> bool,
    ) -> bool {
        let mesh = self.drawable.mesh;
        // Most is turned away in the mesh's own space, where nothing has to be transformed.
        let local = within.transformed(&self.lattice_from_mesh.inverse());
        let local = local.padded(ROUNDING * local.min.abs().max(local.max.abs()).max_element());
        let local = if local.size().is_finite() && !local.is_empty() { local } else { mesh.bounds() };
        let local @ Aabb { min, max } = local.into();
        let is_near = |part: Aabb| {
            part.touches(local)
                && wanted.is_none_or(|wanted| wanted(Bounds::from(part).transformed(&self.lattice_from_mesh)))
        };
        mesh.triangle_tree().any(is_near, |number, _| {
            let vertices = mesh.triangles()[number as usize];
            let [a, b, c] = vertices.map(|vertex| Vec3A::from(mesh.positions()[vertex as usize]));
            if (a.min(b).min(c).cmpgt(max) | a.max(b).max(c).cmplt(min)).any() {
                return false;
            }
            let [a, b, c] = self.corners(vertices);
            let around = Bounds { min: a.min(b).min(c), max: a.max(b).max(c) };
            around.touches(within)
                && wanted.is_none_or(|wanted| wanted(around))
                && accept(vertices, [a, b, c])
        })
    }
}

pub fn widened(bounds: Bounds) -> Bounds {
    bounds.padded(ROUNDING * bounds.size().max_element())
}

fn index_objects(objects: Vec<Held>, lattice_from_world: DAffine3) -> Vec<Indexed> {
    let index = |held: Held| {
        let Held { object, mesh, .. } = &held;
        let count = object.transforms.len();
        let placed =
            |copy: u32| mesh.bounds().transformed(&(lattice_from_world * object.transforms[copy as usize]));
        let sound = (0..count as u32).map(placed).filter(|bounds| bounds.size().is_finite());
        let copies = (count > FEW_COPIES).then(|| Arc::new(Bvh::new(count, |copy| placed(copy).into())));
        Indexed { bounds: sound.fold(Bounds::EMPTY, Bounds::union), copies, held }
    };
    objects.into_par_iter().with_min_len(256).map(index).collect()
}

impl SceneIndex {
    pub fn new(scene: &Scene, lattice: Lattice) -> Self {
        // Here they are built side by side, where regions would wait for one another's.
        let meshes = FxHashSet::from_iter(scene.drawables().map(|drawable| drawable.object.mesh));
        Vec::from_iter(meshes)
            .into_par_iter()
            .filter_map(|id| scene.meshes.get(id))
            .for_each(|mesh| _ = mesh.triangle_tree());
        let lattice_from_world = lattice.lattice_from_world();
        let held = scene.objects.iter().filter_map(|(id, _)| Held::of(scene, id)).collect();
        let resting = Arc::new(Tier::new(index_objects(held, lattice_from_world)));
        let (waiting, changed, recent, updates, carries) = Default::default();
        Self { scene: scene.clone(), waiting, lattice_from_world, resting, changed, recent, updates, carries }
    }

    pub fn updated(&self, Edit { scene, objects, waiting, .. }: Edit) -> Self {
        let (updates, lattice_from_world) = (self.updates + 1, self.lattice_from_world);
        let (mut resting, mut changed) = (self.resting.clone(), self.changed.clone());
        changed.extend(objects.keys().map(|&id| (id, updates)));
        let mut carries =
            self.carries + changed.values().filter(|&&last| last + RESTING_UPDATES < updates).count();
        let mut recent = Vec::from_iter(
            self.recent.objects.iter().filter(|old| !objects.contains_key(&old.held.id)).cloned(),
        );
        recent.extend(index_objects(objects.into_values().flatten().collect(), lattice_from_world));
        if carries > CARRIES_A_REBUILD * resting.objects.len() {
            recent.extend(resting.objects.iter().filter(|old| !changed.contains_key(&old.held.id)).cloned());
            (resting, changed, carries) =
                (Arc::new(Tier::new(std::mem::take(&mut recent))), FxHashMap::default(), 0);
        }
        Self {
            scene,
            waiting,
            lattice_from_world,
            resting,
            changed,
            recent: Tier::new(recent),
            updates,
            carries,
        }
    }

    pub fn held(&self, id: Id<Object>) -> Option<&Held> {
        if self.changed.contains_key(&id) { &self.recent } else { &self.resting }.find(id)
    }

    /// Around everything, and perhaps around where changed objects once were.
    pub fn bounds(&self) -> Bounds {
        self.resting.tree.aabb().union(self.recent.tree.aabb()).into()
    }

    /// Offers `accept` each copy whose box touches `bounds`, until it takes one.
    fn any_instance<'a>(&'a self, bounds: Bounds, mut accept: impl FnMut(Instance<'a>) -> bool) -> bool {
        let bounds = widened(bounds);
        let (touches, rounded) = (|part: Bounds| part.touches(bounds), Aabb::from(bounds));
        let may_touch = |part: Aabb| part.touches(rounded);
        let mut offer = |Indexed { held, copies, .. }: &'a Indexed| {
            let drawable = held.drawable();
            let mut offer_copy = |copy: u32| {
                let lattice_from_mesh = self.lattice_from_world * drawable.object.transforms[copy as usize];
                let around = drawable.mesh.bounds().transformed(&lattice_from_mesh);
                touches(around)
                    && around.size().is_finite()
                    && accept(Instance { id: (held.id, copy), drawable, lattice_from_mesh })
            };
            match copies {
                Some(tree) => tree.any(may_touch, |copy, _| offer_copy(copy)),
                None => (0..drawable.object.transforms.len() as u32).any(offer_copy),
            }
        };
        [(&*self.resting, false), (&self.recent, true)].into_iter().any(|(tier, is_recent)| {
            tier.tree.any(may_touch, |number, _| {
                let object = &tier.objects[number as usize];
                touches(object.bounds)
                    && (is_recent || !self.changed.contains_key(&object.held.id))
                    && offer(object)
            })
        })
    }

    /// The copies whose boxes touch `bounds`, in an order that no other object affects.
    pub fn instances(&self, bounds: Bounds) -> Vec<Instance<'_>> {
        let mut found = Vec::new();
        self.any_instance(bounds, |instance| {
            found.push(instance);
            false
        });
        found.sort_unstable_by_key(|&Instance { id: (object, copy), .. }| (object.index(), copy));
        found
    }

    /// Whether a triangle meets a box, by the separating axis test (Akenine-Möller 2001).
    pub fn touches(&self, bounds: Bounds) -> bool {
        self.touches_with(bounds, |_| true)
    }

    /// The same, for only some of the copies.
    pub fn touches_with(&self, bounds: Bounds, counts: impl Fn(CopyId) -> bool) -> bool {
        let (center, reach) = (bounds.center(), widened(bounds).size() * 0.5);
        let meets = |_, corners: [DVec3; 3]| {
            let [a, b, c] = corners.map(|corner| corner - center);
            let edges = [b - a, c - b, a - c];
            let across = edges.into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
            std::iter::once(edges[0].cross(edges[1])).chain(across).all(|axis| {
                let (heights, radius) =
                    (DVec3::new(axis.dot(a), axis.dot(b), axis.dot(c)), axis.abs().dot(reach));
                heights.min_element() <= radius && heights.max_element() >= -radius
            })
        };
        let wide = widened(bounds);
        self.any_instance(bounds, |instance| counts(instance.id) && instance.any_triangle(wide, None, meets))
    }
}
