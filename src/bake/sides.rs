//! Finds which sides of two-sided surfaces can be reached, by random walks that start on them.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{
    geometry::{direction_around, islands, key_of},
    obstacles::{Group, Obstacles, Sides},
};
use crate::{math::Random, scene::world};

/// An island's walks grow with its area, and reach `MOST_WALKS` at this share of all the two-sided area.
const LARGE: f64 = 0.01;
const LEAST_WALKS: f64 = 8.0;
const MOST_WALKS: f64 = 128.0;
const STEPS: usize = 5;
/// A space whose chords are longer than this many metres on average is a room, however well it is closed.
const ROOMY: f64 = 1.0;
/// To clear rounding, a walk starts above its triangle by this share of the triangle's distance from its mesh's origin.
const CLEARANCE: f64 = 4e-6;

/// Connected triangles. Each has the running sum of their areas, by which walks choose where to start.
struct Island<'a> {
    group: &'a Group<'a>,
    triangles: Vec<(u32, f64)>,
}

struct Walker<'a> {
    obstacles: &'a Obstacles<'a>,
    /// The lamps and the cameras.
    beacons: Vec<DVec3>,
}

impl Walker<'_> {
    /// A point just off a triangle, and the normal there. `sign` gives 1 for its front, and −1 for its back.
    fn leave(
        &self,
        world::Spot { instance, triangle, weights }: world::Spot,
        sign: impl Fn(DVec3) -> f64,
    ) -> (DVec3, Vec3) {
        let ([a, b, c], origin) =
            (self.obstacles.corners(instance, triangle), self.obstacles.transform(instance).translation);
        let front = self.obstacles.area_vector(instance, triangle).normalize_or(DVec3::Y);
        let (normal, extent) = (
            front * sign(front),
            [a, b, c].map(|corner| corner.distance(origin)).into_iter().fold(0.0, f64::max),
        );
        (a * weights.x + b * weights.y + c * weights.z + normal * (CLEARANCE * extent), normal.as_vec3())
    }

    /// Whether a walk from that side gets to the sky, a light or a camera, or goes through a room.
    fn reaches(&self, Island { group, triangles }: &Island, sign: f64, walks: usize) -> bool {
        let (mut random, mut length) = (Random::new(triangles[0].0.into()), 0.0);
        for walk in 0..walks {
            let area =
                triangles[triangles.len() - 1].1 * (walk as f64 + f64::from(random.unit())) / walks as f64;
            let triangle = triangles
                [triangles.partition_point(|&(_, end)| end < area).min(triangles.len() - 1)]
            .0 as usize;
            let instance = group.instances[random.bits() as usize % group.instances.len()];
            let (u, v) = (f64::from(random.unit()).sqrt(), f64::from(random.unit()));
            let weights = DVec3::new(1.0 - u, u * v, u * (1.0 - v));
            let (mut point, mut normal) = self.leave(world::Spot { instance, triangle, weights }, |_| sign);
            for _ in 0..STEPS {
                let beacon = self.beacons.get(random.bits() as usize % self.beacons.len().max(1));
                let way = direction_around(normal, random.unit().sqrt(), random.unit()).as_dvec3();
                let Some(hit) = self.obstacles.first(point, way, f64::INFINITY) else { return true };
                let met = self.obstacles.material(hit.spot.instance);
                // The inside of a bulb glows too, and nobody sees it.
                let glows = met.emission != Vec3::ZERO && hit.spot.instance != instance;
                if glows || beacon.is_some_and(|&beacon| self.obstacles.is_clear(point, beacon)) {
                    return true;
                }
                length += hit.distance;
                (point, normal) = self.leave(hit.spot, |front| -front.dot(way).signum());
            }
        }
        length > ROOMY * (walks * STEPS) as f64
    }
}

fn islands_of<'a>(obstacles: &Obstacles, group: &'a Group) -> Vec<Island<'a>> {
    let mesh = group.drawable.mesh;
    let roots = islands((0..mesh.triangles().len()).map(|number| world::corners(mesh, number).map(key_of)));
    let mut order = Vec::from_iter(0..roots.len() as u32);
    order.sort_by_key(|&triangle| roots[triangle as usize]);
    let each = order.chunk_by(|&a, &b| roots[a as usize] == roots[b as usize]).map(|triangles| {
        let ends = triangles.iter().scan(0.0, |area, &triangle| {
            *area += obstacles.area_vector(group.instances[0], triangle as usize).length()
                * group.instances.len() as f64;
            Some((triangle, *area))
        });
        Island { group, triangles: ends.collect() }
    });
    each.collect()
}

/// Fills in the `sides` of each group that needs them.
pub fn find(obstacles: &mut Obstacles) {
    let scene = obstacles.world.scene;
    let lamps = scene
        .lights
        .iter()
        .filter(|(_, light)| light.is_lamp() && light.shines())
        .map(|(_, lamp)| lamp.position);
    let walker = Walker {
        obstacles,
        beacons: lamps.chain(scene.cameras.iter().map(|camera| camera.position)).collect(),
    };
    let islands: Vec<_> = (obstacles.groups.par_iter())
        .map(|group| {
            if group.is_mapped() && group.drawable.material.double_sided {
                islands_of(obstacles, group)
            } else {
                Vec::new()
            }
        })
        .collect();
    let area = |island: &Island| island.triangles[island.triangles.len() - 1].1;
    let large = LARGE * islands.iter().flatten().map(area).sum::<f64>();
    let judge = |island: &Island| {
        let walks = (MOST_WALKS * area(island) / large).clamp(LEAST_WALKS, MOST_WALKS) as usize;
        match walker.reaches(island, -1.0, walks) {
            false => Sides::Front,
            true if walker.reaches(island, 1.0, MOST_WALKS as usize) => Sides::Both,
            true => Sides::Back,
        }
    };
    let each = islands.par_iter().map(|islands| {
        let mut sides = vec![Sides::Front; islands.iter().map(|island| island.triangles.len()).sum()];
        for (island, found) in islands.iter().zip(islands.par_iter().map(judge).collect::<Vec<_>>()) {
            island.triangles.iter().for_each(|&(triangle, _)| sides[triangle as usize] = found);
        }
        sides
    });
    let found: Vec<_> = each.collect();
    obstacles.groups.iter_mut().zip(found).for_each(|(group, sides)| group.sides = sides);
}
