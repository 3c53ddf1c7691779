//! A scene's triangles on the GPU, in grid space, for shadow maps and cameras to rasterize.
//!
//! `shaders/lib/mesh.wgsl` is the shaders' side of it.

mod chunks;
mod copies;
mod draw;
mod frustum;
mod layout;
mod materials;
mod shape;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::scene::{AlphaMode, Bounds, Drawable, Id, Material, Mesh, Object, Pool, Scene, UvSet};
use copies::Copies;
pub use draw::Style;
pub use frustum::Frustum;
pub use layout::GeometryLayout;
use materials::Materials;
use shape::Shape;

/// How much of a scene is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Positions, and the base colour of surfaces that are not opaque.
    Shadow,
    /// Every attribute and texture.
    Full,
}

/// How a surface treats what lies behind it. Each kind needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coat {
    Opaque,
    Masked,
    /// Blended or transmissive, and perhaps masked as well.
    SeeThrough,
}

impl Coat {
    fn of(material: &Material) -> Self {
        match material.alpha_mode {
            _ if material.is_see_through() => Self::SeeThrough,
            AlphaMode::Mask(_) => Self::Masked,
            _ => Self::Opaque,
        }
    }
}

/// A mesh, and the coordinates that its paint stream holds if it has one.
type ShapeKey = (Id<Mesh>, Option<UvSet>);

impl Detail {
    fn paints(self, material: &Material) -> bool {
        self == Self::Full || Coat::of(material) != Coat::Opaque
    }

    fn shape_key(self, drawable: Drawable) -> ShapeKey {
        (
            drawable.object.mesh,
            self.paints(drawable.material).then(|| materials::main_uv_set(drawable.material)),
        )
    }
}

/// An object as it is drawn.
struct Item {
    shape: Arc<Shape>,
    copies: Copies,
    material: Id<Material>,
    coat: Coat,
}

pub struct Geometry {
    device: wgpu::Device,
    queue: wgpu::Queue,
    detail: Detail,
    /// What was uploaded last.
    scene: Scene,
    grid_from_world: DAffine3,
    materials: Materials,
    shapes: FxHashMap<ShapeKey, Arc<Shape>>,
    items: FxHashMap<Id<Object>, Item>,
}

impl Geometry {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, layout: &GeometryLayout, detail: Detail) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            detail,
            scene: Scene::default(),
            grid_from_world: DAffine3::IDENTITY,
            materials: Materials::new(device, queue, layout, detail),
            shapes: FxHashMap::default(),
            items: FxHashMap::default(),
        }
    }

    /// Uploads what has changed since the last call, and tells whether anything had.
    pub fn update(&mut self, scene: &Scene, grid_from_world: DAffine3) -> bool {
        let (old, same_grid) = (&self.scene, self.grid_from_world == grid_from_world);
        if same_grid
            && is_unchanged(&scene.objects, &old.objects)
            && is_unchanged(&scene.meshes, &old.meshes)
            && is_unchanged(&scene.materials, &old.materials)
            && is_unchanged(&scene.textures, &old.textures)
        {
            return false;
        }
        self.materials.update(scene, old);
        let (mut old_shapes, mut old_items) =
            (std::mem::take(&mut self.shapes), std::mem::take(&mut self.items));
        for drawable in drawn(scene) {
            let key = self.detail.shape_key(drawable);
            let shape = self.shapes.entry(key).or_insert_with(|| match old_shapes.remove(&key) {
                Some(shape) if scene.meshes.shares(&old.meshes, key.0) => shape,
                earlier => {
                    let earlier = earlier.as_deref().zip(old.meshes.get(key.0));
                    Arc::new(Shape::new(
                        &self.device,
                        &self.queue,
                        drawable.mesh,
                        self.detail,
                        key.1,
                        earlier,
                    ))
                }
            });
            let (mut copies, uploaded) = match old_items.remove(&drawable.id) {
                Some(item) if same_grid && Arc::ptr_eq(&item.shape, shape) => {
                    (item.copies, old.objects.get(drawable.id))
                }
                item => (item.map(|item| item.copies).unwrap_or_default(), None),
            };
            if uploaded.is_none() || !scene.objects.shares(&old.objects, drawable.id) {
                copies.update(&self.device, &self.queue, drawable.object, uploaded, shape, &grid_from_world);
            }
            let (material, coat) = (drawable.object.material, Coat::of(drawable.material));
            self.items.insert(drawable.id, Item { shape: shape.clone(), copies, material, coat });
        }
        (self.scene, self.grid_from_world) = (scene.clone(), grid_from_world);
        true
    }

    pub fn has(&self, coat: Coat) -> bool {
        self.items.values().any(|item| item.coat == coat)
    }

    /// A box around everything, in grid space.
    pub fn bounds(&self) -> Bounds {
        self.items.values().map(|item| item.copies.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The size of every buffer and texture.
    #[cfg(test)]
    pub fn bytes(&self) -> u64 {
        let shapes: u64 = self.shapes.values().map(|shape| shape.bytes()).sum();
        shapes + self.items.values().map(|item| item.copies.bytes()).sum::<u64>() + self.materials.bytes()
    }

    /// The size of every buffer and texture for `scene`, on a device with WebGPU's default limits.
    pub fn bytes_for(scene: &Scene, detail: Detail) -> u64 {
        count_bytes(scene, detail, |_| None)
    }

    /// Like [`Self::bytes_for`], but cheap enough for every frame: it reads only changed meshes.
    pub fn bytes_after(&self, scene: &Scene) -> u64 {
        count_bytes(scene, self.detail, |key| {
            let kept = self.shapes.get(&key).filter(|_| scene.meshes.shares(&self.scene.meshes, key.0));
            kept.map(|shape| shape.bytes())
        })
    }
}

fn count_bytes(scene: &Scene, detail: Detail, known: impl Fn(ShapeKey) -> Option<u64>) -> u64 {
    let mut counted = FxHashSet::default();
    let objects = drawn(scene).map(|drawable| {
        let key = detail.shape_key(drawable);
        let shape = || known(key).unwrap_or_else(|| Shape::bytes_for(drawable.mesh, detail, key.1));
        Copies::bytes_for(drawable.object) + if counted.insert(key) { shape() } else { 0 }
    });
    objects.sum::<u64>() + Materials::bytes_for(scene, detail)
}

fn drawn(scene: &Scene) -> impl Iterator<Item = Drawable<'_>> {
    scene.drawables().filter(|d| !d.mesh.triangles().is_empty() && !d.object.transforms.is_empty())
}

fn is_unchanged<T: Clone>(pool: &Pool<T>, old: &Pool<T>) -> bool {
    pool.len() == old.len() && pool.iter().all(|(id, _)| pool.shares(old, id))
}
