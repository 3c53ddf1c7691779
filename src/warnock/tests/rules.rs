//! Each rule, and the classic hard cases.

use super::*;

/// Finished squares as `[empty, single, surrounded, nearest, sample]`.
fn counts(polygons: &[&[[f32; 3]]]) -> [u64; 5] {
    flat_view(&scene_of(polygons), 1).rule_counts()
}

#[test]
fn a_square_that_no_polygon_touches_is_background() {
    // Its box overlaps the picture, but the triangle passes by the corner.
    let beside = [[40.0, -5.0, 1.0], [40.0, 40.0, 1.0], [-5.0, 40.0, 1.0]];
    assert_eq!(counts(&[]), [1, 0, 0, 0, 0]);
    assert_eq!(counts(&[&beside, &wall(-1.0)]), [1, 0, 0, 0, 0]);
}

#[test]
fn one_contained_or_overlapping_polygon_is_drawn_without_splitting() {
    let contained = [[2.0, 2.0, 1.0], [10.25, 2.0, 1.0], [2.0, 10.25, 1.0]];
    let overlapping = [[-9.0, 0.0, 1.0], [8.25, 0.0, 1.0], [-9.0, 17.25, 1.0]];
    for triangle in [contained, overlapping] {
        let scene = scene_of(&[&triangle]);
        let subdivision = flat_view(&scene, 1);
        assert_eq!(subdivision.rule_counts(), [0, 1, 0, 0, 0]);
        // Rows of 8, 7, … 1 centres.
        assert_eq!(subdivision.image(Layer::Depth).iter().sum::<Vec3>().x, 36.0);
        assert_eq!(shares(&subdivision), [36.0 / 256.0]);
    }
}

#[test]
fn one_surrounding_polygon_fills_the_square() {
    assert_eq!(counts(&[&wall(3.0)]), [0, 0, 1, 0, 0]);
}

#[test]
fn a_surrounding_polygon_that_is_nearest_at_all_corners_hides_the_rest() {
    let scene = scene_of(&[&wall(5.0), &wall(3.0), &rectangle([2.0, 2.0], [9.0, 9.0], 4.0)]);
    assert_eq!(flat_view(&scene, 1).rule_counts(), [0, 0, 0, 1, 0]);
    assert_eq!(shares(&flat_view(&scene, 1)), [0.0, 1.0, 0.0]);
}

#[test]
fn a_polygon_that_is_nearer_at_one_corner_forces_splits_down_to_the_pixel_there() {
    // It comes through the wall only where x + y < 0.5, short of the first pixel's centre.
    let leaning = wall(0.0).map(|[x, y, _]| [x, y, 19.5 + x + y]);
    let scene = scene_of(&[&wall(20.0), &leaning]);
    assert_eq!(flat_view(&scene, 1).rule_counts(), [0, 0, 0, 9, 4]);
    assert_eq!(shares(&flat_view(&scene, 1)), [1.0, 0.0]);
}

#[test]
fn children_do_not_inherit_a_hidden_polygon() {
    let corner = [[1.0, 1.0, 1.0], [3.0, 1.0, 1.0], [1.0, 3.0, 1.0]];
    assert_eq!(counts(&[&wall(2.0), &wall(3.0), &corner]), counts(&[&wall(2.0), &corner]));
}

#[test]
fn polygons_that_pierce_each_other_meet_along_their_line_of_intersection() {
    let slope = wall(0.0).map(|[x, y, _]| [x, y, 16.0 + x]);
    assert_eq!(shares(&flat_view(&scene_of(&[&wall(20.0), &slope]), 1)), [0.75, 0.25]);
}

#[test]
fn bars_that_overlap_in_a_cycle_each_cover_one_neighbour() {
    let mut bar = [[2.0, 2.0, 1.0], [14.0, 2.0, 3.0], [14.0, 5.0, 3.0], [2.0, 5.0, 1.0]];
    let mut scene = Scene::default();
    for _ in 0..4 {
        add_polygon(&mut scene, &bar, Material::default());
        bar = bar.map(|[x, y, depth]| [16.0 - y, x, depth]);
    }
    assert_eq!(shares(&flat_view(&scene, 1)), [27.0 / 256.0; 4]);
}

#[test]
fn of_two_polygons_in_one_plane_the_earlier_wins_without_splitting() {
    let tilt = |[x, y, _]: [f32; 3]| [x, y, 9.0 + 0.25 * x + 0.5 * y];
    let scene = scene_of(&[&wall(0.0).map(tilt), &rectangle([1.0, 3.0], [12.0, 10.0], 0.0).map(tilt)]);
    assert_eq!(flat_view(&scene, 1).rule_counts(), [0, 0, 0, 1, 0]);
    assert_eq!(shares(&flat_view(&scene, 1)), [1.0, 0.0]);
}

#[test]
fn degenerate_triangles_are_not_polygons() {
    let point = [[4.5, 4.5, 1.0]; 3];
    let line = [[0.5, 0.5, 1.0], [4.5, 4.5, 1.0], [9.5, 9.5, 1.0]];
    let edge_on = [[4.5, 0.0, 1.0], [4.5, 9.0, 1.0], [4.5, 5.0, 2.0]];
    assert_eq!(counts(&[&point, &line, &edge_on, &wall(3.0)]), [0, 0, 1, 0, 0]);
}

#[test]
fn the_squares_cover_a_picture_of_any_size_exactly_once() {
    let scene = crate::scene::builtin::cornell_box();
    for (width, height, samples) in [(1, 1, 1), (1, 1, 5), (37, 5, 3), (3, 130, 2), (65, 64, 1)] {
        let size = UVec2::new(width, height);
        let mut hits = vec![0; (size * samples).element_product() as usize];
        for square in Subdivision::new(&scene, &scene.cameras[0], size, samples).unwrap().squares() {
            let [min, max] =
                [square.min, square.max].map(|corner| (corner * samples as f32).round().as_uvec2());
            (min.y..max.y)
                .for_each(|y| (min.x..max.x).for_each(|x| hits[(y * width * samples + x) as usize] += 1));
        }
        assert!(hits.iter().all(|&count| count == 1), "{size} at {samples}");
    }
}

#[test]
fn pictures_past_a_limit_are_refused() {
    let scene = Scene::default();
    let error = |width, samples| Subdivision::new(&scene, &flat_camera(), UVec2::splat(width), samples).err();
    assert_eq!([error(0, 1), error(16385, 1)], [Some(WarnockError::Size); 2]);
    assert_eq!([error(8, 0), error(8, 17)], [Some(WarnockError::Samples); 2]);
    assert_eq!([error(16384, 2), error(16384, 4)], [None, Some(WarnockError::TooManySamples(1 << 32))]);
}
