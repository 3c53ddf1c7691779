//! Everything in the window, apart from the window itself.

use std::sync::Arc;

use egui::{Panel, Rect, Ui};
use glam::UVec2;

use super::{
    chooser::Chooser,
    command::{self, Command},
    editor::Editor,
    job::Failure,
    legend,
    lines::Lines,
    live::Live,
    loader::Loader,
    nodes::NodeBoxes,
    notices::Notices,
    panels::{self, Tab},
    timeline::Timeline,
    viewport::{Moment, Viewport},
};
use crate::{document::Opened, sculpt::SculptError};

/// A frame that takes longer than this moves nothing further, so that a stall is not a leap.
const LONGEST_STEP: f32 = 0.25;

const PANEL_WIDTH: f32 = 332.0;

/// About what the panel and the bars leave of a window, before it has been laid out. Both are in points.
pub fn picture_size(window: egui::Vec2) -> egui::Vec2 {
    const BARS_HEIGHT: f32 = 56.0;
    (window - egui::vec2(PANEL_WIDTH, BARS_HEIGHT)).max(egui::Vec2::splat(100.0))
}

/// How the window ends.
#[derive(Debug)]
pub enum Ending {
    Quit,
    /// The scene that the program was started with cannot be voxelized.
    Failed(Failure),
}

pub struct App {
    pub editor: Editor,
    pub live: Live,
    pub loader: Loader,
    pub viewport: Viewport,
    pub timeline: Timeline,
    pub nodes: NodeBoxes,
    pub notices: Notices,
    pub tab: Tab,
    /// The picture's pixels across one of the window's.
    pub scale: f32,
    pub shows_panel: bool,
    pub shows_keys: bool,
    /// Run at the end of the frame.
    pub commands: Vec<Command>,
    pub chooser: Option<Chooser>,
    /// Waits for the answer to whether unsaved changes may be lost.
    pub unconfirmed: Option<Command>,
    /// Waits for the settings to be saved.
    pub after_saving: Option<Command>,
    /// Whether there has been neither a picture nor an edit yet.
    pub is_starting: bool,
    pub ending: Option<Ending>,
}

impl App {
    /// `window` is the window's size in points.
    pub fn new(opened: Opened, live: Live, window: egui::Vec2) -> Self {
        let picture = picture_size(window);
        let editor = Editor::new(opened, picture.x / picture.y);
        let mut notices = Notices::default();
        notices.warn(&editor.opened.model.warnings);
        Self {
            editor,
            live,
            notices,
            loader: Loader::default(),
            viewport: Viewport::new(Rect::from_min_size(egui::Pos2::ZERO, picture)),
            timeline: Timeline::default(),
            nodes: NodeBoxes::default(),
            tab: Tab::default(),
            scale: 1.0,
            shows_panel: true,
            shows_keys: false,
            commands: Vec::new(),
            chooser: None,
            unconfirmed: None,
            after_saving: None,
            is_starting: true,
            ending: None,
        }
    }

    pub fn title(&self) -> String {
        let name = self.editor.path().and_then(|path| path.file_name()).unwrap_or("untitled".as_ref());
        let mark = if self.editor.has_unsaved_changes() { "*" } else { "" };
        format!("{}{mark} - voxcone", name.to_string_lossy().replace(char::is_control, " "))
    }

    /// One frame: responds, and submits the picture.
    pub fn update(&mut self, ui: &mut Ui) {
        self.respond(ui);
        if !ui.ctx().will_discard() {
            self.draw(ui.ctx());
        }
        if self.live.is_busy() {
            ui.ctx().request_repaint();
        }
    }

    /// Reads the input, lays the window out, and runs the commands.
    pub fn respond(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let has_dialog = self.chooser.is_some() || self.unconfirmed.is_some();
        let moment = Moment {
            seconds: if context.current_pass_index() == 0 {
                ui.input(|input| input.stable_dt.min(LONGEST_STEP))
            } else {
                0.0
            },
            is_typing: has_dialog || context.egui_wants_keyboard_input() || context.any_popup_open(),
        };
        if !has_dialog {
            self.commands.extend(ui.input(|input| command::pressed(input, moment.is_typing)));
            self.take_dropped_files(&context);
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            self.notices.status = None;
        }
        self.receive(&context);
        let is_playing = self.timeline.advance(&mut self.editor, moment.seconds);
        self.editor.refresh();

        if let Err(error) = self.lay_out(ui, moment) {
            self.notices.fail("The sculpture was left as it was", error);
        }
        self.ask(&context);
        for command in std::mem::take(&mut self.commands) {
            self.request(&context, command);
            context.request_repaint();
        }
        self.editor.refresh();
        if !ui.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.editor.commit();
            self.loader.follow(&context, &self.live, &self.editor);
        }
        if is_playing {
            context.request_repaint();
        } else if self.loader.job().is_some() {
            context.request_repaint_after_secs(0.1);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, moment: Moment) -> Result<(), SculptError> {
        let bar = egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 4));
        Panel::top("menus").frame(bar).show(ui, |ui| self.menu_bar(ui));
        Panel::bottom("status").frame(bar).show(ui, |ui| self.status_bar(ui));
        let mut outcome = Ok(());
        if self.shows_panel {
            Panel::right("panel").default_size(PANEL_WIDTH).size_range(PANEL_WIDTH..=560.0).show(ui, |ui| {
                let area = egui::ScrollArea::vertical().id_salt(self.tab as usize).auto_shrink(false);
                outcome = area.show(ui, |ui| self.panel(ui)).inner;
            });
        }
        if !self.editor.opened.model.animation.clips().is_empty() {
            Panel::bottom("timeline").frame(bar).show(ui, |ui| self.timeline.show(ui, &mut self.editor));
        }
        self.editor.refresh();
        let stroke = egui::CentralPanel::no_frame().show(ui, |ui| {
            let stroke = self.viewport.show(ui, &mut self.editor, &mut self.tab, moment);
            legend::show(ui, self.viewport.rect, &mut self.editor.document_mut().picture);
            self.banner(ui);
            stroke
        });
        self.notices.show(ui.ctx(), self.viewport.rect);
        self.key_list(ui.ctx());
        outcome.and(stroke.inner)
    }

    fn panel(&mut self, ui: &mut Ui) -> Result<(), SculptError> {
        let Self { editor, viewport, live, commands, .. } = self;
        match self.tab {
            Tab::View => panels::view::show(ui, editor, viewport, commands),
            Tab::Cones => {
                let size = editor.size();
                panels::cones::show(ui, editor.document_mut(), size);
            }
            Tab::Lights => panels::lights::show(ui, editor, &viewport.lens(editor), live, commands),
            Tab::Surface => panels::surface::show(ui, editor),
            Tab::Inspect => {
                panels::inspect::show(ui, editor.document_mut(), &mut self.nodes, &mut viewport.probe)
            }
            Tab::Sculpt => panels::sculpt::show(ui, editor, &mut viewport.sculptor, commands)?,
            Tab::Cost => panels::cost::show(ui, editor, live, &mut self.scale),
        }
        Ok(())
    }

    fn draw(&mut self, context: &egui::Context) {
        let pixels = (self.viewport.rect.size() * context.pixels_per_point() * self.scale).round();
        let had_obstacle = self.live.obstacle.is_some();
        self.live.draw(&self.editor, UVec2::new(pixels.x as u32, pixels.y as u32).max(UVec2::ONE));
        let Some(volume) = self.live.volume() else { return };
        let has_moved = self.viewport.probe.trace(volume.voxels(), &self.editor.document().cones);
        if has_moved || had_obstacle != self.live.obstacle.is_some() {
            context.request_repaint();
        }
    }

    /// What is drawn between the picture and the controls.
    pub fn lines(&mut self) -> Vec<Arc<Lines>> {
        let lens = self.viewport.lens(&self.editor);
        let boxes = self
            .live
            .volume()
            .and_then(|volume| self.nodes.lines(volume.voxels(), self.live.revision(), &lens));
        let canvas = self.viewport.sculptor.wireframe(&self.editor, lens.camera.position);
        boxes.into_iter().chain(canvas.filter(|_| self.tab == Tab::Sculpt)).collect()
    }

    /// Goes on with another device, after the last was lost. Only the octree has to be made again.
    pub fn replace_device(&mut self, live: Live, voxelizes_at_once: bool) {
        self.live = live;
        self.nodes = NodeBoxes::default();
        self.loader.cancel();
        if voxelizes_at_once {
            self.loader.forget_volume();
        }
    }
}
