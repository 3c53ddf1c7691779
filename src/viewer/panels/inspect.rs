//! Ways to see why the picture looks as it does.

use egui::{Button, RichText, Ui};

use crate::{
    document::Document,
    gi::ConeMode,
    render::{Layer, RenderSettings},
    viewer::{
        viewport::{
            nodes::{MAX_BOXES, NodeBoxes},
            probe::Probe,
        },
        widgets::{form, style},
    },
};

/// The layer's description, as `--help` gives it.
pub fn explain(layer: Layer) -> String {
    let help = clap::ValueEnum::to_possible_value(&layer).and_then(|value| value.get_help().cloned());
    format!("{}.", help.unwrap_or_default())
}

pub fn show(ui: &mut Ui, document: &mut Document, nodes: &mut NodeBoxes, probe: &mut Probe) {
    let top_level = document.voxels.resolution.ilog2();
    layers(ui, &mut document.picture, top_level);

    form::heading(ui, "Overlays");
    let picture = &mut document.picture;
    let had_split = picture.split.is_some();
    form::switch_option(
        ui,
        "Split view",
        "Without bounced light on the left. Drag the divider.",
        &mut picture.split,
        0.5,
    );
    if picture.split.is_some() && !had_split {
        picture.layer = Layer::Final;
    }
    let tip = "The squares of the picture that share their cones. Smaller ones are hotter.";
    form::switch(ui, "Subdivision squares", tip, &mut picture.squares);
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
    cones(ui, probe, document.cones.mode);
}

fn layers(ui: &mut Ui, picture: &mut RenderSettings, top_level: u32) {
    const COLUMNS: usize = 4;
    form::heading(ui, "Layer");
    let width = (ui.available_width() + 3.0) / COLUMNS as f32 - 3.0;
    for row in form::variants::<Layer>().chunks(COLUMNS) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 2.0);
            for (layer, name) in row {
                let button = Button::new(name).selected(picture.layer == *layer);
                if ui.add_sized([width.floor(), 20.0], button).on_hover_text(explain(*layer)).clicked() {
                    picture.layer = *layer;
                }
            }
        });
    }
    form::hint(ui, explain(picture.layer));
    match picture.layer {
        Layer::Voxels => {
            let tip = "Otherwise cones read leaves when near, and coarser levels when far.";
            form::switch_option(ui, "Show one level", tip, &mut picture.voxel_level, 1);
            if let Some(level) = &mut picture.voxel_level {
                form::number(ui, "Voxel level", "0 is the leaves.", form::slider(level, 0..=top_level - 1));
            }
        }
        Layer::Luminance => {
            let [low, high] = &mut picture.luminance_range;
            let is_lowered = form::number(
                ui,
                "Coldest",
                "The scale's dark end.",
                form::magnitude(low, 1e-3, 1e5, " cd/m²"),
            );
            if form::number(
                ui,
                "Hottest",
                "The scale's bright end.",
                form::magnitude(high, 1e-2, 1e6, " cd/m²"),
            ) || is_lowered
            {
                *low = low.max(1e-3);
                *high = high.max(*low * 2.0);
            }
        }
        _ => {}
    }
}

fn cones(ui: &mut Ui, probe: &mut Probe, mode: ConeMode) {
    form::heading(ui, "A pixel's cones");
    if probe.point.is_none() {
        form::hint(
            ui,
            "Click a surface in the picture to draw its cones, and the nodes whose light they read.",
        );
        return;
    }
    if mode != ConeMode::Classic {
        let tip = "A pixel takes new directions in every frame. These are spread in the same way.";
        form::number(ui, "Cones shown", tip, form::slider(&mut probe.count, 1..=32));
    }
    let mut levels: Vec<_> = probe.cones.iter().map(|cone| cone.end.map(|(_, cube)| cube.level)).collect();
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
        probe.point = None;
    }
}
