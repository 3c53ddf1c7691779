//! Filters the leaves' light up the tree, into the bricks.

use std::ops::Range;

use super::worklist::{Rota, Urgency, Worklist};
use crate::{
    gi::dispatch::Dispatcher,
    gpu::{Groups, Kernel, Library, Named, Program, resources},
    octree::{FIRST_BRICK_LEVEL, Levels, Octree},
};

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

/// Which tiles are filtered, a level at a time.
pub struct Sweeps {
    levels: Levels,
    tiles: Range<u32>,
    /// Each holds the number of its level.
    uniforms: Vec<wgpu::Buffer>,
    pub rota: Rota,
    some: Worklist,
    every: Worklist,
}

/// Tiles to filter.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    sweeps: &'a Sweeps,
    worklist: &'a Worklist,
    tiles: u32,
}

impl Sweeps {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, levels: Levels, tile_capacity: u64) -> Self {
        let uniform = |level: u32| {
            let buffer = resources::uniform::<u32>(device, "sweep");
            queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&level));
            buffer
        };
        Self {
            levels,
            tiles: 0..0,
            uniforms: (FIRST_BRICK_LEVEL..=levels.root).map(uniform).collect(),
            rota: Rota::default(),
            some: Worklist::new(device, queue, tile_capacity),
            every: Worklist::new(device, queue, 0),
        }
    }

    pub fn update(&mut self, octree: &Octree) {
        self.tiles = self.levels.index_tiles()..octree.tiles.items().len() as u32;
    }

    pub fn all(&self) -> Sweep<'_> {
        Sweep { sweeps: self, worklist: &self.every, tiles: self.every.set(&[], self.tiles.clone()) }
    }

    /// The `touched` tiles, and those others whose turn it is.
    pub fn due(&mut self, touched: &[u32], urgency: Urgency) -> Sweep<'_> {
        let tiles = self.some.set(touched, self.rota.take(urgency, self.tiles.clone()));
        Sweep { sweeps: self, worklist: &self.some, tiles }
    }
}

impl Sweep<'_> {
    pub fn is_empty(self) -> bool {
        self.tiles == 0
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

    pub fn encode(&self, dispatcher: &mut Dispatcher, sweep: Sweep, bricks: &wgpu::TextureView) {
        let (Sweep { sweeps, tiles, .. }, work): (_, Named) = (sweep, ("work", &sweep.worklist.buffer));
        // No node above a region is plain.
        let top = if self.filling == Filling::All { sweeps.levels.root } else { sweeps.levels.region };
        for (uniform, level) in sweeps.uniforms.iter().zip(FIRST_BRICK_LEVEL..=top) {
            let kernel =
                if level == FIRST_BRICK_LEVEL { &self.average_sheets } else { &self.average_children };
            dispatcher.run("filter", kernel, &[("swept_level", uniform), work], Groups::Threads(tiles));
        }
        dispatcher.run(
            "bricks",
            &self.fill_bricks,
            &[work, ("brick_corners", bricks)],
            Groups::Threads(8 * tiles),
        );
    }
}
