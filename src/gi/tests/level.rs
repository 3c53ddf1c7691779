//! The work that a game's level costs in each frame, counted with no GPU.

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::grey;
use crate::{
    gi::{Cones, ViewRequest, VoxelSettings, Voxels, stages::Stages},
    math::Random,
    scene::{Light, Object, Scene, builtin::shapes},
};

/// A hall's side, and the props in each.
const HALL: f64 = 10.0;
const PROPS: usize = 60;
const FRAMES: u32 = 40;

/// Nine halls with a lamp each, under a sun. The props of the middle one come first.
fn level() -> Scene {
    let (mut scene, mut random) = (Scene::default(), Random::new(7));
    let halls = [4, 0, 1, 2, 3, 5, 6, 7, 8]
        .map(|hall| DVec3::new(f64::from(hall % 3 - 1), 0.0, f64::from(hall / 3 - 1)) * HALL);
    let meshes = [(); 12].map(|()| {
        let profile = [0.0, 0.3, 0.6, 0.9, 1.2].map(|height| [random.between(0.1, 0.35), height]);
        scene.meshes.add(shapes::lathe(&profile, 24))
    });
    let materials = [0.2, 0.5, 0.8].map(|albedo| scene.materials.add(grey(albedo)));
    for (number, hall) in halls.iter().flat_map(|&hall| [hall; PROPS]).enumerate() {
        let [x, z] = [(); 2].map(|()| f64::from(random.between(-0.45, 0.45)) * HALL);
        let place = DAffine3::from_translation(hall + DVec3::new(x, 0.0, z));
        scene.objects.add(Object::new(meshes[number % 12], materials[number % 3], place));
    }
    for hall in halls {
        let parts = [
            ([5.0, 0.1, 5.0], [0.0, -0.1, 0.0]),
            ([3.5, 2.0, 0.1], [0.0, 2.0, 5.0]),
            ([0.1, 2.0, 3.5], [5.0, 2.0, 0.0]),
        ];
        for (half_size, center) in parts {
            scene.add(
                shapes::cuboid(half_size.into()),
                grey(0.6),
                DAffine3::from_translation(hall + DVec3::from(center)),
            );
        }
        scene.lights.add(Light { range: Some(8.0), ..Light::point(hall.with_y(3.5), 30.0) });
    }
    scene.lights.add(Light::sun(Vec3::new(0.3, 1.0, 0.25), 20.0));
    scene
}

/// While a camera walks and this many props slide: the mean of a frame's new probes, of its blocks of surfels that are
/// lit again, of its probes that trace, and of its patches of shadow maps.
fn play(movers: usize) -> [u32; 4] {
    let (mut scene, settings) = (level(), VoxelSettings { resolution: 128, ..VoxelSettings::default() });
    let movers = Vec::from_iter(scene.objects.iter().map(|(id, _)| id).take(movers));
    let mut stages =
        Stages::new(Voxels::build(&scene, &settings).unwrap(), Default::default(), Default::default())
            .unwrap();
    let mut sums = [0; 4];
    for frame in 0..2 * FRAMES {
        movers.iter().for_each(|&id| scene.objects.get_mut(id).unwrap().transforms[0].translation.x += 0.01);
        let camera = DVec3::new(0.04 * f64::from(frame) - 3.0, 1.7, 3.0);
        stages.set_views(&[ViewRequest::new(camera, UVec2::new(640, 360))]);
        let work = stages.advance(&scene, &Cones::default()).unwrap().unwrap();
        let blocks = work.plan.injections.iter().map(|injection| injection.blocks.len()).sum();
        let counts =
            [work.plan.successions.len(), blocks, work.plan.bounce.job_count as usize, work.patches.len()];
        if frame >= FRAMES {
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count as u32);
        }
    }
    sums.map(|sum| sum.div_ceil(FRAMES))
}

#[test]
fn a_played_level_does_this_much_work_in_a_frame() {
    let found = [0, 1, 60, 540].map(play);
    let pinned =
        [[85, 17, 17_200, 1], [335, 2160, 17_200, 13], [1300, 5480, 50_200, 20], [1250, 6980, 50_400, 51]];
    let is_near = |(&found, &pinned): (&u32, &u32)| found.abs_diff(pinned) <= pinned / 8 + 1;
    assert!(found.as_flattened().iter().zip(pinned.as_flattened()).all(is_near), "{found:?}");
}
