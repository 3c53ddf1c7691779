use std::path::PathBuf;

use super::tab::Tab;
use crate::viewer::files::chooser::Purpose;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Asks for a file, and then uses it.
    Choose(Purpose),
    Use(Purpose, PathBuf),
    Save,
    Reload,
    CopyLink,
    Quit,
    Undo,
    Redo,
    /// These three act on the selection.
    Remove,
    Duplicate,
    HideOrShow,
    SetTool(Tool),
    Deselect,
    FrameAll,
    FrameSelection,
    PlayOrPause,
    Show(Tab),
    TogglePanel,
    ToggleKeys,
    ShrinkBrush,
    GrowBrush,
    NewSculpture,
    /// Takes the open GLB as a sculpture instead of as a scene.
    SculptScene,
    RemoveSculpture,
    /// Stops the loading, or if there is none, the task.
    Stop,
    Voxelize,
    MeasurePlane,
    Bake,
}

/// What the handles on the selection do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}
