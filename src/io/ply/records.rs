//! The records that follow the header, one at a time.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::header::{Element, Format, Header, Property, Role, Scalar};
use crate::io::{
    Cause,
    error::invalid,
    files,
    import::Import,
    text::{self, Numbers},
};

/// The properties that are used, of any element.
#[derive(Default)]
pub struct Record {
    pub position: DVec3,
    pub normal: Option<Vec3>,
    pub uv: Option<Vec2>,
    /// sRGB and alpha. Integers are brought to the range 0 to 1.
    pub color: Option<Vec4>,
    pub indices: Vec<f64>,
    /// Two numbers for each corner of a face.
    pub corner_uvs: Vec<f64>,
    /// Which of the header's textures a face has.
    pub texture: usize,
}

impl Record {
    /// `next` gives the record's numbers in turn.
    fn parse(element: &Element, mut next: impl FnMut(Scalar) -> Result<f64, Cause>) -> Result<Self, Cause> {
        let mut record = Self::default();
        for property in &element.properties {
            let length = property.length.map_or(Ok(1.0), &mut next)?;
            if f64::from(length as u32) != length {
                return Err(invalid!("{length} is not the length of a list"));
            }
            for _ in 0..length as u32 {
                record.set(property, next(property.scalar)?);
            }
        }
        Ok(record)
    }

    fn set(&mut self, property: &Property, number: f64) {
        match property.role {
            Role::Position(axis) => self.position[axis] = number,
            Role::Normal(axis) => self.normal.get_or_insert_default()[axis] = number as f32,
            Role::Uv(0) => self.uv.get_or_insert_default().x = number as f32,
            Role::Uv(_) => self.uv.get_or_insert_default().y = 1.0 - number as f32,
            Role::Color(channel) => {
                self.color.get_or_insert(Vec4::ONE)[channel] = (number / property.scalar.white()) as f32;
            }
            Role::Texture => self.texture = number as usize,
            Role::Indices => self.indices.push(number),
            Role::CornerUvs => self.corner_uvs.push(number),
            Role::Unused => {}
        }
    }
}

/// What is left to read of a file.
pub struct Records<'a> {
    rest: &'a [u8],
    format: Format,
    /// The byte that ends a line. Binary data may start with the other one.
    newline: u8,
    numbers: Numbers,
    has_long_lines: bool,
}

impl<'a> Records<'a> {
    pub fn open(bytes: &'a [u8], import: &mut Import) -> Result<(Header, Self), Cause> {
        let rest = files::without_bom(bytes).trim_ascii_start();
        let first_break = rest.iter().skip_while(|byte| !b"\r\n".contains(byte));
        let has_line_feed = first_break.take_while(|byte| b"\r\n".contains(byte)).any(|&byte| byte == b'\n');
        let newline = if has_line_feed { b'\n' } else { b'\r' };
        let mut records =
            Self { rest, format: Format::Text, newline, numbers: Numbers::default(), has_long_lines: false };
        let header = Header::parse(std::iter::from_fn(|| records.line()), import)?;
        records.format = header.format;
        Ok((header, records))
    }

    /// Gives each record of `element` to `take`.
    pub fn read(
        &mut self,
        element: &Element,
        mut take: impl FnMut(Record) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let (name, count) = (&element.name, element.count);
        if count.saturating_mul(element.properties.len()) > self.rest.len() {
            return Err(invalid!(
                "the file is cut short: {} bytes cannot hold {count} of \"{name}\"",
                self.rest.len()
            ));
        }
        for index in 0..if element.properties.is_empty() { 0 } else { count } {
            let record = self.record(element).and_then(&mut take);
            record.map_err(|cause| cause.within(format_args!("{name} {} of {count}", index + 1)))?;
        }
        Ok(())
    }

    /// A record past those that the header counts, if one follows that `is_sound`.
    pub fn surplus(&mut self, element: &Element, is_sound: impl Fn(&Record) -> bool) -> Option<Record> {
        let before = (self.rest, self.has_long_lines);
        let record = self.record(element).ok().filter(is_sound);
        if record.is_none() {
            (self.rest, self.has_long_lines) = before;
        }
        record
    }

    /// Names whatever was not read.
    pub fn finish(self, import: &mut Import) {
        self.numbers.warning().into_iter().for_each(|warning| import.warn(warning));
        if self.has_long_lines {
            import.warn("some lines hold more numbers than the header lists; those were skipped");
        }
        if !self.rest.iter().all(|&byte| text::is_space(byte.into())) {
            import.warn(format!(
                "{} bytes after the records that the header counts were skipped",
                self.rest.len()
            ));
        }
    }

    fn record(&mut self, element: &Element) -> Result<Record, Cause> {
        let cut_short = || invalid!("the file is cut short");
        if self.format != Format::Text {
            return Record::parse(element, |scalar| {
                scalar.take(&mut self.rest, self.format).ok_or_else(cut_short)
            });
        }
        let is_comment = |line: &[u8]| line.starts_with(b"#") || line.starts_with(b"comment");
        let line = std::iter::from_fn(|| self.line()).find(|line| !is_comment(line)).ok_or_else(cut_short)?;
        let line = String::from_utf8_lossy(line);
        let mut words = text::words(&line);
        let record = Record::parse(element, |_| {
            let word = words.next().ok_or_else(|| invalid!("\"{line}\" has too few numbers"))?;
            Ok(self.numbers.read(word))
        });
        self.has_long_lines |= words.next().and_then(text::number).is_some();
        record
    }

    /// The next line that is not blank, trimmed.
    fn line(&mut self) -> Option<&'a [u8]> {
        let text = self.rest.trim_ascii_start();
        let line = text.split_inclusive(|&byte| byte == self.newline).next()?;
        self.rest = &text[line.len()..];
        Some(line.trim_ascii())
    }
}
