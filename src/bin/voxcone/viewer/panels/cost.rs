//! Time and memory.

use egui::Ui;
use egui_plot::{AxisHints, GridMark, Line, Plot, PlotPoints};

use super::settings;
use crate::{
    document::settings::Section,
    viewer::{
        editing::Editor,
        picture::{Costs, Live, PLOTTED_FRAMES},
        widgets::{form, style},
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live) {
    frames(ui, &live.costs);
    settings::show(ui, Section::Refinement, editor, live);
    passes(ui, &live.costs);
    counts(ui, &live.costs);

    form::heading(ui, "Size");
    ui.scope(|ui| {
        tighten(ui);
        sizes(ui, editor, live);
    });
}

/// For rows that hold no control.
fn tighten(ui: &mut Ui) {
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 15.0);
}

fn sizes(ui: &mut Ui, editor: &Editor, live: &Live) {
    let size = live.renderer.size();
    form::fact(ui, "Picture", "The pixels that are shown, and saved.", format!("{}×{}", size.x, size.y));
    let traced = live.picture_settings(editor.document()).sampled_size(size);
    form::fact(ui, "Traced", "The samples of one frame.", format!("{}×{}", traced.x, traced.y));
    let adapter = live.gpu.adapter.get_info();
    let kind = if live.gpu.is_software() { "software" } else { adapter.backend.to_str() };
    form::fact(
        ui,
        "Adapter",
        &format!("{} {}", adapter.driver, adapter.driver_info),
        format!("{} ({kind})", live.gpu.name()),
    );
    form::fact(ui, "Triangles", "Counting every copy.", form::count(editor.scene().triangle_count()));
    let Some(octree) = live.volume().map(|volume| volume.statistics()) else { return };
    form::fact(ui, "Voxels", "Leaves that a surface touches.", form::count(octree.voxels));
    form::fact(ui, "Voxel size", "A leaf's side, in the scene's units.", form::brief(octree.voxel_size));
    form::fact(ui, "Nodes", "Of the octree, at all levels.", form::count(octree.nodes));
    form::fact(ui, "Bricks", "Blocks of filtered light in the 3D texture.", form::count(octree.bricks));
    let tip = "Every buffer and texture of the octree and its lighting.";
    form::fact(ui, "Octree memory", tip, indicatif::HumanBytes(octree.gpu_bytes).to_string());
    let tip = "All that has the picture's size: the G-buffer, histories and results.";
    form::fact(ui, "View memory", tip, indicatif::HumanBytes(live.renderer.view_bytes()).to_string());
    let total = indicatif::HumanBytes(octree.gpu_bytes + live.renderer.view_bytes());
    form::fact(ui, "GPU memory", "Both together, which the memory budget limits.", total.to_string());
    let milliseconds = form::brief(octree.build_time.as_secs_f64() * 1e3);
    form::fact(ui, "Build time", "From triangles to an octree.", format!("{milliseconds} ms"));
}

fn frames(ui: &mut Ui, costs: &Costs) {
    let mut sorted: Vec<f64> = costs.frames.iter().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let median = sorted.get(sorted.len() / 2).map(|&median| format!(": {} ms", form::brief(median)));
    form::heading(ui, &format!("Frame time{}", median.unwrap_or_default()));
    let first = PLOTTED_FRAMES - costs.frames.len();
    let points: PlotPoints =
        costs.frames.iter().zip(first..).map(|(&time, frame)| [frame as f64, time]).collect();
    let plot =
        Plot::new("frame times").height(84.0).include_y(0.0).include_x(0.0).include_x(PLOTTED_FRAMES as f64);
    let plot = plot
        .show_axes([false, true])
        .show_grid([false, true])
        .show_x(false)
        .show_y(false)
        .custom_y_axes(vec![AxisHints::new_y().min_thickness(30.0).label_spacing(14.0..=15.0)])
        .y_grid_spacer(|grid| {
            // The greatest of 1, 2 or 5 times a power of ten that fits twice.
            let half = grid.bounds.1.max(1.0) / 2.0;
            let decade = 10_f64.powf(half.log10().floor());
            let step_size = [5.0, 2.0].map(|digit| digit * decade).into_iter().find(|&step| step <= half);
            let step_size = step_size.unwrap_or(decade);
            let marks = (0..=5).map(|mark| GridMark { value: f64::from(mark) * step_size, step_size });
            marks.filter(|mark| mark.value <= grid.bounds.1).collect()
        });
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let shown =
        plot.show(ui, |plot| plot.line(Line::new("ms", points).color(style::level_color(0)).fill(0.0)));
    shown.response.on_hover_text(
        "Milliseconds for each of the last frames that did work. The heading has their median.",
    );
}

fn passes(ui: &mut Ui, costs: &Costs) {
    let total = costs.gpu.gpu_ms();
    if total <= 0.0 {
        form::heading(ui, "GPU time");
        form::hint(ui, "No frame has been timed. Some adapters have no timers.");
        return;
    }
    form::heading(ui, &format!("GPU time: {} ms", form::brief(total)));
    ui.scope(|ui| {
        tighten(ui);
        for &(name, time) in &costs.gpu.passes {
            let bar =
                egui::ProgressBar::new((time / total) as f32).corner_radius(0).text(format!("{time:.2} ms"));
            form::row(ui, name, "In the last frame that was timed.", |ui| ui.add(bar));
        }
    });
}

fn counts(ui: &mut Ui, Costs { cpu_ms, gpu, .. }: &Costs) {
    form::heading(ui, "A frame's work");
    ui.scope(|ui| {
        tighten(ui);
        let milliseconds = |time: f64| format!("{} ms", form::brief(time));
        form::fact(
            ui,
            "CPU time",
            "Of the frame's own thread, until it has submitted.",
            milliseconds(*cpu_ms),
        );
        if !gpu.passes.is_empty() {
            let tip = "The GPU passes that a renderer with its own G-buffer and shadow maps would pay for.";
            form::fact(ui, "Lighting time", tip, milliseconds(gpu.lighting_ms));
        }
        form::fact(ui, "Dispatches", "Runs of compute kernels.", form::count(gpu.dispatches));
        form::fact(ui, "Draws", "For the camera and for shadow maps.", form::count(gpu.draws));
        form::fact(ui, "Cones", "From pixels and from probes.", form::count(gpu.cones));
    });
}
