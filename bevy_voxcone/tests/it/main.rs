//! Renders through Bevy with no window. With no adapter, every test fails.

mod baked;
mod cameras;
mod changes;
mod cornell;
mod log;
mod once;
mod stage;
mod surfaces;
mod yard;
