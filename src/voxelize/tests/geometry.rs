//! The voxels and contours against brute force.

use std::collections::{HashMap, HashSet};

use super::*;
use crate::{math::lanes::Quad, octree::CONTOUR_PAD};

/// The separating-axis test of a triangle against a cube (Akenine-Möller 2001).
fn overlaps(triangle: [DVec3; 3], center: DVec3, half: f64) -> bool {
    let [a, b, c] = triangle.map(|corner| corner - center);
    let edge_axes =
        [b - a, c - b, a - c].into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
    DVec3::AXES.into_iter().chain([(b - a).cross(c - a)]).chain(edge_axes).all(|axis| {
        let (along, reach) =
            (DVec3::new(axis.dot(a), axis.dot(b), axis.dot(c)), half * axis.abs().element_sum());
        along.min_element() <= reach && along.max_element() >= -reach
    })
}

/// The leaves that overlap a triangle, once they have grown by `slack`.
fn touched(voxelizer: &Voxelizer, slack: f64) -> HashSet<UVec3> {
    let last = UVec3::splat(voxelizer.octree.levels.resolution() - 1);
    let mut leaves = HashSet::new();
    for triangle in triangles(voxelizer) {
        let bounds = Bounds::around(triangle);
        let [low, high] = [bounds.min - 1.0, bounds.max + 1.0].map(|p| p.as_uvec3().min(last));
        for (z, y) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (z, y))) {
            let row = (low.x..=high.x).map(|x| UVec3::new(x, y, z));
            leaves.extend(row.filter(|leaf| overlaps(triangle, leaf.as_dvec3() + 0.5, 0.5 + slack)));
        }
    }
    leaves
}

/// The distance to the nearest triangle (Möller and Trumbore 1997).
fn cast(triangles: &[[DVec3; 3]], origin: DVec3, direction: DVec3) -> Option<f64> {
    let hit = |&[a, b, c]: &[DVec3; 3]| {
        let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
        let found = DVec3::new((origin - a).dot(p), direction.dot(q), (c - a).dot(q)) / (b - a).dot(p);
        (found.cmpge(DVec3::ZERO).all() && found.x + found.y <= 1.0).then_some(found.z)
    };
    triangles.iter().filter_map(hit).reduce(f64::min)
}

#[test]
fn the_leaves_are_those_that_triangles_overlap() {
    let cropped = Coverage::Box(Bounds { min: DVec3::splat(-0.4), max: DVec3::splat(0.5) });
    for seed in 0..18 {
        let (resolution, coverage) = ([16, 32, 64][seed % 3], [Coverage::Scene, cropped][seed % 2]);
        let voxelizer = build(&random_scene(&mut Random::new(seed as u64)), levels(resolution), coverage);
        let leaves: HashSet<UVec3> = surfels(&voxelizer.octree)
            .iter()
            .filter(|surfel| surfel.cell.page == PageKey::FIRST)
            .map(|surfel| surfel.cell.corner)
            .collect();
        assert!(leaves.len() > 100);
        assert!(leaves.is_superset(&touched(&voxelizer, -1e-4)), "seed {seed} misses a leaf");
        assert!(leaves.is_subset(&touched(&voxelizer, 1e-4)), "seed {seed} has a leaf too many");
        if coverage == Coverage::Scene {
            assert_eq!(voxelizer.octree.leaf_count(), leaves.len() as u64);
        }
    }
}

#[test]
fn a_wall_between_two_regions_is_in_one_of_them() {
    for step in 0..40 {
        let mut scene = Scene::default();
        let reach = 1.0 + f64::from(step) * 0.37;
        let coverage = Coverage::Box(Bounds { min: DVec3::splat(-reach), max: DVec3::splat(reach * 1.1) });
        let grid = build(&scene, levels(32), coverage).octree.lattice;
        let center = grid.to_world(DVec3::new(16.5, f64::from(8 + step % 3 * 8), 16.5));
        scene.add(floor(grid.voxel as f32 * 2.0), gray(), DAffine3::from_translation(center));
        assert_eq!(build(&scene, levels(32), coverage).octree.leaf_count(), 25, "step {step}");
    }
}

#[test]
fn contours_enclose_the_surface_at_every_level() {
    for seed in 0..8 {
        let mut random = Random::new(seed);
        let voxelizer = build(&random_scene(&mut random), levels(if seed < 7 { 32 } else { 512 }), STAGE);
        let mut contours: HashMap<_, Vec<Slab>> = HashMap::new();
        for cell in cells(&voxelizer.octree) {
            let slab = cell.contour.unpack(cell.corner.as_vec3a(), (1 << cell.level) as f32);
            contours.entry((cell.level, cell.corner)).or_default().push(slab);
        }
        for [a, b, c] in triangles(&voxelizer).into_iter().flat_map(|triangle| [triangle; 30]) {
            let exact = a.lerp(b.lerp(c, random.unit().into()), random.between(0.01, 1.0).into());
            let point = exact.as_vec3a();
            let holds = |slab: &Slab| {
                point.distance(point.clamp(slab.min, slab.max)) <= CONTOUR_PAD
                    && (slab.low - CONTOUR_PAD..=slab.high + CONTOUR_PAD).contains(&slab.height(point))
            };
            for level in 0..=voxelizer.octree.levels.region {
                let around = &contours[&(level, exact.as_uvec3() >> level << level)];
                assert!(around.iter().any(holds), "seed {seed}, level {level}, {point}");
            }
        }
    }
}

#[test]
fn a_slab_s_corners_hold_what_it_was_fitted_to_and_no_more_than_its_box() {
    let mut random = Random::new(3);
    for case in 0..500 {
        let (normal, rise) = (Vec3A::from(random.direction()), [0.0, 0.2][case % 2]);
        let points = [(); 5].map(|()| {
            let offset = Vec3A::from(random.direction()) * 0.4;
            offset - normal * normal.dot(offset) * (1.0 - rise) + 3.5
        });
        let slab = Slab::fit(Vec3A::splat(3.0), 1.0, normal, &Vec::from_iter(Quad::holding(&points)));
        assert!(
            slab.corners().all(|corner| (slab.low - 1e-4..slab.high + 1e-4).contains(&slab.height(corner)))
        );
        for _ in 0..20 {
            let along = Vec3A::from(random.direction());
            let reach = slab.corners().map(|corner| corner.dot(along)).fold(f32::MIN, f32::max);
            assert!(points.iter().all(|point| point.dot(along) < reach + 1e-4), "case {case}");
        }
    }
}

#[test]
fn no_cone_leaves_a_closed_surface() {
    for seed in 0..24 {
        let (mut random, mut scene) = (Random::new(seed), Scene::default());
        let half_size = random.direction().abs() * 0.5 + 0.4;
        let mesh =
            if seed % 4 == 3 { shapes::sphere(0.9, 4 + seed as u32) } else { shapes::cuboid(half_size) };
        let place = if seed == 0 { DAffine3::IDENTITY } else { random_place(&mut random) };
        scene.add(mesh, gray(), place);
        let voxelizer = build(&scene, levels(64), STAGE);
        let (triangles, grid) = (triangles(&voxelizer), voxelizer.octree.lattice);
        for ray in 0..3000 {
            let origin = grid.to_lattice(place.transform_point3((random.direction() * 0.3).as_dvec3()));
            let (direction, spread) = (random.direction(), [0.0, 0.5][ray % 2]);
            let truth = cast(&triangles, origin, direction.as_dvec3()).unwrap() as f32;
            let found = voxelizer.octree.trace(origin, direction.into(), spread);
            let (distance, _) = found.unwrap_or_else(|| panic!("seed {seed}: ray {ray} left"));
            assert!((truth - 3.0..truth + 0.25).contains(&distance), "seed {seed}: {distance} for {truth}");
        }
    }
}

#[test]
fn a_flat_wall_is_thin_and_planar_and_wide_cones_end_high_in_it() {
    let (mut random, mut scene) = (Random::new(5), Scene::default());
    let place = random_place(&mut random);
    scene.add(floor(1.0), gray(), place);
    let octree = build(&scene, levels(128), STAGE).octree;
    assert!(surfels(&octree).iter().all(|surfel| surfel.slab.high - surfel.slab.low < 0.04));
    let origin = octree.lattice.to_lattice(place.transform_point3(DVec3::Y));
    let down = place.transform_vector3(DVec3::NEG_Y).as_vec3a();
    let ends = [0.0, 0.15, 0.5].map(|spread| octree.trace(origin, down, spread).unwrap().1.level);
    assert_eq!(ends, [0, 2, 3]);
}
