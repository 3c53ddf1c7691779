//! The lines of OBJ and MTL files.

use std::borrow::Cow;

use crate::io::text::{self, is_space};

/// A keyword and the rest of its line.
pub struct Statement<'a> {
    /// Counted from 1.
    pub line: usize,
    text: Cow<'a, str>,
    keyword_length: usize,
}

impl Statement<'_> {
    /// In lower case.
    pub fn keyword(&self) -> Cow<'_, str> {
        let keyword = &self.text[..self.keyword_length];
        if keyword.bytes().any(|byte| byte.is_ascii_uppercase()) {
            keyword.to_ascii_lowercase().into()
        } else {
            keyword.into()
        }
    }

    /// All that follows the keyword, as for a name, which may hold spaces and `#`.
    pub fn rest(&self) -> &str {
        self.text[self.keyword_length..].trim_start_matches(is_space)
    }

    /// The words after the keyword, up to a comment.
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        words(self.rest())
    }
}

/// The words before a comment. The `#` of `1.#INF` starts none.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let comment = text.match_indices('#').map(|(at, _)| at).find(|&at| !text[..at].ends_with("1."));
    text::words(&text[..comment.unwrap_or(text.len())])
}

/// Leaves out blank lines and comments, and joins a line that ends in a backslash to the next.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    // Files that were joined have byte-order marks within.
    let mut lines = lines.map(|line| line.trim_matches(|c| is_space(c) || c == '\u{feff}')).zip(1..);
    std::iter::from_fn(move || {
        let (first, line) = lines.find(|(text, _)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(next, _)| next));
        }
        Some(Statement { line, keyword_length: text.find(is_space).unwrap_or(text.len()), text })
    })
}
