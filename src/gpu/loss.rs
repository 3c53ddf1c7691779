//! Catches the panics that follow the loss of a device.
//!
//! wgpu panics when a device is lost during a poll, and so does whatever writes to a new buffer's
//! mapping, such as egui. Neither can be asked beforehand, since the loss may come at any moment.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
};

thread_local! {
    /// Present within [`catch`]: the report of a panic, until its cause is known.
    static HELD_REPORT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Keeps the panics that a failed device causes from being printed. It is for a program's `main`.
pub fn silence_device_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if HELD_REPORT.with_borrow_mut(|held| held.as_mut().map(|held| *held = panic.to_string())).is_none() {
            report(panic);
        }
    }));
}

/// The outcome of `work`, and the report of its panic if that was held back.
pub fn catch<T>(work: impl FnOnce() -> T) -> (std::thread::Result<T>, String) {
    let outer = HELD_REPORT.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    (outcome, HELD_REPORT.replace(outer).unwrap_or_default())
}
