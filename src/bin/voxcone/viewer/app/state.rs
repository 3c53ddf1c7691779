//! What the app holds from frame to frame.

use egui::Rect;

use crate::{
    document::{Link, Opened},
    viewer::{
        commands::{Command, Tab},
        editing::Editor,
        files::{
            chooser::{Chooser, SystemDialog},
            loader::Loader,
            recovery::Recovery,
            tasks::Tasks,
        },
        job::Failure,
        panels::timeline::Timeline,
        picture::Live,
        viewport::{Viewport, nodes::NodeBoxes},
        widgets::notices::Notices,
    },
};

pub const PANEL_WIDTH: f32 = 332.0;

/// In a window narrower than this, such as a phone's, the panel lies below the picture and starts closed.
pub const NARROW: f32 = 600.0;

/// About what the panel and the bars leave of a window, before it has been laid out. Both are in points.
pub fn picture_size(window: egui::Vec2) -> egui::Vec2 {
    const BARS_HEIGHT: f32 = 56.0;
    (window - egui::vec2(if window.x < NARROW { 0.0 } else { PANEL_WIDTH }, BARS_HEIGHT))
        .max(egui::Vec2::splat(100.0))
}

/// How the window ends.
#[derive(Debug)]
pub enum Ending {
    Quit,
    /// The scene that the program was started with cannot be voxelized.
    Failed(Failure),
}

/// `Device` is all that it has on the GPU, or `()` while there is none.
pub struct App<Device = Live> {
    pub editor: Editor,
    pub live: Device,
    pub loader: Loader,
    pub tasks: Tasks,
    pub recovery: Recovery,
    pub viewport: Viewport,
    pub timeline: Timeline,
    pub nodes: NodeBoxes,
    pub notices: Notices,
    pub tab: Tab,
    /// The picture's pixels across one of the window's.
    pub picture_density: f32,
    /// Without them there is only the picture.
    pub shows_controls: bool,
    pub shows_panel: bool,
    /// Empty while the panel is hidden.
    pub panel_rect: Rect,
    pub shows_keys: bool,
    /// Run at the end of the frame.
    pub commands: Vec<Command>,
    pub chooser: Option<Chooser>,
    /// What the system's file dialogs start from. It names the window that owns them.
    pub system_dialog: SystemDialog,
    /// Waits for the answer to whether unsaved changes may be lost.
    pub unconfirmed: Option<Command>,
    /// Waits for the settings to be saved.
    pub after_saving: Option<Command>,
    /// Whether there has been neither a picture nor an edit yet.
    pub is_starting: bool,
    pub ending: Option<Ending>,
    /// The last command that loads files, until it succeeds. A page repeats it when given what it lacked.
    pub unfinished: Option<Command>,
    /// A link that the page is to copy.
    pub link: Option<Link>,
}

impl App {
    /// `picture` is the size that the picture will have, in points.
    pub fn new(opened: Opened, live: Live, picture: egui::Vec2) -> Self {
        let editor = Editor::new(opened, picture.x / picture.y);
        let mut notices = Notices::default();
        notices.warn(&[editor.opened.model.warnings.clone(), editor.opened.shut_in_lamps()].concat());
        Self {
            editor,
            live,
            notices,
            loader: Loader::default(),
            tasks: Tasks::default(),
            recovery: Recovery::default(),
            viewport: Viewport::new(Rect::from_min_size(egui::Pos2::ZERO, picture)),
            timeline: Timeline::default(),
            nodes: NodeBoxes::default(),
            tab: Tab::default(),
            picture_density: 1.0,
            shows_controls: true,
            shows_panel: true,
            panel_rect: Rect::NOTHING,
            shows_keys: false,
            commands: Vec::new(),
            chooser: None,
            system_dialog: Default::default(),
            unconfirmed: None,
            after_saving: None,
            is_starting: true,
            ending: None,
            unfinished: None,
            link: None,
        }
    }

    pub fn title(&self) -> String {
        let mark = if self.editor.has_unsaved_changes() { "*" } else { "" };
        format!("{}{mark} - voxcone", self.editor.name())
    }
}

impl<Device> App<Device> {
    /// The same app on another device, and the one that it had. Jobs are stopped, since they hold that too.
    pub fn exchange_device<Other>(mut self, live: Other) -> (App<Other>, Device) {
        self.loader.cancel();
        if let Some((preview, _)) = &mut self.tasks.bake {
            preview.forget_textures();
        }
        let app = App {
            live,
            nodes: NodeBoxes::default(),
            editor: self.editor,
            loader: self.loader,
            tasks: self.tasks,
            recovery: self.recovery,
            viewport: self.viewport,
            timeline: self.timeline,
            notices: self.notices,
            tab: self.tab,
            picture_density: self.picture_density,
            shows_controls: self.shows_controls,
            shows_panel: self.shows_panel,
            panel_rect: self.panel_rect,
            shows_keys: self.shows_keys,
            commands: self.commands,
            chooser: self.chooser,
            system_dialog: self.system_dialog,
            unconfirmed: self.unconfirmed,
            after_saving: self.after_saving,
            is_starting: self.is_starting,
            ending: self.ending,
            unfinished: self.unfinished,
            link: self.link,
        };
        (app, self.live)
    }
}
