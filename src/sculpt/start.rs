//! The shapes that a sculpture starts from.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{UVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{
    canvas::Canvas,
    error::{LENGTHS, SculptError, check_counts, check_range},
};

/// The side of the first quads, as a share of `detail`; their diagonals are just within it.
const QUAD_SIDE: f32 = 0.68;

/// The canvas before the first stroke, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Start {
    /// A ball.
    Sphere {
        /// From the centre to the surface.
        radius: f32,
    },
    /// A block.
    Box {
        /// The length of each side.
        size: Vec3,
    },
    /// A ring around the Y axis.
    Torus {
        /// From the centre to the middle of the tube.
        radius: f32,
        /// The tube's radius.
        tube: f32,
    },
}

/// Vertices, and the quads between them, counter-clockwise from outside.
pub type Quads = (Vec<Vec3>, Vec<[u32; 4]>);

impl Start {
    pub(super) fn area(self) -> f32 {
        match self {
            Self::Sphere { radius } => 4.0 * PI * radius * radius,
            Self::Box { size } => 2.0 * (size.x * size.y + size.y * size.z + size.z * size.x),
            Self::Torus { radius, tube } => TAU * TAU * radius * tube,
        }
    }

    /// Refuses a shape that is malformed, or that `detail` is too coarse or too fine for.
    pub(super) fn check(self, detail: f32) -> Result<(), SculptError> {
        let (thinnest, quad_area) = match self {
            Self::Sphere { radius } => {
                check_range("radius", radius, LENGTHS)?;
                (2.0 * radius, 6.0 * (FRAC_PI_2 * radius).powi(2))
            }
            Self::Box { size } => {
                size.to_array().into_iter().try_for_each(|side| check_range("size", side, LENGTHS))?;
                (size.min_element(), self.area())
            }
            Self::Torus { radius, tube } => {
                check_range("radius", radius, LENGTHS)?;
                check_range("tube", tube, *LENGTHS.start()..=0.95 * radius)?;
                (2.0 * tube.min(radius - tube), TAU * TAU * (radius + tube) * tube)
            }
        };
        let faces = 2.0 * quad_area / (QUAD_SIDE * detail).powi(2);
        check_counts(faces as usize, 0)?;
        if detail > thinnest / 1.25 { Err(SculptError::TooCoarse(thinnest / 1.25)) } else { Ok(()) }
    }

    pub(super) fn canvas(self, detail: f32) -> Canvas {
        let count = |length: f32| (length / (QUAD_SIDE * detail)).ceil() as u32;
        let (points, quads) = match self {
            Self::Sphere { radius } => {
                // An even count puts a vertex on each axis.
                let (points, quads) = cube(UVec3::splat(count(FRAC_PI_2 * radius).next_multiple_of(2)));
                let round = |p: Vec3| p.map(|x| (x * FRAC_PI_4).tan()).normalize() * radius;
                (points.into_iter().map(round).collect(), quads)
            }
            Self::Box { size } => {
                let (points, quads) = cube(UVec3::from(size.to_array().map(count)));
                (points.into_iter().map(|p| p * size / 2.0).collect(), quads)
            }
            Self::Torus { radius, tube } => {
                torus(radius, tube, count(TAU * (radius + tube)), count(TAU * tube))
            }
        };
        let mut canvas = Canvas::new(detail);
        points.iter().for_each(|&point| _ = canvas.add_vertex(point, Vec3::ZERO));
        triangulate(&points, &quads).into_iter().for_each(|corners| canvas.add_face(corners));
        canvas.remesh();
        canvas
    }
}

/// Cuts each quad along its shorter diagonal.
pub fn triangulate(points: &[Vec3], quads: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let length = |a: u32, b: u32| points[a as usize].distance(points[b as usize]);
    let halves = |&[a, b, c, d]: &[u32; 4]| {
        if length(a, c) <= length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
    };
    quads.iter().flat_map(halves).collect()
}

/// The surface of the cube from −1 to 1, with `cells` quads along each axis.
pub fn cube(cells: UVec3) -> Quads {
    let (mut points, mut quads) = (Vec::new(), Vec::new());
    let mut numbers = FxHashMap::default();
    for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let (u, v) = if is_far { (next, last) } else { (last, next) };
        for (i, j) in (0..cells[u]).flat_map(|i| (0..cells[v]).map(move |j| (i, j))) {
            quads.push([(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(|(i, j)| {
                let mut node = if is_far { cells } else { UVec3::ZERO };
                (node[u], node[v]) = (i, j);
                *numbers.entry(node).or_insert_with(|| {
                    points.push(node.as_vec3() / cells.as_vec3() * 2.0 - 1.0);
                    points.len() as u32 - 1
                })
            }));
        }
    }
    (points, quads)
}

fn torus(radius: f32, tube: f32, around: u32, across: u32) -> Quads {
    let nodes = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let point = |(i, j): (u32, u32)| {
        let (sin, cos) = (TAU * i as f32 / around as f32).sin_cos();
        let (up, out) = (TAU * j as f32 / across as f32).sin_cos();
        Vec3::new(cos, 0.0, sin) * (radius + tube * out) + Vec3::Y * tube * up
    };
    let number = |i: u32, j: u32| i % around * across + j % across;
    let quad = |(i, j)| [number(i, j), number(i, j + 1), number(i + 1, j + 1), number(i + 1, j)];
    (nodes().map(point).collect(), nodes().map(quad).collect())
}
