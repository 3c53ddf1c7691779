//! The field for a file's name.

use egui::{
    Response, TextEdit,
    text::{CCursor, CCursorRange},
};

/// Gives it the keyboard, with its `text` selected, so that typing replaces the suggestion.
pub fn focus(field: &Response, text: &str) {
    field.request_focus();
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(&field.ctx, field.id);
}
