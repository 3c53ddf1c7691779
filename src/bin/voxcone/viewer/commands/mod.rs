//! What menus, buttons and keys ask for.

mod command;
pub mod keys;
mod tab;

pub use command::{Command, Tool};
pub use tab::Tab;
