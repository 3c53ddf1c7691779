//! What the readers of JSON share.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Cause, error::invalid};

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Cause> {
    serde_json::from_str(text).map_err(|error| match error.is_data() {
        true => invalid!("{error}"),
        false => invalid!("this is not valid JSON: {error}"),
    })
}

/// JSON has one kind of number, so `3.0` is as good an index as `3`; but serde tells them apart.
pub fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&float| float as u64 as f64 == float) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}
