//! The view that is culled for, and the part of a depth buffer that it draws into.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec3};

use super::{plan::CullPlan, pyramid::Pyramid};

/// Depth is reversed. An offset is a point of grid space less `origin`.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub origin: Vec3,
    pub clip_from_offset: Mat4,
    /// The projection of the frame that left the pyramid, if any did.
    pub previous_clip_from_offset: Option<Mat4>,
    /// In pixels.
    pub corner: UVec2,
    pub size: UVec2,
}

/// `shaders/geometry/viewport.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullView {
    pub clip_from_offset: Mat4,
    pub previous_clip_from_offset: Mat4,
    pub origin: Vec3,
    pub has_history: u32,
    pub corner: UVec2,
    pub size: UVec2,
    pub task_counts: UVec2,
    pub texel_side: u32,
    pub top_level: u32,
}

impl CullView {
    pub fn new(viewport: &Viewport, plan: &CullPlan, pyramid: &Pyramid) -> Self {
        let &Viewport { origin, clip_from_offset, previous_clip_from_offset, corner, size } = viewport;
        let part = pyramid.part_for(size);
        Self {
            clip_from_offset,
            previous_clip_from_offset: previous_clip_from_offset.unwrap_or_default(),
            origin,
            has_history: previous_clip_from_offset.is_some().into(),
            corner,
            size,
            task_counts: UVec2::new(plan.early_tasks, plan.tasks.len() as u32),
            texel_side: part.texel_side,
            top_level: part.level_count - 1,
        }
    }
}
