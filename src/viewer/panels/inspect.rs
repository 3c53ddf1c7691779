//! Ways to see why the picture looks as it does.

use egui::{RichText, Ui};

use super::settings;
use crate::{
    document::settings::Section,
    gi::{ConeMode, Statistics, Volume},
    render::Layer,
    viewer::{
        editing::Editor,
        picture::Live,
        viewport::{
            nodes::{MAX_BOXES, NodeBoxes},
            pixel_cones::PixelCones,
        },
        widgets::{form, style},
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, nodes: &mut NodeBoxes, pixel: &mut PixelCones) {
    let had_split = editor.document().picture.split.is_some();
    settings::show(ui, Section::Layer, editor, live);
    settings::show(ui, Section::Overlays, editor, live);
    let document = editor.document_mut();
    if document.picture.split.is_some() && !had_split {
        document.picture.layer = Layer::Final;
    }
    let top_level = document.voxels.resolution.ilog2();
    let tip = "The occupied nodes of one level, as boxes.";
    form::switch_option(ui, "Octree nodes", tip, &mut nodes.level, top_level.saturating_sub(4));
    if let Some(level) = &mut nodes.level {
        form::number(
            ui,
            "Node level",
            "0 is the leaves. Each level is twice as wide.",
            form::slider(level, 0..=top_level),
        );
        let limit = if nodes.count() > MAX_BOXES { "; only the nearest are drawn" } else { "" };
        form::hint(ui, format!("{} nodes{limit}.", form::count(nodes.count() as u64)));
    }
    cones(ui, pixel, document.cones.mode);
    if let Some(volume) = live.volume() {
        levels_of_detail(ui, volume);
    }
}

fn levels_of_detail(ui: &mut Ui, volume: &Volume) {
    form::heading(ui, "Levels of detail");
    egui::Grid::new("levels of detail").striped(true).show(ui, |ui| {
        ui.label("Voxel size");
        ui.label("Regions").on_hover_text("The cubes of voxels that are built and evicted as one.");
        ui.label("Streaming").on_hover_text("Regions that are yet to be made finer or coarser.");
        ui.end_row();
        for lod in volume.voxels().lods() {
            ui.label(format!(
                "{:.*}",
                (2.0 - lod.voxel_size.log10().floor()).max(0.0) as usize,
                lod.voxel_size
            ));
            ui.label(form::count(lod.regions as u64));
            ui.label(form::count(lod.misfits as u64));
            ui.end_row();
        }
    });
    if volume.voxels().statistics().is_reduced {
        form::hint(ui, format!("Reduced: {}.", Statistics::REDUCED));
    }
}

fn cones(ui: &mut Ui, pixel: &mut PixelCones, mode: ConeMode) {
    form::heading(ui, "A pixel's cones");
    if pixel.point.is_none() {
        form::hint(
            ui,
            "Click a surface in the picture to draw its cones, and the nodes whose light they read.",
        );
        return;
    }
    if mode != ConeMode::Classic {
        let tip = "A pixel takes new directions in every frame. These are spread in the same way.";
        form::number(ui, "Cones shown", tip, form::slider(&mut pixel.count, 1..=32));
    }
    let mut levels: Vec<_> = pixel.cones.iter().map(|cone| cone.end.map(|(_, cube)| cube.level)).collect();
    levels.sort_unstable();
    for same in levels.chunk_by(PartialEq::eq) {
        let (name, color) = match same[0] {
            Some(0) => ("read leaves (level 0)".into(), style::level_color(0)),
            Some(level) => (format!("read level {level}"), style::level_color(level)),
            None => ("reached the sky".into(), egui::Color32::WHITE),
        };
        ui.label(RichText::new(format!("{} {name}", same.len())).color(color));
    }
    if ui.button("Hide the cones").on_hover_text("Escape").clicked() {
        pixel.point = None;
    }
}
