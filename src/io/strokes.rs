//! Stroke files: a start shape and the strokes to replay on it, as JSON.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{fence::Content, files::Finder, shape_name::ShapeName};
use crate::{
    io::{self, AllowedFolders, Cause, Inputs, LoadError, Model, files, invalid, json},
    sculpt::{Brush, ElementModel, Look, Settings, Start, Stroke},
};

const VERSION: f64 = 1.0;

/// A torus's tube as a share of its radius, unless the file says otherwise.
const DEFAULT_TUBE: f32 = 0.4;

/// What a stroke file holds. Its numbers are checked when they are used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StrokeFile {
    /// Absent from a file that can only continue another sculpture.
    pub start: Option<Start>,
    /// Absent unless the file has both `detail` and `element`.
    pub settings: Option<Settings>,
    /// In order.
    pub strokes: Vec<Stroke>,
    /// What was skipped in the element's model.
    pub warnings: Vec<String>,
    /// The files of the element's model.
    pub inputs: Inputs,
}

/// Reads a stroke file, and the element's model if it names one. That must be in or under the file's folder.
pub fn load_strokes(path: impl AsRef<Path>) -> Result<StrokeFile, LoadError> {
    load_strokes_allowing(path, &AllowedFolders::default())
}

/// Like [`load_strokes`], but the element's model and the files that it names may also be in the `allowed` folders.
pub fn load_strokes_allowing(
    path: impl AsRef<Path>,
    allowed: &AllowedFolders,
) -> Result<StrokeFile, LoadError> {
    let path = path.as_ref();
    let read = || parse(&files::read_content(path)?, path, allowed);
    read().map_err(|cause| LoadError::new(path, cause))
}

/// Read first and alone, so that a later version is not reported as an unknown key.
#[derive(Deserialize)]
#[serde(expecting = "an object with `start`, `detail`, `element` and `strokes`")]
struct Header {
    version: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "version")]
    _version: Option<f64>,
    start: Option<StartEntry>,
    detail: Option<f32>,
    element: Option<ElementEntry>,
    #[serde(default, deserialize_with = "seed")]
    seed: u64,
    strokes: Vec<StrokeEntry>,
}

#[derive(Deserialize)]
#[serde(tag = "shape", rename_all = "lowercase", deny_unknown_fields, expecting = "an object with a `shape`")]
enum StartEntry {
    Sphere {
        radius: f32,
    },
    Box {
        size: Option<Sides>,
        radius: Option<f32>,
    },
    Torus {
        #[serde(alias = "major_radius")]
        radius: f32,
        #[serde(alias = "minor_radius")]
        tube: Option<f32>,
    },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a box's `size` must be one number or three")]
enum Sides {
    Equal(f32),
    Each([f32; 3]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `shape` and `size`")]
struct ElementEntry {
    #[serde(default)]
    shape: ShapeName,
    file: Option<PathBuf>,
    size: f32,
    squish: Option<f32>,
    #[serde(default)]
    emission: [f32; 3],
    color: Option<[f32; 3]>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BrushName {
    Sweep,
    Inflate,
    Deflate,
    Smooth,
    Twist,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `brush`, `radius` and `path`")]
struct StrokeEntry {
    brush: BrushName,
    radius: f32,
    amount: Option<f32>,
    axis: Option<Vec3>,
    path: Vec<Vec3>,
}

fn seed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let mut value = Value::deserialize(deserializer)?;
    json::restore_integers(&mut value);
    value
        .as_u64()
        .ok_or_else(|| D::Error::custom(format!("`seed` must be a whole number from 0, not {value}")))
}

fn parse(bytes: &[u8], path: &Path, allowed: &AllowedFolders) -> Result<StrokeFile, Cause> {
    let text = files::text(bytes);
    let header: Header = json::parse(&text)?;
    if let Some(version) = header.version.filter(|&version| version != VERSION) {
        return Err(Cause::Unsupported(format!(
            "stroke files of version {version} cannot be read, only {VERSION}"
        )));
    }
    let document: Document = json::parse(&text)?;
    let stroke = |(entry, number): (StrokeEntry, usize)| {
        entry.stroke().map_err(|cause| cause.within(format_args!("stroke {number}")))
    };
    let strokes = document.strokes.into_iter().zip(1..).map(stroke).collect::<Result<_, _>>()?;
    let name = document.element.as_ref().and_then(|element| element.file.clone());
    let mut inputs = Inputs::default();
    let model = name.as_deref().map(|name| element_model(path, name, allowed, &mut inputs)).transpose();
    // With no `detail` the element goes unused, and so it may be missing.
    let model = if document.detail.is_some() { model? } else { model.unwrap_or_default() };
    let named = name.as_deref().zip(model.as_ref());
    let warnings = named.into_iter().flat_map(|(name, model)| {
        model.warnings.iter().map(move |warning| format!("{}: {warning}", name.display()))
    });
    let warnings = warnings.collect();
    let settings = document.detail.zip(document.element).map(|(detail, element)| {
        let look = element.look(named).map_err(|cause| cause.within("`element`"))?;
        Ok::<_, Cause>(Settings { detail, size: element.size, seed: document.seed, look })
    });
    let (start, settings) = (document.start.map(StartEntry::start).transpose()?, settings.transpose()?);
    Ok(StrokeFile { start, settings, strokes, warnings, inputs })
}

/// The model that the stroke file at `path` calls `name`. `inputs` gets that file even if it is not read.
fn element_model(
    path: &Path,
    name: &Path,
    allowed: &AllowedFolders,
    inputs: &mut Inputs,
) -> Result<Model, Cause> {
    let (folder, name) = (path.parent().unwrap_or(Path::new("")), name.to_string_lossy());
    let mut finder = Finder::around(path, "stroke file", allowed);
    let found = finder.locate(folder, &name).ok_or_else(|| invalid!("`element`: {name} was not found"))?;
    inputs.add([&found]);
    let stand_in = finder.stand_in(folder, &name, &found, Content::Data);
    let file = stand_in.as_ref().map_or(&found, |(copy, _)| copy);
    let mut model = finder
        .check(file, Content::Data)
        .and_then(|()| io::load_allowing(file, allowed).map_err(|error| error.cause))
        .map_err(|cause| cause.within(&name).within("`element`"))?;
    model
        .warnings
        .extend(stand_in.map(|(copy, refusal)| format!("{} stands in for it: {refusal}", copy.display())));
    inputs.add_model(&model);
    Ok(model)
}

impl StartEntry {
    fn start(self) -> Result<Start, Cause> {
        Ok(match self {
            Self::Sphere { radius } => Start::Sphere { radius },
            Self::Box { size: Some(Sides::Each(sides)), radius: None } => Start::Box { size: sides.into() },
            Self::Box { size: Some(Sides::Equal(side)), radius: None } => {
                Start::Box { size: Vec3::splat(side) }
            }
            Self::Box { size: None, radius: Some(half) } => Start::Box { size: Vec3::splat(2.0 * half) },
            Self::Box { .. } => return Err(invalid!("`start`: a box needs either `size` or `radius`")),
            Self::Torus { radius, tube } => {
                Start::Torus { radius, tube: tube.unwrap_or(DEFAULT_TUBE * radius) }
            }
        })
    }
}

impl ElementEntry {
    /// `model` comes with the name that the file gives it.
    fn look(&self, model: Option<(&Path, &Model)>) -> Result<Look, Cause> {
        let model = model.map(|(name, loaded)| {
            ElementModel::from_scene(&loaded.scene).map_err(|error| invalid!("{}: {error}", name.display()))
        });
        let shape = self.shape.shape(model.transpose()?);
        Ok(Look {
            shape: shape.ok_or_else(|| invalid!("the shape `mesh`, and no other, needs a `file`"))?,
            squish: self.squish.unwrap_or(Look::default().squish),
            emission: self.emission.into(),
            color: self.color.map(Into::into),
        })
    }
}

impl StrokeEntry {
    fn stroke(self) -> Result<Stroke, Cause> {
        if self.axis.is_some() && self.brush != BrushName::Twist {
            return Err(invalid!("only `twist` has an `axis`"));
        }
        let (brush, amount) = match (self.brush, self.amount) {
            (BrushName::Sweep, amount) => (Brush::Sweep, amount.unwrap_or(1.0)),
            (_, None) => return Err(invalid!("this brush needs an `amount`")),
            (BrushName::Inflate, Some(amount)) => (Brush::Inflate, amount),
            (BrushName::Deflate, Some(amount)) => (Brush::Inflate, -amount.abs()),
            (BrushName::Smooth, Some(amount)) => (Brush::Smooth, amount),
            (BrushName::Twist, Some(amount)) => (Brush::Twist { axis: self.axis }, amount),
        };
        Ok(Stroke::new(brush, self.radius, amount, self.path))
    }
}
