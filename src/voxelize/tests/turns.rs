//! More changes than a frame's work.

use super::*;

/// A row of balls of 2,000 triangles on a floor, seen from beside the first. Together they are several frames' work.
struct Row {
    scene: Scene,
    balls: Vec<CopyId>,
    voxelizer: Voxelizer,
    stream: Stream,
}

impl Row {
    /// `are_copies` makes them one object.
    fn new(count: u32, are_copies: bool) -> Self {
        let mut scene = Scene::default();
        scene.add(floor(1.9), gray(), DAffine3::IDENTITY);
        let (mesh, material) = (scene.meshes.add(shapes::sphere(0.04, 23)), scene.materials.add(gray()));
        let place = |ball: u32| {
            DAffine3::from_translation(DVec3::new(3.6 * f64::from(ball) / f64::from(count) - 1.8, 0.04, 0.0))
        };
        let balls = if are_copies {
            let all = Object {
                transforms: (0..count).map(place).collect(),
                ..Object::new(mesh, material, place(0))
            };
            let id = scene.objects.add(all);
            (0..count).map(|copy| (id, copy)).collect()
        } else {
            (0..count).map(|ball| (scene.objects.add(Object::new(mesh, material, place(ball))), 0)).collect()
        };
        let mut voxelizer = build(&scene, levels(128), STAGE);
        voxelizer
            .speeds
            .advance([voxelizer.octree.lattice.to_lattice(DVec3::new(-1.8, 0.2, 0.0))].into_iter(), 1.0);
        Self { scene, balls, voxelizer, stream: Stream::default() }
    }

    /// Rolls them all on, and gives the frames by which each then lags in the octree.
    fn roll(&mut self) -> Vec<u32> {
        const STEP: f64 = 0.004;
        let depth = |object: &Object, copy: u32| object.transforms[copy as usize].translation.z;
        for &(id, copy) in &self.balls {
            self.scene.objects.get_mut(id).unwrap().transforms[copy as usize].translation.z += STEP;
        }
        self.stream.edit(&self.scene, &self.balls);
        self.stream.advance(&mut self.voxelizer, &WAITING);
        let lag = |&(id, copy): &CopyId| {
            depth(self.scene.objects.get(id).unwrap(), copy)
                - depth(&self.voxelizer.index.held(id).unwrap().object, copy)
        };
        self.balls.iter().map(|ball| (lag(ball) / STEP).round() as u32).collect()
    }

    fn is_as_fresh(&self) -> bool {
        content(&self.voxelizer.octree) == content(&build(&self.scene, levels(128), STAGE).octree)
    }
}

#[test]
fn a_few_movers_never_wait() {
    let mut row = Row::new(2, false);
    assert!((0..30).all(|_| row.roll() == [0, 0]) && row.is_as_fresh());
}

#[test]
fn many_movers_take_turns_by_their_distance_and_are_exact_once_they_rest() {
    for are_copies in [false, true] {
        let mut row = Row::new(40, are_copies);
        let lags = Vec::from_iter((0..90).map(|_| row.roll()));
        let longest = |ball: usize| lags.iter().map(|frame| frame[ball]).max().unwrap();
        assert!(
            longest(0) <= 3 && longest(39) >= 3 * longest(0).max(1),
            "{} and {}",
            longest(0),
            longest(39)
        );
        assert!((0..40).all(|ball| longest(ball) < 30), "{:?}", lags.last());
        let served = |frame: &Vec<u32>| frame.iter().filter(|&&lag| lag == 0).count();
        assert!(lags[10..].iter().all(|frame| served(frame) <= 16));
        row.stream.advance(&mut row.voxelizer, &WAITING);
        assert!(row.is_as_fresh());
    }
}

#[test]
fn a_large_copy_moves_at_once_then_beside_the_frames_and_is_exact_once_it_rests() {
    let mut row = Row::new(1, false);
    let (ball, _) = row.balls[0];
    row.scene.objects.get_mut(ball).unwrap().mesh = row.scene.meshes.add(shapes::sphere(1.2, 64));
    row.voxelizer = build(&row.scene, levels(128), STAGE);
    for _ in 0..2 {
        assert_eq!(row.roll(), [0]);
        let lags = Vec::from_iter((0..40).map(|_| row.roll()[0]));
        assert!(lags.contains(&1) && lags.iter().all(|lag| (1..12).contains(lag)), "{lags:?}");
        (0..20).for_each(|_| _ = row.stream.advance(&mut row.voxelizer, &WAITING));
        assert!(row.is_as_fresh());
    }
}

#[test]
fn what_comes_or_goes_does_not_wait_for_what_moves() {
    let mut row = Row::new(40, false);
    (0..10).for_each(|_| _ = row.roll());
    let (gone, _) = row.balls.pop().unwrap();
    row.scene.objects.remove(gone);
    let new = row.scene.add(shapes::sphere(0.01, 4), gray(), DAffine3::from_translation(DVec3::splat(1.5)));
    row.stream.edit(&row.scene, &[(gone, 0), (new, 0)]);
    row.roll();
    assert!(row.voxelizer.index.held(gone).is_none() && row.voxelizer.index.held(new).is_some());
}

#[test]
fn another_stream_takes_over_what_was_still_waiting() {
    let mut row = Row::new(40, false);
    (0..10).for_each(|_| _ = row.roll());
    let mut stream = Stream::new(&row.voxelizer.index);
    (0..2).for_each(|_| _ = stream.advance(&mut row.voxelizer, &WAITING));
    assert!(row.is_as_fresh());
}

#[test]
fn any_series_of_edits_that_take_turns_ends_as_a_fresh_build() {
    for seed in 0..4 {
        let (mut row, mut random) = (Row::new(30, seed % 2 == 0), Random::new(seed));
        (0..3).for_each(|_| _ = add_random(&mut row.scene, &mut random));
        let mut old = row.voxelizer.index.scene.clone();
        for step in 0..25 {
            (0..6).for_each(|_| edits::random_edit(&mut row.scene, &mut random));
            edit(&mut row.stream, &old, &row.scene);
            old = row.scene.clone();
            // Short frames pass over the job of a large copy, and a long one takes it.
            let seconds = if step % 4 == 1 { WAITING.seconds } else { 1e-3 };
            row.stream.advance(&mut row.voxelizer, &Allowance { seconds, ..WAITING });
        }
        assert!(!row.is_as_fresh(), "seed {seed}");
        row.stream.advance(&mut row.voxelizer, &WAITING);
        assert!(row.is_as_fresh(), "seed {seed}");
    }
}
