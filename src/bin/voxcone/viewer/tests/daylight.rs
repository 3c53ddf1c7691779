//! A daylight study in the window.

use std::fs;

use voxcone::{
    daylight::{Weather, read_climate},
    scene::Camera,
};

use super::*;
use crate::{
    document::WeatherFile,
    viewer::{commands::Command, files::chooser::Purpose},
};

/// A year at 48° north, with the same light from 8:00 to 16:00 on every day.
fn steady_weather() -> String {
    let mut text = "place Quay\nlatitude 48\nlongitude -15\ntime_zone -15\nsite_elevation 0\nweather_data_file_units 1\n".to_owned();
    for (month, days) in (1..).zip([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
        for (day, hour) in (1..=days).flat_map(|day| (0..24).map(move |hour| (day, hour))) {
            text += &format!(
                "{month} {day} {hour}.5 {}\n",
                if (8..16).contains(&hour) { "300 100" } else { "0 0" }
            );
        }
    }
    text
}

/// Two rooms of 4 × 5 m in millimetres, under a roof that is the material `Roof`.
fn two_rooms(folder: &Path) -> Opened {
    let rings = ["0", "3000"].map(|y| {
        ["0 # 0", "4000 # 0", "8000 # 0", "8000 # 5000", "4000 # 5000", "0 # 5000"]
            .map(|corner| format!("v {}\n", corner.replace('#', y)))
            .concat()
    });
    let walls = "usemtl Wall\nf 1 6 4 3\nf 1 3 9 7\nf 3 4 10 9\nf 4 6 12 10\nf 6 1 7 12\nf 2 5 11 8\nusemtl Roof\nf 7 9 10 12\n";
    fs::write(folder.join("a.obj"), format!("mtllib a.mtl\n{}{walls}", rings.concat())).unwrap();
    fs::write(folder.join("a.mtl"), "newmtl Wall\nKd 0.5 0.5 0.5\nnewmtl Roof\nKd 0.3 0.3 0.3\n").unwrap();
    let mut document = quick(&folder.join("a.obj"));
    (document.grid.spacing, document.measuring.noise) = (Some(3.0), Some(0.1));
    let path = folder.join("a.wea");
    fs::write(&path, steady_weather()).unwrap();
    document.daylight.take_year(WeatherFile { climate: read_climate(&path).unwrap().into(), path });
    Opened::new(document, voxcone::io::load(folder.join("a.obj")).unwrap())
}

#[test]
fn a_model_is_converted_glazed_and_measured_for_a_year_and_stale_readings_are_never_saved() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(two_rooms(folder.path()));
    window.0.set_size(egui::vec2(WINDOW.x, 1600.0));
    window.click("Surface");
    window.click("All materials");
    window.0.run_steps(8);
    window.click("Roof");
    window.click("Window glass");
    window.slide("Transmittance", 0.4);
    assert!(window.shows("40%") && window.shows("50%"));

    window.click("Daylight");
    window.click("Lay a work plane");
    assert!(window.shows("seems to be in millimetres"));
    window.click("Convert it");
    assert!(window.shows("2 rooms, 2 sensors"));
    let inside = Camera::look_at(DVec3::new(6.0, 1.5, 4.5), DVec3::new(6.0, 1.0, 0.0), 1.0);
    window.0.state_mut().editor.look_through(Some(View::of(&inside, 4.0)), None);
    window.click_at(DVec3::new(6.0, 1.0, 0.0));
    assert!(window.shows(", 1 sensors"));
    window.click("Measure");
    window.until("the readings", |app| app.tasks.job.is_none());
    assert!(window.shows("100.0%, preferred"));
    assert!(window.app().tasks.measured.as_ref().unwrap().report.sensors[0].position.x > 4.0);
    window.click("Save the report…");
    window.name_file(&folder.path().join("report"));
    assert!(fs::read_to_string(folder.path().join("report.html")).unwrap().contains("transmits 40%"));

    let measured = window.document().clone();
    type Change = (fn(&mut Document), bool);
    let changes: [Change; _] = [
        (|document| document.grid.height = Some(0.9), false),
        (|document| document.cones.bounces = Some(3), false),
        (|document| document.daylight.north = 10.0, false),
        (|document| document.daylight.ground = 0.3, false),
        (|document| document.materials.clear(), false),
        (|document| document.daylight.weather = Weather::Overcast, true),
        (|document| document.picture.compensation = 1.0, true),
    ];
    for (place, (change, stays_current)) in changes.into_iter().enumerate() {
        *window.0.state_mut().editor.document_mut() = measured.clone();
        change(window.0.state_mut().editor.document_mut());
        assert_eq!(window.shows("from before the last change"), !stays_current, "change {place}");
        let table = folder.path().join(format!("{place}.csv"));
        let save = Command::Use(Purpose::SaveTable, table.clone());
        window.0.state_mut().commands.push(save);
        window.0.run_steps(2);
        assert_eq!(table.exists(), stays_current, "change {place}");
    }
}
