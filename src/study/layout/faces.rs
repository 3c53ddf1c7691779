//! A scene's triangles in world space, as a plan needs them.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::scene::Scene;

/// A face is upright if its normal's Y is less than this.
const UPRIGHT: f64 = 0.3;

#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [DVec3; 3],
    /// Of unit length, out of its front.
    pub normal: DVec3,
    /// Whether light passes through it.
    pub is_clear: bool,
}

/// Where a face crosses a level. X and Z are its two axes.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The ends of the line.
    pub ends: [DVec2; 2],
    /// The X and Z of the face's normal.
    pub normal: DVec2,
    /// Whether it is glass.
    pub is_clear: bool,
}

/// All faces of each copy of a mesh whose bounds reach into these `heights`.
pub fn faces(scene: &Scene, heights: RangeInclusive<f64>) -> impl Iterator<Item = Face> {
    let (low, high) = heights.into_inner();
    scene.subject().flat_map(move |drawable| {
        let (mesh, is_clear) = (drawable.mesh, drawable.material.is_see_through());
        let places = drawable.object.transforms.iter().filter(move |place| {
            let bounds = mesh.bounds().transformed(place);
            bounds.max.y >= low && bounds.min.y <= high
        });
        places.flat_map(move |place| {
            let handedness = place.matrix3.determinant().signum();
            mesh.triangles().iter().filter_map(move |triangle| {
                let corners @ [a, b, c] =
                    triangle.map(|index| place.transform_point3(mesh.positions()[index as usize].as_dvec3()));
                Some(Face { corners, normal: (b - a).cross(c - a).try_normalize()? * handedness, is_clear })
            })
        })
    })
}

impl Face {
    pub fn is_upright(&self) -> bool {
        self.normal.y.abs() < UPRIGHT
    }

    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners;
        0.5 * (b - a).cross(c - a).length()
    }

    pub fn cut(&self, height: f64) -> Option<Cut> {
        let [a, b, c] = self.corners;
        let crossing =
            [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| (from.y > height) != (to.y > height));
        let mut points = crossing.map(|[from, to]| from.lerp(to, (height - from.y) / (to.y - from.y)).xz());
        Some(Cut {
            ends: [points.next()?, points.next()?],
            normal: self.normal.xz(),
            is_clear: self.is_clear,
        })
    }
}
