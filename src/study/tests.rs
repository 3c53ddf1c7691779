use std::{f64::consts::PI, ops::ControlFlow};

use glam::{DAffine3, DVec3, Vec3};

use super::{points::parse, survey::Reading, *};
use crate::{
    gi::{Cones, Quality, Sensor, VoxelSettings},
    gpu::testing::gpu,
    scene::{Light, Material, Scene, Sky, builtin::shapes},
};

fn measure(scene: &Scene, sensors: &[([f64; 3], Vec3)]) -> Vec<Reading> {
    let sensors: Vec<_> =
        sensors.iter().map(|&(at, direction)| Sensor { position: at.into(), direction }).collect();
    let voxels = VoxelSettings { resolution: 16, quality: Quality::Low, ..VoxelSettings::default() };
    let survey = Survey { scene, sensors: &sensors, voxels: &voxels, cones: &Cones::default(), noise: 0.02 };
    pollster::block_on(survey.run(gpu(), |_| ControlFlow::Continue(()))).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected, "{found} is not {expected}");
}

fn floor(albedo: f32) -> Scene {
    let corners = [[-4.0, 4.0], [4.0, 4.0], [4.0, -4.0], [-4.0, -4.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    let mut scene = Scene::default();
    scene.add(shapes::quad(corners), Material::matte(Vec3::splat(albedo)), DAffine3::IDENTITY);
    scene
}

#[test]
fn a_sensor_tells_lights_the_sky_and_surfaces_apart_even_far_outside_the_scene() {
    let mut scene = floor(0.5);
    scene.sky = Sky::Uniform(Vec3::splat(100.0));
    scene.lights.add(Light::sun(Vec3::new(0.6, 0.8, 0.0), 1000.0));
    let sensors = [
        ([1.0, 0.0, 1.0], Vec3::Y),
        ([0.0, 0.05, 0.0], Vec3::NEG_Y),
        ([-60.0, -80.0, 0.0], Vec3::Y),
        ([900.0, -800.0, 0.0], Vec3::Y),
    ];
    let [on_floor, facing_it, in_its_shadow, beside] = measure(&scene, &sensors)[..] else {
        panic!("there are four")
    };
    assert_near(on_floor.direct, 800.0, 1e-4);
    assert_near(on_floor.sky, 100.0 * PI, 1e-3);
    assert_near(facing_it.surfaces, 0.5 * on_floor.lux(), 0.02);
    assert_eq!((on_floor.surfaces, facing_it.direct, in_its_shadow.direct), (0.0, 0.0, 0.0));
    assert_near(beside.direct, 800.0, 1e-4);
}

#[test]
fn a_sensor_in_a_furnace_gets_every_bounce() {
    let mut scene = Scene::default();
    let walls = Material { emission: Vec3::splat(10.0), ..Material::matte(Vec3::splat(0.5)) };
    scene.add(shapes::cuboid(Vec3::ONE), walls, DAffine3::IDENTITY);
    for reading in measure(&scene, &[([0.1, 0.2, 0.3], Vec3::X), ([0.5, -0.97, 0.0], Vec3::NEG_Y)]) {
        assert_near(reading.lux(), PI * 10.0 / (1.0 - 0.5), 0.03);
    }
}

#[test]
fn lamps_beyond_the_shadow_maps_are_counted_once() {
    let mut scene = floor(0.0);
    let places = (0..300)
        .map(|lamp| DVec3::new(f64::from(lamp % 20) * 0.3 - 3.0, 1.5, f64::from(lamp / 20) * 0.3 - 2.0));
    places.clone().for_each(|place| _ = scene.lights.add(Light::point(place, 10.0)));
    let expected = places.map(|place| 10.0 * place.y / place.length().powi(3)).sum();
    assert_near(measure(&scene, &[([0.0; 3], Vec3::Y)])[0].direct, expected, 0.03);
}

#[test]
fn a_sensor_sees_slats_panes_and_rims_that_are_far_finer_than_a_leaf() {
    let under = |scene: &Scene| measure(scene, &[([0.0, 0.5, 0.0], Vec3::Y)])[0];
    // Upright fins as deep as they are apart pass √2 − 1 of a uniform sky.
    let mut slatted = Scene { sky: Sky::Uniform(Vec3::splat(100.0)), ..Scene::default() };
    let fin = |fin: i32| {
        (Vec3::new(0.01 * fin as f32, 1.0, -20.0), Vec3::new(0.01 * fin as f32 + 1e-5, 1.01, 20.0))
    };
    slatted.add(shapes::blocks((-1000..1000).map(fin)), Material::matte(Vec3::ZERO), DAffine3::IDENTITY);
    assert_near(under(&slatted).lux(), 100.0 * PI * (2f64.sqrt() - 1.0), 0.04);

    // Two solid panes have four faces, and each passes what Schlick's formula leaves at this slant.
    let mut glazed = floor(0.0);
    let glass = Material { transmission: 1.0, roughness: 0.0, ..Material::default() };
    let panes = [1.0, 1.012].map(|y| (Vec3::new(-4.0, y, -4.0), Vec3::new(4.0, y + 0.004, 4.0)));
    glazed.add(shapes::blocks(panes), glass, DAffine3::IDENTITY);
    glazed.lights.add(Light::sun(Vec3::new(0.96, 0.28, 0.0), 1000.0));
    assert_near(under(&glazed).direct, 280.0 * (0.96 * (1.0 - 0.72f64.powi(5))).powi(4), 0.03);

    // A lamp that is flush with a ceiling, over a sensor on the very edge of a table.
    let mut room = floor(0.0);
    let parts = [
        (Vec3::new(-2.0, 2.5, -2.0), Vec3::splat(2.7)),
        (Vec3::new(0.0, 0.0, -1.0), Vec3::new(1.0, 0.5, 1.0)),
    ];
    room.add(shapes::blocks(parts), Material::matte(Vec3::ZERO), DAffine3::IDENTITY);
    room.lights.add(Light::spot(DVec3::Y * 2.5, Vec3::NEG_Y, 400.0, 0.5, 0.6));
    assert_near(under(&room).direct, 100.0, 1e-3);
}

#[test]
fn a_survey_that_is_stopped_at_any_stage_says_so() {
    let (scene, sensors) = (floor(0.5), [Sensor { position: DVec3::Y, direction: Vec3::Y }]);
    let voxels = VoxelSettings { resolution: 16, quality: Quality::Low, ..VoxelSettings::default() };
    let survey =
        Survey { scene: &scene, sensors: &sensors, voxels: &voxels, cones: &Cones::default(), noise: 0.02 };
    // Voxelizing, settling and tracing begin at these shares.
    for share in [0.0, 0.1, 0.5] {
        let listener =
            |done: f32| if done < share { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let outcome = pollster::block_on(survey.run(gpu(), listener));
        assert!(matches!(outcome, Err(StudyError::Stopped)), "{outcome:?} at {share}");
    }
}

#[test]
fn points_read_the_same_as_people_save_them() {
    let plain = parse("0 0.8 -3.5 0 1 0\n1 2 3 0 0 -2\n").unwrap();
    assert_eq!(plain[1], Sensor { position: DVec3::new(1.0, 2.0, 3.0), direction: Vec3::NEG_Z });
    for text in [
        "# desks\r0\t0.8\t-3.5\t0\t1\t0\r\r1  2 3 0 0 -2 # by the door",
        "Room 12, first floor\r\nX,Y,Z,dX,dY,dZ\r\n0,0.8,-3.5,0,1,0,\r\n,,,,,\r\n1, 2, 3, 0, 0, -2\r\n",
        "sep=;\n0;0,8;−3,5;0;1;0\n1;2;3;0;0;-2",
        "0 0,8 -3,5 0 1 0\n1 2 3 0 0 -2",
        "name,Z (m),Y (m),X (m),vx,vy,vz,lux\n\"Desk, north\",\"-3.5\",0.8,0,0,1,0,7\nDoor,3,2,1,0,0,-2,",
        "name,x,y,z,dx,dy,dz\nRoom 1; desk,0,0.8,-3.5,0,1,0\n\"Door \"\"B\"\",\nwest # 2\",1,2,3,0,0,-2",
        "A 12\" desk, \"north\nname;x;y;z;dx;dy;dz\nDesk, 1, 2;0;0,8;-3,5;0;1;0\nMax;1;2;3;0;0;-2\nTotal;1;2,8;-0,5;0;1;-2",
        "#\tx\ty\tz\tdx\tdy\tdz\n#1\t0\t0.8\t-3.5\t0\t1\t0\n# 9 9 9 0 1 0\n#2\t1\t2\t3\t0\t0\t-2",
        "name,x,y,z,dx,dy,dz\nTotal's desk,0,0.8,-3.5,0,1,0\nb,1,2,3,0,0,-2\nTotal of room 1,,,,,,,9\nMean,1,1,1,0,1,0\nMax,1,2,3,0,1,0",
        "0, 0.8, -3.5, 0, 1, 0 # a, b\n1, 2, 3, 0, 0, -2\nTotal:,2.8,-0.5,0,1,-2",
    ] {
        assert_eq!(parse(text).unwrap(), plain, "{text}");
    }
}

#[test]
fn a_bad_line_is_named() {
    for (text, named) in [
        ("0 0 0 0 1 0\n0 0 0 0 0 0", "line 2: the sensor faces no way"),
        ("0 O 0 0 1 0", "line 1: y is 'O'"),
        ("x 0 0 0 1 0", "line 1: x is 'x'"),
        ("\n\n0 0 0", "line 3: expected the six"),
        ("0 0 0 0 1 0\nthe end", "line 2"),
        ("title\n0,0,0,0,1,0\n\n\n0,0,0,0,0,0", "line 5: the sensor faces no way"),
        (
            "name,x,y,z,dx,dy,dz\na,1,0,0,0,1,0\nb,2,0,0,0,1,0\n合計,3,0,0,0,2,0",
            "line 4: its numbers are the sums",
        ),
        ("x,y,z,dx,dy,dz,name\n1,0,0,0,1,0,\"a\n2,0,0,0,1,0,b", "line 2: a quotation mark"),
        ("0 0 inf 0 1 0", "line 1: z"),
        ("1,234;0.5;0;0;1;0", "line 1: the file has both"),
        ("x,y,z,dx,dy,dz\n0,0,0,0,1", "line 2: dz is ''"),
        ("0,0,0,0,1,0\n#REF!,0,0,0,1,0", "line 2: x is '#REF!'"),
        ("x y z dx dy dz", "no sensor"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(named), "{text}: {message}");
    }
}
