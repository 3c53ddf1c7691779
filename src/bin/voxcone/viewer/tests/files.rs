//! Opening, reloading, saving, and what must survive.

use std::{fs, path::PathBuf, sync::Arc};

use super::*;
use crate::viewer::app::Ending;

/// A floor of this half-width, and a line that cannot be drawn.
fn write_floor(path: &Path, half: f32) {
    let corners = [(-half, half), (half, half), (half, -half), (-half, -half)];
    let vertices = corners.map(|(x, z)| format!("v {x} 0 {z}\n")).concat();
    fs::write(path, vertices + "f 1 2 3 4\nl 1 3\n").unwrap();
}

/// It converges in a few frames.
fn without_bounces() -> Opened {
    let mut opened = cornell();
    opened.document.cones.bounces = Some(0);
    opened
}

#[derive(Debug)]
pub(super) struct Dropped(pub PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_bad_file_keeps_the_scene_and_a_good_one_is_followed_on_disk_with_its_edits() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("floor.obj");
    let mut window = Window::open(without_bounces());
    let width = |app: &App| app.editor.scene().bounds().size().x;
    window.converge();
    let before = window.picture();

    fs::write(&file, "<html>").unwrap();
    window.press(Modifiers::COMMAND, Key::O);
    window.name_file(&file);
    assert_eq!(window.picture(), before);
    assert!(window.shows("floor.obj: this is an HTML page"));

    write_floor(&file, 5.0);
    window.0.input_mut().dropped_files.push(Arc::new(Dropped(file.clone())));
    assert_ne!(window.picture(), before);
    assert!(width(window.app()) == 10.0 && window.shows("lines were skipped") && !window.shows("HTML"));

    window.click("Add spot");
    let edited = window.document().clone();
    write_floor(&file, 12.5);
    window.until("the file to be read again", |app| width(app) == 25.0);
    assert_eq!((window.document(), window.app().editor.scene().lights.len()), (&edited, 2));
}

#[test]
fn an_octree_that_does_not_fit_is_refused_and_the_last_one_stays() {
    let mut opened = cornell();
    opened.document.voxels.memory_budget = Some(96 << 20);
    opened.document.voxels.coverage = voxcone::gi::Coverage::Scene;
    let mut window = Window::open(opened);
    window.click("Cones");
    window.choose("Resolution", "1024³");
    window.settle();
    assert!(window.shows("would fit") && window.app().ending.is_none());
    assert_eq!(window.document().voxels.resolution, 32);
}

#[test]
fn quitting_asks_first_and_what_is_saved_opens_to_the_same_document_and_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(without_bounces());
    window.click("Add spot");
    assert_eq!(window.app().title(), "builtin:cornell* - voxcone");
    window.press(Modifiers::COMMAND, Key::Q);
    window.click("Cancel");
    assert!(window.app().ending.is_none());

    window.press(Modifiers::COMMAND, Key::Q);
    window.click("Save");
    window.name_file(&folder.path().join("missing/room"));
    assert!(window.app().ending.is_none() && window.shows("its folder does not exist"));
    window.press(Modifiers::COMMAND, Key::Q);
    window.click("Save");
    window.name_file(&folder.path().join("room"));
    assert!(matches!(window.app().ending, Some(Ending::Quit)));
    assert_eq!(window.app().title(), "room.toml - voxcone");

    let (document, brightness) = (window.document().clone(), mean(&window.picture()).y);
    drop(window);
    let mut reopened = Window::open(Opened::open(&folder.path().join("room.toml")).unwrap());
    assert_eq!(reopened.document(), &document);
    reopened.converge();
    let picture = reopened.picture();
    assert!((mean(&picture).y / brightness - 1.0).abs() < 0.1);
    for name in ["shot.png", "shot.exr"] {
        reopened.press(Modifiers::NONE, Key::F12);
        reopened.name_file(&folder.path().join(name));
    }
    let read = |name| image::open(folder.path().join(name)).unwrap();
    assert_eq!(read("shot.png").into_rgba8().as_raw(), picture.display.as_flattened());
    assert_eq!(read("shot.exr").into_rgb32f().as_raw(), bytemuck::cast_slice::<_, f32>(&picture.linear));

    let text = fs::read_to_string(folder.path().join("room.toml")).unwrap();
    fs::write(folder.path().join("room.toml"), text.replace("\"Spot\"", "\"Key light\"")).unwrap();
    reopened
        .until("the settings to be read again", |app| app.editor.document().lights[0].name == "Key light");
}

#[test]
fn a_lost_device_is_replaced_and_the_edits_are_kept() {
    let doomed = Gpu::headless().unwrap();
    let mut window = Window::on(Live::new(doomed.clone()).unwrap(), None, cornell());
    window.click("Add lamp");
    window.converge();
    let before = mean(&window.picture());

    doomed.device.destroy();
    window.slide("Compensation", 1.0);
    window.click("Add sun");
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(doomed.wait().is_err());
    let (live, compiled) = borrow_pipelines();
    let stand_in = Live::with_tracer(live.gpu.clone(), live.tracer.clone()).unwrap();
    let app = std::mem::replace(window.0.state_mut(), App::new(cornell(), stand_in, WINDOW));
    *window.0.state_mut() = app.exchange_device(()).0.exchange_device(live).0;
    window.0.state_mut().loader.forget_volume();
    window.1 = Some(compiled);
    assert_eq!((window.document().lights.len(), window.document().picture.compensation), (1, 1.0));
    window.converge();
    let after = mean(&window.picture());
    assert!((after.y / before.y - 1.0).abs() < 0.1, "{after} is not {before}");
}

#[test]
fn opening_the_open_settings_again_goes_back_to_their_view() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, file) = (Window::open(without_bounces()), folder.path().join("room.toml"));
    window.press(Modifiers::COMMAND, Key::S);
    window.name_file(&file);
    let saved = window.app().editor.view();
    window.drag(PointerButton::Secondary, Pos2::new(30.0, 100.0), egui::vec2(40.0, 0.0));
    assert_ne!(window.app().editor.view(), saved);
    window.press(Modifiers::COMMAND, Key::O);
    window.name_file(&file);
    window.settle();
    assert_eq!(window.app().editor.view(), saved);
}
