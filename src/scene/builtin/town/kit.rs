//! Parts that are made once and placed many times.

use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use crate::scene::{Id, Light, Material, Mesh, Object, Scene, builtin::shapes};

/// A named shape.
#[derive(Clone, Copy)]
pub struct Part(pub &'static str, pub fn() -> Mesh);

/// A named dielectric, on a shape whose back is never seen.
#[derive(Clone, Copy)]
pub struct Swatch {
    name: &'static str,
    albedo: [f32; 3],
    roughness: f32,
    emission: [f32; 3],
}

impl Swatch {
    pub const fn new(name: &'static str, albedo: [f32; 3], roughness: f32) -> Self {
        Self { name, albedo, roughness, emission: [0.0; 3] }
    }

    /// `emission` is in cd/m².
    pub const fn glowing(self, name: &'static str, emission: [f32; 3]) -> Self {
        Self { name, emission, ..self }
    }

    fn material(self) -> Material {
        Material {
            name: self.name.into(),
            base_color: Vec3::from(self.albedo).extend(1.0),
            roughness: self.roughness,
            emission: self.emission.into(),
            double_sided: false,
            ..Material::default()
        }
    }
}

/// Builds a scene with one mesh for each part, and one object for each swatch that it has.
#[derive(Default)]
pub struct Kit {
    scene: Scene,
    meshes: FxHashMap<&'static str, Id<Mesh>>,
    materials: FxHashMap<&'static str, Id<Material>>,
    objects: FxHashMap<(Id<Mesh>, Id<Material>), Id<Object>>,
}

impl Kit {
    pub fn place(&mut self, Part(name, make): Part, swatch: Swatch, place: DAffine3) {
        let Scene { meshes, materials, objects, .. } = &mut self.scene;
        let mesh = *self.meshes.entry(name).or_insert_with(|| meshes.add(make()));
        let material = *self.materials.entry(swatch.name).or_insert_with(|| materials.add(swatch.material()));
        match self.objects.get(&(mesh, material)).and_then(|&id| objects.get_mut(id)) {
            Some(object) => object.transforms.push(place),
            None => {
                let object = Object { name: name.into(), ..Object::new(mesh, material, place) };
                self.objects.insert((mesh, material), objects.add(object));
            }
        }
    }

    pub fn light(&mut self, name: &str, color: Vec3, light: Light) {
        let name = format!("{name} {}", self.scene.lights.len() + 1);
        self.scene.lights.add(Light { name, color, ..light });
    }

    pub fn finish(self) -> Scene {
        self.scene
    }
}

pub fn shift(x: f32, y: f32, z: f32) -> DAffine3 {
    DAffine3::from_translation(Vec3::new(x, y, z).as_dvec3())
}

/// A box as its spans along X, Y and Z.
pub type Spans = [[f32; 2]; 3];

pub fn boxes(boxes: impl IntoIterator<Item = Spans>) -> Mesh {
    let corner = |spans: Spans, end: usize| Vec3::from(spans.map(|span| span[end]));
    shapes::blocks(boxes.into_iter().map(|spans| (corner(spans, 0), corner(spans, 1))))
}
