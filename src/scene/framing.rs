//! A view that shows a scene which has no camera.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::{Bounds, Camera, Drawable, Scene};

/// Sides to look from, most natural first, as degrees around +Y from +Z and degrees above level.
const VIEWPOINTS: [(f64, f64); 10] = [
    (25.0, 20.0),
    (25.0, 55.0),
    (65.0, 20.0),
    (-65.0, 20.0),
    (205.0, 20.0),
    (115.0, 20.0),
    (-115.0, 20.0),
    (205.0, 55.0),
    (25.0, -55.0),
    (205.0, -55.0),
];

/// A direction will do if it reaches this share of the best one's score.
const GOOD_SHARE: f64 = 0.55;

/// A direction is passed over if another shows this many times as many triangles.
const DULL: usize = 4;

/// The share of the picture's width or height that the scene's box may fill.
const FILL: f64 = 0.92;

/// The most triangles and copies of one object that are examined to choose a side.
const SAMPLED_TRIANGLES: usize = 4096;
const SAMPLED_COPIES: usize = 16;

impl Camera {
    /// The vertical angle of a view that does not state one, in radians.
    pub const DEFAULT_FOV: f32 = 50.0_f32.to_radians();

    /// A perspective view that just holds the whole scene, from a side that its surfaces face.
    /// `fov` is the vertical angle in radians, and `aspect` the image's width over its height.
    pub fn framing(scene: &Scene, fov: f32, aspect: f32) -> Self {
        Self::framing_bounds(scene, scene.subject_bounds(), fov, aspect)
    }

    /// As [`framing`](Self::framing), holding another box than the scene's own.
    pub fn framing_bounds(scene: &Scene, bounds: Bounds, fov: f32, aspect: f32) -> Self {
        let mut camera = Self::look_at(scene.front(), DVec3::ZERO, fov);
        if bounds.is_empty() {
            return camera;
        }
        let slope = (Vec2::new(aspect, 1.0) * (fov * 0.5).tan()).as_dvec2() * FILL;
        let to_view = camera.rotation.as_dquat().inverse();
        let distance = bounds
            .corners()
            .iter()
            .map(|&corner| to_view * (corner - bounds.center()))
            .map(|corner| corner.z + (corner.truncate().abs() / slope).max_element())
            .fold(0.0, f64::max);
        camera.position = bounds.center() + camera.position * if distance > 0.0 { distance } else { 1.0 };
        camera
    }
}

impl Scene {
    /// The first camera, or else a [framing](Camera::framing) view. `aspect` is the image's width
    /// over its height.
    pub fn default_camera(&self, aspect: f32) -> Camera {
        self.cameras.first().cloned().unwrap_or_else(|| Camera::framing(self, Camera::DEFAULT_FOV, aspect))
    }

    /// The unit direction from the scene towards a viewer who sees plenty of it.
    pub fn front(&self) -> DVec3 {
        let directions = VIEWPOINTS.map(|(around, above)| {
            let (around, above) = (around.to_radians(), above.to_radians());
            DVec3::new(around.sin() * above.cos(), above.sin(), around.cos() * above.cos())
        });
        // A room that is open on one side is not shown from behind its wall. Views from below do not
        // set the standard: many models are open there.
        let varieties: Vec<usize> = directions.par_iter().map(|&from| self.variety_from(from)).collect();
        let from_above = directions.iter().zip(&varieties).filter(|(direction, _)| direction.y > 0.0);
        let least = from_above.map(|(_, variety)| variety / DULL).max().unwrap_or(0);
        let lively = directions.into_iter().zip(varieties).filter(|&(_, variety)| variety >= least);
        let directions: Vec<DVec3> = lively.map(|(direction, _)| direction).collect();
        self.first_good(&directions, |direction, area| area.dot(direction).max(0.0))
    }

    /// The first of `directions` that scores nearly as well as the best, over all surfaces.
    /// `score` is given a direction and a surface's normal, as long as the surface's area.
    pub(super) fn first_good(&self, directions: &[DVec3], score: impl Fn(DVec3, DVec3) -> f64) -> DVec3 {
        let mut totals = vec![0.0; directions.len()];
        for drawable in self.drawables() {
            for area in sampled_areas(drawable) {
                for (total, &direction) in totals.iter_mut().zip(directions) {
                    let back = if drawable.material.double_sided { score(direction, -area) } else { 0.0 };
                    *total += score(direction, area) + back;
                }
            }
        }
        let best = totals.iter().copied().fold(0.0, f64::max);
        directions[totals.iter().position(|&total| total >= best * GOOD_SHARE).unwrap_or(0)]
    }
}

/// Front normals of some of the triangles, each scaled by the area that it stands for.
fn sampled_areas(drawable: Drawable<'_>) -> impl Iterator<Item = DVec3> {
    let (mesh, transforms) = (drawable.mesh, &drawable.object.transforms);
    // An odd stride does not keep to one half of every quad.
    let triangle_stride = (mesh.triangles().len() / SAMPLED_TRIANGLES) | 1;
    let copy_stride = (transforms.len() / SAMPLED_COPIES) | 1;
    transforms.iter().step_by(copy_stride).flat_map(move |transform| {
        // A mirror reverses the winding but not which side is the front.
        let weight = (0.5 * (triangle_stride * copy_stride) as f64).copysign(transform.matrix3.determinant());
        mesh.triangles().iter().step_by(triangle_stride).map(move |triangle| {
            let [a, b, c] = triangle.map(|i| transform.matrix3 * mesh.positions()[i as usize].as_dvec3());
            (b - a).cross(c - a) * weight
        })
    })
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DQuat, Vec3};

    use super::*;
    use crate::{
        math::Random,
        scene::{Material, builtin::shapes},
    };

    #[test]
    fn a_one_sided_sheet_of_any_size_and_tilt_is_shown_from_its_front_and_lit() {
        let mut random = Random::new(1);
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
        let normals: Vec<_> = axes.chain((0..200).map(|_| random.direction())).collect();
        for (case, normal) in normals.into_iter().map(Vec3::as_dvec3).enumerate() {
            let size = 10.0_f64.powi(case as i32 % 13 - 6);
            let mirror = if case % 3 == 0 { -1.0 } else { 1.0 };
            let transform = DAffine3::from_scale_rotation_translation(
                DVec3::new(mirror, 1.0, 1.0) * size,
                DQuat::from_rotation_arc(DVec3::Z, normal.normalize()),
                DVec3::splat(1000.0 * size),
            );
            let mut scene = Scene::default();
            let sheet = shapes::quad([Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y]);
            scene.add(sheet, Material { double_sided: false, ..Material::default() }, transform);

            let aspect = [0.5, 1.0, 2.0][case % 3];
            let camera = Camera::framing(&scene, 1.0, aspect);
            assert!(
                camera.forward().as_dvec3().dot(normal) < -0.35,
                "case {case} is not seen from its front"
            );
            let extents = scene.bounds().corners().map(|corner| {
                let view = camera.rotation.as_dquat().inverse() * (corner - camera.position);
                (view.x / f64::from(aspect)).abs().max(view.y.abs()) / (-view.z * 0.5_f64.tan())
            });
            assert!(
                (extents.into_iter().fold(0.0, f64::max) - FILL).abs() < 1e-4,
                "case {case}: {extents:?}"
            );

            assert!(scene.light_if_dark());
            let (_, sun) = scene.lights.iter().next().unwrap();
            assert!(sun.direction.as_dvec3().dot(normal) < 0.0, "case {case} is lit from behind");
        }
    }

    #[test]
    fn what_stands_behind_a_wall_is_shown_from_the_open_side() {
        for side in [-1.0, 1.0] {
            let mut scene = Scene::default();
            let wall = DAffine3::from_translation(DVec3::Z * side * 1.2);
            scene.add(shapes::cuboid(Vec3::new(4.0, 4.0, 0.1)), Material::default(), wall);
            scene.add(shapes::sphere(1.0, 16), Material::default(), DAffine3::IDENTITY);
            assert!(scene.front().z * side < 0.0);
        }
    }

    #[test]
    fn an_empty_scene_has_a_finite_view() {
        assert!(Camera::framing(&Scene::default(), 1.0, 1.0).position.is_finite());
    }
}
