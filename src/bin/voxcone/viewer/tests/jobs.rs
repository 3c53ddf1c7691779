//! Building a scene, studying its daylight and making a film, through the controls.

use std::{fs, sync::Arc};

use voxcone::{render::Layer, scene::LightKind};

use super::*;
use crate::viewer::editing::Selection;

/// A pyramid on the square from 0 to 0.2, as high as that along +Z.
const PYRAMID: &str =
    "v 0 0 0\nv .2 0 0\nv .2 .2 0\nv 0 .2 0\nv .1 .1 .2\nf 4 3 2 1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";

impl Window {
    fn triangles(&self) -> u64 {
        self.app().editor.scene().triangle_count()
    }
}

#[test]
fn a_model_is_added_turned_scaled_duplicated_hidden_and_removed_and_all_of_it_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("roof.obj"), PYRAMID).unwrap();
    let mut window = Window::open(cornell());
    let (start, room) = (window.document().clone(), window.triangles());
    window.click("Scene");
    window.click("Add a model…");
    window.name_file(&folder.path().join("roof.obj"));
    window.settle();
    let bounds = |window: &Window| window.app().editor.selected_bounds().unwrap();
    assert_eq!((window.triangles(), window.app().editor.selection), (room + 6, Selection::Model(1)));

    window.choose("Up axis", "Z");
    let before = bounds(&window);
    window.press(Modifiers::NONE, Key::R);
    window.drag_handle("Turn about Y", egui::vec2(40.0, 0.0));
    let turn = window.document().models[0].rotation;
    assert!(turn.y.abs() > 10.0 && (turn.x, turn.z) == (0.0, 0.0), "{turn}");
    assert!(bounds(&window).center().abs_diff_eq(before.center(), 1e-6));
    window.click("Resize");
    window.drag_handle("Make it larger or smaller", egui::vec2(1.0, -1.0).normalized() * 100.0);
    assert!(
        (bounds(&window).size().y - 0.4).abs() < 1e-3 && (bounds(&window).min.y - before.min.y).abs() < 1e-6
    );

    window.press(Modifiers::COMMAND, Key::D);
    assert_eq!(window.triangles(), room + 12);
    window.click("roof is shown");
    assert_eq!(window.triangles(), room + 6);
    window.press(Modifiers::NONE, Key::Delete);
    assert_eq!((window.triangles(), window.document().models.len()), (room, 1));
    (0..7).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(window.document(), &start);
    (0..5).for_each(|_| window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z));
    assert_eq!(window.triangles(), room + 12);
}

#[test]
fn new_lights_stand_apart_take_lumens_and_kelvin_and_numbers_count_when_typing_ends() {
    let mut window = Window::open(cornell());
    let dark = mean(&window.picture());
    window.click("Add area");
    window.slide("Flux", 20_000.0);
    window.click("By temperature");
    let lit = mean(&window.picture()) - dark;
    assert!(lit.y > dark.y && lit.x > 3.0 * lit.z, "{lit} on {dark}");

    window.click("Add spot");
    let Selection::Light(id) = window.app().editor.selection else { panic!("the spot is selected") };
    let spot = |window: &Window| window.app().editor.scene().lights.get(id).unwrap().clone();
    let area = window.place_of(window.document().area_lights[0].position);
    assert!(window.place_of(spot(&window).position).distance(area) > 30.0);
    window.slide("Flux", 500.0);
    window.type_number("Outer angle", "50");
    let LightKind::Spot { inner, outer } = spot(&window).kind else { panic!("it is a spot") };
    assert_eq!([inner, outer].map(|half| half.to_degrees().round()), [20.0, 25.0]);
    assert!((spot(&window).intensity * spot(&window).lumens_per_candela().unwrap() - 500.0).abs() < 0.1);

    // Of two marks in one place, the selected one is dragged.
    let editor = &mut window.0.state_mut().editor;
    editor.document_mut().area_lights[0].position = editor.scene().lights.get(id).unwrap().position;
    window.0.run_steps(2);
    let start = spot(&window).position;
    window.drag(PointerButton::Primary, window.place_of(start), egui::vec2(0.0, 30.0));
    assert!(spot(&window).position.y < start.y && window.document().area_lights[0].position == start);
}

#[test]
fn daylight_is_set_by_sliders_read_under_the_pointer_and_measured_on_a_plane() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("yard.obj"), "v -4 0 4\nv 4 0 4\nv 4 0 -4\nv -4 0 -4\nf 1 2 3 4\n").unwrap();
    let mut window =
        Window::open(Opened::load(quick(&folder.path().join("yard.obj")), &Default::default()).unwrap());
    window.click("Daylight");
    window.click("Daylight of a place and time");
    window.slide("Date", 172.0);
    window.slide("Time of day", 8.0);
    assert_eq!(window.document().daylight.site.unwrap().time.to_string(), "2026-06-21T08:00+00:00");
    let day = window.app().editor.opened.day().unwrap();
    let open = day.sky_lux() + day.sun_lux() * day.towards_sun().y;
    window.click("Show it in false colour");
    window.settle();
    let readings = [(); 2].map(|()| {
        let live = &mut window.0.state_mut().live;
        let reading = live.spot_reading(&Default::default(), glam::Vec2::splat(0.5));
        window.settle();
        reading
    });
    let lux = readings[1].unwrap().illuminance;
    assert!((lux.unwrap() / open - 1.0).abs() < 0.05, "{lux:?} is not {open}");

    window.choose("Weather", "Overcast");
    window.0.set_size(egui::vec2(WINDOW.x, 1400.0));
    window.click("Lay a work plane");
    window.click("Set the spacing");
    window.slide("Spacing", 4.0);
    window.click("Measure");
    window.until("the readings", |app| app.tasks.job.is_none());
    let report = &window.app().tasks.measured.as_ref().unwrap().report;
    assert!(report.daylight_factors().unwrap().iter().all(|factor| (factor - 100.0).abs() < 0.5));
    window.click("Save as CSV…");
    window.name_file(&folder.path().join("lux"));
    assert_eq!(fs::read_to_string(folder.path().join("lux.csv")).unwrap().lines().count(), 5);
}

#[test]
fn a_path_is_laid_through_views_previewed_on_the_timeline_and_rendered() {
    let folder = tempfile::tempdir().unwrap();
    let mut opened = cornell();
    (opened.document.picture.layer, opened.document.film.fps) = (Layer::Depth, 0.25);
    let mut window = Window::open(opened);
    let eye = |window: &Window| window.app().editor.camera().position;
    let first = eye(&window);
    window.click("Film");
    window.click("Add this view");
    window.press(Modifiers::SHIFT, Key::W);
    let last = eye(&window);
    window.click("Add view");
    window.slide("Time", 2.0);
    assert!(eye(&window).abs_diff_eq(first.lerp(last, 0.25), 1e-6) && first.distance(last) > 0.01);
    window.click("Stop 1");
    assert!(eye(&window).abs_diff_eq(first, 1e-4));

    window.click("Render the film…");
    window.name_file(&folder.path().join("walk.exr"));
    window.until("the film", |app| app.tasks.job.is_none());
    let [near, nearer] = ["walk_0000.exr", "walk_0001.exr"].map(|name| {
        let depth = image::open(folder.path().join(name)).unwrap().into_rgb32f();
        f64::from(depth[(depth.width() / 2, depth.height() * 2 / 5)][0])
    });
    assert!((near - nearer - 0.5 * first.distance(last)).abs() < 1e-3, "{near} and {nearer}");
}

#[test]
fn a_lone_object_opens_in_the_showroom_and_a_panorama_takes_over_from_the_sun() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("roof.obj"), PYRAMID).unwrap();
    fs::write(folder.path().join("sky.hdr"), b"#?RADIANCE\n\n-Y 1 +X 2\n\x80\x80\x80\x81\x80\x80\x80\x81")
        .unwrap();
    let mut window = Window::open(cornell());
    let drop = |window: &mut Window, name| {
        window.0.input_mut().dropped_files.push(Arc::new(super::files::Dropped(folder.path().join(name))));
        window.settle();
    };
    let has_sun =
        |window: &Window| window.app().editor.scene().lights.iter().any(|(_, light)| light.shines());
    drop(&mut window, "roof.obj");
    assert!(window.app().editor.scene().staging.ground.is_some() && !has_sun(&window));
    assert!(!window.app().editor.has_unsaved_changes());
    window.click("Showroom");
    assert!(window.app().editor.scene().staging.ground.is_none() && has_sun(&window));
    drop(&mut window, "sky.hdr");
    assert!(!has_sun(&window));
    window.choose("The sun", "Match");
    assert!(has_sun(&window) && window.app().editor.scene().sky.level_illuminance().y > 1e4);
}
