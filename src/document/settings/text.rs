//! Settings as they are typed, and as `--help` and the manual describe them.

use glam::DVec3;

use super::{
    description::{Notation, Setting},
    value::{COVERAGES, MAX_MAGNITUDE, Value},
};
use crate::{gi::Coverage, render::Exposure, scene::Bounds};

const SWITCH_WORDS: [&str; 2] = ["on", "off"];

impl Setting {
    /// The words that it takes, if it takes nothing else.
    pub fn words(&self) -> Vec<clap::builder::PossibleValue> {
        match self.default_value() {
            Value::Switch(_) => SWITCH_WORDS.map(Into::into).into(),
            _ => self.choices(),
        }
    }

    /// What stands for its value, as in `--aperture DEG`.
    pub fn placeholder(&self) -> &'static str {
        match (self.default_value(), self.notation) {
            (Value::Switch(_), _) => "on|off",
            (Value::Choice(_), _) => "NAME",
            (Value::Coverage(_), _) => "auto|scene|X0,Y0,Z0,X1,Y1,Z1",
            (Value::Exposure(_), _) => "auto|FACTOR",
            (Value::Interval(_), _) => "LOW,HIGH",
            (_, Notation::Bytes) => "SIZE",
            (_, Notation::Degrees) => "DEG",
            (_, Notation::Factor) => "FACTOR",
            (_, Notation::Length) => "LENGTH",
            (_, Notation::Share) => "SHARE",
            (_, Notation::Stops) => "STOPS",
            _ => "N",
        }
    }

    /// Its help, and its range where that is narrow enough to matter.
    pub fn explanation(&self) -> String {
        let is_narrow = *self.range.end() < u32::MAX.into();
        if is_narrow { format!("{} Range: {}.", self.help, self.limits()) } else { self.help.into() }
    }

    /// Its default, in words.
    pub fn default_text(&self) -> String {
        match (self.spell(self.default_value()), &self.optional) {
            (None, Some(optional)) => optional.otherwise.into(),
            _ if self.is_preset => "the preset's".into(),
            (spelled, _) => spelled.unwrap_or_default(),
        }
    }

    /// What [`parse`](Self::parse) takes for `value`, unless that is switched off.
    pub fn spell(&self, value: Value) -> Option<String> {
        Some(match value {
            Value::Switch(is_on) => SWITCH_WORDS[usize::from(!is_on)].into(),
            Value::Choice(place) => self.choices().get(place)?.get_name().into(),
            Value::Whole(bytes) if self.notation == Notation::Bytes => format!("{}B", bytes?),
            Value::Whole(whole) => whole?.to_string(),
            Value::Real(real) => real?.to_string(),
            Value::Interval([low, high]) => format!("{low},{high}"),
            Value::Coverage(Coverage::Box(Bounds { min, max })) => {
                [min.x, min.y, min.z, max.x, max.y, max.z].map(|number| number.to_string()).join(",")
            }
            Value::Coverage(coverage) => COVERAGES.iter().find(|(known, ..)| *known == coverage)?.1.into(),
            Value::Exposure(Exposure::Auto) => "auto".into(),
            Value::Exposure(Exposure::Fixed(factor)) => factor.to_string(),
        })
    }

    /// Reads and checks a value.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let word = || self.words().iter().position(|word| word.matches(text, false)).ok_or("no such choice");
        let value = match self.default_value() {
            Value::Switch(_) => Value::Switch(word()? == 0),
            Value::Choice(_) => Value::Choice(word()?),
            Value::Whole(_) => Value::Whole(Some(self.whole(text)?)),
            Value::Real(_) => Value::Real(Some(number(text)? as f32)),
            Value::Interval(_) => Value::Interval(numbers(text)?.map(|end| end as f32)),
            Value::Coverage(_) => Value::Coverage(coverage(text)?),
            Value::Exposure(_) if text == "auto" => Value::Exposure(Exposure::Auto),
            Value::Exposure(_) => {
                let factor = number(text).map_err(|cause| format!("expected auto or a factor: {cause}"))?;
                Value::Exposure(Exposure::Fixed(factor as f32))
            }
        };
        // An octree that is too large is a failure and not wrong usage, whichever limit it is past.
        let is_left_to_the_voxelizer = self.notation == Notation::Resolution
            && matches!(value, Value::Whole(Some(n)) if n.is_power_of_two() && n as f64 > *self.range.end());
        match self.check(value) {
            Err(cause) if !is_left_to_the_voxelizer => Err(format!("it {cause}")),
            _ => Ok(value),
        }
    }

    fn whole(&self, text: &str) -> Result<u64, String> {
        let whole = || text.parse::<i128>().map_err(|_| "expected a whole number");
        match self.notation {
            Notation::Bytes => bytes(text),
            Notation::Seed => Ok(whole()?.rem_euclid(u32::MAX.into()) as u64),
            _ => u32::try_from(whole()?).map(u64::from).map_err(|_| format!("it must be {}", self.limits())),
        }
    }
}

/// A finite number.
pub fn number(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.abs() <= MAX_MAGNITUDE => Ok(value),
        Ok(value) if value.is_finite() => Err(format!("'{text}' is beyond the limit of {MAX_MAGNITUDE:e}")),
        _ => Err(format!("'{text}' is not a finite number")),
    }
}

/// `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let values = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    let found = values.len();
    values.try_into().map_err(|_| format!("expected {N} numbers with commas between them, found {found}"))
}

fn coverage(text: &str) -> Result<Coverage, String> {
    if let Some(&(coverage, ..)) = COVERAGES.iter().find(|&&(_, word, _)| word == text) {
        return Ok(coverage);
    }
    let words: Vec<_> = COVERAGES.iter().map(|&(_, word, _)| word).collect();
    let corners: [f64; 6] =
        numbers(text).map_err(|cause| format!("expected {} or a box: {cause}", words.join(", ")))?;
    Ok(Coverage::Box(Bounds { min: DVec3::from_slice(&corners), max: DVec3::from_slice(&corners[3..]) }))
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
