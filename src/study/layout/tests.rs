use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::*;
use crate::scene::{
    Material, Scene,
    builtin::{self, shapes},
};

/// An office of 6 × 7 m and a store of 3 × 7 m, with walls of 0.2 m. They have an open door between them, an unglazed
/// window under a canopy, a desk, a cupboard, a hanging lamp and a beam. A solid neighbour stands on the same ground.
const BOXES: [[f64; 6]; 18] = [
    [-30.0, -0.3, -30.0, 30.0, -0.2, 30.0],
    [-0.2, -0.2, -0.2, 9.4, 0.0, 7.2],
    [-0.2, 3.0, -0.2, 9.4, 3.2, 9.0],
    [-0.2, 0.0, -0.2, 9.4, 3.0, 0.0],
    [-0.2, 0.0, 0.0, 0.0, 3.0, 7.2],
    [9.2, 0.0, 0.0, 9.4, 3.0, 7.2],
    [6.0, 0.0, 0.0, 6.2, 3.0, 3.0],
    [6.0, 0.0, 4.0, 6.2, 3.0, 7.0],
    [6.0, 2.1, 3.0, 6.2, 3.0, 4.0],
    [0.0, 0.0, 7.0, 1.0, 3.0, 7.2],
    [5.0, 0.0, 7.0, 9.2, 3.0, 7.2],
    [1.0, 0.0, 7.0, 5.0, 0.6, 7.2],
    [1.0, 2.7, 7.0, 5.0, 3.0, 7.2],
    [2.5, 0.0, 3.5, 4.5, 0.8, 4.5],
    [0.1, 0.0, 0.1, 2.0, 2.0, 1.5],
    [3.3, 2.2, 1.3, 3.6, 2.4, 1.6],
    [0.0, 2.6, 5.2, 6.0, 3.0, 5.5],
    [12.0, -0.2, 0.0, 16.0, 9.0, 5.0],
];

fn building(place: DAffine3) -> Scene {
    let mut scene = Scene::default();
    for corners in BOXES {
        let (min, max) = (DVec3::from_slice(&corners), DVec3::from_slice(&corners[3..]));
        let shape = shapes::cuboid((0.5 * (max - min)).as_vec3());
        scene.add(shape, Material::default(), place * DAffine3::from_translation(0.5 * (min + max)));
    }
    scene
}

const PLANE: WorkPlane =
    WorkPlane { height: Some(0.8), spacing: Some(1.0), margin: 0.5, area: None, room: None };

fn points(grid: &Grid, place: DAffine3) -> Vec<DVec2> {
    let mut points: Vec<_> = grid
        .sensors()
        .map(|sensor| (place.inverse().transform_point3(sensor.position).xz() * 1e3).round() / 1e3)
        .collect();
    points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
    points
}

#[test]
fn rooms_are_found_however_they_are_turned_and_sensors_lie_on_desks_but_not_in_cupboards() {
    let rows =
        |xs: &[f64]| Vec::from_iter(xs.iter().flat_map(|&x| (1..=6).map(move |z| DVec2::new(x, z.into()))));
    let mut office = rows(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    office.retain(|point| point.x > 2.0 || point.y > 1.0);
    for turn in [0.0, 0.5, FRAC_PI_2] {
        let place =
            DAffine3::from_translation(DVec3::new(100.0, 0.0, -7.0)) * DAffine3::from_rotation_y(turn);
        let layout = PLANE.lay_out(&building(place), &place).unwrap();
        let found: Vec<_> = layout.grids.iter().map(|grid| points(grid, place)).collect();
        assert_eq!(found, [office.clone(), rows(&[7.2, 8.2])], "{turn}");

        let choose = |point: [f64; 3]| {
            WorkPlane { room: Some(point.into()), ..PLANE }.lay_out(&building(place), &place)
        };
        let names: Vec<_> =
            choose([7.0, 0.0, 2.0]).unwrap().grids.into_iter().map(|grid| grid.name).collect();
        assert_eq!(names, ["Room 2"]);
        assert_eq!(choose([14.0, 0.0, 2.0]).err(), Some(PlaneError::NoRoom));
    }
}

#[test]
fn the_spacing_follows_the_room_and_an_area_leaves_out_what_is_solid() {
    let (scene, place) = (building(DAffine3::IDENTITY), DAffine3::IDENTITY);
    let usual = WorkPlane { spacing: None, ..PLANE }.lay_out(&scene, &place).unwrap();
    // 0.2 × 5^log₁₀ d is 0.70 m for the office's 6 m, and 0.32 m for the long store's width of 2 m.
    assert_eq!(
        usual.grids.iter().map(|grid| grid.lattice.counts.to_array()).collect::<Vec<_>>(),
        [[8, 9], [7, 19]]
    );
    let yard = WorkPlane { area: Some([18.0, 1.0, 10.0, 3.0]), margin: 0.0, ..PLANE }
        .lay_out(&scene, &place)
        .unwrap();
    assert!(
        yard.sensors().len() == 8
            && yard.sensors().iter().all(|sensor| (sensor.position.x - 14.0).abs() > 2.0)
    );
    assert!(matches!(
        WorkPlane { spacing: Some(1e-5), ..PLANE }.lay_out(&scene, &place),
        Err(PlaneError::TooFine(_))
    ));
    assert!(matches!(
        WorkPlane { height: Some(800.0), ..PLANE }.lay_out(&scene, &place),
        Err(PlaneError::Astray { .. })
    ));
    assert_eq!(PLANE.lay_out(&Scene::default(), &place).err(), Some(PlaneError::Empty));

    let open_box = WorkPlane { spacing: Some(0.1), margin: 0.2, ..PLANE }
        .lay_out(&builtin::cornell_box(), &place)
        .unwrap();
    let is_clear =
        |at: DVec3| at.xz().abs().max_element() < 0.8 && at.xz().distance(DVec2::new(-0.35, -0.3)) > 0.3;
    assert!(
        open_box.sensors().len() > 150 && open_box.sensors().iter().all(|sensor| is_clear(sensor.position))
    );
}

#[test]
fn other_units_and_z_up_are_told_from_the_headroom_unless_they_were_declared() {
    for (scale, unit) in
        [(1.0, None), (1000.0, Some(0.001)), (100.0, Some(0.01)), (1.0 / 0.0254, Some(0.0254))]
    {
        for is_z_up in [false, true] {
            let turn = DAffine3::from_rotation_x(if is_z_up { FRAC_PI_2 } else { 0.0 });
            let scene = building(DAffine3::from_scale(DVec3::splat(scale)) * turn);
            let found = Declared::default().check(&scene).err();
            assert_eq!(
                found.map_or((None, false), |found| (found.unit.map(|unit| unit.1), found.is_z_up)),
                (unit, is_z_up)
            );
            assert_eq!(Declared { scale: true, up: true }.check(&scene), Ok(()));
        }
    }
}

#[test]
fn each_area_gets_the_lines_that_reach_it_and_no_others() {
    let at = |x: f64| DVec2::new(x, 0.5);
    let areas: Vec<_> =
        (0..40).map(f64::from).map(|x| [DVec2::new(x, 0.0), DVec2::new(x + 0.5, 1.0)]).collect();
    let lines = [[at(39.2), at(-1.0)], [at(7.5), at(7.9)], [at(20.6), at(20.9)], [DVec2::splat(3.0); 2]];
    let mut expected = vec![vec![&lines[0]]; areas.len()];
    expected[7].push(&lines[1]);
    assert_eq!(touching(&areas, &lines, |&ends| ends), expected);
    assert!(touching(&[], &lines, |&ends| ends).is_empty());
}
