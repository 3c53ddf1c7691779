//! The trees against a look at every box.

use std::collections::BTreeMap;

use glam::Vec3A;

use super::{Bvh, Content, MovingBvh, Rewritten, tree::MOST_DEPTH};
use crate::math::{Aabb, Random};

fn some_box(random: &mut Random) -> Aabb {
    let center = Vec3A::from(random.direction()) * random.between(0.0, 10.0);
    let half = Vec3A::from(random.direction()).abs() * random.unit().powi(4) * 3.0;
    Aabb { min: center - half, max: center + half }
}

fn touching(tree: &Bvh, boxes: &BTreeMap<u32, Aabb>, probe: Aabb) -> Vec<u32> {
    let mut found = Vec::new();
    tree.visit(
        |aabb| aabb.touches(probe),
        |item, _| found.extend(boxes[&item].touches(probe).then_some(item)),
    );
    found.sort_unstable();
    found
}

#[track_caller]
fn assert_finds_all(tree: &Bvh, boxes: &BTreeMap<u32, Aabb>, random: &mut Random) {
    for _ in 0..8 {
        let probe = some_box(random);
        let every = boxes.iter().filter(|(_, aabb)| aabb.touches(probe)).map(|(&item, _)| item);
        assert_eq!(touching(tree, boxes, probe), Vec::from_iter(every));
    }
    assert_eq!(tree.aabb(), boxes.values().copied().collect());
}

fn depth(tree: &Bvh, node: usize) -> u32 {
    match tree.nodes()[node].content() {
        Content::Children(first) => 1 + depth(tree, first).max(depth(tree, first + 1)),
        _ => 0,
    }
}

#[test]
fn a_built_or_refitted_tree_finds_what_a_look_at_every_box_does() {
    let mut random = Random::new(3);
    for count in [0, 1, 5, 300, 20_000] {
        let [before, after] =
            [(); 2].map(|()| BTreeMap::from_iter((0..count).map(|i| (i, some_box(&mut random)))));
        let tree = Bvh::new(count as usize, |item| before[&item]);
        assert_finds_all(&tree, &before, &mut random);
        assert_finds_all(&tree.refitted(|item| after[&item]), &after, &mut random);
    }
}

#[test]
fn no_order_or_spacing_of_items_makes_a_tree_too_deep() {
    let point = |x: f32| Aabb { min: Vec3A::splat(x), max: Vec3A::splat(x * 1.01) };
    let doubling = Bvh::new(120, |item| point(2f32.powi(item as i32 - 60)));
    assert!(depth(&doubling, 0) <= MOST_DEPTH && depth(&Bvh::new(1000, |_| point(1.0)), 0) <= 10);
    let mut row = MovingBvh::default();
    for item in 0..500 {
        row.update(&[(item, point(1.1f32.powi(item as i32)))]);
        assert!(depth(row.tree(), 0) <= MOST_DEPTH);
    }
}

#[test]
fn a_moving_tree_follows_its_items_and_names_every_node_that_it_writes() {
    let (mut random, mut tree, mut boxes) = (Random::new(4), MovingBvh::default(), BTreeMap::new());
    let state = |tree: &MovingBvh, at: usize| {
        let node = tree.tree().nodes().get(at)?;
        Some((node.aabb(), node.first, node.count, tree.parent(at), tree.tree().items().get(at).copied()))
    };
    let mut edited = 0;
    for round in 0..400 {
        let changes = Vec::from_iter((0..[1, 3, 2, 9][round % 4]).map(|_| {
            let stays = round < 300 && random.unit() < 0.8;
            ((random.bits() % 200) as u32, if stays { some_box(&mut random) } else { Aabb::EMPTY })
        }));
        boxes.extend(changes.iter().copied());
        boxes.retain(|_, aabb: &mut Aabb| aabb.is_sound());
        let before = Vec::from_iter((0..1000).map(|at| state(&tree, at)));
        if let Rewritten::Pairs(pairs) = tree.update(&changes) {
            assert!((0..1000).all(|at| pairs.contains(&(at & !1)) || before[at] == state(&tree, at)));
            assert!(pairs.len() <= 40 * changes.len());
            edited += 1;
        }
        assert_finds_all(tree.tree(), &boxes, &mut random);
    }
    assert!(edited > 300, "{edited}");
}
