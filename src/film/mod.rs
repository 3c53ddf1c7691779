//! Pictures for files: stills with their layers, and sequences of them. `docs/film.md` is its manual.

mod error;
mod exposure;
mod layered;
mod sequence;
mod stills;
mod video;

pub use error::FilmError;
pub use layered::{Format, Layered};
pub use sequence::{Sequence, frame_count};
pub use stills::{Order, Stills};
pub use video::Video;
