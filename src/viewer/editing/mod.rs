//! What is being edited, and where it lies under the pointer.

mod editor;
mod lens;
mod pick;
mod saving;
mod selection;

pub use crate::trace::Ray;
pub use editor::{Editor, Selection};
pub use lens::{Lens, box_edges};
pub use pick::Hit;
pub use saving::{is_edited, named_by_content};
