//! PLY, as text or binary of either byte order.

mod header;
mod records;
mod write;

pub use write::ply_bytes;

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::{
    Cause,
    error::invalid,
    import::{self, Geometry, Import},
    polygon,
    texels::Recipe,
    text,
};
use crate::scene::{Encoding, Material};
use header::{Element, Role};
use records::{Record, Records};

#[derive(Default)]
struct Contents {
    positions: Vec<DVec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
    /// The corners of all faces, in turn.
    corners: Vec<u32>,
    corner_counts: Vec<usize>,
    /// For each face, if any face has its own colour or texture coordinates.
    paints: Vec<Paint>,
}

#[derive(Default)]
struct Paint {
    color: Option<Vec4>,
    uvs: Vec<Vec2>,
    texture: usize,
}

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let from_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]).then(|| text::decode(bytes));
    let (header, mut records) = Records::open(from_utf16.as_deref().map_or(bytes, str::as_bytes), import)?;
    let mut contents = Contents::default();
    for element in header.elements.iter().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" if !element.has(Role::Position(0)) || !element.has(Role::Position(1)) => {
                return Err(invalid!("the vertices have no x, y and z"));
            }
            "vertex" => records.read(element, |record| contents.add_vertex(record))?,
            "face" if !element.has(Role::Indices) => {
                return Err(invalid!("the faces have no list named vertex_indices"));
            }
            "face" => records.read(element, |record| contents.add_face(record, import))?,
            "tristrips" => records.read(element, |record| contents.add_strips(record, import))?,
            other => {
                import.warn(if other == "edge" {
                    import::LINES.into()
                } else {
                    format!("the element \"{other}\" was skipped")
                });
                records.read(element, |_| Ok(()))?;
            }
        }
    }
    if let Some(faces) = header.elements.iter().rfind(|element| element.count > 0 || element.name == "face") {
        contents.add_uncounted_faces(faces, &mut records, import)?;
    }
    records.finish(import);
    if contents.corners.is_empty() && !contents.positions.is_empty() {
        import.warn(import::POINTS);
    }
    let used = contents.corners.iter().filter_map(|&index| contents.positions.get(index as usize));
    let origin = import::local_origin(used.copied());
    for (texture, mut geometry) in contents.into_geometry(origin)? {
        decode_colors(&mut geometry.colors, import);
        let material = material(header.textures.get(texture).map(String::as_str), &geometry, import)?;
        let material = import.model.scene.materials.add(material);
        import.add_object(&import.name(), geometry, material, vec![DAffine3::from_translation(origin)])?;
    }
    Ok(())
}

fn material(texture: Option<&str>, geometry: &Geometry, import: &mut Import) -> Result<Material, Cause> {
    let image = texture.map(|name| import.image_file(&import.folder.clone(), name)).transpose()?.flatten();
    let texture = import.texture(Recipe::Plain(Encoding::Srgb), [image, None])?;
    let is_colored = texture.is_some() || !geometry.colors.is_empty();
    Ok(Material { base_color_texture: texture.map(Into::into), ..import::plain_material(is_colored) })
}

fn decode_colors(colors: &mut [Vec4], import: &mut Import) {
    if colors.iter().any(|color| color.w > 0.0 && color.w < 1.0) {
        import.warn("the alpha of colours was skipped");
    }
    import::decode_vertex_colors(colors);
}

impl Contents {
    fn add_vertex(&mut self, record: Record) -> Result<(), Cause> {
        self.positions.push(record.position);
        self.normals.extend(record.normal);
        self.uvs.extend(record.uv);
        self.colors.extend(record.color);
        Ok(())
    }

    fn add_face(&mut self, record: Record, import: &mut Import) -> Result<(), Cause> {
        let indices = record.indices;
        if indices.len() < 3 {
            import.warn(if indices.len() == 2 { import::LINES } else { import::POINTS });
            return Ok(());
        }
        if record.color.is_some() || !record.corner_uvs.is_empty() {
            let uvs =
                record.corner_uvs.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, 1.0 - v as f32));
            self.paints.resize_with(self.corner_counts.len(), Paint::default);
            self.paints.push(Paint { color: record.color, uvs: uvs.collect(), texture: record.texture });
        }
        self.add_corners(&indices, import)
    }

    /// Reads on, if the file's `last` element is its faces and it holds more than the header counts.
    fn add_uncounted_faces(
        &mut self,
        last: &Element,
        records: &mut Records,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let vertices = 0.0..self.positions.len() as f64;
        let is_sound = |record: &Record| {
            last.name == "face"
                && record.indices.len() >= 3
                && record.indices.iter().all(|index| vertices.contains(index) && index.fract() == 0.0)
        };
        let mut held = last.count;
        while let Some(record) = records.surplus(last, is_sound) {
            self.add_face(record, import)?;
            held += 1;
        }
        if held > last.count {
            import.warn(format!("the header counts {} faces, but all {held} were read", last.count));
        }
        Ok(())
    }

    /// An index of −1 starts another strip.
    fn add_strips(&mut self, record: Record, import: &mut Import) -> Result<(), Cause> {
        for strip in record.indices.split(|&index| index == -1.0) {
            for (i, run) in strip.windows(3).enumerate() {
                self.add_corners(&[run[0], run[1 + i % 2], run[2 - i % 2]], import)?;
            }
        }
        Ok(())
    }

    fn add_corners(&mut self, indices: &[f64], import: &mut Import) -> Result<(), Cause> {
        if let Some(index) = indices.iter().find(|&&index| f64::from(index as u32) != index) {
            return Err(invalid!("{index} is not the index of a vertex"));
        }
        self.corners.extend(indices.iter().map(|&index| index as u32));
        self.corner_counts.push(indices.len());
        import.count_triangles(indices.len() - 2, 1)
    }

    /// One mesh for each texture, relative to `origin`.
    fn into_geometry(self, origin: DVec3) -> Result<BTreeMap<usize, Geometry>, Cause> {
        let mut shared = Geometry {
            positions: import::measured_from(origin, &self.positions),
            normals: self.normals,
            uvs: [self.uvs, Vec::new()],
            colors: self.colors,
            ..Geometry::default()
        };
        let mut meshes: BTreeMap<usize, Geometry> = BTreeMap::new();
        let mut corners = self.corners.as_slice();
        for (index, &count) in self.corner_counts.iter().enumerate() {
            let face;
            (face, corners) = corners.split_at(count);
            polygon::triangulate(face, &shared.positions, &mut shared.triangles)?;
            if !self.paints.is_empty() {
                let paint = self.paints.get(index);
                let painted = paint.unwrap_or(&Paint::default()).apply(face, &shared)?;
                meshes.entry(paint.map_or(0, |paint| paint.texture)).or_default().append(painted);
                shared.triangles.clear();
            }
        }
        Ok(if self.paints.is_empty() { BTreeMap::from([(0, shared)]) } else { meshes })
    }
}

impl Paint {
    /// `face` with vertices of its own.
    fn apply(&self, face: &[u32], shared: &Geometry) -> Result<Geometry, Cause> {
        fn pick<T: Copy>(face: &[u32], values: &[T]) -> Vec<T> {
            face.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
        }
        let uvs = if self.uvs.len() == face.len() { self.uvs.clone() } else { pick(face, &shared.uvs[0]) };
        let mut own = Geometry {
            positions: pick(face, &shared.positions),
            normals: pick(face, &shared.normals),
            uvs: [uvs, Vec::new()],
            colors: self.color.map_or_else(|| pick(face, &shared.colors), |color| vec![color; face.len()]),
            ..Geometry::default()
        };
        polygon::triangulate(&Vec::from_iter(0..face.len() as u32), &own.positions, &mut own.triangles)?;
        Ok(own)
    }
}
