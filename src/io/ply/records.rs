//! The header, and the records that follow it, one at a time.

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::{
    parser::{Parser, Reader},
    ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult},
};

use crate::io::{Cause, error::invalid, files, import::Import};

/// The properties that are used, of any element, under the names that writers give them.
#[derive(Default)]
pub struct Record {
    pub position: DVec3,
    pub normal: Option<Vec3>,
    pub uv: Option<Vec2>,
    /// sRGB and alpha. Integers are brought to the range 0 to 1.
    pub color: Option<Vec4>,
    pub indices: Option<Vec<f64>>,
    /// Two numbers for each corner of a face.
    pub corner_uvs: Vec<f64>,
    /// Which of the header's textures a face has.
    pub texture: usize,
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        fn widen<T: Into<f64>>(list: Vec<T>) -> Vec<f64> {
            list.into_iter().map(T::into).collect()
        }
        match property {
            Property::Char(n) => self.set_number(name, n.into(), 127.0),
            Property::UChar(n) => self.set_number(name, n.into(), 255.0),
            Property::Short(n) => self.set_number(name, n.into(), 255.0),
            Property::UShort(n) => self.set_number(name, n.into(), 65_535.0),
            Property::Int(n) => self.set_number(name, n.into(), 255.0),
            Property::UInt(n) => self.set_number(name, n.into(), 255.0),
            Property::Float(n) => self.set_number(name, n.into(), 1.0),
            Property::Double(n) => self.set_number(name, n, 1.0),
            Property::ListChar(list) => self.set_list(name, widen(list)),
            Property::ListUChar(list) => self.set_list(name, widen(list)),
            Property::ListShort(list) => self.set_list(name, widen(list)),
            Property::ListUShort(list) => self.set_list(name, widen(list)),
            Property::ListInt(list) => self.set_list(name, widen(list)),
            Property::ListUInt(list) => self.set_list(name, widen(list)),
            Property::ListFloat(list) => self.set_list(name, widen(list)),
            Property::ListDouble(list) => self.set_list(name, list),
        }
        PropertyAccessResult::Set
    }
}

impl Record {
    /// `white` is the value of a full colour channel in this number's type.
    fn set_number(&mut self, name: &str, number: f64, white: f64) {
        let mut set_channel =
            |channel: usize| self.color.get_or_insert(Vec4::ONE)[channel] = (number / white) as f32;
        match name {
            "red" | "r" | "diffuse_red" => set_channel(0),
            "green" | "g" | "diffuse_green" => set_channel(1),
            "blue" | "b" | "diffuse_blue" => set_channel(2),
            "alpha" => set_channel(3),
            "x" => self.position.x = number,
            "y" => self.position.y = number,
            "z" => self.position.z = number,
            "nx" => self.normal.get_or_insert_default().x = number as f32,
            "ny" => self.normal.get_or_insert_default().y = number as f32,
            "nz" => self.normal.get_or_insert_default().z = number as f32,
            "s" | "u" | "texture_s" | "texture_u" => self.uv.get_or_insert_default().x = number as f32,
            "t" | "v" | "texture_t" | "texture_v" => self.uv.get_or_insert_default().y = 1.0 - number as f32,
            "texnumber" => self.texture = number as usize,
            _ => {}
        }
    }

    fn set_list(&mut self, name: &str, list: Vec<f64>) {
        match name {
            "vertex_indices" | "vertex_index" => self.indices = Some(list),
            "texcoord" => self.corner_uvs = list,
            _ => {}
        }
    }
}

/// What is left to read of a file.
pub struct Records<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    /// The byte that ends a line. Binary data may start with the other one.
    newline: u8,
}

impl<'a> Records<'a> {
    pub fn open(bytes: &'a [u8], import: &mut Import) -> Result<(Header, Self), Cause> {
        let rest = files::without_bom(bytes);
        let newline = if rest.get(3) == Some(&b'\r') && rest.get(4).is_some_and(u8::is_ascii_alphabetic) {
            b'\r'
        } else {
            b'\n'
        };
        let mut records = Self { rest, encoding: Encoding::Ascii, newline };
        if !records.line().is_some_and(|line| line.eq_ignore_ascii_case(b"ply")) {
            return Err(invalid!("this is not PLY: it does not start with \"ply\""));
        }
        let mut plain = String::from("ply\n");
        while !plain.ends_with("\nend_header\n") {
            let line =
                records.line().ok_or_else(|| invalid!("the file is cut short: it has no \"end_header\""))?;
            let line = String::from_utf8_lossy(line).replace(['\r', '\n'], " ");
            let lower = line.to_lowercase();
            match lower.split_whitespace().next() {
                Some("format" | "element" | "property" | "end_header") => plain += &format!("{lower}\n"),
                Some("comment") if line.starts_with("comment") => plain += &format!("{line}\n"),
                Some("comment" | "obj_info") => {}
                _ => import.warn("stray lines in the header were skipped"),
            }
        }
        let header = Parser::<Record>::new().read_header(&mut Reader::new(plain.as_bytes()));
        let header = header.map_err(|error| invalid!("the header is damaged: {}", summary(&error)))?;
        records.encoding = header.encoding;
        Ok((header, records))
    }

    /// Gives each record of `element` to `take`.
    pub fn read(
        &mut self,
        element: &ElementDef,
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

    fn record(&mut self, element: &ElementDef) -> Result<Record, Cause> {
        let parser = Parser::<Record>::new();
        let record = match self.encoding {
            Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut self.rest, element),
            Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut self.rest, element),
            Encoding::Ascii => {
                let line =
                    String::from_utf8_lossy(self.line().ok_or_else(|| invalid!("the file is cut short"))?);
                parser
                    .read_ascii_element(&line, element)
                    .or_else(|_| parser.read_ascii_element(&respell(&line), element))
            }
        };
        record.map_err(|error| match error.kind() {
            std::io::ErrorKind::UnexpectedEof => invalid!("the file is cut short"),
            _ => invalid!("{}", summary(&error)),
        })
    }

    /// The next line that is not blank, trimmed.
    fn line(&mut self) -> Option<&'a [u8]> {
        let text = self.rest.trim_ascii_start();
        let line = text.split_inclusive(|&byte| byte == self.newline).next()?;
        self.rest = &text[line.len()..];
        Some(line.trim_ascii())
    }
}

/// The parser's grammar lacks `.5`, `1.` and `nan`, which C's has. An overflow stands for the last.
fn respell(line: &str) -> String {
    let words = line.split_whitespace().map(|word| match word.parse::<f64>() {
        Ok(number) if number.is_finite() => number.to_string(),
        Ok(_) => "1e999".to_owned(),
        Err(_) => word.to_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The parser's message without its line number, which is not the file's, or its list of tokens.
fn summary(error: &ply_rs_bw::parser::ParseError) -> String {
    let message = error.to_string();
    let message =
        message.split_once(": ").filter(|_| error.line().is_some()).map_or(&*message, |(_, rest)| rest);
    message.split("\tError").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}
