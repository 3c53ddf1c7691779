//! Lets a finger act as the pointer, but only once it is clear what it is doing.
//!
//! A finger that has just landed may be a tap, a drag, a scroll or half of a pinch. Pressing the button at
//! once would move the slider or the lamp under it, or begin a stroke, in all four cases.

use egui::{Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, TouchId, TouchPhase};

/// In points. A finger that stays this near to where it landed has not moved.
const SLOP: f32 = 10.0;

/// The second finger of a pinch lands within this many seconds of the first, which may be moving by then.
const PINCH_LAG: f64 = 0.15;

/// From the panel's left edge to its labels, in points. Nothing there takes a drag but the panel itself.
const LABELS: f32 = 20.0;

#[derive(Clone, Copy, Debug)]
struct Landing {
    finger: TouchId,
    from: Pos2,
    to: Pos2,
    time: f64,
    has_moved: bool,
}

#[derive(Clone, Copy, Debug, Default)]
enum Gesture {
    #[default]
    None,
    Unclear(Landing),
    /// With `column`, it scrolls, and the pointer keeps to that x.
    Drag {
        finger: TouchId,
        at: Pos2,
        column: Option<f32>,
    },
    /// Of several fingers, until the last is lifted. The viewport reads it from the touches.
    Several,
}

#[derive(Debug, Default)]
pub struct Fingers {
    gesture: Gesture,
    down: Vec<TouchId>,
}

fn button(pos: Pos2, pressed: bool, modifiers: Modifiers) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers }
}

impl Fingers {
    /// Adds the pointer's events to the touches in `input`. `panel` is where the tab's controls lie.
    pub fn point(&mut self, context: &Context, input: &mut RawInput, panel: Rect) {
        let (time, modifiers) = context.input(|last| (input.time.unwrap_or(last.time), last.modifiers));
        let mut pointer = Pointer { context, panel, modifiers, events: Vec::new() };
        for event in std::mem::take(&mut input.events) {
            match event {
                Event::Touch { id, phase, pos, .. } => {
                    self.touch(&mut pointer, id, phase, pos, time);
                    pointer.events.push(event);
                    // Neither a pinch nor a lifted finger hovers, which would bring up a tooltip.
                    if self.down.len() != 1 && phase != TouchPhase::Move {
                        pointer.events.push(Event::PointerGone);
                    }
                }
                _ => pointer.events.push(event),
            }
        }
        if let Gesture::Unclear(landing @ Landing { has_moved: true, .. }) = self.gesture {
            match landing.time + PINCH_LAG - time {
                wait if wait > 0.0 => context.request_repaint_after_secs(wait as f32),
                _ => self.gesture = pointer.begin_drag(landing),
            }
        }
        input.events = pointer.events;
    }

    fn touch(&mut self, pointer: &mut Pointer, id: TouchId, phase: TouchPhase, pos: Pos2, time: f64) {
        match phase {
            TouchPhase::Start => self.down.push(id),
            TouchPhase::Move => {}
            TouchPhase::End | TouchPhase::Cancel => self.down.retain(|&finger| finger != id),
        }
        self.gesture = match (self.gesture, phase) {
            (Gesture::None, TouchPhase::Start) => {
                Gesture::Unclear(Landing { finger: id, from: pos, to: pos, time, has_moved: false })
            }
            // egui begins a gesture of several fingers where the pointer is.
            (Gesture::Unclear(landing), TouchPhase::Start) => {
                pointer.events.push(Event::PointerMoved(landing.from));
                Gesture::Several
            }
            (Gesture::Unclear(landing), TouchPhase::Move) if landing.finger == id => {
                let has_moved = landing.has_moved || pos.distance(landing.from) > SLOP;
                Gesture::Unclear(Landing { to: pos, has_moved, ..landing })
            }
            (Gesture::Unclear(landing), TouchPhase::End) if landing.finger == id => {
                let to = if landing.has_moved { landing.to } else { landing.from };
                let drag = pointer.begin_drag(Landing { to, ..landing });
                pointer.end(drag);
                Gesture::None
            }
            (Gesture::Drag { finger, column, .. }, TouchPhase::Move) if finger == id => {
                let at = Pos2::new(column.unwrap_or(pos.x), pos.y);
                pointer.events.push(Event::PointerMoved(at));
                Gesture::Drag { finger, at, column }
            }
            (drag @ Gesture::Drag { .. }, TouchPhase::Start | TouchPhase::End | TouchPhase::Cancel) => {
                pointer.end(drag);
                Gesture::Several
            }
            (gesture, _) => gesture,
        };
        if self.down.is_empty() {
            self.gesture = Gesture::None;
        }
    }
}

/// Gathers a frame's events.
struct Pointer<'a> {
    context: &'a Context,
    panel: Rect,
    modifiers: Modifiers,
    events: Vec<Event>,
}

impl Pointer<'_> {
    fn begin_drag(&mut self, Landing { finger, from, to, .. }: Landing) -> Gesture {
        let is_covered =
            self.context.layer_id_at(from).is_some_and(|layer| layer.order != egui::Order::Background);
        let scrolls = self.panel.contains(from) && !is_covered && (to - from).y.abs() > (to - from).x.abs();
        let column = scrolls.then_some(self.panel.left() + LABELS);
        let [from, at] = [from, to].map(|pos| Pos2::new(column.unwrap_or(pos.x), pos.y));
        self.events.extend([
            Event::PointerMoved(from),
            button(from, true, self.modifiers),
            Event::PointerMoved(at),
        ]);
        Gesture::Drag { finger, at, column }
    }

    fn end(&mut self, drag: Gesture) {
        if let Gesture::Drag { at, .. } = drag {
            self.events.push(button(at, false, self.modifiers));
        }
    }
}
