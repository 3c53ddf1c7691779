//! Files of sensors: Radiance's, and tables from a spreadsheet.

use std::path::Path;

use glam::DVec3;

use crate::{
    gi::Sensor,
    io::{Cause, LoadError, files, invalid, text},
};

/// What a heading may call each of a sensor's six numbers, without its spaces and marks.
const HEADINGS: [&[&str]; 6] = [
    &["x", "px", "posx"],
    &["y", "py", "posy"],
    &["z", "pz", "posz"],
    &["dx", "vx", "nx", "dirx", "xdir"],
    &["dy", "vy", "ny", "diry", "ydir"],
    &["dz", "vz", "nz", "dirz", "zdir"],
];
/// What spreadsheets put in a cell whose formula fails. They are not remarks.
const CELL_ERRORS: [&str; 9] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!"];
const FARTHEST: f64 = 1e18;

pub fn read_points(path: &Path) -> Result<Vec<Sensor>, LoadError> {
    files::read_content(path)
        .and_then(|bytes| parse(&text::decode(&bytes)))
        .map_err(|cause| LoadError::new(path, cause))
}

pub(super) fn parse(text: &str) -> Result<Vec<Sensor>, Cause> {
    let (mut sensors, mut columns, mut numbers) = (Vec::new(), None, text::Numbers::default());
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let start = line.trim_start();
        let is_comment = start.starts_with('#') && !CELL_ERRORS.iter().any(|error| start.starts_with(error));
        // A label may hold a #, so only one after a space begins a remark.
        let fields = fields(line.split(" # ").next().unwrap_or(line));
        let count = fields.iter().filter(|field| text::number(field).is_some()).count();
        let is_text = fields.first().is_none_or(|first| text::number(first).is_none()) && count < 3;
        if is_comment || fields.is_empty() {
            continue;
        } else if is_text && let Some(named) = named_columns(&fields) {
            columns = Some(named);
        } else if !(is_text && sensors.is_empty() && columns.is_none()) {
            let sensor = sensor(&fields, columns, &mut numbers);
            sensors.push(sensor.map_err(|cause| invalid!("line {number}: {cause}"))?);
        }
    }
    if sensors.is_empty() {
        Err(invalid!("it holds no sensor; each is a line of x y z dx dy dz"))
    } else {
        Ok(sensors)
    }
}

/// Without the empty ones at the line's end.
fn fields(line: &str) -> Vec<&str> {
    let split = |separator: char| {
        let mut is_quoted = false;
        let parts = line.split(|c: char| {
            is_quoted ^= c == '"';
            c == separator && !is_quoted
        });
        parts.map(|part| part.trim_matches(|c| text::is_space(c) || c == '"')).collect::<Vec<_>>()
    };
    let words: Vec<_> = text::words(line).collect();
    // Between spaces, a comma is a decimal one.
    let is_plain = words.len() == 6 && words.iter().all(|word| text::number(word).is_some());
    let separated = [';', '\t', ','].into_iter().map(split).find(|fields| fields.len() > 1);
    let mut fields = separated.filter(|_| !is_plain).unwrap_or(words);
    fields.truncate(fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1));
    fields
}

/// Where the six numbers are, if these headings name them all. A unit in brackets is passed over.
fn named_columns(fields: &[&str]) -> Option<[usize; 6]> {
    let bare = |field: &&str| -> String {
        let name = field.chars().take_while(|c| !"([".contains(*c));
        name.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let names: Vec<_> = fields.iter().map(bare).collect();
    let found = HEADINGS.iter().map(|known| names.iter().position(|name| known.contains(&name.as_str())));
    found.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn sensor(
    fields: &[&str],
    columns: Option<[usize; 6]>,
    numbers: &mut text::Numbers,
) -> Result<Sensor, String> {
    if columns.is_none() && fields.len() != 6 {
        return Err(format!("expected the six numbers x y z dx dy dz, but it has {} fields", fields.len()));
    }
    let mut values = [0.0; 6];
    for ((value, column), names) in values.iter_mut().zip(columns.unwrap_or([0, 1, 2, 3, 4, 5])).zip(HEADINGS)
    {
        let field = fields.get(column).copied().unwrap_or_default();
        *value = Some(numbers.read(field)).filter(|value| value.abs() <= FARTHEST).ok_or_else(|| {
            format!("{} is '{}', which is not a usable number", names[0], field.escape_debug())
        })?;
    }
    if numbers.warning().is_some() {
        return Err("the file has both decimal points and commas in its numbers; use one kind".into());
    }
    let direction = DVec3::from_slice(&values[3..])
        .try_normalize()
        .ok_or("the sensor faces no way, since its direction is 0 0 0")?;
    Ok(Sensor { position: DVec3::from_slice(&values), direction: direction.as_vec3() })
}
