//! GLB: a header, the JSON, and the chunks after it (glTF 2.0, section 4.4).

use std::borrow::Cow;

use crate::io::{Cause, error::invalid};

pub type Chunk<'a> = Cow<'a, [u8]>;

/// The JSON and the buffer. Chunks of other kinds are passed over, as the format demands.
pub fn split(bytes: &[u8]) -> Result<(Chunk<'_>, Option<Chunk<'_>>), Cause> {
    const HEADER: usize = 12;
    let &[_, version, length, ..] = bytes.as_chunks().0 else {
        return Err(invalid!("the file is cut short inside its header"));
    };
    let (version, length) = (u32::from_le_bytes(version), u32::from_le_bytes(length) as usize);
    if version != 2 {
        return Err(other_version(version));
    }
    if length > bytes.len() {
        return Err(invalid!("the file is cut short: it has {} of {length} bytes", bytes.len()));
    }
    let mut rest = bytes.get(HEADER..length).unwrap_or_default();
    let (mut json, mut buffer) = (None, None);
    while let (&[size, kind, ..], None) = (rest.as_chunks().0, json.and(buffer)) {
        let content;
        (content, rest) = rest[8..].split_at_checked(u32::from_le_bytes(size) as usize).ok_or_else(|| {
            invalid!("the GLB is damaged: its {} chunk runs past the end", kind.escape_ascii())
        })?;
        match &kind {
            b"JSON" => json = json.or(Some(content)),
            b"BIN\0" => buffer = buffer.or(Some(content)),
            _ => {}
        }
    }
    Ok((
        json.ok_or_else(|| invalid!("the GLB is damaged: it has no JSON chunk"))?.into(),
        buffer.map(Cow::from),
    ))
}

pub fn other_version(version: impl std::fmt::Display) -> Cause {
    Cause::Unsupported(format!("glTF version {version} is not supported; export it as glTF 2.0"))
}
