//! Controls, colours and messages that know nothing of the scene.

mod color;
pub mod form;
pub mod notices;
pub mod style;
