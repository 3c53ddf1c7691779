//! Finds the windows that a year's paths are aimed at. Aiming only lowers the noise, so a poor choice adds no bias.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::scene::{Bounds, Scene};

pub const MOST_WINDOWS: usize = 8;
/// The glazing that matters to some sensors lies within this many metres of them.
const REACH: DVec3 = DVec3::new(12.0, 2.0, 12.0);
/// Triangles are of one wall if their normals agree to this cosine, and their planes to this many metres.
const SAME_WALL: [f64; 2] = [0.98, 0.3];
/// Glass that is all curves, such as a chandelier's, is no longer sorted into walls once it has given this many.
const MOST_WALLS: usize = 64;
/// No more triangles than this are kept of glass, and as many of what is only blended, which may be a whole forest.
const MOST_TRIANGLES: usize = 1 << 16;

/// `shaders/gi/year_tallies.wgsl` explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Window {
    corner: Vec3,
    chance: f32,
    first_edge: Vec3,
    density: f32,
    second_edge: Vec3,
    padding: f32,
}

/// A scene's largest see-through triangles in world space, from the largest.
pub struct Glazing(Vec<[DVec3; 3]>);

/// The glazing in one plane.
struct Wall {
    /// A horizontal axis in the plane, one that rises in it, and the normal.
    axes: glam::DMat3,
    /// Along those axes.
    bounds: Bounds,
    glazed_area: f64,
}

fn across([a, b, c]: &[DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The largest so many of the `triangles` that have an area, from the largest. It never holds more than twice as many.
fn largest(triangles: impl IntoIterator<Item = [DVec3; 3]>, most: usize) -> Vec<[DVec3; 3]> {
    let size = |corners: &[DVec3; 3]| across(corners).length_squared();
    let cull = |kept: &mut Vec<[DVec3; 3]>| {
        kept.sort_by(|a, b| size(b).total_cmp(&size(a)));
        kept.truncate(most);
    };
    let (mut kept, mut least) = (Vec::new(), 0.0);
    for corners in triangles {
        if size(&corners) > least {
            kept.push(corners);
        }
        if kept.len() == 2 * most {
            cull(&mut kept);
            least = size(&kept[most - 1]);
        }
    }
    cull(&mut kept);
    kept
}

impl Glazing {
    pub fn of(scene: &Scene) -> Self {
        // The two kinds are chosen apart, so that large leaves do not crowd out small panes.
        let kinds = [true, false].map(|is_glass| {
            let drawables = scene.drawables().filter(|drawable| {
                drawable.material.is_see_through() && (drawable.material.transmission > 0.0) == is_glass
            });
            let triangles = drawables.flat_map(|drawable| {
                let mesh = drawable.mesh;
                drawable.object.transforms.iter().flat_map(move |place| {
                    let corner =
                        move |index: u32| place.transform_point3(mesh.positions()[index as usize].as_dvec3());
                    mesh.triangles().iter().map(move |triangle| triangle.map(corner))
                })
            });
            largest(triangles, MOST_TRIANGLES)
        });
        Self(largest(kinds.into_iter().flatten(), 2 * MOST_TRIANGLES))
    }

    /// The windows with the most glass near some `sensors`, measured from `origin`. Skylights are looked for higher
    /// up than other windows.
    pub fn windows_near(&self, sensors: Bounds, origin: DVec3) -> Vec<Window> {
        let mut walls: Vec<Wall> = Vec::new();
        for corners in &self.0 {
            let Some(normal) = across(corners).try_normalize() else { continue };
            let reach = Bounds {
                min: sensors.min - REACH,
                max: sensors.max + REACH + DVec3::Y * REACH.x * normal.y.abs(),
            };
            if !Bounds::around(*corners).touches(reach) {
                continue;
            }
            let is_own = |wall: &Wall| {
                let gap = wall.axes.z_axis.dot(corners[0] - origin) - wall.bounds.center().z;
                wall.axes.z_axis.dot(normal).abs() > SAME_WALL[0] && gap.abs() < SAME_WALL[1]
            };
            let place = walls.iter().position(is_own).unwrap_or(walls.len());
            if place == walls.len() && place < MOST_WALLS {
                let level = DVec3::Y.cross(normal).normalize_or(DVec3::X);
                let axes = glam::DMat3::from_cols(level, normal.cross(level), normal);
                walls.push(Wall { axes, bounds: Bounds::EMPTY, glazed_area: 0.0 });
            }
            if let Some(wall) = walls.get_mut(place) {
                wall.bounds = wall
                    .bounds
                    .union(Bounds::around(corners.map(|corner| wall.axes.transpose() * (corner - origin))));
                wall.glazed_area += 0.5 * across(corners).length();
            }
        }
        walls.retain(|wall| wall.bounds.size().truncate().min_element() > 1e-3);
        walls.sort_by(|a, b| b.glazed_area.total_cmp(&a.glazed_area));
        walls.truncate(MOST_WINDOWS);
        let whole: f64 = walls.iter().map(|wall| wall.glazed_area).sum();
        let window = |Wall { axes, bounds, glazed_area }: &Wall| Window {
            corner: (*axes * bounds.min.with_z(bounds.center().z)).as_vec3(),
            chance: (glazed_area / whole) as f32,
            first_edge: (axes.x_axis * bounds.size().x).as_vec3(),
            density: (glazed_area / whole / bounds.size().truncate().element_product()) as f32,
            second_edge: (axes.y_axis * bounds.size().y).as_vec3(),
            padding: 0.0,
        };
        walls.iter().map(window).collect()
    }
}

#[test]
fn the_largest_triangles_are_kept_in_whatever_order_they_come() {
    let triangle = |side: u32| [DVec3::ZERO, DVec3::X * f64::from(side), DVec3::Y];
    for step in [1, 37, 100] {
        let triangles = (0..101).map(|place| triangle(place * step % 101));
        assert_eq!(largest(triangles, 3), [100, 99, 98].map(triangle));
    }
    assert_eq!(largest([1, 0, 2].map(triangle), 3), [2, 1].map(triangle));
}
