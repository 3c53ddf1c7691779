//! Drives the whole window through its controls, on a real device but with no display.

mod baking;
mod controls;
mod daylight;
mod files;
mod fingers;
mod jobs;
mod keeping;
mod recovery;
mod tools;
mod typing;

use std::{
    path::Path,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::{Harness, kittest::Queryable};
use glam::{DVec3, Vec3};
use voxcone::{
    gi::Quality,
    gpu::Gpu,
    render::{Exposure, Picture},
};

use super::{app::App, picture::Live, widgets::style};
use crate::document::{Document, Opened, View};

const WINDOW: egui::Vec2 = egui::vec2(860.0, 900.0);

const FRAMES: u32 = 4;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// Quick settings, with an exposure that does not hide changes of light.
fn quick(scene: &Path) -> Document {
    let mut document = Document::of(scene);
    (document.voxels.resolution, document.voxels.quality) = (32, Quality::Low);
    (document.picture.still_frames, document.picture.exposure) = (FRAMES, Exposure::Fixed(2e-3));
    document.cones.bounces = Some(1);
    document
}

fn cornell() -> Opened {
    let mut opened = Opened::load(quick(Path::new("builtin:cornell")), &Default::default()).unwrap();
    opened.document.view = Some(View { fov: 55.0, ..View::of(&opened.model.scene.cameras[0], 3.8) });
    opened
}

/// Compiling pipelines takes longer than any test, so windows take turns with one set.
static COMPILED: LazyLock<Mutex<Live>> =
    LazyLock::new(|| Mutex::new(Live::new(Gpu::headless().unwrap()).unwrap()));

/// Only one can be open at a time.
struct Window(Harness<'static, App>, Option<MutexGuard<'static, Live>>);

impl Drop for Window {
    fn drop(&mut self) {
        if let Some(compiled) = &mut self.1 {
            std::mem::swap(&mut compiled.renderer, &mut self.0.state_mut().live.renderer);
        }
    }
}

fn borrow_pipelines() -> (Live, MutexGuard<'static, Live>) {
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut live = Live::with_tracer(compiled.gpu.clone(), compiled.tracer.clone()).unwrap();
    std::mem::swap(&mut compiled.renderer, &mut live.renderer);
    live.renderer.resize(glam::UVec2::ONE).unwrap();
    (live, compiled)
}

impl Window {
    fn open(opened: Opened) -> Self {
        let (live, compiled) = borrow_pipelines();
        Self::on(live, Some(compiled), opened)
    }

    fn on(live: Live, compiled: Option<MutexGuard<'static, Live>>, opened: Opened) -> Self {
        let mut app = App::new(opened, live, super::app::picture_size(WINDOW));
        app.picture_density = 0.1;
        let builder =
            Harness::builder().with_size(WINDOW).with_step_dt(0.05).with_context_setup(style::apply);
        let mut window = Self(builder.build_ui_state(|ui, app: &mut App| app.update(ui), app), compiled);
        window.settle();
        window
    }

    fn app(&self) -> &App {
        self.0.state()
    }

    fn document(&self) -> &Document {
        self.app().editor.document()
    }

    fn until(&mut self, what: &str, is_reached: impl Fn(&App) -> bool) {
        let start = Instant::now();
        self.0.step();
        while !is_reached(self.app()) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
            self.app().live.gpu.wait().unwrap();
            std::thread::sleep(Duration::from_millis(2));
            self.0.step();
        }
    }

    /// Waits for a few frames of the present scene.
    fn settle(&mut self) {
        self.0.step();
        self.until("a picture", |app| app.loader.job().is_none() && app.live.renderer.samples() >= FRAMES);
    }

    fn converge(&mut self) {
        self.settle();
        self.until("the picture to converge", |app| !app.live.is_busy());
    }

    fn picture(&mut self) -> Picture {
        self.settle();
        pollster::block_on(self.app().live.renderer.read_picture(&self.app().live.gpu)).unwrap()
    }

    fn shows(&mut self, text: &str) -> bool {
        // A new card is measured in one frame, and shown in the next.
        self.0.run_steps(2);
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    fn click(&mut self, label: &str) {
        let is_control = |node: &egui_kittest::kittest::AccessKitNode| node.role() != Role::Label;
        self.0.get(egui_kittest::kittest::by().label(label).predicate(is_control)).click();
        self.0.run_steps(2);
    }

    fn slide(&mut self, label: &str, value: f64) {
        self.0.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.0.run_steps(2);
    }

    fn choose(&mut self, label: &str, option: &str) {
        self.click(label);
        self.click(option);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(2);
    }

    /// Answers the file dialog.
    fn name_file(&mut self, path: &Path) {
        self.0.run_steps(2);
        self.0.event(Event::Text(path.to_str().unwrap().into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn place_of(&self, point: DVec3) -> Pos2 {
        self.app().viewport.lens(&self.app().editor).project(point).unwrap()
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, by: egui::Vec2) {
        gesture(button, from, by).into_iter().for_each(|event| self.0.event(event));
        self.0.run_steps(2);
    }

    fn click_at(&mut self, point: DVec3) {
        self.drag(PointerButton::Primary, self.place_of(point), egui::Vec2::ZERO);
    }

    fn drag_handle(&mut self, label: &str, by: egui::Vec2) {
        self.drag(PointerButton::Primary, self.0.get_by_label(label).rect().center(), by);
    }
}

/// A drag, or with no distance, a click.
fn gesture(button: PointerButton, from: Pos2, by: egui::Vec2) -> [Event; 5] {
    let change = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    let [start, middle, end] = [0.0, 0.5, 1.0].map(|share| Event::PointerMoved(from + by * share));
    [start, change(from, true), middle, end, change(from + by, false)]
}

fn mean(picture: &Picture) -> Vec3 {
    picture.linear.iter().sum::<Vec3>() / picture.linear.len() as f32
}

/// The mean difference of the displayed channels, out of 255.
fn difference(a: &Picture, b: &Picture) -> f32 {
    let channels = a.display.as_flattened().iter().zip(b.display.as_flattened());
    channels.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / (3 * a.display.len()) as f32
}
