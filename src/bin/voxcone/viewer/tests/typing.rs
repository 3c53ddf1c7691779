//! What is typed goes where it was meant to, or the window says why it did not.

use voxcone::{color::luminance, scene::Light};

use super::*;

impl Window {
    /// Types into the number beside a slider, a key at a time, and stays in it.
    fn begin_number(&mut self, label: &str, text: &str) {
        let rail = self.0.get_by_role_and_label(Role::Slider, label).rect();
        let beside = |field: &egui_kittest::Node| field.rect().y_range().contains(rail.center().y);
        self.0.get_all_by_role(Role::SpinButton).find(beside).unwrap().click();
        self.type_over(text);
    }

    pub(super) fn type_number(&mut self, label: &str, text: &str) {
        self.begin_number(label, text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn begin_field(&mut self, label: &str, text: &str) {
        self.click(label);
        self.type_over(text);
    }

    fn type_over(&mut self, text: &str) {
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        text.chars().for_each(|letter| self.0.event(Event::Text(letter.into())));
        self.0.run_steps(2);
    }

    fn lamp(&self, place: usize) -> Light {
        self.app().editor.scene().lights.iter().nth(place).unwrap().1.clone()
    }

    fn click_lamp_in_list(&mut self, place: usize) {
        let row = self.0.get_by_label(&format!("{} is on", self.lamp(place).name)).rect();
        self.drag(PointerButton::Primary, row.center() + egui::vec2(120.0, 0.0), egui::Vec2::ZERO);
    }
}

#[test]
fn typing_counts_for_its_own_lamp_when_another_part_is_clicked() {
    let mut window = Window::open(cornell());
    (0..2).for_each(|_| window.click("Add lamp"));
    window.begin_field("Colour in sRGB", "#ff0000");
    window.click_lamp_in_list(0);
    assert_eq!([0, 1].map(|place| window.lamp(place).color), [Vec3::ONE, Vec3::X]);
    window.begin_number("Radius", "0.0625");
    window.click_lamp_in_list(1);
    assert_eq!([0, 1].map(|place| window.lamp(place).radius), [0.0625, 0.0]);
    window.begin_number("Radius", "0,03");
    window.click_at(DVec3::new(0.35, 0.6, 0.35));
    assert_eq!([0, 1].map(|place| window.lamp(place).radius), [0.0625, 0.03]);
}

#[test]
fn typing_counts_before_another_tab_is_shown_the_file_is_saved_or_the_window_quits() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("room.toml");
    let mut window = Window::open(cornell());
    window.click("Add lamp");
    window.begin_number("Compensation", "1.125");
    window.click("Cost");
    assert_eq!(window.document().picture.compensation, 1.125);

    window.click("Lights");
    window.0.state_mut().editor.save(&file).unwrap();
    window.begin_number("Flux", "12 345 lm");
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(Document::read(&file).unwrap().lights[0].lumens, Some(12_345.0));
    window.begin_field("Colour in sRGB", "00f");
    window.press(Modifiers::COMMAND, Key::Q);
    assert!(window.app().ending.is_none() && window.lamp(0).color == Vec3::Z);
}

#[test]
fn what_cannot_be_read_is_named_and_changes_nothing() {
    let mut window = Window::open(cornell());
    window.click("Add lamp");
    let before = window.document().clone();
    for (label, text, reason) in [
        ("Position X", "nan", "not a number"),
        ("Position Y", "1e20", "must be from"),
        ("Position Z", "1,250", "may be 1250 or 1.25"),
        ("Colour in sRGB", "reddish", "not a colour"),
    ] {
        window.begin_field(label, text);
        window.press(Modifiers::NONE, Key::Enter);
        assert!(window.shows(reason), "{text}");
    }
    window.begin_field("Colour in sRGB", "#00ff00");
    window.press(Modifiers::NONE, Key::Escape);
    // Its field shows fewer digits than it has.
    window.click("Position Y");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.document(), &before);
}

#[test]
fn a_coloured_lamp_has_the_candela_that_are_typed_and_a_coloured_sky_the_luminance() {
    let mut window = Window::open(cornell());
    window.click("Add lamp");
    let candela = |window: &Window| window.lamp(0).intensity * luminance(window.lamp(0).color);
    for (colour, typed) in [("#ff0000", true), ("#0080ff", false)] {
        window.begin_field("Colour in sRGB", colour);
        window.press(Modifiers::NONE, Key::Enter);
        if typed {
            window.type_number("Intensity", "100");
        }
        assert!((candela(&window) - 100.0).abs() < 1e-3, "{colour}: {}", candela(&window));
    }
    for _ in 0..2 {
        window.click("By temperature");
        assert!((candela(&window) - 100.0).abs() < 1e-3, "{}", candela(&window));
    }
    window.type_number("Sky luminance", "500");
    window.begin_field("Sky colour in sRGB", "#0000ff");
    window.press(Modifiers::NONE, Key::Enter);
    let voxcone::scene::Sky::Uniform(sky) = window.app().editor.scene().sky else {
        panic!("the sky is even")
    };
    assert!((luminance(sky) - 500.0).abs() < 0.01 && sky.x == 0.0, "{sky}");
}

#[test]
fn a_place_and_a_time_are_typed_as_people_write_them_and_outlast_the_daylight_s_switch() {
    let mut window = Window::open(cornell());
    window.click("Daylight");
    window.click("Daylight of a place and time");
    for (label, text) in [
        ("Latitude", "48,1"),
        ("Longitude", "11°30' E"),
        ("Zone", "UTC+2"),
        ("Date", "21.6"),
        ("Time of day", "14.30"),
    ] {
        window.type_number(label, text);
    }
    let site = window.document().daylight.site.unwrap();
    assert_eq!(
        (site.latitude, site.longitude, site.time.to_string().as_str()),
        (48.1, 11.5, "2026-06-21T14:30+02:00")
    );
    for expected in [None, Some(site)] {
        window.click("Daylight of a place and time");
        assert_eq!(window.document().daylight.site, expected);
    }
}
