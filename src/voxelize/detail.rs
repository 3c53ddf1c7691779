//! How fine the octree is wanted at each place.
//!
//! The first page has leaves of level of detail 0. Outside it they grow with the distance from it,
//! and near a camera they shrink with the distance to that. Every length here is counted in regions,
//! so the scene's unit and size never matter.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

use super::index::SceneIndex;
use crate::{
    math::Bounds,
    octree::{LODS, Levels, PageKey, RegionKey, leaf_size},
};

/// A region is split when it is nearer to a camera than this share of its page's side. At a
/// resolution of 256, a leaf then spans from 1/128 to 1/64 of its distance.
const CAMERA_REACH: f64 = 1.0 / 4.0;
/// The same, for the distance from the first page.
const FOCUS_REACH: f64 = 1.0 / 8.0;
/// The finest leaves are those whose page, times this, just reaches from a camera to the nearest
/// surface. Finer ones would serve only the little that is nearest.
const CLEARANCE: f64 = 1.0 / 8.0;
/// Regions are joined again only this many times further away, so that a camera that sways builds
/// nothing twice.
const HYSTERESIS: f64 = 1.25;
/// A level of detail is built for a moving camera only if it would take this many seconds to leave that level's
/// reach. So streaming costs the same at any speed, and nothing is built that is dropped again at once.
const LEAST_STAY: f64 = 4.0;
/// A camera is at most this many regions from the origin, so that their coordinates fit in 32 bits.
const MOST_CELLS: f64 = (1 << 29) as f64;

/// A camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// In lattice space.
    pub position: DVec3,
    /// The finest level of detail that is built for it at rest, and the finest that is kept.
    pub finest: i32,
    kept: i32,
    /// The finest that is built at the camera's present speed.
    built: i32,
    /// The finest that shadows and grid space have to suit. A camera that brushes past a surface does not make it
    /// finer than it has been, since every shadow map would be drawn again for that moment.
    pub served: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    levels: Levels,
    pub viewpoints: Vec<Viewpoint>,
    /// Each step gives up about half of the leaves, to fit a memory budget.
    pub coarsening: u32,
    /// The finest level of detail that any camera has been slow enough for.
    least_built: i32,
}

impl Detail {
    pub fn new(levels: Levels) -> Self {
        Self { levels, viewpoints: Vec::new(), coarsening: 0, least_built: *LODS.end() }
    }

    /// Gives up one more step of detail, if there is any left.
    pub fn coarsen(&mut self) -> bool {
        let has_more = self.base_lod() < self.levels.page as i32 - 3;
        self.coarsening += u32::from(has_more);
        has_more
    }

    /// The level of detail of the first page's cube.
    pub fn base_lod(&self) -> i32 {
        self.coarsening as i32 / 2
    }

    /// The side of a page, as far as the budget allows detail to reach.
    fn span(&self, lod: i32) -> f64 {
        let share = leaf_size(-self.base_lod()) * [1.0, FRAC_1_SQRT_2][self.coarsening as usize % 2];
        self.levels.region_size(lod) * f64::from(self.levels.index_side()) * share
    }

    /// Moves the cameras to these points of lattice space.
    pub fn look_from(&mut self, positions: impl Iterator<Item = DVec3>, index: &SceneIndex) {
        let finest = |position: DVec3, slack: f64| {
            let is_countable =
                |lod: i32| position.abs().max_element() < MOST_CELLS * self.levels.region_size(lod);
            let is_near =
                |lod: i32| index.touches(Bounds::at(position).padded(slack * CLEARANCE * self.span(lod)));
            let lods = Vec::from_iter(LODS);
            lods[lods.partition_point(|&lod| !(is_countable(lod) && is_near(lod))).min(lods.len() - 1)]
        };
        let viewpoint = |position| {
            let [finest, kept] = [1.0, HYSTERESIS].map(|slack| finest(position, slack));
            Viewpoint { position, finest, kept, built: finest, served: finest }
        };
        self.viewpoints = positions.filter(|position| position.is_finite()).map(viewpoint).collect();
    }

    /// Tells how many leaves of level 0 each camera moves in a second.
    pub fn set_speeds(&mut self, speeds: impl Iterator<Item = f64>) {
        for (number, speed) in (0..self.viewpoints.len()).zip(speeds) {
            let lasts = |lod: &i32| CAMERA_REACH * self.span(lod + 1) >= LEAST_STAY * speed;
            let built = (self.viewpoints[number].finest..*LODS.end()).find(lasts);
            let viewpoint = &mut self.viewpoints[number];
            viewpoint.built = built.unwrap_or(*LODS.end());
            self.least_built = self.least_built.min(viewpoint.built);
            viewpoint.served = viewpoint.finest.max(self.least_built);
        }
    }

    /// How much a region needs finer ones in its place: above 1 it does.
    fn need(&self, key: RegionKey, finest: impl Fn(&Viewpoint) -> i32) -> f64 {
        let (bounds, span) = (self.levels.region_bounds(key), self.span(key.lod));
        let need = |reach: f64, of: Bounds| reach * span / bounds.distance(of).max(1e-3 * span);
        let cameras = self.viewpoints.iter().filter(|viewpoint| key.lod > finest(viewpoint));
        let of_cameras = cameras.map(|viewpoint| need(CAMERA_REACH, Bounds::at(viewpoint.position)));
        let first = self.levels.page_bounds(PageKey::FIRST);
        of_cameras.fold(if key.lod > self.base_lod() { need(FOCUS_REACH, first) } else { 0.0 }, f64::max)
    }

    /// No camera wants finer leaves than those of this level of detail at a point of lattice space.
    pub fn least_lod_at(&self, point: DVec3) -> i32 {
        let each = self.viewpoints.iter().map(|viewpoint| {
            let spans = viewpoint.position.distance(point) / (HYSTERESIS * self.span(0));
            (spans.log2().floor() as i32).max(viewpoint.kept)
        });
        each.fold(0, i32::min)
    }

    /// How urgently a region is to be split, if it is: from 1 up.
    pub fn split_urgency(&self, key: RegionKey) -> Option<f64> {
        Some(self.need(key, |viewpoint| viewpoint.built)).filter(|&need| need > 1.0)
    }

    /// How urgently finer regions are to be joined into this one, if they are: from 1 up.
    pub fn join_urgency(&self, key: RegionKey) -> Option<f64> {
        let need = HYSTERESIS * self.need(key, |viewpoint| viewpoint.kept);
        (need < 1.0).then(|| need.max(0.25).recip())
    }
}
