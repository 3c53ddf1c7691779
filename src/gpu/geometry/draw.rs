//! Culls, sorts and records the draw calls of one view.

use std::ops::Range;

use super::{
    Coat, Frustum, Geometry, Item,
    copies::{BATCH_COPIES, Block},
    frustum::Extent,
    layout::SLOTS,
    materials::Bound,
    shape::Piece,
};

/// What a pipeline can be specialized for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Style {
    /// Which of the material's slots hold a texture.
    pub textured: [bool; SLOTS],
    pub double_sided: bool,
    /// Whether the front of a triangle winds clockwise.
    pub mirrored: bool,
}

impl Style {
    fn new(material: &Bound, mirrored: bool) -> Self {
        Self { textured: material.textured, double_sided: material.double_sided, mirrored }
    }
}

struct Call<'a> {
    material: &'a Bound,
    piece: &'a Piece,
    block: &'a Block,
    mirrored: bool,
    indices: Range<u32>,
    copies: Range<u32>,
    remoteness: f32,
}

impl Call<'_> {
    /// Takes in `next` if one call can draw both.
    fn absorb(&mut self, next: &Self) -> bool {
        let is_alike = std::ptr::eq(self.piece, next.piece)
            && std::ptr::eq(self.block, next.block)
            && self.mirrored == next.mirrored;
        if is_alike && self.copies == next.copies && self.indices.end == next.indices.start {
            self.indices.end = next.indices.end;
        } else if is_alike && self.indices == next.indices && self.copies.end == next.copies.start {
            self.copies.end = next.copies.end;
        } else {
            return false;
        }
        true
    }
}

impl Geometry {
    /// Draws with the pipeline and the group 0 that are set.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, coat: Coat, frustum: &Frustum) {
        self.draw_styled(pass, coat, frustum, |_, _| {});
    }

    /// Calls `restyle` before the first draw and whenever the style changes. Seen from an eye,
    /// see-through surfaces are drawn from back to front, and the others from front to back.
    pub fn draw_styled(
        &self,
        pass: &mut wgpu::RenderPass,
        coat: Coat,
        frustum: &Frustum,
        mut restyle: impl FnMut(&mut wgpu::RenderPass, Style),
    ) {
        let mut calls = Vec::new();
        for item in self.items.values().filter(|item| item.coat == coat) {
            list_calls(item, &self.materials.bound[&item.material], frustum, &mut calls);
        }
        if frustum.eye.is_some() {
            let order = if coat == Coat::SeeThrough { -1.0 } else { 1.0 };
            calls.sort_by(|a, b| (order * a.remoteness).total_cmp(&(order * b.remoteness)));
        }
        calls.dedup_by(|next, kept| kept.absorb(next));
        let mut last: Option<&Call> = None;
        for call in &calls {
            let style = Style::new(call.material, call.mirrored);
            if last.is_none_or(|last| Style::new(last.material, last.mirrored) != style) {
                restyle(pass, style);
            }
            if last.is_none_or(|last| !std::ptr::eq(last.material, call.material)) {
                pass.set_bind_group(1, &call.material.group, &[]);
            }
            if last.is_none_or(|last| !std::ptr::eq(last.block, call.block)) {
                pass.set_vertex_buffer(0, call.block.buffer.slice(..));
            }
            if last.is_none_or(|last| !std::ptr::eq(last.piece, call.piece)) {
                let streams = &call.piece.streams[..self.detail.streams()];
                for (buffer, slot) in
                    streams.iter().filter_map(|stream| stream.as_ref().or(streams[0].as_ref())).zip(1..)
                {
                    pass.set_vertex_buffer(slot, buffer.slice(..));
                }
                pass.set_index_buffer(call.piece.indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            pass.draw_indexed(call.indices.clone(), 0, call.copies.clone());
            last = Some(call);
        }
    }
}

fn list_calls<'a>(item: &'a Item, material: &'a Bound, frustum: &Frustum, calls: &mut Vec<Call<'a>>) {
    for block in &item.copies.blocks {
        for (batch, first) in block.batches.iter().zip((0..).step_by(BATCH_COPIES)) {
            if !frustum.touches(batch.extent) || frustum.eye.is_some_and(|eye| batch.faces_away(eye)) {
                continue;
            }
            let mut push = |piece, indices: &Range<u32>, copies: Range<u32>, extent: Extent| {
                calls.push(Call {
                    material,
                    piece,
                    block,
                    mirrored: batch.mirrored >> copies.start & 1 == 1,
                    indices: indices.clone(),
                    copies: first + copies.start..first + copies.end,
                    remoteness: frustum.remoteness(extent),
                });
            };
            if item.shape.is_one_chunk() {
                let piece = &item.shape.pieces[0];
                for copies in runs_of_equal_bits(batch.mirrored, batch.count) {
                    push(piece, &piece.chunks[0].indices, copies, batch.extent);
                }
            }
            for (transform, copy) in batch.transforms.iter().zip(0..) {
                if !frustum.touches(item.shape.extent.transformed(transform)) {
                    continue;
                }
                for (piece, chunk) in
                    item.shape.pieces.iter().flat_map(|piece| piece.chunks.iter().map(move |c| (piece, c)))
                {
                    let extent = chunk.extent.transformed(transform);
                    if frustum.touches(extent) {
                        push(piece, &chunk.indices, copy..copy + 1, extent);
                    }
                }
            }
        }
    }
}

fn runs_of_equal_bits(bits: u64, count: u32) -> impl Iterator<Item = Range<u32>> {
    let run_from = move |start: u32| {
        let rest = bits.checked_shr(start).filter(|_| start < count)?;
        Some(start..count.min(start + rest.trailing_zeros().max(rest.trailing_ones())))
    };
    std::iter::successors(run_from(0), move |run| run_from(run.end))
}
