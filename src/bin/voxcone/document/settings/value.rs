//! The kinds of value that settings have.

use clap::{ValueEnum, builder::PossibleValue};

use glam::Vec3;
use voxcone::{
    daylight::{Site, Weather},
    gi::{ConeMode, Coverage, Quality},
    render::{Exposure, Layer, Metering, TextureFilter, ToneMap, WhiteBalance},
};

use crate::document::{film::Carry, surroundings::SkySun};

/// The greatest magnitude of any number, so that its square still fits single precision.
pub const MAX_MAGNITUDE: f64 = 1e18;

/// The coverages other than a box, each with its word on the command line and its label in the window.
pub const COVERAGES: &[(Coverage, &str, &str)] =
    &[(Coverage::Auto, "auto", "Finest at the camera"), (Coverage::Scene, "scene", "The whole scene")];

/// A setting's value. A number is `None` while its setting is switched off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    /// The place in [`Field::choices`].
    Choice(usize),
    Whole(Option<u64>),
    Real(Option<f32>),
    Interval(Option<[f32; 2]>),
    /// A bit for each of [`Field::choices`].
    Several(u32),
    Color(Option<Vec3>),
    /// The X and Z of two corners.
    Rectangle(Option<[f32; 4]>),
    Site(Option<Site>),
    Coverage(Coverage),
    Exposure(Exposure),
    WhiteBalance(WhiteBalance),
}

impl Value {
    pub fn is_off(self) -> bool {
        use Value::{Color, Interval, Real, Rectangle, Site, Whole};
        matches!(self, Whole(None) | Real(None) | Interval(None) | Color(None) | Rectangle(None) | Site(None))
    }
}

/// A type that settings are kept in.
pub trait Field {
    fn get(&self) -> Value;

    /// `value` is of the kind that [`get`](Self::get) gives.
    fn set(&mut self, value: Value);

    fn choices(&self) -> Vec<PossibleValue> {
        Vec::new()
    }
}

/// Each line has a type, how it becomes a [`Value`], and how it is taken from one.
macro_rules! fields {
    ($($type:ty: |$own:ident| $get:expr, $value:pat => $set:expr;)*) => {$(
        impl Field for $type {
            fn get(&self) -> Value {
                let $own = *self;
                $get
            }

            fn set(&mut self, value: Value) {
                let $value = value else { unreachable!("{value:?} is no {}", stringify!($type)) };
                *self = $set;
            }
        }
    )*};
}

fields! {
    bool: |own| Value::Switch(own), Value::Switch(new) => new;
    u32: |own| Value::Whole(Some(own.into())), Value::Whole(Some(new)) => new as u32;
    Option<u32>: |own| Value::Whole(own.map(u64::from)), Value::Whole(new) => new.map(|new| new as u32);
    Option<u64>: |own| Value::Whole(own), Value::Whole(new) => new;
    f32: |own| Value::Real(Some(own)), Value::Real(Some(new)) => new;
    Option<f32>: |own| Value::Real(own), Value::Real(new) => new;
    [f32; 2]: |own| Value::Interval(Some(own)), Value::Interval(Some(new)) => new;
    Option<[f32; 2]>: |own| Value::Interval(own), Value::Interval(new) => new;
    Option<Vec3>: |own| Value::Color(own), Value::Color(new) => new;
    Option<[f32; 4]>: |own| Value::Rectangle(own), Value::Rectangle(new) => new;
    Option<Site>: |own| Value::Site(own), Value::Site(new) => new;
    Coverage: |own| Value::Coverage(own), Value::Coverage(new) => new;
    Exposure: |own| Value::Exposure(own), Value::Exposure(new) => new;
    WhiteBalance: |own| Value::WhiteBalance(own), Value::WhiteBalance(new) => new;
}

macro_rules! choices {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn get(&self) -> Value {
                Value::Choice(Self::value_variants().iter().take_while(|&variant| variant != self).count())
            }

            fn set(&mut self, value: Value) {
                let Value::Choice(place) = value else { unreachable!("{value:?} is no choice") };
                *self = Self::value_variants()[place];
            }

            fn choices(&self) -> Vec<PossibleValue> {
                Self::value_variants().iter().filter_map(Self::to_possible_value).collect()
            }
        }
    )*};
}

choices!(Carry, ConeMode, Layer, Metering, Quality, SkySun, TextureFilter, ToneMap, Weather);

impl Field for Vec<Layer> {
    fn get(&self) -> Value {
        Value::Several(
            Layer::value_variants()
                .iter()
                .zip(0..)
                .map(|(layer, bit)| u32::from(self.contains(layer)) << bit)
                .sum(),
        )
    }

    fn set(&mut self, value: Value) {
        let Value::Several(bits) = value else { unreachable!("{value:?} is no list") };
        *self = Layer::value_variants()
            .iter()
            .zip(0..)
            .filter(|(_, bit)| bits >> bit & 1 == 1)
            .map(|(&layer, _)| layer)
            .collect();
    }

    fn choices(&self) -> Vec<PossibleValue> {
        Layer::Final.choices()
    }
}
