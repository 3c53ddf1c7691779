//! Pictures for files: stills with their layers, and sequences of them. `docs/film.md` is its manual.

mod error;
mod layered;
mod metering;
mod picture_spec;
mod sequence;
mod sphere;
mod stills;
mod video;

#[cfg(not(target_family = "wasm"))]
pub use error::FilmError;
pub use layered::{Format, Layered};
pub use picture_spec::PictureSpec;
pub use sequence::{Sequence, frame_count};
pub use stills::Stills;
pub use video::Video;
