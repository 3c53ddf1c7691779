//! Materials with their textures. A texture takes the place of a colour or a value, and its weight still counts.

use std::collections::HashMap;

use glam::Vec3;

use super::{
    factors::{self, scalar, value},
    maps::{self, Images, Map, Role},
    values::number,
};
use crate::{
    io::{
        Cause,
        import::{self, Import},
        texels::Recipe,
        textures::lose_emission_map,
    },
    scene::{self, AlphaMode, Encoding, Id, Material},
};

const SRGB: Recipe = Recipe::Plain(Encoding::Srgb);

#[derive(Default)]
pub struct Materials {
    /// By the file's material and the name of the second set of coordinates, if it uses that.
    known: HashMap<(usize, Option<String>), Id<Material>>,
    /// For surfaces with no material, without and with colours of their own.
    plain: [Option<Id<Material>>; 2],
    images: Images,
}

impl Materials {
    /// `source` as a part of `mesh` wears it, which has these of the file's `uv_sets`.
    pub fn get(
        &mut self,
        source: Option<&ufbx::Material>,
        mesh: &ufbx::Mesh,
        uv_sets: [u32; 2],
        import: &mut Import,
    ) -> Result<Id<Material>, Cause> {
        let Some(source) = source else {
            let is_colored = mesh.vertex_color.exists;
            let add = || import.model.scene.materials.add(import::plain_material(is_colored));
            return Ok(*self.plain[usize::from(is_colored)].get_or_insert_with(add));
        };
        let [first, second] = uv_sets.map(|set| mesh.uv_sets.get(set as usize).map(|set| &*set.name));
        let second_uvs = second.filter(|&name| {
            let mut textures = source.textures.iter().flat_map(|used| used.texture.file_textures.iter());
            second != first && textures.any(|texture| texture.uv_set == name)
        });
        let key = (number(&source.element), second_uvs.map(str::to_owned));
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        let material = factors::read(source);
        let material = Dresser { source, second_uvs, material, images: &mut self.images, import }.dress()?;
        let may_cut_out = material.alpha_mode == AlphaMode::Opaque;
        let id = import.model.scene.materials.add(material);
        if may_cut_out {
            import.textures.mask_if_cut_out(id);
        }
        self.known.insert(key, id);
        Ok(id)
    }
}

/// Puts the textures of `source` on `material`.
struct Dresser<'a> {
    source: &'a ufbx::Material,
    second_uvs: Option<&'a str>,
    material: Material,
    images: &'a mut Images,
    import: &'a mut Import,
}

impl Dresser<'_> {
    fn dress(mut self) -> Result<Material, Cause> {
        self.add_color()?;
        self.add_emission()?;
        self.add_finish()?;
        if self.source.features.pbr.enabled && factors::is_on(&self.source.features.specular) {
            self.add_specular()?;
        }
        let normal = self.map(Role::Normal)?;
        self.material.normal_texture = maps::slot(Recipe::Bump, [normal, None], self.import)?;
        Ok(self.material)
    }

    fn map(&mut self, role: Role) -> Result<Option<Map>, Cause> {
        role.texture(self.source)
            .map_or(Ok(None), |texture| self.images.open(texture, self.second_uvs, self.import))
    }

    /// The texture of a colour or else of its weight, and what the other multiplies it by.
    fn product(
        &mut self,
        roles: [Role; 2],
        [color, weight]: [&ufbx::MaterialMap; 2],
    ) -> Result<Option<(Map, Vec3)>, Cause> {
        let of_color = self.map(roles[0])?.map(|map| (map, Vec3::splat(scalar(weight).unwrap_or(1.0))));
        Ok(of_color.or(self.map(roles[1])?.map(|map| (map, value(color).unwrap_or(Vec3::ONE)))))
    }

    fn add_extension(
        &mut self,
        map: scene::Map,
        recipe: Recipe,
        maps: [Option<Map>; 2],
    ) -> Result<(), Cause> {
        if let Some(slot) = maps::slot(recipe, maps, self.import)? {
            self.material.maps.insert(map, slot);
        }
        Ok(())
    }

    fn add_color(&mut self) -> Result<(), Cause> {
        let (pbr, features) = (&self.source.pbr, &self.source.features);
        let product = self.product([Role::Color, Role::ColorWeight], [&pbr.base_color, &pbr.base_factor])?;
        let mut color = product.map(|(map, _)| map);
        let mut base =
            product.map_or(self.material.base_color.truncate(), |(_, factor)| factor.min(Vec3::ONE));
        let opacity = self.map(Role::Opacity)?;
        let clear = if factors::is_on(&features.transmission) { self.map(Role::Transmission)? } else { None };
        if clear.is_some() {
            self.material.transmission = 1.0;
            self.add_extension(scene::Map::Transmission, Recipe::Plain(Encoding::Linear), [clear, None])?;
        }
        if self.material.transmission > 0.0
            && features.thin_walled.is_explicit
            && !features.thin_walled.enabled
        {
            self.import.warn("solid glass is approximated by thin glass");
        }

        // We have one colour for the light that is scattered and the light that passes, and the file has two.
        let (share, mut mixture) = (self.material.transmission * (1.0 - self.material.metallic), None);
        match factors::glass_color(self.source).filter(|_| share > 0.0) {
            Some(glass) if share == 1.0 && clear.is_none() => {
                color = self.map(Role::GlassColor)?;
                base = if color.is_some() { Vec3::ONE } else { glass };
            }
            Some(glass) if color.or(clear).is_some() && opacity.is_none() => {
                mixture = Some(Recipe::ColorAndGlass { base, glass, share });
                base = Vec3::ONE;
            }
            Some(glass) if clear.is_none() => {
                base = base.lerp(glass, share);
                let passing = glass.element_sum() / base.element_sum().max(f32::MIN_POSITIVE);
                self.material.transmission = (self.material.transmission * passing).min(1.0);
            }
            _ => {}
        }
        self.material.base_color = base.extend(self.material.base_color.w);
        self.material.base_color_texture = match mixture {
            Some(mixture) => maps::slot(mixture, [color, clear], self.import)?,
            None if opacity.is_some() => maps::slot(Recipe::ColorAndOpacity, [color, opacity], self.import)?,
            None => maps::slot(SRGB, [color, None], self.import)?,
        };
        if opacity.is_some() {
            (self.material.base_color.w, self.material.alpha_mode) = (1.0, AlphaMode::Mask(0.5));
        }
        Ok(())
    }

    fn add_emission(&mut self) -> Result<(), Cause> {
        let (pbr, roles) = (&self.source.pbr, [Role::Emission, Role::EmissionWeight]);
        if let Some((map, factor)) = self.product(roles, [&pbr.emission_color, &pbr.emission_factor])? {
            self.material.emission = factor;
            self.material.emission_texture = maps::slot(SRGB, [Some(map), None], self.import)?;
        } else if roles.iter().any(|role| role.texture(self.source).is_some()) {
            lose_emission_map(&mut self.material);
        }
        Ok(())
    }

    fn add_finish(&mut self) -> Result<(), Cause> {
        let (rough, glossy, metalness) =
            (self.map(Role::Roughness)?, self.map(Role::Glossiness)?, self.map(Role::Metalness)?);
        let recipe = match (rough, glossy) {
            (None, Some(_)) => Recipe::GlossinessAndMetalness,
            _ => Recipe::RoughnessAndMetalness,
        };
        self.material.metallic_roughness_texture =
            maps::slot(recipe, [rough.or(glossy), metalness], self.import)?;
        if rough.or(glossy).is_some() {
            self.material.roughness = 1.0;
        }
        if metalness.is_some() {
            self.material.metallic = 1.0;
        }
        Ok(())
    }

    fn add_specular(&mut self) -> Result<(), Cause> {
        let (weight, color) = (self.map(Role::Specular)?, self.map(Role::SpecularColor)?);
        factors::set_specular(self.source, [weight.is_some(), color.is_some()], &mut self.material);
        // The weight is read from alpha.
        self.add_extension(scene::Map::Specular, Recipe::ColorAndOpacity, [None, weight])?;
        self.add_extension(scene::Map::SpecularColor, SRGB, [color, None])
    }
}
