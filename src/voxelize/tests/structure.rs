//! The invariants of the tree, its pages and its pools.

use std::collections::HashSet;

use glam::IVec3;

use super::*;
use crate::{
    math::morton,
    octree::{Content, Node, PageId, TileOwner},
};

/// Follows every pointer, and notes what they reach.
struct Audit<'a> {
    octree: &'a Octree,
    page: (PageId, PageKey),
    tiles: HashSet<u32>,
    surfels: HashSet<u32>,
}

impl Audit<'_> {
    /// Returns the surfels under the node.
    fn node(&mut self, node: Node, level: u32, cell: UVec3) -> Vec<u32> {
        let (octree, levels) = (self.octree, self.octree.levels);
        let (id, page) = self.page;
        if level == levels.region && node.is_occupied() {
            assert_eq!(octree.pages.cell(id, cell), node);
        }
        if !node.is_occupied()
            && (level <= levels.collapse_in(page) || level == levels.region && !node.is_void())
        {
            assert_eq!(
                Node { flags: node.flags & !Node::LINKS, ..node },
                Node::default(),
                "an empty node is collapsed"
            );
            return Vec::new();
        }
        if level == 1 {
            let surfels: Vec<u32> = (0..8).flat_map(|slot| node.leaf_surfels(slot)).collect();
            assert!(!surfels.is_empty() && surfels.iter().all(|&surfel| self.surfels.insert(surfel)));
            return surfels;
        }
        assert!(node.children > 0 && self.tiles.insert(node.children), "a tile has one parent");
        let children = octree.pools.tiles.items()[node.children as usize].into_iter().zip(0..);
        let below = |(child, slot)| self.node(child, level - 1, cell * 2 + morton::child_offset(slot));
        let surfels: Vec<u32> = children.flat_map(below).collect();
        assert_eq!(node.is_occupied(), !surfels.is_empty());
        let owner = octree.pools.owners.items()[node.children as usize];
        assert_eq!((owner.place, owner.level >> 16), (TileOwner::place(cell), id.0));
        assert_eq!(owner.level & TileOwner::LEVEL_MASK, if node.is_occupied() { level } else { 0 });
        assert_eq!(owner.level & TileOwner::PLANAR != 0, node.is_planar());
        if level <= levels.region {
            assert!(surfels.iter().copied().eq(owner.first_surfel..owner.first_surfel + owner.surfel_count));
        }
        surfels
    }
}

/// Each cell of an index says what the tree holds there, and the empty cube that it promises is empty
/// and as large as it can be.
fn check_index(octree: &Octree, (id, page): (PageId, PageKey)) {
    let (levels, root) = (octree.levels, octree.pages.root().lod);
    let (mut filled, mut empty) = (Vec::new(), Vec::new());
    for key in levels.regions_over(page, levels.page_bounds(page)) {
        let (cell, mut above) = (
            levels.page_of(key).1,
            std::iter::successors(Some(key), |&key| Some(levels.parent(key))).skip(1),
        );
        let node = octree.pages.cell(id, cell);
        let is_surface = |key| matches!(octree.content(key), Some(Content::Region(placed)) if !placed.ranges.surfels.is_empty());
        let expected = match octree.content(key) {
            Some(Content::Split) => (Node::FINER, octree.pages.id(levels.page_of(levels.children(key)[0]).0)),
            _ if is_surface(key) => (Node::OCCUPIED, None),
            _ if above.clone().take((root - key.lod) as usize).any(is_surface) => {
                (Node::COARSER, octree.pages.id(levels.page_of(levels.parent(key)).0))
            }
            _ => (0, None),
        };
        let link = (node.flags & Node::LINKS != 0).then_some(PageId(node.children));
        assert_eq!((node.flags & (Node::OCCUPIED | Node::LINKS), link), expected, "{key:?}");
        let is_reached = key.lod == root
            || matches!(above.next().and_then(|key| octree.content(key)), Some(Content::Split));
        assert!(octree.content(key).is_none() || is_reached, "{key:?}");
        if node.is_void() { &mut empty } else { &mut filled }.push(cell);
    }
    let mut at_rest = octree.pages.clone();
    at_rest.lengthen_skips();
    for (&cell, octant) in empty.iter().flat_map(|cell| (0..8).map(move |octant| (cell, octant))) {
        let ahead = morton::child_offset(octant).as_ivec3() * 2 - 1;
        let offsets = filled.iter().map(|other| (other.as_ivec3() - cell.as_ivec3()) * ahead);
        let reach =
            offsets.filter(|offset| offset.min_element() >= 0).map(IVec3::max_element).fold(15, i32::min);
        let [kept, longest] =
            [&octree.pages, &at_rest].map(|pages| pages.cell(id, cell).children >> (4 * octant) & 15);
        assert!((1..=longest).contains(&kept) && longest == reach as u32, "{cell}, octant {octant}");
    }
}

pub fn check(octree: &Octree) {
    let page = (PageId(0), PageKey::FIRST);
    let mut audit = Audit { octree, page, tiles: HashSet::new(), surfels: HashSet::new() };
    for page in octree.pages.iter() {
        audit.page = page;
        audit.node(octree.pages.top(page.0), octree.levels.page, UVec3::ZERO);
        check_index(octree, page);
    }
    assert_eq!(audit.tiles.len() as u64, octree.tile_count());
    assert_eq!(octree.pools.owners.items().len(), octree.pools.tiles.items().len());

    let face = |number: u32| octree.pools.faces.items().as_flattened()[number as usize];
    let faces = || audit.surfels.iter().flat_map(|surfel| [2 * surfel, 2 * surfel + 1]);
    let used: HashSet<u32> = faces().map(|number| face(number).probe & Face::PROBE_MASK).collect();
    let placed = octree.regions().flat_map(|(_, placed)| placed.ranges.probes.clone());
    assert_eq!(used, placed.collect());
    for &number in &used {
        let is_own =
            |site: u32| audit.surfels.contains(&(site / 2)) && face(site).probe & Face::PROBE_MASK == number;
        assert!(octree.pools.probes.items()[number as usize].sites.into_iter().all(is_own));
    }

    let emitting: HashSet<u32> = faces().filter(|&number| face(number).albedo & Face::EMITS != 0).collect();
    assert_eq!(octree.emitters().map(|emitter| emitter.face).collect::<HashSet<_>>(), emitting);
    assert_eq!(octree.counts().emitters, emitting.len() as u64);
}

#[test]
fn random_scenes_keep_the_invariants() {
    let cropped = Coverage::Box(Bounds { min: DVec3::splat(-0.3), max: DVec3::splat(0.3) });
    for seed in 0..12 {
        let levels = Levels::new([16, 32, 64][seed % 3], 0, seed as u32 % 5 + 1);
        let scene = random_scene(&mut Random::new(seed as u64));
        check(&build(&scene, levels, [Coverage::Scene, cropped][seed % 2]).octree);
    }
}

#[test]
fn the_reach_of_a_full_size_index_is_right() {
    let mut scene = Scene::default();
    scene.add(shapes::sphere(0.15, 6), gray(), DAffine3::from_translation(DVec3::new(1.1, -0.7, 0.4)));
    check(&build(&scene, levels(512), STAGE).octree);
}

#[test]
fn the_top_levels_are_full_down_to_the_minimum() {
    let scene = random_scene(&mut Random::new(3));
    let sparse = build(&scene, levels(32), STAGE).octree;
    for min_level in 0..8 {
        let levels = Levels::new(32, min_level, 3);
        let full_tiles = (8u64.pow(min_level.min(4)) - 1) / 7;
        let empty = build(&Scene::default(), levels, STAGE).octree;
        check(&empty);
        assert_eq!(empty.tile_count(), full_tiles);
        let octree = build(&scene, levels, STAGE).octree;
        check(&octree);
        assert!(octree.tile_count() >= full_tiles && octree.leaf_count() == sparse.leaf_count());
    }
}

#[test]
fn the_thread_count_changes_no_byte() {
    let scene = crate::scene::builtin::atrium();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| build(&scene, levels(128), Coverage::Auto).octree)
    });
    assert!(
        one.pools.tiles.items() == many.pools.tiles.items()
            && one.pools.owners.items() == many.pools.owners.items()
    );
    assert!(
        one.pools.faces.items() == many.pools.faces.items()
            && one.pools.probes.items() == many.pools.probes.items()
    );
    assert!(content(&one) == content(&many));
}

#[test]
fn a_build_reports_its_progress_and_can_be_stopped() {
    let (scene, mut reports) = (crate::scene::builtin::cornell_box(), Vec::new());
    let start = || Voxelizer::new(&scene, levels(256), lattice(&scene, Coverage::Scene, levels(256)));
    let mut built = start();
    let Ok(_) = built.fill::<Infallible>(|progress| {
        reports.push(progress);
        ControlFlow::Continue(())
    });
    assert!(reports.len() > 2 && reports.is_sorted_by_key(|report| report.done));
    let (first, last) = (reports[0], reports[reports.len() - 1]);
    assert_eq!((last.done, last.counts.surfels), (1.0, built.octree.counts().surfels));
    assert!((first.counts.surfels as f64 / first.done / last.counts.surfels as f64 - 1.0).abs() < 0.15);
    let stopped = start().fill(|_| ControlFlow::Break("enough"));
    assert_eq!(stopped.err(), Some("enough"));
}
