//! JSON as exporters write it, an item at a time. A tree of the whole file would be many times its size.

use std::{borrow::Cow, collections::BTreeMap};

use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};

use crate::io::{Cause, error::invalid, import::Import, json::restore_integers};

/// A JSON object whose members have not been parsed yet.
pub struct Members<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Members<'a> {
    pub fn new(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    /// Takes out the list called `key`, and parses each item's text with `parse`.
    pub fn take_with<T>(
        &mut self,
        key: &str,
        mut parse: impl FnMut(&'a str) -> Result<T, Cause>,
    ) -> Result<Vec<T>, Cause> {
        let Some(list) = self.0.remove(key) else { return Ok(Vec::new()) };
        let items: Option<Vec<&RawValue>> =
            serde_json::from_str(list.get()).map_err(|_| invalid!("\"{key}\" is not a list"))?;
        let items = items.into_iter().flatten().enumerate();
        items
            .map(|(index, item)| {
                parse(item.get()).map_err(|cause| cause.within(format_args!("{key}[{index}]")))
            })
            .collect()
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str, import: &mut Import) -> Result<Vec<T>, Cause> {
        self.take_with(key, |text| typed(&value(text, import)?))
    }

    /// Null if there is no such member.
    pub fn take_value(&mut self, key: &str, import: &mut Import) -> Result<Value, Cause> {
        self.0.remove(key).map_or(Ok(Value::Null), |member| value(member.get(), import))
    }

    /// All that has not been taken.
    pub fn rest(self, import: &mut Import) -> Result<Value, Cause> {
        value(&serde_json::to_string(&self.0).map_err(fault)?, import)
    }
}

pub fn fault(error: serde_json::Error) -> Cause {
    invalid!("{error}")
}

pub fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, Cause> {
    T::deserialize(value).map_err(fault)
}

pub fn value(text: &str, import: &mut Import) -> Result<Value, Cause> {
    let mut value = serde_json::from_str(text).map_err(fault)?;
    restore_integers(&mut value);
    drop_nulls(&mut value, import);
    Ok(value)
}

/// glTF has no nulls. Writers put one for an absent member, and JavaScript for a NaN.
fn drop_nulls(value: &mut Value, import: &mut Import) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_nulls(item, import)),
        Value::Object(members) => members.retain(|key, member| {
            let is_numeric = |items: &Vec<Value>| items.iter().all(|item| item.is_number() || item.is_null());
            let is_null = member.is_null()
                || member.as_array().is_some_and(|a| a.contains(&Value::Null) && is_numeric(a));
            match key.as_str() {
                "extras" | "max" | "min" | "name" => {}
                _ if is_null => {
                    import.warn(format!("a null or NaN in \"{key}\" was replaced by the default"))
                }
                _ => drop_nulls(member, import),
            }
            !is_null
        }),
        _ => {}
    }
}

/// Puts `null` for the `NaN` and `Infinity` that Python and C print, which are not JSON.
pub fn without_nan(text: &str) -> Cow<'_, str> {
    let (mut mended, mut copied, mut at) = (String::new(), 0, 0);
    let bytes = text.as_bytes();
    while at < bytes.len() {
        let rest = &bytes[at..];
        let length = if rest[0] == b'"' {
            let mut is_escaped = true;
            let is_end = |&byte: &u8| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            };
            rest.iter().position(is_end).map_or(rest.len(), |end| end + 1)
        } else {
            let length = rest.iter().position(|byte| b"\",:[]{} \t\r\n".contains(byte)).unwrap_or(rest.len());
            if crate::io::text::number(&text[at..at + length]).is_some_and(|number| !number.is_finite()) {
                mended.extend([&text[copied..at], "null"]);
                copied = at + length;
            }
            length.max(1)
        };
        at += length;
    }
    if copied == 0 { text.into() } else { (mended + &text[copied..]).into() }
}
