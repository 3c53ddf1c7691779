//! What is being edited, and where it lies under the pointer.

mod editor;
mod lens;
mod saving;
mod selection;

pub use editor::{Editor, Selection, is_edited};
pub use lens::{Lens, box_edges};
pub use saving::named_by_content;
