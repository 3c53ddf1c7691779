use std::sync::Arc;

use glam::Vec3;

use super::{
    error::{LENGTHS, SculptError, check_range},
    model::ElementModel,
};

/// What the elements are.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Rounded stones in greys and browns.
    #[default]
    Pebble,
    /// Pointed, arched leaves.
    Leaf,
    /// Glossy red and purple fruit.
    Berry,
    /// Worn blocks of fired clay.
    Brick,
    /// A mesh of your own.
    Model(Arc<ElementModel>),
}

/// How the elements are drawn. It can be changed at any time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// What they are.
    pub shape: Shape,
    /// Their scale along the canvas's normal, 0.1 to 1. Flatter ones seem to intersect less.
    pub squish: f32,
    /// The radiance they give off, in cd/m², before their textures vary it.
    pub emission: Vec3,
    /// Their mean linear albedo, in place of the shape's own colours. They still vary in lightness.
    pub color: Option<Vec3>,
}

impl Default for Look {
    fn default() -> Self {
        Self { shape: Shape::Pebble, squish: 0.8, emission: Vec3::ZERO, color: None }
    }
}

impl Look {
    pub(super) fn check(&self) -> Result<(), SculptError> {
        check_range("squish", self.squish, 0.1..=1.0)?;
        self.color
            .iter()
            .flat_map(Vec3::to_array)
            .try_for_each(|value| check_range("color", value, 0.0..=1.0))?;
        self.emission.to_array().into_iter().try_for_each(|value| check_range("emission", value, 0.0..=1e9))
    }
}

/// What a sculpture is made with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The canvas's longest edge.
    pub detail: f32,
    /// An element's mean diameter.
    pub size: f32,
    /// The same seed and strokes give the same sculpture.
    pub seed: u64,
    /// How the elements are drawn.
    pub look: Look,
}

impl Settings {
    /// Pebbles of mean diameter `size`, on a canvas whose longest edge is `detail`.
    pub fn new(detail: f32, size: f32) -> Self {
        Self { detail, size, seed: 0, look: Look::default() }
    }

    pub(super) fn check(&self) -> Result<(), SculptError> {
        check_range("detail", self.detail, LENGTHS)?;
        check_range("size", self.size, LENGTHS)?;
        self.look.check()
    }
}
