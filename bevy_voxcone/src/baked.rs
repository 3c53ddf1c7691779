//! Gives the scenes of `voxcone bake` Bevy's own lightmaps and light probes, while the glTF loader reads them.

use bevy::{
    asset::LoadContext,
    gltf::{
        GltfLoaderSettings, GltfMaterial,
        extensions::{ErasedGltfExtensionHandler, GltfExtensionHandler, GltfExtensionHandlers},
        gltf::{self, json::Extras},
    },
    image::{ImageLoaderSettings, ImageSampler},
    light::{IrradianceVolume, ParallaxCorrection},
    pbr::{Lightmap, gltf::standard_material_from_gltf_material},
    prelude::*,
    tasks::block_on,
};
use serde::Deserialize;

/// The newest layout of the baked files that this reads.
const VERSION: u32 = 1;

/// Lights every scene from `voxcone bake` that is loaded. Add it after `DefaultPlugins`.
///
/// It needs no compute shaders. It also switches Bevy's ambient light off, since the probes take its place.
#[derive(Clone, Copy, Debug, Default)]
pub struct BakedLightPlugin;

impl Plugin for BakedLightPlugin {
    fn build(&self, app: &mut App) {
        let Some(handlers) = app.world().get_resource::<GltfExtensionHandlers>() else {
            warn!(
                "there is no baked light: BakedLightPlugin must come after Bevy's GltfPlugin and PbrPlugin"
            );
            return;
        };
        block_on(handlers.0.write()).push(Box::new(Handler::default()));
        app.insert_resource(GlobalAmbientLight::NONE).add_plugins(crate::baked_reflections::plugin);
    }
}

/// What the file, or one of its nodes, has in its `extras`.
#[derive(Default, Deserialize)]
struct Entries {
    baked: Option<Header>,
    lightmap: Option<Place>,
    probes: Option<Probes>,
    reflection: Option<Reflection>,
}

impl Entries {
    /// Other programs may keep anything in `extras`, so what does not parse counts as no entries.
    fn of(extras: &Extras) -> Self {
        extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Header {
    version: u32,
    /// Whether the lightmaps hold the first light of lamps and suns.
    direct: bool,
    /// From a texel to cd/m².
    intensity: f32,
}

#[derive(Deserialize)]
struct Place {
    ktx2: String,
    scale: [f32; 2],
    offset: [f32; 2],
}

#[derive(Deserialize)]
struct Probes {
    cubes: String,
}

#[derive(Deserialize)]
struct Reflection {
    ktx2: String,
}

/// The loader makes a copy for each file.
#[derive(Clone, Default)]
struct Handler {
    /// `None` unless the file is baked, in a layout that this reads.
    header: Option<Header>,
    /// The diagonal of the probes' box. Without probes it is 5 m, which gives lamps Bevy's default range.
    reach: f32,
}

fn image(context: &mut LoadContext, uri: &str) -> Option<Handle<Image>> {
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    // The path is not parsed from text, where a `#` in the file's name would start an asset's label.
    let path = bevy::asset::AssetPath::from_path_buf(
        context.path().path().with_file_name(std::path::Path::new(&*name).file_name()?),
    );
    let path = path.with_source(context.path().source().clone_owned());
    let filtered = |settings: &mut ImageLoaderSettings| {
        (settings.is_srgb, settings.sampler) = (false, ImageSampler::linear())
    };
    Some(context.load_builder().with_settings(filtered).load(path))
}

impl Handler {
    /// glTF's lamps reach everywhere unless they say otherwise, and Bevy's would end at 20 m.
    fn range(&self, node: &gltf::Node) -> f32 {
        node.light().and_then(|light| light.range()).unwrap_or(4.0 * self.reach)
    }
}

impl GltfExtensionHandler for Handler {
    fn dyn_clone(&self) -> Box<dyn ErasedGltfExtensionHandler> {
        Box::new(self.clone())
    }

    fn on_root(&mut self, context: &mut LoadContext, file: &gltf::Gltf, _: &GltfLoaderSettings) {
        self.header = Entries::of(&file.as_json().extras).baked;
        if let Some(Header { version, .. }) = self.header.take_if(|header| header.version > VERSION) {
            error!(
                "{} has no light: its version is {version}, and this loader reads up to {VERSION}",
                context.path()
            );
        }
        let grid =
            file.nodes().find(|node| self.header.is_some() && Entries::of(node.extras()).probes.is_some());
        self.reach = grid.map_or(5.0, |node| Vec3::from(node.transform().decomposed().2).length());
    }

    fn on_material(
        &mut self,
        context: &mut LoadContext,
        _: &gltf::Material,
        _: Handle<GltfMaterial>,
        material: &GltfMaterial,
        label: &str,
    ) {
        let Some(Header { intensity, .. }) = self.header else { return };
        // In the place of Bevy's own. Emission is in cd/m², so the camera exposes it as it does all other light.
        let exposed = StandardMaterial {
            lightmap_exposure: intensity,
            emissive_exposure_weight: 1.0,
            ..standard_material_from_gltf_material(material)
        };
        context.add_labeled_asset(format!("{label}/std"), exposed);
    }

    fn on_gltf_node(&mut self, context: &mut LoadContext, node: &gltf::Node, entity: &mut EntityWorldMut) {
        let Some(Header { intensity, direct, .. }) = self.header else { return };
        let Entries { lightmap, probes, reflection, .. } = Entries::of(node.extras());
        if let Some(voxels) = probes.and_then(|probes| image(context, &probes.cubes)) {
            entity.insert((
                LightProbe::new(),
                IrradianceVolume { voxels, intensity, affects_lightmapped_meshes: false },
            ));
        }
        if let Some(cube) = reflection.and_then(|reflection| image(context, &reflection.ktx2)) {
            // Its diffuse map is never read, since the lightmaps and the probes come first.
            let light = EnvironmentMapLight {
                diffuse_map: cube.clone(),
                specular_map: cube,
                intensity,
                affects_lightmapped_mesh_diffuse: false,
                ..default()
            };
            entity.insert((LightProbe::new(), light, ParallaxCorrection::None));
        }
        let lightmap = lightmap.and_then(|Place { ktx2, scale, offset }| {
            let uv_rect = Rect::from_corners(offset.into(), Vec2::from(offset) + Vec2::from(scale));
            Some(Lightmap { image: image(context, &ktx2)?, uv_rect, bicubic_sampling: false })
        });
        let children = entity.get::<Children>().map_or(Vec::new(), |children| children.to_vec());
        entity.world_scope(|world| {
            for child in children {
                let mut child = world.entity_mut(child);
                if let Some(lightmap) = lightmap.clone().filter(|_| child.contains::<Mesh3d>()) {
                    child.insert(lightmap);
                }
                let lit = (true, !direct);
                if let Some(mut light) = child.get_mut::<DirectionalLight>() {
                    (light.shadow_maps_enabled, light.affects_lightmapped_mesh_diffuse) = lit;
                } else if let Some(mut light) = child.get_mut::<PointLight>() {
                    ((light.shadow_maps_enabled, light.affects_lightmapped_mesh_diffuse), light.range) =
                        (lit, self.range(node));
                } else if let Some(mut light) = child.get_mut::<SpotLight>() {
                    ((light.shadow_maps_enabled, light.affects_lightmapped_mesh_diffuse), light.range) =
                        (lit, self.range(node));
                }
            }
        });
    }
}
