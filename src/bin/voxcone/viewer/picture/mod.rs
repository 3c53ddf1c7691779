//! The rendered scene, and the lines that are drawn into it.

mod gauge;
mod governor;
mod lines;
mod live;

pub use lines::{End, Lines, Segment};
pub use live::{Costs, Live, PLOTTED_FRAMES};
