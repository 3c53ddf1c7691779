//! Tests many cubes against many frusta, four cubes at a time.

use glam::{BVec4A, DVec3, Vec3A, Vec4};

use crate::math::{Aabb, lanes::Quad};

/// Neighbours in a list mostly are neighbours in space, so a frustum is first tried on this many quads together.
const RUN_QUADS: usize = 8;
const ALL_LANES: u32 = 0b1111;
/// Cubes are widened by this share of their distance from the origin, which is more than their rounding.
const ROUNDING: f32 = 1e-6;

/// Planes that face inwards: a point is inside if its product with each, as `(x, y, z, 1)`, is not negative.
pub type Frustum = [Vec4; 5];

/// Calls `met` with each of the `items` whose `cube`, given by centre and half side, may touch any of the `frusta`.
pub fn find_touched<T>(
    items: &mut [T],
    cube: impl Fn(&T) -> (DVec3, f64),
    frusta: &[Frustum],
    mut met: impl FnMut(&mut T),
) {
    // With how far along each plane's normal a cube's corner lies from its centre, in half sides.
    let frusta = Vec::from_iter(frusta.iter().map(|frustum| {
        frustum.map(|plane| (Vec3A::from_vec4(plane), plane.w, plane.truncate().abs().element_sum()))
    }));
    let mut quads = Vec::with_capacity(RUN_QUADS);
    for run in items.chunks_mut(4 * RUN_QUADS) {
        let mut around = Aabb::EMPTY;
        quads.clear();
        quads.extend(run.chunks(4).map(|four| {
            let [a, b, c, d] = std::array::from_fn(|lane| {
                let (center, half) = cube(&four[lane.min(four.len() - 1)]);
                let center = center.as_vec3a();
                let half = half as f32 + ROUNDING * center.abs().max_element();
                around = around.union(Aabb { min: center - half, max: center + half });
                (center, half)
            });
            (Quad::new([a.0, b.0, c.0, d.0]), Vec4::new(a.1, b.1, c.1, d.1), 0)
        }));
        let (center, half_size) = (around.center(), around.half_size());
        let reaches_run = |&(normal, offset, _): &(Vec3A, f32, f32)| {
            (normal * center + normal.abs() * half_size).element_sum() + offset >= 0.0
        };
        for planes in frusta.iter().filter(|planes| planes.iter().all(reaches_run)) {
            let mut is_all_met = true;
            for (centers, halves, lanes) in quads.iter_mut().filter(|(.., lanes)| *lanes != ALL_LANES) {
                let inside = planes.iter().fold(BVec4A::TRUE, |inside, &(normal, offset, reach)| {
                    inside & (centers.dot(normal) + *halves * reach + offset).cmpge(Vec4::ZERO)
                });
                *lanes |= inside.bitmask();
                is_all_met &= *lanes == ALL_LANES;
            }
            if is_all_met {
                break;
            }
        }
        let mut lanes: u32 = quads.iter().rev().fold(0, |all, &(.., lanes)| all << 4 | lanes);
        while let Some(item) = run.get_mut(lanes.trailing_zeros() as usize) {
            met(item);
            lanes &= lanes - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Bounds, Random};

    #[test]
    fn it_finds_the_cubes_with_a_corner_inside_each_plane_of_some_volume() {
        let mut random = Random::new(1);
        let cubes = Vec::from_iter((0..203).map(|number| {
            (
                DVec3::X * f64::from(number - 100) * 0.1 + random.direction().as_dvec3(),
                f64::from(random.unit()),
            )
        }));
        let frusta = [(); 3].map(|()| [(); 5].map(|()| random.direction().extend(random.unit())));
        let touches = |number: &usize| {
            let corners = Bounds::at(cubes[*number].0).padded(cubes[*number].1).corners();
            let has_corner =
                |plane: &Vec4| corners.iter().any(|corner| plane.dot(corner.as_vec3().extend(1.0)) >= 0.0);
            frusta.iter().any(|frustum| frustum.iter().all(has_corner))
        };
        let mut found = Vec::new();
        let mut numbers = Vec::from_iter(0..cubes.len());
        find_touched(&mut numbers, |&number| cubes[number], &frusta, |&mut number| found.push(number));
        assert!((10..190).contains(&found.len()), "{}", found.len());
        assert_eq!(found, Vec::from_iter((0..cubes.len()).filter(touches)));
    }
}
