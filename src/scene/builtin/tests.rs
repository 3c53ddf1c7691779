use super::*;

#[test]
fn the_atrium_is_a_lit_scene_of_moderate_size() {
    let mut scene = atrium();
    assert!((40_000..=100_000).contains(&scene.triangle_count()), "{}", scene.triangle_count());
    assert!((scene.bounds().size().x - 20.0).abs() < 1.5);
    assert!(!scene.cameras.is_empty() && !scene.light_if_dark());
}

#[test]
#[cfg(feature = "io")]
fn one_object_of_the_atrium_moves_and_ends_where_it_began() {
    let (rest, animation) = animated_atrium();
    let moved = |seconds| {
        let mut scene = rest.clone();
        animation.pose(&mut scene, None, seconds);
        let pairs = rest.objects.iter().zip(scene.objects.iter());
        pairs.filter(|((_, a), (_, b))| !a.transforms[0].abs_diff_eq(b.transforms[0], 1e-5)).count()
    };
    assert_eq!([0.0, 2.0, animation.duration(None)].map(moved), [0, 1, 0]);
}

#[test]
fn the_cornell_box_is_lit_by_its_panel_alone() {
    let mut scene = cornell_box();
    assert!(scene.lights.is_empty() && !scene.light_if_dark());
}

#[test]
fn the_wobbling_ball_deforms_within_its_diameter_and_keeps_its_triangles() {
    let (before, after) = (wobble(3.0, 0.0), wobble(3.0, 0.1));
    assert_eq!(before.triangles().len(), 16_000);
    assert_eq!(before.triangles(), after.triangles());
    assert_ne!(before.positions(), after.positions());
    assert!(after.positions().iter().all(|p| (1.0..=1.5).contains(&p.length())));
    for triangle in after.triangles() {
        let [a, b, c] = triangle.map(|i| after.positions()[i as usize]);
        assert!(after.normals()[triangle[0] as usize].dot((b - a).cross(c - a).normalize()) > 0.98);
    }
}
