//! Ways to see why the picture looks as it does.

use egui::Ui;
use voxcone::{
    gi::{Statistics, Volume},
    render::Layer,
};

use super::settings;
use crate::{
    document::settings::Section,
    viewer::{
        editing::Editor,
        picture::Live,
        viewport::{
            nodes::{MAX_BOXES, NodeBoxes},
            pixel_cones::PixelCones,
        },
        widgets::form,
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
    super::pixel_cones::show(ui, editor, live, pixel);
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
