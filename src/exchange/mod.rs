//! The files of [`sculpt`](crate::sculpt) and [`warnock`](crate::warnock). They lie above both those
//! and the scene loaders, so that neither knows of the other. Users find them in [`io`](crate::io).

#[cfg(feature = "app")]
mod ply;
mod sculpture;
mod shape_name;
mod strokes;
mod svg;

#[cfg(feature = "app")]
pub use ply::ply_bytes;
#[cfg(feature = "app")]
pub(crate) use sculpture::sculpture_glb;
pub use sculpture::{load_sculpture, save_sculpture};
#[cfg(feature = "app")]
pub use strokes::read_strokes;
pub use strokes::{StrokeFile, load_strokes, load_strokes_allowing};
pub use svg::Svg;
