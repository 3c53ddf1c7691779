//! Frame numbers, and the file names that hold them.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use super::CliError;

pub const MAX_FRAME: u32 = 9_999_999;

/// `FIRST..LAST`, both included, or one frame.
pub fn range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    match [first, last].map(|number| number.parse().ok().filter(|&frame| frame <= MAX_FRAME)) {
        [Some(first), Some(last)] if first <= last => Ok(first..=last),
        [Some(_), Some(_)] => Err("the first frame must not come after the last".into()),
        _ => Err(format!("expected two frame numbers from 0 to {MAX_FRAME}, such as 0..119")),
    }
}

/// A path whose file name has a run of `#` for the frame's number.
pub struct Pattern {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    pub fn new(path: &Path) -> Result<Self, CliError> {
        let Some((start, after)) = path.file_name().and_then(|name| name.to_str()?.rsplit_once('#')) else {
            let example = "such as frame_####.png, or a video such as film.mp4";
            return Err(CliError::Usage(format!(
                "--sequence needs an --output with # for the frame's number, {example}"
            )));
        };
        let before = start.trim_end_matches('#');
        Ok(Self {
            path: path.into(),
            before: before.into(),
            digits: start.len() - before.len() + 1,
            after: after.into(),
        })
    }

    pub fn path(&self, frame: u32) -> PathBuf {
        let number = frame.to_string();
        let zeros = "0".repeat(self.digits.saturating_sub(number.len()));
        self.path.with_file_name([&self.before, &zeros, &number, &self.after].map(String::as_str).concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_run_of_hashes_in_the_name_holds_the_number() {
        let pattern = Pattern::new(Path::new("take#1/a#_###.png")).unwrap();
        assert_eq!(
            [7, 12345].map(|frame| pattern.path(frame)),
            ["take#1/a#_007.png", "take#1/a#_12345.png"].map(PathBuf::from)
        );
        assert!(Pattern::new(Path::new("take#1/a.png")).is_err());
    }

    #[test]
    fn a_range_includes_both_ends() {
        assert_eq!(["3..5", "4"].map(range), [Ok(3..=5), Ok(4..=4)]);
        assert!(
            ["5..3", "..3", "-1..2", "0..99999999", "1...2"].into_iter().all(|text| range(text).is_err())
        );
    }
}
