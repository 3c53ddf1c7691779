//! Settings in words and numbers.

use voxcone::{
    daylight::Site,
    gi::Coverage,
    render::{Exposure, WhiteBalance},
    scene::Bounds,
};

use super::{
    description::{Notation, Setting},
    value::{COVERAGES, MAX_MAGNITUDE, Value},
};

pub(super) const SWITCH_WORDS: [&str; 2] = ["on", "off"];
pub(super) const NO_CHOICE: &str = "none";

impl Setting {
    /// Its help, and its range where that is narrow enough to matter.
    pub fn explanation(&self) -> String {
        let is_narrow = *self.range.end() < u32::MAX.into();
        if is_narrow { format!("{} Range: {}.", self.help, self.limits()) } else { self.help.into() }
    }

    /// What its option takes for `value`, unless that is switched off.
    pub fn spell(&self, value: Value) -> Option<String> {
        Some(match value {
            Value::Switch(is_on) => SWITCH_WORDS[usize::from(!is_on)].into(),
            Value::Choice(place) => self.choices().get(place)?.get_name().into(),
            Value::Whole(bytes) if self.notation == Notation::Bytes => format!("{}B", bytes?),
            Value::Whole(whole) => whole?.to_string(),
            Value::Real(real) => real?.to_string(),
            Value::Interval(ends) => listed(ends?),
            Value::Color(color) => listed(color?.to_array()),
            Value::Rectangle(corners) => listed(corners?),
            Value::Site(site) => {
                site.map(|Site { latitude, longitude, time }| format!("{latitude},{longitude},{time}"))?
            }
            Value::Several(0) => NO_CHOICE.into(),
            Value::Several(bits) => listed(
                self.choices()
                    .iter()
                    .zip(0..)
                    .filter(|(_, bit)| bits >> bit & 1 == 1)
                    .map(|(word, _)| word.get_name()),
            ),
            Value::Coverage(Coverage::Box(Bounds { min, max })) => {
                listed([min.x, min.y, min.z, max.x, max.y, max.z])
            }
            Value::Coverage(coverage) => COVERAGES.iter().find(|(known, ..)| *known == coverage)?.1.into(),
            Value::Exposure(Exposure::Auto) => "auto".into(),
            Value::Exposure(Exposure::Fixed(factor)) => factor.to_string(),
            Value::WhiteBalance(WhiteBalance::Off) => "off".into(),
            Value::WhiteBalance(WhiteBalance::Auto) => "auto".into(),
            Value::WhiteBalance(WhiteBalance::Kelvin(kelvin)) => kelvin.to_string(),
        })
    }
}

pub(super) fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

/// A finite number.
pub fn number(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.abs() <= MAX_MAGNITUDE => Ok(value),
        Ok(value) if value.is_finite() => Err(format!("'{text}' is beyond the limit of {MAX_MAGNITUDE:e}")),
        _ => Err(format!("'{text}' is not a finite number")),
    }
}

/// MiB, or a number with a unit.
pub fn bytes(text: &str) -> Result<u64, String> {
    let amount = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[amount.len()..].to_ascii_lowercase().as_str() {
        "b" => 1,
        "kb" => 1000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "k" | "kib" => 1 << 10,
        "" | "m" | "mib" => 1 << 20,
        "g" | "gib" => 1 << 30,
        _ => return Err("expected a number of MiB, or one with a unit such as KiB, MB or GiB".into()),
    };
    Ok((number(amount)? * f64::from(unit)).min(MAX_MAGNITUDE) as u64)
}
