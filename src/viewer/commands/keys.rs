//! The keys, and the commands that they are bound to.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::{command::Command, tab::Tab};
use crate::viewer::files::chooser::Purpose;

/// A command, its name in menus and in the list of keys, and its key.
pub struct Binding {
    pub command: Command,
    pub name: &'static str,
    pub shortcut: KeyboardShortcut,
}

impl Binding {
    /// As the keyboard spells them.
    pub fn keys(&self, context: &egui::Context) -> String {
        match self.shortcut.logical_key {
            key @ (Key::OpenBracket | Key::CloseBracket) => key.symbol_or_name().into(),
            _ => context.format_shortcut(&self.shortcut),
        }
    }
}

const fn bind(command: Command, name: &'static str, modifiers: Modifiers, key: Key) -> Binding {
    Binding { command, name, shortcut: KeyboardShortcut::new(modifiers, key) }
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub static BINDINGS: [Binding; 17] = [
    bind(Command::Choose(Purpose::Open), "Open…", Modifiers::COMMAND, Key::O),
    bind(Command::Reload, "Reload the scene", Modifiers::NONE, Key::F5),
    bind(Command::Save, "Save settings", Modifiers::COMMAND, Key::S),
    bind(Command::Choose(Purpose::SaveSettings), "Save settings as…", COMMAND_SHIFT, Key::S),
    bind(Command::Choose(Purpose::Screenshot), "Save the picture…", Modifiers::NONE, Key::F12),
    bind(Command::Quit, "Quit", Modifiers::COMMAND, Key::Q),
    bind(Command::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    bind(Command::Redo, "Redo", COMMAND_SHIFT, Key::Z),
    bind(Command::RemoveLight, "Remove the light", Modifiers::NONE, Key::Delete),
    bind(Command::Deselect, "Select nothing", Modifiers::NONE, Key::Escape),
    bind(Command::FrameAll, "Frame all", Modifiers::NONE, Key::Home),
    bind(Command::FrameSelection, "Frame the selection", Modifiers::NONE, Key::F),
    bind(Command::PlayOrPause, "Play or pause", Modifiers::NONE, Key::Space),
    bind(Command::ShrinkBrush, "Smaller brush", Modifiers::NONE, Key::OpenBracket),
    bind(Command::GrowBrush, "Larger brush", Modifiers::NONE, Key::CloseBracket),
    bind(Command::TogglePanel, "Show or hide the panel", Modifiers::NONE, Key::N),
    bind(Command::ToggleKeys, "Keys and mouse", Modifiers::NONE, Key::F1),
];

/// What the pointer and the keys that are held down do.
pub const GESTURES: [(&str, &str); 11] = [
    ("Fly", "W A S D"),
    ("Down, up", "Q, E"),
    ("Faster", "Shift"),
    ("Look around", "Right-drag"),
    ("Flying speed", "Wheel while flying"),
    ("Orbit", "Left- or middle-drag"),
    ("Pan", "Shift + drag"),
    ("Zoom", "Wheel"),
    ("Select or probe", "Click"),
    ("Orbit over a sculpture", "Alt + drag"),
    ("Choose a panel", "1 to 7"),
];

/// The commands whose keys were pressed in this frame. While typing, only those that save, open
/// and quit count.
pub fn pressed(input: &egui::InputState, is_typing: bool) -> Vec<Command> {
    const DIGITS: [Key; 7] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
    let commands = input.events.iter().filter_map(|event| {
        let egui::Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
        let tab = DIGITS.iter().position(|&digit| digit == key).filter(|_| !modifiers.command);
        let is_bound = |binding: &&Binding| {
            binding.shortcut.logical_key == key && modifiers.matches_exact(binding.shortcut.modifiers)
        };
        let bound = BINDINGS.iter().find(is_bound).map(|binding| binding.command.clone());
        bound.or(tab.map(|tab| Command::Show(Tab::ALL[tab].0)))
    });
    commands
        .filter(|command| !is_typing || matches!(command, Command::Choose(_) | Command::Save | Command::Quit))
        .collect()
}
