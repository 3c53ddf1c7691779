use glam::{UVec2, Vec3};

use super::shapes;
use crate::scene::Mesh;

/// Segments and rings that make 16,000 triangles.
const CELLS: UVec2 = UVec2::new(100, 81);

/// Plane waves that cross the ball: each one's wave vector, and its radians a second.
const WAVES: [(Vec3, f32); 3] =
    [(Vec3::new(4.0, 2.0, 0.0), 2.3), (Vec3::new(0.0, 5.0, -3.0), -3.1), (Vec3::new(-3.0, 1.0, 6.0), 4.1)];

/// Each wave's height, as a share of the greatest radius.
const AMPLITUDE: f32 = 0.05;

/// A ball around the origin, at most `diameter` across, whose every vertex moves as time passes.
pub fn wobble(diameter: f32, seconds: f32) -> Mesh {
    shapes::ball(CELLS, |direction| {
        let (mut radius, mut gradient) = (1.0, Vec3::ZERO);
        for (wave, speed) in WAVES {
            let (sin, cos) = (wave.dot(direction) + speed * seconds).sin_cos();
            radius += AMPLITUDE * (sin - 1.0);
            gradient += AMPLITUDE * cos * wave;
        }
        let normal = direction * radius - gradient.reject_from_normalized(direction);
        (direction * (radius * diameter * 0.5), normal)
    })
}
