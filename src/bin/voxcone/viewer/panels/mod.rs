//! The side panel, with a file for each tab, and the timeline.

pub mod bake;
pub mod cost;
pub mod daylight;
pub mod film;
pub mod inspect;
pub mod lights;
mod outliner;
mod pixel_cones;
mod place;
pub mod scene;
pub mod sculpt;
pub mod settings;
mod site;
mod stops;
pub mod study;
pub mod surface;
pub mod timeline;
pub mod view;
mod when;
