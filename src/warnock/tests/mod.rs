mod layers;
mod rays;
mod regions;
mod rules;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::*;
use crate::scene::{Id, Material, Mesh, Object, Projection};

/// The side of the test picture, in pixels and in scene units.
const SIDE: u32 = 16;

/// Looks along −Z at the square from (0, 0) to (SIDE, SIDE), so that depth is −z.
fn flat_camera() -> Camera {
    let eye = DVec3::new(0.5, 0.5, 0.0) * f64::from(SIDE);
    Camera {
        projection: Projection::Orthographic { height: SIDE as f32 },
        ..Camera::look_at(eye, eye - DVec3::Z, 1.0)
    }
}

fn flat_view(scene: &Scene, samples: u32) -> Subdivision<'_> {
    Subdivision::new(scene, &flat_camera(), UVec2::splat(SIDE), samples).unwrap()
}

/// Adds a convex polygon whose corners are x, y and depth.
fn add_polygon(scene: &mut Scene, corners: &[[f32; 3]], material: Material) -> Id<Object> {
    let positions = corners.iter().map(|&[x, y, depth]| Vec3::new(x, y, -depth)).collect();
    let triangles = (2..corners.len() as u32).map(|i| [0, i - 1, i]).collect();
    scene.add(Mesh::new(positions, triangles).unwrap(), material, DAffine3::IDENTITY)
}

fn scene_of(polygons: &[&[[f32; 3]]]) -> Scene {
    let mut scene = Scene::default();
    polygons.iter().for_each(|corners| _ = add_polygon(&mut scene, corners, Material::default()));
    scene
}

/// One triangle that surrounds the whole picture.
fn wall(depth: f32) -> [[f32; 3]; 3] {
    [[-5.0, -5.0, depth], [60.0, -5.0, depth], [-5.0, 60.0, depth]]
}

fn rectangle([left, bottom]: [f32; 2], [right, top]: [f32; 2], depth: f32) -> [[f32; 3]; 4] {
    [[left, bottom, depth], [right, bottom, depth], [right, top, depth], [left, top, depth]]
}

fn shares(subdivision: &Subdivision) -> Vec<f64> {
    subdivision.coverage().into_iter().map(|(_, share)| share).collect()
}

#[test]
fn nothing_past_the_far_plane_is_seen() {
    // Depth is 6 + x, so the plane crosses the middle of the picture.
    let scene = scene_of(&[&[[-5.0, -5.0, 1.0], [60.0, -5.0, 66.0], [-5.0, 60.0, 1.0]]]);
    let camera = Camera { far: Some(14.0), ..flat_camera() };
    let depths = Subdivision::new(&scene, &camera, UVec2::splat(SIDE), 1).unwrap().image(Layer::Depth);
    assert_eq!(depths.iter().filter(|depth| depth.x > 0.0).count() as u32, SIDE * SIDE / 2);
}
