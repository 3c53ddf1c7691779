//! One primitive's triangles, vertex attributes, morph targets and skin weights.

use glam::{Vec3, Vec4};
use gltf::json::{
    self,
    mesh::{Mode, Semantic},
    validation::Checked,
};

use super::{accessor::Accessor, buffers::Buffers, document::known, draco::Draco};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::{self, Geometry, Import},
    },
    scene::{
        SceneError,
        animation::{Influence, MorphTarget},
    },
};

pub struct Primitive<'a> {
    buffers: &'a Buffers<'a>,
    source: &'a json::mesh::Primitive,
    draco: Option<Draco>,
    /// The number of vertices in the accessors.
    stored: Option<usize>,
    /// The vertices that are kept. Many primitives may each use a little of one large array.
    kept: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl<'a> Primitive<'a> {
    /// `None` when it has no triangles.
    pub fn open(
        buffers: &'a Buffers<'a>,
        source: &'a json::mesh::Primitive,
        import: &mut Import,
    ) -> Result<Option<Self>, Cause> {
        let mode = known(source.mode, "primitive mode")?;
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            import.warn(if mode == Mode::Points { import::POINTS } else { import::LINES });
            return Ok(None);
        }
        let draco = Draco::decode(buffers, source)?;
        let primitive =
            Self { buffers, source, draco, stored: None, kept: Vec::new(), triangles: Vec::new() };
        let Some(stored) = primitive.attribute(Semantic::Positions)?.map(|positions| positions.count) else {
            import.warn("primitives with no positions were skipped");
            return Ok(None);
        };
        let mut triangles = match &primitive.draco {
            Some(draco) => draco.triangles(),
            None => {
                let indices =
                    source.indices.map(|index| Accessor::open(buffers, index.value(), None)).transpose()?;
                buffers
                    .budget
                    .spend(indices.as_ref().map_or(stored, |indices| indices.count), size_of::<u32>())?;
                assemble(mode, &indices.map_or_else(|| Ok((0..stored as u32).collect()), |i| i.indices())?)
            }
        };
        let corners = triangles.as_flattened_mut();
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= stored) {
            return Err(SceneError::IndexOutOfRange { index, vertices: stored }.into());
        }
        let kept = if corners.len() < stored { renumber(corners) } else { (0..stored as u32).collect() };
        Ok((!triangles.is_empty()).then_some(Self { stored: Some(stored), kept, triangles, ..primitive }))
    }

    /// `uv_sets` are the file's numbers for the mesh's two sets of texture coordinates.
    pub fn into_geometry(self, uv_sets: [u32; 2]) -> Result<Geometry, Cause> {
        let colors = match self.attribute(Semantic::Colors(0))? {
            Some(rgb) if rgb.width == 3 => {
                self.gather(Some(rgb))?.into_iter().map(|c: Vec3| c.extend(1.0)).collect()
            }
            rgba => self.gather::<4, Vec4>(rgba)?,
        };
        let uvs = |set: u32| self.gather::<2, _>(self.attribute(Semantic::TexCoords(set))?);
        Ok(Geometry {
            positions: self.gather::<3, _>(self.attribute(Semantic::Positions)?)?,
            normals: self.gather::<3, _>(self.attribute(Semantic::Normals)?)?,
            uvs: [uvs(uv_sets[0])?, uvs(uv_sets[1])?],
            colors,
            triangles: self.triangles,
        })
    }

    pub fn morph_targets(&self) -> Result<Vec<MorphTarget>, Cause> {
        let offsets = |index: Option<json::Index<json::Accessor>>| {
            let accessor = index.map(|index| Accessor::open(self.buffers, index.value(), self.stored));
            let offsets: Vec<Vec3> = self.gather::<3, _>(accessor.transpose()?)?;
            let finite = offsets.iter().all(|offset| offset.is_finite());
            if finite {
                Ok(offsets)
            } else {
                Err(invalid!("a morph target holds a value that is not a finite number"))
            }
        };
        let target = |t: &json::mesh::MorphTarget| {
            Ok(MorphTarget { positions: offsets(t.positions)?, normals: offsets(t.normals)? })
        };
        self.source.targets.iter().flatten().map(target).collect()
    }

    /// Four influences a vertex for each set of joints and weights; none if it has no such set.
    pub fn influences(&self, joint_count: usize) -> Result<Vec<Influence>, Cause> {
        type Fours = Vec<[f32; 4]>;
        let mut sets: Vec<(Fours, Fours)> = Vec::new();
        for set in 0.. {
            let (joints, weights) =
                (self.attribute(Semantic::Joints(set))?, self.attribute(Semantic::Weights(set))?);
            if joints.is_none() || weights.is_none() {
                break;
            }
            sets.push((self.gather::<4, _>(joints)?, self.gather::<4, _>(weights)?));
        }
        let mut influences = Vec::with_capacity(self.kept.len() * sets.len() * 4);
        for vertex in 0..self.kept.len() {
            for (joint, weight) in
                sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]))
            {
                if weight > 0.0 && joint as usize >= joint_count {
                    return Err(invalid!("a vertex follows joint {joint}, but the skin has {joint_count}"));
                }
                influences.push(Influence { joint: joint as u32, weight });
            }
        }
        Ok(influences)
    }

    fn attribute(&self, semantic: Semantic) -> Result<Option<Accessor<'a>>, Cause> {
        let name = semantic.to_string();
        let Some(index) = self.source.attributes.get(&Checked::Valid(semantic)) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(accessor) = draco.attribute(self.buffers, &name, index.value())?
        {
            if self.stored.is_some_and(|stored| stored != accessor.count) {
                return Err(invalid!("the Draco data's {name} does not match the positions"));
            }
            return Ok(Some(accessor));
        }
        Accessor::open(self.buffers, index.value(), self.stored).map(Some).map_err(|cause| cause.within(name))
    }

    fn gather<const N: usize, T: From<[f32; N]>>(&self, accessor: Option<Accessor>) -> Result<Vec<T>, Cause> {
        let kept = self.kept.iter().map(|&vertex| vertex as usize);
        accessor.map_or(Ok(Vec::new()), |accessor| accessor.gather(self.buffers, kept))
    }
}

/// glTF 2.0, section 3.7.2.1.
fn assemble(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        Mode::TriangleStrip => {
            runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

/// Numbers the vertices in use from 0, and returns their old numbers.
fn renumber(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
    used
}
