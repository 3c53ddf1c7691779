//! Gives every surface its place on a lightmap.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2};
use rayon::prelude::*;
use uvunwrap::{Atlas, Density, MeshInput, Options, OutputMesh, Packing};

use super::{
    cuts::{self, Shard},
    error::BakeError,
    extent::Extent,
    geometry::area_vector,
    obstacles::{Group, Obstacles, Sides},
    own_uvs,
    progress::Progress,
};
use crate::scene::{Mesh, UvSet, world};

/// Empty texels around each chart. One would do for bilinear filtering, and the second is for bicubic.
const PADDING: u32 = 2;
/// In degrees, from a face to its chart's mean. Wider charts have fewer seams, and blur light over sharper creases.
const CHART_ANGLE: f32 = 55.0;
/// Copies share one layout, which is padded for the smallest. To limit the waste, a copy that is more than this many
/// times smaller than the largest gets the texels of one that is just this much smaller.
const SCALE_RANGE: f64 = 4.0;
/// Charts fill at least about this share of a map.
const FILL: f64 = 0.3;
/// Copies that do not fit a map are shrunk by this factor, up to `MOST_SHRINKS` times.
const SHRINK: f32 = 0.6;
const MOST_SHRINKS: i32 = 5;

/// A copy's place: a texel lies at its coordinates times `scale` plus `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub map: usize,
    pub scale: Vec2,
    pub offset: Vec2,
}

/// Triangles of a group that lie on one map together. They are lit on their fronts.
pub struct Part {
    pub group: usize,
    pub mesh: Mesh,
    pub uvs: Vec<Vec2>,
    /// Whether another part is its back.
    pub is_backed: bool,
    /// Whether the coordinates are the model's, whose charts may lie closer together.
    pub has_own_uvs: bool,
    /// For each of the group's instances.
    pub rects: Vec<Rect>,
}

pub struct Layout {
    pub size: UVec2,
    pub maps: usize,
    pub parts: Vec<Part>,
    /// The groups that have no area to put on a map.
    pub unmapped: Vec<usize>,
}

/// What the unwrapper gets as one mesh.
struct Piece {
    group: usize,
    mesh: Mesh,
    is_backed: bool,
    /// Each triangle's [`Shard::cell`].
    cells: Vec<u32>,
    /// In texels, or the corners of the square for the mesh's own coordinates.
    positions: Vec<[f32; 3]>,
    has_own_uvs: bool,
    /// Of each copy, or empty if the charts go straight onto the maps.
    scales: Vec<f32>,
}

impl Piece {
    fn input(&self, shrink: f32) -> MeshInput<'_> {
        let indices =
            if self.has_own_uvs { &[0, 1, 2, 0, 2, 3] } else { self.mesh.triangles().as_flattened() };
        MeshInput {
            face_materials: (!self.has_own_uvs).then_some(&self.cells[..]),
            instance_scales: &self.scales,
            scale: if self.scales.is_empty() || self.has_own_uvs { 1.0 } else { shrink },
            ..MeshInput::new(&self.positions, indices)
        }
    }

    fn parts(self, output: OutputMesh) -> Result<Vec<Part>, BakeError> {
        let Self { group, is_backed, has_own_uvs, .. } = self;
        let part = |mesh, uvs, rects| Part { group, mesh, uvs, is_backed, has_own_uvs, rects };
        let rects = Vec::from_iter(output.instances.iter().map(|rect| {
            let offset = Vec2::from(rect.min);
            Rect { map: rect.page as usize, scale: Vec2::from(rect.max) - offset, offset }
        }));
        if has_own_uvs {
            let uvs = self.mesh.uvs(UvSet::Second).to_vec();
            return Ok(vec![part(self.mesh, uvs, rects)]);
        }
        let sources = Vec::from_iter(output.vertices.iter().map(|vertex| vertex.xref));
        let (mesh, mut by_map) = (self.mesh.remade(Vec::new(), &sources)?, BTreeMap::<_, Vec<_>>::new());
        for &corners in output.indices.as_chunks::<3>().0 {
            by_map.entry(output.vertices[corners[0] as usize].page.unwrap_or(0)).or_default().push(corners);
        }
        let each = by_map.into_iter().map(|(map, triangles)| {
            let (mesh, kept) = mesh.part(triangles)?;
            let uvs = kept.iter().map(|&vertex| output.vertices[vertex as usize].uv.into()).collect();
            let whole = Rect { map: map as usize, scale: Vec2::ONE, offset: Vec2::ZERO };
            Ok(part(mesh, uvs, if rects.is_empty() { vec![whole] } else { rects.clone() }))
        });
        each.collect()
    }
}

fn area_of(mesh: &Mesh, matrix: DMat3) -> f64 {
    let corners = |triangle| world::corners(mesh, triangle).map(|corner| matrix * corner);
    (0..mesh.triangles().len())
        .map(|triangle| area_vector(corners(triangle), &DAffine3::IDENTITY).length())
        .sum()
}

/// A group's pieces, one for each side that is lit and each size of texel. It has none if it has no area.
/// `most` is the widest that a chart may be, in texels.
fn pieces_of(
    obstacles: &Obstacles,
    number: usize,
    extent: &Extent,
    most: f64,
) -> Result<Vec<Piece>, BakeError> {
    let group @ Group { drawable, instances, .. } = &obstacles.groups[number];
    let matrices = Vec::from_iter(instances.iter().map(|&instance| obstacles.transform(instance).matrix3));
    // The shape that is unwrapped has the copies' mean proportions.
    let stretch = |matrix: &DMat3| DVec3::from([0, 1, 2].map(|axis| matrix.col(axis).length()));
    let shape = match matrices[..] {
        [only] => only,
        _ => DMat3::from_diagonal(matrices.iter().map(stretch).sum::<DVec3>() / matrices.len() as f64),
    } * extent.texel.recip();
    let area = area_of(drawable.mesh, shape);
    let scales = Vec::from_iter(
        matrices.iter().map(|&matrix| (area_of(drawable.mesh, matrix) / area).sqrt() / extent.texel),
    );
    let largest = scales.iter().copied().fold(0.0, f64::max);
    if !(area * largest).is_normal() {
        return Ok(Vec::new());
    }
    let least = scales.iter().copied().fold(largest, f64::min).max(largest / SCALE_RANGE);
    let own_side =
        own_uvs::side_for(drawable.mesh, area * least * least, instances.len(), most * least / largest);
    let is_single = instances.len() == 1 && own_side.is_none();
    let fit = own_side.map_or((most * (FILL / area).sqrt() / largest).min(1.0), |_| least.recip());
    let scales =
        Vec::from_iter(scales.iter().filter(|_| !is_single).map(|scale| (scale.max(least) * fit) as f32));

    let cut = is_single.then(|| cuts::cut(obstacles, group, extent)).transpose()?;
    let (mesh, shards) = cut
        .as_ref()
        .map_or_else(|| (drawable.mesh, cuts::whole(group)), |(mesh, shards)| (mesh, shards.clone()));
    let mut kinds = BTreeMap::<_, Vec<Shard>>::new();
    shards
        .into_iter()
        .for_each(|shard| kinds.entry((shard.sides, shard.coarseness)).or_default().push(shard));
    let mut pieces = Vec::new();
    for ((sides, coarseness), shards) in kinds {
        let front = mesh.part(shards.iter().map(|shard| shard.corners).collect())?.0;
        let place = |point: &glam::Vec3| {
            (shape * (point.as_dvec3() - front.bounds().center()) / f64::from(coarseness))
                .as_vec3()
                .to_array()
        };
        let positions: Vec<_> = match own_side.map(|side| side as f32) {
            Some(side) => vec![[0.0; 3], [side, 0.0, 0.0], [side, side, 0.0], [0.0, side, 0.0]],
            None => front.positions().iter().map(place).collect(),
        };
        let back = (sides != Sides::Front).then(|| front.clone().turned_over());
        pieces.extend((sides != Sides::Back).then_some(front).into_iter().chain(back).map(|mesh| Piece {
            group: number,
            mesh,
            is_backed: sides == Sides::Both,
            cells: shards.iter().map(|shard| shard.cell).collect(),
            positions: positions.clone(),
            has_own_uvs: own_side.is_some(),
            scales: scales.clone(),
        }));
    }
    Ok(pieces)
}

/// Charts the pieces, and packs them on maps of `size`. With `is_small`, it first tries one map that is just large enough.
fn pack(pieces: &[Piece], size: u32, is_small: bool, progress: Progress) -> Result<Atlas, uvunwrap::Error> {
    let attempt = |page_size, shrink| {
        let options = Options {
            max_chart_angle: CHART_ANGLE,
            density: Density::Fixed { texels_per_unit: 1.0, page_size },
            padding: PADDING,
            packing: Packing::Fast,
            max_chart_size: size - 4 * PADDING,
            ..Options::default()
        };
        let inputs = Vec::from_iter(pieces.iter().map(|piece| piece.input(shrink)));
        uvunwrap::generate_with_progress(&inputs, &options, |_| progress.report(0.5).is_continue())
    };
    if is_small
        && let Some(atlas) = Some(attempt(None, 1.0)?).filter(|atlas| atlas.width.max(atlas.height) <= size)
    {
        return Ok(atlas);
    }
    let mut outcome = attempt(Some(size), 1.0);
    for times in 1..=MOST_SHRINKS {
        if matches!(outcome, Err(uvunwrap::Error::ChartTooLarge { .. })) {
            outcome = attempt(Some(size), SHRINK.powi(times));
        }
    }
    outcome
}

impl Layout {
    /// `size` is the longest side that a map may have.
    pub fn new(
        obstacles: &Obstacles,
        extent: &Extent,
        size: u32,
        progress: Progress,
    ) -> Result<Self, BakeError> {
        let mapped =
            Vec::from_iter((0..obstacles.groups.len()).filter(|&group| obstacles.groups[group].is_mapped()));
        let each = mapped.par_iter().map(|&group| {
            progress.tell(0.0)?;
            pieces_of(obstacles, group, extent, f64::from(size - 4 * PADDING))
        });
        let pieces: Vec<Vec<Piece>> = each.collect::<Result<_, _>>()?;
        let unmapped =
            mapped.iter().zip(&pieces).filter(|(_, own)| own.is_empty()).map(|(&group, _)| group).collect();
        let pieces = Vec::from_iter(pieces.into_iter().flatten());
        if pieces.is_empty() {
            return Ok(Self { size: UVec2::ONE, maps: 0, parts: Vec::new(), unmapped });
        }
        let atlas = pack(&pieces, size, extent.texels < FILL * f64::from(size * size), progress).map_err(
            |error| {
                let fails =
                    |piece: &&Piece| pack(std::slice::from_ref(piece), size, false, progress).is_err();
                match (error, pieces.iter().find(fails)) {
                    (uvunwrap::Error::Cancelled, _) => BakeError::Stopped,
                    (error, None) => BakeError::TooLarge(format!("the charts cannot be packed: {error}")),
                    (error, Some(piece)) => BakeError::Unwrap {
                        object: obstacles.groups[piece.group].drawable.object.name.clone(),
                        cause: match error {
                            uvunwrap::Error::ChartTooLarge { .. } => {
                                format!(
                                    "each of its copies needs more than a lightmap of {size} × {size} texels"
                                )
                            }
                            _ => error.to_string(),
                        },
                    },
                }
            },
        )?;
        let parts: Vec<_> = pieces
            .into_par_iter()
            .zip(atlas.meshes)
            .map(|(piece, output)| piece.parts(output))
            .collect::<Result<_, _>>()?;
        let size = UVec2::new(atlas.width, atlas.height).max(UVec2::ONE);
        Ok(Self {
            size,
            maps: atlas.page_count.max(1) as usize,
            parts: parts.into_iter().flatten().collect(),
            unmapped,
        })
    }
}
