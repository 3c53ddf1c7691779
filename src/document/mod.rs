//! The settings file: a scene's path, what was changed about it, and how it is rendered.
//!
//! A [`Document`] holds only differences from the scene's own file, so they survive when that file
//! is exported again. `docs/viewer.md` describes the format.

mod check;
mod contents;
mod edits;
mod file;
mod opened;
mod parts;
mod paths;
mod recording;
pub mod settings;
#[cfg(test)]
mod tests;
mod view;

pub use contents::{Document, Panorama, SculpturePlace, SkyChoice};
pub use edits::LightEdit;
pub use opened::{Opened, load_model};
pub use parts::Part;
pub use paths::{DEFAULT_SCENE, EXTENSION, builtin_name, is_settings_file};
pub use view::View;
