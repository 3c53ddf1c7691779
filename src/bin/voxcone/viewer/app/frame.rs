//! One frame, from the input to the picture.

use std::sync::Arc;

use egui::{Panel, Ui};
use glam::UVec2;
use voxcone::{render::Layer, sculpt::SculptError};

use super::state::{App, NARROW, PANEL_WIDTH};
use crate::{
    document::settings::Section,
    platform,
    viewer::{
        commands::{Tab, keys},
        panels,
        picture::Lines,
        viewport::{FrameInput, legend, overlays},
        widgets::{notices::Kind, typing},
    },
};

/// A frame that takes longer than this moves nothing further, so that a stall is not a leap.
const LONGEST_STEP: f32 = 0.25;

impl App {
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
        let has_dialog = self.chooser.is_some() || self.unconfirmed.is_some() || self.is_offering();
        let frame = FrameInput {
            seconds: if context.current_pass_index() == 0 {
                ui.input(|input| input.stable_dt.min(LONGEST_STEP))
            } else {
                0.0
            },
            is_typing: has_dialog || context.egui_wants_keyboard_input() || context.any_popup_open(),
        };
        if !has_dialog {
            self.commands.extend(ui.input(|input| keys::pressed(input, frame.is_typing)));
            self.take_dropped_files(&context);
            if frame.is_typing && !self.commands.is_empty() {
                typing::finish(&context);
            }
        }
        if ui.input(|input| input.pointer.any_pressed()) {
            self.notices.status = None;
        }
        self.receive(&context);
        let is_playing = self.timeline.advance(&mut self.editor, frame.seconds);
        self.editor.refresh();

        if let Err(error) = self.lay_out(ui, frame) {
            self.notices.fail("The sculpture was left as it was", error);
        }
        if let Some(reason) = typing::take_refusal(&context) {
            self.notices.post(Kind::Warning, "The value stays as it was", vec![reason]);
            context.request_repaint();
        }
        self.ask(&context);
        self.offer_copies(&context);
        for command in std::mem::take(&mut self.commands) {
            self.request(&context, command);
            context.request_repaint();
        }
        self.editor.refresh();
        let is_dragging = ui.input(|input| input.pointer.any_down());
        if !is_dragging {
            self.keep_copy(&context);
        }
        if !is_dragging && !context.text_edit_focused() {
            self.editor.commit();
            self.loader.follow(&context, &self.live, &self.editor);
        }
        if is_playing {
            context.request_repaint();
        } else if self.loader.job().is_some() || self.tasks.job.is_some() {
            context.request_repaint_after_secs(0.1);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, frame: FrameInput) -> Result<(), SculptError> {
        let outcome = if self.shows_controls { self.controls(ui) } else { Ok(()) };
        self.editor.refresh();
        let stroke = egui::CentralPanel::no_frame().show(ui, |ui| {
            let stroke = self.viewport.show(ui, &mut self.editor, &mut self.tab, frame);
            self.show_bake(ui);
            self.show_readings(ui);
            self.banner(ui);
            stroke
        });
        // A page shows them as text of its own, which can be selected and read aloud.
        if !platform::IS_BROWSER {
            self.notices.show(ui.ctx(), self.viewport.rect);
        }
        self.key_list(ui.ctx());
        outcome.and(stroke.inner)
    }

    /// All that lies around the picture.
    fn controls(&mut self, ui: &mut Ui) -> Result<(), SculptError> {
        let bar = egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 4));
        Panel::top("menus").frame(bar).show(ui, |ui| self.menu_bar(ui));
        Panel::bottom("status").frame(bar).show(ui, |ui| self.status_bar(ui));
        let mut outcome = Ok(());
        self.panel_rect = egui::Rect::NOTHING;
        if self.shows_panel {
            let room = ui.available_size();
            let panel = if room.x < NARROW && room.y > room.x {
                Panel::bottom("panel below").exact_size(0.45 * room.y)
            } else {
                Panel::right("panel").default_size(PANEL_WIDTH).size_range(PANEL_WIDTH..=560.0)
            };
            let shown = panel.show(ui, |ui| {
                let area = egui::ScrollArea::vertical().id_salt(self.tab as usize).auto_shrink(false);
                outcome = area.show(ui, |ui| self.panel(ui)).inner;
            });
            self.panel_rect = shown.response.rect;
        }
        let edits_film = self.tab == Tab::Film;
        if edits_film
            || self.editor.opened.duration() > 0.0
            || !self.editor.opened.model.animation.clips().is_empty()
        {
            Panel::bottom("timeline")
                .frame(bar)
                .show(ui, |ui| self.timeline.show(ui, &mut self.editor, edits_film));
        }
        outcome
    }

    fn show_bake(&mut self, ui: &Ui) {
        if let (Tab::Bake, Some((preview, _))) = (self.tab, &mut self.tasks.bake) {
            let tone_map = self.editor.document().picture.tone_map;
            preview.draw(ui, &self.viewport.lens(&self.editor), self.live.exposure(), tone_map);
        }
    }

    /// The sensors, the legend, and the light under the pointer.
    fn show_readings(&mut self, ui: &Ui) {
        let Self { editor, viewport, live, tasks, .. } = self;
        let (lens, painter, is_studied) =
            (viewport.lens(editor), ui.painter_at(viewport.rect), self.tab == Tab::Daylight);
        if is_studied {
            viewport.plane.follow(editor, ui.input(|input| input.pointer.any_down()));
        }
        let scale = is_studied
            .then(|| viewport.plane.draw(&painter, &lens, editor, tasks.measured.as_ref()))
            .flatten();
        legend::show(ui, viewport.rect, &mut editor.document_mut().picture, scale);
        let layer = editor.document().picture.layer;
        if let Some(pointer) =
            viewport.hover.filter(|_| is_studied || matches!(layer, Layer::Luminance | Layer::Illuminance))
        {
            let place = (pointer - viewport.rect.min) / viewport.rect.size();
            let reading = live.spot_reading(ui.ctx(), glam::Vec2::new(place.x, place.y));
            reading.into_iter().for_each(|reading| overlays::spot_reading(&painter, pointer, reading));
        }
    }

    fn panel(&mut self, ui: &mut Ui) -> Result<(), SculptError> {
        let Self { editor, viewport, live, commands, tasks, .. } = self;
        match self.tab {
            Tab::View => {
                panels::view::show(ui, editor, viewport, commands);
                panels::settings::show(ui, Section::Lens, editor, live);
            }
            Tab::Cones => {
                for section in [Section::Tracing, Section::DiffuseCones, Section::OtherCones, Section::Octree]
                {
                    panels::settings::show(ui, section, editor, live);
                }
            }
            Tab::Lights => panels::lights::show(ui, editor, &viewport.lens(editor), live, commands),
            Tab::Surface => panels::surface::show(ui, editor),
            Tab::Inspect => {
                panels::inspect::show(ui, editor, live, &mut self.nodes, &mut viewport.pixel_cones)
            }
            Tab::Sculpt => panels::sculpt::show(ui, editor, &mut viewport.sculptor, commands)?,
            Tab::Scene => panels::scene::show(ui, editor, commands),
            Tab::Daylight => {
                panels::daylight::show(ui, editor, live, commands);
                panels::study::show(ui, editor, live, &viewport.plane, tasks, commands);
            }
            Tab::Film => panels::film::show(ui, editor, live, tasks, commands),
            Tab::Bake => panels::bake::show(ui, editor, live, tasks, commands),
            Tab::Cost => panels::cost::show(ui, editor, live),
        }
        Ok(())
    }

    fn draw(&mut self, context: &egui::Context) {
        let pixels = (self.viewport.rect.size() * context.pixels_per_point() * self.picture_density).round();
        let had_failure = self.live.failure.is_some();
        self.live.draw(&self.editor, UVec2::new(pixels.x as u32, pixels.y as u32).max(UVec2::ONE));
        let Some(volume) = self.live.volume() else { return };
        let has_moved = self.viewport.pixel_cones.trace(volume.voxels(), &self.editor.document().cones);
        if has_moved || had_failure != self.live.failure.is_some() {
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
}
