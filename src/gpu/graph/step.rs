//! One pass of a graph: what it runs, and what it reads and writes.

use glam::UVec2;

use super::{
    handles::{Buffer, Handle},
    pipelines::{Kernel, Raster},
};

/// Threads in a workgroup, of 64 × 1 or 8 × 8.
const GROUP_SIZE: u32 = 64;
/// Workgroups in a row of a one-dimensional dispatch. `thread_index` in WGSL undoes the wrapping.
/// Rows are short, since the last is filled up with idle threads.
const ROW_GROUPS: u32 = 128;

/// How many workgroups a kernel runs.
#[derive(Clone, Copy, Debug)]
pub enum Groups {
    Direct(UVec2),
    /// As many as this buffer says at this offset.
    Indirect(Buffer, u64),
}

impl Groups {
    /// The threads in a row of [`Groups::threads`].
    pub const ROW_THREADS: u32 = ROW_GROUPS * GROUP_SIZE;

    /// Enough of 8 × 8 for an image of this size.
    pub fn pixels(size: UVec2) -> Self {
        Self::Direct(size.map(|side| side.div_ceil(8)))
    }

    /// Enough of 64 for this many threads, wrapped into rows.
    pub fn threads(threads: u32) -> Self {
        let groups = threads.div_ceil(GROUP_SIZE);
        Self::Direct(UVec2::new(groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

/// What a shader's variables are bound to, by their names in WGSL. A variable that is left out gets what the
/// graph's owner gives under its name.
#[derive(Clone, Debug, Default)]
pub struct Bindings(pub(super) Vec<(&'static str, Handle, Access)>);

impl Bindings {
    pub fn read(&mut self, name: &'static str, handle: impl Into<Handle>) -> &mut Self {
        self.0.push((name, handle.into(), Access::Read));
        self
    }

    pub fn write(&mut self, name: &'static str, handle: impl Into<Handle>) -> &mut Self {
        self.0.push((name, handle.into(), Access::Write));
        self
    }

    /// Adds those that several passes have in common.
    pub fn with(&mut self, common: &Self) -> &mut Self {
        self.0.extend(&common.0);
        self
    }
}

/// What a render pass starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    /// This value in every channel.
    Clear(f32),
    /// What the target holds. For a new image that is anything, and the pass must be known to cover what is read.
    Keep,
    /// For depth that is tested, and may be read by the shaders too.
    ReadOnly,
}

#[derive(Clone, Copy, Debug)]
pub struct Targets {
    pub color: Option<(Handle, Load)>,
    pub depth: (Handle, Load),
}

/// How many vertices a draw has.
#[derive(Clone, Copy, Debug)]
pub enum Count {
    Direct(u32),
    /// As many as this buffer says at this offset.
    Indirect(Buffer, u64),
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub raster: Raster,
    pub bindings: Bindings,
    pub count: Count,
    /// The corner and size of the pixels that it may touch. `None` is the whole target.
    pub scissor: Option<[UVec2; 2]>,
}

#[derive(Clone, Debug)]
pub(super) enum Work {
    Dispatch { kernel: Kernel, bindings: Bindings, groups: Groups },
    Render { targets: Targets, draws: Vec<Draw> },
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The times of all passes with one label are added up.
    pub label: &'static str,
    /// Whether a host with its own G-buffer and shadow maps would pay for it.
    pub is_lighting: bool,
    pub work: Work,
}

impl Step {
    /// Everything that it binds or draws into.
    pub fn accesses(&self) -> impl Iterator<Item = (Handle, Access)> {
        let (own, draws) = match &self.work {
            Work::Dispatch { bindings, .. } => (Some(bindings), &[][..]),
            Work::Render { draws, .. } => (None, &draws[..]),
        };
        let bound = own.into_iter().chain(draws.iter().map(|draw| &draw.bindings));
        let access = |load| if load == Load::ReadOnly { Access::Read } else { Access::Write };
        (bound.flat_map(|bindings| &bindings.0).map(|&(_, handle, access)| (handle, access)))
            .chain(self.targets().map(move |(handle, load)| (handle, access(load))))
    }

    pub fn targets(&self) -> impl Iterator<Item = (Handle, Load)> {
        let targets = match &self.work {
            Work::Render { targets, .. } => Some(targets),
            Work::Dispatch { .. } => None,
        };
        targets.into_iter().flat_map(|targets| targets.color.into_iter().chain([targets.depth]))
    }
}
