//! Renders through Bevy with no window. With no adapter, every test fails.

mod cameras;
mod changes;
mod cornell;
mod log;
mod stage;
mod surfaces;
mod yard;
