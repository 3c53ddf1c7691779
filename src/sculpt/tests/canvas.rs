use std::f32::consts::PI;

use super::*;

/// Elements so large that they cost no time.
const COARSE: f32 = 1.0;

fn depth_along(sculpture: &Sculpture, direction: Vec3) -> f32 {
    10.0 - sculpture.cast_ray(direction * 10.0, -direction).unwrap().distance
}

#[test]
fn the_step_is_the_bound_that_the_thickness_allows() {
    assert_eq!(4.0 * topology::MAX_MOVE.powi(2), crate::sculpt::canvas::THICKNESS.powi(2) - 0.5);
}

#[test]
fn start_shapes_have_their_volume_and_genus() {
    for (start, expected, genus) in [
        (Start::Sphere { radius: 1.0 }, 4.0 / 3.0 * PI, 0),
        (Start::Box { size: Vec3::new(1.0, 2.0, 0.13) }, 0.26, 0),
        (Start::Torus { radius: 1.0, tube: 0.4 }, 2.0 * PI * PI * 0.16, 1),
        (Start::Torus { radius: 0.6, tube: 0.5 }, 2.0 * PI * PI * 0.15, 1),
    ] {
        let sculpture = Sculpture::new(start, Settings::new(0.1, COARSE)).unwrap();
        assert_sound(&sculpture);
        assert!((volume(&sculpture.canvas) / expected - 1.0).abs() < 0.01, "{start:?}");
        assert_eq!(pieces_and_genus(&sculpture.canvas), (1, genus));
    }
}

#[test]
fn random_strokes_keep_the_canvas_closed_manifold_and_within_detail() {
    let mut topologies = std::collections::BTreeSet::new();
    for seed in 0..9 {
        let (mut sculpture, mut random) = (random_sculpture(seed, COARSE), Random::new(seed));
        for _ in 0..12 {
            sculpture.apply(&random_stroke(&sculpture, &mut random)).unwrap();
            assert_sound(&sculpture);
            assert!(volume(&sculpture.canvas) > 0.0);
            topologies.insert(pieces_and_genus(&sculpture.canvas));
        }
    }
    assert!(topologies.len() > 2, "the strokes are rough enough to change the genus");
}

#[test]
fn a_sweep_carries_what_lies_at_its_centre() {
    let mut sculpture = ball(0.08, COARSE);
    sculpture.apply(&sweep(0.6, [Vec3::Y, Vec3::Y * 2.0])).unwrap();
    assert!((depth_along(&sculpture, Vec3::Y) - 2.0).abs() < 0.02);
    assert_eq!(pieces_and_genus(&sculpture.canvas), (1, 0));
}

#[test]
fn inflating_follows_the_falloff() {
    // At one radius-half from the centre the strength is (1 − ¼)².
    for amount in [0.02, -0.02] {
        let mut sculpture = ball(0.08, COARSE);
        sculpture.apply(&Stroke::new(Brush::Inflate, 2.0, amount, [Vec3::ZERO])).unwrap();
        assert!((depth_along(&sculpture, Vec3::X) - 1.0 - amount * 0.5625).abs() < 3e-4);
    }
}

#[test]
fn a_twist_turns_by_its_amount_about_the_normal() {
    let start = Start::Box { size: Vec3::new(2.0, 1.0, 1.0) };
    let mut sculpture = Sculpture::new(start, Settings::new(0.1, COARSE)).unwrap();
    sculpture
        .apply(&Stroke::new(Brush::Twist { axis: Some(Vec3::Y) }, 100.0, PI / 4.0, [Vec3::ZERO]))
        .unwrap();
    assert!((depth_along(&sculpture, Vec3::new(1.0, 0.0, -1.0).normalize()) - 1.0).abs() < 0.01);

    // About its own normal a ball turns into itself.
    let mut sculpture = ball(0.1, COARSE);
    let before = state(&sculpture);
    sculpture.apply(&Stroke::new(Brush::Twist { axis: None }, 0.8, 1.0, [Vec3::X])).unwrap();
    assert_ne!(state(&sculpture).0, before.0);
    assert!(sculpture.canvas.vertices().iter().all(|(_, p)| (p.length() - 1.0).abs() < 0.005));
}

#[test]
fn smoothing_lowers_a_bump_alike_at_any_detail() {
    let lowered = [0.1, 0.05].map(|detail| {
        let mut sculpture = ball(detail, COARSE);
        sculpture.apply(&inflate(0.5, 0.15, Vec3::Z)).unwrap();
        let before = depth_along(&sculpture, Vec3::Z);
        sculpture.apply(&Stroke::new(Brush::Smooth, 0.6, 1.0, [Vec3::Z * 1.1])).unwrap();
        before - depth_along(&sculpture, Vec3::Z)
    });
    assert!(lowered[0] > 0.02 && (lowered[0] / lowered[1] - 1.0).abs() < 0.3, "{lowered:?}");
}

#[test]
fn dents_that_meet_open_one_tunnel() {
    for detail in [0.06, 0.08, 0.1, 0.13] {
        let mut sculpture = ball(detail, COARSE);
        for side in [Vec3::X, Vec3::NEG_X] {
            sculpture.apply(&sweep(0.5, [side, side * 0.25])).unwrap();
        }
        sculpture.apply(&inflate(0.7, -0.5, Vec3::ZERO)).unwrap();
        assert_sound(&sculpture);
        assert_eq!(
            (pieces_and_genus(&sculpture.canvas), crossings(&sculpture.canvas)),
            ((1, 1), 0),
            "{detail}"
        );
        assert_eq!(sculpture.cast_ray(Vec3::X * 2.0, Vec3::NEG_X), None);
    }
}

#[test]
fn a_ring_parts_twice_and_merges_again() {
    for detail in [0.07, 0.1, 0.14] {
        let start = Start::Torus { radius: 1.0, tube: 0.25 };
        let mut sculpture = Sculpture::new(start, Settings::new(detail, COARSE)).unwrap();
        for (stroke, expected) in [
            (inflate(0.5, -0.35, Vec3::X), (1, 0)),
            (inflate(0.5, -0.35, Vec3::NEG_X), (2, 0)),
            (inflate(0.9, 0.5, Vec3::X), (1, 0)),
            (inflate(0.9, 0.5, Vec3::NEG_X), (1, 1)),
        ] {
            sculpture.apply(&stroke).unwrap();
            assert_sound(&sculpture);
            let found = (pieces_and_genus(&sculpture.canvas), crossings(&sculpture.canvas));
            assert_eq!(found, (expected, 0), "{detail} {stroke:?}");
        }
    }
}

#[test]
fn an_inflated_ring_closes_its_hole() {
    let mut sculpture =
        Sculpture::new(Start::Torus { radius: 0.6, tube: 0.35 }, Settings::new(0.1, COARSE)).unwrap();
    sculpture.apply(&inflate(0.9, 0.5, Vec3::ZERO)).unwrap();
    assert_eq!((pieces_and_genus(&sculpture.canvas), crossings(&sculpture.canvas)), ((1, 0), 0));
}

#[test]
fn rays_find_what_testing_every_face_finds() {
    let (mut sculpture, mut random) = (random_sculpture(2, COARSE), Random::new(5));
    sculpture.apply(&random_stroke(&sculpture, &mut random)).unwrap();
    let canvas = &sculpture.canvas;
    let mut hits = 0;
    for _ in 0..200 {
        let origin = random.direction() * random.between(0.0, 3.0);
        let direction = (random.direction() - origin).normalize();
        let all =
            canvas.faces().iter().filter_map(|(face, _)| canvas.triangle(face).hit(origin, direction, 1e-3));
        let expected = all.map(|hit| hit.0).min_by(f32::total_cmp);
        let found = sculpture.cast_ray(origin, direction * 3.0).map(|hit| hit.distance);
        assert!((found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-4);
        hits += usize::from(found.is_some());
    }
    assert!((50..200).contains(&hits));
}
