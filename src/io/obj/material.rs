//! An MTL material as a metallic-roughness one. `docs/formats.md` tabulates the rules.

use std::{collections::BTreeMap, path::PathBuf};

use glam::{Affine2, Vec2, Vec3};

use super::statements::words;
use crate::{
    io::{
        Cause,
        import::{self, Import},
        texels::Recipe,
        text,
        textures::{ImageId, lose_emission_map},
    },
    scene::{AlphaMode, Encoding, Filter, Id, Material, TextureSlot, UvSet, Wrap},
};

const BUMP_MAPS: [&str; 4] = ["norm", "map_kn", "map_bump", "bump"];
const OTHER_MAPS: [&str; 5] = ["map_kd", "map_d", "map_ke", "map_pr", "map_pm"];

/// One `newmtl`.
pub struct Definition {
    pub name: String,
    /// The folder of its library.
    pub folder: PathBuf,
    /// By keyword, in lower case.
    pub values: BTreeMap<String, String>,
}

impl Definition {
    pub fn mention_maps(&self, import: &mut Import) {
        for (_, line) in self.values.iter().filter(|(keyword, _)| is_map(keyword)) {
            for folder in [self.folder.clone(), import.folder.clone()] {
                import.mention(&folder, MapOptions::parse(line).1);
            }
        }
    }
}

fn is_map(keyword: &str) -> bool {
    keyword.starts_with("map_") || matches!(keyword, "disp" | "decal" | "refl" | "norm" | "bump")
}

pub fn add(definition: &Definition, import: &mut Import) -> Result<Id<Material>, Cause> {
    let mut reader = Reader { definition, import };
    let mut material = reader.factors();
    let has_opacity_map = reader.add_maps(&mut material)?;
    reader.warn_of_other_maps();
    let may_cut_out = material.alpha_mode == AlphaMode::Opaque;
    if may_cut_out && has_opacity_map {
        material.alpha_mode = AlphaMode::Mask(0.5);
    }
    let id = import.model.scene.materials.add(material);
    if may_cut_out {
        import.textures.mask_if_cut_out(id);
    }
    Ok(id)
}

struct Reader<'a> {
    definition: &'a Definition,
    import: &'a mut Import,
}

impl Reader<'_> {
    fn factors(&mut self) -> Material {
        let mut material = Material { name: self.definition.name.clone(), ..import::plain_material(false) };
        let mut color = self.color("kd").unwrap_or(material.base_color.truncate()).min(Vec3::ONE);
        let highlight = self.color("ks").unwrap_or(Vec3::ZERO).min(Vec3::ONE);
        let (roughness, metallic) = (self.number("pr"), self.number("pm"));
        let model = self.number("illum").map(|model| model as u32);
        material.specular = match model {
            _ if roughness.is_some() => 1.0,
            // These two have no highlight, whatever Ks says.
            Some(0 | 1) => 0.0,
            // Exporters write Ks 0.5 for an ordinary dielectric.
            _ => (2.0 * highlight.max_element()).min(1.0),
        };
        let from_exponent = self.number("ns").map(import::roughness_of_exponent);
        material.roughness = roughness.or(from_exponent).unwrap_or(1.0).min(1.0);
        material.metallic = metallic.unwrap_or(0.0).min(1.0);
        material.emission = self.color("ke").unwrap_or(Vec3::ZERO);

        // Exporters write white or black for materials that are no glass at all.
        let filter =
            self.color("tf").filter(|filter| filter.max_element() > 0.0 && filter.min_element() < 1.0);
        if let Some(filter) = filter.filter(|_| matches!(model, None | Some(4 | 6 | 7 | 9))) {
            return Material {
                name: material.name,
                emission: material.emission,
                ..Material::glazing(filter.min(Vec3::ONE))
            };
        }
        let opacity = self.opacity();
        let is_classic = metallic.is_none() && !self.definition.values.contains_key("map_kd");
        match model.filter(|_| is_classic) {
            Some(3 | 5 | 8) if highlight.max_element() > color.max_element().max(0.5) => {
                (color, material.metallic, material.roughness) = (highlight, 1.0, 0.0);
            }
            Some(6 | 7) if opacity == 1.0 && self.number("ni").is_some_and(|index| index > 1.0) => {
                (color, material.transmission, material.specular, material.roughness) =
                    (Vec3::ONE, 1.0, 1.0, 0.0);
            }
            _ => {}
        }
        material.base_color = color.extend(opacity);
        material.alpha_mode = if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        material
    }

    /// Exporters disagree on which way `d` and `Tr` run, and nobody means a surface to be invisible.
    fn opacity(&mut self) -> f32 {
        let dissolve = self.number("d");
        if dissolve == Some(0.0) {
            self.import
                .warn(format!("the material \"{}\" has d 0, which was read as opaque", self.definition.name));
        }
        let opacity = dissolve.or(self.number("tr").map(|transparency| 1.0 - transparency));
        opacity.filter(|&opacity| opacity > 0.0).map_or(1.0, |opacity| opacity.min(1.0))
    }

    /// Returns whether there is a map of opacity.
    fn add_maps(&mut self, material: &mut Material) -> Result<bool, Cause> {
        let srgb = Recipe::Plain(Encoding::Srgb);
        let (color, opacity) = (self.map("map_kd")?, self.map("map_d")?);
        material.base_color_texture =
            self.slot(if opacity.is_some() { Recipe::ColorAndOpacity } else { srgb }, [color, opacity])?;
        // A factor multiplies its map, but exporters write black or nothing where the map is all.
        if color.is_some() && self.color("kd").is_none_or(|factor| factor == Vec3::ZERO) {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        let emission = self.map("map_ke")?;
        material.emission_texture = self.slot(srgb, [emission, None])?;
        if emission.is_some() && material.emission == Vec3::ZERO {
            material.emission = Vec3::ONE;
        }
        let names_a_map = |line: &String| !MapOptions::parse(line).1.is_empty();
        if emission.is_none() && self.definition.values.get("map_ke").is_some_and(names_a_map) {
            lose_emission_map(material);
        }
        let (roughness, metalness) = (self.map("map_pr")?, self.map("map_pm")?);
        material.metallic_roughness_texture =
            self.slot(Recipe::RoughnessAndMetalness, [roughness, metalness])?;
        if roughness.is_some() {
            (material.roughness, material.specular) = (1.0, 1.0);
        }
        if metalness.is_some() {
            material.metallic = 1.0;
        }
        let keyword = BUMP_MAPS.into_iter().find(|keyword| self.definition.values.contains_key(*keyword));
        if let Some(bump) = keyword.map(|keyword| self.map(keyword)).transpose()?.flatten() {
            material.normal_texture = self.slot(Recipe::Bump, [Some(bump), None])?;
            material.normal_scale = bump.1.bump_scale;
        }
        Ok(opacity.is_some())
    }

    fn warn_of_other_maps(&mut self) {
        for (keyword, value) in &self.definition.values {
            let is_used = BUMP_MAPS.contains(&keyword.as_str()) || OTHER_MAPS.contains(&keyword.as_str());
            // Many exporters repeat the diffuse map as the ambient one.
            if is_map(keyword) && !is_used && self.definition.values.get("map_kd") != Some(value) {
                self.import.warn(format!("{keyword} textures were skipped"));
            }
        }
    }

    fn map(&mut self, keyword: &str) -> Result<Option<(ImageId, MapOptions)>, Cause> {
        let Some(line) = self.definition.values.get(keyword) else { return Ok(None) };
        let (options, name) = MapOptions::parse(line);
        if name.is_empty() {
            return Ok(None);
        }
        // Names are meant to start at the library, but often start at the model.
        let is_by_library = self.import.finder.locate(&self.definition.folder, name).is_some();
        let folder = if is_by_library { self.definition.folder.clone() } else { self.import.folder.clone() };
        Ok(self.import.image_file(&folder, name)?.map(|image| (image, options)))
    }

    fn slot(
        &mut self,
        recipe: Recipe,
        maps: [Option<(ImageId, MapOptions)>; 2],
    ) -> Result<Option<TextureSlot>, Cause> {
        let texture = self.import.texture(recipe, maps.map(|map| map.map(|(image, _)| image)))?;
        Ok(texture.zip(maps[0].or(maps[1])).map(|(texture, (_, MapOptions { scale, offset, wrap, .. }))| {
            // The file's v runs upward, and ours downward.
            let shift = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
            let transform = Affine2::from_scale_angle_translation(scale, 0.0, shift);
            TextureSlot { texture, uv_set: UvSet::First, transform, wrap: [wrap; 2], filter: Filter::Linear }
        }))
    }

    fn number(&mut self, keyword: &str) -> Option<f32> {
        self.color(keyword).map(|color| color.x)
    }

    /// One number stands for all three. Negative ones become 0.
    fn color(&mut self, keyword: &str) -> Option<Vec3> {
        let value = self.definition.values.get(keyword)?;
        let words = words(value).filter(|word| *word != "-halo");
        match words.take(3).map(finite).collect::<Option<Vec<f32>>>().as_deref() {
            Some(&[r, g, b]) => Some(Vec3::new(r, g, b).max(Vec3::ZERO)),
            Some(&[grey]) => Some(Vec3::splat(grey.max(0.0))),
            _ => {
                self.import.warn(format!(
                    "\"{keyword} {value}\" of the material \"{}\" was skipped",
                    self.definition.name
                ));
                None
            }
        }
    }
}

fn finite(word: &str) -> Option<f32> {
    text::number(word).map(|number| number as f32).filter(|number| number.is_finite())
}

#[derive(Clone, Copy)]
struct MapOptions {
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
    bump_scale: f32,
}

impl MapOptions {
    /// Also returns the file's name, which is whatever the options leave, before or after them.
    fn parse(line: &str) -> (Self, &str) {
        fn first_word(text: &str) -> (&str, &str) {
            text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
        }
        let mut options = Self { scale: Vec2::ONE, offset: Vec2::ZERO, wrap: Wrap::Repeat, bump_scale: 1.0 };
        let mut rest = line.split(" # ").next().unwrap_or_default();
        let mut name: Option<(usize, usize)> = None;
        let (text, length) = (rest, rest.len());
        while !rest.is_empty() {
            let (start, word) = (length - rest.len(), first_word(rest).0);
            rest = first_word(rest).1;
            let mut numbers = |most: usize| -> Vec<f32> {
                let next = || finite(first_word(rest).0).inspect(|_| rest = first_word(rest).1);
                std::iter::from_fn(next).take(most).collect()
            };
            let pair =
                |n: Vec<f32>, default: f32| Vec2::from([0, 1].map(|i| n.get(i).copied().unwrap_or(default)));
            match word {
                "-s" => options.scale = pair(numbers(3), 1.0),
                "-o" => options.offset = pair(numbers(3), 0.0),
                "-bm" => options.bump_scale = pair(numbers(1), 1.0).x,
                "-t" | "-mm" | "-boost" | "-texres" => drop(numbers(3)),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    if word == "-clamp" && first_word(rest).0 == "on" {
                        options.wrap = Wrap::Clamp;
                    }
                    rest = first_word(rest).1;
                }
                _ => name = Some((name.map_or(start, |name| name.0), start + word.len())),
            }
        }
        (options, name.map_or("", |(start, end)| text[start..end].trim_matches('"')))
    }
}
