//! Images. Readers ask for textures as they go, and all are decoded at the end, in parallel.

use std::{collections::HashMap, io::Cursor};

use glam::{UVec2, Vec3};
use image::{ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::{
    Cause,
    error::invalid,
    ktx2,
    limits::{self, Budget},
    texels::Recipe,
};
use crate::scene::{AlphaMode, Encoding, Id, ImageFile, Material, Scene, Texture, TextureSlot};

/// An encoded image whose header has been read.
struct Image {
    bytes: Vec<u8>,
    codec: Codec,
    size: UVec2,
}

#[derive(Clone, Copy)]
enum Codec {
    Ktx2,
    Other(ImageFormat),
}

impl Image {
    /// The content decides the format. `name` helps only where that has no signature, as in TGA.
    fn open(name: &str, bytes: Vec<u8>) -> Result<Self, Cause> {
        let (codec, size) = if bytes.starts_with(ktx2::SIGNATURE) {
            (Codec::Ktx2, ktx2::size(&bytes)?)
        } else {
            let format = image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(name));
            let format = format.map_err(|_| invalid!("this is not an image in a known format"))?;
            (Codec::Other(format), reader(&bytes, format).into_dimensions().map_err(image_fault)?.into())
        };
        check_size(size)?;
        Ok(Self { bytes, codec, size })
    }

    fn decode(&self) -> Result<RgbaImage, Cause> {
        match self.codec {
            Codec::Ktx2 => ktx2::decode(&self.bytes),
            Codec::Other(format) => {
                Ok(reader(&self.bytes, format).decode().map_err(image_fault)?.into_rgba8())
            }
        }
    }
}

pub fn check_size(size: UVec2) -> Result<(), Cause> {
    limits::IMAGE_SIDE.check(size.max_element().into())?;
    if size.min_element() == 0 { Err(invalid!("the image has no pixels")) } else { Ok(()) }
}

fn reader(bytes: &[u8], format: ImageFormat) -> ImageReader<Cursor<&[u8]>> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut room = image::Limits::default();
    // For the largest image in four floats a pixel.
    room.max_alloc = Some(limits::IMAGE_SIDE.most.pow(2) * 16);
    reader.limits(room);
    reader
}

pub fn image_fault(error: image::ImageError) -> Cause {
    match error {
        image::ImageError::Unsupported(_) => Cause::Unsupported(error.to_string()),
        image::ImageError::Limits(_) => {
            Cause::TooLarge(format!("the image is too large to decode ({error})"))
        }
        _ => invalid!("the image is damaged ({error})"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(usize);

/// The images that a recipe takes.
pub type Sources = [Option<ImageId>; 2];

/// What is wrong with each image whose header is sound and whose pixels are not, by its bytes.
pub type Damaged = HashMap<Vec<u8>, String>;

pub struct Textures {
    damaged: Damaged,
    images: Vec<Image>,
    requests: Vec<(Recipe, Sources, Id<Texture>)>,
    /// Places in `requests`.
    by_sources: HashMap<Sources, Vec<usize>>,
    texels: Budget,
    maybe_cut_out: Vec<Id<Material>>,
}

impl Textures {
    /// The `damaged` images will be refused.
    pub fn new(damaged: Damaged) -> Self {
        Self {
            damaged,
            images: Vec::new(),
            requests: Vec::new(),
            by_sources: HashMap::new(),
            texels: Budget::new(limits::TEXELS),
            maybe_cut_out: Vec::new(),
        }
    }

    /// Reads the image's header.
    pub fn open(&mut self, name: &str, bytes: Vec<u8>) -> Result<ImageId, Cause> {
        if let Some(fault) = self.damaged.get(&bytes) {
            return Err(invalid!("{fault}"));
        }
        self.images.push(Image::open(name, bytes)?);
        Ok(ImageId(self.images.len() - 1))
    }

    /// A stand-in for the texture that `recipe` will make, or `None` with no image to make it from.
    pub fn request(
        &mut self,
        recipe: Recipe,
        sources: Sources,
        scene: &mut Scene,
    ) -> Result<Option<Id<Texture>>, Cause> {
        let Some(size) = sources.iter().flatten().map(|id| self.images[id.0].size).reduce(UVec2::max) else {
            return Ok(None);
        };
        let alike = self.by_sources.entry(sources).or_default();
        if let Some(&place) = alike.iter().find(|&&place| self.requests[place].0 == recipe) {
            return Ok(Some(self.requests[place].2));
        }
        self.texels.spend(size.x as usize, size.y as usize)?;
        let id = scene.textures.add(Texture::new(UVec2::ONE, vec![[255; 4]], Encoding::Linear)?);
        alike.push(self.requests.len());
        self.requests.push((recipe, sources, id));
        Ok(Some(id))
    }

    /// For formats with no alpha mode: `material` is masked if its colour image turns out to have holes.
    pub fn mask_if_cut_out(&mut self, material: Id<Material>) {
        self.maybe_cut_out.push(material);
    }

    /// Fills in every texture that was asked for, or else gives all the images that are now known to be damaged.
    pub fn decode_into(mut self, scene: &mut Scene) -> Result<(), Damaged> {
        let made: Vec<_> =
            self.requests.par_iter().map(|(recipe, sources, _)| self.make(recipe, sources)).collect();
        let mut faults = HashMap::<ImageId, String>::new();
        for ((_, _, id), (texture, own)) in self.requests.iter().zip(made) {
            faults.extend(own);
            if let Some(texture) = texture {
                scene.textures.replace(*id, texture);
            }
        }
        if !faults.is_empty() {
            for (id, fault) in faults {
                self.damaged.insert(std::mem::take(&mut self.images[id.0].bytes), fault);
            }
            return Err(self.damaged);
        }
        let mut holes = HashMap::new();
        for &id in &self.maybe_cut_out {
            let Some(material) = scene.materials.get_mut(id) else { continue };
            let Some(TextureSlot { texture, .. }) = material.base_color_texture else { continue };
            if *holes.entry(texture).or_insert_with(|| scene.textures.get(texture).is_some_and(has_holes)) {
                material.alpha_mode = AlphaMode::Mask(0.5);
            }
        }
        Ok(())
    }

    fn make(&self, recipe: &Recipe, sources: &Sources) -> (Option<Texture>, Vec<(ImageId, String)>) {
        let mut faults = Vec::new();
        let decoded: [Option<RgbaImage>; 2] = sources.map(|id| {
            let id = id?;
            self.images[id.0].decode().map_err(|cause| faults.push((id, cause.to_string()))).ok()
        });
        let texture = recipe.make(decoded);
        match (recipe, sources[0].map(|id| &self.images[id.0])) {
            (Recipe::Plain(_), Some(Image { codec: Codec::Ktx2, bytes, .. })) => {
                (texture.map(|texture| texture.with_blocks(ktx2::blocks(bytes))), faults)
            }
            (
                Recipe::Plain(_),
                Some(Image {
                    codec: Codec::Other(format @ (ImageFormat::Png | ImageFormat::Jpeg)),
                    bytes,
                    ..
                }),
            ) => {
                let file = ImageFile { bytes: bytes.clone(), media_type: format.to_mime_type() };
                (texture.map(|texture| texture.with_file(file)), faults)
            }
            _ => (texture, faults),
        }
    }
}

/// Makes a material that would have had a map of its emission dark. The factor beside such a map
/// is usually white, and alone it would make the whole surface a lamp.
pub fn lose_emission_map(material: &mut Material) {
    (material.emission, material.emission_texture) = (Vec3::ZERO, None);
}

/// An image that is clear all over merely has an unused alpha channel.
fn has_holes(texture: &Texture) -> bool {
    let texels = &texture.levels()[0].texels;
    texels.iter().any(|texel| texel[3] < 128) && texels.iter().any(|texel| texel[3] >= 128)
}
