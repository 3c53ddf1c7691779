//! The preset, the cones and the octree.

use egui::Ui;

use crate::{
    document::Document,
    gi::{ConeMode, Cones, Coverage, VoxelSettings},
    viewer::widgets::form,
};

pub fn show(ui: &mut Ui, document: &mut Document, scene_size: f64) {
    let Document { voxels, cones, .. } = document;
    form::heading(ui, "Tracing");
    let tip =
        "Sets the diffuse cones and the detail of shadows and bounces. Higher is slower and less noisy.";
    if form::choice(ui, "Preset", tip, &mut voxels.quality, &form::variants()) {
        let preset = Cones::from(voxels.quality);
        (cones.aperture, cones.count) = (preset.aperture, preset.count);
    }
    let tip = "Walked cones keep the two sides of a wall apart. Classic is the textbook's six fixed 60° cones, \
               which leak, for comparison.";
    form::choice(ui, "Mode", tip, &mut cones.mode, &form::variants());
    let tip =
        "A square of the picture that one smooth surface fills shares its cones. Off traces every pixel.";
    form::switch(ui, "Subdivide the picture", tip, &mut cones.subdivision);

    form::heading(ui, "Diffuse cones");
    ui.add_enabled_ui(cones.mode != ConeMode::Classic, |ui| {
        let tip = "The full angle. Wide cones end sooner and are smoother, but less exact.";
        form::number(
            ui,
            "Aperture",
            tip,
            form::slider(&mut cones.aperture, 0.0..=90.0).max_decimals(1).suffix("°"),
        );
        let tip = "From each traced pixel in each frame. More take longer, and leave less noise.";
        form::number(
            ui,
            "Count",
            tip,
            form::slider(&mut cones.count, 1..=Cones::MAX_COUNT).logarithmic(true),
        );
    });
    form::switch_option(
        ui,
        "Limit the bounces",
        "Otherwise light is followed until it has faded.",
        &mut cones.bounces,
        1,
    );
    if let Some(bounces) = &mut cones.bounces {
        form::number(
            ui,
            "Bounces",
            "1 is one indirect reflection.",
            form::slider(bounces, 1..=Cones::MAX_BOUNCES),
        );
    }
    let size = scene_size as f32;
    let tip = "Otherwise a cone goes on until it meets a surface or leaves the scene.";
    form::switch_option(ui, "Limit the distance", tip, &mut cones.distance, size / 4.0);
    if let Some(distance) = &mut cones.distance {
        let slider = form::slider(distance, size * 1e-3..=size).logarithmic(true);
        let tip = "In the scene's units. A cone that gets this far sees the sky.";
        form::number(ui, "Distance", tip, slider.custom_formatter(|distance, _| form::brief(distance)));
    }

    form::heading(ui, "Other cones");
    let tip = "Multiplies the aperture that a reflection takes from its surface's roughness.";
    form::number(
        ui,
        "Glossy aperture",
        tip,
        form::slider(&mut cones.glossy_scale, 0.0..=4.0).max_decimals(2).suffix("×"),
    );
    let tip = "Of cones from the eye, in the Voxels layer. Wider ones read coarser levels sooner.";
    form::number(
        ui,
        "Eye aperture",
        tip,
        form::slider(&mut cones.eye_aperture, 0.0..=20.0).max_decimals(1).suffix("°"),
    );
    octree(ui, voxels);
}

fn octree(ui: &mut Ui, voxels: &mut VoxelSettings) {
    form::heading(ui, "Octree");
    let powers = VoxelSettings::RESOLUTIONS.filter(|resolution| resolution.is_power_of_two());
    let resolutions: Vec<_> = powers.map(|resolution| (resolution, format!("{resolution}³"))).collect();
    let tip = "Leaves along the octree's edge. Each doubling takes about four times the memory.";
    form::choice(ui, "Resolution", tip, &mut voxels.resolution, &resolutions);
    let mut coverages = vec![(Coverage::Auto, "Where the detail is"), (Coverage::Scene, "The whole scene")];
    coverages.extend(matches!(voxels.coverage, Coverage::Box(_)).then_some((voxels.coverage, "A given box")));
    let tip = "Where the fine voxels are. Far, sparse geometry that they leave out gets coarser ones.";
    form::choice(ui, "Covers", tip, &mut voxels.coverage, &coverages);
    let tip = "This many levels from the top are subdivided even where they are empty.";
    form::number(
        ui,
        "Full levels",
        tip,
        form::slider(&mut voxels.min_level, 0..=voxels.resolution.ilog2().min(6)),
    );
}
