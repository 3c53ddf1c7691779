//! Where each of a scene's models stands.

use std::{
    collections::{HashMap, HashSet},
    f64::consts::FRAC_PI_2,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};
use voxcone::io::Model;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Degrees about X, Y and Z. They are applied in the order Z, X, Y, so that Y is always the heading.
pub fn rotation_of(degrees: DVec3) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, degrees.y.to_radians(), degrees.x.to_radians(), degrees.z.to_radians())
}

pub fn degrees_of(rotation: DQuat) -> DVec3 {
    let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
    // Rounded, so that a quarter turn is written as 90. Adding zero turns -0 into 0.
    DVec3::new(x, y, z).map(|angle| (angle.to_degrees() * 1e6).round() / 1e6 + 0.0)
}

/// A turn and a scaling about a point, and then a shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub pivot: DVec3,
    pub turn: DQuat,
    pub scale: f64,
    pub shift: DVec3,
}

impl Motion {
    pub const NONE: Self = Self { pivot: DVec3::ZERO, turn: DQuat::IDENTITY, scale: 1.0, shift: DVec3::ZERO };

    /// How far it takes a point.
    pub fn travel(&self, point: DVec3) -> DVec3 {
        let arm = point - self.pivot;
        self.turn * arm * self.scale - arm + self.shift
    }

    pub fn turned(&self, degrees: DVec3) -> DVec3 {
        if self.turn == DQuat::IDENTITY { degrees } else { degrees_of(self.turn * rotation_of(degrees)) }
    }

    /// Within [`SCALES`]. `None` stands for 1.
    pub fn scaled(&self, scale: Option<f64>) -> Option<f64> {
        Some((scale.unwrap_or(1.0) * self.scale).clamp(*SCALES.start(), *SCALES.end()))
            .filter(|scale| (scale - 1.0).abs() > 1e-12)
    }
}

pub const SCALES: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

/// The axis of a model's file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
}

/// A model's file, and what it holds once that has been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ModelFile {
    pub path: PathBuf,
    #[serde(skip)]
    pub model: Arc<Model>,
}

/// Reading the file again is no edit.
impl PartialEq for ModelFile {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

/// A model is stood up, scaled, turned and then moved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    /// The first model has none, since the document's `scene` names it.
    pub file: Option<ModelFile>,
    /// The names of its parts begin with this and a slash.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub position: DVec3,
    #[serde(skip_serializing_if = "is_default")]
    pub rotation: DVec3,
    pub scale: Option<f64>,
    /// Without one it is Y. A study trusts an axis that is given here, and checks one that is assumed.
    pub up: Option<Up>,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: bool,
}

impl Placement {
    pub fn turn(&self) -> DQuat {
        rotation_of(self.rotation)
            * match self.up.unwrap_or_default() {
                Up::X => DQuat::from_rotation_z(FRAC_PI_2),
                Up::Y => DQuat::IDENTITY,
                Up::Z => DQuat::from_rotation_x(-FRAC_PI_2),
            }
    }

    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            DVec3::splat(self.scale.unwrap_or(1.0)),
            self.turn(),
            self.position,
        )
    }

    pub fn follow(&mut self, motion: &Motion) {
        self.position += motion.travel(self.position);
        (self.rotation, self.scale) = (motion.turned(self.rotation), motion.scaled(self.scale));
    }
}

/// What a model is called by default.
pub fn stem(path: &Path) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    name.strip_prefix("builtin:").unwrap_or(&name).to_owned()
}

/// The names that are taken.
#[derive(Default)]
pub struct Names {
    taken: HashSet<String>,
    /// For each stem, the next number to try. The lower ones are all taken.
    numbered: HashMap<String, u64>,
}

impl FromIterator<String> for Names {
    fn from_iter<I: IntoIterator<Item = String>>(taken: I) -> Self {
        Self { taken: taken.into_iter().collect(), ..Self::default() }
    }
}

impl Names {
    /// Takes `wanted`, or that with the least number that makes it free.
    pub fn take(&mut self, wanted: &str) -> String {
        let stem = wanted
            .rsplit_once(' ')
            .filter(|(_, end)| end.parse::<u32>().is_ok())
            .map_or(wanted, |(stem, _)| stem);
        let (mut name, number) = (wanted.to_owned(), self.numbered.entry(stem.to_owned()).or_insert(2));
        while !self.taken.insert(name.clone()) {
            name = format!("{stem} {number}");
            *number += 1;
        }
        name
    }
}
