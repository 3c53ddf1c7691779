//! The controls of the settings, made from their descriptions.

use clap::builder::PossibleValue;
use egui::{Button, SliderClamping, Ui};

use crate::{
    document::{
        Document,
        settings::{COVERAGES, Notation, SETTINGS, Section, Setting, Value, text},
    },
    gi::Coverage,
    render::Exposure,
    viewer::{editing::Editor, picture::Live, widgets::form},
};

/// The luminance that becomes white at EV 0, in cd/m², for a sensor of ISO 100 (ISO 12232).
const WHITE_AT_EV_0: f32 = 1.2;

/// More choices than this are laid out as buttons, so that all can be seen.
const LONGEST_MENU: usize = 6;

/// A section's heading, and each of its settings that has an effect.
pub fn show(ui: &mut Ui, section: Section, editor: &mut Editor, live: &Live) {
    form::heading(ui, section.title());
    for setting in SETTINGS.iter().filter(|setting| setting.section == section) {
        let (document, scene_size) = (editor.document(), editor.size());
        if (setting.applies)(document) {
            let (before, control) = (setting.get(document), Control { setting, document, scene_size });
            let after = ui.push_id(setting.option, |ui| control.show(ui, before, live)).inner;
            if after != before && setting.check(after).is_ok() {
                setting.set(editor.document_mut(), after);
            }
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
            Value::Interval([low, high]) => {
                self.slider(ui, &format!("{label} from"), tip, low);
                self.slider(ui, &format!("{label} to"), tip, high);
            }
            Value::Coverage(coverage) => {
                let given = matches!(coverage, Coverage::Box(_)).then_some((*coverage, "A given box"));
                let named: Vec<_> =
                    COVERAGES.iter().map(|&(known, _, name)| (known, name)).chain(given).collect();
                form::choice(ui, label, tip, coverage, &named);
            }
            Value::Exposure(exposure) => self.exposure(ui, tip, exposure, live),
        }
        value
    }

    fn number<T: egui::emath::Numeric>(&self, ui: &mut Ui, label: &str, tip: &str, value: &mut Option<T>) {
        if let Some(optional) = &self.setting.optional {
            let tip = format!("{} Off: {}.", self.setting.help, optional.otherwise);
            form::switch_option(
                ui,
                optional.switch,
                &tip,
                value,
                T::from_f64((optional.initial)(self.scene_size)),
            );
        }
        if let Some(value) = value {
            self.slider(ui, label, tip, value);
        }
    }

    fn slider<T: egui::emath::Numeric>(&self, ui: &mut Ui, label: &str, tip: &str, value: &mut T) {
        let Setting { range, slider, notation, is_logarithmic, .. } = self.setting;
        let (from, to) =
            slider.map_or(range.clone(), |span| span(self.document, self.scene_size)).into_inner();
        let slider = egui::Slider::new(value, T::from_f64(from)..=T::from_f64(to));
        let slider =
            slider.clamping(SliderClamping::Never).logarithmic(*is_logarithmic).suffix(notation.suffix());
        let slider = match notation {
            Notation::Bytes => slider
                .custom_formatter(|bytes, _| indicatif::HumanBytes(bytes as u64).to_string())
                .custom_parser(|typed| Some(text::bytes(typed.trim()).ok()? as f64)),
            _ if T::INTEGRAL => slider,
            _ if *is_logarithmic => slider.custom_formatter(|number, _| form::brief(number)),
            _ => slider.max_decimals(2),
        };
        if form::number(ui, label, tip, slider) {
            *value = T::from_f64(value.to_f64().clamp(*range.start(), *range.end()));
        }
    }

    /// As a photographer sets it.
    fn exposure(&self, ui: &mut Ui, tip: &str, exposure: &mut Exposure, live: &Live) {
        let mut is_automatic = *exposure == Exposure::Auto;
        if form::switch(ui, "Automatic", tip, &mut is_automatic) {
            let present = || Exposure::Fixed(live.exposure() / self.document.picture.compensation.exp2());
            *exposure = if is_automatic { Exposure::Auto } else { present() };
        }
        if let Exposure::Fixed(factor) = exposure {
            let mut value = -(*factor * WHITE_AT_EV_0).log2();
            let tip = "As on a camera at ISO 100: 15 for a sunny day, and 6 for a living room.";
            if form::number(ui, "EV", tip, form::slider(&mut value, -8.0..=20.0).max_decimals(1)) {
                *factor = (-value).exp2() / WHITE_AT_EV_0;
            }
        }
    }
}

fn choice(ui: &mut Ui, label: &str, tip: &str, place: &mut usize, choices: &[PossibleValue]) {
    const COLUMNS: usize = 4;
    let named: Vec<_> = choices.iter().map(form::title).enumerate().collect();
    if choices.len() <= LONGEST_MENU {
        form::choice(ui, label, tip, place, &named);
        return;
    }
    let width = (ui.available_width() + 3.0) / COLUMNS as f32 - 3.0;
    for row in named.chunks(COLUMNS) {
        ui.horizontal(|ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 2.0);
            for (index, name) in row {
                let button = ui.add_sized([width.floor(), 20.0], Button::new(name).selected(place == index));
                if button.on_hover_text(form::explain(&choices[*index])).clicked() {
                    *place = *index;
                }
            }
        });
    }
    form::hint(ui, form::explain(&choices[*place]));
}
