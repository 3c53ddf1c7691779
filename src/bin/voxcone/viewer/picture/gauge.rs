//! A value that is read back from the GPU while frames go on.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::platform;

/// On a desktop a reading is there at once. In a browser it comes later, and until then the last one stands.
#[derive(Debug, Default)]
pub struct Gauge<T>(Arc<Mutex<State<T>>>);

#[derive(Debug, Default)]
struct State<T> {
    value: T,
    is_reading: bool,
}

fn lock<T>(state: &Mutex<State<T>>) -> MutexGuard<'_, State<T>> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Copy + PartialEq + 'static> Gauge<T> {
    /// The latest value. It begins a `reading` unless one is under way, which calls `on_change` if it differs.
    pub fn read<F: Future<Output = T> + 'static>(
        &self,
        reading: impl FnOnce() -> F,
        on_change: impl FnOnce() + 'static,
    ) -> T {
        let was_reading = std::mem::replace(&mut lock(&self.0).is_reading, true);
        if !was_reading {
            let (state, reading) = (self.0.clone(), reading());
            platform::run_soon(async move {
                let value = reading.await;
                let last = std::mem::replace(&mut *lock(&state), State { value, is_reading: false });
                if last.value != value {
                    on_change();
                }
            });
        }
        lock(&self.0).value
    }
}
