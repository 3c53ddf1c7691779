//! A sunlit room that shows each kind of material.

use std::f32::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3};

use super::{add_named, shapes};
use crate::scene::{Camera, Extensions, Light, Material, Mesh, Scene, Sky};

const TABLE_HEIGHT: f64 = 0.75;
const BALL_RADIUS: f32 = 0.17;

/// A table of glass, coated, woven and brushed things, before a mirror and beside a curtained window.
pub fn studio() -> Scene {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::new(4000.0, 6000.0, 10_000.0)), ..Scene::default() };
    add_room(&mut scene);
    add_exhibits(&mut scene);
    let sun = Light::sun(Vec3::new(-1.0, 0.62, 0.2), 60_000.0);
    scene.lights.add(Light { name: "Sun".into(), color: Vec3::new(1.0, 0.94, 0.84), ..sun });
    let views = [
        ("Table", [0.75, 1.4, 2.1], [-0.15, 0.95, -0.2], 45.0),
        ("Room", [2.2, 1.6, 2.7], [-1.0, 1.1, -0.6], 62.0),
    ];
    scene.cameras.extend(views.map(|(name, eye, target, degrees)| Camera {
        name: name.into(),
        ..Camera::look_at(eye.into(), target.into(), f32::to_radians(degrees))
    }));
    scene
}

fn add(scene: &mut Scene, name: &str, mesh: Mesh, material: Material, place: DAffine3) {
    let material = scene.materials.add(Material { name: name.into(), ..material });
    add_named(scene, name, mesh, material, [place]);
}

fn surface(color: [f32; 3], roughness: f32, extensions: Extensions) -> Material {
    Material { base_color: Vec3::from(color).extend(1.0), roughness, extensions, ..Material::default() }
}

fn blocks<const N: usize>(corners: [[[f32; 3]; 2]; N]) -> Mesh {
    shapes::blocks(corners.map(|[least, greatest]| (least.into(), greatest.into())))
}

fn add_room(scene: &mut Scene) {
    let (none, here) = (Extensions::default(), DAffine3::IDENTITY);
    let walls = blocks([
        [[-2.7, 0.0, -1.5], [2.7, 2.8, -1.3]],
        [[-2.7, 0.0, 3.0], [2.7, 2.8, 3.2]],
        [[2.5, 0.0, -1.3], [2.7, 2.8, 3.0]],
        [[-2.7, 2.8, -1.5], [2.7, 3.0, 3.2]],
        // Around the window, and its bar.
        [[-2.7, 0.0, -1.3], [-2.5, 0.9, 3.0]],
        [[-2.7, 2.6, -1.3], [-2.5, 2.8, 3.0]],
        [[-2.7, 0.9, -1.3], [-2.5, 2.6, -0.9]],
        [[-2.7, 0.9, 1.7], [-2.5, 2.6, 3.0]],
        [[-2.63, 0.9, 0.62], [-2.57, 2.6, 0.68]],
    ]);
    add(scene, "Walls", walls, surface([0.75, 0.73, 0.69], 1.0, none), here);
    let varnish = Extensions { clearcoat: 1.0, clearcoat_roughness: 0.12, ..none };
    let floor = blocks([[[-2.7, -0.2, -1.5], [2.7, 0.0, 3.2]]]);
    add(scene, "Varnished floor", floor, surface([0.3, 0.16, 0.08], 0.7, varnish), here);
    let table = blocks([
        [[-1.3, 0.7, -0.6], [1.3, TABLE_HEIGHT as f32, 0.6]],
        [[-1.1, 0.0, -0.45], [-1.02, 0.7, 0.45]],
        [[1.02, 0.0, -0.45], [1.1, 0.7, 0.45]],
    ]);
    add(scene, "Table", table, surface([0.45, 0.45, 0.45], 0.8, none), here);
    let mirror =
        shapes::quad([[-1.9, 0.6], [0.1, 0.6], [0.1, 2.0], [-1.9, 2.0]].map(|[x, y]| Vec3::new(x, y, -1.28)));
    add(scene, "Mirror", mirror, Material { metallic: 1.0, ..surface([0.92; 3], 0.0, none) }, here);
    let curtain = shapes::surface(UVec2::new(48, 1), |at| {
        Vec3::new(-2.38 + 0.05 * (6.0 * TAU * at.x).sin(), 0.3 + 2.4 * at.y, -0.2 - at.x)
    });
    let color = Vec3::new(0.85, 0.45, 0.2);
    let weave = Extensions { diffuse_transmission: 0.5, diffuse_transmission_color: color, ..none };
    add(scene, "Curtain", curtain, surface(color.into(), 1.0, weave), here);
}

fn add_exhibits(scene: &mut Scene) {
    let none = Extensions::default();
    let on_table = |x, z, half_height: f32| DVec3::new(x, TABLE_HEIGHT + f64::from(half_height), z);
    let glass = |roughness, thickness, absorption| Material {
        transmission: 1.0,
        ..surface([1.0; 3], roughness, Extensions { thickness, absorption, ..none })
    };
    let metal =
        |color, roughness, extensions| Material { metallic: 1.0, ..surface(color, roughness, extensions) };
    let velvet = Extensions { sheen_color: Vec3::new(0.5, 0.6, 1.0), sheen_roughness: 0.45, ..none };
    let balls = [
        ("Car paint", -0.9, -0.25, metal([0.55, 0.02, 0.02], 0.5, Extensions { clearcoat: 1.0, ..none })),
        ("Velvet", -0.35, -0.3, Material { specular: 0.2, ..surface([0.02, 0.04, 0.25], 1.0, velvet) }),
        ("Brushed steel", 0.2, -0.3, metal([0.7; 3], 0.2, Extensions { anisotropy: 0.7, ..none })),
        (
            "Tempered steel",
            0.75,
            -0.25,
            metal([0.3; 3], 0.15, Extensions { iridescence: 1.0, film_ior: 2.0, ..none }),
        ),
        ("Crystal ball", 0.05, 0.3, glass(0.0, 2.0 * BALL_RADIUS, Vec3::ZERO)),
    ];
    for (name, x, z, material) in balls {
        let place = DAffine3::from_translation(on_table(x, z, BALL_RADIUS));
        add(scene, name, shapes::sphere(BALL_RADIUS, 24), material, place);
    }
    let turned = |angle, center| DAffine3::from_rotation_translation(DQuat::from_rotation_y(angle), center);
    let green = glass(0.0, 0.2, Vec3::new(7.0, 1.0, 4.0));
    add(
        scene,
        "Green glass",
        shapes::cuboid(Vec3::splat(0.1)),
        green,
        turned(0.9, on_table(-0.55, 0.3, 0.102)),
    );
    let pane = shapes::quad(
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| Vec3::new(x, y, 0.0) * 0.16),
    );
    add(scene, "Frosted glass", pane, glass(0.3, 0.0, Vec3::ZERO), turned(0.1, on_table(0.62, 0.25, 0.16)));
}
