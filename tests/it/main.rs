//! Tests of the `voxcone` program and the public library, in one binary so that it is linked once.

mod cli;
mod layers;
mod program;
mod sculpt;
mod warnock;
