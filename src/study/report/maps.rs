//! The results that can be shown in false colour.

use super::results::{Report, Results};
use crate::{
    render::{RenderSettings, heat_color, legend},
    study::annual::{AUTONOMY_LUX, EXPOSURE_HOURS, SensorYear},
};

/// The daylight factor, in per cent, of a room that is usually called daylit.
const DAYLIT: f64 = 2.0;

/// How values become false colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Between these two ends.
    Logarithmic([f32; 2]),
    /// From 0 to this.
    Linear(f32),
}

impl Scale {
    /// The sRGB colour at a `place` from 0 to 1 along any scale, which is also that of the false-colour layers.
    pub fn color_along(place: f32) -> [u8; 3] {
        heat_color(place)
    }

    /// A value in at most five letters.
    pub fn label(value: f32) -> String {
        legend::brief(value)
    }

    /// Between round numbers around the values.
    fn around(values: &[f64]) -> Self {
        let (least, most) = values
            .iter()
            .fold((f64::INFINITY, 1e-9), |(least, most), &value| (value.min(least), value.max(most)));
        let round = || (-12..20).flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(decade)));
        let high = round().find(|&end| end >= most).unwrap_or(most);
        let low = round().take_while(|&end| end <= least && end < high).last().unwrap_or(0.0);
        Self::Logarithmic([low.max(high * 1e-4) as f32, high as f32])
    }

    /// One that holds both.
    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Logarithmic([a, b]), Self::Logarithmic([c, d])) => Self::Logarithmic([a.min(c), b.max(d)]),
            _ => self,
        }
    }

    /// From 0 to 1.
    pub fn heat(self, value: f64) -> f32 {
        match self {
            Self::Logarithmic(range) => legend::heat(value as f32, range),
            Self::Linear(most) => (value as f32 / most).clamp(0.0, 1.0),
        }
    }

    /// In sRGB.
    pub fn color(self, value: f64) -> [u8; 3] {
        heat_color(self.heat(value))
    }

    /// The round values that a legend marks, each as its heat and the value.
    pub fn marks(self) -> impl Iterator<Item = (f32, f32)> {
        let marks = match self {
            Self::Logarithmic(range) => legend::marks(range),
            Self::Linear(most) => [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| share * most).into(),
        };
        marks.into_iter().map(move |mark| (self.heat(mark.into()), mark))
    }
}

/// One result of every sensor.
#[derive(Clone, Debug)]
pub struct Map {
    /// What it shows.
    pub title: &'static str,
    /// Of its values.
    pub unit: &'static str,
    /// One for each sensor.
    pub values: Vec<f64>,
    /// One that suits them.
    pub scale: Scale,
    /// The value at which a standard draws the line.
    pub threshold: Option<f64>,
}

impl Map {
    /// Lux take the `chosen` ends for their scale, unless those are the default.
    pub fn scale_with(&self, chosen: [f32; 2]) -> Scale {
        let is_chosen = self.unit == "lx" && chosen != RenderSettings::default().illuminance_range;
        if is_chosen { Scale::Logarithmic(chosen) } else { self.scale }
    }
}

impl Report {
    pub(super) fn lux_map(&self) -> Map {
        let values = self.lux();
        let (title, threshold) = match self.results {
            Results::Moment(..) => ("Illuminance", Some(AUTONOMY_LUX.into())),
            Results::Year(_) => ("Mean illuminance", None),
        };
        Map { title, unit: "lx", scale: Scale::around(&values), values, threshold }
    }

    /// The most telling one is first.
    pub fn maps(&self) -> Vec<Map> {
        let mut maps = Vec::new();
        if let Results::Year(annual) = &self.results {
            let mut add = |title, unit, most, threshold, value: fn(&SensorYear) -> f64| {
                maps.push(Map {
                    title,
                    unit,
                    values: annual.sensors.iter().map(value).collect(),
                    scale: Scale::Linear(most),
                    threshold,
                });
            };
            add("Daylight autonomy", "%", 100.0, Some(50.0), |year| year.autonomy);
            add("Sunlight exposure", "h", 4.0 * EXPOSURE_HOURS as f32, Some(EXPOSURE_HOURS), |year| {
                year.exposed_hours
            });
            add("Useful daylight", "%", 100.0, None, |year| year.useful);
            add("Hours of sun", "h", 2000.0, None, |year| year.sun_hours);
        }
        maps.push(self.lux_map());
        maps.extend(self.daylight_factors().map(|values| Map {
            title: "Daylight factor",
            unit: "%",
            scale: Scale::around(&values),
            values,
            threshold: Some(DAYLIT),
        }));
        maps
    }
}
