//! The rendered scene, the lines that are drawn into it, and a bake beside it.

mod baked;
mod gauge;
mod governor;
mod lines;
mod live;

pub use baked::BakePreview;
pub use lines::{End, Lines, Segment};
pub use live::{Costs, Live, PLOTTED_FRAMES};
