//! Daylight, the illuminance layer and the `measure` command.

use std::{f64::consts::PI, fs};

use crate::program::Program;

const QUICK: &str = "--resolution 16 --quality low";
const OVERCAST: &str = "--daylight -33.9,151.2,2026-12-21T12:00+11:00 --weather overcast --sky-lux 5000";

fn with_black_ground() -> Program {
    let program = Program::new();
    fs::write(program.path("black.mtl"), "newmtl black\nKd 0 0 0\nKs 0 0 0\n").unwrap();
    let ground = "mtllib black.mtl\nusemtl black\nv -4 0 4\nv 4 0 4\nv 4 0 -4\nv -4 0 -4\nf 1 2 3 4\n";
    fs::write(program.path("ground.obj"), ground).unwrap();
    program
}

#[test]
fn sensors_get_the_overcast_sky_and_a_lamp_s_lumens_as_closed_forms_say() {
    let program = with_black_ground();
    fs::write(program.path("a.csv"), "\u{feff}x;y;z;dx;dy;dz\r\n0;0;0;0;1;0\r\n0;0,5;0;1;0;0\r\n").unwrap();
    let printed = program.run(&format!(
        "measure ground.obj --points a.csv {QUICK} {OVERCAST} --ground-reflectance 0 --lamp 0,2,0,1600,2700 -o out.csv"
    ));
    let expected = [5000.0 + 1600.0 / (4.0 * PI) / 4.0, 5000.0 * (PI / 6.0 + 4.0 / 9.0) / (7.0 * PI / 9.0)];
    let found: Vec<f64> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        found.len() == 2
            && found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() < 0.004),
        "{found:?}"
    );
    let table = fs::read_to_string(program.path("out.csv")).unwrap();
    assert!(table.starts_with("x,y,z,dx,dy,dz,lux,direct,sky,"), "{table}");
    let direct: f64 = table.lines().nth(1).unwrap().split(',').nth(7).unwrap().parse().unwrap();
    assert!((direct / (100.0 / PI) - 1.0).abs() < 0.01, "{table}");
}

#[test]
fn a_work_plane_under_an_area_light_has_its_statistics_and_its_plan() {
    let program = with_black_ground();
    let grid = "--grid 0 --grid-area -1.5,-0.5,1.5,0.5 --grid-spacing 1 --area-light 0,2,0,0,-1,0,2,2,4000";
    let report: serde_json::Value =
        serde_json::from_str(&program.run(&format!("measure ground.obj {grid} {QUICK} --json --plan a.png")))
            .unwrap();
    // Under the middle of a square whose side is its distance, by the form factor of four corners.
    let ratio = 0.5 / 1.25_f64.sqrt();
    let (number, middle) =
        (|key: &str| report[key].as_f64().unwrap(), 1000.0 * 4.0 * ratio * ratio.atan() / PI);
    assert!((number("maximum") / middle - 1.0).abs() < 0.03, "{report}");
    assert!(
        (number("uniformity") - number("minimum") / number("mean")).abs() < 1e-4
            && report["daylight_factor"].is_null()
    );
    let plan = program.picture("a.png");
    assert!(plan[(480, 100)][1] > plan[(100, 100)][1], "the middle is hotter");
}

#[test]
fn the_illuminance_layer_holds_lux_whatever_the_surface_and_its_picture_has_a_legend() {
    let program = with_black_ground();
    let line = format!(
        "render ground.obj {QUICK} --size 200x120 --frames 1 --eye 0,1,0.1 --layer illuminance --sun 0,4,3,1000 --sky 10,10,10"
    );
    program.run(&format!("{line} -o a.exr"));
    assert!((f64::from(program.picture("a.exr")[(100, 60)][0]) / (800.0 + 10.0 * PI) - 1.0).abs() < 0.005);
    program.run(&format!("{line} -o a.png"));
    let shown = program.picture("a.png");
    assert!(shown[(30, 98)] != shown[(100, 20)] && shown[(30, 98)][0] + 0.5 < shown[(170, 98)][0]);
}

#[test]
fn what_cannot_be_measured_is_refused_by_name() {
    let program = with_black_ground();
    fs::write(program.path("bad.pts"), "0 0 0 0 1 0\n0 0 0 0 1\n").unwrap();
    program.refuse("measure ground.obj --points bad.pts", 1, "bad.pts: line 2");
    program.refuse("measure ground.obj", 2, "--points FILE or --grid");
    program.refuse("measure ground.obj --grid 1 -o a.xlsx", 2, ".csv");
    program.refuse("measure ground.obj --grid 1 --grid-spacing 1e-4 --sky 1,1,1", 1, "spacing");
    program.refuse("measure ground.obj --grid 1 --weather overcast", 2, "--daylight");
    program.refuse("info --daylight 52,0,2026-03-21T12:00", 2, "offset from UTC");
    program.refuse("info --daylight 95,0,2026-03-21T12:00Z", 2, "latitude");
}
