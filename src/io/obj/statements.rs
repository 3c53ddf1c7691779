//! The lines of OBJ and MTL files.

use std::borrow::Cow;

/// A keyword and the rest of its line.
pub struct Statement<'a> {
    /// Counted from 1.
    pub line: usize,
    text: Cow<'a, str>,
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        self.text.split(char::is_whitespace).next().unwrap_or_default()
    }

    /// All that follows the keyword, as for a name, which may hold spaces and `#`.
    pub fn rest(&self) -> &str {
        self.text[self.keyword().len()..].trim_start()
    }

    /// The words after the keyword, up to a comment.
    pub fn words(&self) -> std::str::SplitWhitespace<'_> {
        self.rest().split('#').next().unwrap_or_default().split_whitespace()
    }
}

/// Leaves out blank lines and comments, and joins a line that ends in a backslash to the next.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    std::iter::from_fn(move || {
        let (first, line) = lines.find(|(text, _)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(next, _)| next));
        }
        Some(Statement { line, text })
    })
}
