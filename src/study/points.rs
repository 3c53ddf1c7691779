//! Files of sensors: Radiance's, and tables from a spreadsheet.
//!
//! The first line that is a header or a sensor tells what parts the cells, for the whole file.

use std::path::Path;

use glam::DVec3;

use super::table::{Row, Separator};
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
/// What spreadsheets and their users call a row that sums up the others.
const SUMMARIES: [&str; 20] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "minimum",
    "maximum",
    "min",
    "max",
    "summe",
    "gesamt",
    "mittelwert",
    "somme",
    "moyenne",
    "totale",
    "totaal",
    "suma",
];
const SEPARATORS: [Separator; 4] =
    [Separator::Mark(b','), Separator::Mark(b';'), Separator::Mark(b'\t'), Separator::Spaces];
/// No number of a sensor may be larger.
const FARTHEST: f64 = 1e18;

/// Reads a table of sensors, as `docs/daylight.md` describes it.
pub fn read_points(path: &Path) -> Result<Vec<Sensor>, LoadError> {
    files::read_content(path)
        .and_then(|bytes| parse(&text::decode(&bytes)))
        .map_err(|cause| LoadError::new(path, cause))
}

pub(super) fn parse(text: &str) -> Result<Vec<Sensor>, Cause> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut table, mut start) = (Table::default(), 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if let Some(separator) = first_separator(line) {
            for row in separator.rows(&text[start..], number)? {
                table.add(&row, separator).map_err(|cause| invalid!("line {}: {cause}", row.line))?;
            }
            break;
        }
        start += line.len();
    }
    if table.sensors.is_empty() {
        Err(invalid!("it holds no sensor; each is a line of x y z dx dy dz"))
    } else {
        Ok(table.sensors)
    }
}

/// What parts the cells of a header, or of a line that is meant for a sensor. A title or a remark has none.
fn first_separator(line: &str) -> Option<Separator> {
    let split = |separator: Separator| Some((separator, separator.rows(line, 1).ok()?.pop()?.cells));
    let splits: Vec<_> = SEPARATORS.into_iter().filter_map(split).collect();
    if let Some((separator, _)) = splits.iter().find(|(separator, cells)| header(cells, *separator).is_some())
    {
        return Some(*separator);
    }
    // Of equals the last is taken, since spaces do for tabs too. They do not for a comma with a space after it.
    let count = |cells: &[String]| {
        let is_number = |cell: &&str| !cell.ends_with([',', ';']) && text::number(cell).is_some();
        without_remark(cells).into_iter().filter(is_number).count()
    };
    let (separator, cells) = splits.iter().max_by_key(|(_, cells)| count(cells))?;
    (!is_remark(&cells[0]) && count(cells) >= cells.len().clamp(2, 3)).then_some(*separator)
}

fn is_remark(first_cell: &str) -> bool {
    first_cell.starts_with('#') && !CELL_ERRORS.contains(&first_cell)
}

/// The cells of a row of numbers, up to a `#` that begins a word.
fn without_remark(cells: &[String]) -> Vec<&str> {
    let end = cells.iter().position(|cell| is_remark(cell) || cell.contains(" #"));
    let last = end.map(|end| number_in(&cells[end])).filter(|last| !is_remark(last));
    cells[..end.unwrap_or(cells.len())].iter().map(String::as_str).chain(last).collect()
}

fn number_in(cell: &str) -> &str {
    cell.split(" #").next().unwrap_or(cell).trim_end()
}

/// A spreadsheet's first column may be called `#`. Between spaces, that begins a remark.
fn header(cells: &[String], separator: Separator) -> Option<[usize; 6]> {
    let is_heading = cells[0] == "#" && separator != Separator::Spaces || !is_remark(&cells[0]);
    let has_numbers = || cells.iter().filter(|cell| text::number(cell).is_some()).count() >= 3;
    (is_heading && !has_numbers()).then(|| named_columns(cells)).flatten()
}

#[derive(Default)]
struct Table {
    /// Once there has been a header.
    columns: Option<[usize; 6]>,
    numbers: text::Numbers,
    sensors: Vec<Sensor>,
    /// The sum, the least and the greatest of each column so far.
    statistics: Option<[[f64; 6]; 3]>,
}

impl Table {
    fn add(&mut self, Row { cells, .. }: &Row, separator: Separator) -> Result<(), String> {
        if let Some(columns) = header(cells, separator) {
            self.columns = Some(columns);
            return Ok(());
        }
        let is_number_column = |column: &usize| self.columns.map_or(*column < 6, |own| own.contains(column));
        let is_numbered =
            !is_number_column(&0) && cells[0].trim_start_matches('#').starts_with(char::is_numeric);
        if is_remark(&cells[0]) && !is_numbered {
            return Ok(());
        } else if cells.iter().any(|cell| cell.lines().skip(1).any(|line| first_separator(line).is_some())) {
            return Err("a quotation mark is opened, and takes in the sensors below it".into());
        }
        let fields = match self.columns {
            Some(columns) => {
                columns.map(|column| cells.get(column).map_or("", |cell| number_in(cell))).into()
            }
            None => without_remark(cells),
        };
        // The first cell may name a summary even where it should hold a number.
        let labels = cells
            .iter()
            .enumerate()
            .filter(|(column, _)| *column == 0 || self.columns.is_some() && !is_number_column(column));
        let labels: Vec<_> =
            labels.map(|(_, cell)| cell.as_str()).filter(|cell| text::number(cell).is_none()).collect();
        let values = fields.iter().map(|field| text::number(field)).collect::<Option<Vec<_>>>();
        let values = values.and_then(|values| values.try_into().ok());
        if labels.iter().any(|label| self.is_summary(label, values)) {
            return Ok(());
        } else if !labels.is_empty() && values.is_some_and(|values| self.adds_up_to(values)) {
            return Err("its numbers are the sums of those above; remove it, or call it Total".into());
        }
        let values = numbers(&fields, &mut self.numbers)?;
        let direction = DVec3::from_slice(&values[3..])
            .try_normalize()
            .ok_or("the sensor faces no way, since its direction is 0 0 0")?;
        self.sensors.push(Sensor { position: DVec3::from_slice(&values), direction: direction.as_vec3() });
        let join = |old: [f64; 6], by: fn(f64, f64) -> f64| {
            std::array::from_fn(|column| by(old[column], values[column]))
        };
        self.statistics = Some(self.statistics.map_or([values; 3], |[sum, least, most]| {
            [join(sum, |a, b| a + b), join(least, f64::min), join(most, f64::max)]
        }));
        Ok(())
    }

    /// A label that only has such a word in it, or that may be Max's desk, needs a summary's numbers too.
    fn is_summary(&self, label: &str, values: Option<[f64; 6]>) -> bool {
        let label = label.to_lowercase();
        let words: Vec<_> =
            label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let Some([_, least, most]) =
            self.statistics.filter(|_| words.iter().any(|word| SUMMARIES.contains(word)))
        else {
            return false;
        };
        match (&words[..], values) {
            (_, None) => true,
            (["min"], Some(values)) => is_near(values, least),
            (["max"], Some(values)) => is_near(values, most),
            ([_] | ["grand", "total"], _) => true,
            (_, Some(values)) => self.adds_up_to(values) || is_several_directions(values),
        }
    }

    fn adds_up_to(&self, values: [f64; 6]) -> bool {
        let has_several = self.sensors.len() > 1 && values[..3] != [0.0; 3];
        has_several && self.statistics.is_some_and(|[sum, ..]| is_near(values, sum))
    }
}

/// Spreadsheets write what they show, which is often rounded to two decimals.
fn is_near(a: [f64; 6], b: [f64; 6]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| (a - b).abs() < 0.006)
}

/// Whether the direction is as long as the sum of two or more unit vectors that point the same way.
fn is_several_directions(values: [f64; 6]) -> bool {
    DVec3::from_slice(&values[3..]).length() > 1.99
}

/// Where the six numbers are, if these headings name them all. A unit in brackets is passed over.
fn named_columns(fields: &[String]) -> Option<[usize; 6]> {
    let bare = |field: &String| -> String {
        let name = field.chars().take_while(|c| !"([".contains(*c));
        name.filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let names: Vec<_> = fields.iter().map(bare).collect();
    let found = HEADINGS.iter().map(|known| names.iter().position(|name| known.contains(&name.as_str())));
    found.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn numbers(fields: &[&str], numbers: &mut text::Numbers) -> Result<[f64; 6], String> {
    if fields.len() != 6 {
        return Err(format!("expected the six numbers x y z dx dy dz, but it has {} fields", fields.len()));
    }
    let mut values = [0.0; 6];
    for ((value, field), names) in values.iter_mut().zip(fields).zip(HEADINGS) {
        *value = Some(numbers.read(field)).filter(|value| value.abs() <= FARTHEST).ok_or_else(|| {
            format!("{} is '{}', which is not a usable number", names[0], field.escape_debug())
        })?;
    }
    if numbers.warning().is_some() {
        return Err("the file has both decimal points and commas in its numbers; use one kind".into());
    }
    Ok(values)
}
