//! What each of a sun's maps holds: ever larger spheres around the cameras, and at last everything.

use glam::DVec3;

use crate::{
    octree::{Levels, PageKey, leaf_size},
    scene::Bounds,
    voxelize::Viewpoint,
};

/// The most maps of one sun.
pub const MAX_CASCADES: usize = 8;
/// Each cascade is at least this many times as wide as the next finer one.
const RATIO: f64 = 4.0;
/// A cascade needs no finer one once its radius is within this many pages of its camera's finest leaves.
const FINE_ENOUGH: f64 = 0.75;
/// A sphere stays put until its camera is this share of its radius from its centre, so that maps are
/// seldom drawn again.
const SLACK: f64 = 1.0 / 3.0;
/// The share of their size by which the casters' bounds grow when something leaves them.
const CASTER_ROOM: f64 = 0.1;

/// In lattice space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cascade {
    Sphere { center: DVec3, radius: f64 },
    Box(Bounds),
}

impl Cascade {
    pub fn center(self) -> DVec3 {
        match self {
            Self::Sphere { center, .. } => center,
            Self::Box(bounds) => bounds.center(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cascades {
    /// From the finest.
    pub list: Vec<Cascade>,
    /// Around all that casts shadows.
    pub casters: Bounds,
}

impl Default for Cascades {
    fn default() -> Self {
        Self { list: Vec::new(), casters: Bounds::EMPTY }
    }
}

impl Cascades {
    /// `geometry` is the box around the scene.
    pub fn follow(&mut self, levels: Levels, geometry: Bounds, viewpoints: &[Viewpoint]) {
        let first = levels.page_bounds(PageKey::FIRST);
        let geometry = if geometry.is_empty() || !geometry.size().is_finite() { first } else { geometry };
        // The bounds only grow, and by a margin, so that moving things seldom redraw a whole map.
        if self.casters.union(geometry) != self.casters {
            let room = if self.casters.is_empty() { DVec3::ONE } else { geometry.size() * CASTER_ROOM };
            self.casters = self.casters.union(Bounds { min: geometry.min - room, max: geometry.max + room });
        }
        let all = self.casters;
        let [min, max] = [all.min, all.max].map(|corner| corner.clamp(first.min, first.max));
        let focus = Some(Bounds { min, max }).filter(|_| all.size().max_element() > 1.5 * first.size().x);
        let room = MAX_CASCADES - 1 - usize::from(focus.is_some());

        let mut spheres = Vec::new();
        for viewpoint in viewpoints.iter().take(room) {
            let within = focus.filter(|focus| focus.touches(Bounds::at(viewpoint.position))).unwrap_or(all);
            let widest = 0.5 * within.size().length();
            let enough = FINE_ENOUGH * leaf_size(viewpoint.served) * first.size().x;
            let count = room / viewpoints.len().min(room);
            let ratio = (widest / enough).powf(1.0 / count as f64).log2().ceil().exp2().max(RATIO);
            let finer = |&radius: &f64| (radius > enough).then_some(radius / ratio);
            let radii = std::iter::successors(Some(widest), finer).skip(1).take(count);
            spheres.extend(radii.map(|radius| (self.center_near(viewpoint.position, radius), radius)));
        }
        spheres.sort_by(|a, b| a.1.total_cmp(&b.1));
        spheres.dedup();
        let (inner, outer) =
            spheres.split_at(spheres.partition_point(|&(_, radius)| radius < 0.5 * first.size().x));
        let sphere = |&(center, radius): &(DVec3, f64)| Cascade::Sphere { center, radius };
        self.list =
            inner.iter().map(sphere).chain(focus.map(Cascade::Box)).chain(outer.iter().map(sphere)).collect();
        self.list.push(Cascade::Box(all));
    }

    /// The centre of a present sphere that still serves this camera, or else the camera.
    fn center_near(&self, camera: DVec3, wanted: f64) -> DVec3 {
        let serves = |cascade: &Cascade| match *cascade {
            Cascade::Sphere { center, radius }
                if radius == wanted && center.distance(camera) < SLACK * radius =>
            {
                Some(center)
            }
            _ => None,
        };
        self.list.iter().find_map(serves).unwrap_or(camera)
    }
}
