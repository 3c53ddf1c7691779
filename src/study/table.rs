//! Text as rows of cells.

use crate::io::{Cause, invalid, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    /// As in CSV: cells may be empty, or quoted.
    Mark(u8),
    /// As in Radiance's files: any run of spaces and tabs.
    Spaces,
}

pub struct Row {
    /// From 1.
    pub line: u64,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

impl Separator {
    /// Those rows that are not empty. `text` ends its lines with `\n`, and the first is line `first`.
    pub fn rows(self, text: &str, first: u64) -> Result<Vec<Row>, Cause> {
        let mut rows: Vec<Row> = match self {
            Self::Spaces => {
                text.lines().zip(first..).map(|(words, line)| Row::new(line, text::words(words))).collect()
            }
            Self::Mark(mark) => {
                let mut builder = csv::ReaderBuilder::new();
                let reader =
                    builder.delimiter(mark).has_headers(false).flexible(true).from_reader(text.as_bytes());
                let row = |record: csv::StringRecord| {
                    let (start, line) =
                        record.position().map_or((0, 1), |at| (at.byte() as usize, at.line()));
                    // A record's position is that of the empty lines before it.
                    let empty =
                        text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count() as u64;
                    Row::new(first + line - 1 + empty, record.iter())
                };
                let rows = reader.into_records().map(|record| record.map(row));
                rows.collect::<Result<_, _>>().map_err(|error| invalid!("{error}"))?
            }
        };
        rows.retain(|row| !row.cells.is_empty());
        Ok(rows)
    }
}

impl Row {
    fn new<'a>(line: u64, cells: impl Iterator<Item = &'a str>) -> Self {
        let mut cells: Vec<String> =
            cells.map(|cell| cell.trim_matches(|c| text::is_space(c) || c == '"').into()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Self { line, cells }
    }
}
