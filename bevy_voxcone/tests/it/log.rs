//! Collects the warnings and errors that are logged.

use std::{fmt::Debug, sync::Mutex};

use bevy::log::{
    Level,
    tracing::{Event, Subscriber, field::Field},
    tracing_subscriber::{self, Layer, filter::LevelFilter, layer::Context, prelude::*},
};

static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Collector;

impl<S: Subscriber> Layer<S> for Collector {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| line += &format!("{value:?}"));
        // Bevy warns of software adapters and the like.
        if *event.metadata().level() == Level::ERROR || event.metadata().target().starts_with("bevy_voxcone")
        {
            LINES.lock().unwrap().push(line);
        }
    }
}

pub fn collect() {
    tracing_subscriber::registry().with(Collector.with_filter(LevelFilter::WARN)).init();
}

/// The plugin's warnings and anyone's errors, since the last call.
pub fn take() -> Vec<String> {
    std::mem::take(&mut LINES.lock().unwrap())
}
