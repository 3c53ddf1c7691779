//! A camera's matrices for one frame.

use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec4};

use crate::{
    gi::Eye,
    raster::Viewport,
    scene::{Bounds, Camera, Projection},
};

/// Depth is reversed: 1 at the near plane, and 0 at the far one or at infinity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    /// Of the samples, and of the picture that they add up to.
    pub size: UVec2,
    pub output_size: UVec2,
    pub is_parallel: bool,
    world_from_view: DAffine3,
    clip_from_view: DMat4,
    grid_from_world: DAffine3,
    /// In normalized device coordinates.
    jitter: DVec2,
}

impl Lens {
    /// `scene` is the box around what is drawn, and `focus` the first page's, in world space. `jitter` is in pixels, y up.
    pub fn new(
        camera: &Camera,
        [size, output_size]: [UVec2; 2],
        jitter: Vec2,
        [scene, focus]: [Bounds; 2],
        grid_from_world: DAffine3,
    ) -> Self {
        let scene = if scene.is_empty() { Bounds { min: DVec3::ZERO, max: DVec3::ONE } } else { scene };
        let near = f64::from(camera.near_plane(if focus.size().x < scene.size().max_element() {
            focus
        } else {
            scene
        }));
        let depths = camera.far.map(|far| f64::from(far) - near).filter(|&depths| depths > 0.0);
        let depths = depths.unwrap_or(f64::INFINITY);
        let (half_height, z_column, w_column) = match camera.projection {
            Projection::Perspective { fov } => (
                (f64::from(fov) * 0.5).tan(),
                DVec4::new(0.0, 0.0, near / depths, -1.0),
                DVec4::Z * near * (1.0 + near / depths),
            ),
            Projection::Orthographic { height } => {
                let span = (camera.position.distance(scene.center()) + scene.size().length()).min(depths);
                (f64::from(height) * 0.5, DVec4::Z / span, DVec4::new(0.0, 0.0, 1.0 + near / span, 1.0))
            }
        };
        let half_width = half_height * f64::from(output_size.x) / f64::from(output_size.y);
        Self {
            size,
            output_size,
            is_parallel: matches!(camera.projection, Projection::Orthographic { .. }),
            world_from_view: DAffine3::from_rotation_translation(
                camera.rotation.as_dquat().normalize(),
                camera.position,
            ),
            clip_from_view: DMat4::from_cols(
                DVec4::X / half_width,
                DVec4::Y / half_height,
                z_column,
                w_column,
            ),
            grid_from_world,
            jitter: 2.0 * jitter.as_dvec2() / size.as_dvec2(),
        }
    }

    pub fn eye(&self) -> Eye {
        let mut eye = Eye::new(self.world_from_view, self.clip_from_view.as_mat4());
        eye.jitter = self.jitter.as_vec2();
        eye
    }

    /// In pixels, with y down.
    pub fn pixel_jitter(&self) -> Vec2 {
        (self.jitter * self.size.as_dvec2() * DVec2::new(0.5, -0.5)).as_vec2()
    }

    /// In grid space.
    pub fn position(&self) -> DVec3 {
        self.grid_from_world.transform_point3(self.world_from_view.translation)
    }

    pub fn forward(&self) -> Vec3 {
        -self.world_from_view.matrix3.z_axis.as_vec3()
    }

    /// In perspective, 1 over a point's distance along the view axis is x times its depth, plus y.
    pub fn nearness(&self) -> Vec2 {
        (DVec2::new(1.0, self.clip_from_view.z_axis.z) / self.clip_from_view.w_axis.z).as_vec2()
    }

    /// A grid unit, in scene units.
    pub fn voxel_size(&self) -> f64 {
        self.grid_from_world.matrix3.x_axis.length_recip()
    }

    /// From points relative to the eye, in grid units, with the jitter.
    pub fn clip_from_offset(&self) -> DMat4 {
        DMat4::from_translation(self.jitter.extend(0.0)) * self.clip_from_offset_of(self)
    }

    /// From points relative to the eye of `other`, in its grid units, without jitter.
    pub fn clip_from_offset_of(&self, other: &Self) -> DMat4 {
        let apart = other.world_from_view.translation - self.world_from_view.translation;
        let view_from_offset = DMat4::from_mat3(self.world_from_view.matrix3.transpose())
            * DMat4::from_translation(apart)
            * DMat4::from_scale(DVec3::splat(other.voxel_size()));
        // A perspective w is in scene units. In grid units it suits single precision at any scale.
        let scale = if self.is_parallel { 1.0 } else { other.voxel_size().recip() };
        self.clip_from_view * view_from_offset * scale
    }

    pub fn viewport(&self) -> Viewport {
        Viewport {
            origin: self.position().as_vec3(),
            clip_from_offset: self.clip_from_offset().as_mat4(),
            least_depth: 0.0,
            eye: Some(if self.is_parallel { (-self.forward()).extend(0.0) } else { Vec4::W }),
            corner: UVec2::ZERO,
            size: self.size,
        }
    }

    /// Where a point of this frame was in an `earlier` one, both without jitter.
    pub fn reprojection(&self, earlier: &Self) -> DMat4 {
        let earlier_from_view = DMat4::from(earlier.world_from_view.inverse() * self.world_from_view);
        earlier.clip_from_view * earlier_from_view * self.clip_from_view.inverse()
    }
}
