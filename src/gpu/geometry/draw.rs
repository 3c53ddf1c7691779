//! Draw calls, recorded with few changes of state.

use std::ops::Range;

use super::{
    aabb::Aabb,
    appearances::Appearances,
    instances::Block,
    layout::SLOTS,
    materials::{Detail, GpuMaterial, Opacity},
    mesh::GpuMesh,
};
use crate::scene::Material;

/// What a pipeline can be specialized for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    /// Which of the material's slots hold a texture.
    pub textured: [bool; SLOTS],
    pub is_extended: bool,
    pub double_sided: bool,
    /// Whether the front of a triangle winds clockwise.
    pub mirrored: bool,
}

/// Buffers and offsets, for a draw whose instances the GPU chooses.
#[derive(Clone)]
pub struct Indirect {
    pub arguments: (wgpu::Buffer, u64),
    pub instances: (wgpu::Buffer, u64),
}

/// Some triangles of a mesh, in consecutive instances of one handedness.
#[derive(Clone)]
pub struct Draw<'a> {
    pub(super) batch_index: usize,
    pub mesh: &'a GpuMesh,
    pub part: usize,
    pub block: &'a Block,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub aabb: Aabb,
    pub indirect: Option<Indirect>,
}

impl Draw<'_> {
    pub fn is_mirrored(&self) -> bool {
        self.instances.start as usize >= self.block.first_mirrored
    }

    /// Takes in `next` if one call can draw both.
    pub(super) fn absorb(&mut self, next: &Self) -> bool {
        let is_alike = std::ptr::eq(self.block, next.block)
            && (self.part, self.is_mirrored()) == (next.part, next.is_mirrored());
        if is_alike && self.instances == next.instances && self.indices.end == next.indices.start {
            self.indices.end = next.indices.end;
        } else if is_alike && self.indices == next.indices && self.instances.end == next.instances.start {
            self.instances.end = next.instances.end;
        } else {
            return false;
        }
        self.aabb = self.aabb.union(next.aabb);
        true
    }
}

/// What one view draws.
#[derive(Clone)]
pub struct DrawList<'a> {
    pub(super) appearances: &'a Appearances,
    /// For each [`Opacity`], in the order to draw them in.
    pub draws: [Vec<Draw<'a>>; 3],
}

impl DrawList<'_> {
    fn material(&self, draw: &Draw) -> &GpuMaterial {
        &self.appearances.batches[draw.batch_index].material
    }

    /// Counts every instance.
    pub fn triangle_count(&self) -> u64 {
        self.draws
            .iter()
            .flatten()
            .map(|draw| draw.indices.len() as u64 / 3 * draw.instances.len() as u64)
            .sum()
    }

    /// Those draws whose materials have extensions.
    pub fn extended(&self) -> Self {
        let is_extended = |draw: &&Draw| self.material(draw).is_extended;
        let draws = self.draws.each_ref().map(|draws| draws.iter().filter(is_extended).cloned().collect());
        Self { appearances: self.appearances, draws }
    }

    pub fn any_transparent(&self, wanted: impl Fn(&Material) -> bool) -> bool {
        self.draws[Opacity::Transparent as usize].iter().any(|draw| wanted(&self.material(draw).source))
    }

    /// Draws with the group 0 that is set. Calls `set_pipeline` before the first draw, and whenever
    /// the key changes.
    pub fn record(
        &self,
        pass: &mut wgpu::RenderPass,
        opacity: Opacity,
        mut set_pipeline: impl FnMut(&mut wgpu::RenderPass, PipelineKey),
    ) {
        let stream_count = if self.appearances.made_for.1 == Detail::Shadow { 1 } else { 3 };
        let (mut last_key, mut last_group, mut last_part, mut last_instances) = (None, None, None, None);
        for draw in &self.draws[opacity as usize] {
            let (appearance, part) =
                (&self.appearances.batches[draw.batch_index], &draw.mesh.parts[draw.part]);
            let material = &appearance.material;
            let key = PipelineKey {
                textured: material.textured,
                is_extended: material.is_extended,
                // The view leaves solid glass by its back.
                double_sided: material.source.double_sided || material.source.is_solid_glass(),
                mirrored: draw.is_mirrored(),
            };
            if is_new(&mut last_key, key) {
                set_pipeline(pass, key);
            }
            if is_new(&mut last_group, &material.group) {
                pass.set_bind_group(1, &material.group, &[]);
            }
            if is_new(&mut last_part, (draw.batch_index, draw.part)) {
                pass.set_vertex_buffer(1, part.positions.slice(..));
                for (stream, slot) in appearance.streams[..stream_count].iter().zip(2..) {
                    let buffer = stream.as_ref().map_or(&part.positions, |buffers| &buffers[draw.part]);
                    pass.set_vertex_buffer(slot, buffer.slice(..));
                }
                pass.set_index_buffer(part.indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let (buffer, offset) = match &draw.indirect {
                Some(Indirect { instances: (buffer, offset), .. }) => (buffer, *offset),
                None => (&draw.block.buffer, 0),
            };
            if is_new(&mut last_instances, (buffer, offset)) {
                pass.set_vertex_buffer(0, buffer.slice(offset..));
            }
            match &draw.indirect {
                Some(Indirect { arguments: (buffer, offset), .. }) => {
                    pass.draw_indexed_indirect(buffer, *offset)
                }
                None => pass.draw_indexed(draw.indices.clone(), 0, draw.instances.clone()),
            }
        }
    }
}

fn is_new<T: PartialEq + Copy>(last: &mut Option<T>, value: T) -> bool {
    last.replace(value) != Some(value)
}
