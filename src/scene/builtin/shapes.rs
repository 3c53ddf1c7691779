//! Meshes made in code. Fronts face outward, and +Y is up.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use crate::scene::{Mesh, UvSet};

/// Neighbouring parts of a lathe's profile are smoothed together up to an angle of this cosine (40°).
const SMOOTH_COSINE: f32 = 0.766;

/// Gathers sheets of quads into one mesh.
#[derive(Default)]
struct Builder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Builder {
    /// Adds a sheet. `vertex` gives the position, normal and texture coordinates at a point of the
    /// unit square, whose x runs right and y up as seen from the front.
    fn sheet(&mut self, cells: UVec2, vertex: impl Fn(Vec2) -> (Vec3, Vec3, Vec2)) {
        let first = self.positions.len() as u32;
        for (x, y) in (0..=cells.y).flat_map(|y| (0..=cells.x).map(move |x| (x, y))) {
            let (position, normal, uv) = vertex(UVec2::new(x, y).as_vec2() / cells.as_vec2());
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
        }
        for (x, y) in (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| (x, y))) {
            let low = first + y * (cells.x + 1) + x;
            let high = low + cells.x + 1;
            for triangle in [[low, low + 1, high + 1], [low, high + 1, high]] {
                // At a pole, one triangle of each quad has no area.
                let [a, b, c] = triangle.map(|i| self.positions[i as usize]);
                if a != b && b != c && c != a {
                    self.triangles.push(triangle);
                }
            }
        }
    }

    /// Adds a flat quad, with texture coordinates in scene units so that masonry keeps its scale.
    fn face(&mut self, corners: [Vec3; 4]) {
        let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
        self.sheet(UVec2::ONE, |at| {
            let p = corner_at(corners, at);
            let uv = match normal.abs().max_position() {
                0 => Vec2::new(p.z, -p.y),
                1 => Vec2::new(p.x, p.z),
                _ => Vec2::new(p.x, -p.y),
            };
            (p, normal, uv)
        });
    }

    fn finish(self) -> Mesh {
        Mesh::new(self.positions, self.triangles)
            .and_then(|mesh| mesh.with_normals(self.normals))
            .and_then(|mesh| mesh.with_uvs(UvSet::First, self.uvs))
            .expect("a shape of finite size is a valid mesh")
    }
}

fn corner_at(corners: [Vec3; 4], at: Vec2) -> Vec3 {
    [[corners[0], corners[1]], [corners[3], corners[2]]][at.y as usize][at.x as usize]
}

/// The unit square, turned into texture coordinates, which run down from the top.
fn upright(at: Vec2) -> Vec2 {
    Vec2::new(at.x, 1.0 - at.y)
}

/// A level unit vector, from +Z towards +X. A whole turn is exactly no turn, so that seams close.
fn heading(turns: f32) -> Vec3 {
    let (sin, cos) = (turns.fract() * TAU).sin_cos();
    Vec3::new(sin, 0.0, cos)
}

/// Two triangles. The corners run counter-clockwise from a texture's bottom left.
pub fn quad(corners: [Vec3; 4]) -> Mesh {
    let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]);
    let mut builder = Builder::default();
    builder.sheet(UVec2::ONE, |at| (corner_at(corners, at), normal, upright(at)));
    builder.finish()
}

/// A box around the origin.
pub fn cuboid(half_size: Vec3) -> Mesh {
    blocks([(-half_size, half_size)])
}

/// Boxes, each between its least and its greatest corner.
pub fn blocks(boxes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Mesh {
    // Bits 0, 1 and 2 of a corner's number choose the far side along X, Y and Z.
    const FACES: [[u8; 4]; 6] =
        [[0, 4, 6, 2], [5, 1, 3, 7], [0, 1, 5, 4], [6, 7, 3, 2], [1, 0, 2, 3], [4, 5, 7, 6]];
    let mut builder = Builder::default();
    for (min, max) in boxes {
        let corner = |i: u8| Vec3::select([i & 1 != 0, i & 2 != 0, i & 4 != 0].into(), max, min);
        FACES.into_iter().for_each(|face| builder.face(face.map(corner)));
    }
    builder.finish()
}

/// A sphere around the origin, with twice as many segments as `rings`.
pub fn sphere(radius: f32, rings: u32) -> Mesh {
    ball(UVec2::new(2 * rings, rings), |direction| (direction * radius, direction))
}

/// A closed surface of `2 × cells.x × (cells.y − 1)` triangles. `point` gives the position and
/// normal in each direction from the origin.
pub fn ball(cells: UVec2, point: impl Fn(Vec3) -> (Vec3, Vec3)) -> Mesh {
    let mut builder = Builder::default();
    builder.sheet(cells, |at| {
        // The sine is taken from the nearer pole, so that it is exactly 0 at both.
        let direction = heading(at.x) * (at.y.min(1.0 - at.y) * PI).sin() - Vec3::Y * (at.y * PI).cos();
        let (position, normal) = point(direction);
        (position, normal, upright(at))
    });
    builder.finish()
}

/// A smooth sheet. `position` maps the unit square, x right and y up as seen from the front.
pub fn surface(cells: UVec2, position: impl Fn(Vec2) -> Vec3) -> Mesh {
    let step = 0.25 / cells.as_vec2();
    let mut builder = Builder::default();
    builder.sheet(cells, |at| {
        let slope = |step: Vec2| position((at + step).min(Vec2::ONE)) - position((at - step).max(Vec2::ZERO));
        (position(at), slope(step * Vec2::X).cross(slope(step * Vec2::Y)), upright(at))
    });
    builder.finish()
}

/// A profile of `[radius, height]` points, running up the outside, turned about +Y.
pub fn lathe(profile: &[[f32; 2]], segments: u32) -> Mesh {
    lathe_part(profile, segments, 1.0)
}

/// As [`lathe`], through only a share of a turn, from +Z towards +X.
pub fn lathe_part(profile: &[[f32; 2]], segments: u32, turns: f32) -> Mesh {
    let normals: Vec<Vec2> = profile
        .windows(2)
        .map(|pair| (Vec2::from(pair[0]) - Vec2::from(pair[1])).perp().normalize())
        .collect();
    let mut builder = Builder::default();
    for (band, &own) in normals.iter().enumerate() {
        let neighbours = [band.checked_sub(1).map(|before| &normals[before]), normals.get(band + 1)];
        builder.sheet(UVec2::new(segments, 1), |at| {
            let end = at.y as usize;
            let normal = own + neighbours[end].filter(|n| n.dot(own) > SMOOTH_COSINE).unwrap_or(&own);
            let ([radius, height], outward) = (profile[band + end], heading(at.x * turns));
            let uv = Vec2::new(at.x, -height);
            (outward * radius + Vec3::Y * height, outward * normal.x + Vec3::Y * normal.y, uv)
        });
    }
    builder.finish()
}

/// A piece of wall in the XY plane that rises from y = 0, less a half-round opening about the
/// origin. Its ends and top are open, to butt against their neighbours.
pub fn arch(size: Vec3, radius: f32, segments: u32) -> Mesh {
    let (half_width, half_depth) = (size.x * 0.5, size.z * 0.5);
    let curve = |along: f32| Vec2::new(-(along * PI).cos(), (along.min(1.0 - along) * PI).sin());
    let underside: Vec<Vec2> = std::iter::once(Vec2::new(-half_width, 0.0))
        .chain((0..=segments).map(|i| curve(i as f32 / segments as f32) * radius))
        .chain([Vec2::new(half_width, 0.0)])
        .collect();
    let mut builder = Builder::default();
    for pair in underside.windows(2) {
        let [a, b] = [pair[0], pair[1]];
        let outline = [a, b, b.with_y(size.y), a.with_y(size.y)];
        builder.face(outline.map(|p| p.extend(half_depth)));
        builder.face([1, 0, 3, 2].map(|i| outline[i].extend(-half_depth)));
    }
    builder.sheet(UVec2::new(segments, 1), |at| {
        let (outward, z) = (curve(at.x), (at.y - 0.5) * size.z);
        ((outward * radius).extend(z), -outward.extend(0.0), Vec2::new(z, at.x * PI * radius))
    });
    builder.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
        mesh.triangles().iter().map(|triangle| triangle.map(|i| mesh.positions()[i as usize]))
    }

    /// Positive when the fronts face outward.
    fn volume(mesh: &Mesh) -> f32 {
        corners(mesh).map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
    }

    const CAN: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 2.0], [0.0, 2.0]];

    #[test]
    fn solids_enclose_their_volumes() {
        assert!((volume(&cuboid(Vec3::new(1.0, 2.0, 3.0))) - 48.0).abs() < 1e-4);
        assert!((volume(&sphere(2.0, 48)) / (32.0 / 3.0 * PI) - 1.0).abs() < 0.005);
        assert!((volume(&lathe(&CAN, 96)) / TAU - 1.0).abs() < 0.005);
    }

    #[test]
    fn normals_agree_with_the_winding() {
        let shapes = [
            quad([Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y]),
            cuboid(Vec3::ONE),
            sphere(1.0, 12),
            lathe(&CAN, 16),
            arch(Vec3::new(3.0, 2.0, 0.5), 1.0, 12),
            surface(UVec2::splat(8), |at| at.extend(at.length_squared())),
        ];
        for (shape, mesh) in shapes.iter().enumerate() {
            for (triangle, [a, b, c]) in mesh.triangles().iter().zip(corners(mesh)) {
                let front = (b - a).cross(c - a).normalize();
                assert!(
                    triangle.iter().all(|&i| mesh.normals()[i as usize].dot(front) > 0.9),
                    "shape {shape}"
                );
            }
        }
    }
}
