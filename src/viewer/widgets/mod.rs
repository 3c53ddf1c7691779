//! Controls, colours and messages that know nothing of the scene.

pub mod form;
pub mod notices;
pub mod style;
