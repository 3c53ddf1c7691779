//! A phone: fingers, and a narrow screen.

use egui::{RawInput, Rect, TouchPhase, TouchPhase::*, vec2};

use super::*;
use crate::viewer::shell::fingers::Fingers;

/// Upright, so that the panel lies below the picture, and has to scroll.
const PHONE: egui::Vec2 = vec2(390.0, 660.0);

/// In seconds, from one touch to the next.
const STEP: f64 = 0.06;

impl Window {
    fn on_a_phone() -> Self {
        let mut window = Self::open(cornell());
        window.click("Add lamp");
        window.0.set_size(PHONE);
        window.0.run_steps(3);
        window
    }

    fn touch(&mut self, touches: &[(u64, TouchPhase, Pos2)]) {
        let mut fingers = Fingers::default();
        for (&(finger, phase, pos), step) in touches.iter().zip(0..) {
            let (device_id, id) = (egui::TouchDeviceId(0), egui::TouchId(finger));
            let events = vec![Event::Touch { device_id, id, phase, pos, force: None }];
            let mut input = RawInput { events, time: Some(f64::from(step) * STEP), ..RawInput::default() };
            fingers.point(&self.0.ctx, &mut input, self.app().panel_rect);
            input.events.into_iter().for_each(|event| self.0.event(event));
            self.0.step();
        }
        self.0.run_steps(2);
    }

    /// It rests before it is lifted, so nothing glides on.
    fn swipe(&mut self, from: Pos2, by: egui::Vec2) {
        let moves = [0.05, 0.3, 0.6, 1.0, 1.0, 1.0, 1.0].map(|share| (0, Move, from + by * share));
        self.touch(&[&[(0, Start, from)], &moves[..], &[(0, End, from + by)]].concat());
    }

    /// The first finger has slipped a little before the second lands, and goes on after that is lifted.
    fn pinch(&mut self, first: Pos2) {
        let [left, right] = [|x: f32| vec2(-x, 0.0), |x: f32| vec2(40.0 + x, 0.0)];
        self.touch(&[
            (0, Start, first),
            (0, Move, first + left(14.0)),
            (1, Start, first + right(0.0)),
            (0, Move, first + left(40.0)),
            (1, Move, first + right(40.0)),
            (1, End, first + right(40.0)),
            (0, Move, first + left(70.0)),
            (0, End, first + left(70.0)),
        ]);
    }

    fn slider(&self, label: &str) -> Rect {
        self.0.get_by_role_and_label(Role::Slider, label).rect()
    }
}

#[test]
fn a_finger_on_a_slider_scrolls_the_panel_upward_and_moves_the_slider_sideways() {
    let mut window = Window::on_a_phone();
    let (document, slider) = (window.document().clone(), window.slider("Compensation"));
    assert!(window.app().panel_rect.contains(slider.center()));
    window.swipe(slider.center() + vec2(20.0, 0.0), vec2(8.0, -30.0));
    let scrolled = window.slider("Compensation");
    assert!((slider.top() - scrolled.top() - 30.0).abs() < 1.0, "{slider} {scrolled}");
    assert_eq!(window.document(), &document);

    window.swipe(scrolled.center(), vec2(40.0, -12.0));
    let dragged = window.document().picture.compensation;
    assert!(dragged > 1.0 && window.slider("Compensation").top() == scrolled.top());
    let left = scrolled.left_center() + vec2(12.0, 0.0);
    window.touch(&[(0, Start, left), (0, Cancel, left)]);
    assert_eq!(window.document().picture.compensation, dragged);
    window.touch(&[(0, Start, left), (0, End, left)]);
    assert!(window.document().picture.compensation < -1.0);
}

#[test]
fn a_pinch_zooms_whether_it_begins_on_a_lamp_or_on_a_heap_and_one_finger_moves_those() {
    let mut window = Window::on_a_phone();
    let lamp = |window: &Window| window.document().lights[0].position.unwrap();
    let (start, eye) = (lamp(&window), window.app().editor.view().eye);
    window.pinch(window.place_of(start));
    assert!(lamp(&window) == start && window.app().editor.view().eye.z < eye.z - 1.0);
    *window.0.state_mut().editor.view_mut() = cornell().document.view.unwrap();
    window.0.run_steps(2);
    window.swipe(window.place_of(start), vec2(30.0, 20.0));
    let moved = window.place_of(lamp(&window)) - window.place_of(start);
    assert!((moved - vec2(30.0, 20.0)).length() < 0.1, "{moved}");

    window.press(Modifiers::NONE, Key::Num6);
    window.0.state_mut().viewport.sculptor.recipe.elements_across = 6.0;
    window.0.state_mut().commands.push(crate::viewer::commands::Command::NewSculpture);
    window.0.run_steps(2);
    let heap = window.document().sculpture.as_ref().unwrap().position;
    let has_stroke = |window: &Window| window.app().editor.opened.sculpture.as_ref().unwrap().can_undo();
    window.pinch(window.place_of(heap));
    assert!(!has_stroke(&window) && window.app().editor.view().eye.z < eye.z - 1.0);
    window.swipe(window.place_of(heap), vec2(0.0, -40.0));
    assert!(has_stroke(&window));
}

#[test]
fn the_list_of_keys_keeps_to_the_picture() {
    let mut window = Window::on_a_phone();
    window.press(Modifiers::NONE, Key::F1);
    window.0.run_steps(3);
    let list = window.0.get_by_role_and_label(Role::Window, "Keys and mouse").rect();
    assert!(window.app().viewport.rect.contains_rect(list) && list.height() > 200.0, "{list}");
}
