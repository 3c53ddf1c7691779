use glam::{Affine2, Vec3, Vec4};

use super::{Filter, Id, Texture, Wrap};

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSet {
    /// glTF's `TEXCOORD_0`.
    #[default]
    First,
    /// glTF's `TEXCOORD_1`.
    Second,
}

/// A texture as one property of a material uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureSlot {
    /// The image.
    pub texture: Id<Texture>,
    /// The coordinates that address it.
    pub uv_set: UvSet,
    /// Applied to the coordinates first.
    pub transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// How it is magnified.
    pub filter: Filter,
}

impl From<Id<Texture>> for TextureSlot {
    fn from(texture: Id<Texture>) -> Self {
        Self {
            texture,
            uv_set: UvSet::First,
            transform: Affine2::IDENTITY,
            wrap: Default::default(),
            filter: Filter::Linear,
        }
    }
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is there where alpha is at least this cutoff.
    Mask(f32),
    /// The share of light that the surface stops.
    Blend,
}

/// glTF's metallic-roughness material. Colours are linear, and textures multiply their factors.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Shown in panels and written to files.
    pub name: String,
    /// Albedo, or a metal's reflectance, and alpha.
    pub base_color: Vec4,
    /// sRGB colour and alpha.
    pub base_color_texture: Option<TextureSlot>,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness: 0 is a mirror, 1 is matte.
    pub roughness: f32,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// Tangent-space normals, green up.
    pub normal_texture: Option<TextureSlot>,
    /// Scales the normal texture's tilt.
    pub normal_scale: f32,
    /// Emitted radiance, in cd/m².
    pub emission: Vec3,
    /// sRGB colour.
    pub emission_texture: Option<TextureSlot>,
    /// Scales a dielectric's reflection; 0 leaves pure Lambert.
    pub specular: f32,
    /// The share of light that passes straight through, as for thin glass.
    pub transmission: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the back is seen and emits. Light is blocked from both sides either way.
    pub double_sided: bool,
    /// Drawn in its base colour, whatever the light.
    pub unlit: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            emission: Vec3::ZERO,
            emission_texture: None,
            specular: 1.0,
            transmission: 0.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: true,
            unlit: false,
        }
    }
}

impl Material {
    /// A pure Lambert surface.
    pub fn matte(albedo: Vec3) -> Self {
        Self { base_color: albedo.extend(1.0), specular: 0.0, ..Self::default() }
    }

    /// Whether what lies behind shows through the surface itself, rather than through holes.
    pub(crate) fn is_see_through(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend || self.transmission > 0.0
    }

    /// Base colour, metallic-roughness, normal and emission textures.
    pub(crate) fn texture_slots(&self) -> [Option<TextureSlot>; 4] {
        [self.base_color_texture, self.metallic_roughness_texture, self.normal_texture, self.emission_texture]
    }
}
