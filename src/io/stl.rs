//! STL, as text or binary, with both conventions for colouring a binary facet.

use std::io::{Cursor, ErrorKind};

use glam::{DAffine3, Vec3, Vec4};

use super::{
    Cause,
    error::invalid,
    files,
    import::{self, Geometry, Import},
};

/// Eighty bytes of free text, then the number of facets.
const HEADER: usize = 84;
/// A normal, three corners and two bytes for any use.
const FACET: usize = 50;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let claimed =
        bytes.get(HEADER - 4..).and_then(<[u8]>::first_chunk).map(|n| u64::from(u32::from_le_bytes(*n)));
    let held = (bytes.len().saturating_sub(HEADER) / FACET) as u64;
    // A binary header may start with "solid" too, but text never holds a count that small.
    let mut geometry = match claimed {
        Some(claimed) if claimed <= held => binary(&bytes[..HEADER + FACET * claimed as usize])?,
        _ => text(&files::text(bytes)).unwrap_or_else(|| match claimed {
            Some(claimed) => Err(invalid!(
                "the file is cut short or is not STL: it claims {claimed} triangles and has room for {held}"
            )),
            None => Err(invalid!("the file is cut short or is not STL")),
        })?,
    };
    let count = geometry.positions.len() / 3;
    import.count_triangles(count, 1)?;
    geometry.triangles = (0..count as u32).map(|facet| [3 * facet, 3 * facet + 1, 3 * facet + 2]).collect();
    let material = import.model.scene.materials.add(import::plain_material(!geometry.colors.is_empty()));
    import.add_object(&import.name(), geometry, material, vec![DAffine3::IDENTITY])
}

fn binary(bytes: &[u8]) -> Result<Geometry, Cause> {
    let (header, facets) = bytes.split_at(HEADER);
    let mut untitled = bytes.to_vec();
    untitled[0] = 0;
    Ok(Geometry {
        positions: corners(untitled)?,
        colors: colors(header, facets.as_chunks().0),
        ..Geometry::default()
    })
}

/// `None` when it is not text STL. `stl_io` takes one solid in lower case with finite normals, so
/// the file is put in that form; normals are not used.
fn text(text: &str) -> Option<Result<Geometry, Cause>> {
    let starts =
        |line: &str, word: &str| line.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    if !starts(text.trim_start(), "solid") || text.lines().take(3).any(|line| line.contains('\0')) {
        return None;
    }
    let mut plain = String::from("solid all\n");
    let mut is_closed = false;
    for line in text.split(['\n', '\r']).map(str::trim) {
        if starts(line, "solid") || starts(line, "endsolid") || starts(line, "end solid") {
            is_closed = starts(line, "end");
        } else if !is_closed && !starts(line, "color") {
            plain.push_str(if starts(line, "facet") { "facet normal 0 0 0" } else { line });
            plain.push('\n');
        }
    }
    if !is_closed {
        return Some(Err(invalid!("the file is cut short: it has no \"endsolid\"")));
    }
    plain.make_ascii_lowercase();
    plain.push_str("endsolid\n");
    Some(corners(plain.into_bytes()).map(|positions| Geometry { positions, ..Geometry::default() }))
}

fn corners(bytes: Vec<u8>) -> Result<Vec<Vec3>, Cause> {
    let mut positions = Vec::new();
    for (index, facet) in stl_io::create_stl_reader(&mut Cursor::new(bytes))?.enumerate() {
        let facet = facet.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => invalid!("the file is cut short in facet {}", index + 1),
            _ => invalid!("facet {}: {error}", index + 1),
        })?;
        positions.extend(facet.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(positions)
}

/// One for each corner, or none. A facet's spare bytes hold five bits a channel.
///
/// Materialise Magics puts "COLOR=" and a default in the header, red in the low bits, and clears
/// the top bit on a facet with its own colour. VisCAM puts blue in the low bits and sets the top one.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Vec<Vec4> {
    let magics = header.windows(9).find_map(|text| text.strip_prefix(b"COLOR="));
    let own = |facet: &[u8; FACET]| {
        let bits = u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]);
        let shifts = if magics.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        let color = Vec3::from(shifts.map(|shift| f32::from(bits >> shift & 31) / 31.0));
        ((bits >> 15 == 0) == magics.is_some()).then(|| import::from_srgb(color))
    };
    // Writers that copy a Magics header but know nothing of colour leave every facet at zero.
    let is_colored = facets.iter().any(|facet| facet[FACET - 2..] != [0, 0] && own(facet).is_some());
    let default =
        magics.map(|rgb| import::from_srgb(Vec3::new(rgb[0].into(), rgb[1].into(), rgb[2].into()) / 255.0));
    if !is_colored && default.is_none() {
        return Vec::new();
    }
    let default = default.unwrap_or(import::plain_material(false).base_color);
    facets.iter().flat_map(|facet| [own(facet).filter(|_| is_colored).unwrap_or(default); 3]).collect()
}
