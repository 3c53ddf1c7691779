//! STL, as text or binary, with both conventions for colouring a binary facet.

use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::{
    Cause,
    error::invalid,
    import::{self, Geometry, Import},
    polygon,
    text::{self, Numbers},
};

/// Eighty bytes of free text, then the number of facets.
const HEADER: usize = 84;
/// A normal, three corners and two bytes for any use.
const FACET: usize = 50;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let (geometry, origin) = if is_text(bytes) {
        text(&text::decode(bytes), import)?
    } else {
        (binary(bytes, import)?, DVec3::ZERO)
    };
    import.count_triangles(geometry.triangles.len(), 1)?;
    let material = import.model.scene.materials.add(import::plain_material(!geometry.colors.is_empty()));
    import.add_object(&import.name(), geometry, material, vec![DAffine3::from_translation(origin)])
}

fn claimed_facets(bytes: &[u8]) -> Option<usize> {
    bytes.get(HEADER - 4..)?.first_chunk().map(|count| u32::from_le_bytes(*count) as usize)
}

/// A binary header may start with "solid" too, but its count fits the size or a zero byte comes soon.
fn is_text(bytes: &[u8]) -> bool {
    /// Room for comments before the first keyword.
    const OPENING: usize = 4096;
    let fits =
        claimed_facets(bytes).is_some_and(|count| count.checked_mul(FACET) == Some(bytes.len() - HEADER));
    let opening = text::decode(&bytes[..bytes.len().min(OPENING)]).to_lowercase();
    let has_keyword = text::words(&opening).any(|word| word.starts_with("solid") || word == "facet");
    !fits
        && has_keyword
        && !opening.trim_end_matches(text::is_space).chars().take(HEADER + FACET).any(|c| c == '\0')
}

fn binary(bytes: &[u8], import: &mut Import) -> Result<Geometry, Cause> {
    let claimed = claimed_facets(bytes).ok_or_else(|| invalid!("the file is cut short or is not STL"))?;
    let (header, body) = bytes.split_at(HEADER);
    let held = body.len() / FACET;
    if claimed > held {
        return Err(invalid!(
            "the file is cut short or is not STL: it claims {claimed} triangles and has room for {held}"
        ));
    }
    let stripped = without_attributes(body, claimed);
    let facets = stripped.as_deref().unwrap_or_else(|| &body.as_chunks().0[..counted(body, claimed, import)]);
    let corners = facets.iter().flat_map(|facet| facet[12..48].as_chunks::<12>().0);
    let point = |bytes: &[u8; 12]| {
        Vec3::from_array(std::array::from_fn(|i| f32::from_le_bytes(bytes.as_chunks().0[i])))
    };
    Ok(Geometry {
        positions: corners.map(point).collect(),
        triangles: (0..facets.len() as u32).map(|facet| [3 * facet, 3 * facet + 1, 3 * facet + 2]).collect(),
        colors: colors(header, facets),
        ..Geometry::default()
    })
}

/// The format meant a facet's spare bytes to count further bytes that follow it. They hold colours
/// or rubbish far more often, so that is believed only if it accounts for the file's size exactly.
fn without_attributes(mut body: &[u8], claimed: usize) -> Option<Vec<[u8; FACET]>> {
    if body.len() == claimed * FACET {
        return None;
    }
    let mut facets = Vec::new();
    while !body.is_empty() {
        let (&(mut facet), rest) = body.split_first_chunk::<FACET>()?;
        body = rest.get(usize::from(u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]))..)?;
        facet[FACET - 2..].fill(0);
        facets.push(facet);
    }
    (facets.len() == claimed).then_some(facets)
}

/// How many facets there are. A writer that streams them may never go back to fill in the count.
fn counted(body: &[u8], claimed: usize, import: &mut Import) -> usize {
    let surplus = &body[claimed * FACET..];
    if surplus.iter().all(|&byte| text::is_space(byte.into())) {
        return claimed;
    }
    let held = if claimed == 0 || surplus.len().is_multiple_of(FACET) { body.len() / FACET } else { claimed };
    if held > claimed {
        import.warn(format!("the header counts {claimed} triangles, but all {held} were read"));
    }
    if body.len() > held * FACET {
        import.warn(format!("{} bytes after the last triangle were skipped", body.len() - held * FACET));
    }
    held
}

/// Only the words matter, not the lines, and of them only the vertices and what ends a facet. Also
/// returns the point that positions are measured from.
fn text(text: &str, import: &mut Import) -> Result<(Geometry, DVec3), Cause> {
    let starts =
        |word: &str, start: &str| word.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
    let (mut positions, mut ends, mut numbers) = (Vec::new(), vec![0], Numbers::default());
    let mut words = text::words(text).peekable();
    // What the last "end" closed, unless a vertex has come since.
    let mut closed = "";
    while let Some(word) = words.next() {
        if word.eq_ignore_ascii_case("vertex")
            && words.peek().is_some_and(|next| text::number(next).is_some())
        {
            let mut coordinate = || {
                let word =
                    words.next_if(|word| !["vertex", "end"].iter().any(|keyword| starts(word, keyword)));
                word.map_or(f64::NAN, |word| numbers.read(word))
            };
            positions.push(DVec3::new(coordinate(), coordinate(), coordinate()));
            closed = "";
        } else if ["end", "facet", "outer"].iter().any(|keyword| starts(word, keyword)) {
            ends.extend((ends.last() != Some(&positions.len())).then_some(positions.len()));
            closed = match word {
                _ if starts(closed, "solid") => closed,
                _ if word.eq_ignore_ascii_case("end") => words.next().unwrap_or_default(),
                _ if starts(word, "end") => word[3..].trim_start_matches('_'),
                _ => "",
            };
        }
    }
    if starts(closed, "facet") {
        import.warn("the file has no \"endsolid\", so it may have been cut short");
    } else if !starts(closed, "solid") {
        return Err(invalid!("the file is cut short in facet {}", ends.len()));
    }
    numbers.warning().into_iter().for_each(|warning| import.warn(warning));
    let origin = import::local_origin(positions.iter().copied());
    let mut geometry =
        Geometry { positions: import::measured_from(origin, &positions), ..Geometry::default() };
    for facet in ends.windows(2) {
        match Vec::from_iter(facet[0] as u32..facet[1] as u32) {
            face if face.len() < 3 => import.warn("facets with fewer than three corners were skipped"),
            face => polygon::triangulate(&face, &geometry.positions, &mut geometry.triangles)?,
        }
    }
    Ok((geometry, origin))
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
