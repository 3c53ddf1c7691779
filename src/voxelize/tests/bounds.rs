//! What the first page covers, for ordinary scenes and absurd ones.

use super::*;
use crate::scene::builtin;

fn inner_side(octree: &Octree) -> f64 {
    octree.lattice.voxel * f64::from(octree.levels.resolution())
}

#[test]
fn a_room_on_a_huge_plane_keeps_its_fine_voxels() {
    for half in [30.0, 1000.0, 1e5] {
        let mut scene = Scene::default();
        scene.add(
            shapes::cuboid(Vec3::splat(2.0)),
            gray(),
            DAffine3::from_translation(DVec3::new(7.0, 2.1, -3.0)),
        );
        scene.add(floor(half), gray(), DAffine3::IDENTITY);
        let voxelizer = build(&scene, levels(64), Coverage::Auto);
        let octree = &voxelizer.octree;
        assert!((4.0..5.0).contains(&inner_side(octree)), "{half}: {}", inner_side(octree));
        structure::check(octree);
        assert!(inner_side(&build(&scene, levels(64), Coverage::Scene).octree) > 2.0 * f64::from(half));

        // Coarser pages have the rest of the plane, with leaves in proportion to their distance.
        let outer = surfels(octree).into_iter().filter(|surfel| surfel.cell.page != PageKey::FIRST);
        let mut area = 0.0;
        for surfel in outer {
            let leaf = leaf_size(surfel.cell.page.lod);
            area += f64::from(surfel.area()) * (leaf * octree.lattice.voxel).powi(2);
            assert!(8.0 * leaf < 64.0 + surfel.position.length());
        }
        let expected = (2.0 * f64::from(half)).powi(2);
        assert!((area / expected - 1.0).abs() < 0.03, "{half}: {area} for {expected}");
    }
}

/// A room 8 wide on a ground 400 wide, with a ball of `rings` at each of `places`.
fn room_with(rings: u32, places: impl Iterator<Item = DVec3>) -> Scene {
    let mut scene = Scene::default();
    scene.add(floor(200.0), gray(), DAffine3::IDENTITY);
    scene.add(shapes::cuboid(Vec3::new(4.0, 1.5, 4.0)), gray(), DAffine3::from_translation(DVec3::Y * 1.5));
    for place in places {
        scene.add(shapes::sphere(0.4, rings), gray(), DAffine3::from_translation(place));
    }
    scene
}

#[test]
fn a_bare_corridor_does_not_coarsen_the_furnished_room_beside_it() {
    let desks = (0..25).map(|i| DVec3::new(f64::from(i % 5 - 2), 0.5, f64::from(i / 5 - 2)));
    let mut scene = room_with(8, desks);
    for bay in -5..=5 {
        let place = DAffine3::from_translation(DVec3::new(5.0, 1.0, f64::from(bay) * 4.0));
        scene.add(shapes::cuboid(Vec3::new(1.0, 1.0, 2.0)), gray(), place);
    }
    let side = inner_side(&build(&scene, levels(64), Coverage::Auto).octree);
    assert!((8.0..15.0).contains(&side), "{side}");
}

#[test]
fn a_finely_modelled_ornament_does_not_take_the_voxels_from_its_room() {
    let scene = room_with(120, [DVec3::Y].into_iter());
    let side = inner_side(&build(&scene, levels(64), Coverage::Auto).octree);
    assert!((8.0..10.0).contains(&side), "{side}");
}

#[test]
fn a_stray_object_far_away_does_not_coarsen_the_voxels() {
    let mut scene = Scene::default();
    scene.add(shapes::sphere(1.0, 30), gray(), DAffine3::IDENTITY);
    scene.add(shapes::cuboid(Vec3::ONE), gray(), DAffine3::from_translation(DVec3::X * 500.0));
    assert!(inner_side(&build(&scene, levels(32), Coverage::Auto).octree) < 3.0);
}

#[test]
fn compact_scenes_are_covered_whole() {
    let mut room = Scene::default();
    room.add(shapes::cuboid(Vec3::splat(3.0)), gray(), DAffine3::IDENTITY);
    room.add(shapes::sphere(0.5, 30), gray(), DAffine3::IDENTITY);
    for scene in [room, builtin::cornell_box()] {
        let [auto, whole] = [Coverage::Auto, Coverage::Scene].map(|c| build(&scene, levels(32), c).octree);
        assert!(auto.lattice == whole.lattice && whole.pages.iter().count() == 1);
    }
}

#[test]
fn a_scene_gives_the_same_leaves_at_any_place_and_scale() {
    let count = |place: DAffine3| {
        let mut scene = Scene::default();
        scene.add(shapes::sphere(1.0, 9), gray(), place);
        build(&scene, levels(32), Coverage::Auto).octree.leaf_count()
    };
    let scaled = |scale: f64| DAffine3::from_scale(DVec3::splat(scale));
    for place in [scaled(1e-20), scaled(1e30), DAffine3::from_translation(DVec3::splat(6e6))] {
        assert_eq!(count(place), count(DAffine3::IDENTITY));
    }
}

#[test]
fn absurd_scenes_give_sound_octrees() {
    let extremes = [0.0, 1e-300, 1e-30, 1e30, 1e300, f64::MAX, f64::INFINITY, f64::NAN];
    let places = extremes.into_iter().flat_map(|value| {
        let scales = [DVec3::splat(value), DVec3::new(1.0, value, 1.0)].map(DAffine3::from_scale);
        scales.into_iter().chain([DAffine3::from_translation(DVec3::X * -value)])
    });
    let mut random = Random::new(2);
    let check = |octree: &Octree| {
        structure::check(octree);
        assert!(surfels(octree).iter().all(|surfel| surfel.position.is_finite()));
        assert!(octree.emitters().all(|emitter| emitter.weight.is_finite()));
    };
    for (place, value) in places.zip(extremes.into_iter().cycle()) {
        let point = Coverage::Box(Bounds { min: DVec3::ZERO, max: DVec3::splat(value) });
        for (coverage, alone) in
            [(Coverage::Auto, true), (Coverage::Auto, false), (Coverage::Scene, false), (point, false)]
        {
            let mut scene = Scene::default();
            if !alone {
                let odd = Vec3::splat(value as f32);
                let material = Material {
                    emission: odd,
                    roughness: odd.x,
                    transmission: -odd.x,
                    ..Material::matte(odd)
                };
                scene.add(shapes::sphere(1.0, 5), material, DAffine3::IDENTITY);
            }
            let mut voxelizer = build(&scene, levels(16), coverage);
            let object = scene.add(random_mesh(&mut random), random_material(&mut random), place);
            check(&build(&scene, levels(16), coverage).octree);
            update(&mut voxelizer, &scene);
            check(&voxelizer.octree);
            scene.objects.remove(object);
            update(&mut voxelizer, &scene);
            check(&voxelizer.octree);
            assert!(!alone || voxelizer.octree.leaf_count() == 0, "{place:?} left voxels behind");
        }
    }
}
