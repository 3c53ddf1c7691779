//! What is known about a setting.

use std::ops::RangeInclusive;

use clap::builder::PossibleValue;
use voxcone::{
    gi::Coverage,
    render::{Exposure, WhiteBalance},
};

use super::value::{Field, Value};
use crate::document::Document;

#[derive(Debug)]
pub struct Setting {
    pub place: Place,
    /// On the command line, after `--`.
    pub option: &'static str,
    /// In the window.
    pub label: &'static str,
    pub section: Section,
    /// For `--help`, the tooltip and the manual, which add the range and the default themselves.
    pub help: &'static str,
    pub notation: Notation,
    /// What a number may be, wherever it is given.
    pub range: RangeInclusive<f64>,
    /// Whether a settings file may hold any number here that fits the field, as those of version 1 do.
    pub is_unlimited_in_files: bool,
    /// The useful part of the range, in a scene of this diagonal. Other numbers can be typed.
    pub slider: Option<fn(&Document, f64) -> RangeInclusive<f64>>,
    pub is_logarithmic: bool,
    /// For a number that can be switched off.
    pub optional: Option<Optional>,
    /// Whether the quality preset chooses it.
    pub is_preset: bool,
    /// Whether it has any effect, as the other settings are.
    pub applies: fn(&Document) -> bool,
}

/// Where a setting is kept.
#[derive(Debug)]
pub struct Place {
    /// In a settings file, as in `cones.aperture`.
    pub key: &'static str,
    pub(super) read: fn(&Document) -> &dyn Field,
    pub(super) write: fn(&mut Document) -> &mut dyn Field,
}

#[derive(Debug)]
pub struct Optional {
    /// The label of its switch.
    pub switch: &'static str,
    /// What holds while it is off.
    pub otherwise: &'static str,
    /// What it is switched on with, in a scene of this diagonal.
    pub initial: fn(f64) -> f64,
}

/// The heading that a setting stands under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Tracing,
    DiffuseCones,
    OtherCones,
    Octree,
    Layer,
    Overlays,
    Exposure,
    Lens,
    Refinement,
    Output,
    Sky,
    Staging,
    Daylight,
    WorkPlane,
    Measuring,
    Motion,
    Film,
    Bake,
}

impl Section {
    /// In the window.
    pub fn title(self) -> &'static str {
        match self {
            Self::Tracing => "Tracing",
            Self::DiffuseCones => "Diffuse cones",
            Self::OtherCones => "Other cones",
            Self::Octree => "Octree",
            Self::Layer => "Layer",
            Self::Overlays => "Overlays",
            Self::Exposure => "Exposure",
            Self::Lens => "Lens and colour",
            Self::Refinement => "Refinement",
            Self::Output => "Saved pictures",
            Self::Sky => "Sky",
            Self::Staging => "Staging",
            Self::Daylight => "Sun and sky",
            Self::WorkPlane => "Work plane",
            Self::Measuring => "Measuring",
            Self::Motion => "Motion",
            Self::Film => "Video",
            Self::Bake => "Lightmaps and probes",
        }
    }
}

/// A value's unit, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// A count, or whatever the kind of value implies.
    Plain,
    /// An option that takes no value.
    Flag,
    Degrees,
    Factor,
    Share,
    Stops,
    /// In the scene's units.
    Length,
    Kelvin,
    Luminance,
    Lux,
    Seconds,
    /// Of the day, in either order.
    Hours,
    Bytes,
    /// Voxels along an edge: a power of two.
    Resolution,
    /// Any whole number, folded into the range.
    Seed,
}

impl Notation {
    /// What follows the number in the window.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Degrees => "°",
            Self::Factor => "×",
            Self::Stops => " stops",
            Self::Kelvin => " K",
            Self::Luminance => " cd/m²",
            Self::Lux => " lx",
            Self::Seconds => " s",
            Self::Hours => " h",
            Self::Resolution => "³",
            _ => "",
        }
    }
}

impl Setting {
    pub fn get(&self, document: &Document) -> Value {
        (self.place.read)(document).get()
    }

    /// Empty unless its value is a [`Value::Choice`] or [`Value::Several`].
    pub fn choices(&self) -> Vec<PossibleValue> {
        (self.place.read)(&Document::default()).choices()
    }

    /// The range in words.
    pub fn limits(&self) -> String {
        let [least, most] = [self.range.start(), self.range.end()].map(|&end| match end.abs() {
            0.0 | 1e-4..1e10 => format!("{end}"),
            _ => format!("{end:e}"),
        });
        let kind = if self.notation == Notation::Resolution { "a power of two " } else { "" };
        format!("{kind}from {least} to {most}")
    }

    /// The error says what the value must be.
    pub fn check(&self, value: Value) -> Result<(), String> {
        let require = |is_true: bool, what: &str| if is_true { Ok(()) } else { Err(format!("must {what}")) };
        let within = |number: f64| require(self.range.contains(&number), &format!("be {}", self.limits()));
        match value {
            Value::Whole(Some(whole))
                if self.notation == Notation::Resolution && !whole.is_power_of_two() =>
            {
                Err(format!("must be {}", self.limits()))
            }
            Value::Whole(Some(whole)) => within(whole as f64),
            Value::Real(Some(real))
            | Value::Exposure(Exposure::Fixed(real))
            | Value::WhiteBalance(WhiteBalance::Kelvin(real)) => within(real.into()),
            Value::Interval(Some([low, high])) => within(low.into())
                .and(within(high.into()))
                .and(require(low < high || self.notation == Notation::Hours, "rise")),
            Value::Color(Some(color)) => {
                color.to_array().into_iter().try_for_each(|channel| within(channel.into()))
            }
            Value::Rectangle(Some([x0, z0, x1, z1])) => {
                require(x0 != x1 && z0 != z1, "have a width and a depth")
            }
            Value::Site(Some(site)) => {
                require(site.is_on_earth(), "have a latitude from -90 to 90 and a longitude from -180 to 180")
            }
            Value::Coverage(Coverage::Box(bounds)) => require(
                !bounds.is_empty() && bounds.min != bounds.max,
                "have its first corner below its second",
            ),
            _ => Ok(()),
        }
    }
}
