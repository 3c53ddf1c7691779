//! For tests that run shaders.

use std::sync::LazyLock;

use wgpu::naga::TypeInner;

use super::{Gpu, program};

/// One device for all tests, with nothing above WebGPU's default features and limits. Without an
/// adapter, every test that asks for it fails.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        let adapter = Gpu::headless().unwrap_or_else(|error| panic!("{error}")).adapter;
        pollster::block_on(Gpu::on(adapter, &Default::default())).unwrap()
    });
    &GPU
}

/// The size of a WGSL struct, and the name and offset of each member.
pub fn wgsl_layout(source: &str, name: &str) -> (usize, Vec<(String, usize)>) {
    let (module, _) = program::parse(name, source);
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name));
    let Some(TypeInner::Struct { members, span }) = found.map(|(_, ty)| &ty.inner) else {
        panic!("no struct {name}")
    };
    (
        *span as usize,
        members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(),
    )
}

/// Asserts that a Rust struct and its namesake in WGSL have the same size, fields and offsets.
macro_rules! assert_same_layout {
    ($source:expr, $name:ident { $($field:ident),* $(,)? }) => {
        assert_eq!(
            $crate::gpu::testing::wgsl_layout(&$source, stringify!($name)),
            (size_of::<$name>(), vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),*]),
        )
    };
}
pub(crate) use assert_same_layout;
