//! `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use serde::Deserialize;

use super::{
    accessor::Accessor,
    buffers::Buffers,
    document::{Primitive, extension, item, known},
};
use crate::io::{Cause, error::invalid, limits};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

/// A decoded primitive.
pub struct Draco {
    mesh: draco_core::Mesh,
    attributes: BTreeMap<String, u32>,
}

impl Draco {
    /// `None` when the primitive is not compressed.
    pub fn decode(buffers: &Buffers, primitive: &Primitive) -> Result<Option<Self>, Cause> {
        let Some(Extension { buffer_view, attributes }) =
            extension(primitive.extensions.as_ref(), "KHR_draco_mesh_compression")?
        else {
            return Ok(None);
        };
        let limits = DecodeLimits::default().with_max_faces(limits::DRACO_TRIANGLES);
        let mut stream = DecoderBuffer::new(buffers.view(buffer_view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|error| invalid!("the Draco data cannot be decoded ({error})"))?;
        buffers.budget.spend(mesh.num_faces(), size_of::<[u32; 3]>())?;
        Ok(Some(Self { mesh, attributes }))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// The attribute that accessor `index` describes, if it is among the compressed ones.
    pub fn attribute(
        &self,
        buffers: &Buffers,
        name: &str,
        index: usize,
    ) -> Result<Option<Accessor<'static>>, Cause> {
        let Some(&id) = self.attributes.get(name) else { return Ok(None) };
        let attribute =
            self.mesh.attribute_by_unique_id(id).ok_or_else(|| invalid!("the Draco data lacks {name}"))?;
        let source = item(&buffers.root.accessors, index, "accessor")?;
        let width = known(source.type_, "element type")?.multiplicity();
        buffers.budget.spend(self.mesh.num_points(), width * size_of::<f32>())?;
        Accessor::decoded(source, &attribute.read_f32s(self.mesh.num_points(), width)).map(Some)
    }
}
