//! The light from outside the scene: the leading camera's ambient light plus its environment map.

use std::time::Duration;

use bevy::{
    light::{GeneratedEnvironmentMapLight, Skybox},
    prelude::*,
    render::{Extract, render_asset::RenderAssets, texture::GpuImage},
};
use voxcone::{
    glam,
    scene::{self, EnvironmentMap},
};

use super::{observer::Observer, scene::Mirror};
use crate::{
    convert,
    readback::{Download, ReadbackError, Reader},
};

/// How often a map is read again if the GPU may be drawing it, as it does an atmosphere's.
const REFRESH: Duration = Duration::from_millis(250);

/// The share of ambient `brightness` that Bevy gives a matte surface, which is the scale of its split sum at
/// roughness 1. A sky of so many cd/m² lights open ground just as much.
const AMBIENT_SHARE: f32 = 0.4524;

#[derive(Clone, Copy, PartialEq)]
struct Cube {
    image: AssetId<Image>,
    rotation: Quat,
    is_generated: bool,
}

#[derive(Resource, Default)]
pub struct Sky {
    /// In cd/m².
    ambient: glam::Vec3,
    cube: Option<Cube>,
    /// The cube map's scale to cd/m².
    intensity: f32,
    panorama: Option<(glam::UVec2, Vec<u8>)>,
    download: Option<Download>,
    since_read: Duration,
    needs_reading: bool,
    needs_composing: bool,
}

impl Sky {
    /// A refresh of a generated map does not count, since those never end.
    pub fn is_reading(&self) -> bool {
        self.download.is_some() && self.panorama.is_none()
    }

    fn compose(&self) -> scene::Sky {
        let Some((size, bytes)) = &self.panorama else { return scene::Sky::Uniform(self.ambient) };
        let texels = bytes.as_chunks::<4>().0.as_chunks::<4>().0.iter();
        let radiance = texels.map(|texel| {
            glam::Vec4::from(texel.map(f32::from_le_bytes)).truncate() * self.intensity + self.ambient
        });
        scene::Sky::Map(
            EnvironmentMap::new(*size, radiance.collect()).expect("a copy has all its texels").into(),
        )
    }

    fn set_panorama(&mut self, panorama: Option<(glam::UVec2, Vec<u8>)>) {
        self.needs_composing |= panorama != self.panorama;
        self.panorama = panorama;
    }
}

type Surroundings<'a> = (
    Option<&'a AmbientLight>,
    Option<&'a GeneratedEnvironmentMapLight>,
    Option<&'a EnvironmentMapLight>,
    Option<&'a Skybox>,
);

pub fn extract(
    mut sky: ResMut<Sky>,
    observer: Res<Observer>,
    cameras: Extract<Query<Surroundings>>,
    global: Extract<Res<GlobalAmbientLight>>,
    mut events: Extract<MessageReader<AssetEvent<Image>>>,
) {
    let image = sky.cube.map(|cube| cube.image);
    sky.needs_reading |=
        events.read().filter(|event| image.is_some_and(|id| event.is_modified(id))).count() > 0;
    let Some((own, generated, filtered, skybox)) =
        observer.leader.and_then(|leader| cameras.get(leader).ok())
    else {
        return;
    };
    let (color, brightness) =
        own.map_or((global.color, global.brightness), |own| (own.color, own.brightness));
    let ambient = (convert::color(color) * brightness * AMBIENT_SHARE).max(glam::Vec3::ZERO);
    let cube = |image: &Handle<Image>, rotation| Cube {
        image: image.id(),
        rotation,
        is_generated: generated.is_some(),
    };
    let map = (generated.map(|map| (cube(&map.environment_map, map.rotation), map.intensity)))
        .or(filtered.map(|map| (cube(&map.specular_map, map.rotation), map.intensity)))
        .or(skybox.and_then(|map| Some((cube(map.image.as_ref()?, map.rotation), map.brightness))))
        .filter(|(cube, intensity)| cube.rotation.is_finite() && *intensity > 0.0);
    let (cube, intensity) = (map.map(|map| map.0), map.map_or(0.0, |map| map.1));
    sky.needs_reading |= cube != sky.cube;
    sky.needs_composing |= (ambient, intensity) != (sky.ambient, sky.intensity);
    (sky.ambient, sky.cube, sky.intensity) = (ambient, cube, intensity);
}

pub fn read(
    mut sky: ResMut<Sky>,
    mut mirror: ResMut<Mirror>,
    observer: Res<Observer>,
    images: Res<RenderAssets<GpuImage>>,
    reader: Res<Reader>,
) {
    if observer.cameras.is_empty() {
        return;
    }
    if let Some((size, outcome)) =
        sky.download.as_ref().and_then(|download| Some((download.size, download.poll()?)))
    {
        sky.download = None;
        match outcome {
            Ok(bytes) => sky.set_panorama(Some((size, bytes))),
            Err(_) => sky.needs_reading = true,
        }
    }
    sky.since_read += observer.frame_time;
    if let Some(cube) = sky.cube {
        let is_due =
            sky.needs_reading || cube.is_generated && sky.panorama.is_some() && sky.since_read >= REFRESH;
        if let Some(image) = images.get(cube.image).filter(|_| is_due && sky.download.is_none()) {
            (sky.needs_reading, sky.since_read) = (false, Duration::ZERO);
            match start(&reader, image, cube.rotation) {
                Ok(download) => sky.download = Some(download),
                Err(error) => {
                    warn!("the environment map {} gives no bounced light: {error}", cube.image);
                    sky.set_panorama(None);
                }
            }
        }
    } else {
        sky.download = None;
        sky.set_panorama(None);
    }
    if std::mem::take(&mut sky.needs_composing) {
        mirror.scene.sky = sky.compose();
    }
}

fn start(reader: &Reader, image: &GpuImage, rotation: Quat) -> Result<Download, ReadbackError> {
    // Cube maps are left-handed.
    let flip = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    reader.panorama(image, convert::matrix(flip * Mat4::from_quat(rotation.conjugate())))
}
