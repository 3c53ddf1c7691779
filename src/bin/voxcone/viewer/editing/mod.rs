//! What is being edited, and where it lies under the pointer.

mod editor;
mod lens;
mod saving;
mod selection;

pub use editor::{Editor, Selection};
pub use lens::{Lens, box_edges};
pub use saving::{is_edited, named_by_content};
