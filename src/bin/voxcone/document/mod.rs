//! The settings file: a scene's path, what was changed about it, and how it is rendered.
//!
//! A [`Document`] holds only differences from the scene's own file, so they survive when that file
//! is exported again. `docs/viewer.md` describes the format.

mod area_light;
mod assembly;
mod camera_path;
mod check;
mod contents;
mod daylight;
mod edits;
mod exporting;
mod file;
mod film;
mod link;
mod members;
mod objects;
mod opened;
mod parts;
mod paths;
pub mod placement;
mod recording;
mod rewrite;
pub mod settings;
mod showing;
mod stopgaps;
mod studying;
mod surroundings;
#[cfg(test)]
mod tests;
mod view;

pub use area_light::AreaLight;
pub use contents::{Document, Panorama, SculpturePlace, SkyChoice};
pub use daylight::WeatherFile;
pub use edits::LightEdit;
pub use film::Carry;
pub use link::Link;
pub use objects::{ObjectEdit, edited_copies, unedited_copies};
pub use opened::Opened;
pub use parts::Part;
pub use paths::{DEFAULT_SCENE, EXTENSION, builtin_name, is_settings_file};
pub use studying::Period;
pub use surroundings::SkySun;
pub use view::View;
