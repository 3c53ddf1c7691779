//! Asks for a file.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod field;
mod purpose;

#[cfg(target_family = "wasm")]
pub use browser::{Chooser, SystemDialog};
#[cfg(not(target_family = "wasm"))]
pub use desktop::{Chooser, SystemDialog};
pub use purpose::{Answer, Purpose};
