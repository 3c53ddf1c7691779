//! Wavefront OBJ, with its MTL libraries.

mod contents;
mod library;
mod material;
mod smoothing;
mod statements;

use glam::{DAffine3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    Cause,
    error::invalid,
    import::{self, Geometry, Import},
    polygon, text,
};
use contents::{Contents, Corner, Part};
use library::Libraries;
use smoothing::Smoothing;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let mut contents = Contents::parse(&text::decode(bytes), import)?;
    if contents.positions.is_empty() {
        return Err(invalid!("this is not OBJ, or is empty: it has no vertices"));
    }
    if contents.parts.is_empty() {
        import.warn(import::POINTS);
    }
    let origin = import::local_origin(
        contents.corners.iter().map(|corner| contents.positions[corner.position as usize]),
    );
    let positions = import::measured_from(origin, &std::mem::take(&mut contents.positions));
    let smoothing = Smoothing::new(&contents, &positions);
    let mut libraries = Libraries::read(
        &contents.libraries,
        contents.parts.iter().any(|part| part.material.is_some()),
        import,
    );
    for part in &contents.parts {
        let geometry = geometry(part, &contents, &positions, &smoothing)?;
        let material = libraries.material(part.material.as_deref(), !geometry.colors.is_empty(), import)?;
        let name = if part.name.is_empty() { import.name() } else { part.name.clone() };
        import.add_object(&name, geometry, material, vec![DAffine3::from_translation(origin)])?;
    }
    // A warning that quotes a name outside ASCII may be due to the encoding.
    let quotes_odd_name = import.model.warnings.iter().any(|warning| !warning.is_ascii());
    if quotes_odd_name && (libraries.has_code_page || !text::is_unicode(bytes)) {
        import.warn(
            "the OBJ or its MTL is not Unicode, so names were read as Windows-1252; save them as UTF-8",
        );
    }
    Ok(())
}

/// A vertex for each different corner.
fn geometry(
    part: &Part,
    contents: &Contents,
    positions: &[Vec3],
    smoothing: &Smoothing,
) -> Result<Geometry, Cause> {
    let mut geometry = Geometry::default();
    let (mut numbers, mut vertices, mut outline) =
        (FxHashMap::default(), Vec::<(Corner, u32)>::new(), Vec::new());
    for face in &part.faces {
        outline.clear();
        outline.extend(contents.corners[face.corners.clone()].iter().map(|&corner| {
            *numbers.entry((corner, face.smoothing)).or_insert_with(|| {
                vertices.push((corner, face.smoothing));
                geometry.positions.push(positions[corner.position as usize]);
                vertices.len() as u32 - 1
            })
        }));
        polygon::triangulate(&outline, &geometry.positions, &mut geometry.triangles)?;
    }
    if vertices.iter().any(|(corner, group)| corner.normal.is_some() || *group != 0) {
        let normal = |&(corner, group): &(Corner, u32)| match corner.normal {
            Some(normal) => contents.normals[normal as usize],
            None if group == 0 => Vec3::ZERO,
            None => smoothing.normal(corner.position, group),
        };
        geometry.normals = vertices.iter().map(normal).collect();
    }
    let corners = || vertices.iter().map(|(corner, _)| corner);
    if corners().any(|corner| corner.uv.is_some()) {
        geometry.uvs[0] =
            corners().map(|c| c.uv.map_or(Vec2::ZERO, |uv| contents.uvs[uv as usize])).collect();
    }
    if !contents.colors.is_empty() {
        let color = |corner: &Corner| contents.colors.get(corner.position as usize).copied();
        geometry.colors = corners().map(|corner| color(corner).unwrap_or(Vec4::ONE)).collect();
    }
    Ok(geometry)
}
