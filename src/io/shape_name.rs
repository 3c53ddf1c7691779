use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::sculpt::{ElementModel, Shape};

/// The names that files give to shapes.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ShapeName {
    #[default]
    Pebble,
    Leaf,
    Berry,
    Brick,
    Mesh,
}

impl ShapeName {
    pub fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Pebble => Self::Pebble,
            Shape::Leaf => Self::Leaf,
            Shape::Berry => Self::Berry,
            Shape::Brick => Self::Brick,
            Shape::Model(_) => Self::Mesh,
        }
    }

    /// The shape, provided that there is a model exactly when one is needed.
    pub fn shape(self, model: Option<ElementModel>) -> Option<Shape> {
        match (self, model) {
            (Self::Pebble, None) => Some(Shape::Pebble),
            (Self::Leaf, None) => Some(Shape::Leaf),
            (Self::Berry, None) => Some(Shape::Berry),
            (Self::Brick, None) => Some(Shape::Brick),
            (Self::Mesh, Some(model)) => Some(Shape::Model(Arc::new(model))),
            _ => None,
        }
    }
}
