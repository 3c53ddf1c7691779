//! A 360° panorama from six overlapping views, the faces of a cube.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, UVec2, Vec2, Vec4};
use rayon::prelude::*;
use voxcone::{
    render::{Layer, Picture, RenderSettings},
    scene::{Camera, Projection},
    trace,
};

/// A face's angle of view. Neighbours share 10° and fade into one another there, so that their noise makes no seam.
const FACE_FOV: f32 = 100.0_f32.to_radians();
pub const FACES: usize = 6;

/// The size at which the middle of a face is as sharp as a panorama of this `size`.
pub fn face_size(size: UVec2) -> UVec2 {
    UVec2::splat((size.x as f32 * (0.5 * FACE_FOV).tan() / PI).ceil() as u32)
}

pub fn faces(camera: &Camera) -> [Camera; FACES] {
    let turns = [0.0, 1.0, 2.0, 3.0].map(|quarters| Quat::from_rotation_y(quarters * FRAC_PI_2));
    let [up, down] = [FRAC_PI_2, -FRAC_PI_2].map(Quat::from_rotation_x);
    [turns[0], turns[1], turns[2], turns[3], up, down].map(|turn| {
        with!(Camera {
            rotation: camera.heading() * turn,
            projection: Projection::Perspective { fov: FACE_FOV },
            far: None,
            ..camera.clone()
        })
    })
}

/// A panorama while its faces are added.
pub struct Stitching<'a> {
    size: UVec2,
    camera: &'a Camera,
    /// Their exposure and white balance are fixed, since the faces have to share them.
    settings: &'a RenderSettings,
    /// Weighted values, and their weights.
    sums: Vec<Vec4>,
}

impl<'a> Stitching<'a> {
    pub fn new(size: UVec2, camera: &'a Camera, settings: &'a RenderSettings) -> Self {
        Self { size, camera, settings, sums: vec![Vec4::ZERO; size.element_product() as usize] }
    }

    pub fn add(&mut self, face: &Camera, picture: &Picture) {
        let Self { size, camera, settings, .. } = *self;
        let (edge, side) = ((0.5 * FACE_FOV).tan(), picture.size.x);
        let at = |pixel: Vec2| {
            let pixel = pixel.as_uvec2().min(UVec2::splat(side - 1));
            picture.linear[(pixel.y * side + pixel.x) as usize]
        };
        self.sums.par_iter_mut().enumerate().for_each(|(place, sum)| {
            let pixel = UVec2::new(place as u32 % size.x, place as u32 / size.x);
            let way = face.rotation.inverse() * camera.all_around((pixel.as_vec2() + 0.5) / size.as_vec2());
            let slopes = way.truncate() / -way.z;
            if way.z >= 0.0 || slopes.abs().max_element() >= edge {
                return;
            }
            let weight = ((edge - slopes.abs()) / (2.0 * (edge - 1.0))).min(Vec2::ONE).element_product();
            let place = (slopes / edge * Vec2::new(0.5, -0.5) + 0.5) * side as f32;
            if settings.layer != Layer::Depth {
                let (first, share) = ((place - 0.5).floor(), (place - 0.5).fract_gl());
                let row = |down: Vec2| at(first + down).lerp(at(first + down + Vec2::X), share.x);
                *sum += row(Vec2::ZERO).lerp(row(Vec2::Y), share.y).extend(1.0) * weight;
            } else if weight > sum.w {
                // Depths are never mixed, and all around they are distances from the eye.
                *sum = (at(place) / -way.z).extend(1.0) * weight;
            }
        });
    }

    pub fn finish(self) -> Picture {
        let Self { size, settings, sums, .. } = self;
        trace::develop_all_around(size, sums.iter().map(|sum| sum.truncate() / sum.w), settings)
    }
}
