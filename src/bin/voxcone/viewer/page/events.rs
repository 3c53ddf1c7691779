//! The page's events, as `web/input.js` sends them, and egui's input from those.

use std::path::PathBuf;

use egui::{Event, Key, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, TouchPhase};
use serde::Deserialize;
use web_time::Instant;

use crate::viewer::{files::chooser::Purpose, widgets::notices::Kind};

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PageEvent {
    Size(Size),
    Modifiers {
        alt: bool,
        ctrl: bool,
        shift: bool,
        command: bool,
    },
    /// Places are in CSS pixels.
    Move {
        at: [f32; 2],
    },
    Button {
        at: [f32; 2],
        button: usize,
        pressed: bool,
    },
    Leave,
    Touch {
        at: [f32; 2],
        finger: u64,
        phase: Phase,
    },
    Wheel {
        by: [f32; 2],
        mode: usize,
    },
    Key {
        key: String,
        code: String,
        pressed: bool,
        repeat: bool,
    },
    Text {
        text: String,
    },
    Copy,
    Cut,
    Paste {
        text: String,
    },
    Focus {
        focused: bool,
    },
    Files {
        paths: Vec<PathBuf>,
        purpose: Option<Purpose>,
    },
    Dismiss {
        kind: Kind,
    },
    /// The browser has refused to store the recovery copy.
    Unkept {
        cause: String,
    },
}

/// The canvas's.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Size {
    pub pixels: [u32; 2],
    /// The device's pixels across one of CSS's.
    pub ratio: f32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Start,
    Move,
    End,
    Cancel,
}

/// Gathers a frame's input.
pub struct Input {
    pub size: Size,
    events: Vec<Event>,
    modifiers: egui::Modifiers,
    is_focused: bool,
    is_mac: bool,
    began: Instant,
}

impl Input {
    pub fn new(size: Size, is_mac: bool) -> Self {
        let (events, modifiers) = Default::default();
        Self { size, events, modifiers, is_focused: true, is_mac, began: Instant::now() }
    }

    /// `zoom` is egui's own, which makes its points larger than CSS pixels.
    pub fn add(&mut self, event: PageEvent, zoom: f32) {
        let (modifiers, point) = (self.modifiers, |at: [f32; 2]| Pos2::from(at) / zoom);
        let event = match event {
            PageEvent::Size(size) => return self.size = size,
            PageEvent::Modifiers { alt, ctrl, shift, command } => {
                self.modifiers =
                    egui::Modifiers { alt, ctrl, shift, command, mac_cmd: command && self.is_mac };
                Event::ModifiersChanged(self.modifiers)
            }
            PageEvent::Move { at } => Event::PointerMoved(point(at)),
            PageEvent::Button { at, button, pressed } => {
                let buttons = [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
                let Some(&button) = buttons.get(button) else { return };
                Event::PointerButton { pos: point(at), button, pressed, modifiers }
            }
            PageEvent::Leave => Event::PointerGone,
            PageEvent::Touch { at, finger, phase } => Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: egui::TouchId(finger),
                phase: [TouchPhase::Start, TouchPhase::Move, TouchPhase::End, TouchPhase::Cancel]
                    [phase as usize],
                pos: point(at),
                force: None,
            },
            PageEvent::Wheel { by, mode } => Event::MouseWheel {
                unit: [MouseWheelUnit::Point, MouseWheelUnit::Line, MouseWheelUnit::Page][mode.min(2)],
                delta: -egui::Vec2::from(by),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            },
            PageEvent::Key { key, code, pressed, repeat } => {
                let physical_key = Key::from_name(&code);
                let Some(key) = Key::from_name(&key).or(physical_key) else { return };
                Event::Key { key, physical_key, pressed, repeat, modifiers }
            }
            PageEvent::Text { text } => Event::Text(text),
            PageEvent::Copy => Event::Copy,
            PageEvent::Cut => Event::Cut,
            PageEvent::Paste { text } => Event::Paste(text),
            PageEvent::Focus { focused } => {
                self.is_focused = focused;
                Event::WindowFocused(focused)
            }
            PageEvent::Files { .. } | PageEvent::Dismiss { .. } | PageEvent::Unkept { .. } => return,
        };
        self.events.push(event);
    }

    pub fn take(&mut self, zoom: f32, max_texture_side: u32) -> RawInput {
        let Size { pixels, ratio } = self.size;
        let points = egui::Vec2::from(pixels.map(|side| side as f32)) / (ratio * zoom);
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, points)),
            max_texture_side: Some(max_texture_side as usize),
            time: Some(self.began.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            focused: self.is_focused,
            ..RawInput::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(ratio);
        input
    }
}
