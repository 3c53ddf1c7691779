//! Tests of the `voxcone` program and the public library, in one binary so that it is linked once.

mod bench;
mod cli;
mod embed;
mod imports;
mod info;
mod layers;
mod program;
mod render;
mod sculpt;
mod settings;
mod warnock;
#[cfg(target_os = "linux")]
mod window;
