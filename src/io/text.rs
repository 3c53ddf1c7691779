//! The text and numbers of model formats, which state neither an encoding nor a locale.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

/// UTF-8, or whatever a byte-order mark says. A line that is neither is read as Windows-1252, which
/// gives every byte a letter of its own: names in any code page stay apart, and match by their bytes.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed || encoding != encoding_rs::UTF_8 {
        return text;
    }
    let lines = bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(bytes)
        .split_inclusive(|byte| b"\r\n".contains(byte));
    lines
        .map(|line| {
            str::from_utf8(line).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Cow::from)
        })
        .collect::<String>()
        .into()
}

/// Whether [`decode`] reads all of it as Unicode.
pub fn is_unicode(bytes: &[u8]) -> bool {
    !encoding_rs::UTF_8.decode(bytes).2
}

/// Spaces of any kind, and the NUL or Ctrl+Z that some writers end a file with.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_control()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// A number as C, Fortran or a locale with a decimal comma prints it. `-nan(ind)` and `1.#INF` are NaN.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let plain = word.trim_end_matches([',', ';']).to_ascii_lowercase();
        if plain.trim_start_matches(['+', '-']).starts_with("nan") || plain.contains(".#") {
            return Some(f64::NAN);
        }
        plain.replace(',', ".").replace('d', "e").replace('−', "-").parse().ok()
    })
}

/// Reads the numbers of one file, and notices if their commas may not be decimal ones.
#[derive(Default)]
pub struct Numbers {
    has_point: bool,
    with_comma: Option<String>,
}

impl Numbers {
    /// NaN for a word that is no number.
    pub fn read(&mut self, word: &str) -> f64 {
        self.has_point = self.has_point || word.contains('.');
        word.parse().unwrap_or_else(|_| {
            let number = number(word);
            if number.is_some() && word.trim_end_matches(',').contains(',') {
                self.with_comma.get_or_insert_with(|| word.to_owned());
            }
            number.unwrap_or(f64::NAN)
        })
    }

    pub fn warning(&self) -> Option<String> {
        let word = self.with_comma.as_ref().filter(|_| self.has_point)?;
        Some(format!("the comma in {word} was read as a decimal point, though other numbers have points"))
    }
}
