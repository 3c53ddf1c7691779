//! What the window must not lose or replace, and what it must not count as work.

use std::fs;

use voxcone::render::Layer;

use super::*;
use crate::viewer::{commands::Command, files::chooser::Purpose};

const FLOOR: &str =
    "mtllib yard.mtl\nusemtl grass\nv -4 0 4\nv 4 0 4\nv 4 0 -4\nv -4 0 -4\nvt 0 0\nf 1/1 2/1 3/1 4/1\n";

/// A window on `yard/yard.obj` in a new folder, with this texture.
fn yard(texture: &str) -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("yard");
    fs::create_dir(&home).unwrap();
    fs::write(home.join("yard.obj"), FLOOR).unwrap();
    fs::write(home.join("yard.mtl"), format!("newmtl grass\nmap_Kd {texture}\n")).unwrap();
    image::RgbImage::new(1, 1).save(home.join(texture)).unwrap();
    (Window::open(Opened::load(quick(&home.join("yard.obj")), &Default::default()).unwrap()), folder)
}

#[test]
fn nothing_is_saved_over_a_file_that_was_read() {
    let (mut window, folder) = yard("grass.png");
    let [texture, points] = ["yard/grass.png", "desks.csv"].map(|name| folder.path().join(name));
    fs::write(&points, "0,1,0,0,1,0").unwrap();
    window.0.state_mut().commands.push(Command::Use(Purpose::Points, points.clone()));
    window.until("the readings", |app| app.tasks.measured.is_some());
    for (purpose, input) in [
        (Purpose::Screenshot, &texture),
        (Purpose::SavePlan, &texture),
        (Purpose::Film, &texture),
        (Purpose::SaveSculpture, &texture),
        (Purpose::SaveSettings, &texture),
        (Purpose::SaveTable, &points),
    ] {
        let (before, link) = (fs::read(input).unwrap(), folder.path().join(format!("{purpose:?}")));
        let link = purpose.completed(link);
        fs::hard_link(input, &link).unwrap();
        window.0.state_mut().commands.push(Command::Use(purpose, link.clone()));
        window.0.step();
        assert!(window.shows(&format!("{}: that would replace the input", link.display())), "{purpose:?}");
        assert_eq!(fs::read(link).unwrap(), before);
    }
}

#[test]
fn a_folder_is_allowed_from_the_menu_and_the_model_gets_its_texture() {
    let (mut window, folder) = yard("../grass.png");
    assert!(window.app().editor.scene().textures.is_empty() && window.shows("outside the model's folder"));
    window.choose("File", "Allow a folder…");
    window.name_file(folder.path());
    window.until("the texture", |app| app.editor.scene().textures.len() == 1);
}

#[test]
fn a_heap_that_is_removed_or_replaced_comes_back_with_its_strokes() {
    let mut window = Window::open(cornell());
    window.click("Sculpt");
    window.slide("Elements across", 6.0);
    window.click("Create");
    let heap = |window: &Window| {
        let canvas = window.app().editor.opened.sculpture.as_ref().map(|heap| heap.canvas_mesh());
        canvas.zip(window.document().sculpture.clone())
    };
    let fresh = heap(&window);
    window.drag(
        PointerButton::Primary,
        window.place_of(fresh.as_ref().unwrap().1.position),
        egui::vec2(0.0, -90.0),
    );
    let sculpted = heap(&window);
    assert_ne!(sculpted, fresh);

    window.click("Remove");
    for (key, expected) in
        [(Key::Z, &sculpted), (Key::Y, &None), (Key::Z, &sculpted), (Key::Z, &fresh), (Key::Y, &sculpted)]
    {
        window.press(Modifiers::COMMAND, key);
        assert_eq!(&heap(&window), expected);
    }
    window.click("Remove");
    window.choose("Start from", "Box");
    window.click("Create");
    let other = heap(&window);
    window.press(Modifiers::COMMAND, Key::Z);
    assert!(heap(&window) == sculpted && window.app().editor.has_unsaved_sculpture());
    window.press(Modifiers::COMMAND, Key::Y);
    assert_eq!(heap(&window), other);
}

#[test]
fn a_layer_is_no_edit_and_another_model_starts_without_this_one_s_compensation() {
    let mut window = Window::open(cornell());
    window.click("Inspect");
    for control in ["Split view", "Warnock's squares", "Voxels", "Show one level", "Depth"] {
        window.click(control);
    }
    assert!(!window.app().editor.has_unsaved_changes() && !window.app().editor.can_undo());
    window.click("Lights");
    window.slide("Compensation", 2.0);
    assert_eq!(window.document().for_another("a.obj".as_ref()).picture.compensation, 0.0);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(
        (window.document().picture.compensation, window.document().picture.layer),
        (0.0, Layer::Depth)
    );
}

#[test]
fn from_far_outside_a_new_lamp_stands_by_what_it_lights() {
    let mut opened = cornell();
    opened.document.view.as_mut().unwrap().eye.z = 40.0;
    let mut window = Window::open(opened);
    window.click("Add lamp");
    let (scene, lamp) = (window.app().editor.scene(), window.document().lights[0].position.unwrap());
    assert!(lamp.distance(scene.bounds().center()) < scene.bounds().size().length(), "{lamp}");
}
