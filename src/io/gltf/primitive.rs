//! One primitive's triangles, vertex attributes, morph targets and skin weights.

use glam::{Vec3, Vec4};
use gltf::json::mesh::Mode;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{self, Attributes, known},
    draco::Draco,
};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::{self, Geometry, Import},
    },
    scene::vertices::renumber,
    scene::{
        SceneError,
        animation::{Influence, MorphTarget},
    },
};

/// Which of the optional attributes a primitive's materials read.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// The file's numbers for the mesh's two sets of texture coordinates.
    pub uv_sets: [u32; 2],
    pub tangents: bool,
}

pub struct Primitive<'a> {
    buffers: &'a Buffers<'a>,
    source: &'a document::Primitive,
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
        source: &'a document::Primitive,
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
        let Some(stored) = primitive.attribute("POSITION")?.map(|positions| positions.count) else {
            import.warn("primitives with no positions were skipped");
            return Ok(None);
        };
        let mut triangles = match &primitive.draco {
            Some(draco) => draco.triangles(),
            None => {
                let indices = source.indices.map(|index| Accessor::open(buffers, index, None)).transpose()?;
                buffers
                    .budget
                    .spend(indices.as_ref().map_or(stored, |indices| indices.count), size_of::<u32>())?;
                let indices = indices.map_or_else(|| Ok((0..stored as u32).collect()), |i| i.indices())?;
                if mode == Mode::Triangles && indices.len() % 3 != 0 {
                    import.warn("corners that make no whole triangle were skipped");
                }
                assemble(mode, &indices)
            }
        };
        let corners = triangles.as_flattened_mut();
        if let Some(&index) = corners.iter().find(|&&index| index as usize >= stored) {
            return Err(SceneError::IndexOutOfRange { index, vertices: stored }.into());
        }
        let kept = if corners.len() < stored { renumber(corners) } else { (0..stored as u32).collect() };
        Ok((!triangles.is_empty()).then_some(Self { stored: Some(stored), kept, triangles, ..primitive }))
    }

    pub fn into_geometry(self, wanted: Wanted) -> Result<Geometry, Cause> {
        let uvs = |set: u32| self.gather::<2, _>(self.attribute(&format!("TEXCOORD_{set}"))?);
        let normals = self.gather::<3, _>(self.attribute("NORMAL")?)?;
        // Tangents that come without normals are to be ignored.
        let tangents = if wanted.tangents && !normals.is_empty() { self.attribute("TANGENT")? } else { None };
        Ok(Geometry {
            positions: self.gather::<3, _>(self.attribute("POSITION")?)?,
            normals,
            tangents: self.gather_widened(tangents, 1.0)?,
            uvs: [uvs(wanted.uv_sets[0])?, uvs(wanted.uv_sets[1])?],
            colors: self.gather_widened(self.attribute("COLOR_0")?, 1.0)?,
            triangles: self.triangles,
        })
    }

    pub fn morph_targets(&self, wanted: Wanted, import: &mut Import) -> Result<Vec<MorphTarget>, Cause> {
        let target = |attributes: &Attributes| {
            let open = |name: &str| {
                attributes
                    .get(name)
                    .map(|&index| Accessor::open(self.buffers, index, self.stored))
                    .transpose()
            };
            let uvs = |set: u32| self.gather::<2, _>(open(&format!("TEXCOORD_{set}"))?);
            let mut target = MorphTarget {
                positions: self.gather::<3, _>(open("POSITION")?)?,
                normals: self.gather::<3, _>(open("NORMAL")?)?,
                tangents: self.gather_widened(open("TANGENT")?.filter(|_| wanted.tangents), 0.0)?,
                uvs: [uvs(wanted.uv_sets[0])?, uvs(wanted.uv_sets[1])?],
                colors: self.gather_widened(open("COLOR_0")?, 0.0)?,
            };
            if target.mend() {
                import.warn("morph offsets that are not finite numbers were set to 0");
            }
            Ok(target)
        };
        self.source.targets.iter().map(target).collect()
    }

    /// Four influences a vertex for each set of joints and weights; none if it has no such set.
    pub fn influences(&self, joint_count: usize) -> Result<Vec<Influence>, Cause> {
        type Fours = Vec<[f32; 4]>;
        let mut sets: Vec<(Fours, Fours)> = Vec::new();
        for set in 0.. {
            let (joints, weights) =
                (self.attribute(&format!("JOINTS_{set}"))?, self.attribute(&format!("WEIGHTS_{set}"))?);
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
                influences.push(Influence {
                    joint: joint as u32,
                    weight: if weight.is_finite() { weight } else { 0.0 },
                });
            }
        }
        Ok(influences)
    }

    fn attribute(&self, name: &str) -> Result<Option<Accessor<'a>>, Cause> {
        let Some(&index) = self.source.attributes.get(name) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(accessor) = draco.attribute(self.buffers, name, index)?
        {
            if self.stored.is_some_and(|stored| stored != accessor.count) {
                return Err(invalid!("the Draco data's {name} does not match the positions"));
            }
            return Ok(Some(accessor));
        }
        Accessor::open(self.buffers, index, self.stored).map(Some).map_err(|cause| cause.within(name))
    }

    /// Elements of four components, or of three with `last` added.
    fn gather_widened(&self, accessor: Option<Accessor>, last: f32) -> Result<Vec<Vec4>, Cause> {
        match accessor {
            Some(three) if three.width == 3 => {
                Ok(self.gather(Some(three))?.into_iter().map(|v: Vec3| v.extend(last)).collect())
            }
            four => self.gather::<4, _>(four),
        }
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
