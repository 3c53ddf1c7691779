//! Takes in the input that piles up during a slow frame.
//!
//! egui looks at the pointer once a pass, so of a whole drag or two clicks it would see only the end.
//! Each press and release therefore gets a pass of its own, and only the last pass draws the picture.

use egui::{Context, Event, FullOutput, RawInput, TouchPhase};

use crate::viewer::app::App;

fn is_turning_point(event: &Event) -> bool {
    matches!(event, Event::PointerButton { .. } | Event::Key { repeat: false, .. })
        || matches!(event, Event::Touch { phase, .. } if *phase != TouchPhase::Move)
}

/// Runs one frame of `app`.
pub fn run(context: &Context, mut input: RawInput, app: &mut App) -> FullOutput {
    let events = std::mem::take(&mut input.events);
    let mut batches: Vec<_> = events.chunk_by(|a, b| !is_turning_point(a) && !is_turning_point(b)).collect();
    let last = batches.pop().unwrap_or_default();
    let (then, mut output) = (context.input(|input| input.time), FullOutput::default());
    for (index, batch) in batches.iter().enumerate() {
        // Events carry no time, so they are spread evenly over the frame.
        let share = (index + 1) as f64 / (batches.len() + 1) as f64;
        let time = input.time.map(|now| then + (now - then) * share);
        let early = RawInput { events: batch.to_vec(), dropped_files: Vec::new(), time, ..input.clone() };
        output.append(context.run_ui(early, |ui| app.respond(ui)));
    }
    output.append(context.run_ui(RawInput { events: last.to_vec(), ..input }, |ui| app.update(ui)));
    output
}
