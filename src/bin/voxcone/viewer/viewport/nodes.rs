//! The octree's nodes of one level, as boxes.

use std::sync::Arc;

use voxcone::{
    gi::{Cube, Voxels},
    scene::Camera,
};

use crate::viewer::{
    editing::{Lens, box_edges},
    picture::{Lines, Segment},
    widgets::style,
};

/// More would fill the picture with colour. The nearest of those in view are drawn.
pub const MAX_BOXES: usize = 20_000;

#[derive(Debug, Default)]
pub struct NodeBoxes {
    pub level: Option<u32>,
    /// The level, and the revision of the octree, that `cubes` were taken from.
    taken: Option<(u32, u64)>,
    cubes: Vec<Cube>,
    lines: Option<(Camera, Arc<Lines>)>,
}

impl NodeBoxes {
    /// The occupied nodes of the level.
    pub fn count(&self) -> usize {
        self.cubes.len()
    }

    pub fn lines(&mut self, voxels: &Voxels, revision: u64, lens: &Lens) -> Option<Arc<Lines>> {
        let Some(level) = self.level else {
            *self = Self::default();
            return None;
        };
        if self.taken.replace((level, revision)) != Some((level, revision)) {
            (self.cubes, self.lines) = (voxels.nodes_at(level), None);
        }
        self.lines.take_if(|(camera, _)| self.cubes.len() > MAX_BOXES && *camera != lens.camera);
        let make = || (lens.camera.clone(), Arc::new(outline(&self.cubes, lens)));
        Some(self.lines.get_or_insert_with(make).1.clone())
    }
}

fn outline(cubes: &[Cube], lens: &Lens) -> Lines {
    let origin = lens.camera.position;
    let mut drawn: Vec<&Cube> = cubes.iter().collect();
    if drawn.len() > MAX_BOXES {
        let seen = lens.rect.scale_from_center(1.2);
        drawn.retain(|cube| lens.project(cube.bounds.center()).is_some_and(|center| seen.contains(center)));
    }
    if drawn.len() > MAX_BOXES {
        let distance = |cube: &Cube| cube.bounds.center().distance_squared(origin);
        drawn.select_nth_unstable_by(MAX_BOXES, |a, b| distance(a).total_cmp(&distance(b)));
        drawn.truncate(MAX_BOXES);
    }
    let edges = |cube: &Cube| {
        let color = style::level_color(cube.level);
        box_edges(cube.bounds.corners())
            .map(move |ends| Segment::new(ends.map(|end| (end - origin).as_vec3()), color))
    };
    Lines { origin, slack: 0.0, segments: drawn.into_iter().flat_map(edges).collect() }
}
