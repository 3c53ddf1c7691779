//! What the readers of JSON share.

use serde::de::DeserializeOwned;
use serde_json::{Value, error::Category};

use super::{Cause, error::invalid};

const QUOTED_CHARACTERS: usize = 24;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Cause> {
    serde_json::from_str(text).map_err(|error| match error.classify() {
        Category::Data => invalid!("{error}"),
        Category::Syntax => {
            // serde says only "expected value" of a comment, a NaN or an invisible mark.
            let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
            let found: String = rest.chars().take(QUOTED_CHARACTERS).collect();
            invalid!("this is not valid JSON: {error}, at {found:?}")
        }
        Category::Eof | Category::Io => invalid!("this is not valid JSON: {error}"),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_json_is_quoted() {
        for (text, quoted) in
            [("{\n\"é\": NaN}", "\"NaN}\""), ("// a\n{}", "\"// a\""), ("[\u{a0}1]", r"\u{a0}1]")]
        {
            let message = parse::<Value>(text).unwrap_err().to_string();
            assert!(message.contains(quoted), "{message}");
        }
    }
}
