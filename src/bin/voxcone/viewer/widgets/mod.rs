//! Controls, colours and messages that know nothing of the scene.

mod color;
pub mod form;
pub mod notices;
mod number;
pub mod numeral;
pub mod style;
pub mod typing;
