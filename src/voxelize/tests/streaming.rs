//! Levels of detail that follow cameras.

use super::*;
use crate::scene::builtin::town::{Hour, town_of};

/// A closed, turned gallery 200 long and 3 wide, and a point of its axis.
fn gallery() -> (Scene, impl Fn(f64) -> DVec3) {
    let (mut scene, place) = (Scene::default(), DAffine3::from_quat(DQuat::from_rotation_y(0.3)));
    scene.add(shapes::cuboid(Vec3::new(100.0, 1.5, 1.5)), gray(), place);
    (scene, move |along| place.transform_point3(DVec3::new(along, -0.3, 0.2)))
}

/// The side of the leaves under a point of the world, in scene units.
fn leaf_under(octree: &Octree, point: DVec3) -> f64 {
    let (_, cell) = octree.trace(octree.lattice.to_lattice(point), Vec3A::NEG_Y, 0.0).unwrap();
    leaf_size(cell.page.lod) * octree.lattice.voxel
}

fn refined(scene: &Scene, resolution: u32, cameras: &[DVec3]) -> Voxelizer {
    let mut voxelizer = build(scene, levels(resolution), Coverage::Auto);
    voxelizer.look_from(cameras);
    let Ok(_) = voxelizer.refine(unwatched);
    voxelizer
}

/// Streams until nothing is left to do, and counts the frames.
fn settle(stream: &mut Stream, voxelizer: &mut Voxelizer, allowance: &Allowance) -> usize {
    (1..).find(|_| stream.advance(voxelizer, allowance).is_empty() && stream.is_idle(voxelizer)).unwrap()
}

#[test]
fn leaves_grow_with_distance_and_halve_with_twice_the_resolution() {
    let (scene, axis) = gallery();
    for resolution in [128, 256] {
        let octree = refined(&scene, resolution, &[axis(-90.0)]).octree;
        for distance in [12.0, 25.0, 40.0] {
            let leaves = distance / leaf_under(&octree, axis(distance - 90.0)) / f64::from(resolution);
            assert!((0.24..0.65).contains(&leaves), "{resolution}, {distance}: {leaves}");
        }
        assert!(leaf_under(&octree, axis(-90.0)) * f64::from(resolution) < 24.0);
    }
}

#[test]
fn the_unit_and_the_place_of_a_world_change_nothing() {
    let count = |place: DAffine3| {
        let (mut scene, axis) = gallery();
        let object = scene.objects.iter().next().unwrap().0;
        scene.objects.get_mut(object).unwrap().transforms.iter_mut().for_each(|own| *own = place * *own);
        refined(&scene, 64, &[place.transform_point3(axis(20.0))]).octree.leaf_count() as f64
    };
    for place in [DAffine3::from_scale(DVec3::splat(1e-4)), DAffine3::from_translation(DVec3::splat(4e6))] {
        assert!((count(place) / count(DAffine3::IDENTITY) - 1.0).abs() < 1e-3);
    }
}

#[test]
fn each_camera_gets_its_detail() {
    let (scene, axis) = gallery();
    let [one, both] = [1, 2].map(|count| refined(&scene, 128, &[axis(-90.0), axis(90.0)][..count]).octree);
    assert_eq!(leaf_under(&both, axis(90.0)), leaf_under(&one, axis(-90.0)));
    assert!(leaf_under(&one, axis(90.0)) >= 8.0 * leaf_under(&both, axis(90.0)));
    structure::check(&both);
}

#[test]
fn a_closed_surface_stays_closed_in_every_frame_of_a_flight() {
    let (scene, axis) = gallery();
    let (mut voxelizer, mut stream, mut random) =
        (refined(&scene, 64, &[axis(-95.0)]), Stream::default(), Random::new(1));
    let mut replaced = 0;
    for frame in 0..60 {
        let along = f64::from(frame) * 3.0 - 95.0;
        voxelizer.look_from(&[axis(along)]);
        replaced += stream
            .advance(&mut voxelizer, &WAITING)
            .iter()
            .map(|applied| applied.removed.len())
            .sum::<usize>();
        let octree = &voxelizer.octree;
        for _ in 0..40 {
            let origin = octree.lattice.to_lattice(axis(f64::from(random.between(-95.0, 95.0))));
            assert!(octree.trace(origin, random.direction().into(), 0.0).is_some(), "frame {frame}");
        }
        if frame % 10 == 0 {
            structure::check(octree);
        }
    }
    assert!(replaced > 300, "{replaced}");
}

#[test]
fn a_flight_builds_as_much_at_any_speed_and_all_the_detail_when_it_ends() {
    let (scene, axis) = gallery();
    let start = refined(&scene, 256, &[axis(-90.0)]);
    let added = [4.0, 16.0].map(|speed| {
        let (mut voxelizer, mut stream, mut added) = (start.clone(), Stream::default(), 0);
        for frame in 0..=240 {
            voxelizer.follow(&[axis(speed * f64::from(frame) / 30.0 - 90.0)], WAITING.seconds);
            added += stream
                .advance(&mut voxelizer, &WAITING)
                .iter()
                .map(|applied| applied.added.len())
                .sum::<usize>();
        }
        let end = axis(speed * 8.0 - 90.0);
        assert!(leaf_under(&voxelizer.octree, end) > leaf_under(&start.octree, axis(-90.0)));
        voxelizer.follow(&[end], WAITING.seconds);
        settle(&mut stream, &mut voxelizer, &WAITING);
        assert_eq!(leaf_under(&voxelizer.octree, end), leaf_under(&start.octree, axis(-90.0)));
        added
    });
    assert!(added[0] > 100 && added[1] < 2 * added[0], "{added:?}");
}

#[test]
fn a_jump_across_a_town_recovers_within_a_second_and_memory_does_not_creep() {
    let scene = town_of(64, Hour::Day);
    let street = scene.cameras.iter().find(|camera| camera.name == "Street").unwrap().position;
    let places = [street, DVec3::new(-street.x, street.y, -street.z) + DVec3::X * 30.0];
    let (mut voxelizer, mut stream) = (refined(&scene, 128, &places[..1]), Stream::default());
    let held = [1, 0, 1, 0, 1, 0].map(|place| {
        voxelizer.look_from(&[places[place]]);
        assert!(settle(&mut stream, &mut voxelizer, &WAITING) <= 30);
        voxelizer.octree.counts().surfels
    });
    assert!(held[5] < held[1] * 11 / 10, "{held:?}");
    let (streamed, fresh) =
        (voxelizer.octree.leaf_count(), refined(&scene, 128, &places[..1]).octree.leaf_count());
    // A little more is kept, for the sake of hysteresis.
    assert!((fresh..fresh * 3 / 2).contains(&streamed), "{streamed} for {fresh}");
}

#[test]
fn a_stream_that_never_waits_arrives_at_the_same_octree() {
    let (mut scene, axis) = gallery();
    let [mut waiting, mut free] = [(); 2].map(|()| build(&scene, levels(64), Coverage::Auto));
    scene.add(shapes::sphere(1.0, 12), gray(), DAffine3::from_translation(axis(3.0)));
    for (voxelizer, waits) in [(&mut waiting, true), (&mut free, false)] {
        let mut stream = Stream::default();
        voxelizer.look_from(&[axis(0.0)]);
        edit(&mut stream, &voxelizer.index.scene, &scene);
        let allowance = Allowance { waits, ..WAITING };
        assert_eq!(stream.advance(voxelizer, &allowance).is_empty(), !waits);
        settle(&mut stream, voxelizer, &allowance);
    }
    assert!(content(&waiting.octree) == content(&free.octree));
}

#[test]
fn a_cancelled_job_builds_nothing() {
    let Voxelizer { octree, index, detail, .. } = build(&gallery().0, levels(64), Coverage::Auto);
    let tasks = tasks::for_edits(&octree, &[index.bounds()]);
    let order = || job::Order {
        reuse: Default::default(),
        levels: octree.levels,
        index: index.clone(),
        edit: None,
        workspaces: Default::default(),
        detail: detail.clone(),
        tasks: tasks.clone(),
        suspects: Vec::new(),
    };
    assert!(order().carry_out(&false.into()).is_some() && order().carry_out(&true.into()).is_none());
}

#[test]
fn detail_gives_way_to_a_lack_of_room() {
    let (scene, axis) = gallery();
    let most = refined(&scene, 256, &[axis(0.0)]).octree.counts().surfels / 3;
    let (mut voxelizer, mut stream) = (build(&scene, levels(256), Coverage::Auto), Stream::default());
    voxelizer.look_from(&[axis(0.0)]);
    settle(
        &mut stream,
        &mut voxelizer,
        &Allowance { has_room: &|counts: Counts| counts.surfels <= most, ..WAITING },
    );
    let surfels = voxelizer.octree.counts().surfels;
    assert!(voxelizer.detail.coarsening > 0 && (most / 5..=most).contains(&surfels), "{surfels} of {most}");
}
