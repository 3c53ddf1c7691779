//! Kernels that are compiled when they are first run, since most scenes need only some.

use std::sync::OnceLock;

use super::{Kernel, Library, Program};

pub struct LazyKernel {
    file: &'static str,
    entry: &'static str,
    overrides: Vec<(&'static str, f64)>,
    kernel: OnceLock<Kernel>,
}

impl LazyKernel {
    /// `overrides` give values to the file's `override` declarations.
    pub fn new(file: &'static str, entry: &'static str, overrides: &[(&'static str, f64)]) -> Self {
        Self { file, entry, overrides: overrides.to_vec(), kernel: OnceLock::new() }
    }

    pub fn get(&self, device: &wgpu::Device, library: &Library) -> &Kernel {
        self.kernel.get_or_init(|| {
            let program = Program::new(device, self.file, &library.source(self.file), &[self.entry], &[]);
            Kernel::of(device, program, self.entry, &self.overrides)
        })
    }
}
