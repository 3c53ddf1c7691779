//! Rows of a label and a control. Every row has a tooltip.

use std::ops::RangeInclusive;

use clap::builder::PossibleValue;
use egui::{Align, Layout, Response, RichText, Ui, emath::Numeric, vec2};
use glam::{DVec3, Vec3};
use voxcone::color::luminance;

pub use super::number::Number;

/// The greatest amount of light or distance that can be typed.
pub const GREATEST: f64 = 1e15;

const LABEL_WIDTH: f32 = 98.0;

/// Kept free at a slider's right, for its number.
const NUMBER_WIDTH: f32 = 104.0;

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(text).strong());
    ui.add(egui::Separator::default().spacing(1.0));
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).weak()).wrap());
}

/// A line that takes the panel's width, whatever it holds. A long number would otherwise widen the
/// panel, and with it the slider before the number, in every frame.
fn confined<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let room = ui.available_rect_before_wrap();
    let mut line = ui.new_child(egui::UiBuilder::new().max_rect(room));
    let inner = line.horizontal(contents).inner;
    ui.advance_cursor_after_rect(line.min_rect().with_max_x(room.right()));
    inner
}

pub fn row(ui: &mut Ui, label: &str, tip: &str, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    confined(ui, |ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let label = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(egui::Label::new(label).truncate()).on_hover_text(tip)
        });
        ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(24.0);
        control(ui).labelled_by(label.inner.id).on_hover_text(tip)
    })
}

/// A figure that cannot be changed.
pub fn fact(ui: &mut Ui, label: &str, tip: &str, value: impl Into<String>) {
    row(ui, label, tip, |ui| ui.add(egui::Label::new(RichText::new(value).strong()).wrap()));
}

/// Only what lies within `range` can be typed, unless it is given other limits.
pub fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Number<'_, T> {
    Number::with_slider(value, range)
}

/// A number alone.
pub fn field<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Number<'_, T> {
    Number::alone(value, range)
}

/// A row of numbers that share the line, each with the end of its name.
pub fn fields<T: Numeric, const N: usize>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    fields: [(Number<T>, &str); N],
) -> bool {
    let line = |ui: &mut Ui| {
        ui.spacing_mut().interact_size.x =
            (ui.available_width() - (N - 1) as f32 * ui.spacing().item_spacing.x) / N as f32;
        let added = fields.map(|(field, name)| ui.add(field).accessible_name(format!("{label} {name}")));
        added.into_iter().fold(ui.response(), |all, one| all | one)
    };
    row(ui, label, tip, line).changed()
}

/// A slider over many orders of magnitude, down to `least` and then 0. More than `most` can be typed.
pub fn magnitude<'a>(value: &'a mut f32, least: f32, most: f32, unit: &'a str) -> Number<'a, f32> {
    let slider = slider(value, 0.0..=most).limits(0.0..=GREATEST.max(most.into()));
    slider.logarithmic_from(least.into()).shown_by(brief).suffix(unit)
}

pub fn number<T: Numeric>(ui: &mut Ui, label: &str, tip: &str, slider: Number<T>) -> bool {
    row(ui, label, tip, |ui| ui.add(slider)).changed()
}

/// Three significant digits, or a whole number.
pub fn brief(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(1e-3..1e6).contains(&size) => format!("{value:.1e}"),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// With commas between the thousands.
pub fn count(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

pub fn switch(ui: &mut Ui, label: &str, tip: &str, value: &mut bool) -> bool {
    ui.checkbox(value, label).on_hover_text(tip).changed()
}

/// A switch that takes `value` away and gives it back. If there has been none, it gives `initial`.
pub fn switch_option<T: Copy + Send + Sync + 'static>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut Option<T>,
    initial: T,
) {
    let (memory, mut is_on) = (ui.scope_id().with(label), value.is_some());
    if switch(ui, label, tip, &mut is_on) {
        let last = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(memory, None), *value));
        *value = is_on.then(|| last.unwrap_or(initial));
    }
}

pub fn combo<T: Copy + PartialEq>(
    ui: &mut Ui,
    salt: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
) -> Response {
    let before = *value;
    let shown = options.iter().find(|(option, _)| *option == before).map_or("", |(_, name)| name.as_ref());
    let menu = egui::ComboBox::from_id_salt(salt).selected_text(shown).truncate().height(400.0);
    let mut response = menu
        .width(ui.available_width())
        .show_ui(ui, |ui| {
            for (option, name) in options {
                ui.selectable_value(value, *option, name.as_ref());
            }
        })
        .response;
    if *value != before {
        response.mark_changed();
    }
    response
}

pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut T,
    options: &[(T, impl AsRef<str>)],
) -> bool {
    row(ui, label, tip, |ui| combo(ui, label, value, options)).changed()
}

/// A word of the command line, as a label.
pub fn title(word: &PossibleValue) -> String {
    let name = word.get_name().replace('-', " ");
    name[..1].to_uppercase() + &name[1..]
}

/// What `--help` says of a word.
pub fn explain(word: &PossibleValue) -> String {
    word.get_help().map(|help| format!("{help}.")).unwrap_or_default()
}

/// A linear colour.
pub fn color(ui: &mut Ui, label: &str, tip: &str, value: &mut Vec3) -> bool {
    row(ui, label, tip, |ui| super::color::edit(ui, label, value)).changed()
}

/// Light in cd/m², as a level and a colour, which are named by `labels`.
pub fn radiance(ui: &mut Ui, labels: [&str; 2], tip: &str, value: &mut Vec3) -> bool {
    // Black has no colour, so the last one is remembered for when the level rises again.
    let memory = ui.scope_id().with(labels[1]);
    let mut level = luminance(*value);
    let remembered = ui.data(|data| data.get_temp(memory)).unwrap_or(Vec3::ONE);
    let mut tint = if level > 0.0 { *value / value.max_element() } else { remembered };
    let mut is_changed = number(ui, labels[0], tip, magnitude(&mut level, 0.01, 1e6, " cd/m²"));
    if color(ui, labels[1], "The colour of that light.", &mut tint) {
        (tint, is_changed) = (if tint == Vec3::ZERO { Vec3::ONE } else { tint / tint.max_element() }, true);
    }
    ui.data_mut(|data| data.insert_temp(memory, tint));
    if is_changed {
        *value = tint * (level / luminance(tint));
    }
    is_changed
}

/// A point or an offset, in a scene of this diagonal.
pub fn vector(ui: &mut Ui, label: &str, tip: &str, value: &mut DVec3, scene_size: f64) {
    let decimals = (3.5 - scene_size.log10()).clamp(0.0, 9.0) as usize;
    axes(ui, label, tip, value, |field| field.speed(scene_size * 1e-3).fixed_decimals(decimals));
}

/// Degrees about X, Y and Z.
pub fn angles(ui: &mut Ui, label: &str, tip: &str, value: &mut DVec3) {
    axes(ui, label, tip, value, |field| field.speed(0.5).fixed_decimals(1).suffix("°"));
}

fn axes(ui: &mut Ui, label: &str, tip: &str, value: &mut DVec3, style: impl Fn(Number<f64>) -> Number<f64>) {
    let named = [(&mut value.x, "X"), (&mut value.y, "Y"), (&mut value.z, "Z")];
    fields(ui, label, tip, named.map(|(value, axis)| (style(field(value, -GREATEST..=GREATEST)), axis)));
}

/// A positive number on a logarithmic slider. Any other within `limits` can be typed.
pub fn size(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut f64,
    usual: RangeInclusive<f64>,
    limits: RangeInclusive<f64>,
) -> bool {
    number(ui, label, tip, slider(value, usual).limits(limits).logarithmic(true).shown_by(brief))
}

/// Tells whether it was clicked.
pub fn button(ui: &mut Ui, label: &str, tip: &str, is_enabled: bool) -> bool {
    ui.add_enabled(is_enabled, egui::Button::new(label))
        .on_hover_text(tip)
        .on_disabled_hover_text(tip)
        .clicked()
}
