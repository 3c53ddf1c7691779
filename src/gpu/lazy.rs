//! Kernels that are compiled when they are first run, since most scenes need only some.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::{Kernel, Library, Program};

/// Clones share the kernel.
#[derive(Clone)]
pub struct LazyKernel(Arc<Shared>);

struct Shared {
    file: &'static str,
    entry: &'static str,
    overrides: Vec<(&'static str, f64)>,
    kernel: OnceLock<Kernel>,
}

impl LazyKernel {
    /// `overrides` give values to the file's `override` declarations.
    pub fn new(file: &'static str, entry: &'static str, overrides: &[(&'static str, f64)]) -> Self {
        Self(Arc::new(Shared { file, entry, overrides: overrides.to_vec(), kernel: OnceLock::new() }))
    }

    pub fn get(&self, device: &wgpu::Device, library: &Library) -> &Kernel {
        let Shared { file, entry, overrides, kernel } = &*self.0;
        kernel.get_or_init(|| {
            let program = Program::new(device, file, &library.source(file), &[entry], &[]);
            Kernel::of(device, program, entry, overrides)
        })
    }

    /// Compiles those that are not yet, on all cores.
    pub fn compile_all<'a>(
        kernels: impl Iterator<Item = &'a Self>,
        device: &wgpu::Device,
        library: &Library,
    ) {
        let mut missing: Vec<_> = kernels.filter(|lazy| lazy.0.kernel.get().is_none()).collect();
        missing.sort_by_key(|lazy| Arc::as_ptr(&lazy.0));
        missing.dedup_by_key(|lazy| Arc::as_ptr(&lazy.0));
        missing.into_par_iter().with_max_len(1).for_each(|lazy| _ = lazy.get(device, library));
    }
}
