//! A scene's triangles, clipped and projected into polygons.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, IVec2, Vec3};
use rayon::prelude::*;

use super::{
    grid::{Grid, STEPS},
    polygon::{Outline, Polygon, PolygonId},
};
use crate::scene::{AlphaMode, Camera, Drawable, Projection, Scene};
use crate::voxelize::{self, Coverage};

/// How far from the picture's centre a corner may lie, in steps. It is beyond the largest picture,
/// and small enough for the products of an inside test to fit 64 bits.
const GUARD_BAND: f64 = (1 << 29) as f64;

/// The fewest triangles or vertices worth a task of their own.
const BATCH: usize = 4096;

/// One copy of an object.
pub struct Instance<'a> {
    pub drawable: Drawable<'a>,
    /// From the mesh's space to the camera's.
    pub to_view: DAffine3,
    pub normals_to_view: DMat3,
    /// Whether the transform turns the fronts' winding clockwise.
    pub mirrored: bool,
}

/// The map between the camera's space and the screen, in steps.
pub struct Lens {
    perspective: bool,
    near: f64,
    far: f64,
    /// The picture's centre.
    center: DVec2,
    /// Steps to a unit of the camera's x and y, at depth 1 in perspective.
    scale: DVec2,
}

/// A scene as one camera sees it.
pub struct View<'a> {
    pub scene: &'a Scene,
    pub grid: Grid,
    pub lens: Lens,
    /// From the camera's space to the world's.
    pub rotation: DQuat,
    pub instances: Vec<Instance<'a>>,
    /// In the order of the scene's objects, their copies and their triangles.
    pub polygons: Vec<Polygon>,
}

impl<'a> View<'a> {
    pub fn new(scene: &'a Scene, camera: &Camera, grid: Grid) -> Self {
        let rotation = camera.rotation.as_dquat().normalize();
        let world_to_view = DAffine3::from_rotation_translation(rotation, camera.position).inverse();
        let instances: Vec<_> = scene
            .drawables()
            .flat_map(|drawable| {
                drawable
                    .object
                    .transforms
                    .iter()
                    .map(move |transform| Instance::new(drawable, world_to_view * *transform))
            })
            .collect();
        let lens = Lens::new(camera, camera.near_plane(voxelize::focus(scene, Coverage::Auto)).into(), grid);
        let polygons = instances
            .par_iter()
            .enumerate()
            .flat_map(|(index, instance)| instance.project(index as u32, &lens))
            .collect();
        Self { scene, grid, lens, rotation, instances, polygons }
    }

    pub fn polygon(&self, id: PolygonId) -> &Polygon {
        &self.polygons[id.0 as usize]
    }
}

impl<'a> Instance<'a> {
    fn new(drawable: Drawable<'a>, to_view: DAffine3) -> Self {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = to_view.matrix3;
        let determinant = to_view.matrix3.determinant();
        // The cofactors are the inverse transpose up to a factor, and exist for a flattened copy too.
        let normals_to_view = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrored = determinant < 0.0;
        Self {
            drawable,
            to_view,
            normals_to_view: if mirrored { -normals_to_view } else { normals_to_view },
            mirrored,
        }
    }

    pub fn to_view(&self, position: Vec3) -> DVec3 {
        self.to_view.transform_point3(position.as_dvec3())
    }

    fn project(&self, index: u32, lens: &Lens) -> Vec<Polygon> {
        let Drawable { mesh, material, .. } = self.drawable;
        let masked = match material.alpha_mode {
            AlphaMode::Mask(cutoff) => {
                material.base_color_texture.is_some()
                    || !mesh.colors().is_empty()
                    || material.base_color.w < cutoff
            }
            _ => false,
        };
        let positions: Vec<DVec3> =
            mesh.positions().par_iter().with_min_len(BATCH).map(|&p| self.to_view(p)).collect();
        let triangles = mesh.triangles().par_iter().enumerate().with_min_len(BATCH);
        let polygons = triangles.filter_map(|(triangle, corners)| {
            let [a, b, c] = corners.map(|i| positions[i as usize]);
            let normal = (b - a).cross(c - a);
            let clockwise = if lens.perspective { normal.dot(a) > 0.0 } else { normal.z < 0.0 };
            let from_behind = clockwise != self.mirrored;
            if from_behind && !material.double_sided {
                return None;
            }
            let (outline, [farthest, nearest]) =
                lens.outline(if clockwise { [a, b, c] } else { [a, c, b] })?;
            let plane = Some(lens.plane(normal, a)).filter(|plane| plane.is_finite())?;
            Some(Polygon {
                outline,
                plane,
                farthest,
                nearest,
                masked,
                from_behind,
                instance: index,
                triangle: triangle as u32,
            })
        });
        polygons.collect()
    }
}

impl Lens {
    fn new(camera: &Camera, near: f64, grid: Grid) -> Self {
        let center = grid.picture().in_steps()[1].as_dvec2() * 0.5;
        let (perspective, half_height) = match camera.projection {
            Projection::Perspective { fov } => (true, (f64::from(fov) * 0.5).tan()),
            Projection::Orthographic { height } => (false, f64::from(height) * 0.5),
        };
        let far = camera.far.map_or(f64::INFINITY, f64::from);
        Self { perspective, near, far, center, scale: DVec2::new(1.0, -1.0) * center.y / half_height }
    }

    /// The distance along the view axis at which things have this nearness.
    pub fn depth(&self, nearness: f64) -> f64 {
        if self.perspective { nearness.recip() } else { -nearness }
    }

    /// The point of the camera's space that has this nearness at a point of the screen.
    pub fn unproject(&self, point: DVec2, nearness: f64) -> DVec3 {
        let depth = self.depth(nearness);
        ((point - self.center) / self.scale * self.divisor(depth)).extend(-depth)
    }

    fn divisor(&self, depth: f64) -> f64 {
        if self.perspective { depth } else { 1.0 }
    }

    /// The coefficients of nearness over the screen, for the plane through `point`.
    fn plane(&self, normal: DVec3, point: DVec3) -> DVec3 {
        let offset = normal.dot(point);
        let (slope, at_center) = match self.perspective {
            true => (normal.truncate() / offset, -normal.z / offset),
            false => (-normal.truncate() / normal.z, offset / normal.z),
        };
        let slope = slope / self.scale;
        slope.extend(at_center - slope.dot(self.center))
    }

    /// How far inside each clipping plane a point is: the near plane, the guard band's four, the far one.
    fn margins(&self, point: DVec3) -> [f64; 6] {
        let (screen, limit) = (point.truncate() * self.scale, GUARD_BAND * self.divisor(-point.z));
        [
            -point.z - self.near,
            limit - screen.x,
            limit + screen.x,
            limit - screen.y,
            limit + screen.y,
            self.far + point.z,
        ]
    }

    fn to_screen(&self, point: DVec3) -> IVec2 {
        let offset = point.truncate() * self.scale / self.divisor((-point.z).max(self.near));
        (self.center + offset.max(DVec2::splat(-GUARD_BAND)).min(DVec2::splat(GUARD_BAND))).round().as_ivec2()
    }

    /// A clockwise triangle's outline and range of nearness, unless no sample can lie in it.
    fn outline(&self, triangle: [DVec3; 3]) -> Option<(Outline, [f64; 2])> {
        let margins = triangle.map(|corner| self.margins(corner));
        if margins.as_flattened().iter().all(|&margin| margin >= 0.0) {
            return self.finish(&triangle, &triangle.map(|corner| self.to_screen(corner)));
        }
        if (0..6).any(|plane| margins.iter().all(|margin| margin[plane] < 0.0)) {
            return None;
        }
        let clipped =
            (0..6).fold(triangle.to_vec(), |corners, plane| clip(&corners, |p| self.margins(p)[plane]));
        self.finish(&clipped, &clipped.iter().map(|&corner| self.to_screen(corner)).collect::<Vec<_>>())
    }

    fn finish(&self, corners: &[DVec3], on_screen: &[IVec2]) -> Option<(Outline, [f64; 2])> {
        let outline = Outline::new(on_screen)?;
        let first_center = (outline.min.max(IVec2::ZERO) + (STEPS / 2 - 1)) / STEPS * STEPS + STEPS / 2;
        if first_center.cmpgt(outline.max.min((self.center * 2.0).as_ivec2())).any() {
            return None;
        }
        let depths = corners.iter().map(|corner| (-corner.z).max(self.near));
        let (far, near) =
            depths.fold((0.0, f64::INFINITY), |(far, near), depth| (depth.max(far), depth.min(near)));
        // Turning nearness into depth is its own inverse.
        Some((outline, [far, near].map(|depth| self.depth(depth))))
    }
}

/// The part of a convex polygon where `margin` is not negative (Sutherland and Hodgman, 1974).
fn clip(corners: &[DVec3], margin: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    // Always from the inside out, so that both polygons along an edge cut it at the very same point.
    let crossing = |inside: DVec3, outside: DVec3| {
        inside + (outside - inside) * (margin(inside) / (margin(inside) - margin(outside)))
    };
    let mut kept = Vec::with_capacity(corners.len() + 1);
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        match (margin(from) >= 0.0, margin(to) >= 0.0) {
            (true, true) => kept.push(from),
            (true, false) => kept.extend([from, crossing(from, to)]),
            (false, true) => kept.push(crossing(to, from)),
            (false, false) => {}
        }
    }
    kept
}
