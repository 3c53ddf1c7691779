//! Finds the triangles in a box: a tree of objects, one of each object's copies, and one of each
//! mesh's triangles, which its copies share.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    math::BoxTree,
    octree::Lattice,
    scene::{Bounds, Drawable, Id, Mesh, Object, Scene},
};

/// Boxes are widened by this share of their size, since they round otherwise than their triangles.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Debug)]
struct Indexed {
    id: Id<Object>,
    copies: Arc<BoxTree>,
    triangles: Arc<BoxTree>,
}

/// A scene, indexed in lattice space.
#[derive(Clone, Debug)]
pub struct SceneIndex {
    pub scene: Scene,
    lattice_from_world: DAffine3,
    /// In the order of their slots.
    objects: Vec<Indexed>,
    top: BoxTree,
}

/// An object, and one of its transforms.
pub type CopyId = (Id<Object>, u32);

/// One copy of an object.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub id: CopyId,
    pub drawable: Drawable<'a>,
    pub lattice_from_mesh: DAffine3,
    triangles: &'a BoxTree,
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

    /// Offers `accept` each triangle whose box is `wanted`, until it takes one.
    pub fn any_triangle(
        &self,
        wanted: impl Fn(Bounds) -> bool,
        mut accept: impl FnMut([u32; 3], [DVec3; 3]) -> bool,
    ) -> bool {
        let triangles = self.drawable.mesh.triangles();
        self.triangles.any(&|part| wanted(part.transformed(&self.lattice_from_mesh)), &mut |number| {
            let vertices = triangles[number as usize];
            let [a, b, c] = self.corners(vertices);
            wanted(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }) && accept(vertices, [a, b, c])
        })
    }
}

pub fn widened(bounds: Bounds) -> Bounds {
    bounds.padded(ROUNDING * bounds.size().max_element())
}

fn triangle_tree(mesh: &Mesh) -> BoxTree {
    BoxTree::new(mesh.triangles().len(), |number| {
        let [a, b, c] = mesh.triangles()[number as usize].map(|vertex| mesh.positions()[vertex as usize]);
        Bounds { min: a.min(b).min(c).as_dvec3(), max: a.max(b).max(c).as_dvec3() }
    })
}

impl SceneIndex {
    /// Of an empty scene.
    pub fn new(lattice: Lattice) -> Self {
        let (scene, objects, top) = Default::default();
        Self { scene, lattice_from_world: lattice.lattice_from_world(), objects, top }
    }

    /// The index of `scene`, with the trees of whatever it shares with this one's.
    pub fn updated(&self, scene: &Scene) -> Self {
        let (old, mut copies, mut meshes) = (&self.scene, FxHashMap::default(), FxHashMap::default());
        for indexed in &self.objects {
            let mesh = old.objects.get(indexed.id).map(|object| object.mesh);
            if let Some(mesh) = mesh.filter(|&mesh| scene.meshes.shares(&old.meshes, mesh)) {
                meshes.insert(mesh, Some(indexed.triangles.clone()));
                copies.extend(
                    scene.objects.shares(&old.objects, indexed.id).then_some((indexed.id, &indexed.copies)),
                );
            }
        }
        let drawables: Vec<_> = scene.drawables().collect();
        drawables.iter().for_each(|drawable| _ = meshes.entry(drawable.object.mesh).or_default());
        meshes.par_iter_mut().filter(|(_, tree)| tree.is_none()).for_each(|(&mesh, tree)| {
            *tree = scene.meshes.get(mesh).map(|mesh| Arc::new(triangle_tree(mesh)));
        });
        let index = |&Drawable { id, object, mesh, .. }: &Drawable| {
            let placed = |copy: u32| {
                mesh.bounds().transformed(&(self.lattice_from_world * object.transforms[copy as usize]))
            };
            let fresh = || Arc::new(BoxTree::new(object.transforms.len(), placed));
            let copies = copies.get(&id).map_or_else(fresh, |&kept| kept.clone());
            Some(Indexed { id, copies, triangles: meshes[&object.mesh].clone()? })
        };
        let objects: Vec<_> = drawables.par_iter().with_min_len(64).filter_map(index).collect();
        let top = BoxTree::new(objects.len(), |object| objects[object as usize].copies.bounds());
        Self { scene: scene.clone(), lattice_from_world: self.lattice_from_world, objects, top }
    }

    /// Around everything.
    pub fn bounds(&self) -> Bounds {
        self.top.bounds()
    }

    /// Offers `accept` each copy whose box touches `bounds`, with its place in the scene's order,
    /// until it takes one.
    fn any_instance<'a>(
        &'a self,
        bounds: Bounds,
        mut accept: impl FnMut([u32; 2], Instance<'a>) -> bool,
    ) -> bool {
        let bounds = widened(bounds);
        let touches = |part: Bounds| part.touches(bounds);
        self.top.any(&touches, &mut |object| {
            let Indexed { id, copies, triangles } = &self.objects[object as usize];
            copies.any(&touches, &mut |copy| {
                self.scene.drawable(*id).is_some_and(|drawable| {
                    let lattice_from_mesh =
                        self.lattice_from_world * drawable.object.transforms[copy as usize];
                    touches(drawable.mesh.bounds().transformed(&lattice_from_mesh))
                        && accept(
                            [object, copy],
                            Instance { id: (*id, copy), drawable, lattice_from_mesh, triangles },
                        )
                })
            })
        })
    }

    /// The copies whose boxes touch `bounds`, in an order that no other object affects.
    pub fn instances(&self, bounds: Bounds) -> impl Iterator<Item = Instance<'_>> {
        let mut found = Vec::new();
        self.any_instance(bounds, |place, instance| {
            found.push((place, instance));
            false
        });
        found.sort_unstable_by_key(|&(place, _)| place);
        found.into_iter().map(|(_, instance)| instance)
    }

    /// Whether a triangle meets a box, by the separating axis test (Akenine-Möller 2001).
    pub fn touches(&self, bounds: Bounds) -> bool {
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
        self.any_instance(bounds, |_, instance| instance.any_triangle(|part| part.touches(wide), meets))
    }
}
