//! The images that materials use.

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, render_asset::RenderAssets, texture::GpuImage},
};
use voxcone::{
    glam,
    scene::{Encoding, Id, Texture},
};

use super::scene::Mirror;
use crate::readback::{Download, ReadbackError, Reader};

/// The most images that are read back at once, which spreads a level's textures over several frames.
const MOST_DOWNLOADS: usize = 16;

/// Where an image's channels go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    Unchanged,
    /// Roughness and metalness in an image of two channels go to green and blue, where glTF has them.
    RoughnessMetalness,
}

#[derive(Default)]
struct Entry {
    texture: Option<Id<Texture>>,
    is_current: bool,
    download: Option<Download>,
}

#[derive(Resource, Default)]
pub struct Textures(HashMap<(AssetId<Image>, Channels), Entry>);

impl Textures {
    /// `None` until the image has been read back. The first call asks for that.
    pub fn find(&mut self, image: AssetId<Image>, channels: Channels) -> Option<Id<Texture>> {
        self.0.entry((image, channels)).or_default().texture
    }

    pub fn is_reading(&self) -> bool {
        self.0.values().any(|entry| !entry.is_current || entry.download.is_some())
    }
}

pub fn extract(
    mut textures: ResMut<Textures>,
    mut mirror: ResMut<Mirror>,
    mut events: Extract<MessageReader<AssetEvent<Image>>>,
) {
    for event in events.read() {
        for channels in [Channels::Unchanged, Channels::RoughnessMetalness] {
            match *event {
                AssetEvent::Modified { id } => {
                    textures.0.entry((id, channels)).and_modify(|entry| entry.is_current = false);
                }
                AssetEvent::Unused { id } => {
                    if let Some(texture) = textures.0.remove(&(id, channels)).and_then(|entry| entry.texture)
                    {
                        mirror.scene.textures.remove(texture);
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn read(
    mut textures: ResMut<Textures>,
    mut mirror: ResMut<Mirror>,
    images: Res<RenderAssets<GpuImage>>,
    reader: Res<Reader>,
) {
    let mut downloads = textures.0.values().filter(|entry| entry.download.is_some()).count();
    for (&(id, channels), entry) in &mut textures.0 {
        let outcome = match (&entry.download, images.get(id)) {
            (Some(download), _) => download.poll().map(|bytes| Ok((download.size, bytes?))),
            (None, Some(image)) if !entry.is_current && downloads < MOST_DOWNLOADS => {
                (entry.is_current, downloads) = (true, downloads + 1);
                reader.texture(image).map(|download| entry.download = Some(download)).err().map(Err)
            }
            (None, _) => None,
        };
        let Some(outcome) = outcome else { continue };
        entry.download = None;
        let (size, bytes) = match outcome {
            Ok(copy) => copy,
            Err(ReadbackError::Lost) => {
                entry.is_current = false;
                continue;
            }
            Err(error) => {
                warn!("bounced light takes image {id} for white: {error}");
                (glam::UVec2::ONE, vec![u8::MAX; 4])
            }
        };
        let texels = bytes.as_chunks().0.iter().map(|&[r, g, b, a]| match channels {
            Channels::Unchanged => [r, g, b, a],
            Channels::RoughnessMetalness => [b, r, g, a],
        });
        let texture =
            Texture::new(size, texels.collect(), Encoding::Srgb).expect("a copy has all its texels");
        let pool = &mut mirror.scene.textures;
        match entry.texture {
            Some(old) if pool.get(old) == Some(&texture) => {}
            Some(old) => pool.replace(old, texture),
            None => entry.texture = Some(pool.add(texture)),
        }
    }
}
