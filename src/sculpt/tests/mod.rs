mod canvas;
mod elements;
mod history;
mod view;

use glam::Vec3;

use super::{canvas::Canvas, element::Element, *};
use crate::math::Random;

const DETAIL: f32 = 0.16;

fn ball(detail: f32, size: f32) -> Sculpture {
    Sculpture::new(Start::Sphere { radius: 1.0 }, Settings::new(detail, size)).unwrap()
}

fn sweep(radius: f32, path: impl Into<Vec<Vec3>>) -> Stroke {
    Stroke::new(Brush::Sweep, radius, 1.0, path)
}

fn inflate(radius: f32, amount: f32, at: Vec3) -> Stroke {
    Stroke::new(Brush::Inflate, radius, amount, [at])
}

fn random_sculpture(seed: u64, size: f32) -> Sculpture {
    let starts = [
        Start::Sphere { radius: 0.8 },
        Start::Box { size: Vec3::new(1.6, 0.6, 1.2) },
        Start::Torus { radius: 0.7, tube: 0.3 },
    ];
    Sculpture::new(starts[seed as usize % 3], Settings { seed, ..Settings::new(DETAIL, size) }).unwrap()
}

/// A rough stroke that starts on the surface.
fn random_stroke(sculpture: &Sculpture, random: &mut Random) -> Stroke {
    let vertices = sculpture.canvas.vertices();
    let (_, &start) = vertices.iter().nth(random.bits() as usize % vertices.len()).unwrap();
    let bend = start + random.direction() * random.between(0.1, 1.0);
    let path = [start, bend, bend.lerp(random.direction(), random.unit())];
    let radius = random.between(0.3, 1.0);
    match random.bits() % 6 {
        0 | 1 => sweep(radius, path),
        2 => inflate(radius, random.between(-0.9, 0.7), start),
        3 => Stroke::new(Brush::Inflate, radius, random.between(-1.2, 1.0), path),
        4 => Stroke::new(Brush::Smooth, radius, random.unit(), path),
        _ => Stroke::new(Brush::Twist { axis: None }, radius, random.between(-3.0, 3.0), [start]),
    }
}

/// Plays a stroke one step at a time, and calls `watch` after each, until everything is at rest.
fn play(sculpture: &mut Sculpture, stroke: &Stroke, mut watch: impl FnMut(&Sculpture)) {
    let detail = sculpture.settings().detail;
    let (mut tool, legs) = stroke.plan(detail).unwrap();
    sculpture.begin_stroke(stroke.brush, stroke.radius, tool.center).unwrap();
    for leg in legs {
        let (from, steps) = (tool.center, 1 + tool.steps(leg, detail) as usize);
        for step in 1..=steps {
            let step = tool.step_of(leg, steps, from.lerp(leg.to, step as f32 / steps as f32));
            sculpture.continue_stroke(step.to, step.amount).unwrap();
            watch(sculpture);
        }
        tool.center = leg.to;
    }
    sculpture.end_stroke();
    while sculpture.settle() {
        watch(sculpture);
    }
}

type State = (Vec<(u32, Vec3)>, Vec<(u32, [u32; 3])>, Vec<(u32, Element)>);

fn state(sculpture: &Sculpture) -> State {
    fn listed<T: Copy>(slots: &slots::Slots<T>) -> Vec<(u32, T)> {
        slots.iter().map(|(id, item)| (id, *item)).collect()
    }
    (listed(sculpture.canvas.vertices()), listed(sculpture.canvas.faces()), listed(sculpture.heap.elements()))
}

/// The number of separate pieces, and of handles in all of them, by Euler's formula.
fn pieces_and_genus(canvas: &Canvas) -> (usize, usize) {
    let mut unseen: std::collections::BTreeSet<u32> = canvas.vertices().iter().map(|(v, _)| v).collect();
    let mut pieces = 0;
    while let Some(first) = unseen.pop_first() {
        pieces += 1;
        let mut front = vec![first];
        while let Some(vertex) = front.pop() {
            front.extend(canvas.neighbors(vertex).filter(|next| unseen.remove(next)));
        }
    }
    (pieces, (2 * pieces + canvas.faces().len() / 2 - canvas.vertices().len()) / 2)
}

/// Pairs of an edge and a face, with no vertex in common, that pass through each other.
fn crossings(canvas: &Canvas) -> usize {
    let crosses = |a: u32, b: u32, face: u32| {
        let corners = canvas.faces()[face];
        let (from, to) = (canvas.position(a), canvas.position(b));
        let side = |point: Vec3| canvas.triangle(face).normal().dot(point - canvas.position(corners[0]));
        let margin = 1e-3 * canvas.detail;
        !corners.contains(&a)
            && !corners.contains(&b)
            && side(from).min(side(to)) < -margin
            && side(from).max(side(to)) > margin
            && canvas.triangle(face).hit(from, to - from, 0.0).is_some()
    };
    let count = |(face, _): (u32, &[u32; 3])| {
        let near = canvas.grid().within(canvas.triangle(face).center(), 1.7 * canvas.detail);
        near.iter()
            .map(|&a| canvas.neighbors(a).filter(|&b| a < b && crosses(a, b, face)).count())
            .sum::<usize>()
    };
    canvas.faces().iter().map(count).sum()
}

fn volume(canvas: &Canvas) -> f32 {
    let cones = canvas.faces().iter().map(|(face, _)| canvas.triangle(face));
    cones.map(|triangle| triangle.cross().dot(triangle.0[0]) / 6.0).sum()
}

fn assert_sound(sculpture: &Sculpture) {
    assert!(sculpture.canvas.is_closed_manifold());
    let lengths: Vec<f32> =
        sculpture.canvas_edges().map(|[a, b]| a.distance(b) / sculpture.canvas.detail).collect();
    assert!(lengths.iter().all(|&length| length <= 1.0 + 1e-6));
    assert!(lengths.iter().filter(|&&length| length < remesh::SHORTEST).count() * 100 <= lengths.len());
}
