//! Wavefront OBJ, with its MTL libraries.

mod feed;
mod library;
mod material;
mod statements;

use std::{collections::HashMap, hash::Hash, io::BufReader};

use glam::{DAffine3, Vec2, Vec3};

use super::{
    Cause,
    error::invalid,
    files,
    import::{self, Geometry, Import},
    polygon,
};
use feed::{Feed, Run};
use library::Libraries;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let text = files::text(bytes);
    let mut feed = Feed::new(&text);
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let parsed = tobj::load_obj_buf(&mut BufReader::new(&mut feed), &options, |_| Ok(Default::default()));
    if let Some(fault) = feed.fault {
        return Err(Cause::Invalid(fault));
    }
    if !feed.has_vertices() {
        return Err(invalid!("this is not OBJ, or is empty: it has no vertices"));
    }
    feed.skipped.iter().for_each(|warning| import.warn(warning));
    if feed.runs.is_empty() && feed.skipped.is_empty() {
        import.warn(import::POINTS);
    }

    let models = parsed.map_err(|error| invalid!("{error}"))?.0;
    let runs = feed.runs.iter().zip(models).map(|(run, model)| Ok((run, geometry(model.mesh, import)?)));
    let mut groups =
        merge(runs.collect::<Result<_, Cause>>()?, |run| (&run.name, &run.material, run.smoothing));
    for (_, geometry) in groups.iter_mut().filter(|(run, _)| run.smoothing != 0) {
        geometry.normals = smooth_normals(geometry);
    }
    let objects = merge(groups, |run| (&run.name, &run.material));
    let mut libraries =
        Libraries::read(&feed.libraries, objects.iter().any(|(run, _)| run.material.is_some()), import);
    for (run, mut geometry) in objects {
        import::decode_vertex_colors(&mut geometry.colors);
        let material = libraries.material(run.material.as_deref(), !geometry.colors.is_empty(), import)?;
        let name = if run.name.is_empty() { import.name() } else { run.name.clone() };
        import.add_object(&name, geometry, material, vec![DAffine3::from_translation(feed.origin)])?;
    }
    Ok(())
}

/// Joins the parts that have the same key, in the order of their first faces.
fn merge<'a, K: Eq + Hash>(
    parts: Vec<(&'a Run, Geometry)>,
    key: impl Fn(&'a Run) -> K,
) -> Vec<(&'a Run, Geometry)> {
    let (mut merged, mut places) = (Vec::<(&Run, Geometry)>::new(), HashMap::new());
    for (run, geometry) in parts {
        let place = *places.entry(key(run)).or_insert(merged.len());
        match merged.get_mut(place) {
            Some((_, earlier)) => earlier.append(geometry),
            None => merged.push((run, geometry)),
        }
    }
    merged
}

fn geometry(mesh: tobj::Mesh, import: &mut Import) -> Result<Geometry, Cause> {
    let vectors =
        |numbers: &[f32]| numbers.as_chunks::<3>().0.iter().map(|&v| Vec3::from(v)).collect::<Vec<_>>();
    let uvs = mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
    let mut geometry = Geometry {
        positions: vectors(&mesh.positions),
        triangles: Vec::new(),
        normals: vectors(&mesh.normals),
        uvs: [uvs.collect(), Vec::new()],
        colors: vectors(&mesh.vertex_color).into_iter().map(|color| color.extend(1.0)).collect(),
    };
    // `tobj` lists no corner counts when every face is a triangle.
    let mut counts = mesh.face_arities.iter().map(|&count| count as usize);
    let mut corners = mesh.indices.as_slice();
    while let Some((face, rest)) = corners.split_at_checked(counts.next().unwrap_or(3)) {
        import.count_triangles(face.len() - 2, 1)?;
        polygon::triangulate(face, &geometry.positions, &mut geometry.triangles)?;
        corners = rest;
    }
    Ok(geometry)
}

/// At each position, the mean normal of the faces around it, weighted by area.
fn smooth_normals(geometry: &Geometry) -> Vec<Vec3> {
    let key = |position: &Vec3| position.to_array().map(f32::to_bits);
    let mut sums: HashMap<[u32; 3], Vec3> = HashMap::new();
    for triangle in &geometry.triangles {
        let [a, b, c] = triangle.map(|index| geometry.positions[index as usize]);
        for corner in [a, b, c] {
            *sums.entry(key(&corner)).or_default() += (b - a).cross(c - a);
        }
    }
    geometry.positions.iter().map(|position| sums.get(&key(position)).copied().unwrap_or_default()).collect()
}
