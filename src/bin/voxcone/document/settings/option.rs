//! Settings as options of the command line: how they are typed, and how `--help` describes them.

use glam::DVec3;
use voxcone::{
    daylight::Site,
    gi::Coverage,
    render::{Exposure, WhiteBalance},
    scene::Bounds,
};

use super::{
    description::{Notation, Section, Setting},
    text::{NO_CHOICE, SWITCH_WORDS, bytes, listed, number},
    value::{COVERAGES, Value},
};
use crate::document::Document;

impl Section {
    /// In `--help`.
    pub fn group(self) -> &'static str {
        match self {
            Self::Tracing | Self::DiffuseCones | Self::OtherCones => "Cones",
            Self::Octree => "Octree",
            Self::Layer | Self::Overlays | Self::Exposure | Self::Lens | Self::Refinement | Self::Output => {
                "Picture"
            }
            Self::Sky | Self::Staging | Self::Daylight => "Light",
            Self::WorkPlane | Self::Measuring => "Work plane",
            Self::Motion | Self::Film => "Film",
            Self::Bake => "Bake",
        }
    }

    /// Whether its settings change what is shown, and not only how.
    pub fn sets_the_stage(self) -> bool {
        matches!(self, Self::Sky | Self::Staging | Self::Daylight | Self::Motion)
    }
}

impl Setting {
    pub fn default_value(&self) -> Value {
        self.get(&Document::default())
    }

    /// The words that it takes, if it takes nothing else.
    pub fn words(&self) -> Vec<clap::builder::PossibleValue> {
        match self.default_value() {
            Value::Switch(_) => SWITCH_WORDS.map(Into::into).into(),
            Value::Several(_) => Vec::new(),
            _ => self.choices(),
        }
    }

    /// What stands for its value, as in `--aperture DEG`.
    pub fn placeholder(&self) -> &'static str {
        match (self.default_value(), self.notation) {
            (Value::Switch(_), _) => "on|off",
            (Value::Choice(_), _) => "NAME",
            (Value::Coverage(_), _) => "auto|scene|X0,Y0,Z0,X1,Y1,Z1",
            (Value::Exposure(_), _) => "auto|FACTOR|EVn",
            (Value::WhiteBalance(_), _) => "off|auto|KELVIN",
            (Value::Several(_), _) => "NAME,...",
            (Value::Color(_), _) => "R,G,B",
            (Value::Rectangle(_), _) => "X0,Z0,X1,Z1",
            (Value::Site(_), _) => "LAT,LON,TIME",
            (Value::Interval(_), Notation::Hours) => "FROM,TO",
            (Value::Interval(_), _) => "LOW,HIGH",
            (_, Notation::Bytes) => "SIZE",
            (_, Notation::Degrees) => "DEG",
            (_, Notation::Factor) => "FACTOR",
            (_, Notation::Length) => "LENGTH",
            (_, Notation::Lux) => "LUX",
            (_, Notation::Seconds) => "S",
            (_, Notation::Share) => "SHARE",
            (_, Notation::Stops) => "STOPS",
            _ => "N",
        }
    }

    /// Its default, in words.
    pub fn default_text(&self) -> String {
        match (self.spell(self.default_value()), &self.optional) {
            (None, Some(optional)) => optional.otherwise.into(),
            _ if self.is_preset => "the preset's".into(),
            (spelled, _) => spelled.unwrap_or_default(),
        }
    }

    /// Reads and checks a value.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let word = || self.words().iter().position(|word| word.matches(text, false)).ok_or("no such choice");
        let value = match self.default_value() {
            Value::Switch(_) => Value::Switch(word()? == 0),
            Value::Choice(_) => Value::Choice(word()?),
            Value::Whole(_) => Value::Whole(Some(self.whole(text)?)),
            Value::Real(_) => Value::Real(Some(number(text)? as f32)),
            Value::Interval(_) => Value::Interval(Some(numbers(text)?.map(|end| end as f32))),
            Value::Color(_) => Value::Color(Some(DVec3::from(numbers(text)?).as_vec3())),
            Value::Rectangle(_) => Value::Rectangle(Some(numbers(text)?.map(|side| side as f32))),
            Value::Site(_) => Value::Site(Some(site(text)?)),
            Value::Several(_) => Value::Several(self.several(text)?),
            Value::Coverage(_) => Value::Coverage(coverage(text)?),
            Value::WhiteBalance(_) => Value::WhiteBalance(white_balance(text)?),
            Value::Exposure(_) if text == "auto" => Value::Exposure(Exposure::Auto),
            Value::Exposure(_) if text.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("ev")) => {
                Value::Exposure(Exposure::of_ev(number(&text[2..])? as f32))
            }
            Value::Exposure(_) => {
                let factor = number(text)
                    .map_err(|cause| format!("expected auto, a factor, or such as EV12: {cause}"))?;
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

    fn several(&self, text: &str) -> Result<u32, String> {
        let choices = self.choices();
        text.split(',').filter(|_| text != NO_CHOICE).try_fold(0, |bits, word| {
            let place = choices.iter().position(|choice| choice.matches(word.trim(), false));
            let known = || listed(choices.iter().map(|choice| choice.get_name()));
            Ok(bits | 1 << place.ok_or_else(|| format!("'{word}' is not one of {}", known()))?)
        })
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

fn white_balance(text: &str) -> Result<WhiteBalance, String> {
    match text {
        "off" => Ok(WhiteBalance::Off),
        "auto" => Ok(WhiteBalance::Auto),
        _ => number(text.strip_suffix(['K', 'k']).unwrap_or(text))
            .map(|kelvin| WhiteBalance::Kelvin(kelvin as f32))
            .map_err(|cause| format!("expected off, auto, or kelvin such as 3200: {cause}")),
    }
}

fn site(text: &str) -> Result<Site, String> {
    let [latitude, longitude, time] = text.splitn(3, ',').collect::<Vec<_>>()[..] else {
        return Err(
            "expected degrees north, degrees east and a time, as in 52.5,13.4,2026-06-21T14:30+02:00".into(),
        );
    };
    Ok(Site { latitude: number(latitude)?, longitude: number(longitude)?, time: time.parse()? })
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
