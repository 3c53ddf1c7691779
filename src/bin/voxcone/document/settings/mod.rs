//! One description of each setting, which the command line, the panels and the settings file read.
//!
//! To add a setting, add its field and one entry in [`SETTINGS`]. A test then prints the row that
//! `docs/cli.md` lacks.

mod description;
#[cfg(not(target_family = "wasm"))]
pub mod option;
mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod value;

pub use description::{Notation, Section, Setting};
pub use table::SETTINGS;
pub use value::{COVERAGES, MAX_MAGNITUDE, Value};
