//! Faces that another surfel of their leaf divides between two rooms.

use glam::Vec3A;

use super::{
    fragments::{Fragment, Fragments},
    surfel::Surfel,
};
use crate::{
    math::lanes,
    octree::{Face, MAX_SURFELS_IN_LEAF, Slab},
};

/// Leaves by which a surface must pass another to count as lying beyond it.
const BEYOND: f32 = 1e-3;

/// Where a partition stands on a floor, the floor's face lies in two rooms but has one light. The
/// face is marked, so that a cone from the other room takes the partition's light instead. So is a
/// face that ends at a corner, because its contour juts out beyond it.
pub fn mark_partitions(surfels: &mut [Surfel], groups: &[Vec<&Fragment>], fragments: &Fragments) {
    // Whether surfel `a` reaches beyond the front, and the back, of surfel `b`.
    let mut passes = [[[false; 2]; MAX_SURFELS_IN_LEAF]; MAX_SURFELS_IN_LEAF];
    let count = surfels.len();
    for a in 0..count {
        for (b, Surfel { slab, .. }) in surfels.iter().enumerate().filter(|&(b, _)| b != a) {
            let corners = groups[a].iter().flat_map(|fragment| fragments.corners_of(fragment));
            let ([low, high], level) = (lanes::reach(corners, slab.normal), slab.normal.dot(slab.center));
            passes[a][b] = [high - level > slab.high + BEYOND, low - level < slab.low - BEYOND];
        }
    }
    for (a, b) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
        if a.max(b) >= count || passes[a][b] == [false; 2] || surfels[b].contour.opacity() < 1.0 {
            continue;
        }
        let behind = surfels[b].slab.height(surfels[a].site) < surfels[b].slab.middle();
        let mark = 1 << b << Face::PARTITIONS_SHIFT | (u32::from(behind) << b | 1 << a) << Face::ROOM_SHIFT;
        let glows = surfels[a].sides.iter().any(|side| side.emission != Vec3A::ZERO);
        let dimming = if glows { dimmer_room(&groups[a], &surfels[b].slab) } else { Vec3A::ONE };
        for (side, stands_here) in surfels[a].sides.iter_mut().zip(passes[b][a]) {
            if stands_here {
                side.face.albedo |= mark;
                side.emission *= dimming;
            }
        }
    }
}

/// A face has one emission for both rooms, so it takes the lower. This is that, as a share of the mean.
fn dimmer_room(group: &[&Fragment], wall: &Slab) -> Vec3A {
    let mut rooms = [(Vec3A::ZERO, 0.0); 2];
    for fragment in group {
        let (power, area) = &mut rooms[usize::from(wall.height(fragment.centroid) < wall.middle())];
        *power += fragment.look.emission * fragment.area;
        *area += fragment.area;
    }
    let [(first, first_area), (second, second_area)] = rooms;
    if first_area.min(second_area) == 0.0 {
        return Vec3A::ONE;
    }
    let mean = (first + second) / (first_area + second_area);
    (first / first_area).min(second / second_area) / mean.max(Vec3A::splat(f32::MIN_POSITIVE))
}
