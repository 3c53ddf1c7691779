//! The controls of the settings, made from their descriptions.

use clap::builder::PossibleValue;
use egui::{Button, Ui};
use voxcone::{
    gi::Coverage,
    render::{Exposure, WhiteBalance},
};

use super::{site, when};
use crate::{
    document::{
        Document,
        settings::{COVERAGES, Notation, SETTINGS, Section, Setting, Value, text},
    },
    viewer::{
        editing::Editor,
        picture::Live,
        widgets::{form, numeral, typing},
    },
};

/// More choices than this are laid out as buttons, so that all can be seen.
const LONGEST_MENU: usize = 6;
/// A camera's setting for daylight.
const NOON_KELVIN: f32 = 5500.0;

/// A section's heading, and each of its settings that has an effect.
pub fn show(ui: &mut Ui, section: Section, editor: &mut Editor, live: &Live) {
    form::heading(ui, section.title());
    SETTINGS
        .iter()
        .filter(|setting| setting.section == section)
        .for_each(|setting| control(ui, setting, editor, live));
}

/// The setting of this option, away from its section.
pub fn one(ui: &mut Ui, option: &str, editor: &mut Editor, live: &Live) {
    SETTINGS
        .iter()
        .filter(|setting| setting.option == option)
        .for_each(|setting| control(ui, setting, editor, live));
}

fn control(ui: &mut Ui, setting: &Setting, editor: &mut Editor, live: &Live) {
    let (document, scene_size) = (editor.document(), editor.size());
    if !(setting.applies)(document) {
        return;
    }
    let (before, control) = (setting.get(document), Control { setting, document, scene_size });
    let after = ui.push_id(setting.option, |ui| control.show(ui, before, live)).inner;
    if after == before {
        return;
    }
    let after = editor.last_value(setting).filter(|_| before.is_off()).unwrap_or(after);
    if let Err(cause) = setting.check(after) {
        // A slider that is dragged too far merely stops.
        if ui.ctx().dragged_id().is_none() {
            typing::refuse(ui.ctx(), format!("{}: its values {cause}.", setting.label));
        }
    } else {
        let had_other_light = document.replaces_suns().is_some();
        setting.set(editor.document_mut(), after);
        if had_other_light {
            editor.opened.light_if_dark();
        }
    }
}

struct Control<'a> {
    setting: &'a Setting,
    document: &'a Document,
    scene_size: f64,
}

impl Control<'_> {
    /// Gives `value` as the user has left it.
    fn show(&self, ui: &mut Ui, mut value: Value, live: &Live) -> Value {
        let &Setting { label, notation, .. } = self.setting;
        let tip = &self.setting.explanation();
        match &mut value {
            Value::Switch(is_on) => _ = form::switch(ui, label, tip, is_on),
            Value::Choice(place) => choice(ui, label, tip, place, &self.setting.choices()),
            Value::Whole(Some(resolution)) if notation == Notation::Resolution => {
                let powers = (0..u32::BITS).map(|power| 1_u64 << power);
                let allowed = powers.filter(|&power| self.setting.range.contains(&(power as f64)));
                let named: Vec<_> =
                    allowed.map(|power| (power, format!("{power}{}", notation.suffix()))).collect();
                form::choice(ui, label, tip, resolution, &named);
            }
            Value::Whole(whole) => self.number(ui, label, tip, whole),
            Value::Real(real) => self.number(ui, label, tip, real),
            Value::Interval(ends) => {
                if let Some([low, high]) =
                    self.switched(ui, ends, |first| [first, 24.0 - first].map(|end| end as f32))
                {
                    self.slider(ui, &format!("{label} from"), tip, low);
                    self.slider(ui, &format!("{label} to"), tip, high);
                }
            }
            Value::Several(bits) => {
                ui.label(label).on_hover_text(tip);
                let choices = self.setting.choices();
                *bits ^= buttons(ui, &choices, |place| *bits >> place & 1 == 1).map_or(0, |place| 1 << place);
            }
            Value::Color(color) => {
                if let Some(color) = self.switched(ui, color, |grey| glam::Vec3::splat(grey as f32)) {
                    form::color(ui, label, tip, color);
                }
            }
            Value::Rectangle(corners) => {
                if let Some(corners) =
                    self.switched(ui, corners, |half| [-half, -half, half, half].map(|side| side as f32))
                {
                    for ([x, z], number) in corners.as_chunks_mut().0.iter_mut().zip(1..) {
                        let field = |value| {
                            form::field(value, -form::GREATEST as f32..=form::GREATEST as f32)
                                .speed(self.scene_size * 1e-3)
                                .max_decimals(3)
                        };
                        form::fields(
                            ui,
                            &format!("{label} {number}"),
                            tip,
                            [(field(x).prefix("X "), "X"), (field(z).prefix("Z "), "Z")],
                        );
                    }
                }
            }
            Value::Site(place) => {
                if let Some(place) = self.switched(ui, place, |_| Default::default()) {
                    if self.document.daylight.year.is_none() {
                        site::place(ui, place);
                    }
                    site::time(ui, place);
                }
            }
            Value::Coverage(coverage) => {
                let given = matches!(coverage, Coverage::Box(_)).then_some((*coverage, "A given box"));
                let named: Vec<_> =
                    COVERAGES.iter().map(|&(known, _, name)| (known, name)).chain(given).collect();
                form::choice(ui, label, tip, coverage, &named);
            }
            Value::Exposure(exposure) => self.exposure(ui, tip, exposure, live),
            Value::WhiteBalance(balance) => {
                let by_hand = if let WhiteBalance::Kelvin(_) = balance {
                    *balance
                } else {
                    WhiteBalance::Kelvin(NOON_KELVIN)
                };
                let named = [
                    (WhiteBalance::Off, "Off"),
                    (WhiteBalance::Auto, "Automatic"),
                    (by_hand, "By temperature"),
                ];
                form::choice(ui, label, tip, balance, &named);
                if let WhiteBalance::Kelvin(kelvin) = balance {
                    self.slider(ui, "Temperature", tip, kelvin);
                }
            }
        }
        value
    }

    /// Its switch, if it has one, and its value while that is on. `start` makes one from the initial number.
    fn switched<'v, T>(
        &self,
        ui: &mut Ui,
        value: &'v mut Option<T>,
        start: impl Fn(f64) -> T,
    ) -> Option<&'v mut T> {
        if let Some(optional) = &self.setting.optional {
            let tip = format!("{} Off: {}.", self.setting.help, optional.otherwise);
            let mut is_on = value.is_some();
            if form::switch(ui, optional.switch, &tip, &mut is_on) {
                *value = is_on.then(|| start((optional.initial)(self.scene_size)));
            }
        }
        value.as_mut()
    }

    fn number<T: egui::emath::Numeric>(&self, ui: &mut Ui, label: &str, tip: &str, value: &mut Option<T>) {
        if let Some(value) = self.switched(ui, value, T::from_f64) {
            self.slider(ui, label, tip, value);
        }
    }

    fn slider<T: egui::emath::Numeric>(&self, ui: &mut Ui, label: &str, tip: &str, value: &mut T) {
        let Setting { range, slider, notation, is_logarithmic, .. } = self.setting;
        let (from, to) =
            slider.map_or(range.clone(), |span| span(self.document, self.scene_size)).into_inner();
        let slider = form::slider(value, T::from_f64(from)..=T::from_f64(to));
        let slider = slider.limits(range.clone()).logarithmic(*is_logarithmic).suffix(notation.suffix());
        let slider = match notation {
            Notation::Bytes => {
                slider.shown_by(|bytes| indicatif::HumanBytes(bytes as u64).to_string()).read_by(bytes)
            }
            Notation::Hours => slider.shown_by(when::clock).read_by(when::time_of_day),
            Notation::Kelvin => slider.max_decimals(0),
            _ if T::INTEGRAL => slider,
            _ if *is_logarithmic => slider.shown_by(form::brief),
            _ => slider.max_decimals(2),
        };
        form::number(ui, label, tip, slider);
    }

    /// As a photographer sets it.
    fn exposure(&self, ui: &mut Ui, tip: &str, exposure: &mut Exposure, live: &Live) {
        let mut is_automatic = *exposure == Exposure::Auto;
        if form::switch(ui, "Automatic", tip, &mut is_automatic) {
            let present = || Exposure::Fixed(live.exposure() / self.document.picture.compensation.exp2());
            *exposure = if is_automatic { Exposure::Auto } else { present() };
        }
        if let Exposure::Fixed(factor) = *exposure {
            let mut value = -(factor * Exposure::WHITE_AT_EV_0).log2();
            let tip = "As on a camera at ISO 100: 15 for a sunny day, and 6 for a living room. `ev` in a settings file.";
            if form::number(
                ui,
                "EV",
                tip,
                form::slider(&mut value, -8.0..=20.0).limits(-50.0..=50.0).max_decimals(1),
            ) {
                *exposure = Exposure::of_ev(value);
            }
            let (mut factor, tip) = (
                factor.into(),
                "The same, as 1 over the cd/m² that become white. `fixed` in a settings file.",
            );
            if form::size(ui, "Factor", tip, &mut factor, 1e-6..=1e2, self.setting.range.clone()) {
                *exposure = Exposure::Fixed(factor as f32);
            }
        }
    }
}

fn bytes(typed: &str) -> Result<f64, String> {
    let (amount, unit) = typed.trim().split_at(typed.trim().trim_end_matches(char::is_alphabetic).len());
    let amount = numeral::read(amount, "", &(0.0..=form::GREATEST))?;
    Ok(text::bytes(&format!("{amount}{unit}"))? as f64)
}

fn choice(ui: &mut Ui, label: &str, tip: &str, place: &mut usize, choices: &[PossibleValue]) {
    if choices.len() <= LONGEST_MENU {
        form::choice(ui, label, tip, place, &choices.iter().map(form::title).enumerate().collect::<Vec<_>>());
    } else {
        *place = buttons(ui, choices, |other| other == *place).unwrap_or(*place);
        form::hint(ui, form::explain(&choices[*place]));
    }
}

/// Gives the place of the one that was clicked.
fn buttons(ui: &mut Ui, choices: &[PossibleValue], is_chosen: impl Fn(usize) -> bool) -> Option<usize> {
    const COLUMNS: usize = 4;
    let (width, mut clicked) = ((ui.available_width() + 3.0) / COLUMNS as f32 - 3.0, None);
    for (row, first) in choices.chunks(COLUMNS).zip((0..).step_by(COLUMNS)) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 2.0);
            for (choice, place) in row.iter().zip(first..) {
                let button = ui.add_sized(
                    [width.floor(), 20.0],
                    Button::new(form::title(choice)).selected(is_chosen(place)),
                );
                clicked = clicked.or(button.on_hover_text(form::explain(choice)).clicked().then_some(place));
            }
        });
    }
    clicked
}
