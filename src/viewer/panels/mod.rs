//! The side panel, with a file for each tab, and the timeline.

pub mod cost;
pub mod inspect;
pub mod lights;
pub mod sculpt;
pub mod settings;
pub mod surface;
pub mod timeline;
pub mod view;
