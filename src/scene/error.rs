/// Why a part of a scene cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A triangle names a vertex that does not exist.
    #[error("a triangle uses vertex {index}, but there are only {vertices}")]
    IndexOutOfRange {
        /// The index found.
        index: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// A position is NaN or infinite.
    #[error("vertex {0} has a position that is not a finite number")]
    PositionNotFinite(usize),
    /// An array does not have one entry for each vertex or pixel.
    #[error("expected {expected} {what}, found {found}")]
    WrongLength {
        /// What the array holds.
        what: &'static str,
        /// The length it needs.
        expected: usize,
        /// The length it has.
        found: usize,
    },
    /// An image has no pixels.
    #[error("an image is empty")]
    EmptyImage,
}
