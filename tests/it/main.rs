//! Tests of the `voxcone` program and the public library, in one binary so that it is linked once.

mod bake;
mod bench;
mod camera;
mod cli;
mod daylight;
mod embed;
#[cfg(unix)]
mod film;
mod imports;
mod info;
#[cfg(unix)]
mod inputs;
mod layers;
mod measure;
mod program;
mod render;
mod scenes;
mod sculpt;
mod settings;
mod warnock;
#[cfg(target_os = "linux")]
mod window;
