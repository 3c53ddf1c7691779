use std::ops::RangeInclusive;

/// The most faces a canvas may have.
pub const MAX_FACES: usize = 2_000_000;
/// The most elements a sculpture may have.
pub const MAX_ELEMENTS: usize = 2_000_000;
/// The most steps a stroke may take.
pub const MAX_STEPS: usize = 100_000;
/// How many details from the origin the canvas may reach. Single precision resolves 1% of an edge there.
pub const MAX_REACH: f32 = 1e5;
/// Lengths whose fourth powers, which areas need, fit single precision.
pub const LENGTHS: RangeInclusive<f32> = 1e-6..=1e6;

/// Why a sculpture cannot be made or a stroke applied. A stroke that fails changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SculptError {
    /// A number is outside its range, or is not a number.
    #[error("`{name}` is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f32,
        /// The least allowed.
        min: f32,
        /// The most allowed.
        max: f32,
    },
    /// The start shape is too thin for its `detail`.
    #[error("`detail` is too coarse for the start shape: it must be at most {0}")]
    TooCoarse(f32),
    /// The canvas would pass its limit.
    #[error("`detail` is too fine: the canvas needs about {0} faces, and the limit is {MAX_FACES}")]
    TooManyFaces(u64),
    /// The elements would pass their limit.
    #[error(
        "the element's `size` is too small: it needs about {0} elements, and the limit is {MAX_ELEMENTS}"
    )]
    TooManyElements(u64),
    /// The stroke goes too far for the `detail`.
    #[error("the stroke is too long for this `detail`: it needs {0} steps, and the limit is {MAX_STEPS}")]
    TooManySteps(u64),
    /// The canvas would go where its coordinates lose their precision.
    #[error("the canvas would reach further than {MAX_REACH} times `detail` from the origin")]
    TooFar,
    /// The stroke would wear the whole canvas away.
    #[error("the stroke would leave nothing of the sculpture")]
    NothingLeft,
    /// A stroke has no points.
    #[error("`path` has no points")]
    EmptyPath,
    /// A twist's axis is zero or not finite.
    #[error("`axis` has no direction")]
    NoAxis,
    /// A stroke was continued that had not begun.
    #[error("no stroke is in progress")]
    NoStroke,
    /// The model for an element has no triangle with any area.
    #[error("the element's model has no surface")]
    EmptyModel,
}

pub fn check_range(name: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<(), SculptError> {
    let (min, max) = (*range.start(), *range.end());
    if range.contains(&value) { Ok(()) } else { Err(SculptError::OutOfRange { name, value, min, max }) }
}

pub fn check_counts(faces: usize, elements: usize) -> Result<(), SculptError> {
    if faces > MAX_FACES {
        return Err(SculptError::TooManyFaces(faces as u64));
    }
    if elements > MAX_ELEMENTS { Err(SculptError::TooManyElements(elements as u64)) } else { Ok(()) }
}
