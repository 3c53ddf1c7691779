//! A Bevy view's camera, in voxcone's terms.

use bevy::{
    camera::MainPassResolutionOverride,
    ecs::query::QueryData,
    prelude::*,
    render::{camera::TemporalJitter, view::ExtractedView},
};
use voxcone::{gi::Eye, glam};

use crate::convert;

#[derive(QueryData)]
pub struct Lens {
    view: &'static ExtractedView,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
}

impl LensItem<'_, '_> {
    /// The corner and the size of what the main pass draws, in its target's pixels.
    pub fn viewport(&self) -> [glam::UVec2; 2] {
        let size = self.resolution.map_or(self.view.viewport.zw(), |resolution| resolution.0);
        [self.view.viewport.xy(), size].map(convert::size)
    }

    /// Whether depth grows along the view's axis alone. It does not with a slanted near plane.
    pub fn has_level_depth(&self) -> bool {
        self.view.clip_from_view.row(2).xy() == Vec2::ZERO
    }

    /// The projection that the prepass was drawn with.
    fn jittered(&self) -> Mat4 {
        let mut projection = self.view.clip_from_view;
        if let Some(jitter) = self.jitter {
            jitter.jitter_projection(&mut projection, self.viewport()[1].as_vec2().to_array().into());
        }
        projection
    }

    pub fn eye(&self) -> Eye {
        let steady = self.view.clip_from_view;
        // An eye is rigid, so the scale that a camera may inherit goes into its projection.
        let (scale, rotation, translation) = self.view.world_from_view.to_scale_rotation_translation();
        let pose = convert::transform(&Transform { translation, rotation, ..default() }.into());
        let mut eye = Eye::new(pose, convert::matrix(steady * Mat4::from_scale(scale.recip())));
        // Bevy adds its jitter to the column of z, and a perspective projection then divides by −z.
        eye.jitter = ((self.jittered().z_axis - steady.z_axis).xy() * steady.z_axis.w).to_array().into();
        eye
    }

    pub fn world_from_clip(&self) -> glam::DMat4 {
        convert::transform(&self.view.world_from_view) * convert::matrix(self.jittered()).as_dmat4().inverse()
    }
}

#[cfg(test)]
mod tests {
    use bevy::{
        camera::CameraProjection,
        render::{render_resource::TextureFormat, view::RetainedViewEntity},
    };

    use super::*;

    #[test]
    fn an_eye_projects_as_a_jittered_and_scaled_camera_does() {
        let place =
            Transform::from_xyz(1.0, 2.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y).with_scale(Vec3::splat(2.0));
        let view = ExtractedView {
            retained_view_entity: RetainedViewEntity::new(Entity::PLACEHOLDER.into(), None, 0),
            clip_from_view: PerspectiveProjection::default().get_clip_from_view(),
            world_from_view: place.into(),
            clip_from_world: None,
            target_format: TextureFormat::Rgba16Float,
            viewport: UVec4::new(3, 4, 20, 10),
            color_grading: default(),
            invert_culling: false,
        };
        let jitter = TemporalJitter { offset: Vec2::new(0.3, -0.4) };
        let lens = LensItem { view: &view, jitter: Some(&jitter), resolution: None };
        let (eye, point) = (lens.eye(), glam::DVec3::new(0.2, -0.5, 0.1));
        let seen = eye.world_from_view.inverse().transform_point3(point).as_vec3();
        let ours = eye.clip_from_view.project_point3(seen) + eye.jitter.extend(0.0);
        assert!(ours.abs_diff_eq(lens.world_from_clip().inverse().project_point3(point).as_vec3(), 1e-5));
        assert!((eye.world_from_view.matrix3.determinant() - 1.0).abs() < 1e-5);
    }
}
