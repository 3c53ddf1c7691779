//! Everything in the window, apart from the window itself.

mod actions;
mod arrivals;
mod bars;
mod exports;
mod frame;
mod recovering;
mod state;

pub use state::{App, Ending, NARROW, picture_size};
