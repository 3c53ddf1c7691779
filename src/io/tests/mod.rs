//! Each test writes a small file of its own and loads it as a user would.

mod damage;
mod export;
#[cfg(feature = "fbx")]
mod fbx;
#[cfg(feature = "fbx")]
mod fbx_curves;
#[cfg(feature = "fbx")]
mod fbx_materials;
mod fence;
mod gltf;
mod gltf_animation;
mod gltf_faults;
mod gltf_file;
mod gltf_materials;
mod ktx2;
mod mutation;
mod obj;
mod pictures;
mod ply;
mod sides;
mod skies;
mod stl;
mod vox;

use std::{fs, io::Cursor, path::PathBuf};

use glam::{DVec3, Vec2, Vec4};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::{LoadError, Model, load};
use crate::scene::{Material, Mesh, TextureSlot};

/// A temporary folder.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Model, LoadError> {
        fs::write(self.path(name), bytes).unwrap();
        load(self.path(name))
    }
}

#[track_caller]
fn open(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    Folder::new().load(name, bytes).unwrap()
}

/// The message must be one line that names the file and holds `cause`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = Folder::new().load(name, bytes).expect_err(cause).to_string();
    assert!(message.contains(name) && message.contains(cause) && !message.contains('\n'), "{message}");
}

/// The warnings must hold these words, one each, in order.
#[track_caller]
fn assert_warns(model: &Model, expected: &[&str]) {
    let matches = model.warnings.iter().zip(expected).all(|(warning, words)| warning.contains(words));
    assert!(matches && model.warnings.len() == expected.len(), "{:#?}", model.warnings);
}

/// An image of one row.
fn image(format: ImageFormat, texels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = DynamicImage::from(RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    image(ImageFormat::Png, texels)
}

/// `text` as editors and other systems save it.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let texts = [
        text.to_owned(),
        text.trim_end().to_owned(),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        marked.replace('\n', " \r\n\r\n"),
        format!("\n{}\x1a", text.replace(' ', "\t ")),
    ];
    let utf16 =
        [u16::to_le_bytes, u16::to_be_bytes].map(|order| marked.encode_utf16().flat_map(order).collect());
    texts.map(String::into_bytes).into_iter().chain(utf16).collect()
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

impl Model {
    fn mesh(&self, object: usize) -> &Mesh {
        self.scene.drawables().nth(object).unwrap().mesh
    }

    fn material(&self, object: usize) -> &Material {
        self.scene.drawables().nth(object).unwrap().material
    }

    /// Every triangle in world space.
    fn corners(&self) -> Vec<[DVec3; 3]> {
        let copies =
            self.scene.drawables().flat_map(|d| d.object.transforms.iter().map(move |t| (d.mesh, t)));
        let place = |(mesh, transform): (&Mesh, &glam::DAffine3)| {
            let corner = |index: u32| transform.transform_point3(mesh.positions()[index as usize].as_dvec3());
            mesh.triangles().iter().map(|triangle| triangle.map(corner)).collect::<Vec<_>>()
        };
        copies.flat_map(place).collect()
    }

    /// Each triangle's normal, as long as its area.
    fn areas(&self) -> Vec<DVec3> {
        self.corners().into_iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
    }

    fn area(&self) -> f64 {
        self.areas().iter().map(|area| area.length()).sum()
    }

    #[track_caller]
    fn assert_bounds(&self, min: [f64; 3], max: [f64; 3]) {
        let bounds = self.scene.bounds();
        assert!(
            bounds.min.abs_diff_eq(min.into(), 1e-5) && bounds.max.abs_diff_eq(max.into(), 1e-5),
            "{bounds:?}"
        );
    }

    /// The linear texel that `slot` shows at `u`.
    #[track_caller]
    fn texel(&self, slot: Option<TextureSlot>, u: f32) -> Vec4 {
        let slot = slot.expect("a texture");
        let uv = slot.transform.transform_point2(Vec2::new(u, 0.5));
        self.scene.textures.get(slot.texture).unwrap().texel(uv, slot.wrap, 0)
    }
}
