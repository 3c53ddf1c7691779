//! What is lit: meshes, materials, lights, cameras and the sky.
//!
//! Units are glTF's. A [`Scene`] shares its parts, so cloning one is cheap, and whoever keeps a
//! clone can tell later which parts were changed. That is how updates cost only what moved.

#[cfg(feature = "io")]
pub(crate) mod animation;
pub mod builtin;
mod camera;
mod census;
mod change;
mod default_light;
mod error;
mod extensions;
mod facing;
mod finish;
mod framing;
mod light;
mod material;
mod mesh;
mod optics;
pub(crate) mod pane;
mod panorama;
mod photometry;
mod pool;
mod revision;
pub(crate) mod sheets;
pub mod showroom;
mod sky;
mod slot;
mod staging;
mod texture;
#[cfg(feature = "io")]
pub(crate) mod variants;
mod variety;
#[cfg(feature = "io")]
pub(crate) mod vertices;
pub(crate) mod world;

use glam::{DAffine3, Vec2, Vec3, Vec4};

pub use crate::math::Bounds;
#[cfg(feature = "io")]
pub use animation::{Animation, Clip, Handles, Performance};
pub use camera::{Camera, Projection};
pub(crate) use census::Census;
pub(crate) use change::Change;
pub use error::SceneError;
pub use extensions::{Extensions, Map, Maps};
pub(crate) use facing::FACING_MARGIN;
#[cfg(test)]
pub(crate) use facing::faces_away;
pub(crate) use finish::{Albedos, Finish, Seen};
pub use light::{Light, LightKind, TooManyLights};
pub use material::{AlphaMode, Material};
pub use mesh::Mesh;
pub use optics::Optics;
pub(crate) use photometry::color_of_chromaticity;
pub use photometry::{KELVINS, color_of_kelvin};
pub use pool::{Id, Pool};
pub(crate) use revision::Revision;
pub use sheets::Sheets;
pub(crate) use sky::texel_direction;
pub use sky::{EnvironmentMap, Sky};
pub use slot::{TextureSlot, UvSet};
pub use staging::{Ground, Staging};
#[cfg(feature = "io")]
pub(crate) use texture::ImageFile;
pub(crate) use texture::{Decoder, MipLevel};
pub use texture::{Encoding, Filter, Texture, Wrap};
#[cfg(feature = "io")]
pub use variants::Variants;

/// A mesh with a material, drawn once for each of its transforms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Shown in panels and written to files.
    pub name: String,
    /// The shape.
    pub mesh: Id<Mesh>,
    /// The surface.
    pub material: Id<Material>,
    /// Mesh space to world space, one for each copy.
    pub transforms: Vec<DAffine3>,
    /// Empty, or for each copy the world-space unit normal of the solid that it lies on. The camera
    /// skips copies on that solid's far side; shadows and voxels use them all.
    pub facing: Vec<Vec3>,
}

impl Object {
    /// One copy of `mesh`, placed by `transform`.
    pub fn new(mesh: Id<Mesh>, material: Id<Material>, transform: DAffine3) -> Self {
        Self { name: String::new(), mesh, material, transforms: vec![transform], facing: Vec::new() }
    }

    /// A copy's transform, and its facing or zero.
    pub(crate) fn pose(&self, copy: usize) -> Option<(&DAffine3, Vec3)> {
        Some((self.transforms.get(copy)?, self.facing.get(copy).copied().unwrap_or_default()))
    }
}

/// Everything that is drawn or gives light.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Shapes that objects use.
    pub meshes: Pool<Mesh>,
    /// Images that materials use.
    pub textures: Pool<Texture>,
    /// Surfaces that objects use.
    pub materials: Pool<Material>,
    /// What is drawn. An object whose mesh or material has been removed is left out.
    pub objects: Pool<Object>,
    /// Directional, point and spot lights.
    pub lights: Pool<Light>,
    /// The views that came with the scene.
    pub cameras: Vec<Camera>,
    /// Light from outside the scene.
    pub sky: Sky,
    /// What stands behind and under the subject.
    pub staging: Staging,
}

/// An object with its mesh and material looked up.
#[derive(Clone, Copy)]
pub struct Drawable<'a> {
    /// The object's handle.
    pub id: Id<Object>,
    /// Its name and its copies.
    pub object: &'a Object,
    /// Its shape.
    pub mesh: &'a Mesh,
    /// Its surface.
    pub material: &'a Material,
}

impl Drawable<'_> {
    /// A box around all its copies.
    pub fn bounds(&self) -> Bounds {
        let local = self.mesh.bounds();
        self.object.transforms.iter().map(|t| local.transformed(t)).fold(Bounds::EMPTY, Bounds::union)
    }
}

impl Scene {
    /// A texture's mean, from its last mip level, or white if there is no texture.
    pub(crate) fn mean_texel(&self, slot: Option<TextureSlot>) -> Vec4 {
        let texture = slot.and_then(|slot| self.textures.get(slot.texture));
        texture.map_or(Vec4::ONE, |texture| texture.texel(Vec2::ZERO, Default::default(), usize::MAX))
    }

    /// A material in this `base` colour, with each of its other maps at its mean.
    pub(crate) fn mean_finish(&self, material: &Material, base: Vec3) -> Finish {
        let texel = self.mean_texel(material.metallic_roughness_texture);
        Finish::new(material, base, texel, |_, slot| self.mean_texel(Some(slot)))
    }

    /// Adds a mesh with a material of its own, in one place.
    pub fn add(&mut self, mesh: Mesh, material: Material, transform: DAffine3) -> Id<Object> {
        let (mesh, material) = (self.meshes.add(mesh), self.materials.add(material));
        self.objects.add(Object::new(mesh, material, transform))
    }

    /// The number of triangles, counting every copy.
    pub fn triangle_count(&self) -> u64 {
        self.drawables().map(|d| d.mesh.triangles().len() as u64 * d.object.transforms.len() as u64).sum()
    }

    /// A box around every object.
    pub fn bounds(&self) -> Bounds {
        self.drawables().map(|d| d.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// A box around every object but the ground that was put under them.
    pub fn subject_bounds(&self) -> Bounds {
        self.subject().map(|d| d.bounds()).fold(Bounds::EMPTY, Bounds::union)
    }

    /// What is drawn, but for that ground.
    pub fn subject(&self) -> impl Iterator<Item = Drawable<'_>> {
        self.drawables().filter(|drawable| !self.is_ground(drawable.id))
    }

    /// Whether it is the ground of the [`staging`](Self::staging).
    pub fn is_ground(&self, object: Id<Object>) -> bool {
        self.staging.ground.is_some_and(|ground| ground.object == object.index())
    }

    /// An object, unless it or its mesh or material has been removed.
    pub fn drawable(&self, id: Id<Object>) -> Option<Drawable<'_>> {
        let object = self.objects.get(id)?;
        let (mesh, material) = (self.meshes.get(object.mesh)?, self.materials.get(object.material)?);
        Some(Drawable { id, object, mesh, material })
    }

    /// Every object that is drawn.
    pub fn drawables(&self) -> impl Iterator<Item = Drawable<'_>> {
        self.objects.iter().filter_map(|(id, _)| self.drawable(id))
    }
}
