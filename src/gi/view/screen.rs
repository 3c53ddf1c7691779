//! A camera, as the view's shaders read it.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec4};

use crate::gi::schedule::MAX_DISTURBANCES;

/// The most moving objects for which a view starts its cones above their out-of-date voxels.
pub const MAX_LAGS: usize = 32;

/// A camera's matrices. The projection is perspective or orthographic, with depth from 0 to 1,
/// standard or reversed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// A rotation and a translation. The view looks along its own −Z.
    pub world_from_view: DAffine3,
    /// The projection, without jitter.
    pub clip_from_view: Mat4,
    /// What was added to normalized device coordinates when the surfaces were drawn.
    pub jitter: Vec2,
}

/// See `shaders/lib/screen.wgsl`. Each matrix is three columns, padded.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PixelRays {
    pub origin: [Vec4; 3],
    pub direction: [Vec4; 3],
}

/// See `shaders/lib/screen.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Screen {
    pub rays: PixelRays,
    pub previous_rays: PixelRays,
    pub reproject: Mat4,
    pub project: Mat4,
    pub depth_fit: Vec4,
    pub size: UVec2,
    pub grid_shift: UVec2,
    pub frame: u32,
    pub seed: u32,
    pub largest_level: u32,
    pub background_depth: f32,
    pub history_limit: f32,
    pub filter_step: f32,
    pub eye_spread: f32,
    pub eye_width: f32,
    pub near: f32,
    pub is_still: u32,
    pub has_motion: u32,
    pub disturbance_count: u32,
    pub jitter_step: Vec2,
    pub disturbance: f32,
    pub light_age: u32,
    pub disturbances: [[Vec4; 2]; MAX_DISTURBANCES],
    pub lags: [[Vec4; 3]; MAX_LAGS],
}

impl Eye {
    /// A camera with no jitter.
    pub fn new(world_from_view: DAffine3, clip_from_view: Mat4) -> Self {
        Self { world_from_view, clip_from_view, jitter: Vec2::ZERO }
    }

    /// View space to pixels from the top left, in homogeneous coordinates.
    fn pixels_from_view(&self, size: UVec2) -> DMat4 {
        let half = size.as_dvec2() * 0.5;
        DMat4::from_translation(half.extend(0.0))
            * DMat4::from_scale(DVec3::new(half.x, -half.y, 1.0))
            * DMat4::from_translation(self.jitter.as_dvec2().extend(0.0))
            * self.clip_from_view.as_dmat4()
    }

    pub(super) fn pixels_from_grid(&self, size: UVec2, grid_from_world: DAffine3) -> Mat4 {
        (self.pixels_from_view(size) * DMat4::from((grid_from_world * self.world_from_view).inverse()))
            .as_mat4()
    }

    pub(super) fn rays(&self, size: UVec2, grid_from_world: DAffine3) -> PixelRays {
        let m = self.pixels_from_view(size);
        let grid_from_view = grid_from_world * self.world_from_view;
        // The point of view space that a pixel shows at a depth.
        let point = |pixel: DVec2, depth: f64| {
            let axis = m * DVec4::new(0.0, 0.0, -depth, 1.0);
            ((pixel * axis.w - DVec2::new(axis.x, axis.y)) / DVec2::new(m.x_axis.x, m.y_axis.y))
                .extend(-depth)
        };
        let columns = |at: &dyn Fn(DVec2) -> DVec3| {
            [at(DVec2::X) - at(DVec2::ZERO), at(DVec2::Y) - at(DVec2::ZERO), at(DVec2::ZERO)]
                .map(|column| column.as_vec3().extend(0.0))
        };
        PixelRays {
            origin: columns(&|pixel| grid_from_view.transform_point3(point(pixel, 0.0))),
            direction: columns(&|pixel| {
                self.world_from_view.transform_vector3(point(pixel, 1.0) - point(pixel, 0.0))
            }),
        }
    }

    /// The parts of [`Screen`] that follow from one camera alone.
    pub(super) fn screen(&self, size: UVec2, grid_from_world: DAffine3) -> Screen {
        let (m, leaves_per_unit) = (self.clip_from_view.as_dmat4(), grid_from_world.matrix3.x_axis.x);
        // d = (m.w.z − m.z.z × depth) / (m.w.w − m.z.w × depth), solved for depth.
        let fit =
            DVec4::new(m.w_axis.w * leaves_per_unit, -m.w_axis.z * leaves_per_unit, m.z_axis.w, -m.z_axis.z);
        let is_reversed = fit.x * fit.w - fit.y * fit.z < 0.0;
        let nearest = f64::from(is_reversed);
        let view_from_grid = DMat4::from((grid_from_world * self.world_from_view).inverse());
        let mut rows = self.pixels_from_view(size).transpose();
        rows.z_axis = DVec4::NEG_Z * leaves_per_unit;
        Screen {
            project: (rows.transpose() * view_from_grid).as_mat4(),
            rays: self.rays(size, grid_from_world),
            depth_fit: fit.as_vec4(),
            background_depth: 1.0 - nearest as f32,
            near: ((fit.x * nearest + fit.y) / (fit.z * nearest + fit.w)) as f32,
            size,
            ..Screen::default()
        }
    }
}
