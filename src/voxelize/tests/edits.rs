//! Updates against fresh builds.

use super::*;
use crate::{
    octree::{Probe, Store},
    scene::builtin::wobble,
    voxelize::{
        fragments::Fragments,
        index::{Edit, Held},
        leaves::Leaves,
        place::Place,
        reuse::KeptLeaves,
        tasks::Task,
    },
};

pub fn random_edit(scene: &mut Scene, random: &mut Random) {
    let ids: Vec<_> = scene.objects.iter().map(|(id, _)| id).collect();
    let Some(&id) = ids.get(random.bits() as usize % (ids.len() + 1)) else {
        add_random(scene, random);
        return;
    };
    let object = scene.objects.get_mut(id).unwrap();
    match random.bits() % 8 {
        0 => scene.objects.remove(id),
        1 => scene.meshes.replace(object.mesh, random_mesh(random)),
        2 => scene.materials.replace(object.material, random_material(random)),
        3 => object.transforms.push(random_place(random)),
        4 => object.transforms.truncate(object.transforms.len().saturating_sub(1)),
        5 => {
            scene.objects.remove(id);
            add_random(scene, random);
        }
        _ => object.transforms.iter_mut().take(1).for_each(|transform| *transform = random_place(random)),
    }
}

/// Copies only what a store says has changed, as an upload does.
fn upload<T: Copy + Default + PartialEq>(store: &mut Store<T>, mirror: &mut Vec<T>) {
    mirror.resize(store.items().len(), T::default());
    store
        .take_dirty()
        .into_iter()
        .for_each(|range| mirror[range.clone()].copy_from_slice(&store.items()[range]));
    assert!(mirror == store.items());
}

#[test]
fn any_series_of_edits_equals_a_fresh_build() {
    let cropped = Coverage::Box(Bounds { min: DVec3::splat(-0.5), max: DVec3::splat(0.5) });
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let levels = Levels::new([32, 64][seed as usize % 2], [0, 0, 2, 4][seed as usize % 4], 3);
        let coverage = if seed < 5 { STAGE } else { cropped };
        let mut scene = random_scene(&mut random);
        let mut voxelizer = build(&scene, levels, coverage);
        let mut mirror: (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = Default::default();
        let mut stream = Stream::default();
        for step in 0..20 {
            (0..=random.bits() % 3).for_each(|_| random_edit(&mut scene, &mut random));
            edit(&mut stream, &voxelizer.index.scene, &scene);
            (0..2).for_each(|_| _ = stream.advance(&mut voxelizer, &WAITING));
            let octree = &mut voxelizer.octree;
            let fresh = build_on(&scene, levels, octree.lattice);
            assert!(content(octree) == content(&fresh.octree), "seed {seed}, step {step}");
            structure::check(octree);
            upload(&mut octree.pools.tiles, &mut mirror.0);
            upload(&mut octree.pools.owners, &mut mirror.1);
            upload(&mut octree.pools.contours, &mut mirror.2);
            upload(&mut octree.pools.faces, &mut mirror.3);
            upload(&mut octree.pools.sites, &mut mirror.4);
            upload(&mut octree.pools.probes, &mut mirror.5);
            upload(&mut octree.pages.index, &mut mirror.6);
        }
    }
}

#[test]
fn a_long_series_of_edits_does_not_grow_the_pools() {
    let mut random = Random::new(11);
    let mut scene = random_scene(&mut random);
    let movers: Vec<_> = scene.objects.iter().map(|(id, _)| id).collect();
    let mut voxelizer = build(&scene, levels(64), STAGE);
    let mut peak = [0; 3];
    for step in 0..600 {
        scene.objects.get_mut(movers[step % movers.len()]).unwrap().transforms[0] = random_place(&mut random);
        update(&mut voxelizer, &scene);
        let octree = &voxelizer.octree;
        let tiles = octree.tile_count() as usize;
        let probes = octree.regions().map(|(_, placed)| placed.ranges.probes.len()).sum();
        let live = [tiles, surfels(octree).len(), probes];
        peak = std::array::from_fn(|pool| peak[pool].max(live[pool]));
    }
    let Counts { tiles, surfels, probes, .. } = voxelizer.octree.counts();
    for (needed, held) in peak.into_iter().zip([tiles, surfels, probes]) {
        assert!((held as usize) < needed * 5 / 4, "{held} are held where {needed} were the most needed");
    }
}

#[test]
fn only_the_regions_of_what_moved_are_built_again() {
    let mut scene = Scene::default();
    scene.add(shapes::cuboid(Vec3::splat(1.9)), gray(), DAffine3::IDENTITY);
    let ball = scene.add(wobble(0.3, 0.0), gray(), DAffine3::from_translation(DVec3::splat(0.26)));
    let mut voxelizer = build(&scene, levels(64), STAGE);
    assert_eq!(update(&mut voxelizer, &scene).added, []);

    let old_probes = voxelizer.octree.pools.probes.items().to_vec();
    voxelizer.octree.pools.contours.take_dirty();
    scene.meshes.replace(scene.objects.get(ball).unwrap().mesh, wobble(0.3, 1.0));
    let applied = update(&mut voxelizer, &scene);
    assert_eq!(applied.added, [levels(64).region_in(PageKey::FIRST, UVec3::splat(4))]);
    let octree = &mut voxelizer.octree;
    assert!(octree.pools.contours.take_dirty().iter().map(|range| range.len()).sum::<usize>() < 300);
    assert!(!applied.successions.is_empty());
    for &[new, old] in &applied.successions {
        assert!(octree.pools.probes.items()[new as usize] != Probe::default());
        assert!(old_probes[old as usize] != Probe::default());
    }
}

#[test]
fn an_object_that_leaves_the_bounds_is_covered_with_nothing_else_rebuilt() {
    let unit = Coverage::Box(Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE });
    for coverage in [Coverage::Auto, Coverage::Scene, unit] {
        let mut scene = Scene::default();
        scene.add(floor(1.0), gray(), DAffine3::IDENTITY);
        let ball = scene.add(shapes::sphere(0.3, 8), gray(), DAffine3::IDENTITY);
        let mut voxelizer = build(&scene, levels(64), coverage);
        let (lattice, floor) = (voxelizer.octree.lattice, Bounds::around([DVec3::NEG_ONE, DVec3::ONE]));
        for step in 1..=60 {
            let center = DVec3::new(-0.05, 0.01, 0.0) * f64::from(step).powf(2.5);
            scene.objects.get_mut(ball).unwrap().transforms[0].translation = center;
            let (applied, octree) = (update(&mut voxelizer, &scene), &voxelizer.octree);
            let furthest = surfels(octree).into_iter().map(|surfel| lattice.to_world(surfel.position).x);
            assert!(furthest.fold(0.0, f64::min) < center.x + 0.1, "{coverage:?}, step {step}");
            let is_on_floor =
                |key| floor.touches(Bounds::at(lattice.to_world(octree.levels.region_bounds(key).center())));
            assert!(step < 8 || !applied.added.into_iter().any(is_on_floor), "{coverage:?}, step {step}");
        }
        assert!(voxelizer.octree.lattice == lattice && voxelizer.octree.pages.root().lod > 8);
        structure::check(&voxelizer.octree);
    }
}

#[test]
fn an_edit_cuts_no_still_triangle_in_the_leaves_beside_it() {
    let cut = |rings| {
        let mut scene = Scene::default();
        scene.add(shapes::sphere(1.0, rings), gray(), DAffine3::IDENTITY);
        let center = DVec3::new(0.7, 0.2, 0.2);
        let ball = scene.add(wobble(0.1, 0.0), gray(), DAffine3::from_translation(center));
        let Voxelizer { octree, index, .. } = build(&scene, levels(64), STAGE);
        let key = octree.levels.region_at(0, octree.lattice.to_lattice(center));
        let (mut kept, mut fragments, mut leaves) = <(KeptLeaves, Fragments, Leaves)>::default();
        [1.0, 2.0].map(|seconds| {
            scene.meshes.replace(scene.objects.get(ball).unwrap().mesh, wobble(0.1, seconds));
            let reuse = kept.lend(&[Task::Whole(key)], [(ball, 0)].into_iter().collect());
            reuse.gather(
                key,
                &index.updated(Edit {
                    scene: scene.clone(),
                    objects: [(ball, Held::of(&scene, ball))].into_iter().collect(),
                    ..Edit::default()
                }),
                &Place::new(octree.levels, key),
                &mut fragments,
                &mut leaves,
            );
            kept.take_back(reuse);
            fragments.len()
        })
    };
    let [few, dense] = [20, 300].map(cut);
    assert!(dense[0] > few[0] + 1000, "the first edit has to cut the region: {dense:?} and {few:?}");
    assert_eq!(dense[1], few[1]);
}

#[test]
fn an_edit_leaves_the_regions_that_only_its_box_touches() {
    let mut scene = Scene::default();
    scene.add(shapes::sphere(0.2, 12), gray(), DAffine3::IDENTITY);
    let shell = scene.add(shapes::sphere(1.5, 24), gray(), DAffine3::IDENTITY);
    let mut voxelizer = build(&scene, levels(128), STAGE);
    let inner = voxelizer.octree.levels.region_at(0, voxelizer.octree.lattice.to_lattice(DVec3::X * 0.2));
    assert!(voxelizer.octree.content(inner).is_some());
    scene.objects.get_mut(shell).unwrap().transforms[0].translation.x = 0.1;
    let applied = update(&mut voxelizer, &scene);
    assert!(!applied.removed.is_empty() && !applied.removed.contains(&inner));
    assert!(content(&voxelizer.octree) == content(&build(&scene, levels(128), STAGE).octree));
}
