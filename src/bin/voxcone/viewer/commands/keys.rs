//! The keys, and the commands that they are bound to.

use egui::{Key, KeyboardShortcut, Modifiers};
use glam::DVec3;

use super::{
    command::{Command, Tool},
    tab::Tab,
};
use crate::{platform, viewer::files::chooser::Purpose};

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
            // The browser keeps these.
            Key::F5 | Key::F12 | Key::Q if platform::IS_BROWSER => String::new(),
            key @ (Key::OpenBracket | Key::CloseBracket) => key.symbol_or_name().into(),
            _ => context.format_shortcut(&self.shortcut),
        }
    }
}

const fn bind(command: Command, name: &'static str, modifiers: Modifiers, key: Key) -> Binding {
    Binding { command, name, shortcut: KeyboardShortcut::new(modifiers, key) }
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// The key that a Mac calls Delete is Backspace elsewhere. Both remove, and menus show this one.
const REMOVE: Key = if cfg!(target_os = "macos") { Key::Backspace } else { Key::Delete };

pub static BINDINGS: [Binding; 23] = [
    bind(Command::Choose(Purpose::Open), "Open…", Modifiers::COMMAND, Key::O),
    bind(Command::Choose(Purpose::AddModel), "Add a model…", COMMAND_SHIFT, Key::O),
    bind(Command::Reload, "Reload the scene", Modifiers::NONE, Key::F5),
    bind(Command::Save, "Save settings", Modifiers::COMMAND, Key::S),
    bind(Command::Choose(Purpose::SaveSettings), "Save settings as…", COMMAND_SHIFT, Key::S),
    bind(Command::Choose(Purpose::Screenshot), "Save the picture…", Modifiers::NONE, Key::F12),
    bind(Command::Quit, "Quit", Modifiers::COMMAND, Key::Q),
    bind(Command::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    bind(Command::Redo, "Redo", COMMAND_SHIFT, Key::Z),
    bind(Command::Remove, "Remove", Modifiers::NONE, REMOVE),
    bind(Command::Duplicate, "Duplicate", Modifiers::COMMAND, Key::D),
    bind(Command::HideOrShow, "Hide or show", Modifiers::NONE, Key::H),
    bind(Command::SetTool(Tool::Move), "Handles move", Modifiers::NONE, Key::G),
    bind(Command::SetTool(Tool::Turn), "Handles turn", Modifiers::NONE, Key::R),
    bind(Command::SetTool(Tool::Scale), "Handles scale", Modifiers::NONE, Key::T),
    bind(Command::Deselect, "Select nothing", Modifiers::NONE, Key::Escape),
    bind(Command::FrameAll, "Frame all", Modifiers::NONE, Key::Home),
    bind(Command::FrameSelection, "Frame the selection", Modifiers::NONE, Key::F),
    bind(Command::PlayOrPause, "Play or pause", Modifiers::NONE, Key::Space),
    bind(Command::ShrinkBrush, "Smaller brush", Modifiers::NONE, Key::OpenBracket),
    bind(Command::GrowBrush, "Larger brush", Modifiers::NONE, Key::CloseBracket),
    bind(Command::TogglePanel, "Show or hide the panel", Modifiers::NONE, Key::N),
    bind(Command::ToggleKeys, "Keys and mouse", Modifiers::NONE, Key::F1),
];

/// The flying keys, by their places on a US keyboard, and their ways. Those are in the camera's space,
/// but for Q and E, which follow the world's vertical.
pub const FLIGHT: [(Key, DVec3); 6] = [
    (Key::W, DVec3::NEG_Z),
    (Key::S, DVec3::Z),
    (Key::A, DVec3::NEG_X),
    (Key::D, DVec3::X),
    (Key::Q, DVec3::NEG_Y),
    (Key::E, DVec3::Y),
];

/// What the pointer and the keys that are held down do.
pub const GESTURES: [(&str, &str); 13] = [
    ("Fly", "W A S D"),
    ("Down, up", "Q, E"),
    ("Faster", "Shift"),
    ("Look around", "Right-drag"),
    ("Flying speed", "Wheel while flying"),
    ("Orbit", "Left- or middle-drag"),
    ("Pan", "Shift + drag"),
    ("Zoom", "Wheel"),
    ("Pan and zoom by touch", "Two fingers"),
    ("Select or inspect", "Click"),
    ("Orbit over a sculpture", "Alt + drag"),
    ("Choose a tab", "1 to 9, 0"),
    ("Turn in steps of 15°", "Ctrl + drag"),
];

/// The commands whose keys were pressed in this frame. While typing, only those that save, open
/// and quit count.
pub fn pressed(input: &egui::InputState, is_typing: bool) -> Vec<Command> {
    let commands = input.events.iter().filter_map(|event| match *event {
        egui::Event::Key { key, physical_key, pressed: true, modifiers, .. } => {
            meaning(key, physical_key.unwrap_or(key), modifiers)
        }
        _ => None,
    });
    commands
        .filter(|command| !is_typing || matches!(command, Command::Choose(_) | Command::Save | Command::Quit))
        .collect()
}

/// A key goes by its `label`. Without Ctrl, one whose label means nothing goes by its `place`, since
/// many layouts lack brackets or plain digits, and the places of the flying keys only fly.
fn meaning(label: Key, place: Key, modifiers: Modifiers) -> Option<Command> {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, End, PageDown, PageUp};
    // A number pad with Num Lock off has these in the places of digits.
    let moves_cursor =
        matches!(label, ArrowDown | ArrowLeft | ArrowRight | ArrowUp | End | PageDown | PageUp);
    if modifiers.command || moves_cursor {
        bound(label, modifiers)
    } else if FLIGHT.iter().any(|&(flying, _)| flying == place) {
        None
    } else {
        bound(label, modifiers).or_else(|| bound(place, modifiers))
    }
}

fn bound(key: Key, modifiers: Modifiers) -> Option<Command> {
    const DIGITS: [Key; 10] = [
        Key::Num1,
        Key::Num2,
        Key::Num3,
        Key::Num4,
        Key::Num5,
        Key::Num6,
        Key::Num7,
        Key::Num8,
        Key::Num9,
        Key::Num0,
    ];
    // Windows and most Linux programs have this beside the key that the menu shows.
    if key == Key::Y && modifiers.matches_exact(Modifiers::COMMAND) {
        return Some(Command::Redo);
    }
    let key = if matches!(key, Key::Backspace | Key::Delete) { REMOVE } else { key };
    let tab = DIGITS.iter().position(|&digit| digit == key).filter(|_| !modifiers.command);
    let is_bound = |binding: &&Binding| {
        binding.shortcut.logical_key == key && modifiers.matches_exact(binding.shortcut.modifiers)
    };
    let bound = BINDINGS.iter().find(is_bound).map(|binding| binding.command.clone());
    bound.or(tab.map(|tab| Command::Show(Tab::ALL[tab].0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_work_in_any_layout() {
        let (alone, ctrl) = (Modifiers::NONE, Modifiers::COMMAND);
        for (layout, label, place, modifiers, expected) in [
            ("Mac", Key::Backspace, Key::Backspace, alone, Some(Command::Remove)),
            ("PC", Key::Delete, Key::Delete, alone, Some(Command::Remove)),
            ("AZERTY", Key::Z, Key::W, ctrl, Some(Command::Undo)),
            ("AZERTY", Key::A, Key::Q, ctrl, None),
            ("AZERTY", Key::Minus, Key::Num6, alone, Some(Command::Show(Tab::Sculpt))),
            ("PC", Key::Y, Key::Y, ctrl, Some(Command::Redo)),
            ("QWERTZ", Key::Y, Key::Z, ctrl, Some(Command::Redo)),
            ("QWERTZ", Key::Z, Key::Y, ctrl, Some(Command::Undo)),
            ("QWERTZ", Key::Plus, Key::CloseBracket, alone, Some(Command::GrowBrush)),
            ("Dvorak", Key::F, Key::Y, alone, Some(Command::FrameSelection)),
            ("Colemak", Key::F, Key::E, alone, None),
            ("Colemak", Key::P, Key::F, alone, Some(Command::FrameSelection)),
            ("Number pad", Key::End, Key::Num1, alone, None),
        ] {
            assert_eq!(meaning(label, place, modifiers), expected, "{layout} {label:?}");
        }
    }
}
