//! `StandardMaterial` assets.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    image::{ImageAddressMode, ImageFilterMode, ImageSampler},
    mesh::UvChannel,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{Extract, render_resource::DefaultImageSamplerDescriptor},
};
use voxcone::{
    glam,
    scene::{self, Filter, Id, TextureSlot, UvSet, Wrap},
};

use super::{
    observer::Observer,
    scene::Mirror,
    textures::{Channels, Textures},
};
use crate::convert;

/// Bevy's `reflectance` for glTF's 4% at normal incidence. The reflection grows with its square.
const GLTF_REFLECTANCE: f32 = 0.5;
/// Without MSAA, Bevy draws alpha to coverage as a mask with this cutoff.
const COVERAGE_CUTOFF: f32 = 0.5;

#[derive(Resource, Default)]
pub struct Materials {
    known: HashMap<AssetId<StandardMaterial>, Id<scene::Material>>,
    /// Known ones that have changed. Each stays as it was until its new textures have been read.
    stale: HashSet<AssetId<StandardMaterial>>,
}

#[derive(SystemParam)]
pub struct Converter<'w, 's> {
    materials: ResMut<'w, Materials>,
    textures: ResMut<'w, Textures>,
    observer: Res<'w, Observer>,
    default_sampler: Res<'w, DefaultImageSamplerDescriptor>,
    assets: Extract<'w, 's, Res<'static, Assets<StandardMaterial>>>,
    images: Extract<'w, 's, Res<'static, Assets<Image>>>,
}

impl Converter<'_, '_> {
    /// Converts a material when it is first used. `None` until it and its textures are there.
    pub fn find(
        &mut self,
        id: AssetId<StandardMaterial>,
        mirror: &mut Mirror,
    ) -> Option<Id<scene::Material>> {
        if !self.materials.known.contains_key(&id) {
            let material = self.convert(id)?;
            self.materials.known.insert(id, mirror.scene.materials.add(material));
        }
        self.materials.known.get(&id).copied()
    }

    fn convert(&mut self, id: AssetId<StandardMaterial>) -> Option<scene::Material> {
        let source = self.assets.get(id)?;
        let mut is_complete = true;
        let mut slot = |handle: &Option<Handle<Image>>, uvs: &UvChannel, if_two_channels| {
            let id = handle.as_ref()?.id();
            let image = self
                .images
                .get(id)
                .filter(|image| image.asset_usage.contains(RenderAssetUsages::RENDER_WORLD));
            let found = image.and_then(|image| {
                let has_two = image.texture_descriptor.format.components() == 2;
                Some((
                    image,
                    self.textures.find(id, if has_two { if_two_channels } else { Channels::Unchanged })?,
                ))
            });
            is_complete &= found.is_some();
            let (image, texture) = found?;
            let sampler = match &image.sampler {
                ImageSampler::Default => &self.default_sampler.0,
                ImageSampler::Descriptor(own) => own,
            };
            let mut slot = TextureSlot::from(texture);
            slot.uv_set = if *uvs == UvChannel::Uv0 { UvSet::First } else { UvSet::Second };
            slot.transform = glam::Affine2::from_cols_array(&source.uv_transform.to_cols_array());
            slot.wrap = [sampler.address_mode_u, sampler.address_mode_v].map(wrap);
            slot.filter =
                if sampler.mag_filter == ImageFilterMode::Nearest { Filter::Nearest } else { Filter::Linear };
            Some(slot)
        };
        let mut material = factors(source, self.observer.exposure);
        material.base_color_texture =
            slot(&source.base_color_texture, &source.base_color_channel, Channels::Unchanged);
        material.emission_texture =
            slot(&source.emissive_texture, &source.emissive_channel, Channels::Unchanged);
        material.metallic_roughness_texture = slot(
            &source.metallic_roughness_texture,
            &source.metallic_roughness_channel,
            Channels::RoughnessMetalness,
        );
        is_complete.then_some(material)
    }
}

fn wrap(mode: ImageAddressMode) -> Wrap {
    match mode {
        ImageAddressMode::Repeat => Wrap::Repeat,
        ImageAddressMode::MirrorRepeat => Wrap::Mirror,
        ImageAddressMode::ClampToEdge | ImageAddressMode::ClampToBorder => Wrap::Clamp,
    }
}

/// All of a material but its textures.
fn factors(source: &StandardMaterial, exposure: f32) -> scene::Material {
    let mut material = scene::Material::default();
    material.base_color = source.base_color.to_linear().to_f32_array().into();
    material.metallic = source.metallic;
    material.roughness = source.perceptual_roughness;
    material.specular = (source.reflectance / GLTF_REFLECTANCE).powi(2);
    material.transmission = source.specular_transmission;
    material.double_sided = source.cull_mode.is_none();
    material.unlit = source.unlit;
    if !source.unlit {
        // Only the weighted share is in cd/m². The rest is in the picture's units, after exposure.
        let weight = source.emissive_exposure_weight;
        material.emission = convert::color(source.emissive) * (weight + (1.0 - weight) / exposure);
    }
    material.alpha_mode = match source.alpha_mode {
        AlphaMode::Opaque => scene::AlphaMode::Opaque,
        AlphaMode::Mask(cutoff) => scene::AlphaMode::Mask(cutoff),
        AlphaMode::AlphaToCoverage => scene::AlphaMode::Mask(COVERAGE_CUTOFF),
        AlphaMode::Blend | AlphaMode::Premultiplied => scene::AlphaMode::Blend,
        // These are effects on the picture, and no surface: no alpha reaches this cutoff.
        AlphaMode::Add | AlphaMode::Multiply => scene::AlphaMode::Mask(f32::MAX),
    };
    material
}

pub fn extract(
    mut converter: Converter,
    mut mirror: ResMut<Mirror>,
    mut events: Extract<MessageReader<AssetEvent<StandardMaterial>>>,
) {
    let (Materials { known, stale }, pool) = (&mut *converter.materials, &mut mirror.scene.materials);
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => _ = stale.insert(id),
            AssetEvent::Unused { id } => {
                known.remove(&id).into_iter().for_each(|material| pool.remove(material))
            }
            _ => {}
        }
    }
    if converter.observer.has_new_exposure {
        let emits =
            |material| pool.get(material).is_some_and(|material| material.emission != glam::Vec3::ZERO);
        stale.extend(known.iter().filter(|&(_, &material)| emits(material)).map(|(&id, _)| id));
    }
    for id in std::mem::take(stale) {
        let Some(&old) = converter.materials.known.get(&id) else { continue };
        match converter.convert(id) {
            Some(material) if pool.get(old) == Some(&material) => {}
            Some(material) => pool.replace(old, material),
            None => _ = converter.materials.stale.insert(id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emission_is_the_radiance_that_looks_as_bright_as_bevy_draws_it() {
        for (emissive_exposure_weight, radiance) in [(1.0, 3.0), (0.0, 24.0), (0.5, 13.5)] {
            let source =
                StandardMaterial { emissive: LinearRgba::RED * 3.0, emissive_exposure_weight, ..default() };
            assert_eq!(factors(&source, 0.125).emission, glam::Vec3::X * radiance);
        }
    }
}
