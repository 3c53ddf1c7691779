//! Images. Readers ask for textures as they go, and all are decoded at the end, in parallel.

use std::{
    collections::HashMap,
    io::Cursor,
    path::{Path, PathBuf},
};

use glam::UVec2;
use image::{DynamicImage, ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::{
    Cause,
    error::invalid,
    files,
    import::Import,
    limits::{self, Budget},
    texels::Recipe,
};
use crate::scene::{AlphaMode, Encoding, Id, Material, Scene, Texture};

/// An encoded image whose header has been read.
pub struct Image {
    name: String,
    bytes: Vec<u8>,
    format: ImageFormat,
    size: UVec2,
}

impl Image {
    /// The content decides the format. `name` helps only where that has no signature, as in TGA.
    pub fn open(name: &str, bytes: Vec<u8>) -> Result<Self, Cause> {
        if bytes.starts_with(b"\xabKTX") {
            return Err(Cause::Unsupported("KTX2 images are not supported".into()));
        }
        let format = image::guess_format(&bytes).or_else(|_| ImageFormat::from_path(name));
        let format = format.map_err(|_| invalid!("this is not an image in a known format"))?;
        let mut reader = ImageReader::with_format(Cursor::new(&bytes), format);
        reader.limits(decoder_limits());
        let size = UVec2::from(reader.into_dimensions().map_err(image_fault)?);
        limits::IMAGE_SIDE.check(size.max_element().into())?;
        if size.min_element() == 0 {
            return Err(invalid!("the image has no pixels"));
        }
        Ok(Self { name: name.to_owned(), bytes, format, size })
    }

    pub fn decode(&self) -> Result<DynamicImage, Cause> {
        let mut reader = ImageReader::with_format(Cursor::new(&self.bytes), self.format);
        reader.limits(decoder_limits());
        reader.decode().map_err(image_fault)
    }
}

/// Room for the largest image in four floats a pixel.
fn decoder_limits() -> image::Limits {
    let mut decoder = image::Limits::default();
    decoder.max_alloc = Some(limits::IMAGE_SIDE.most.pow(2) * 16);
    decoder
}

fn image_fault(error: image::ImageError) -> Cause {
    match error {
        image::ImageError::Unsupported(_) => Cause::Unsupported(error.to_string()),
        image::ImageError::Limits(_) => {
            Cause::TooLarge(format!("the image is too large to decode ({error})"))
        }
        _ => invalid!("the image is damaged ({error})"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageId(usize);

/// The images that a recipe takes.
pub type Sources = [Option<ImageId>; 2];

pub struct Textures {
    images: Vec<Image>,
    by_path: HashMap<PathBuf, Option<ImageId>>,
    requests: Vec<(Recipe, Sources, Id<Texture>)>,
    texels: Budget,
    maybe_cut_out: Vec<Id<Material>>,
}

impl Default for Textures {
    fn default() -> Self {
        Self {
            images: Vec::new(),
            by_path: HashMap::new(),
            requests: Vec::new(),
            texels: Budget::new(limits::TEXELS),
            maybe_cut_out: Vec::new(),
        }
    }
}

impl Import {
    /// An image that cannot be read is a warning, unless it is past a limit.
    pub fn image(&mut self, name: &str, bytes: Result<Vec<u8>, Cause>) -> Result<Option<ImageId>, Cause> {
        match bytes.and_then(|bytes| Image::open(name, bytes)) {
            Ok(image) => {
                self.textures.images.push(image);
                Ok(Some(ImageId(self.textures.images.len() - 1)))
            }
            Err(cause @ Cause::TooLarge(_)) => Err(cause.within(format_args!("texture \"{name}\""))),
            Err(cause) => {
                self.warn(skipped(name, &cause));
                Ok(None)
            }
        }
    }

    /// The image that a file in `folder` calls `name`.
    pub fn image_file(&mut self, folder: &Path, name: &str) -> Result<Option<ImageId>, Cause> {
        let Some(path) = self.locate(folder, name) else {
            return self.image(name, Err(invalid!("the file was not found")));
        };
        if let Some(&image) = self.textures.by_path.get(&path) {
            return Ok(image);
        }
        let image = self.image(name, files::read_content(&path))?;
        self.textures.by_path.insert(path, image);
        Ok(image)
    }

    /// The texture that `recipe` will make, or `None` with no image to make it from.
    pub fn texture(&mut self, recipe: Recipe, sources: Sources) -> Result<Option<Id<Texture>>, Cause> {
        let Textures { images, requests, texels, .. } = &mut self.textures;
        let Some(size) = sources.iter().flatten().map(|id| images[id.0].size).reduce(UVec2::max) else {
            return Ok(None);
        };
        if let Some(request) = requests.iter().find(|request| request.1 == sources && request.0 == recipe) {
            return Ok(Some(request.2));
        }
        texels.spend(size.x as usize, size.y as usize)?;
        let id = self.model.scene.textures.add(Texture::new(UVec2::ONE, vec![[255; 4]], Encoding::Linear)?);
        requests.push((recipe, sources, id));
        Ok(Some(id))
    }
}

impl Textures {
    /// For formats with no alpha mode: `material` is masked if its colour image turns out to have holes.
    pub fn mask_if_cut_out(&mut self, material: Id<Material>) {
        self.maybe_cut_out.push(material);
    }

    /// Fills in every texture that was asked for, and returns the warnings.
    pub fn decode_into(self, scene: &mut Scene) -> Vec<String> {
        let made: Vec<_> =
            self.requests.par_iter().map(|(recipe, sources, _)| self.make(recipe, sources)).collect();
        let mut warnings = Vec::new();
        for ((_, _, id), (texture, faults)) in self.requests.iter().zip(made) {
            warnings.extend(faults);
            match texture {
                Some(texture) => scene.textures.replace(*id, texture),
                None => scene.textures.remove(*id),
            }
        }
        let materials: Vec<_> = scene.materials.iter().map(|(id, _)| id).collect();
        for id in materials {
            let Some(m) = scene.materials.get_mut(id) else { continue };
            let slots = [
                &mut m.base_color_texture,
                &mut m.metallic_roughness_texture,
                &mut m.normal_texture,
                &mut m.emission_texture,
            ];
            for slot in slots {
                slot.take_if(|slot| scene.textures.get(slot.texture).is_none());
            }
        }
        for &id in &self.maybe_cut_out {
            let Some(material) = scene.materials.get_mut(id) else { continue };
            if material
                .base_color_texture
                .and_then(|slot| scene.textures.get(slot.texture))
                .is_some_and(has_holes)
            {
                material.alpha_mode = AlphaMode::Mask(0.5);
            }
        }
        warnings
    }

    fn make(&self, recipe: &Recipe, sources: &Sources) -> (Option<Texture>, Vec<String>) {
        let mut faults = Vec::new();
        let decoded: [Option<RgbaImage>; 2] = sources.map(|id| {
            let image = &self.images[id?.0];
            let pixels = image.decode().map_err(|cause| faults.push(skipped(&image.name, &cause)));
            pixels.ok().map(DynamicImage::into_rgba8)
        });
        (recipe.make(decoded), faults)
    }
}

fn skipped(name: &str, cause: &Cause) -> String {
    format!("texture \"{name}\" was skipped: {cause}")
}

/// An image that is clear all over merely has an unused alpha channel.
fn has_holes(texture: &Texture) -> bool {
    let texels = &texture.levels()[0].texels;
    texels.iter().any(|texel| texel[3] < 128) && texels.iter().any(|texel| texel[3] >= 128)
}
