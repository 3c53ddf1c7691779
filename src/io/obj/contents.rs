//! What an OBJ file says: its arrays, and its faces sorted by name and material.

use std::{collections::HashMap, ops::Range};

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::statements::{Statement, statements};
use crate::io::{
    Cause,
    error::invalid,
    import::{self, Import},
    limits,
    text::Numbers,
};

/// Statements that change nothing in a polygonal model's picture, or are part of a free-form one.
const PASSED_OVER: [&str; 22] = [
    "bevel",
    "bmat",
    "c_interp",
    "con",
    "cstype",
    "ctech",
    "d_interp",
    "deg",
    "end",
    "hole",
    "lod",
    "maplib",
    "mg",
    "parm",
    "scrv",
    "shadow_obj",
    "sp",
    "stech",
    "step",
    "trace_obj",
    "trim",
    "vp",
];

/// Places in the file's arrays. All corners of a face have a `uv` or a `normal`, or none has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

pub struct Face {
    pub corners: Range<usize>,
    /// Its smoothing group; 0 if it is flat or has normals.
    pub smoothing: u32,
}

/// The faces that have one name and one material.
pub struct Part {
    pub name: String,
    pub material: Option<String>,
    pub faces: Vec<Face>,
}

#[derive(Default)]
pub struct Contents {
    pub positions: Vec<DVec3>,
    /// Linear, for the positions up to the last that has a colour. Those that have none are white.
    pub colors: Vec<Vec4>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    pub corners: Vec<Corner>,
    /// In the order of their first faces.
    pub parts: Vec<Part>,
    pub libraries: Vec<String>,
}

#[derive(Default)]
struct Parser {
    contents: Contents,
    numbers: Numbers,
    /// The runs of `contents.colors` whose vertices have no colour.
    uncolored: Vec<Range<usize>>,
    name: String,
    material: Option<String>,
    smoothing: u32,
    /// The part that faces go to, once one has since the name or material changed.
    part: Option<usize>,
    parts: HashMap<(String, Option<String>), usize>,
    /// The first statement that OBJ does not have.
    unknown: Option<String>,
}

impl Contents {
    pub fn parse(text: &str, import: &mut Import) -> Result<Self, Cause> {
        let mut parser = Parser::default();
        for statement in statements(text) {
            parser
                .take(&statement, import)
                .map_err(|cause| cause.within(format_args!("line {}", statement.line)))?;
        }
        parser.numbers.warning().into_iter().chain(parser.unknown).for_each(|warning| import.warn(warning));
        import::decode_vertex_colors(&mut parser.contents.colors);
        // White is filled in last, since the file's own colours may run to 1 or to 255.
        for run in parser.uncolored {
            parser.contents.colors[run].fill(Vec4::ONE);
        }
        Ok(parser.contents)
    }
}

impl Parser {
    fn take(&mut self, statement: &Statement, import: &mut Import) -> Result<(), Cause> {
        match &*statement.keyword() {
            "v" => self.vertex(statement),
            "vt" => {
                let [u, v] = self.numbers(statement).map(|number| number.unwrap_or(0.0) as f32);
                self.contents.uvs.push(Vec2::new(u, 1.0 - v));
            }
            "vn" => {
                let normal = self.numbers(statement).map(|number| number.unwrap_or(0.0) as f32);
                self.contents.normals.push(normal.into());
            }
            "f" | "fo" => self.face(statement, import)?,
            "o" | "g" if statement.rest().is_empty() => {}
            "o" | "g" => (self.name, self.part) = (statement.rest().to_owned(), None),
            "usemtl" => (self.material, self.part) = (Some(statement.rest().to_owned()), None),
            "s" => {
                let group = statement.words().next();
                self.smoothing =
                    group.map_or(0, |word| word.parse().unwrap_or(word.eq_ignore_ascii_case("on").into()));
            }
            "mtllib" => self.contents.libraries.push(statement.rest().to_owned()),
            "l" => import.warn(import::LINES),
            "p" => import.warn(import::POINTS),
            "curv" | "curv2" | "surf" => import.warn("free-form curves and surfaces were skipped"),
            other if PASSED_OVER.contains(&other) || self.unknown.is_some() => {}
            other => {
                self.unknown = Some(format!(
                    "lines that are not OBJ were skipped, such as \"{other}\" in line {}",
                    statement.line
                ));
            }
        }
        Ok(())
    }

    fn numbers<const N: usize>(&mut self, statement: &Statement) -> [Option<f64>; N] {
        let mut words = statement.words();
        std::array::from_fn(|_| words.next().map(|word| self.numbers.read(word)))
    }

    fn vertex(&mut self, statement: &Statement) {
        let [x, y, z, red, green, blue] = self.numbers(statement);
        let Contents { positions, colors, .. } = &mut self.contents;
        if let (Some(red), Some(green), Some(blue)) = (red, green, blue) {
            if colors.len() < positions.len() {
                self.uncolored.push(colors.len()..positions.len());
                colors.resize(positions.len(), Vec4::ZERO);
            }
            colors.push(DVec3::new(red, green, blue).as_vec3().extend(1.0));
        }
        positions.push([x, y, z].map(|number| number.unwrap_or(f64::NAN)).into());
    }

    fn face(&mut self, statement: &Statement, import: &mut Import) -> Result<(), Cause> {
        let first = self.contents.corners.len();
        for word in statement.words() {
            let corner = self.corner(word)?;
            self.contents.corners.push(corner);
        }
        let corners = &mut self.contents.corners[first..];
        if corners.len() < 3 {
            import.warn(if corners.len() == 2 { import::LINES } else { import::POINTS });
            self.contents.corners.truncate(first);
            return Ok(());
        }
        limits::FACE_CORNERS.check(corners.len() as u64)?;
        import.count_triangles(corners.len() - 2, 1)?;
        let has_uvs = corners.iter().all(|corner| corner.uv.is_some());
        let has_normals = corners.iter().all(|corner| corner.normal.is_some());
        for corner in &mut *corners {
            (corner.uv, corner.normal) =
                (corner.uv.filter(|_| has_uvs), corner.normal.filter(|_| has_normals));
        }
        let face = Face {
            corners: first..first + corners.len(),
            smoothing: if has_normals { 0 } else { self.smoothing },
        };
        let parts = &mut self.contents.parts;
        let part = *self.part.get_or_insert_with(|| {
            *self.parts.entry((self.name.clone(), self.material.clone())).or_insert_with(|| {
                parts.push(Part {
                    name: self.name.clone(),
                    material: self.material.clone(),
                    faces: Vec::new(),
                });
                parts.len() - 1
            })
        });
        parts[part].faces.push(face);
        Ok(())
    }

    /// Indices count from 1, or back from the latest entry.
    fn corner(&self, word: &str) -> Result<Corner, Cause> {
        let mut indices = word.splitn(3, '/');
        let mut place = |what: &str, count: usize, is_needed: bool| {
            let index = indices.next().filter(|index| !index.is_empty()).unwrap_or("0");
            let index: i64 = index.parse().map_err(|_| invalid!("\"{word}\" is not a corner of a face"))?;
            if !is_needed && (index == 0 || count == 0) {
                return Ok(None);
            }
            let place = if index < 0 { index + count as i64 } else { index - 1 };
            match u32::try_from(place) {
                Ok(place) if (place as usize) < count => Ok(Some(place)),
                _ => Err(invalid!("a face uses {what} {index}, but only {count} come before it")),
            }
        };
        let Contents { positions, uvs, normals, .. } = &self.contents;
        Ok(Corner {
            position: place("vertex", positions.len(), true)?.unwrap_or_default(),
            uv: place("texture coordinate", uvs.len(), false)?,
            normal: place("normal", normals.len(), false)?,
        })
    }
}
