//! When what is typed into a field counts, and what is said if it cannot.
//!
//! It counts when the field loses the keyboard. That happens before anything else is done, so that a
//! click or a key never finds it half way.

use egui::{Context, Id, Key, Response, SurrenderFocusOn, TextEdit, Ui};

#[derive(Clone, Default)]
struct Refusal(String);

/// A press ends the typing, so the click that follows it may choose another part or tab.
pub fn set_up(context: &Context) {
    context.options_mut(|options| options.input_options.surrender_focus_on = SurrenderFocusOn::Presses);
}

/// Has what is being typed count in this pass. Call it before the fields are laid out.
pub fn finish(context: &Context) {
    context.memory_mut(egui::Memory::stop_text_input);
}

pub fn refuse(context: &Context, reason: String) {
    context.data_mut(|data| data.insert_temp(Id::NULL, Refusal(reason)));
}

/// Why something that was typed in this pass was not taken.
pub fn take_refusal(context: &Context) -> Option<String> {
    context.data_mut(|data| data.remove_temp(Id::NULL)).map(|Refusal(reason)| reason)
}

/// A field that shows `own`. It gives another text when the typing of that ends, except by Escape.
pub fn line(ui: &mut Ui, own: &str, width: f32) -> (Response, Option<String>) {
    let id = ui.next_auto_id();
    let kept = ui.data_mut(|data| data.remove_temp::<String>(id));
    let is_current = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let mut text = kept.filter(|_| is_current).unwrap_or_else(|| own.to_owned());
    let field = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(width));
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, text));
        return (field, None);
    }
    let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
    (field, Some(text).filter(|text| text != own && !is_cancelled))
}
