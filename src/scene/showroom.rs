//! The showroom, as a product photographer would light it: soft boxes, and a close view through a long lens.

use std::{
    f32::consts::PI,
    sync::{Arc, LazyLock},
};

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use super::{Camera, EnvironmentMap, Scene, Sky};
use crate::math::color::luminance;

/// The vertical angle of its lens, in radians.
pub const FOV: f32 = 30.0_f32.to_radians();
/// The albedo of its paper: a grey card's.
pub const PAPER: Vec3 = Vec3::splat(0.18);
/// On the ground, for a subject that gives no light of its own.
const USUAL_LUX: f32 = 1000.0;
/// The share of the picture's width or height that the subject fills.
const FILL: f64 = 0.84;
/// The most points of a subject that are examined.
const SAMPLED_POINTS: u64 = 1 << 18;

/// A rectangle of light, for a camera that looks from +Z. Angles are in degrees.
struct SoftBox {
    /// Around +Y from +Z towards +X, and above level.
    bearing: Vec2,
    size: Vec2,
    radiance: Vec3,
}

const SOFT_BOXES: [SoftBox; 5] = [
    // The key, over the left shoulder.
    SoftBox {
        bearing: Vec2::new(-48.0, 38.0),
        size: Vec2::new(50.0, 38.0),
        radiance: Vec3::new(10.6, 10.0, 9.2),
    },
    // The fill, low on the right.
    SoftBox {
        bearing: Vec2::new(62.0, 20.0),
        size: Vec2::new(42.0, 34.0),
        radiance: Vec3::new(2.8, 3.0, 3.4),
    },
    // Two strips behind, which draw the outline.
    SoftBox { bearing: Vec2::new(138.0, 28.0), size: Vec2::new(16.0, 50.0), radiance: Vec3::splat(9.0) },
    SoftBox { bearing: Vec2::new(-128.0, 26.0), size: Vec2::new(14.0, 46.0), radiance: Vec3::splat(5.0) },
    // Overhead, for level faces to mirror.
    SoftBox { bearing: Vec2::new(180.0, 70.0), size: Vec2::new(60.0, 26.0), radiance: Vec3::splat(3.5) },
];

impl SoftBox {
    fn seen_along(&self, direction: Vec3) -> Vec3 {
        let [around, above] = self.bearing.to_array().map(f32::to_radians);
        let local = direction.rotate_y(-around).rotate_x(above);
        let across = (local.truncate() / local.z.max(1e-6)).abs()
            / self.size.map(|side| (side.to_radians() * 0.5).tan());
        let edge = across.map(|share| ((1.0 - share) * 8.0).clamp(0.0, 1.0));
        // The cloth is brightest in its middle.
        self.radiance * (edge.element_product() * (1.0 - 0.2 * across.length_squared()).max(0.0))
    }
}

/// The showroom's light at any level, for a camera that looks from +Z. Below the horizon it is black.
pub fn sky() -> Sky {
    static MAP: LazyLock<Arc<EnvironmentMap>> = LazyLock::new(|| {
        Arc::new(EnvironmentMap::painted(UVec2::new(512, 256), |direction| {
            // Walls that darken towards the floor, so that polished metal has a horizon.
            let walls = Vec3::splat(0.08 + 0.4 * direction.y);
            let boxes: Vec3 = SOFT_BOXES.iter().map(|soft_box| soft_box.seen_along(direction)).sum();
            (walls + boxes) * f32::from(direction.y > 0.0)
        }))
    });
    Sky::Map(MAP.clone())
}

/// The lux on the ground at which a subject's own emitters and lamps glow without drowning the soft boxes.
pub fn level_for(scene: &Scene) -> f32 {
    let bounds = scene.bounds();
    let emitters = scene.drawables().filter(|drawable| scene.emits(drawable.material));
    let emitters = emitters.map(|drawable| PI * drawable.material.emission.max_element());
    let lamps =
        scene.lights.iter().filter(|(_, light)| light.shines() && light.is_lamp()).map(|(_, lamp)| {
            let distance = lamp.position.distance(bounds.center()).max(0.25 * bounds.size().length());
            lamp.intensity * luminance(lamp.color) / distance.powi(2) as f32
        });
    // Its brightest part is then a stop above white paper.
    Some(0.5 * emitters.chain(lamps).fold(0.0, f32::max)).filter(|lux| lux.is_normal()).unwrap_or(USUAL_LUX)
}

/// Corners of the subject's triangles, evenly thinned if there are very many.
pub fn outline_points(scene: &Scene) -> Vec<DVec3> {
    let stride = (scene.triangle_count() * 3).div_ceil(SAMPLED_POINTS).max(1) as usize;
    let mut points = Vec::new();
    for drawable in scene.subject() {
        let (corners, transforms) = (drawable.mesh.triangles().as_flattened(), &drawable.object.transforms);
        let count = corners.len() * transforms.len();
        // A small mesh may be a whole wall.
        let numbers = (0..count).step_by(if count < 1024 { 1 } else { stride });
        points.extend(numbers.map(|number| {
            let position = drawable.mesh.positions()[corners[number % corners.len()] as usize];
            transforms[number / corners.len()].transform_point3(position.as_dvec3())
        }));
    }
    points
}

/// A view from the side `front` that `points` just fill.
pub fn close_view(points: &[DVec3], front: DVec3, fov: f32, aspect: f32) -> Camera {
    let mut camera = Camera::look_at(front, DVec3::ZERO, fov);
    let Some(&origin) = points.first() else { return camera };
    let (rotation, slope) =
        (camera.rotation.as_dquat(), DVec2::new(aspect.into(), 1.0) * f64::from(fov * 0.5).tan() * FILL);
    // Each side of the frustum is moved in until it touches a point.
    let (mut upper, mut lower) = (DVec2::NEG_INFINITY, DVec2::NEG_INFINITY);
    for point in points.iter().map(|&point| rotation.inverse() * (point - origin)) {
        upper = upper.max(slope * point.z + point.truncate());
        lower = lower.max(slope * point.z - point.truncate());
    }
    let distance = ((upper + lower) / (2.0 * slope)).max_element();
    camera.position =
        origin + rotation * (0.5 * (upper - lower)).extend(if distance > 0.0 { distance } else { 1.0 });
    camera
}

/// Whether a scene is a thing to look at, and not a place: it has no camera, and no floor of its own.
pub fn is_lone_object(scene: &Scene) -> bool {
    /// A floor faces up, and lies in this lowest share of the scene's height.
    const FLOOR_HEIGHT: f64 = 0.2;
    /// It covers more than this share of the plan.
    const FLOOR_AREA: f64 = 1.0 / 3.0;
    let bounds = scene.bounds();
    let top = bounds.min.y + FLOOR_HEIGHT * bounds.size().y;
    let mut floor = 0.0;
    for drawable in scene.drawables() {
        let low = drawable
            .object
            .transforms
            .iter()
            .filter(|place| drawable.mesh.bounds().transformed(place).min.y <= top);
        for place in low {
            let mirror = place.matrix3.determinant().signum();
            for triangle in drawable.mesh.triangles() {
                let [a, b, c] = triangle
                    .map(|i| place.transform_point3(drawable.mesh.positions()[i as usize].as_dvec3()));
                let area = 0.5 * mirror * (b - a).cross(c - a);
                if a.max(b).max(c).y <= top && area.y > 0.95 * area.length() {
                    floor += area.y;
                }
            }
        }
    }
    scene.cameras.is_empty() && !bounds.is_empty() && floor <= FLOOR_AREA * bounds.size().x * bounds.size().z
}

#[cfg(test)]
mod tests {
    use glam::DAffine3;

    use super::*;
    use crate::scene::{Material, builtin};

    fn ball() -> Scene {
        let mut scene = Scene::default();
        scene.add(
            builtin::shapes::sphere(3.0, 24),
            Material::default(),
            DAffine3::from_translation(DVec3::splat(1e4)),
        );
        scene
    }

    #[test]
    fn a_close_view_is_filled_by_the_subject_and_centred_on_it() {
        let points = outline_points(&ball());
        let camera = close_view(&points, DVec3::new(1.0, 0.5, 2.0), FOV, 2.0);
        let seen =
            points.iter().map(|&point| camera.rotation.as_dquat().inverse() * (point - camera.position));
        let heights: Vec<_> = seen.map(|point| point.y / (-point.z * f64::from(FOV * 0.5).tan())).collect();
        for side in [-1.0, 1.0] {
            assert!((heights.iter().map(|height| height * side).fold(0.0, f64::max) - FILL).abs() < 1e-4);
        }
    }

    #[test]
    fn a_room_is_no_lone_object_even_without_its_camera() {
        let mut room = builtin::cornell_box();
        room.cameras.clear();
        assert!(is_lone_object(&ball()) && !is_lone_object(&room) && !is_lone_object(&Scene::default()));
    }
}
