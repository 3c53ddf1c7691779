//! A control changes its setting, and the setting changes the pixels.

use voxcone::{
    gi::{ConeMode, Volume, Voxels},
    render::{Layer, ToneMap},
};

use super::*;
use crate::{
    document::settings::{SETTINGS, Setting, Value},
    viewer::editing::Selection,
};

impl Window {
    /// The picture after a cold start, which the same settings always give again exactly.
    fn fresh_picture(&mut self) -> Picture {
        self.settle();
        let app = self.0.state_mut();
        let voxels = Voxels::build(app.editor.scene(), &app.editor.document().voxels).unwrap();
        let volume = Volume::new(&app.live.tracer, voxels).unwrap();
        app.live.set_volume(volume);
        // Another size drops the cones' history.
        app.live.renderer.resize(glam::UVec2::ONE).unwrap();
        self.picture()
    }
}

#[test]
fn each_control_of_the_cones_and_the_picture_changes_its_setting_and_the_pixels() {
    type Case = (&'static str, fn(&mut Window), fn(&Document) -> bool);
    let cases: [Case; _] = [
        ("Cones", |w| w.slide("Aperture", 80.0), |d| d.cones.aperture == 80.0),
        ("Cones", |w| w.slide("Count", 3.0), |d| d.cones.count == 3),
        ("Cones", |w| w.click("Subdivide the picture"), |d| !d.cones.subdivision),
        ("Cones", |w| w.click("Limit the bounces"), |d| d.cones.bounces.is_none()),
        ("Cones", |w| w.click("Limit the distance"), |d| d.cones.distance.is_some()),
        (
            "Cones",
            |w| w.choose("Preset", "Medium"),
            |d| d.voxels.quality == Quality::Medium && d.cones.count < 3,
        ),
        ("Cones", |w| w.choose("Resolution", "16³"), |d| d.voxels.resolution == 16),
        ("Cones", |w| w.choose("Mode", "Classic"), |d| d.cones.mode == ConeMode::Classic),
        ("Inspect", |w| w.slide("Aperture", 25.0), |d| d.cones.classic_aperture == 25.0),
        (
            "View",
            |w| w.choose("White balance", "Automatic"),
            |d| d.picture.white_balance != Default::default(),
        ),
        ("View", |w| w.slide("Bloom", 0.1), |d| d.picture.bloom == 0.1),
        ("Lights", |w| w.slide("Sky luminance", 500.0), |d| d.sky.is_some()),
        ("Lights", |w| w.slide("Compensation", -1.0), |d| d.picture.compensation == -1.0),
        ("Lights", |w| w.choose("Tone mapper", "Aces"), |d| d.picture.tone_map == ToneMap::Aces),
        ("Inspect", |w| w.click("Split view"), |d| d.picture.split == Some(0.5)),
        ("Inspect", |w| w.click("Warnock's squares"), |d| d.picture.squares),
        ("Inspect", |w| w.click("Luminance"), |d| d.picture.layer == Layer::Luminance),
        ("Inspect", |w| w.click("Voxels"), |d| d.picture.layer == Layer::Voxels),
        ("Cones", |w| w.slide("Eye aperture", 15.0), |d| d.cones.eye_aperture == 15.0),
        ("Inspect", |w| w.click("Show one level"), |d| d.picture.voxel_level == Some(1)),
        (
            "View",
            |w| w.slide("Angle of view", 30.0),
            |d| d.view.as_ref().is_some_and(|view| view.fov == 30.0),
        ),
    ];
    let mut window = Window::open(cornell());
    let mut before = window.fresh_picture();
    assert_eq!(difference(&before, &window.fresh_picture()), 0.0, "noise alone would pass for a change");
    for (case, (tab, operate, is_set)) in cases.into_iter().enumerate() {
        window.click(tab);
        assert!(!is_set(window.document()), "case {case} was set from the start");
        operate(&mut window);
        assert!(is_set(window.document()), "case {case} did not change its setting");
        let after = window.fresh_picture();
        assert!(difference(&before, &after) > 0.0, "case {case} did not change the picture");
        before = after;
    }
}

#[test]
fn every_setting_has_a_control_and_a_number_stops_at_the_ends_of_its_range() {
    let mut window = Window::open(cornell());
    let mut unseen: Vec<_> = SETTINGS.iter().collect();
    for layer in [Layer::Voxels, Layer::Luminance, Layer::Illuminance] {
        let document = window.0.state_mut().editor.document_mut();
        (document.picture.layer, document.grid.height) = (layer, Some(0.8));
        document.daylight.site = (layer == Layer::Illuminance).then(Default::default);
        document.picture.f_number = Some(2.0);
        document.sky = Some(toml::Value::from("a.hdr").try_into().unwrap());
        for (_, tab) in crate::viewer::commands::Tab::ALL {
            window.click(tab);
            let label = |setting: &Setting| match setting.default_value() {
                Value::Interval(Some(_)) => format!("{} from", setting.label),
                _ => setting.optional.as_ref().map_or(setting.label, |optional| optional.switch).into(),
            };
            unseen.retain(|setting| window.0.query_all_by_label(&label(setting)).next().is_none());
        }
    }
    assert!(unseen.is_empty(), "{unseen:?}");

    window.click("Cones");
    for (typed, kept) in [(60.0, 60.0), (500.0, 100.0), (-1.0, 0.0)] {
        window.slide("Glossy aperture", typed);
        assert_eq!(window.document().cones.glossy_scale, kept);
    }
}

#[test]
fn merely_looking_changes_nothing_and_a_converged_window_asks_for_no_frames() {
    let mut window = Window::open(cornell());
    window.click_at(DVec3::new(0.0, 1.6, -1.0));
    window.converge();
    let before = (window.document().clone(), window.app().editor.revision());
    for (_, tab) in crate::viewer::commands::Tab::ALL {
        window.click(tab);
        // This fails if frames keep being asked for, or a control has no name.
        window.0.run();
    }
    // The Film tab's timeline has resized the picture.
    window.click("Cost");
    window.converge();
    assert!(window.shows("Converged") && window.shows("GPU memory"));
    assert_eq!((window.document().clone(), window.app().editor.revision()), before);
    assert!(!window.app().editor.has_unsaved_changes());
}

#[test]
fn a_long_number_does_not_widen_the_panel() {
    let width = Window::open(cornell()).app().viewport.rect.width();
    let mut opened = cornell();
    opened.document.sky = Some(crate::document::SkyChoice::Uniform(Vec3::splat(999_999.0)));
    let mut window = Window::open(opened);
    window.0.get_all_by_role(Role::SpinButton).next().unwrap().click();
    window.0.run_steps(2);
    window.0.event(Event::Text("1.000000000000000000000".into()));
    window.0.run_steps(4);
    assert_eq!(window.app().viewport.rect.width(), width);
}

#[test]
fn a_click_and_a_whole_drag_within_one_slow_frame_both_count() {
    let mut window = Window::open(cornell());
    let (start, corner) = (window.app().editor.camera(), Pos2::new(30.0, 100.0));
    let events = [
        gesture(PointerButton::Primary, window.0.get_by_label("Add lamp").rect().center(), egui::Vec2::ZERO),
        gesture(PointerButton::Secondary, corner, egui::vec2(40.0, 0.0)),
    ];
    let context = window.0.ctx.clone();
    window.0.state_mut().live.costs = Default::default();
    let input = egui::RawInput { events: events.concat(), ..Default::default() };
    crate::viewer::shell::input::run(&context, input, window.0.state_mut()).drop_without_applying_deltas();
    assert_eq!(window.document().lights.len(), 1);
    // A second picture would have left the time since the first.
    assert!(window.app().live.is_busy() && window.app().live.costs.frames.is_empty());
    assert!(window.app().editor.camera().forward().x > start.forward().x + 0.1);
}

#[test]
fn a_lamp_is_added_dragged_switched_off_removed_and_brought_back() {
    let mut window = Window::open(cornell());
    window.converge();
    let dark = mean(&window.picture()).y;
    window.click("Add lamp");
    window.slide("Intensity", 3000.0);
    assert!(mean(&window.picture()).y > 2.0 * dark);

    let lamp =
        |window: &Window| window.app().editor.scene().lights.iter().next().map(|(_, light)| light.position);
    let start = lamp(&window).unwrap();
    window.drag_handle("Move the light", egui::vec2(30.0, 20.0));
    let moved = window.place_of(lamp(&window).unwrap()) - window.place_of(start);
    assert!((moved - egui::vec2(30.0, 20.0)).length() < 0.1, "{moved}");

    window.click("Lamp is on");
    window.converge();
    let off = mean(&window.picture()).y;
    assert!((off / dark - 1.0).abs() < 0.15, "{off} is not {dark}");
    window.press(Modifiers::NONE, Key::Delete);
    assert_eq!(lamp(&window), None);
    for _ in 0..3 {
        window.press(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(lamp(&window), Some(start));
}

#[test]
fn a_clicked_surface_takes_a_new_material_that_lights_the_room_and_its_object_can_be_dragged() {
    let mut window = Window::open(cornell());
    window.choose("Shown layer", "Indirect");
    let before = mean(&window.picture());
    window.click_at(DVec3::new(0.35, 0.6, 0.35));
    assert!(window.shows("Short block"));
    let start = window.app().editor.selected_bounds().unwrap().center();
    window.drag_handle("Move along Y", egui::vec2(9.0, -40.0));
    let moved = window.app().editor.selected_bounds().unwrap().center() - start;
    assert!(moved.y > 0.1 && moved.with_y(0.0).length() < 1e-9, "{moved}");
    window.click("Put it back");
    assert!(window.document().objects.is_empty());

    window.click_at(DVec3::new(-1.0, 1.5, 0.5));
    window.slide("Emission", 2000.0);
    assert_eq!(window.document().materials[0].name, "Red");
    assert!(mean(&window.picture()).y > 2.0 * before.y, "the indirect layer has only the wall's bounce");
    window.click("Reset the material");
    window.press(Modifiers::NONE, Key::Escape);
    assert_eq!((window.document().materials.len(), window.app().editor.selection), (0, Selection::Nothing));
}

#[test]
fn keys_and_drags_move_the_camera_but_typing_does_not() {
    let mut window = Window::open(cornell());
    let camera = |window: &Window| window.app().editor.camera();
    let start = camera(&window);
    window.click("Add lamp");
    window.0.get_by_role_and_label(Role::TextInput, "Name").click();
    window.0.run_steps(2);
    for key in [Key::W, Key::E, Key::F, Key::Home, Key::Delete] {
        window.press(Modifiers::NONE, key);
    }
    assert_eq!((camera(&window), window.document().lights[0].name.as_str()), (start.clone(), "amp"));

    window.press(Modifiers::NONE, Key::Enter);
    window.press(Modifiers::COMMAND, Key::A);
    assert_eq!(camera(&window), start);
    window.press(Modifiers::NONE, Key::W);
    let step = camera(&window).position - start.position;
    assert!(step.z < 0.0 && step.truncate().length() < 1e-6);
    window.press(Modifiers::SHIFT, Key::S);
    assert!((camera(&window).position - start.position).abs_diff_eq(-3.0 * step, 1e-6));

    let (before, corner) = (camera(&window), Pos2::new(30.0, 100.0));
    window.drag(PointerButton::Secondary, corner, egui::vec2(40.0, 0.0));
    assert!(camera(&window).position == before.position && camera(&window).forward().x > 0.1);
    window.drag(PointerButton::Middle, corner, egui::vec2(0.0, 40.0));
    assert!(camera(&window).position.y > before.position.y + 0.1);

    window.click("View");
    window.click("Save this view");
    let saved = camera(&window);
    window.click("Front");
    assert_eq!(camera(&window).name, "Front");
    window.click("Go");
    assert_eq!(camera(&window), saved);
}

#[test]
fn a_variant_is_chosen_from_a_list_and_a_panorama_is_turned() {
    use serde_json::json;
    use voxcone::scene::Sky;

    use crate::{
        document::{Panorama, SkyChoice},
        fixtures,
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sky.hdr");
    std::fs::write(&path, b"#?RADIANCE\n\n-Y 1 +X 2\n\x80\x80\x80\x81\0\0\0\0").unwrap();
    let model = fixtures::sail(&[], |file| {
        file["materials"].as_array_mut().unwrap().push(json!({"name": "Navy cloth"}));
        file["extensionsUsed"] = json!(["KHR_materials_variants"]);
        file["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Navy"}]}});
        file["meshes"][0]["primitives"][0]["extensions"] =
            json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}});
    });
    let mut opened = Opened::new(quick("sail.gltf".as_ref()), model);
    opened.document.sky = Some(SkyChoice::Panorama(Panorama::load(&path).unwrap()));

    let mut window = Window::open(opened);
    window.click("Surface");
    window.choose("Variant", "Navy");
    window.click("Lights");
    window.slide("Sky rotation", 180.0);
    window.settle();
    let scene = window.app().editor.scene();
    assert_eq!(scene.drawables().next().unwrap().material.name, "Navy cloth");
    assert!(matches!(&scene.sky, Sky::Map(map) if map.radiance() == [Vec3::ZERO, Vec3::ONE]));
}
