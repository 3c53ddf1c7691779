//! The header: how the records are encoded, and what each one holds.

use crate::io::{Cause, error::invalid, import::Import, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

/// A number's type, with its size in bytes.
#[derive(Clone, Copy)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

/// What a property means, under any of the names that writers give it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Position(usize),
    Normal(usize),
    Uv(usize),
    Color(usize),
    /// Which of the header's textures a face has.
    Texture,
    Indices,
    /// Two numbers for each corner of a face.
    CornerUvs,
    Unused,
}

pub struct Property {
    pub role: Role,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
}

impl Header {
    /// Takes `lines` up to the header's last.
    pub fn parse<'a>(mut lines: impl Iterator<Item = &'a [u8]>, import: &mut Import) -> Result<Self, Cause> {
        if !lines.next().is_some_and(|line| line.eq_ignore_ascii_case(b"ply")) {
            return Err(invalid!("this is not PLY: it does not start with \"ply\""));
        }
        let (mut format, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
        for line in lines.map(text::decode) {
            let lower = line.to_ascii_lowercase();
            let damaged = || invalid!("the header is damaged at \"{line}\"");
            match text::words(&lower).collect::<Vec<_>>()[..] {
                ["format", "ascii", ..] => format = Some(Format::Text),
                ["format", "binary_little_endian", ..] => format = Some(Format::LittleEndian),
                ["format", "binary_big_endian", ..] => format = Some(Format::BigEndian),
                ["element", name, count, ..] => {
                    let count = count.parse().map_err(|_| damaged())?;
                    elements.push(Element { name: name.to_owned(), count, properties: Vec::new() });
                }
                ["property", ref words @ ..] => {
                    let property = Property::parse(words).ok_or_else(damaged)?;
                    elements.last_mut().ok_or_else(damaged)?.properties.push(property);
                }
                ["format" | "element", ..] => return Err(damaged()),
                ["comment", marker @ "texturefile", ..] => {
                    let start = lower.find(marker).unwrap_or_default() + marker.len();
                    textures.push(line[start..].trim().to_owned());
                }
                ["comment" | "obj_info", ..] | [] => {}
                ["end_header", ..] => {
                    let format = format.ok_or_else(|| invalid!("the header names no format"))?;
                    return Ok(Self { format, elements, textures });
                }
                _ => import.warn("stray lines in the header were skipped"),
            }
        }
        Err(invalid!("the file is cut short: it has no \"end_header\""))
    }
}

impl Element {
    pub fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }
}

impl Property {
    fn parse(words: &[&str]) -> Option<Self> {
        match *words {
            ["list", length, scalar, name, ..] => {
                let role = match name {
                    "vertex_indices" | "vertex_index" => Role::Indices,
                    "texcoord" => Role::CornerUvs,
                    _ => Role::Unused,
                };
                Some(Self { role, scalar: Scalar::parse(scalar)?, length: Some(Scalar::parse(length)?) })
            }
            [scalar, name, ..] => {
                Some(Self { role: Role::of_number(name), scalar: Scalar::parse(scalar)?, length: None })
            }
            _ => None,
        }
    }
}

impl Role {
    fn of_number(name: &str) -> Self {
        match name {
            "x" => Self::Position(0),
            "y" => Self::Position(1),
            "z" => Self::Position(2),
            "nx" => Self::Normal(0),
            "ny" => Self::Normal(1),
            "nz" => Self::Normal(2),
            "s" | "u" | "texture_s" | "texture_u" => Self::Uv(0),
            "t" | "v" | "texture_t" | "texture_v" => Self::Uv(1),
            "red" | "r" | "diffuse_red" => Self::Color(0),
            "green" | "g" | "diffuse_green" => Self::Color(1),
            "blue" | "b" | "diffuse_blue" => Self::Color(2),
            "alpha" => Self::Color(3),
            "texnumber" => Self::Texture,
            _ => Self::Unused,
        }
    }
}

impl Scalar {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::Signed(1),
            "uchar" | "uint8" => Self::Unsigned(1),
            "short" | "int16" => Self::Signed(2),
            "ushort" | "uint16" => Self::Unsigned(2),
            "int" | "int32" => Self::Signed(4),
            "uint" | "uint32" => Self::Unsigned(4),
            "int64" => Self::Signed(8),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return None,
        })
    }

    /// The value of a full colour channel.
    pub fn white(self) -> f64 {
        match self {
            Self::Signed(1) => 127.0,
            Self::Unsigned(2) => 65_535.0,
            Self::Float(_) => 1.0,
            _ => 255.0,
        }
    }

    /// Takes one number off the front of `bytes`.
    pub fn take(self, bytes: &mut &[u8], format: Format) -> Option<f64> {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        let own = bytes.split_off(..size)?.iter();
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = if format == Format::BigEndian { own.fold(0, append) } else { own.rev().fold(0, append) };
        let unused = 64 - 8 * size;
        Some(match self {
            Self::Signed(_) => ((bits << unused).cast_signed() >> unused) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Float(4) => f32::from_bits(bits as u32).into(),
            Self::Float(_) => f64::from_bits(bits),
        })
    }
}
