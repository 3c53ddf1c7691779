//! Materials and their textures. Only those that the scene uses are read.

use std::collections::HashMap;

use glam::{Affine2, DVec3, Vec3, Vec4};
use gltf::json::{
    self,
    extensions::{material as ext, texture::TextureTransform},
    texture::{MagFilter, WrappingMode},
    validation::Checked,
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    buffers::{self, Buffers, Resource},
    document::{extension, item},
    extensions::{MAPS, property, read_factors, read_pane},
};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::Import,
        texels::{Recipe, SpecularGlossiness},
        textures::{ImageId, lose_emission_map},
        uv_sets,
    },
    scene::{AlphaMode, Encoding, Filter, Id, Map, Maps, Material, Mesh, Scene, TextureSlot, UvSet, Wrap},
};

/// A material, and the file's numbers for the two sets of texture coordinates that it reads.
pub type Surface = (Id<Material>, [u32; 2]);

pub struct Materials<'a> {
    buffers: &'a Buffers<'a>,
    surfaces: HashMap<Option<usize>, Surface>,
    images: HashMap<usize, Option<ImageId>>,
}

/// One use of a texture, with its image opened.
#[derive(Clone, Copy)]
struct Binding {
    image: ImageId,
    uv_set: u32,
    transform: Affine2,
    wrap: [Wrap; 2],
    filter: Filter,
}

/// The bindings of a material's textures. `finish` is metallic-roughness or specular-glossiness.
struct Bindings {
    color: Option<Binding>,
    finish: Option<Binding>,
    normal: Option<Binding>,
    emission: Option<Binding>,
}

impl<'a> Materials<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, surfaces: HashMap::new(), images: HashMap::new() }
    }

    /// Material `index`, or the format's default.
    pub fn get(&mut self, index: Option<usize>, import: &mut Import) -> Result<Surface, Cause> {
        if let Some(&surface) = self.surfaces.get(&index) {
            return Ok(surface);
        }
        let surface = match index {
            Some(index) => self
                .read(item(&self.buffers.root.materials, index, "material")?, import)
                .map_err(|cause| cause.within(format_args!("material {index}")))?,
            None => self.read(&json::Material::default(), import)?,
        };
        self.surfaces.insert(index, surface);
        Ok(surface)
    }

    fn read(&mut self, source: &json::Material, import: &mut Import) -> Result<Surface, Cause> {
        let extensions = source.extensions.clone().unwrap_or_default();
        if extensions.unlit.is_some() {
            return self.read_unlit(source, import);
        }
        if extensions.pbr_specular_glossiness.is_some() {
            import.warn("KHR_materials_pbrSpecularGlossiness is approximated by metallic-roughness");
        }
        if source.occlusion_texture.is_some() {
            import.warn("baked occlusion textures were skipped: occlusion is traced");
        }
        let mut material = factors(source, &extensions, import);
        let Bindings { color, finish, normal, emission } = self.bindings(source, &extensions, import)?;
        let all = serde_json::to_value(&extensions).unwrap_or_default();
        read_factors(&all, &mut material);
        read_pane(source.extras.as_deref(), &mut material);
        let maps = self.map_bindings(&all, import)?;
        let core = [color, emission, finish, normal].into_iter().flatten();
        let used = core.chain(maps.iter().map(|&(_, _, binding)| binding));
        let uv_sets = uv_sets::choose(used.map(|binding| binding.uv_set), import);
        let mut slot =
            |recipe: Recipe, bindings: [Option<Binding>; 2]| -> Result<Option<TextureSlot>, Cause> {
                let texture = import.texture(recipe, bindings.map(|binding| binding.map(|b| b.image)))?;
                Ok(texture.zip(bindings[0].or(bindings[1])).map(|(texture, binding)| {
                    let Binding { transform, wrap, filter, .. } = binding;
                    let uv_set = if binding.uv_set == uv_sets[1] { UvSet::Second } else { UvSet::First };
                    TextureSlot { texture, uv_set, transform, wrap, filter }
                }))
            };
        let (srgb, linear) = (Recipe::Plain(Encoding::Srgb), Recipe::Plain(Encoding::Linear));
        material.normal_texture = slot(linear, [normal, None])?;
        material.emission_texture = slot(srgb, [emission, None])?;
        if source.emissive_texture.is_some() && emission.is_none() {
            lose_emission_map(&mut material);
        }
        match extensions.pbr_specular_glossiness.as_ref().map(glossy_factors) {
            None => {
                material.base_color_texture = slot(srgb, [color, None])?;
                material.metallic_roughness_texture = slot(linear, [finish, None])?;
            }
            Some(glossy) if color.or(finish).is_some() => {
                (material.base_color, material.metallic, material.roughness) = (Vec4::ONE, 1.0, 1.0);
                material.base_color_texture = slot(Recipe::GlossyBaseColor(glossy), [color, finish])?;
                material.metallic_roughness_texture =
                    slot(Recipe::GlossyMetalRoughness(glossy), [color, finish])?;
            }
            Some(glossy) => {
                (material.base_color, material.metallic) = glossy.to_metal();
                material.roughness = 1.0 - glossy.glossiness;
            }
        }
        let mut has_room = true;
        for (map, encoding, binding) in maps {
            let slot = slot(Recipe::Plain(encoding), [Some(binding), None])?;
            has_room &= slot.is_none_or(|slot| material.maps.insert(map, slot));
        }
        if !has_room {
            import.warn(format!(
                "a material's extensions can have {} textures; the rest were skipped",
                Maps::MAX_SLOTS
            ));
        }
        Ok((import.model.scene.materials.add(material), uv_sets))
    }

    /// `all` is a material's `extensions`.
    fn map_bindings(
        &mut self,
        all: &Value,
        import: &mut Import,
    ) -> Result<Vec<(Map, Encoding, Binding)>, Cause> {
        let mut found = Vec::new();
        for (map, extension, name, encoding) in MAPS {
            let given = property(all, extension, name);
            if !given.is_null() {
                let info =
                    json::texture::Info::deserialize(given).map_err(|cause| invalid!("{name}: {cause}"))?;
                found.extend(self.bind_info(&info, import)?.map(|binding| (map, encoding, binding)));
            }
        }
        Ok(found)
    }

    fn bind_info(
        &mut self,
        info: &json::texture::Info,
        import: &mut Import,
    ) -> Result<Option<Binding>, Cause> {
        let transform = info.extensions.as_ref().and_then(|e| e.texture_transform.as_ref());
        self.bind(info.index.value(), info.tex_coord, transform, import)
    }

    /// Only the base colour counts. The rest, emission above all, is there for older viewers.
    fn read_unlit(&mut self, source: &json::Material, import: &mut Import) -> Result<Surface, Cause> {
        let mut bare = json::Material {
            name: source.name.clone(),
            alpha_cutoff: source.alpha_cutoff,
            alpha_mode: source.alpha_mode,
            double_sided: source.double_sided,
            ..json::Material::default()
        };
        let (from, to) = (&source.pbr_metallic_roughness, &mut bare.pbr_metallic_roughness);
        (to.base_color_factor, to.base_color_texture) =
            (from.base_color_factor, from.base_color_texture.clone());
        let surface = self.read(&bare, import)?;
        if let Some(material) = import.model.scene.materials.get_mut(surface.0) {
            (material.unlit, material.metallic, material.specular) = (true, 0.0, 0.0);
        }
        Ok(surface)
    }

    fn bindings(
        &mut self,
        source: &json::Material,
        extensions: &ext::Material,
        import: &mut Import,
    ) -> Result<Bindings, Cause> {
        let pbr = &source.pbr_metallic_roughness;
        let (color, finish) = match &extensions.pbr_specular_glossiness {
            Some(glossy) => (&glossy.diffuse_texture, &glossy.specular_glossiness_texture),
            None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let normal = match &source.normal_texture {
            Some(normal) => {
                let transform =
                    extension(normal.extensions.as_ref().map(|e| &e.others), "KHR_texture_transform")?;
                self.bind(normal.index.value(), normal.tex_coord, transform.as_ref(), import)?
            }
            None => None,
        };
        let mut bind = |info: &Option<json::texture::Info>| {
            info.as_ref().map_or(Ok(None), |info| self.bind_info(info, import))
        };
        Ok(Bindings {
            color: bind(color)?,
            finish: bind(finish)?,
            normal,
            emission: bind(&source.emissive_texture)?,
        })
    }

    fn bind(
        &mut self,
        texture: usize,
        uv_set: u32,
        transform: Option<&TextureTransform>,
        import: &mut Import,
    ) -> Result<Option<Binding>, Cause> {
        let root = self.buffers.root;
        let texture = item(&root.textures, texture, "texture")?;
        let Some(image) = self.texture_image(texture, import)? else { return Ok(None) };
        let sampler =
            texture.sampler.map(|index| item(&root.samplers, index.value(), "sampler")).transpose()?;
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let is_nearest = sampler.is_some_and(|s| s.mag_filter == Some(Checked::Valid(MagFilter::Nearest)));
        // The angle is anticlockwise in the image, whose v runs downward.
        let mut matrix = transform.map_or(Affine2::IDENTITY, |t| {
            Affine2::from_scale_angle_translation(t.scale.0.into(), -t.rotation.0, t.offset.0.into())
        });
        if !matrix.is_finite() {
            import.warn("texture transforms that are not finite were skipped");
            matrix = Affine2::IDENTITY;
        }
        Ok(Some(Binding {
            image,
            uv_set: transform.and_then(|t| t.tex_coord).unwrap_or(uv_set),
            transform: matrix,
            wrap: sampler.map_or([Wrap::Repeat; 2], |s| [wrap(s.wrap_s), wrap(s.wrap_t)]),
            filter: if is_nearest { Filter::Nearest } else { Filter::Linear },
        }))
    }

    fn texture_image(
        &mut self,
        texture: &json::Texture,
        import: &mut Import,
    ) -> Result<Option<ImageId>, Cause> {
        let others = texture.extensions.as_ref().map(|extensions| &extensions.others);
        let source = |name: &str| {
            others.and_then(|others| others.get(name)?["source"].as_u64()).map(|index| index as usize)
        };
        // The `gltf` crate gives an absent source the largest index.
        let fallback = Some(texture.source.value()).filter(|&index| index != u32::MAX as usize);
        let sources = [source("EXT_texture_webp"), source("KHR_texture_basisu"), fallback];
        if sources == [None; 3] {
            import.warn(match others.and_then(|others| others.keys().next()) {
                Some(name) => format!("textures that need {name} were skipped"),
                None => "textures with no image were skipped".into(),
            });
        }
        sources.into_iter().flatten().find_map(|index| self.image(index, import).transpose()).transpose()
    }

    fn image(&mut self, index: usize, import: &mut Import) -> Result<Option<ImageId>, Cause> {
        if let Some(&image) = self.images.get(&index) {
            return Ok(image);
        }
        let source = item(&self.buffers.root.images, index, "image")?;
        let name = source.uri.clone().filter(|uri| !buffers::is_data(uri)).or(source.name.clone());
        let name = name.unwrap_or_else(|| format!("image {index}"));
        let resource = match (source.buffer_view, &source.uri) {
            (Some(view), _) => {
                let bytes = self.buffers.view(view.value())?.0;
                self.buffers.budget.spend(bytes.len(), 1)?;
                Ok(Resource::Embedded(bytes.to_vec()))
            }
            (None, Some(uri)) => Resource::parse(uri, import),
            (None, None) => Err(invalid!("it has no data")),
        };
        let image = match resource {
            Ok(Resource::File(name)) => import.image_file(&import.folder.clone(), &name)?,
            Ok(Resource::Embedded(bytes)) => import.image(&name, Ok(bytes))?,
            Err(cause) => import.image(&name, Err(cause))?,
        };
        self.images.insert(index, image);
        Ok(image)
    }
}

fn factors(source: &json::Material, extensions: &ext::Material, import: &mut Import) -> Material {
    let pbr = &source.pbr_metallic_roughness;
    let strength = extensions.emissive_strength.as_ref().map_or(1.0, |e| e.emissive_strength.0);
    let emission = Vec3::from(source.emissive_factor.0) * strength;
    let normal_scale = source.normal_texture.as_ref().map_or(1.0, |normal| normal.scale);
    if !emission.is_finite() || !normal_scale.is_finite() {
        import.warn("factors that are not finite numbers were replaced by the default");
    }
    if source.alpha_mode == Checked::Invalid {
        import.warn("an alpha mode that glTF does not define was read as opaque");
    }
    Material {
        name: source.name.clone().unwrap_or_default(),
        base_color: Vec4::from(pbr.base_color_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
        metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
        roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
        normal_scale: if normal_scale.is_finite() { normal_scale } else { 1.0 },
        emission: if emission.is_finite() { emission.max(Vec3::ZERO) } else { Vec3::ZERO },
        alpha_mode: match source.alpha_mode {
            Checked::Valid(json::material::AlphaMode::Mask) => {
                AlphaMode::Mask(source.alpha_cutoff.map_or(0.5, |c| c.0.clamp(0.0, 2.0)))
            }
            Checked::Valid(json::material::AlphaMode::Blend) => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: source.double_sided,
        ..Material::default()
    }
}

fn glossy_factors(source: &ext::PbrSpecularGlossiness) -> SpecularGlossiness {
    SpecularGlossiness {
        diffuse: Vec4::from(source.diffuse_factor.0).clamp(Vec4::ZERO, Vec4::ONE),
        specular: Vec3::from(source.specular_factor.0).clamp(Vec3::ZERO, Vec3::ONE),
        glossiness: source.glossiness_factor.0.clamp(0.0, 1.0),
    }
}

/// glTF measures a solid's thickness in its mesh's space. It is brought to the scale of the material's first copy.
///
/// Each surface absorbs scattered light for half of the thickness. A translucent sheet, such as a leaf, has no
/// second surface, so its thickness is doubled.
pub fn thickness_scales(scene: &Scene) -> HashMap<Id<Material>, f32> {
    let mut scales = HashMap::new();
    for drawable in scene.drawables().filter(|drawable| drawable.material.extensions.thickness > 0.0) {
        scales.entry(drawable.object.material).or_insert_with(|| {
            let scale = drawable
                .object
                .transforms
                .first()
                .map(|place| place.matrix3.determinant().abs().cbrt() as f32);
            let is_lone = !drawable.material.is_solid_glass() && is_sheet(drawable.mesh);
            scale.filter(|scale| scale.is_normal()).unwrap_or(1.0) * if is_lone { 2.0 } else { 1.0 }
        });
    }
    scales
}

pub fn scale_thicknesses(scene: &mut Scene) {
    for (id, scale) in thickness_scales(scene) {
        if let Some(material) = scene.materials.get_mut(id) {
            material.extensions.thickness *= scale;
        }
    }
}

/// Whether its faces mostly look one way. The areas of a closed mesh's faces, as vectors, add up to nothing.
fn is_sheet(mesh: &Mesh) -> bool {
    let areas = mesh.triangles().iter().map(|triangle| {
        let [a, b, c] = triangle.map(|corner| mesh.positions()[corner as usize].as_dvec3());
        (b - a).cross(c - a)
    });
    areas.clone().sum::<DVec3>().length() > 0.5 * areas.map(DVec3::length).sum::<f64>()
}
