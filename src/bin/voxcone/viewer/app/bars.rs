//! The menus, the status bar and the list of keys.

use clap::ValueEnum;
use egui::{Align, Align2, Button, Layout, RichText, Ui};
use voxcone::{render::Layer, sculpt::Sculpture};

use super::state::App;
use crate::{
    platform,
    viewer::{
        commands::{
            Command, Tab,
            keys::{BINDINGS, GESTURES},
        },
        files::chooser::Purpose,
        widgets::{form, style},
    },
};

impl App {
    fn item(&mut self, ui: &mut Ui, command: Command, is_enabled: bool) {
        let Some(binding) = BINDINGS.iter().find(|binding| binding.command == command) else { return };
        let button = Button::new(binding.name).shortcut_text(binding.keys(ui.ctx()));
        if ui.add_enabled(is_enabled, button).clicked() {
            self.commands.push(command);
        }
    }

    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.menu_button("File", |ui| self.file_menu(ui));
            ui.menu_button("Edit", |ui| self.edit_menu(ui));
            ui.menu_button("Help", |ui| self.item(ui, Command::ToggleKeys, true));
            ui.add_space(14.0);
            self.layer_menu(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                /// What all the tabs take, side by side.
                const TABS_WIDTH: f32 = 560.0;
                let (open, mut chosen) = (self.shows_panel.then_some(self.tab), None);
                let mut tab = |ui: &mut Ui, (tab, name)| {
                    chosen = chosen.or(ui.selectable_label(open == Some(tab), name).clicked().then_some(tab))
                };
                if ui.available_width() >= TABS_WIDTH {
                    ui.spacing_mut().button_padding.x = 4.0;
                    Tab::ALL.into_iter().rev().for_each(|named| tab(ui, named));
                } else {
                    ui.menu_button("Tabs", |ui| {
                        Tab::ALL.into_iter().for_each(|named| tab(ui, named));
                        ui.separator();
                        self.item(ui, Command::TogglePanel, true);
                    });
                }
                self.commands.extend(chosen.map(Command::Show));
            });
        });
    }

    fn layer_menu(&mut self, ui: &mut Ui) {
        let (size, layer) = (egui::vec2(104.0, 18.0), &mut self.editor.document_mut().picture.layer);
        let titled = |layer: &Layer| Some((*layer, form::title(&layer.to_possible_value()?)));
        let named: Vec<_> = Layer::value_variants().iter().filter_map(titled).collect();
        let menu = ui.allocate_ui(size, |ui| form::combo(ui, "shown layer", layer, &named)).inner;
        let tip = layer.to_possible_value().as_ref().map(form::explain).unwrap_or_default();
        menu.accessible_name("Shown layer").on_hover_text(tip);
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.item(ui, Command::Choose(Purpose::Open), true);
        ui.menu_button("Open a built-in scene", |ui| {
            for (name, path) in [
                ("Atrium", "builtin:atrium"),
                ("Cornell box", "builtin:cornell"),
                ("Town", "builtin:town"),
                ("Town at night", "builtin:town-night"),
                ("Studio", "builtin:studio"),
            ] {
                if ui.button(name).clicked() {
                    self.commands.push(Command::Use(Purpose::Open, path.into()));
                }
            }
        });
        self.item(ui, Command::Choose(Purpose::AddModel), true);
        self.item(ui, Command::Reload, true);
        let tip = "Lets models name the files in another folder than their own, until the window closes.";
        if !platform::IS_BROWSER && form::button(ui, "Allow a folder…", tip, true) {
            self.commands.push(Command::Choose(Purpose::AllowFolder));
        }
        ui.separator();
        self.item(ui, Command::Save, true);
        self.item(ui, Command::Choose(Purpose::SaveSettings), true);
        self.item(ui, Command::Choose(Purpose::Screenshot), self.live.volume().is_some());
        ui.separator();
        let tip = "To this scene, with the view and the light.";
        if platform::IS_BROWSER && ui.button("Copy link").on_hover_text(tip).clicked() {
            self.commands.push(Command::CopyLink);
        }
        let tip = "The scene with its edits and lamps, as one GLB file.";
        if form::button(ui, "Export the scene…", tip, self.tasks.job.is_none()) {
            self.commands.push(Command::Choose(Purpose::Export));
        }
        if !platform::IS_BROWSER {
            ui.separator();
            self.item(ui, Command::Quit, true);
        }
    }

    fn edit_menu(&mut self, ui: &mut Ui) {
        let can_undo = self.stepped_sculpture(true).map_or(self.editor.can_undo(), Sculpture::can_undo);
        let can_redo = self.stepped_sculpture(false).map_or(self.editor.can_redo(), Sculpture::can_redo);
        self.item(ui, Command::Undo, can_undo);
        self.item(ui, Command::Redo, can_redo);
        ui.separator();
        self.item(ui, Command::Duplicate, self.editor.has_part_selected());
        self.item(ui, Command::HideOrShow, self.editor.has_part_selected());
        self.item(ui, Command::Remove, self.editor.can_remove());
        self.item(ui, Command::Deselect, true);
        self.item(ui, Command::TogglePanel, true);
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.progress(ui);
                let warnings = &self.editor.opened.model.warnings;
                if !warnings.is_empty() {
                    let text =
                        format!("{} warning{}", warnings.len(), if warnings.len() == 1 { "" } else { "s" });
                    if ui.button(RichText::new(text).color(ui.visuals().warn_fg_color)).clicked() {
                        self.notices.warn(warnings);
                    }
                }
                let text = match &self.notices.status {
                    Some(status) => RichText::new(status).strong(),
                    None if ui.input(|input| input.pointer.secondary_down()) => {
                        let pace = form::brief(self.viewport.flight.pace(self.editor.size()));
                        RichText::new(format!("Flying at {pace} units a second  ·  The wheel changes it"))
                            .strong()
                    }
                    None if self.tab != Tab::Sculpt && ui.input(|input| input.has_touch_screen()) => {
                        RichText::new("Drag to orbit  ·  Two fingers pan and zoom").weak()
                    }
                    None => RichText::new(self.tab.hint()).weak(),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(text).truncate())
                });
            });
        });
    }

    fn progress(&mut self, ui: &mut Ui) {
        let task = self.tasks.job.as_ref().map(|job| (&job.title, job.share()));
        if let Some((title, share)) = self.loader.job().map(|job| (&job.title, job.share())).or(task) {
            if ui.button("Stop").on_hover_text("Cancel this, and keep the scene as it is.").clicked() {
                self.commands.push(Command::Stop);
            }
            let bar = egui::ProgressBar::new(share.unwrap_or(0.0)).desired_width(130.0).corner_radius(2);
            ui.add(bar.show_percentage());
            ui.label(title);
        } else if self.live.is_busy() {
            let time = self.live.costs.frames.back().map(|&time| format!("  ·  {} ms", form::brief(time)));
            let (done, all) = (self.live.renderer.samples(), self.editor.document().picture.still_frames);
            let what = if done < all { format!("{done}/{all}") } else { "the bounces".into() };
            ui.label(format!("Refining {what}{}", time.unwrap_or_default()));
        } else if self.live.volume().is_some() && self.live.failure.is_none() {
            ui.label("Converged").on_hover_text("Nothing is drawn until something changes.");
        }
    }

    /// Says, in the middle of the picture, why there is none or why it stands still.
    pub(super) fn banner(&mut self, ui: &mut Ui) {
        let is_dropping = ui.input(|input| !input.raw.hovered_files.is_empty());
        let text = match (&self.live.failure, self.live.volume(), self.loader.job()) {
            _ if is_dropping && self.tab == Tab::Scene => "Drop a model to add it to the scene".into(),
            _ if is_dropping => {
                "Drop a scene or a settings file to open it, or a panorama or a weather file for the sky"
                    .into()
            }
            (Some(failure), ..) => format!("The picture is paused: {failure}"),
            (_, None, Some(job)) => format!("{}…", job.title),
            (_, None, None) => {
                let place =
                    egui::Rect::from_center_size(self.viewport.rect.center(), egui::vec2(170.0, 30.0));
                if ui.put(place, Button::new("Voxelize the scene")).clicked() {
                    self.commands.push(Command::Voxelize);
                }
                return;
            }
            _ => return,
        };
        style::caption(
            ui.painter(),
            self.viewport.rect.center(),
            Align2::CENTER_CENTER,
            text,
            15.0,
            egui::Color32::WHITE,
        );
    }

    pub(super) fn key_list(&mut self, context: &egui::Context) {
        /// What its two columns take, side by side.
        const BOTH_COLUMNS: f32 = 600.0;
        const MARGIN: f32 = 8.0;
        // It keeps to the picture, so that it never lies on the panel or the menus.
        let room = self.viewport.rect.shrink(MARGIN);
        let window =
            egui::Window::new("Keys and mouse").collapsible(false).resizable(false).constrain_to(room);
        window.default_pos(room.min).open(&mut self.shows_keys).show(context, |ui| {
            let gestures = GESTURES.map(|(action, keys)| (action, keys.to_owned()));
            let bound =
                BINDINGS.iter().map(|binding| (binding.name.trim_end_matches('…'), binding.keys(context)));
            let rows: Vec<_> =
                gestures.into_iter().chain(bound.filter(|(_, keys)| !keys.is_empty())).collect();
            let (first, second) =
                rows.split_at(if room.width() < BOTH_COLUMNS { rows.len() } else { GESTURES.len() });
            let frame = egui::vec2(2.0 * MARGIN, 2.0 * MARGIN + 2.0 * ui.spacing().interact_size.y);
            let most = (room.size() - frame).max(egui::Vec2::ZERO);
            let area = egui::ScrollArea::both().max_width(most.x).max_height(most.y);
            area.min_scrolled_width(most.x).min_scrolled_height(most.y).show(ui, |ui| {
                ui.horizontal_top(|ui| {
                    for (column, rows) in
                        [first, second].into_iter().enumerate().filter(|(_, rows)| !rows.is_empty())
                    {
                        egui::Grid::new(column).striped(true).spacing([14.0, 3.0]).show(ui, |ui| {
                            for (action, keys) in rows {
                                ui.label(*action);
                                ui.strong(keys);
                                ui.end_row();
                            }
                        });
                        ui.add_space(12.0);
                    }
                });
            });
        });
    }
}
