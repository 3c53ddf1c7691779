//! A daylight study from a model's file to its report: rooms, units, glazing and a year.

use std::{f64::consts::PI, fmt::Write, fs};

use serde_json::Value;

use crate::program::Program;

const QUICK: &str = "--resolution 16 --quality low";
const HOURS: usize = 8760;

/// An OBJ's boxes, each with its material and two corners. `turn` gives the file's coordinates of a point.
fn boxes(boxes: &[(&str, [f64; 6])], turn: fn([f64; 3]) -> [f64; 3]) -> String {
    let mut text = String::from("mtllib m.mtl\n");
    for (material, corners) in boxes {
        _ = writeln!(text, "o {material}\nusemtl {material}");
        for corner in 0..8 {
            let [x, y, z] = turn([0, 1, 2].map(|axis| corners[axis + 3 * (corner >> axis & 1)]));
            _ = writeln!(text, "v {x} {y} {z}");
        }
        text += "f -8 -4 -2 -6\nf -3 -7 -5 -1\nf -8 -7 -3 -4\nf -2 -1 -5 -6\nf -7 -8 -6 -5\nf -4 -3 -1 -2\n";
    }
    text
}

const FLOOR: &str = "=<script>\"x\",y";

/// 4 × 5 × 2.8 m, with a window to the south.
const ROOM: [(&str, [f64; 6]); 8] = [
    (FLOOR, [-0.2, -0.2, -0.2, 4.2, 0.0, 5.2]),
    ("Wall", [-0.2, 2.8, -0.2, 4.2, 3.0, 5.2]),
    ("Wall", [-0.2, 0.0, -0.2, 0.0, 2.8, 5.2]),
    ("Wall", [4.0, 0.0, -0.2, 4.2, 2.8, 5.2]),
    ("Wall", [0.0, 0.0, -0.2, 4.0, 2.8, 0.0]),
    ("Wall", [0.0, 0.0, 5.0, 4.0, 1.0, 5.2]),
    ("Wall", [0.0, 2.5, 5.0, 4.0, 2.8, 5.2]),
    ("Glass", [0.0, 1.0, 5.08, 4.0, 2.5, 5.104]),
];

/// `w.wea` is at 48° north, and has these irradiances from 8:00 to 16:00.
fn with_weather(direct: u32, diffuse: u32) -> Program {
    let program = Program::new();
    let mut text = String::from(
        "place <b>Quay\nlatitude 48\nlongitude -15\ntime_zone -15\nsite_elevation 0\nweather_data_file_units 1\n",
    );
    for (month, days) in (1..).zip([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
        for (day, hour) in (1..=days).flat_map(|day| (0..24).map(move |hour| (day, hour))) {
            let is_lit = u32::from((8..16).contains(&hour));
            _ = writeln!(text, "{month} {day} {hour}.5 {} {}", is_lit * direct, is_lit * diffuse);
        }
    }
    fs::write(program.path("w.wea"), text).unwrap();
    let materials =
        format!("newmtl Wall\nKd 0.6 0.6 0.6\nnewmtl Glass\nKd 0 0.5 0.7\nnewmtl {FLOOR}\nKd 0.2 0.2 0.2\n");
    fs::write(program.path("m.mtl"), materials).unwrap();
    fs::write(program.path("room.obj"), boxes(&ROOM, |point| point)).unwrap();
    program
}

fn json(program: &Program, line: &str) -> Value {
    serde_json::from_str(&program.run(&format!("{line} --json"))).unwrap()
}

fn rows(program: &Program, name: &str) -> Vec<Vec<f64>> {
    let bytes = fs::read(program.path(name)).unwrap();
    let (header, data) = bytes.split_at(10 + usize::from(bytes[8]));
    let shape = format!("'shape': ({}, {HOURS})", data.len() / 4 / HOURS);
    assert!(header.starts_with(b"\x93NUMPY") && String::from_utf8_lossy(header).contains(&shape));
    let numbers = data.as_chunks().0.chunks(HOURS);
    numbers.map(|row| row.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected, "{found} is not {expected}");
}

#[test]
fn a_year_in_the_open_has_the_hour_s_sun_and_sky_and_a_ground_of_a_fifth() {
    let program = with_weather(600, 120);
    let slab = boxes(&[("Wall", [100.0, -0.1, -50.0, 200.0, 0.0, 50.0])], |point| point);
    fs::write(program.path("slab.obj"), slab).unwrap();
    fs::write(program.path("a.pts"), "0 1 0 0 1 0\n0 1 0 0 -1 0\n150 0.1 0 0 -1 0\n").unwrap();
    let line =
        "measure slab.obj --year w.wea --points a.pts --reflectance Wall:0.5 --lamp 0,2,0,1e6 -o a.npy";
    let (report, lux) = (json(&program, line), rows(&program, "a.npy"));
    let moment = json(&program, "info slab.obj --resolution 16 --year w.wea --moment 06-21T10:30");
    let (sun, hour) = (&moment["sun"], 24 * 171 + 10);
    let [facing, elevation, sky] =
        [&sun["lux"], &sun["elevation"], &moment["sky_lux"]].map(|value| value.as_f64().unwrap());
    // Daylight has from 95 to 140 lumens a watt.
    assert!((57_000.0..66_000.0).contains(&facing) && (13_000.0..17_000.0).contains(&sky), "{moment}");
    let open = sky + facing * elevation.to_radians().sin();
    for (row, share) in lux.iter().zip([1.0, 0.2, 0.5]) {
        assert_near(row[hour], share * open, 0.03);
        assert_eq!([row[hour - 3], row[hour + 6]], [0.0; 2]);
    }
    let first = |key: &str| report["sensors"][0][key].as_f64().unwrap();
    assert_near(first("daylight_factor"), 100.0, 0.005);
    assert_near(first("sun_hours"), 4410.0, 0.02);
    assert_eq!((first("autonomy"), &report["sda"]), (80.0, &Value::from(100.0)));
    assert_near(report["ase"].as_f64().unwrap(), 100.0 / 3.0, 1e-4);
}

#[test]
fn a_pane_counts_once_however_it_is_modelled_and_passes_less_at_a_slant() {
    let program = with_weather(0, 100);
    let pane = |low: f64, high: f64| ("Glass", [-50.0, low, -50.0, 50.0, high, 50.0]);
    fs::write(program.path("a.pts"), "0.3 0 0 0 1 0\n").unwrap();
    for panes in [&[pane(1.0, 1.024)][..], &[pane(1.0, 1.004), pane(1.02, 1.024), pane(1.04, 1.044)]] {
        fs::write(program.path("pane.obj"), boxes(panes, |point| point)).unwrap();
        // At 60°, a slab of index 1.52 that passes 80% square on passes 71.1%.
        for (sun, expected) in [("0,1,0", 800.0), ("0.866025,0.5,0", 355.5)] {
            let line = format!(
                "measure pane.obj {QUICK} --points a.pts --sky 0,0,0 --sun {sun},1000 --glazing Glass:80%"
            );
            assert_near(program.run(&line).trim().parse().unwrap(), expected, 0.005);
        }
    }
    program.refuse("info pane.obj --glazing Window:0.5", 2, "'Glass'");
    program.refuse("info pane.obj --glazing Glass:65", 2, "from 0 to 1");
}

#[test]
fn a_daylight_factor_has_a_ground_and_no_lamps() {
    let program = with_weather(0, 100);
    fs::write(program.path("pebble.obj"), boxes(&[("Wall", [0.0, 0.0, 0.0, 0.1, 0.1, 0.1])], |point| point))
        .unwrap();
    fs::write(program.path("a.pts"), "5 2 0 1 0 0\n").unwrap();
    let line = "measure pebble.obj --points a.pts --daylight 52,0,2026-03-21T12:00Z --weather overcast --sky-lux 1000";
    let from_sky = 100.0 * (PI / 6.0 + 4.0 / 9.0) / (7.0 * PI / 9.0);
    for (option, from_ground) in [("", 10.0), ("--ground-reflectance 0.6", 30.0)] {
        let report = json(&program, &format!("{line} {QUICK} --lamp 6,2,0,{} {option}", 4000.0 * PI));
        assert_near(report["daylight_factor"].as_f64().unwrap(), from_sky + from_ground, 0.01);
        assert_near(report["mean"].as_f64().unwrap(), 10.0 * (from_sky + from_ground) + 1000.0, 0.01);
    }
}

#[test]
fn a_room_in_millimetres_with_z_up_is_refused_and_then_measured_alike_in_its_own_coordinates() {
    let program = with_weather(400, 150);
    fs::write(program.path("cad.obj"), boxes(&ROOM, |[x, y, z]| [x, -z, y].map(|metres| 1000.0 * metres)))
        .unwrap();
    let study = "--year w.wea --glazing Glass:0.7 --noise 0.03";
    let grid = "--grid 0.8 --grid-spacing 2";
    program.refuse(&format!("measure cad.obj {study} {grid}"), 1, "give --resize 0.001 --up z");
    let plain = json(&program, &format!("measure room.obj {study} {grid}"));
    let cad = json(
        &program,
        &format!("measure cad.obj {study} {grid} --resize 0.001 --up z --room 100,-200,0 -o a.csv"),
    );
    assert_eq!(plain["sensors"][0]["position"], serde_json::json!([2.0, 0.8, 1.5]));
    assert_eq!(cad["sensors"][0]["position"], serde_json::json!([2000.0, -1500.0, 800.0]));
    let again = json(&program, &format!("measure cad.obj {study} --resize 0.001 --up z --points a.csv"));
    for other in [&cad, &again] {
        assert_near(other["mean"].as_f64().unwrap(), plain["mean"].as_f64().unwrap(), 0.03);
    }
    let table = fs::read_to_string(program.path("a.csv")).unwrap();
    assert!(table.lines().nth(1).unwrap().ends_with(",\"Room 1, =<script>\"\"x\"\",y\""), "{table}");
}

#[test]
fn a_report_compares_two_settings_files_and_keeps_the_model_s_names_as_text() {
    let program = with_weather(400, 150);
    for (name, share) in [("clear", 0.8), ("dark", 0.02)] {
        let settings = format!(
            "version = 2\nscene = 'room.obj'\ndaylight.year = 'w.wea'\ngrid = {{ height = 0.8, spacing = 2 }}\n\
             measuring.noise = 0.05\n[[materials]]\nname = 'Glass'\nglazing = {share}\n"
        );
        fs::write(program.path(&format!("{name}.toml")), settings).unwrap();
    }
    let printed = program.run("measure clear.toml --compare dark.toml --report a.html --plan a.png");
    assert!(printed.contains("sDA              100.0%, preferred"), "{printed}");
    let page = fs::read_to_string(program.path("a.html")).unwrap();
    for part in [
        "B: dark.toml",
        "<td class='fails'>0.0%, under",
        "transmits 80%",
        "transmits 2%",
        "=&lt;script&gt;",
        "&lt;b&gt;Quay",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(
        !page.contains("<script") && page.matches("href=").count() == page.matches("href='data:").count()
    );
    assert_eq!(page.matches("<h2>Room 1").count(), 1);
    program.refuse("measure room.obj --grid 1 --moment 06-21T12:00", 2, "--year");
    program.refuse("measure room.obj --grid 1 --year m.mtl", 1, "m.mtl: an .epw file begins");
}
