//! The options that place a scene's models.

use clap::{Args, ValueEnum};
use glam::DVec3;

use super::choice::Choices;
use crate::{
    cli::{CliError, values},
    document::{
        Document,
        placement::{Placement, Up},
    },
};

/// A value, after the name or index of the model that it is for.
type ForModel<T> = (Option<String>, T);

fn for_model<T>(text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<ForModel<T>, String> {
    let (model, value) =
        text.rsplit_once(':').map_or((None, text), |(model, value)| (Some(model.into()), value));
    Ok((model, parse(value)?))
}

fn turn(text: &str) -> Result<DVec3, String> {
    if text.contains(',') {
        values::point(text)
    } else {
        values::number(text).map(|degrees| DVec3::Y * degrees)
    }
}

#[derive(Clone, Debug, Default, Args)]
pub struct ModelArgs {
    /// Where a model's origin stands. MODEL is its file's name less the extension, or its index
    #[arg(long, value_name = "[MODEL:]X,Y,Z", help_heading = "Models", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_model(text, values::point))]
    place: Vec<ForModel<DVec3>>,

    /// Turn a model about +Y, or about X, Y and Z, in degrees
    #[arg(long, value_name = "[MODEL:]DEG|X,Y,Z", help_heading = "Models", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_model(text, turn))]
    turn: Vec<ForModel<DVec3>>,

    /// Scale a model; 0.001 takes millimetres to metres
    #[arg(long, value_name = "[MODEL:]FACTOR", help_heading = "Models", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| for_model(text, |text| values::scale(values::number(text)?)))]
    resize: Vec<ForModel<f64>>,

    /// The axis of a model's file that points up [default: y]
    #[arg(long, value_name = "[MODEL:]x|y|z", help_heading = "Models")]
    #[arg(value_parser = |text: &str| for_model(text, |text| Up::from_str(text, true).map_err(|_| "expected x, y or z".into())))]
    up: Vec<ForModel<Up>>,

    /// Leave a model out
    #[arg(long, value_name = "MODEL", help_heading = "Models")]
    hide: Vec<String>,
}

impl ModelArgs {
    pub fn apply(&self, document: &mut Document) -> Result<(), CliError> {
        let hidden: Vec<_> = self.hide.iter().map(|model| (Some(model.clone()), true)).collect();
        set(document, "place", &self.place, |place, position| place.position = position)?;
        set(document, "turn", &self.turn, |place, degrees| place.rotation = degrees)?;
        set(document, "resize", &self.resize, |place, scale| place.scale = Some(scale))?;
        set(document, "up", &self.up, |place, up| place.up = Some(up))?;
        set(document, "hide", &hidden, |place, hidden| place.hidden = hidden)
    }
}

/// A value that names no model is for all of them.
fn set<T: Copy>(
    document: &mut Document,
    option: &str,
    given: &[ForModel<T>],
    assign: fn(&mut Placement, T),
) -> Result<(), CliError> {
    let (numbers, names): (Vec<_>, Vec<_>) = document.model_names().unzip();
    let choices = Choices::new("model", &names);
    for (wanted, value) in given {
        let chosen = wanted.as_ref().map(|wanted| choices.find(option, wanted)).transpose()?;
        for &number in chosen.map_or(&numbers[..], |index| &numbers[index..=index]) {
            document.placement_mut(number).into_iter().for_each(|place| assign(place, *value));
        }
    }
    Ok(())
}
