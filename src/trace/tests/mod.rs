//! The path tracer against closed forms and brute force, and then the renderer against it.

mod exact;
mod light;
mod materials;
mod rays;
mod renderer;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{Outlook, PathTracer, Shot};
use crate::{
    render::{Layer, Picture, RenderSettings},
    scene::{Camera, Material, Projection, Scene, builtin::shapes},
};

fn traced(scene: &Scene, camera: &Camera, size: UVec2, samples: u32, settings: &RenderSettings) -> Picture {
    Shot { camera, outlook: Outlook::Ahead, size, samples, seed: 0, settings }
        .expose(&PathTracer::new(scene), || ())
        .unwrap()
}

/// Σ |found − truth| / Σ truth. A black picture scores 1.
fn error(found: &[Vec3], truth: &[Vec3]) -> f32 {
    assert_eq!(found.len(), truth.len());
    let difference: Vec3 = found.iter().zip(truth).map(|(a, b)| (a - b).abs()).sum();
    difference.element_sum() / truth.iter().sum::<Vec3>().element_sum()
}

fn showing(layer: Layer) -> RenderSettings {
    RenderSettings { layer, ..RenderSettings::default() }
}

/// A layer's mean along one line of sight.
fn seen(scene: &Scene, eye: DVec3, target: DVec3, layer: Layer, samples: u32) -> Vec3 {
    let projection = Projection::Orthographic { height: 1.0 };
    let camera = Camera { projection, near: Some(0.0), ..Camera::look_at(eye, target, 1.0) };
    let settings = RenderSettings { antialiasing: false, ..showing(layer) };
    traced(scene, &camera, UVec2::ONE, samples, &settings).linear[0]
}

/// The origin, from just above it.
fn origin(scene: &Scene, layer: Layer, samples: u32) -> Vec3 {
    seen(scene, DVec3::new(0.0, 0.2, 0.1), DVec3::ZERO, layer, samples)
}

/// Adds a level square about the Y axis that faces up. Its texture's top is towards −Z.
fn add_square(scene: &mut Scene, half_side: f32, y: f32, material: Material) {
    let corners = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
    let mesh = shapes::quad(corners.map(|[x, z]| Vec3::new(x * half_side, y, z * half_side)));
    scene.add(mesh, material, DAffine3::IDENTITY);
}

const ALBEDO: Vec3 = Vec3::new(0.8, 0.5, 0.2);

/// A wide floor of [`ALBEDO`] at y = 0.
fn floor() -> Scene {
    let mut scene = Scene::default();
    add_square(&mut scene, 100.0, 0.0, Material::matte(ALBEDO));
    scene
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, share: f32) {
    assert!((found - expected).abs().cmple(expected * share).all(), "{found} is not {expected}");
}
