use glam::{Vec3, Vec4};

use super::{
    extensions::{Extensions, Maps},
    slot::TextureSlot,
};

/// Thin glass that is smoother than this blurs nothing that shows.
const CLEAR_ROUGHNESS: f32 = 0.05;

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
    /// The share of light that passes through, as for glass. Roughness blurs what is seen through it.
    pub transmission: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the back is seen and emits. Light is blocked from both sides either way.
    pub double_sided: bool,
    /// Drawn in its base colour, whatever the light.
    pub unlit: bool,
    /// Coat, sheen, the inside of glass, and whatever else glTF's extensions add.
    pub extensions: Extensions,
    /// The textures of those.
    pub maps: Maps,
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
            extensions: Extensions::default(),
            maps: Maps::default(),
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

    /// Whether it is glass with an inside.
    pub(crate) fn is_solid_glass(&self) -> bool {
        self.transmission > 0.0 && self.extensions.thickness > 0.0
    }

    /// Whether it bends each colour differently.
    pub(crate) fn disperses(&self) -> bool {
        self.is_solid_glass() && self.extensions.dispersion > 0.0
    }

    /// Whether what is seen through it is bent or blurred.
    pub(crate) fn refracts(&self) -> bool {
        let is_frosted =
            self.transmission > 0.0 && self.roughness > CLEAR_ROUGHNESS && self.extensions.ior != 1.0;
        self.is_solid_glass() || is_frosted
    }

    /// Whether it is more than the core material and a clear sheet.
    pub(crate) fn is_extended(&self) -> bool {
        self.extensions != Extensions::default() || !self.maps.slots.is_empty() || self.refracts()
    }

    /// Base colour, metallic-roughness, normal and emission textures, then those of the extensions.
    pub fn texture_slots(&self) -> [Option<TextureSlot>; 4 + Maps::MAX_SLOTS] {
        let core = [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.emission_texture,
        ];
        std::array::from_fn(|index| {
            core.get(index).copied().unwrap_or_else(|| self.maps.slots.get(index - 4).copied())
        })
    }

    /// Every texture that it has, to move it to another scene.
    pub fn texture_slots_mut(&mut self) -> impl Iterator<Item = &mut TextureSlot> {
        let core = [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.emission_texture,
        ];
        core.into_iter().flatten().chain(&mut self.maps.slots)
    }
}
