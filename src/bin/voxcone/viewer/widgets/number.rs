//! A number that is dragged or typed, with or without a slider.
//!
//! egui would round what is typed, take "nan" for the greatest number, and drop in silence what it cannot
//! read. So it only hands over the text.

use std::{
    cell::{Cell, RefCell},
    ops::RangeInclusive,
};

use egui::{DragValue, Response, Slider, SliderClamping, Ui, Widget, emath::Numeric};

use super::{numeral, typing};

/// Reads what is typed, or says why it cannot.
type Reader<'a> = Box<dyn Fn(&str) -> Result<f64, String> + 'a>;

/// It leaves its value alone until it is touched, even one that is out of range.
pub struct Number<'a, T> {
    value: &'a mut T,
    /// What its slider covers, if it has one.
    rail: Option<RangeInclusive<T>>,
    /// What may be typed.
    limits: RangeInclusive<f64>,
    /// For a logarithmic slider: the least that it reaches before 0.
    least: Option<f64>,
    smart_aim: bool,
    /// Without a slider: what a point of dragging adds.
    speed: f64,
    decimals: (usize, Option<usize>),
    prefix: &'a str,
    suffix: &'a str,
    formatter: Option<Box<dyn Fn(f64) -> String + 'a>>,
    reader: Option<Reader<'a>>,
}

impl<'a, T: Numeric> Number<'a, T> {
    pub fn alone(value: &'a mut T, limits: RangeInclusive<T>) -> Self {
        Self {
            value,
            rail: None,
            limits: limits.start().to_f64()..=limits.end().to_f64(),
            least: None,
            smart_aim: true,
            speed: 1.0,
            decimals: (0, T::INTEGRAL.then_some(0)),
            prefix: "",
            suffix: "",
            formatter: None,
            reader: None,
        }
    }

    pub fn with_slider(value: &'a mut T, rail: RangeInclusive<T>) -> Self {
        Self { rail: Some(rail.clone()), ..Self::alone(value, rail) }
    }

    /// Lets numbers be typed that its slider does not reach.
    pub fn limits(self, limits: RangeInclusive<f64>) -> Self {
        Self { limits, ..self }
    }

    pub fn logarithmic(self, is_logarithmic: bool) -> Self {
        Self { least: is_logarithmic.then_some(if T::INTEGRAL { 1.0 } else { 1e-6 }), ..self }
    }

    pub fn logarithmic_from(self, least: f64) -> Self {
        Self { least: Some(least), ..self }
    }

    pub fn smart_aim(self, smart_aim: bool) -> Self {
        Self { smart_aim, ..self }
    }

    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Those that are shown, and that dragging gives. What is typed is kept whole.
    pub fn max_decimals(self, most: usize) -> Self {
        Self { decimals: (0, Some(most)), ..self }
    }

    pub fn fixed_decimals(self, count: usize) -> Self {
        Self { decimals: (count, Some(count)), ..self }
    }

    pub fn prefix(self, prefix: &'a str) -> Self {
        Self { prefix, ..self }
    }

    /// Its unit, which may be typed too.
    pub fn suffix(self, suffix: &'a str) -> Self {
        Self { suffix, ..self }
    }

    pub fn shown_by(self, formatter: impl Fn(f64) -> String + 'a) -> Self {
        Self { formatter: Some(Box::new(formatter)), ..self }
    }

    pub fn read_by(self, reader: impl Fn(&str) -> Result<f64, String> + 'a) -> Self {
        Self { reader: Some(Box::new(reader)), ..self }
    }

    fn read(&self, typed: &str) -> Result<T, String> {
        let number = match &self.reader {
            Some(reader) => reader(typed)?,
            None => numeral::read(typed, self.suffix, &self.limits)?,
        };
        // A limit in single precision is not quite the number that was meant.
        let [least, most] = [*self.limits.start(), *self.limits.end()].map(T::from_f64);
        if T::INTEGRAL && number.fract() != 0.0 {
            Err("it must be a whole number".into())
        } else if self.limits.contains(&number)
            || !T::INTEGRAL && (least..=most).contains(&T::from_f64(number))
        {
            Ok(T::from_f64(number))
        } else {
            let [least, most] = [least, most].map(|limit| match (&self.formatter, limit.to_f64()) {
                (Some(formatter), limit) => formatter(limit),
                (None, limit) if limit.abs() >= 1e10 => format!("{limit:.0e}"),
                (None, limit) => (limit as f32).to_string(),
            });
            Err(format!("it must be from {least} to {most}{}", self.suffix))
        }
    }
}

impl<T: Numeric> Widget for Number<'_, T> {
    fn ui(self, ui: &mut Ui) -> Response {
        let (shown, typed) = (RefCell::new(String::new()), Cell::new(None));
        let (usual, mut value) = (ui.style().number_formatter.clone(), *self.value);
        let format = |number, decimals| {
            let text =
                self.formatter.as_ref().map_or_else(|| usual.format(number, decimals), |own| own(number));
            shown.replace(text.clone());
            text
        };
        let hand_over = |text: &str| {
            // What is shown is rounded, so to enter a field and leave it must not count as typing.
            typed.set((text != *shown.borrow()).then(|| text.to_owned()));
            None
        };
        macro_rules! dressed {
            ($widget:expr) => {
                $widget
                    .update_while_editing(false)
                    .min_decimals(self.decimals.0)
                    .max_decimals_opt(self.decimals.1)
                    .prefix(self.prefix)
                    .suffix(self.suffix)
                    .custom_formatter(format)
                    .custom_parser(hand_over)
            };
        }
        let mut response = match self.rail.clone() {
            Some(rail) => ui.add(
                dressed!(Slider::new(&mut value, rail))
                    .clamping(SliderClamping::Never)
                    .smart_aim(self.smart_aim)
                    .logarithmic(self.least.is_some())
                    .smallest_positive(self.least.unwrap_or(1.0)),
            ),
            None => ui.add(dressed!(DragValue::new(&mut value)).speed(self.speed).clip_text(true)),
        };
        if value != *self.value {
            *self.value = T::from_f64(value.to_f64().max(*self.limits.start()).min(*self.limits.end()));
        }
        if let Some(text) = typed.take() {
            match self.read(&text) {
                Ok(number) => {
                    *self.value = number;
                    response.mark_changed();
                }
                Err(reason) => typing::refuse(ui.ctx(), format!("\"{text}\": {reason}.")),
            }
        }
        response
    }
}
