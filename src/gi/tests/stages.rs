//! What an update plans, with no GPU.

use std::time::Duration;

use glam::{DAffine3, DVec3, UVec2, Vec3};

use super::{add_floor, grey, settings};
use crate::{
    gi::{
        Cones, Quality, ViewRequest, VoxelSettings, Voxels,
        schedule::Sum,
        stages::{Stages, Work},
    },
    scene::{
        Id, Light, Object, Scene, Sky,
        builtin::{
            shapes,
            town::{Hour, town_of},
        },
    },
};

struct Run {
    scene: Scene,
    cones: Cones,
    stages: Stages,
}

impl Run {
    fn new(scene: Scene, settings: &VoxelSettings) -> Self {
        let stages =
            Stages::new(Voxels::build(&scene, settings).unwrap(), Default::default(), Default::default())
                .unwrap();
        Self { scene, cones: Cones::default(), stages }
    }

    fn frame(&mut self) -> Option<Work> {
        self.stages.advance(&self.scene, &self.cones).unwrap()
    }

    /// Counts the frames until there is nothing to do.
    fn settle(&mut self) -> usize {
        (0..5000).position(|_| self.frame().is_none()).unwrap()
    }

    /// Of the volume and its views.
    fn bytes(&self) -> u64 {
        self.stages.demand.bytes(self.stages.capacity) + self.stages.demand.view_bytes
    }

    fn look_from(&mut self, camera: DVec3) {
        self.stages.set_views(&[ViewRequest::new(camera, UVec2::new(640, 360))]);
    }
}

/// A settled yard under a sun, with a pebble in one corner.
fn yard() -> (Run, Id<Light>, Id<Object>) {
    let mut scene = Scene { sky: Sky::Uniform(Vec3::ONE), ..Scene::default() };
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    let sun = scene.lights.add(Light::sun(Vec3::Y, 10.0));
    let pebble =
        scene.add(shapes::sphere(0.02, 4), grey(0.5), DAffine3::from_translation(DVec3::new(1.7, 0.1, 1.7)));
    let mut run = Run::new(scene, &settings(256));
    run.settle();
    (run, sun, pebble)
}

fn lit_blocks(work: &Work) -> usize {
    work.plan.injections.iter().map(|injection| injection.blocks.len()).sum()
}

/// The age of the youngest probe that traces.
fn youngest(work: &Work) -> f32 {
    let ages =
        work.plan.bounce.runs.iter().map(|run| half::f16::from_bits((run.state >> 16) as u16).to_f32());
    ages.fold(f32::INFINITY, f32::min)
}

#[test]
fn a_moving_pebble_costs_only_its_surroundings() {
    let (mut run, _, pebble) = yard();
    let (all_blocks, all_probes) =
        (run.stages.octree().counts().surfels as usize / 64, run.stages.schedule.probe_count());
    run.scene.objects.get_mut(pebble).unwrap().transforms[0].translation.x -= 0.01;
    let work = run.frame().unwrap();
    assert!((1..all_blocks / 50).contains(&lit_blocks(&work)));
    assert!(
        work.patches.len() == 1
            && (work.patches[0].patch.max - work.patches[0].patch.min).max_element() < 100
    );
    assert!((1..all_probes as usize / 3).contains(&work.plan.bounce.jobs().len()));
    assert!(!work.plan.successions.is_empty());
}

#[test]
fn light_is_forgotten_by_the_amount_of_a_change() {
    let (mut run, ..) = yard();
    let ages = [1.01, 1.3, 0.05].map(|sky| {
        run.scene.sky = Sky::Uniform(Vec3::splat(sky));
        let work = run.frame().unwrap();
        assert!(work.patches.is_empty() && lit_blocks(&work) == 0, "the sky is no direct light");
        run.settle();
        youngest(&work)
    });
    assert!(ages[0] > 10.0 && (-6.0..0.0).contains(&ages[1]) && ages[2] < -15.0, "{ages:?}");
}

#[test]
fn other_cones_keep_the_light_of_the_octree() {
    let (mut run, ..) = yard();
    let revision = run.stages.revisions[1];
    run.cones.aperture = 5.0;
    let plan = run.frame().unwrap().plan;
    assert!(plan.injections.is_empty() && plan.bounce.jobs().is_empty() && plan.tiles.is_empty());
    assert!(run.stages.revisions[1] > revision && run.frame().is_none());
}

#[test]
fn light_travels_as_fast_at_any_frame_rate() {
    let seconds = [30, 60, 120].map(|rate| {
        let (mut run, sun, _) = yard();
        run.stages.pace.frame_time = Duration::from_secs(1) / rate;
        run.scene.lights.get_mut(sun).unwrap().intensity /= 20.0;
        (0..).position(|_| youngest(&run.frame().unwrap()) >= -1.0).unwrap() as f32 / rate as f32
    });
    assert!(seconds.iter().all(|&time| (0.13..0.2).contains(&time)), "{seconds:?}");
}

#[test]
fn a_drifting_sun_reaches_every_leaf_in_turns() {
    let (mut run, sun, _) = yard();
    run.scene.lights.get_mut(sun).unwrap().direction = Vec3::NEG_Y.rotate_z(0.004);
    let turns: Vec<_> = (0..5).map(|_| lit_blocks(&run.frame().unwrap())).collect();
    let all = run.stages.octree().counts().surfels as usize / 64;
    assert!(
        turns[..4].iter().all(|&blocks| blocks.abs_diff(all / 4) < all / 20) && turns[4] == 0,
        "{turns:?}"
    );
}

#[test]
fn a_sweeping_sun_draws_a_quarter_of_the_texels_until_it_rests() {
    let (mut run, sun, _) = yard();
    let texels =
        |work: Work| work.patches.iter().map(|p| (p.patch.max - p.patch.min).element_product()).sum::<u32>();
    let [first, second] = [0.01, 0.02].map(|angle| {
        run.scene.lights.get_mut(sun).unwrap().direction = Vec3::NEG_Y.rotate_z(angle);
        texels(run.frame().unwrap())
    });
    let at_rest: u32 = std::iter::from_fn(|| run.frame()).map(texels).sum();
    assert_eq!([first, 4 * second, at_rest], [2048 * 2048; 3]);
}

#[test]
fn many_probes_start_together_and_follow_a_drifting_sun_in_turns() {
    let settings = VoxelSettings { quality: Quality::Low, ..VoxelSettings::default() };
    let mut run = Run::new(town_of(64, Hour::Day), &settings);
    run.look_from(run.scene.cameras.iter().find(|camera| camera.name == "Street").unwrap().position);
    let first: Vec<_> = (0..8).map(|_| run.frame().unwrap().plan.bounce.jobs().len()).collect();
    let (sun, all) = (run.scene.lights.iter().next().unwrap().0, run.stages.schedule.probe_count() as usize);
    assert_eq!(first, [all; 8]);
    run.settle();
    let mut last_traced = vec![0; run.stages.octree().counts().probes as usize];
    for frame in 1..=40 {
        let direction = &mut run.scene.lights.get_mut(sun).unwrap().direction;
        *direction = direction.rotate_z(0.008);
        let jobs = run.frame().unwrap().plan.bounce.jobs();
        assert!(jobs.len() < all * 4 / 5, "{} of {all} in frame {frame}", jobs.len());
        jobs.iter().for_each(|job| last_traced[job[0] as usize] = frame);
    }
    assert_eq!(last_traced.iter().filter(|&&frame| frame > 36).count(), all);
}

#[test]
fn only_the_lights_that_move_are_lit_again() {
    let (mut run, ..) = yard();
    let lamps = [0, 1, 2, 3]
        .map(|i| run.scene.lights.add(Light::point(DVec3::new(f64::from(i) * 0.3, 1.0, 0.0), 1.0)));
    (0..40).for_each(|_| _ = run.frame());
    let sun = run.scene.lights.iter().next().unwrap().0;
    let works = [0.1, 0.2].map(|angle| {
        run.scene.lights.get_mut(lamps[0]).unwrap().position.z += 0.2;
        run.scene.lights.get_mut(sun).unwrap().direction = Vec3::NEG_Y.rotate_z(angle);
        run.frame().unwrap()
    });
    let sums = works
        .each_ref()
        .map(|work| Vec::from_iter(work.plan.injections.iter().map(|i| (i.sum, i.lights.len()))));
    assert_eq!(sums, [vec![(Sum::Resting, 3), (Sum::Whole, 2)], vec![(Sum::Whole, 2)]]);
}

#[test]
fn a_flight_stays_within_its_budget_and_seldom_draws_shadows() {
    let (scene, budget) = (town_of(64, Hour::Day), 130 << 20);
    let street = scene.cameras.iter().find(|camera| camera.name == "Street").unwrap().position;
    let mut run = Run::new(scene, &VoxelSettings { memory_budget: Some(budget), ..VoxelSettings::default() });
    let mut maps = 0;
    for frame in 0..120 {
        run.look_from(street + DVec3::new(0.1, 0.0, 0.02) * f64::from(frame));
        maps += run.frame().map_or(0, |work| work.patches.len());
        assert!(run.bytes() <= budget, "frame {frame}");
    }
    assert!(run.stages.voxels.statistics().is_reduced && (2..20).contains(&maps), "{maps}");
}

#[test]
fn an_octree_suits_a_scene_until_that_is_four_times_as_large_or_small() {
    let floor = |half: f32| {
        let mut scene = Scene::default();
        add_floor(&mut scene, Vec3::ZERO, half, grey(0.5));
        scene
    };
    let [voxels, empty] = [floor(1.0), Scene::default()]
        .map(|scene| Voxels::build(&scene, &VoxelSettings { resolution: 16, ..Default::default() }).unwrap());
    assert_eq!([0.2, 0.3, 3.9, 4.1].map(|half| voxels.suits(&floor(half))), [false, true, true, false]);
    assert!(voxels.suits(&Scene::default()) && !empty.suits(&floor(1.0)));
}

#[test]
fn building_around_a_camera_gives_what_refining_does() {
    let (scene, settings) = (town_of(4, Hour::Day), VoxelSettings { resolution: 64, ..Default::default() });
    let cameras = [scene.cameras.iter().find(|camera| camera.name == "Street").unwrap().position];
    let at_once =
        Voxels::build_around(&scene, &settings, None, &cameras, |_| std::ops::ControlFlow::Continue(()));
    let mut refined = Voxels::build(&scene, &settings).unwrap();
    let even = refined.statistics().voxels;
    refined.look_from(&cameras);
    refined.refine(None).unwrap();
    let [at_once, refined] = [at_once.unwrap(), refined].map(|voxels| voxels.statistics());
    assert!(refined.voxels > even);
    assert_eq!((at_once.voxels, at_once.voxel_size), (refined.voxels, refined.voxel_size));
}

#[test]
fn detail_gives_way_to_a_view_that_grows_until_there_is_none_to_give() {
    let (scene, budget) = (town_of(16, Hour::Day), 134 << 20);
    let street = scene.cameras.iter().find(|camera| camera.name == "Street").unwrap().position;
    let mut run = Run::new(scene, &VoxelSettings { memory_budget: Some(budget), ..VoxelSettings::default() });
    let voxels = [UVec2::new(64, 36), UVec2::new(960, 540)].map(|size| {
        run.stages.set_views(&[ViewRequest::new(street, size)]);
        run.settle();
        assert!(
            run.bytes() <= budget && run.stages.demand.view_bytes > 100 * u64::from(size.element_product())
        );
        run.stages.voxels.statistics().voxels
    });
    assert!(voxels[1] < voxels[0], "{voxels:?}");
    run.stages.set_views(&[ViewRequest::new(street, UVec2::new(1920, 1080))]);
    assert!(run.stages.advance(&run.scene, &run.cones).is_err());
    assert_eq!(run.stages.voxels.statistics().voxels, voxels[1]);
}

#[test]
fn the_nearest_of_many_lamps_get_maps_one_at_a_time() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    (0..16_384).for_each(|i| {
        _ = scene.lights.add(Light::point(DVec3::new(f64::from(i % 128), 1.0, f64::from(i / 128)), 1.0))
    });
    let mut run = Run::new(scene, &settings(16));
    for camera in [DVec3::ZERO, DVec3::new(90.0, 0.0, 60.0)] {
        run.look_from(camera);
        run.frame();
        assert!((0..60).all(|_| run.frame().is_none_or(|work| work.patches.len() <= 6)));
        let (grid, lights) = (run.stages.octree().grid(), &run.stages.lights);
        assert!(lights.records.len() == 8 && !lights.is_fading());
        assert!(
            lights.records.iter().all(|light| grid.to_world(light.position.into()).distance(camera) < 3.1)
        );
    }
}

/// Rows of pillars under 64 lamps, settled, and seen from beside the first lamp.
fn hall() -> (Run, Vec<Id<Light>>, Id<Object>) {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    let place = |number: u32| DVec3::new(f64::from(number % 8), 0.0, f64::from(number / 8)) * 0.4 - 1.4;
    let lamps =
        Vec::from_iter((0..64).map(|number| scene.lights.add(Light::point(place(number).with_y(1.0), 1.0))));
    let pillar = |number| DAffine3::from_translation(place(number).with_y(0.2) + 0.1);
    let pillars =
        (0..64).map(|number| scene.add(shapes::cuboid(Vec3::splat(0.05)), grey(0.5), pillar(number)));
    let last = pillars.last().unwrap();
    let mut run = Run::new(scene, &settings(32));
    run.look_from(place(0).with_y(0.9));
    run.settle();
    (run, lamps, last)
}

#[test]
fn lamps_that_all_move_take_turns_and_the_nearest_never_waits() {
    let (mut run, lamps, _) = hall();
    let lags = |run: &Run| {
        let shown = run.stages.atlas.slots.iter().map(|slot| slot.light.position.y);
        Vec::from_iter(
            shown
                .zip(&lamps)
                .map(|(y, &id)| ((run.scene.lights.get(id).unwrap().position.y - y) * 1e3).round()),
        )
    };
    for _ in 0..40 {
        lamps.iter().for_each(|&id| run.scene.lights.get_mut(id).unwrap().position.y += 1e-3);
        assert_eq!(run.frame().unwrap().patches.len(), 16 * 6);
        assert!(lags(&run)[0] == 0.0 && lags(&run).iter().all(|&frames| frames < 15.0), "{:?}", lags(&run));
    }
    assert!(lags(&run).iter().any(|&frames| frames > 0.0) && !run.stages.is_settled);
    run.frame();
    assert_eq!(lags(&run), [0.0; 64]);
}

#[test]
fn patches_take_turns_and_none_is_lost() {
    let drawn = |waits| {
        let (mut run, _, pillar) = hall();
        run.stages.pace.waits = waits;
        run.scene.objects.get_mut(pillar).unwrap().transforms[0].translation.x -= 0.1;
        Vec::from_iter((0..4).map(|_| run.frame().unwrap().patches.len()))
    };
    let [waiting, interactive] = [true, false].map(drawn);
    assert!(waiting[0] == 48 && waiting[1] >= 16 && waiting[2..] == [0, 0], "{waiting:?}");
    assert!(interactive.iter().all(|&count| count <= 48), "{interactive:?}");
    assert_eq!(waiting.iter().sum::<usize>(), interactive.iter().sum::<usize>());
}

#[test]
fn lamps_that_wait_are_let_go_when_there_come_to_be_too_many_for_maps() {
    let (mut run, lamps, _) = hall();
    lamps.iter().for_each(|&id| run.scene.lights.get_mut(id).unwrap().position.y += 1e-3);
    for number in 0..300 {
        run.scene.lights.add(Light::point(DVec3::new(f64::from(number), 1.0, 0.0), 1.0));
    }
    run.settle();
    assert!(run.stages.atlas.samples_lamps() && run.stages.is_settled);
}

#[test]
fn a_camera_that_brushes_past_a_surface_keeps_its_shadow_maps_and_its_origin_until_it_stops_there() {
    let mut scene = Scene::default();
    add_floor(&mut scene, Vec3::ZERO, 1.9, grey(0.5));
    scene.lights.add(Light::sun(Vec3::Y, 10.0));
    let mut run = Run::new(scene, &VoxelSettings { resolution: 32, ..VoxelSettings::default() });
    let mut state = |height: f64| {
        run.look_from(DVec3::new(0.0, height, 0.0));
        run.frame();
        (run.stages.atlas.cascades, run.stages.grid_from_world())
    };
    let first = state(1.0);
    assert!([0.9, 0.8, 1e-5, -0.8, 1e-5].into_iter().all(|height| state(height) == first));
    let stopped = state(1e-5);
    assert!(stopped.0 > first.0 && stopped.1 != first.1);
}
