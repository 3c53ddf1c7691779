//! What glTF's extensions add to a material.

use glam::{Vec2, Vec3, Vec4};

use super::slot::TextureSlot;

/// What a texture of an extension multiplies. Each is read from the channels that glTF names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// The material's transmission, by red.
    Transmission,
    /// The material's specular, by alpha.
    Specular,
    /// By its colour.
    SpecularColor,
    /// By red.
    Clearcoat,
    /// By green.
    ClearcoatRoughness,
    /// The coat's own normal map.
    ClearcoatNormal,
    /// By its colour.
    SheenColor,
    /// By alpha.
    SheenRoughness,
    /// Its strength by blue. Red and green turn its direction.
    Anisotropy,
    /// By red.
    Iridescence,
    /// Green goes from the film's least thickness to its greatest.
    FilmThickness,
    /// By green.
    Thickness,
    /// By alpha.
    DiffuseTransmission,
    /// By its colour.
    DiffuseTransmissionColor,
}

impl Map {
    /// Every map.
    pub const ALL: [Self; 14] = [
        Self::Transmission,
        Self::Specular,
        Self::SpecularColor,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
        Self::Anisotropy,
        Self::Iridescence,
        Self::FilmThickness,
        Self::Thickness,
        Self::DiffuseTransmission,
        Self::DiffuseTransmissionColor,
    ];
}

/// The factors, under the names and with the defaults of the `KHR_materials_*` extensions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extensions {
    /// The index of refraction.
    pub ior: f32,
    /// 20 over the Abbe number.
    pub dispersion: f32,
    /// Tints a dielectric's reflection where it is seen square on.
    pub specular_color: Vec3,
    /// The strength of a clear coat, from 0 to 1.
    pub clearcoat: f32,
    /// The coat's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// Scales the tilt of the coat's normal map.
    pub clearcoat_normal_scale: f32,
    /// The colour of a cloth's sheen. Black has none.
    pub sheen_color: Vec3,
    /// The sheen's perceptual roughness.
    pub sheen_roughness: f32,
    /// How far highlights are stretched, from 0 to 1.
    pub anisotropy: f32,
    /// The direction in which highlights are stretched, in the frame of a normal map.
    pub anisotropy_direction: Vec2,
    /// The strength of a thin film, from 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub film_ior: f32,
    /// In nanometres, where its map is black and where it is white.
    pub film_thickness: [f32; 2],
    /// Of the solid behind the surface, in scene units. 0 is a thin sheet.
    pub thickness: f32,
    /// Beer's coefficient, for each scene unit.
    pub absorption: Vec3,
    /// The share of diffuse light that leaves by the far side, as through a leaf.
    pub diffuse_transmission: f32,
    /// The colour of that light.
    pub diffuse_transmission_color: Vec3,
    /// Whether the sheet stands for a whole pane of window glass, as in
    /// [`Material::glazing`](super::Material::glazing). glTF has no such factor.
    pub is_pane: bool,
}

impl Default for Extensions {
    fn default() -> Self {
        Self {
            ior: 1.5,
            dispersion: 0.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            anisotropy: 0.0,
            anisotropy_direction: Vec2::X,
            iridescence: 0.0,
            film_ior: 1.3,
            film_thickness: [100.0, 400.0],
            thickness: 0.0,
            absorption: Vec3::ZERO,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            is_pane: false,
        }
    }
}

impl Extensions {
    /// It stands for an infinite index of refraction, and reflects all but four millionths.
    pub const MOST_IOR: f32 = 1e6;

    /// The index of refraction for red, green and blue, which stand for the C, d and F lines of the
    /// Abbe number. The twin of `band_ior` in `shaders/render/glass.wgsl`.
    pub(crate) fn band_iors(&self) -> Vec3 {
        let spread = (self.ior - 1.0) * self.dispersion / 20.0;
        (self.ior + spread * Vec3::new(-0.5, 0.0, 0.5)).max(Vec3::ONE)
    }

    /// Multiplies a factor by a texel of its map. The maps of the core's factors, and of a normal,
    /// change nothing here. The twin of `with_extension_map` in `shaders/render/surface.wgsl`.
    pub(crate) fn apply(&mut self, map: Map, texel: Vec4) {
        match map {
            Map::Transmission | Map::Specular | Map::ClearcoatNormal => {}
            Map::SpecularColor => self.specular_color *= texel.truncate(),
            Map::Clearcoat => self.clearcoat *= texel.x,
            Map::ClearcoatRoughness => self.clearcoat_roughness *= texel.y,
            Map::SheenColor => self.sheen_color *= texel.truncate(),
            Map::SheenRoughness => self.sheen_roughness *= texel.w,
            Map::Anisotropy => {
                let turn = (Vec2::new(texel.x, texel.y) * 2.0 - 1.0).normalize_or(Vec2::X);
                self.anisotropy_direction = self.anisotropy_direction.rotate(turn);
                self.anisotropy *= texel.z;
            }
            Map::Iridescence => self.iridescence *= texel.x,
            Map::FilmThickness => {
                let [least, most] = &mut self.film_thickness;
                *most = *least + (*most - *least) * texel.y;
            }
            Map::Thickness => self.thickness *= texel.y,
            Map::DiffuseTransmission => self.diffuse_transmission *= texel.w,
            Map::DiffuseTransmissionColor => self.diffuse_transmission_color *= texel.truncate(),
        }
    }
}

/// The textures of a material's extensions. Maps that share a texture share its slot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Maps {
    pub(crate) slots: Vec<TextureSlot>,
    /// With the index of each one's slot.
    pub(crate) uses: Vec<(Map, usize)>,
}

impl Maps {
    /// The most different slots that the maps of one material can have.
    pub const MAX_SLOTS: usize = 8;

    /// Gives a map its texture, in place of any that it had, and tells whether there was room.
    pub fn insert(&mut self, map: Map, slot: TextureSlot) -> bool {
        let mut maps = Self::default();
        let others = self.iter().filter(|&(other, _)| other != map);
        let has_room = others.chain([(map, slot)]).all(|(map, slot)| maps.push(map, slot));
        if has_room {
            *self = maps;
        }
        has_room
    }

    fn push(&mut self, map: Map, slot: TextureSlot) -> bool {
        let index = self.slots.iter().position(|known| *known == slot).unwrap_or(self.slots.len());
        if index < Self::MAX_SLOTS {
            self.slots.extend((index == self.slots.len()).then_some(slot));
            self.uses.push((map, index));
        }
        index < Self::MAX_SLOTS
    }

    /// Each map that has a texture.
    pub fn iter(&self) -> impl Iterator<Item = (Map, TextureSlot)> {
        self.uses.iter().map(|&(map, index)| (map, self.slots[index]))
    }

    /// The texture of one map.
    pub fn get(&self, wanted: Map) -> Option<TextureSlot> {
        self.iter().find_map(|(map, slot)| (map == wanted).then_some(slot))
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::scene::{Encoding, Pool, Texture};

    #[test]
    fn a_map_s_second_texture_replaces_its_first() {
        let (mut textures, mut maps) = (Pool::<Texture>::default(), Maps::default());
        let [first, second] = [0, 255].map(|byte: u8| {
            let texture = Texture::new(UVec2::ONE, vec![[byte; 4]], Encoding::Linear).unwrap();
            TextureSlot::from(textures.add(texture))
        });
        assert!(maps.insert(Map::Clearcoat, first) && maps.insert(Map::Clearcoat, second));
        assert_eq!(Vec::from_iter(maps.iter()), [(Map::Clearcoat, second)]);
        assert_eq!(maps.slots, [second]);
    }
}
