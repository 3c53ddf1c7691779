//! Meshes that are the cage of a smooth surface.

use ufbx::{Mesh, MeshRoot, SubdivideOpts, SubdivisionDisplayMode};

use super::values;
use crate::io::{Cause, import::Import, limits::Budget};

/// Fewer levels are made where the file's would give a mesh more corners than this.
const MOST_CORNERS: usize = 1 << 22;
/// About what the library needs for each corner that it makes.
const CORNER_BYTES: usize = 64;
/// A new point follows at most this many of the cage's. A mesh of quads needs 16.
const MOST_SOURCES: usize = 64;

/// The mesh after Catmull-Clark subdivision, if the file asks for that.
pub fn smoothed(cage: &Mesh, budget: &Budget, import: &mut Import) -> Result<Option<MeshRoot>, Cause> {
    let wanted = match (cage.subdivision_display_mode, cage.subdivision_render_levels) {
        (SubdivisionDisplayMode::Disabled | SubdivisionDisplayMode::Hull, _) => 0,
        (_, 0) => cage.subdivision_preview_levels,
        (_, levels) => levels,
    };
    if wanted == 0 || cage.num_triangles == 0 {
        return Ok(None);
    }
    // Each level makes four corners of one.
    let levels = wanted.min((MOST_CORNERS / cage.num_indices).checked_ilog(4).unwrap_or(0));
    if levels == 0 || !is_sound(cage) {
        import.warn(
            "a mesh that asks for subdivision is too large or damaged for it, and is drawn as its cage",
        );
        return Ok(None);
    }
    budget.spend(cage.num_indices << (2 * levels), CORNER_BYTES)?;
    import.warn(format!("subdivision surfaces are approximated by their mesh at level {levels}"));
    let options = SubdivideOpts {
        evaluate_source_vertices: cage.skin_deformers.count + cage.blend_deformers.count > 0,
        max_source_vertices: MOST_SOURCES,
        ..Default::default()
    };
    cage.subdivide(levels as usize, options).map(Some).map_err(values::fault)
}

/// Whether every index of an attribute has a value. The library follows them unchecked.
fn is_sound(cage: &Mesh) -> bool {
    let uvs = cage.uv_sets.iter().map(|set| (&set.vertex_uv.indices, set.vertex_uv.values.count));
    let colors = cage.color_sets.iter().map(|set| (&set.vertex_color.indices, set.vertex_color.values.count));
    let creases = [(&cage.vertex_crease.indices, cage.vertex_crease.values.count)];
    uvs.chain(colors)
        .chain(creases)
        .all(|(indices, count)| indices.iter().all(|&index| (index as usize) < count))
}

/// The file's points of which `point` is a weighted mean: only itself, unless `mesh` was smoothed.
pub fn sources(mesh: &Mesh, point: u32) -> impl Iterator<Item = (u32, f64)> {
    let smoothed = mesh.subdivision_result.as_ref().and_then(|result| {
        let range = result.source_vertex_ranges.get(point as usize)?;
        result.source_vertex_weights.get(range.weight_begin as usize..)?.get(..range.num_weights as usize)
    });
    let shares = smoothed.into_iter().flatten().map(|source| (source.index, source.weight));
    shares.chain(smoothed.is_none().then_some((point, 1.0)))
}
