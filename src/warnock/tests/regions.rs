//! The traced outlines.

use std::collections::HashMap;

use super::*;
use crate::scene::builtin;

fn edges(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

fn area(outline: &[Vec2]) -> f32 {
    edges(outline).map(|(from, to)| from.perp_dot(to) * 0.5).sum()
}

#[test]
fn a_wall_behind_a_rectangle_is_one_region_with_a_hole() {
    let scene = scene_of(&[&rectangle([-1.0; 2], [17.0; 2], 2.0), &rectangle([2.0, 4.0], [10.0, 9.0], 1.0)]);
    let outlines =
        |region: &Region| region.outlines.iter().map(|outline| (outline.len(), area(outline))).collect();
    let found: Vec<Vec<_>> = flat_view(&scene, 2).regions().iter().map(outlines).collect();
    assert_eq!(found, [vec![(4, 256.0), (4, -40.0)], vec![(4, 40.0)]]);
}

#[test]
fn a_slanted_triangle_is_traced_as_a_triangle() {
    let corners = [[1.2, 2.1, 1.0], [14.7, 5.3, 1.0], [6.4, 14.6, 1.0]];
    let scene = scene_of(&[&corners]);
    let outline = &flat_view(&scene, 4).regions()[0].outlines[0];
    assert!(outline.len() <= 6, "{outline:?}");
    for point in outline {
        let side = |i: usize| Vec2::new(corners[i % 3][0], 16.0 - corners[i % 3][1]);
        let off = |i: usize| (side(i + 1) - side(i)).normalize().perp_dot(point - side(i)).abs();
        assert!((0..3).any(|i| off(i) < 0.002), "{point} is on no edge");
    }
    for [x, y, _] in corners {
        assert!(outline.iter().any(|corner| corner.distance(Vec2::new(x, 16.0 - y)) < 0.3), "{outline:?}");
    }
}

#[test]
fn regions_share_their_borders_and_have_their_objects_areas() {
    let scene = builtin::atrium();
    let size = UVec2::new(96, 54);
    // From under the arcade, looking down, no sky is seen.
    let camera = Camera::look_at(DVec3::new(8.5, 2.5, 0.3), DVec3::new(4.0, 0.0, 0.0), 1.0);
    let subdivision = Subdivision::new(&scene, &camera, size, 4).unwrap();
    let (mut unpaired, mut areas) = (HashMap::new(), HashMap::new());
    for region in subdivision.regions() {
        for outline in &region.outlines {
            let (sum, length) = areas.entry(region.object).or_insert((0.0, 0.0));
            *sum += area(outline);
            *length += edges(outline).map(|(from, to)| from.distance(to)).sum::<f32>();
            for (from, to) in edges(outline) {
                let [from, to] = [from, to].map(|corner| (corner * 1000.0).round().as_uvec2().to_array());
                *unpaired.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
            }
        }
    }
    for ((from, to), count) in unpaired {
        let along_edge = (0..2).any(|axis| from[axis] == to[axis] && from[axis] % (size[axis] * 1000) == 0);
        assert!(count == 0 || along_edge, "a crack from {from:?} to {to:?}");
    }
    for (object, share) in subdivision.coverage() {
        // On average a border is within half a sample; a speck of a pixel may vanish.
        let (area, length) = areas.remove(&object).unwrap_or_default();
        let expected = share as f32 * size.element_product() as f32;
        assert!((area - expected).abs() < length * 0.5 / 4.0 + 1.0, "{object:?}: {area}, not {expected}");
    }
}

#[cfg(feature = "io")]
#[test]
fn the_visible_lines_have_the_length_of_the_edges_that_are_not_hidden() {
    // The farther rectangle loses 5 of its outline behind the nearer. A fold cuts a third, and no diagonal shows.
    let mut scene =
        scene_of(&[&rectangle([1.1, 1.2], [6.1, 5.2], 1.0), &rectangle([3.1, 3.2], [9.1, 7.2], 2.0)]);
    let corners = [
        [2.3, 10.1, 1.0],
        [2.3, 14.1, 1.0],
        [7.3, 10.1, 4.0],
        [7.3, 14.1, 4.0],
        [12.3, 10.1, 1.0],
        [12.3, 14.1, 1.0],
    ];
    let fold = Mesh::new(
        corners.map(|[x, y, depth]| Vec3::new(x, y, -depth)).into(),
        vec![[0, 2, 1], [1, 2, 3], [2, 4, 3], [3, 4, 5]],
    );
    scene.add(fold.unwrap(), Material::default(), DAffine3::IDENTITY);
    let lines = flat_view(&scene, 2).lines();
    let length: f32 =
        lines.iter().flat_map(|line| line.windows(2)).map(|ends| ends[0].distance(ends[1])).sum();
    assert!((length - (18.0 + 20.0 - 5.0 + 28.0 + 4.0)).abs() < 0.02, "{length}: {lines:?}");
}
