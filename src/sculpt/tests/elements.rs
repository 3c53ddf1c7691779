use std::collections::HashMap;

use glam::Vec2;

use super::*;
use crate::sculpt::{
    element::{BURIED, GLIDE, Pose},
    grid::Grid,
};

fn poses(sculpture: &Sculpture) -> HashMap<u32, (Element, Pose)> {
    sculpture
        .heap
        .elements()
        .iter()
        .map(|(id, element)| (id, (*element, element.pose(&sculpture.canvas))))
        .collect()
}

fn centres(sculpture: &Sculpture, keep: impl Fn(&Element) -> bool) -> Grid {
    let mut grid = Grid::new(sculpture.settings().size);
    poses(sculpture)
        .iter()
        .filter(|(_, (e, _))| keep(e))
        .for_each(|(&id, (_, pose))| grid.put(id, Some(pose.center)));
    grid
}

#[test]
fn elements_cover_the_surface_without_crowding() {
    for (seed, size) in [(0, 0.06), (1, 0.12), (2, 0.3)] {
        let (mut sculpture, mut random) = (random_sculpture(seed, size), Random::new(seed));
        for _ in 0..5 {
            sculpture.apply(&random_stroke(&sculpture, &mut random)).unwrap();
        }
        let (canvas, all) = (&sculpture.canvas, centres(&sculpture, |_| true));
        let samples = canvas.faces().iter().map(|(face, _)| canvas.triangle(face).center());
        let bare = samples.filter(|&point| !all.any_within(point, size, |_| true)).count();
        assert!(bare * 500 <= canvas.faces().len(), "{bare} faces are bare");

        let poses = poses(&sculpture);
        let crowded =
            poses.iter().filter(|(id, (_, pose))| all.any_within(pose.center, size / 4.0, |e| e != **id));
        assert!(crowded.count() * 50 < poses.len());
        for (element, pose) in poses.values() {
            let normal = canvas.normal_at(element.face.unwrap(), element.weights);
            assert!(
                element.offset.distance(normal * element::height(element.level.into()) * size) < 1e-3 * size
            );
            assert!(normal.distance(pose.rotation * Vec3::Y) < 1e-3);
        }
    }
}

#[test]
fn the_count_is_as_estimated_and_the_top_layer_has_no_rows() {
    let sculpture =
        Sculpture::new(Start::Box { size: Vec3::new(4.0, 0.5, 4.0) }, Settings::new(0.2, 0.08)).unwrap();
    let expected = heap::expected_count(40.0, 0.08);
    assert!((sculpture.element_count() as f32 / expected - 1.0).abs() < 0.1, "{sculpture:?} {expected}");

    // In a lattice the directions to neighbours agree when turned four or six times over.
    let top = centres(&sculpture, |element| element.level == 0);
    let points =
        |center: Vec3, radius: f32| top.within(center, radius).into_iter().filter_map(|id| top.point(id));
    let bonds =
        points(Vec3::ZERO, 1.8).filter(|p| p.y > 0.0).flat_map(|p| points(p, 0.09).map(move |q| q - p));
    let angles: Vec<f32> =
        bonds.filter(|bond| *bond != Vec3::ZERO).map(|bond| bond.z.atan2(bond.x)).collect();
    for symmetry in [2.0, 4.0, 6.0] {
        let mean =
            angles.iter().map(|angle| Vec2::from_angle(angle * symmetry)).sum::<Vec2>() / angles.len() as f32;
        assert!(mean.length() < 0.06, "{symmetry}: {mean}");
    }
}

#[test]
fn remeshing_moves_and_turns_no_element() {
    // Deflating the ring splits, flips, collapses and parts; inflating it again joins.
    let size = 0.08;
    let mut sculpture =
        Sculpture::new(Start::Torus { radius: 0.6, tube: 0.2 }, Settings::new(DETAIL, size)).unwrap();
    let mut genera = vec![1];
    for (radius, amount) in [(0.4, -0.3), (0.8, 0.6)] {
        let (mut tool, legs) = inflate(radius, amount, Vec3::X * 0.6).plan(DETAIL).unwrap();
        for _ in 0..30 {
            let moves = tool.advance(&sculpture.canvas, tool.step_of(legs[0], 30, legs[0].to));
            let mut unrepaired = sculpture.clone();
            moves.iter().for_each(|&(vertex, to)| unrepaired.canvas.put_vertex(vertex, Some(to)));
            sculpture.canvas.deform(&moves);
            let changes = sculpture.canvas.take_changes();
            sculpture.heap.reanchor(&sculpture.canvas, &changes.removed);
            let after = poses(&sculpture);
            for (id, (_, before)) in poses(&unrepaired) {
                assert!(before.center.distance(after[&id].1.center) < 1e-3 * size);
                assert!(before.rotation.dot(after[&id].1.rotation).abs() > 0.9999);
            }
            sculpture
                .heap
                .follow(&sculpture.canvas, crate::sculpt::canvas::Changes { removed: Vec::new(), ..changes });
        }
        genera.push(pieces_and_genus(&sculpture.canvas).1);
    }
    assert_eq!(genera, [1, 0, 1]);
}

#[test]
fn elements_are_born_and_vanish_only_under_the_canvas_and_never_jump() {
    let size = 0.15;
    let (mut births, mut deaths) = (0, 0);
    for seed in 0..3 {
        let (mut sculpture, mut random) = (random_sculpture(seed, size), Random::new(seed + 10));
        let mut before = poses(&sculpture);
        for _ in 0..8 {
            let stroke = random_stroke(&sculpture, &mut random);
            play(&mut sculpture, &stroke, |sculpture| {
                let after = poses(sculpture);
                // A slot can be emptied and filled again within a step.
                let same = |id: &u32| {
                    let (old, new) = (before.get(id)?, after.get(id)?);
                    (old.0.traits == new.0.traits).then_some((old, new))
                };
                for (_, (element, _)) in after.iter().filter(|(id, _)| same(id).is_none()) {
                    assert_eq!(element.depth, f32::from(BURIED));
                    births += 1;
                }
                for (id, (element, _)) in &before {
                    let Some((old, new)) = same(id) else {
                        assert!(element.depth >= f32::from(BURIED) - 0.5);
                        deaths += 1;
                        continue;
                    };
                    assert!((old.0.depth - new.0.depth).abs() <= 0.5);
                    let limit = topology::MAX_MOVE * DETAIL + (GLIDE + 0.14) * size;
                    assert!(old.1.center.distance(new.1.center) <= 1.001 * limit);
                }
                before = after;
            });
        }
    }
    assert!(births > 500 && deaths > 500, "{births} {deaths}");
    assert!(element::height(f32::from(BURIED) - 0.5) < -0.4);
}

#[test]
fn the_elements_of_a_piece_that_wears_away_sink_and_vanish() {
    let start = Start::Torus { radius: 1.0, tube: 0.25 };
    let mut sculpture = Sculpture::new(start, Settings::new(DETAIL, 0.1)).unwrap();
    for side in [Vec3::X, Vec3::NEG_X] {
        sculpture.apply(&inflate(0.5, -0.35, side)).unwrap();
    }
    let parted = state(&sculpture);
    let mut orphans = 0;
    play(&mut sculpture, &inflate(2.2, -4.0, Vec3::Z * 1.9), |sculpture| {
        orphans += sculpture.heap.elements().iter().filter(|(_, element)| element.face.is_none()).count();
    });
    assert!(orphans > 0 && pieces_and_genus(&sculpture.canvas) == (1, 0));
    let near_canvas = |pose: &Pose| sculpture.canvas.grid().any_within(pose.center, DETAIL, |_| true);
    assert!(poses(&sculpture).values().all(|(element, pose)| element.face.is_some() && near_canvas(pose)));
    assert!(sculpture.undo() && state(&sculpture) == parted);
}
