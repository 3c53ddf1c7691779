//! The lights as plain data: which have shadow maps, what those see, and the tree of all others.

mod atlas;
mod cascades;
mod patches;
mod projector;
mod ranking;
mod set;
mod sky;
mod sweeping;
mod tree;
mod turns;

pub use atlas::{Atlas, LightKey, MAX_LIGHTS, MapKind};
pub use cascades::{Cascades, MAX_CASCADES};
pub use patches::{Drawing, DrawnMaps, Patch};
pub use projector::Light;
#[cfg(test)]
pub use projector::MapView;
pub use set::{LightInputs, Lights};
pub use sky::{Panorama, SUN_COSINE, SkyLight};
pub use turns::{LampTurns, Ration};
