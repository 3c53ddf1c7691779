//! An octree, with what it takes to build more of it.

use std::{ops::ControlFlow, sync::Arc};

use glam::DVec3;

use super::{
    build::{Builder, Progress},
    detail::{Detail, Viewpoint},
    index::SceneIndex,
    misfits,
    speeds::Speeds,
    tasks::{self, Task},
};
use crate::{
    octree::{Applied, Lattice, Levels, Octree, PageKey},
    scene::Scene,
};

#[derive(Clone, Debug)]
pub struct Voxelizer {
    pub octree: Octree,
    /// The scene as the octree has it.
    pub index: Arc<SceneIndex>,
    pub detail: Detail,
    pub speeds: Speeds,
}

impl Voxelizer {
    /// Indexes `scene`. The octree is empty until [`Self::fill`].
    pub fn new(scene: &Scene, levels: Levels, lattice: Lattice) -> Self {
        let index = Arc::new(SceneIndex::new(scene, lattice));
        Self {
            octree: Octree::new(levels, lattice),
            index,
            detail: Detail::new(levels),
            speeds: Speeds::default(),
        }
    }

    /// Takes another scene, of which the octree knows nothing until it is filled again.
    pub fn replace_scene(&mut self, scene: &Scene) {
        self.index = Arc::new(SceneIndex::new(scene, self.octree.lattice));
    }

    /// Builds the whole scene. `watch` can end the build early, with a reason, and then no region is added.
    pub fn fill<Stop>(&mut self, watch: impl FnMut(Progress) -> ControlFlow<Stop>) -> Result<Applied, Stop> {
        let (levels, mut bounds) = (self.octree.levels, self.index.bounds());
        if levels.collapse < levels.region {
            bounds = bounds.union(levels.page_bounds(PageKey::FIRST).padded(-0.5));
        }
        self.octree.enclose(bounds, self.detail.base_lod());
        self.carry_out(&tasks::for_edits(&self.octree, &[bounds]), watch)
    }

    /// Moves the cameras to these points of the world, unless they are still within half of their
    /// finest regions from where they were.
    pub fn look_from(&mut self, cameras: &[DVec3]) {
        let positions = cameras.iter().map(|&camera| self.octree.lattice.to_lattice(camera));
        let is_near = |(position, old): (DVec3, &Viewpoint)| {
            position.distance(old.position) < 0.5 * self.octree.levels.region_size(old.finest.min(0))
        };
        if cameras.len() != self.detail.viewpoints.len()
            || !positions.clone().zip(&self.detail.viewpoints).all(is_near)
        {
            self.detail.look_from(positions, &self.index);
        }
    }

    /// Like [`Self::look_from`], for cameras that have come there in this many `seconds`.
    pub fn follow(&mut self, cameras: &[DVec3], seconds: f64) {
        self.look_from(cameras);
        let positions = cameras.iter().map(|&camera| self.octree.lattice.to_lattice(camera));
        self.speeds.advance(positions.filter(|position| position.is_finite()), seconds);
        self.detail.set_speeds(self.speeds.each());
    }

    /// Brings every region to the level of detail that is wanted.
    pub fn refine<Stop>(
        &mut self,
        watch: impl FnMut(Progress) -> ControlFlow<Stop>,
    ) -> Result<Applied, Stop> {
        self.octree.enclose(self.index.bounds(), self.detail.base_lod());
        self.carry_out(&misfits::for_detail(&self.octree, &self.detail), watch)
    }

    fn carry_out<Stop>(
        &mut self,
        tasks: &[Task],
        watch: impl FnMut(Progress) -> ControlFlow<Stop>,
    ) -> Result<Applied, Stop> {
        let builder = Builder {
            levels: self.octree.levels,
            index: &self.index,
            detail: &self.detail,
            reuse: &Default::default(),
            workspaces: &Default::default(),
        };
        let replacements = builder.run(tasks, watch)?;
        let applied = self.octree.apply(replacements);
        self.octree.pages.lengthen_skips();
        Ok(applied)
    }
}
