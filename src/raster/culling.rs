//! Has the GPU list what each view draws, with occlusion culling in two phases (Haar and Aaltonen 2015).
//!
//! What is likely to show is drawn early. A depth pyramid is built from that, and the rest is tested against
//! it, and drawn late if it shows. Only this frame's depth ever rejects anything, so nothing pops. Lists keep
//! the order of their blocks, so which of two coincident surfaces shows never depends on timing.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::{
    library::{LIST_WORDS, SUMMED_TASKS, TILE_FLOATS, TILE_PIXELS, library},
    pieces::{BLOCK_PIECES, Bin},
    viewport::Viewport,
};
use crate::gpu::graph::{Bindings, Buffer, Count, Draw, Graph, Groups, Handle, Raster, Shader};

const CULLING: Shader = Shader::new("raster/culling", library);
const PYRAMID: Shader = Shader::new("raster/pyramid", library);

const RUN_BYTES: u64 = 8;

/// `shaders/raster/views.wgsl` explains the fields.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullView {
    pub clip_from_offset: Mat4,
    pub eye: Vec4,
    pub origin: Vec3,
    pub least_depth: f32,
    pub scale: Vec2,
    pub shift: Vec2,
    pub corner: UVec2,
    pub size: UVec2,
    pub first_tile: u32,
    pub tiles_in_row: u32,
    pub unused: [u32; 2],
}

/// `shaders/raster/culling.wgsl` explains the fields of these two.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Task {
    pub block: u32,
    pub view: u32,
    pub list: u32,
    pub is_early: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Sweep {
    pub task_count: u32,
    pub is_late: u32,
    pub first_list: u32,
    pub first_sum: u32,
    pub remembers: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Early,
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewNumber(u32);

/// What one draw draws.
#[derive(Clone, Copy, Debug)]
pub struct List {
    number: u32,
    has_early: bool,
}

/// Views and their lists, which are culled together.
#[derive(Clone, Debug, Default)]
pub struct Culling {
    views: Vec<CullView>,
    tasks: Vec<Task>,
    lists: u32,
    tiles: u32,
}

impl Culling {
    /// `target` is the size of what it draws into. A view that `occludes` has an early phase and a pyramid.
    pub fn add_view(&mut self, viewport: &Viewport, target: UVec2, occludes: bool) -> ViewNumber {
        let &Viewport { origin, clip_from_offset, least_depth, eye, corner, size } = viewport;
        let tiles = if occludes { size.map(|side| side.div_ceil(TILE_PIXELS)) } else { UVec2::ZERO };
        let middle = (2 * corner + size).as_vec2() / target.as_vec2();
        self.views.push(CullView {
            clip_from_offset,
            eye: eye.unwrap_or_default(),
            origin,
            least_depth,
            scale: size.as_vec2() / target.as_vec2(),
            shift: Vec2::new(middle.x - 1.0, 1.0 - middle.y),
            corner,
            size,
            first_tile: self.tiles,
            tiles_in_row: tiles.x,
            unused: [0; 2],
        });
        self.tiles += tiles.element_product();
        ViewNumber(self.views.len() as u32 - 1)
    }

    /// A list of these blocks in their views, unless there are none. See-through surfaces hide nothing, so
    /// they are all left to the late phase.
    pub fn add_list<'a>(
        &mut self,
        blocks: impl IntoIterator<Item = (ViewNumber, Bin, &'a [u32])>,
    ) -> Option<List> {
        let (first, list) = (self.tasks.len(), self.lists);
        for (ViewNumber(view), bin, blocks) in blocks {
            let is_early = (self.views[view as usize].tiles_in_row > 0 && bin != Bin::SeeThrough).into();
            self.tasks.extend(blocks.iter().map(|&block| Task { block, view, list, is_early }));
        }
        let own = Some(&self.tasks[first..]).filter(|own| !own.is_empty())?;
        self.lists += 1;
        Some(List { number: list, has_early: own.iter().any(|task| task.is_early != 0) })
    }

    /// Has all of its kernels compiled, whichever this frame runs.
    pub fn expect(graph: &mut Graph) {
        [CULLING.kernel("test"), CULLING.kernel("compact"), PYRAMID.kernel("main")]
            .into_iter()
            .for_each(|kernel| graph.expect(kernel));
    }

    /// The triangles that both phases of an executor's last culling listed.
    #[cfg(test)]
    pub fn read_triangles(executor: &crate::gpu::graph::Executor) -> u32 {
        let read =
            crate::gpu::readback::buffer(crate::gpu::testing::gpu(), executor.buffer("cull lists").unwrap());
        let (words, mut triangles): (Vec<u32>, _) = (pollster::block_on(read).unwrap(), 0);
        // A list is known by its one instance, and its first vertex and instance of 0.
        let mut rest = &words[..];
        while let [vertices, after @ ..] = rest {
            let is_list = after.starts_with(&[1, 0, 0]);
            triangles += if is_list { vertices / 3 } else { 0 };
            rest = if is_list { &rest[LIST_WORDS as usize..] } else { after };
        }
        triangles
    }

    /// The bytes of a list with room for this many runs.
    pub fn list_bytes(runs: u64) -> u64 {
        runs * RUN_BYTES
    }

    /// Adds its buffers to `graph`, with room for this many `runs`. A camera tells how many blocks there are,
    /// and what showed in its last frame is then drawn early.
    pub fn begin(&self, graph: &mut Graph, runs: u64, remembered_blocks: Option<usize>) -> Culled {
        let tasks = self.tasks.len() as u32;
        let phase_words = self.lists * LIST_WORDS + tasks.div_ceil(SUMMED_TASKS);
        let mut words = vec![0u32; 2 * phase_words as usize];
        for phase in words.chunks_mut(phase_words.max(1) as usize) {
            // Each draw has one instance.
            (0..self.lists).for_each(|list| phase[(list * LIST_WORDS + 1) as usize] = 1);
        }
        let seen_bytes = |blocks: usize| blocks as u64 * u64::from(BLOCK_PIECES / u8::BITS);
        Culled {
            views: graph.upload("cull views", &self.views),
            tasks: graph.upload("cull tasks", &self.tasks),
            lists: graph.upload("cull lists", &words),
            verdicts: graph.buffer("cull verdicts", u64::from(tasks) * size_of::<[u32; 4]>() as u64),
            runs: graph.buffer("runs", Self::list_bytes(runs)),
            pyramids: graph
                .buffer("depth pyramids", u64::from(self.tiles * TILE_FLOATS) * size_of::<f32>() as u64),
            seen: remembered_blocks.map(|blocks| graph.buffer("seen pieces", seen_bytes(blocks))),
            sizes: self.views.iter().map(|view| view.size).collect(),
            task_count: tasks,
            list_count: self.lists,
            phase_words,
        }
    }
}

/// A [`Culling`] in a graph. Its lists last until the next phase, or the next culling.
pub struct Culled {
    pub views: Buffer,
    tasks: Buffer,
    lists: Buffer,
    verdicts: Buffer,
    runs: Buffer,
    pyramids: Buffer,
    seen: Option<Buffer>,
    sizes: Vec<UVec2>,
    task_count: u32,
    list_count: u32,
    phase_words: u32,
}

impl Culled {
    /// Fills the lists.
    pub fn cull(&self, graph: &mut Graph, phase: Phase) {
        if self.task_count == 0 {
            return;
        }
        let first_list = phase as u32 * self.phase_words;
        let sweep = graph.uniform(&Sweep {
            task_count: self.task_count,
            is_late: (phase == Phase::Late).into(),
            first_list,
            first_sum: first_list + self.list_count * LIST_WORDS,
            remembers: self.seen.is_some().into(),
        });
        let mut common = Bindings::default();
        common.read("sweep", sweep).read("tasks", self.tasks).write("lists", self.lists);
        let groups = Groups::threads(self.task_count * BLOCK_PIECES);
        graph
            .dispatch("culling", CULLING.kernel("test"), groups)
            .with(&common)
            .read("views", self.views)
            .read("pyramids", self.pyramids)
            .write("seen", self.seen)
            .write("next_verdicts", self.verdicts);
        graph
            .dispatch("culling", CULLING.kernel("compact"), groups)
            .with(&common)
            .read("verdicts", self.verdicts)
            .write("runs", self.runs);
    }

    /// Between the phases, for each view that occludes.
    pub fn build_pyramid(&self, graph: &mut Graph, ViewNumber(view): ViewNumber, depth: Handle) {
        let tiles = self.sizes[view as usize].map(|side| side.div_ceil(TILE_PIXELS));
        let view = graph.uniform(&view);
        graph
            .dispatch("culling", PYRAMID.kernel("main"), Groups::Direct(tiles))
            .read("view_number", view)
            .read("views", self.views)
            .read("depth_image", depth)
            .write("pyramids", self.pyramids);
    }

    /// The draw of a list, unless it has no part in this phase. Its shader includes `raster/pull`.
    pub fn draw(&self, graph: &mut Graph, list: List, phase: Phase, raster: Raster) -> Option<Draw> {
        (list.has_early || phase == Phase::Late).then(|| {
            let word = phase as u32 * self.phase_words + list.number * LIST_WORDS;
            let mut bindings = Bindings::default();
            bindings.read("drawn_list", graph.uniform(&word)).read("lists", self.lists);
            bindings.read("runs", self.runs).read("views", self.views);
            let count = Count::Indirect(self.lists, u64::from(word) * size_of::<u32>() as u64);
            Draw { raster, bindings, count, scissor: None }
        })
    }
}
