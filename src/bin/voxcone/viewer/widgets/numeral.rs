//! Numbers as people type them: with a decimal point or comma, groups of thousands, and their unit.

use std::ops::RangeInclusive;

/// `unit` may follow the number. `1,250` can be read in two ways, and is taken only if just one of them
/// lies within `limits`.
pub fn read(typed: &str, unit: &str, limits: &RangeInclusive<f64>) -> Result<f64, String> {
    let text = plain(typed);
    let text = text.strip_suffix(&plain(unit)).unwrap_or(&text).trim_end();
    let readings = [('.', ','), (',', '.')].map(|(point, mark)| with_point(text, point, mark));
    match readings {
        // The panels show points, so one between digits is never a mark between thousands.
        [Some(thousands), Some(decimal)] if text.contains(',') => {
            match [thousands, decimal].map(|number| limits.contains(&number)) {
                [true, true] => Err(format!("it may be {thousands} or {decimal}; type one of those")),
                [true, false] => Ok(thousands),
                [false, _] => Ok(decimal),
            }
        }
        [Some(number), _] | [_, Some(number)] => Ok(number),
        _ if unit.is_empty() => Err("it is not a number".into()),
        _ => Err(format!("it is not a number of {}", unit.trim())),
    }
}

/// In lower case, and with the signs that a keyboard has.
pub fn plain(text: &str) -> String {
    let letters = text.trim().chars().map(|letter| match letter {
        '−' | '–' => '-',
        '×' => 'x',
        '²' => '2',
        'º' => '°',
        '’' | '′' => '\'',
        '″' => '"',
        space if space.is_whitespace() => ' ',
        other => other,
    });
    letters.collect::<String>().to_lowercase()
}

/// A finite number that has this decimal `point`. Its thousands may be parted by `mark`, spaces or apostrophes.
fn with_point(text: &str, point: char, mark: char) -> Option<f64> {
    let (whole, fraction) = text.split_at(text.find(point).unwrap_or(text.len()));
    let groups: Vec<_> = whole.split([mark, ' ', '\'']).collect();
    let first = groups[0].trim_start_matches(['+', '-']);
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups[1..]
            .iter()
            .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    let number: f64 = (groups.concat() + &fraction.replacen(point, ".", 1)).parse().ok()?;
    (number.is_finite() && (groups.len() == 1 || is_grouped)).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_as_it_is_meant_or_not_at_all() {
        let wide = -1e9..=1e9;
        for (typed, meant) in [
            ("48,1", 48.1),
            (" −2.5 ", -2.5),
            ("0,125", 0.125),
            ("1.250", 1.25),
            (",5", 0.5),
            ("1,5e3", 1500.0),
            ("12\u{a0}500", 12_500.0),
            ("1'000'000", 1e6),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("2,000,000", 2e6),
            ("300 CD/m2", 300.0),
        ] {
            assert_eq!(read(typed, " cd/m²", &wide), Ok(meant), "{typed}");
        }
        for typed in ["", "nan", "-inf", "1e999", "1 2", "1,2,3", "1.2.3", "3 lx", "é"] {
            assert!(read(typed, " cd/m²", &wide).is_err(), "{typed}");
        }
        assert_eq!(read("1,250", "", &wide), Err("it may be 1250 or 1.25; type one of those".into()));
        assert_eq!(read("48,137", "°", &(-90.0..=90.0)), Ok(48.137));
        assert_eq!(read("2,700K", " K", &(1e3..=15e3)), Ok(2700.0));
    }
}
