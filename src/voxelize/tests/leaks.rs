//! Which room a face's light is measured in.

use std::collections::HashMap;

use super::*;

/// Of the area that faces show inside a closed room, the share whose probes look at its outside instead.
fn leaking_share(seed: u64) -> f32 {
    const HALF: f64 = 1.1;
    let (mut random, mut scene) = (Random::new(seed), Scene::default());
    let place = DAffine3::from_mat3(random_place(&mut random).matrix3);
    scene.add(shapes::cuboid(Vec3::splat(HALF as f32)), gray(), place);
    for ball in 0..6 {
        // In a corner, along an edge and on a wall.
        let radius = random.between(0.08, 0.3);
        let mut center = random.direction().signum().as_dvec3() * (HALF - f64::from(radius));
        (0..ball % 3).for_each(|axis| center[axis] *= f64::from(random.between(-0.5, 0.5)));
        scene.add(shapes::sphere(radius, 10), gray(), place * DAffine3::from_translation(center));
    }
    let octree = build(&scene, levels(128), STAGE).octree;
    let surfels = surfels(&octree);
    let is_inside = |surfel: &Found, side: usize| {
        let lifted = surfel.position.as_vec3a()
            + surfel.normal(side) * (0.5 * surfel.slab.thickness() + 0.01).min(0.3);
        place.inverse().transform_point3(octree.lattice.to_world(lifted.as_dvec3())).abs().max_element()
            < HALF
    };
    let by_number = HashMap::<_, _>::from_iter(surfels.iter().map(|surfel| (surfel.cell.index, surfel)));
    let (mut area, mut leaking) = (0.0, 0.0);
    for (surfel, side) in surfels.iter().flat_map(|surfel| [(surfel, 0), (surfel, 1)]) {
        if is_inside(surfel, side) {
            let probe = octree.pools.probes.items()[(surfel.faces[side].probe & Face::PROBE_MASK) as usize];
            let outside =
                probe.sites.iter().filter(|&&face| !is_inside(by_number[&(face / 2)], face as usize % 2));
            area += surfel.area();
            leaking += surfel.area() * surfel.albedo(side).x.ceil() * outside.count() as f32
                / probe.sites.len() as f32;
        }
    }
    leaking / area
}

#[test]
fn probes_keep_to_their_room_where_balls_touch_its_walls() {
    let shares = Vec::from_iter((0..8).map(leaking_share));
    assert!(shares.iter().all(|&share| share < 2e-5), "{shares:?}");
}
