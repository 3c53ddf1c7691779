//! The outliner, and the place of what is selected in it.

use egui::Ui;

use super::{lights, outliner, place};
use crate::viewer::{commands::Command, editing::Editor, files::chooser::Purpose, widgets::form};

pub fn show(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<Command>) {
    form::heading(ui, "Models");
    if form::button(
        ui,
        "Add a model…",
        "Of any format. While this tab is open, you can also drop its file.",
        true,
    ) {
        commands.push(Command::Choose(Purpose::AddModel));
    }
    outliner::show(ui, editor);
    place::actions(ui, editor, commands);
    place::show(ui, editor);
    form::heading(ui, "Lights");
    lights::list(ui, editor);
}
