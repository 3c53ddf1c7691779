//! The invariants of the tree, its top index and its pools.

use std::collections::HashSet;

use glam::IVec3;

use super::*;
use crate::{
    math::morton,
    octree::{Node, Probe, TileOwner},
};

/// Follows every pointer, and notes what they reach.
struct Audit<'a> {
    octree: &'a Octree,
    cascade: usize,
    tiles: HashSet<u32>,
    sheets: HashSet<u32>,
}

impl Audit<'_> {
    /// Returns the sheets under the node.
    fn node(&mut self, node: Node, level: u32, cell: UVec3) -> Vec<u32> {
        let (octree, levels) = (self.octree, self.octree.levels);
        if level == levels.region && node.is_occupied() {
            assert_eq!(octree.nodes()[levels.region_key(self.cascade, cell).0 as usize], node);
        }
        if !node.is_occupied() && level <= levels.collapse {
            assert_eq!(node, Node::default(), "an empty node is collapsed");
            return Vec::new();
        }
        if level == 1 {
            let sheets: Vec<u32> = (0..8).flat_map(|slot| node.leaf_sheets(slot)).collect();
            assert!(!sheets.is_empty() && sheets.iter().all(|&sheet| self.sheets.insert(sheet)));
            return sheets;
        }
        assert!(
            node.children > levels.index_tiles() && self.tiles.insert(node.children),
            "a tile has one parent"
        );
        let children = octree.tiles.items()[node.children as usize].into_iter().zip(0..);
        let below = |(child, slot)| self.node(child, level - 1, cell * 2 + morton::child_offset(slot));
        let sheets: Vec<u32> = children.flat_map(below).collect();
        assert_eq!(node.is_occupied(), !sheets.is_empty());
        let owner = octree.owners.items()[node.children as usize];
        assert_eq!(owner.place, TileOwner::place(cell, self.cascade));
        assert_eq!(owner.level & 0xffff, if node.is_occupied() { level } else { 0 });
        assert_eq!(owner.level & Node::PLAIN != 0, node.is_plain());
        if level <= levels.region {
            assert!(sheets.iter().copied().eq(owner.first_sheet..owner.first_sheet + owner.sheet_count));
        }
        sheets
    }
}

/// The empty cube that each cell of the index promises is empty, and as large as it can be.
fn check_reach(octree: &Octree, cascade: usize) {
    let side = octree.levels.index_side();
    let all = (0..side.pow(3)).map(|key| octree.levels.region_place(RegionKey(key)).1);
    let node = |cell: UVec3| octree.nodes()[octree.levels.region_key(cascade, cell).0 as usize];
    let (occupied, empty): (Vec<_>, Vec<_>) = all.partition(|&cell| node(cell).is_occupied());
    let regions = cells(octree, cascade).iter().filter(|cell| cell.level == octree.levels.region).count();
    assert_eq!(occupied.len(), regions);
    for (&cell, octant) in empty.iter().flat_map(|cell| (0..8).map(move |octant| (cell, octant))) {
        let ahead = morton::child_offset(octant).as_ivec3() * 2 - 1;
        let offsets = occupied.iter().map(|other| (other.as_ivec3() - cell.as_ivec3()) * ahead);
        let reach =
            offsets.filter(|offset| offset.min_element() >= 0).map(IVec3::max_element).fold(15, i32::min);
        assert_eq!(node(cell).children >> (4 * octant) & 15, reach as u32, "{cell}, octant {octant}");
    }
}

pub fn check(octree: &Octree) {
    let mut audit = Audit { octree, cascade: 0, tiles: HashSet::new(), sheets: HashSet::new() };
    for cascade in 0..octree.cascades.iter().count() {
        audit.cascade = cascade;
        audit.node(octree.root(cascade), octree.levels.root, UVec3::ZERO);
        check_reach(octree, cascade);
    }
    assert_eq!(audit.tiles.len() as u64, octree.tile_count());
    assert_eq!(octree.owners.items().len(), octree.tiles.items().len());
    for (owner, tile) in octree.owners.items().iter().zip(0..) {
        assert!(owner.level == 0 || audit.tiles.contains(&tile), "a free tile has no owner");
    }

    let face = |number: u32| octree.faces.items().as_flattened()[number as usize];
    let faces = || audit.sheets.iter().flat_map(|sheet| [2 * sheet, 2 * sheet + 1]);
    let used: HashSet<u32> = faces().map(|number| face(number).probe & Face::PROBE_MASK).collect();
    assert!(used.iter().all(|&probe| (probe as usize) < octree.probes.items().len()));
    for (probe, number) in octree.probes.items().iter().zip(0..) {
        let is_own =
            |site: u32| audit.sheets.contains(&(site / 2)) && face(site).probe & Face::PROBE_MASK == number;
        assert!(if used.contains(&number) {
            probe.sites.into_iter().all(is_own)
        } else {
            *probe == Probe::default()
        });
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
    assert!(one.tiles.items() == many.tiles.items() && one.owners.items() == many.owners.items());
    assert!(one.faces.items() == many.faces.items() && one.probes.items() == many.probes.items());
    assert!(content(&one) == content(&many));
}

#[test]
fn a_build_reports_its_progress_and_can_be_stopped() {
    let (scene, mut reports) = (crate::scene::builtin::cornell_box(), Vec::new());
    let Ok(built) = Voxelizer::build::<Infallible>(&scene, levels(256), Coverage::Scene, |progress| {
        reports.push(progress);
        ControlFlow::Continue(())
    });
    assert!(reports.len() > 2 && reports.is_sorted_by_key(|report| report.done));
    let (first, last) = (reports[0], reports[reports.len() - 1]);
    assert_eq!((last.done, last.counts.sheets), (1.0, built.octree.counts().sheets));
    assert!((first.counts.sheets as f64 / first.done / last.counts.sheets as f64 - 1.0).abs() < 0.15);
    let stopped = Voxelizer::build(&scene, levels(256), Coverage::Scene, |_| ControlFlow::Break("enough"));
    assert_eq!(stopped.err(), Some("enough"));
}
