//! Any scene as an element.

use glam::{DVec3, IVec3, Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{diameter::fit_unit_diameter, error::SculptError, triangle::Triangle};
use crate::scene::{AlphaMode, Drawable, Mesh, Scene, Texture, UvSet};

/// An element is drawn thousands of times and a few pixels wide, so larger models are reduced.
const MAX_TRIANGLES: usize = 500;

/// Cells along the model's longest side in the first and finest reduction.
const FINEST_CELLS: f32 = 64.0;

/// A texture is kept at no more than this many texels a side.
const MAX_TEXTURE_SIZE: u32 = 256;

/// A mesh made ready to be an element, for [`Shape::Model`](super::Shape::Model).
#[derive(Clone, Debug, PartialEq)]
pub struct ElementModel {
    /// Has colours, and has texture coordinates if there is a texture.
    pub(crate) mesh: Mesh,
    pub(crate) texture: Option<Texture>,
    /// The alpha below which the surface is cut away.
    pub(crate) cutoff: Option<f32>,
}

#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    uv: Vec2,
    color: Vec4,
}

impl ElementModel {
    /// Merges everything that `scene` draws. Its +Y points away from the canvas, and its size and
    /// place do not matter. Past 500 triangles it is simplified. A base colour texture is kept if
    /// the model is small and has only one; otherwise its colours move to the vertices.
    pub fn from_scene(scene: &Scene) -> Result<Self, SculptError> {
        let is_small = scene.triangle_count() <= MAX_TRIANGLES as u64;
        let texture_of = |part: &Drawable| part.material.base_color_texture.map(|slot| slot.texture);
        let first = scene.drawables().next().ok_or(SculptError::EmptyModel)?;
        let shared =
            texture_of(&first).filter(|&id| scene.drawables().all(|part| texture_of(&part) == Some(id)));
        let texture = shared.filter(|_| is_small).and_then(|id| scene.textures.get(id)).map(shrink);
        let cutoff = texture.as_ref().and(match first.material.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask(cutoff) => Some(cutoff.clamp(0.0, 1.0)),
            AlphaMode::Blend => Some(0.5),
        });

        let mut merged = Merged::default();
        let mut cells = (!is_small).then_some(FINEST_CELLS);
        for_each_triangle(scene, texture.is_none(), |corners| merged.add(corners, cells));
        while let Some(finer) = cells.filter(|_| merged.triangles.len() > MAX_TRIANGLES) {
            cells = Some(finer * 0.8);
            let (corners, triangles) = std::mem::take(&mut merged).finish();
            triangles.iter().for_each(|triangle| merged.add(triangle.map(|v| corners[v as usize]), cells));
        }
        let (corners, triangles) = merged.finish();
        if triangles.is_empty() {
            return Err(SculptError::EmptyModel);
        }
        let mut positions: Vec<Vec3> = corners.iter().map(|corner| corner.position).collect();
        fit_unit_diameter(&mut positions);
        let colors = corners.iter().map(|corner| corner.color).collect();
        let mut mesh = Mesh::new(positions, triangles).and_then(|mesh| mesh.with_colors(colors));
        if texture.is_some() {
            mesh = mesh.and_then(|mesh| mesh.with_uvs(UvSet::First, corners.iter().map(|c| c.uv).collect()));
        }
        Ok(Self { mesh: mesh.map_err(|_| SculptError::EmptyModel)?, texture, cutoff })
    }

    /// Whether it is within the ranges that [`Self::from_scene`] gives.
    #[cfg(feature = "io")]
    pub(crate) fn is_prepared(&self) -> bool {
        self.mesh.triangles().len() <= MAX_TRIANGLES
            && self.mesh.positions().iter().all(|position| position.length() <= 3.0)
            && self.mesh.colors().iter().all(|&color| color == color.clamp(Vec4::ZERO, Vec4::ONE))
            && self.mesh.uvs(UvSet::First).iter().all(|uv| uv.is_finite())
            && self.cutoff.is_none_or(|cutoff| (0.0..=1.0).contains(&cutoff))
    }
}

fn shrink(texture: &Texture) -> Texture {
    let small = texture.levels().iter().find(|level| level.size.max_element() <= MAX_TEXTURE_SIZE);
    let small =
        small.and_then(|level| Texture::new(level.size, level.texels.clone(), texture.encoding()).ok());
    small.expect("a mip chain ends at one texel")
}

/// Visits each triangle that has an area, with the scene scaled into the unit cube.
fn for_each_triangle(scene: &Scene, bake_texture: bool, mut visit: impl FnMut([Corner; 3])) {
    let bounds = scene.bounds();
    let to_unit = |point: DVec3| ((point - bounds.min) / bounds.size().max_element()).as_vec3();
    for Drawable { object, mesh, material, .. } in scene.drawables() {
        let slot = material.base_color_texture;
        let baked =
            slot.filter(|_| bake_texture).and_then(|slot| Some((scene.textures.get(slot.texture)?, slot)));
        for transform in &object.transforms {
            let corner = |vertex: u32| {
                let vertex = vertex as usize;
                let uv = slot.and_then(|slot| {
                    Some(slot.transform.transform_point2(*mesh.uvs(slot.uv_set).get(vertex)?))
                });
                let uv = uv.filter(|uv| uv.is_finite()).unwrap_or_default();
                let color = material.base_color
                    * mesh.colors().get(vertex).unwrap_or(&Vec4::ONE)
                    * baked.map_or(Vec4::ONE, |(texture, slot)| texture.sample(uv, slot.wrap, slot.filter));
                let color = if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE) } else { Vec4::ONE };
                Corner {
                    position: to_unit(transform.transform_point3(mesh.positions()[vertex].as_dvec3())),
                    uv,
                    color,
                }
            };
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            for &[a, b, c] in mesh.triangles() {
                let corners = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(corner);
                if Triangle(corners.map(|corner| corner.position)).area() > 0.0 {
                    visit(corners);
                }
            }
        }
    }
}

/// Triangles whose corners are merged: equal ones, or all those in a cell of a grid (Rossignac
/// and Borrel's vertex clustering, 1993).
#[derive(Default)]
struct Merged {
    numbers: FxHashMap<[i32; 9], u32>,
    /// The running mean of each cluster, and how many corners it has.
    clusters: Vec<(Corner, f32)>,
    triangles: Vec<[u32; 3]>,
    seen: FxHashSet<[u32; 3]>,
}

impl Merged {
    fn add(&mut self, corners: [Corner; 3], cells: Option<f32>) {
        let [a, b, c] = corners.map(|corner| {
            let key = match cells {
                Some(cells) => {
                    bytemuck::cast([(corner.position * cells).as_ivec3(), IVec3::ZERO, IVec3::ZERO])
                }
                None => {
                    let Corner { position: p, uv, color: c } = corner;
                    bytemuck::cast([p.x, p.y, p.z, uv.x, uv.y, c.x, c.y, c.z, c.w])
                }
            };
            let number = *self.numbers.entry(key).or_insert_with(|| {
                self.clusters.push((corner, 0.0));
                self.clusters.len() as u32 - 1
            });
            let (mean, count) = &mut self.clusters[number as usize];
            *count += 1.0;
            mean.position += (corner.position - mean.position) / *count;
            mean.color += (corner.color - mean.color) / *count;
            number
        });
        let mut sorted = [a, b, c];
        sorted.sort_unstable();
        if a != b && b != c && c != a && self.seen.insert(sorted) {
            self.triangles.push([a, b, c]);
        }
    }

    fn finish(self) -> (Vec<Corner>, Vec<[u32; 3]>) {
        (self.clusters.into_iter().map(|(mean, _)| mean).collect(), self.triangles)
    }
}
