//! Which triangles touch which region.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3, UVec3};
use rayon::prelude::*;

use crate::{
    math::clip::Clipper,
    octree::{Cascades, Levels, RegionKey},
    scene::{Change, Id, Mesh, Object, Scene},
};

/// Triangles that one task bins.
const CHUNK: usize = 4096;

/// Consecutive triangles of one copy of an object.
#[derive(Clone, Debug)]
pub struct Run {
    pub object: Id<Object>,
    pub copy: u32,
    pub triangles: std::ops::Range<u32>,
}

/// A triangle's corners in leaves. Bins and regions must round alike, or a wall that lies between
/// two regions could be lost; so both start from this, and only scale or shift it exactly.
pub fn place_triangle(mesh: &Mesh, [a, b, c]: [u32; 3], grid_from_mesh: &DAffine3) -> [DVec3; 3] {
    let place = |vertex: u32| grid_from_mesh.transform_point3(mesh.positions()[vertex as usize].as_dvec3());
    [place(a), place(b), place(c)]
}

#[derive(Clone, Debug)]
pub struct Bins {
    levels: Levels,
    cascades: Cascades,
    /// By region, each in the order of objects, copies and triangles.
    runs: Vec<Vec<Run>>,
}

impl Bins {
    pub fn new(levels: Levels, cascades: Cascades) -> Self {
        let regions = levels.index_side().pow(3) as usize * cascades.iter().count();
        Self { levels, cascades, runs: vec![Vec::new(); regions] }
    }

    pub fn get(&self, key: RegionKey) -> &[Run] {
        &self.runs[key.0 as usize]
    }

    /// Enters the changed copies as they are in `scene`, and returns the regions they touch.
    pub fn add(&mut self, scene: &Scene, changes: &[Change]) -> BTreeSet<RegionKey> {
        let mut tasks = Vec::new();
        for change in changes {
            let Some(drawable) = scene.drawable(change.object) else { continue };
            for (copy, transform) in change.transforms_in(scene) {
                let chunks = drawable.mesh.triangles().chunks(CHUNK).zip((0..).step_by(CHUNK));
                tasks.extend(chunks.map(|(triangles, first)| (drawable, copy, transform, triangles, first)));
            }
        }
        let (levels, shrink) = (self.levels, 1.0 / f64::from(1 << self.levels.region));
        let binned = tasks.into_par_iter().map(|(drawable, copy, transform, triangles, first)| {
            let (mut runs, mut clipper) = (Vec::<(RegionKey, Run)>::new(), Clipper::default());
            for (cascade, grid) in self.cascades.iter().enumerate() {
                let transform = grid.grid_from_world() * *transform;
                for (&triangle, number) in triangles.iter().zip(first..) {
                    let [a, b, c] = place_triangle(drawable.mesh, triangle, &transform);
                    clipper.for_each_cell(
                        &[a * shrink, b * shrink, c * shrink],
                        levels.index_side(),
                        |cell, _| {
                            let key = levels.region_key(cascade, cell);
                            match runs.last_mut() {
                                Some((last, run)) if *last == key && run.triangles.end == number => {
                                    run.triangles.end += 1
                                }
                                _ => runs.push((
                                    key,
                                    Run { object: drawable.id, copy, triangles: number..number + 1 },
                                )),
                            }
                        },
                    );
                }
            }
            runs
        });
        let mut is_touched = vec![false; self.runs.len()];
        let mut touched = BTreeSet::new();
        for (key, run) in binned.collect::<Vec<_>>().into_iter().flatten() {
            self.runs[key.0 as usize].push(run);
            if !std::mem::replace(&mut is_touched[key.0 as usize], true) {
                touched.insert(key);
            }
        }
        for key in &touched {
            self.runs[key.0 as usize].sort_by_key(|run| (run.object.index(), run.copy, run.triangles.start));
        }
        touched
    }

    /// Takes out the changed copies as they were in `scene`, and returns the regions they touched.
    pub fn remove(&mut self, scene: &Scene, changes: &[Change]) -> BTreeSet<RegionKey> {
        let mut touched = BTreeSet::new();
        let last = UVec3::splat(self.levels.index_side() - 1);
        for change in changes {
            let mut candidates = BTreeSet::new();
            for (cascade, grid) in self.cascades.iter().enumerate() {
                for bounds in change.boxes_in(scene) {
                    // The margin covers rounding, which differs between a box and its vertices.
                    let [low, high] = [grid.to_grid(bounds.min) - 0.5, grid.to_grid(bounds.max) + 0.5];
                    let [low, high] =
                        [low, high].map(|leaf| (leaf.as_uvec3() >> self.levels.region).min(last));
                    for (z, y) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (z, y))) {
                        candidates.extend(
                            (low.x..=high.x).map(|x| self.levels.region_key(cascade, UVec3::new(x, y, z))),
                        );
                    }
                }
            }
            touched.extend(candidates.into_iter().filter(|key| {
                let runs = &mut self.runs[key.0 as usize];
                let before = runs.len();
                runs.retain(|run| {
                    run.object != change.object || change.copies.binary_search(&run.copy).is_err()
                });
                runs.len() < before
            }));
        }
        touched
    }
}
