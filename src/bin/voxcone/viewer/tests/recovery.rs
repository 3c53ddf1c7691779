//! Work that outlives its window.

use std::{fs, path::PathBuf};

use super::*;
use crate::viewer::{ViewerError, editing::Editor, files::recovery::Recovery};

/// The settings file of each copy.
fn copies(home: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(home).into_iter().flatten().map(|entry| entry.unwrap().path());
    folders
        .filter(|folder| folder.join("origin.json").exists())
        .map(|folder| folder.join("recovered.toml"))
        .collect()
}

/// The seed of each copy's cones, in order.
fn seeds(home: &Path) -> Vec<u32> {
    let mut seeds: Vec<_> =
        copies(home).iter().flat_map(|copy| Document::read(copy)).map(|copy| copy.cones.seed).collect();
    seeds.sort();
    seeds
}

impl Window {
    fn open_in(home: &Path, opened: Opened) -> Self {
        let mut window = Self::open(opened);
        window.0.state_mut().recovery = Recovery::new(home.to_owned());
        window.0.run_steps(2);
        window
    }
}

/// All of a window that matters to its copy.
struct Work(Editor, Recovery);

impl Work {
    fn new(home: &Path) -> Self {
        Self(Editor::new(cornell(), 1.0), Recovery::new(home.to_owned()))
    }

    fn until(&mut self, is_reached: impl Fn() -> bool) {
        wait(|| {
            self.1.follow(&egui::Context::default(), &self.0, &Default::default(), None).unwrap();
            is_reached()
        });
    }
}

fn wait(mut is_reached: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_reached() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A write that is ending may hold its copy a moment longer than its window lives.
fn wait_for_offers(home: &Path, count: usize) {
    wait(|| Recovery::new(home.to_owned()).offers.len() == count);
}

#[test]
fn a_killed_window_s_lamp_and_sculpture_are_offered_restored_and_saved_where_they_belong() {
    let [home, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (home, file) = (home.path(), folder.path().join("room.toml"));
    let mut window = Window::open_in(home, cornell());
    window.click("Sculpt");
    window.slide("Elements across", 6.0);
    window.click("Create");
    window.press(Modifiers::COMMAND, Key::S);
    window.name_file(&file);
    window.until("the copy to go", |_| copies(home).is_empty());

    let center = window.place_of(window.document().sculpture.as_ref().unwrap().position);
    window.drag(PointerButton::Primary, center, egui::vec2(0.0, -120.0));
    window.click("Lights");
    window.click("Add lamp");
    let canvas = |opened: &Opened| opened.sculpture.as_ref().unwrap().canvas_mesh().bounds();
    let (document, pulled) = (window.document().clone(), canvas(&window.app().editor.opened));
    let is_current = |copy: Opened| copy.document.lights.len() == 1 && canvas(&copy) == pulled;
    window.until("a copy", |_| copies(home).iter().flat_map(|copy| Opened::open(copy)).any(is_current));
    assert_ne!(canvas(&Opened::open(&file).unwrap()), pulled);
    drop(window);
    wait_for_offers(home, 1);

    let mut window = Window::open_in(home, cornell());
    window.click("Restore room.toml");
    window.settle();
    assert_eq!((window.document(), canvas(&window.app().editor.opened)), (&document, pulled));
    assert_eq!((window.app().title().as_str(), copies(home).len()), ("room.toml* - voxcone", 1));
    window.press(Modifiers::COMMAND, Key::S);
    assert!(is_current(Opened::open(&file).unwrap()));
    window.until("the copy to go", |_| fs::read_dir(home).unwrap().count() == 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn two_windows_keep_their_own_copies_and_only_those_of_dead_ones_are_offered() {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let [mut first, mut second] = [Work::new(home), Work::new(home)];
    (first.0.document_mut().cones.seed, second.0.document_mut().cones.seed) = (1, 2);
    first.until(|| seeds(home) == [1]);
    second.until(|| seeds(home) == [1, 2]);
    let mut third = Work::new(home);
    assert!(third.1.offers.is_empty());
    third.1.close();

    drop(first);
    wait_for_offers(home, 1);
    let offering = Work::new(home);
    assert_eq!((offering.1.offers.len(), Work::new(home).1.offers.len()), (1, 0));
    second.1.close();
    assert_eq!(seeds(home), [1]);
}

#[test]
fn a_copy_stays_if_it_is_put_off_or_cannot_be_opened_and_goes_if_it_is_discarded() {
    let [home, folder] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (home, scene) = (home.path(), folder.path().join("sail.obj"));
    fs::write(&scene, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let mut work = Work::new(home);
    work.0.document_mut().scene = Some(scene.clone());
    work.until(|| copies(home).len() == 1);
    drop(work);
    wait_for_offers(home, 1);
    fs::remove_file(scene).unwrap();

    let mut window = Window::open_in(home, cornell());
    window.press(Modifiers::NONE, Key::Enter);
    window.settle();
    assert!(window.shows("there is no file") && window.app().ending.is_none());
    window.click("Later");
    assert!(!window.shows("Restore unsaved work?") && copies(home).len() == 1);
    drop(window);
    Window::open_in(home, cornell()).click("Discard sail.obj");
    assert_eq!(fs::read_dir(home).unwrap().count(), 0);
}

#[test]
fn a_copy_has_the_last_voxels_that_were_built_and_a_failure_to_keep_it_is_told() {
    let home = tempfile::tempdir().unwrap();
    let Work(mut editor, mut recovery) = Work::new(home.path());
    let built = editor.document().voxels.clone();
    editor.document_mut().voxels.resolution = 1024;
    recovery.follow(&egui::Context::default(), &editor, &Default::default(), Some(&built)).unwrap();
    wait(|| copies(home.path()).len() == 1);
    assert_eq!(Document::read(&copies(home.path())[0]).unwrap().voxels, built);

    let mut window = Window::open_in(&copies(home.path())[0], cornell());
    window.click("Add lamp");
    window.until("the failure", |app| !app.notices.cards.is_empty());
    assert!(window.shows("No recovery copy can be kept"));
}

#[test]
fn restored_work_keeps_its_allowed_folders_and_what_was_lowered_for_the_adapter() {
    let home = tempfile::tempdir().unwrap();
    let open = || {
        let mut opened = cornell();
        opened.document.as_stopgap(|document| document.voxels.resolution = 16);
        Window::open_in(home.path(), opened)
    };
    let mut window = open();
    window.0.state_mut().loader.allowed.allow(home.path()).unwrap();
    window.click("Add lamp");
    window.until("a copy", |_| copies(home.path()).len() == 1);
    let (document, allowed) = (window.document().clone(), window.app().loader.allowed.clone());
    drop(window);
    wait_for_offers(home.path(), 1);

    let mut window = open();
    window.press(Modifiers::NONE, Key::Enter);
    window.settle();
    assert_eq!((window.document(), window.app().loader.allowed.folders()), (&document, allowed.folders()));
}

#[test]
fn a_window_that_cannot_go_on_brings_its_copy_up_to_date_and_names_it() {
    let home = tempfile::tempdir().unwrap();
    let mut window = Window::open_in(home.path(), cornell());
    assert!(matches!(ViewerError::Panicked.after_rescuing(window.0.state_mut()), ViewerError::Panicked));

    window.0.state_mut().editor.document_mut().cones.seed = 5;
    let message = ViewerError::Panicked.after_rescuing(window.0.state_mut()).to_string();
    assert!(message.ends_with(copies(home.path())[0].to_str().unwrap()), "{message}");
    assert_eq!(seeds(home.path()), [5]);
}
