//! Cones and light across levels of detail.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{Rig, TRACER, add_floor, assert_near, grey, walk::assert_twins_agree};
use crate::{
    gi::{Cones, ViewRequest, Volume, VoxelSettings, Voxels},
    math::Random,
    scene::{
        Light, Material, Scene, Sky,
        builtin::{
            shapes,
            town::{Hour, town_of},
        },
    },
};

impl Rig {
    fn around(scene: Scene, resolution: u32, camera: DVec3) -> Self {
        let voxels = Voxels::build(&scene, &VoxelSettings { resolution, ..VoxelSettings::default() });
        let mut rig =
            Self { volume: Volume::new(&TRACER, voxels.unwrap()).unwrap(), scene, cones: Cones::default() };
        rig.fly_to(camera, 1);
        rig
    }

    fn fly_to(&mut self, camera: DVec3, frames: u32) {
        self.volume.set_views(&[ViewRequest::new(camera, UVec2::ONE)]);
        self.run(frames);
    }
}

/// A closed room 3 wide, with another 2000 away from it.
fn far_rooms(material: Material) -> Scene {
    let mut scene = Scene::default();
    for x in [0.0, 2000.0] {
        scene.add(
            shapes::cuboid(Vec3::splat(1.5)),
            material.clone(),
            DAffine3::from_translation(DVec3::X * x),
        );
    }
    scene
}

#[test]
fn cones_cross_pages_as_their_twins_on_the_cpu_do() {
    let scene = town_of(16, Hour::Day);
    let room = scene.cameras.iter().find(|camera| camera.name == "Room").unwrap().position;
    let (mut rig, mut random) = (Rig::around(scene, 64, room), Random::new(3));
    // In the middle of a move, pages are only partly filled.
    rig.fly_to(room + DVec3::new(9.0, 0.0, 5.0), 2);
    assert!(rig.volume.voxels().voxelizer.octree.pages.iter().count() > 10);
    let cone = |i: u32| {
        let from =
            room.as_vec3() + random.direction().abs() * Vec3::new(30.0, 6.0, 30.0) * random.unit().powi(3);
        (rig.to_grid(from), random.direction(), Cones::spread((i % 2 * 15) as f32))
    };
    assert_twins_agree(&rig, &Vec::from_iter((0..3000).map(cone)));
}

#[test]
fn a_furnace_is_right_after_a_jump_that_moves_the_origin() {
    let mut rig = Rig::around(far_rooms(Material { emission: Vec3::ONE, ..grey(0.5) }), 128, DVec3::ZERO);
    let before = rig.volume.grid_from_world();
    rig.fly_to(DVec3::X * 2000.0, 30);
    let after = rig.volume.grid_from_world();
    assert!(before.matrix3 == after.matrix3 && before.translation != after.translation);
    assert!(rig.volume.statistics().voxel_size < 0.15);
    assert_near(rig.diffuse(Vec3::X * 2000.0, Vec3::Y), 2.0, 0.03);
}

#[test]
fn a_small_sealed_room_in_a_large_world_stays_dark() {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::splat(1e4)), ..far_rooms(grey(0.8)) };
    scene.lights.add(Light::sun(Vec3::new(0.3, 1.0, 0.2), 1e5));
    let mut rig = Rig::around(scene, 128, DVec3::ZERO);
    rig.run(8);
    assert!(rig.diffuse(Vec3::ZERO, Vec3::X).max_element() < 1.0);
}

#[test]
fn thousands_of_lamps_light_the_leaves_and_are_shadowed() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    // As many again lie above a lid.
    add_floor(&mut scene, Vec3::Y * 1.5, 1.9, grey(0.0));
    let place = |i: u32| {
        DVec3::new(
            f64::from(i % 32) / 16.0 - 1.0,
            1.0 + 0.8 * f64::from(i / 1024),
            f64::from(i / 32 % 32) / 16.0 - 1.0,
        )
    };
    (0..2048).for_each(|i| _ = scene.lights.add(Light::point(place(i), 0.01)));
    let mut rig = Rig::new(scene, 64, None);
    rig.run(40);
    let lux: f64 = (0..1024).map(|i| 0.01 / place(i).length().powi(3)).sum();
    assert_near(rig.diffuse(Vec3::Y * 0.04, Vec3::NEG_Y), 0.5 * lux as f32 / PI, 0.08);
}
