//! Filters the leaves' light up the tree, into the bricks.

use bytemuck::{Pod, Zeroable};

use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, Kernel, Library, Program, resources},
    octree::{FIRST_BRICK_LEVEL, Levels, Octree},
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Sweep {
    pub level: u32,
    pub first_tile: u32,
    pub tile_count: u32,
    pub unused: u32,
}

/// Which nodes get their bricks filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filling {
    /// Narrow cones read no others.
    Plain,
    All,
}

pub struct FilterPass {
    filling: Filling,
    average_sheets: Kernel,
    average_children: Kernel,
    fill_bricks: Kernel,
}

/// The parameters of each level's dispatch.
pub struct Sweeps {
    levels: Levels,
    tiles: u32,
    uniforms: Vec<wgpu::Buffer>,
}

impl Sweeps {
    pub fn new(device: &wgpu::Device, levels: Levels) -> Self {
        let uniforms =
            (FIRST_BRICK_LEVEL..=levels.root).map(|_| resources::uniform::<Sweep>(device, "sweep")).collect();
        Self { levels, tiles: 0, uniforms }
    }

    pub fn update(&mut self, queue: &wgpu::Queue, octree: &Octree) {
        let (first_tile, tile_count) = (self.levels.index_tiles(), octree.tiles.items().len() as u32);
        if tile_count - first_tile != std::mem::replace(&mut self.tiles, tile_count - first_tile) {
            for (uniform, level) in self.uniforms.iter().zip(FIRST_BRICK_LEVEL..) {
                queue.write_buffer(
                    uniform,
                    0,
                    bytemuck::bytes_of(&Sweep { level, first_tile, tile_count, unused: 0 }),
                );
            }
        }
    }
}

impl FilterPass {
    pub fn new(device: &wgpu::Device, library: &Library, filling: Filling) -> Self {
        let source = library.source("gi/filter");
        let kernel = |entry| {
            let program = Program::new(device, "gi/filter", &source, &[entry], &[]);
            Kernel::of(device, program, entry, &[("ALL_NODES", f64::from(filling == Filling::All))])
        };
        Self {
            filling,
            average_sheets: kernel("average_sheets"),
            average_children: kernel("average_children"),
            fill_bricks: kernel("fill_bricks"),
        }
    }

    pub fn encode(&self, dispatcher: &mut Dispatcher, sweeps: &Sweeps, bricks: &wgpu::TextureView) {
        // No node above a region is plain.
        let top = if self.filling == Filling::All { sweeps.levels.root } else { sweeps.levels.region };
        for (sweep, level) in sweeps.uniforms.iter().zip(FIRST_BRICK_LEVEL..=top) {
            let kernel =
                if level == FIRST_BRICK_LEVEL { &self.average_sheets } else { &self.average_children };
            dispatcher.run("filter", kernel, &[("sweep", sweep)], Groups::Threads(sweeps.tiles));
        }
        let corners = Groups::Threads(8 * sweeps.tiles);
        dispatcher.run(
            "bricks",
            &self.fill_bricks,
            &[("sweep", &sweeps.uniforms[0]), ("brick_corners", bricks)],
            corners,
        );
    }
}
