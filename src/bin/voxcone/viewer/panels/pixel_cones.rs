//! A pixel's cones in words: where each one ended, why, and the steps that it took.

use egui::{Button, RichText, Ui};
use voxcone::gi::{ConeMode, ConeStep, Course, Refusal, Verdict};

use super::settings;
use crate::viewer::{
    editing::Editor,
    picture::Live,
    viewport::pixel_cones::PixelCones,
    widgets::{form, style},
};

pub fn show(ui: &mut Ui, editor: &mut Editor, live: &Live, pixel: &mut PixelCones) {
    form::heading(ui, "A pixel's cones");
    for option in ["cone-mode", "aperture", "classic-aperture"] {
        settings::one(ui, option, editor, live);
    }
    if pixel.point.is_none() {
        return form::hint(ui, "Click a surface in the picture to draw its cones, step by step.");
    }
    if editor.document().cones.mode != ConeMode::Classic {
        let tip = "A pixel takes new directions in every frame. These are spread in the same way.";
        form::number(ui, "Cones shown", tip, form::slider(&mut pixel.count, 1..=32));
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (place, cone) in pixel.cones.iter().enumerate() {
            let name = RichText::new((place + 1).to_string()).color(cone.color());
            let button = ui.add(Button::new(name).selected(place == pixel.chosen));
            if button.on_hover_text(reason(&cone.course)).clicked() {
                pixel.chosen = place;
            }
        }
    });
    if let Some(cone) = pixel.cones.get(pixel.chosen) {
        ui.label(reason(&cone.course));
        ui.collapsing(format!("Steps of cone {}", pixel.chosen + 1), |ui| steps(ui, &cone.course.steps));
    }
    if ui.button("Hide the cones").on_hover_text("Escape").clicked() {
        pixel.point = None;
    }
}

fn steps(ui: &mut Ui, steps: &[ConeStep]) {
    egui::Grid::new("steps of a cone").striped(true).show(ui, |ui| {
        ["Distance", "Level", "The node"].into_iter().for_each(|title| _ = ui.label(title));
        ui.end_row();
        for step in steps {
            ui.label(form::brief(step.distance));
            ui.label(RichText::new(step.cube.level.to_string()).color(style::level_color(step.cube.level)));
            ui.label(match step.verdict {
                Verdict::Empty => "is empty".into(),
                Verdict::Missed => "is missed".into(),
                Verdict::SeenThrough => "lets it through".into(),
                Verdict::Opened(refusal) => objection(refusal).into(),
                Verdict::Blended(share) => format!("stops {:.0}%", 100.0 * share),
                Verdict::Leaf | Verdict::Flat | Verdict::Clutter => "ends it".into(),
            });
            ui.end_row();
        }
    });
}

fn objection(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::TooWide => "is wider than the cone",
        Refusal::Uneven => "is not one flat surface",
        Refusal::TooThick => "is too thick",
        Refusal::NoBrick => "has no brick",
    }
}

/// Why a cone ended where it did.
fn reason(course: &Course) -> String {
    let Some(end) = course.end() else {
        let (open, steps) = (course.open_share(), course.steps.len());
        let part = if open < 1.0 { format!("About {:.0}% of it", 100.0 * open) } else { "It".into() };
        return format!("{part} reached the sky after {steps} steps.");
    };
    let (level, [width, side]) = (end.cube.level, [end.width, end.cube.bounds.size().x].map(form::brief));
    let own = match end.verdict {
        Verdict::Flat => format!(
            "It ended at level {level}, where it is {width} wide and a flat node of {side} fits in it."
        ),
        Verdict::Clutter => format!(
            "It ended at level {level}, where it is {width} wide: enough to take a node of {side} whole, flat or not."
        ),
        Verdict::Blended(_) => format!(
            "It is {width} wide here, so it read level {level}, and by an estimate of the bricks' opacity, it has turned opaque."
        ),
        _ => format!("It went down to a leaf, and is {width} wide there."),
    };
    let above = course.refusal().map(|(step, refusal)| {
        let side = form::brief(step.cube.bounds.size().x);
        format!(" The node of {side} around that, at level {}, {}.", step.cube.level, objection(refusal))
    });
    let top = if course.is_at_top { " Walks begin at that level, so no cone ends higher." } else { "" };
    own + above.as_deref().unwrap_or(top)
}
