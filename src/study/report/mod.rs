//! A study's results, summed up and written down.

mod drawing;
mod figures;
mod maps;
mod page;
mod plan;
mod results;
mod tables;

pub use figures::{Figure, Figures};
pub use maps::{Map, Scale};
pub use page::page;
pub use plan::draw_plan;
pub use results::{Report, Results};
