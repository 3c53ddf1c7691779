use super::{
    town::{Hour, town_of},
    *,
};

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

#[test]
fn the_town_has_a_sun_by_day_and_hundreds_of_lamps_by_night() {
    let (day, night) = (town(), town_at_night());
    assert_eq!(day.lights.len(), 1);
    assert!((400..1000).contains(&night.lights.len()), "{}", night.lights.len());
    assert_eq!((day.triangle_count(), &day.cameras), (night.triangle_count(), &night.cameras));
    assert!((400.0..600.0).contains(&day.bounds().size().max_element()), "{:?}", day.bounds());
}

#[test]
fn a_larger_town_holds_the_smaller_one_and_stores_no_more_meshes() {
    let [small, large] = [40, 400].map(|houses| town_of(houses, Hour::Night));
    let places = |scene: &Scene, name: &str| -> Vec<DAffine3> {
        let objects = scene.objects.iter().filter(|(_, object)| object.name == name);
        objects.flat_map(|(_, object)| object.transforms.clone()).collect()
    };
    assert_eq!([&small, &large].map(|town| places(town, "Roof").len()), [40, 400]);
    for name in ["Roof", "Crown", "Lamp post", "Lampshade"] {
        let (few, many) = (places(&small, name), places(&large, name));
        assert!(!few.is_empty() && few.iter().all(|place| many.contains(place)), "{name}");
    }
    assert_eq!((small.meshes.len(), &small.cameras), (large.meshes.len(), &large.cameras));
}

#[test]
fn a_town_of_one_house_has_the_room_camera_under_its_ceiling() {
    let scene = town_of(1, Hour::Day);
    let eye = scene.cameras.iter().find(|camera| camera.name == "Room").unwrap().position;
    let walls = scene.drawables().find(|drawable| drawable.object.name == "Ground floor walls").unwrap();
    assert_eq!(eye.clamp(walls.bounds().min, walls.bounds().max), eye);
}
