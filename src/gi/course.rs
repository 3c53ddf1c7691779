//! A cone's way through the octree, step by step, for the viewer to draw.

use glam::{DVec3, Vec3, Vec3A};

use super::{
    explain::Cube,
    settings::{CLUTTER_APERTURE, ConeMode, Cones},
    voxels::Voxels,
};
use crate::{
    math::Bounds,
    octree::{
        FIRST_BRICK_LEVEL, PageKey, leaf_size,
        walk::{Cell, Refusal, Verdict},
    },
};

/// How far above its surface a cone is started, in the finest leaves, to clear the surface's own contour.
const LIFT: f64 = 0.3;
/// As in `shaders/lib/classic.wgsl`: a classic cone ends once less than this share of it is open.
const LEAST_OPEN: f32 = 0.02;

/// One node that a cone looks at. Lengths are in scene units.
#[derive(Clone, Copy, Debug)]
pub struct ConeStep {
    /// From the cone's tip, in scene units.
    pub distance: f64,
    /// The cone's width at that distance.
    pub width: f64,
    /// The node that it tests there.
    pub cube: Cube,
    /// What the test found: whether the cone passes the node, opens it or ends at it.
    pub verdict: Verdict,
}

/// The way of one cone through the octree.
#[derive(Clone, Debug, Default)]
pub struct Course {
    /// Its steps, from the nearest.
    pub steps: Vec<ConeStep>,
    /// Whether the last step stopped it. Otherwise it sees the sky.
    is_stopped: bool,
    /// Whether that step is at the level where walks begin, so that no wider cone could end higher.
    pub is_at_top: bool,
}

impl Course {
    /// The step at which it ends, unless it escapes.
    pub fn end(&self) -> Option<&ConeStep> {
        self.steps.last().filter(|_| self.is_stopped)
    }

    /// The share that sees the sky, if nothing has ended it. A classic cone loses some at each step.
    pub fn open_share(&self) -> f32 {
        let lost = |step: &ConeStep| if let Verdict::Blended(share) = step.verdict { share } else { 0.0 };
        1.0 - self.steps.iter().map(lost).sum::<f32>()
    }

    /// The smallest node with a brick that could have ended it at a higher level, and why that did not.
    pub fn refusal(&self) -> Option<(&ConeStep, Refusal)> {
        let middle = Bounds::around([self.end()?.cube.bounds.center()]);
        let refused = self.steps.iter().filter_map(|step| match step.verdict {
            Verdict::Opened(refusal) if refusal != Refusal::NoBrick => Some((step, refusal)),
            _ => None,
        });
        refused.filter(|(step, _)| step.cube.bounds.touches(middle)).min_by_key(|(step, _)| step.cube.level)
    }
}

impl Voxels {
    /// Follows one diffuse cone from a point of a surface, on the CPU.
    pub fn course(&self, point: DVec3, normal: Vec3, direction: Vec3, cones: &Cones) -> Course {
        let lattice = self.voxelizer.octree.lattice;
        let (point, normal) = (lattice.to_lattice(point), normal.as_dvec3());
        let mut course = match cones.mode {
            ConeMode::Walked => self.walked(point, normal, direction, Cones::spread(cones.aperture)),
            ConeMode::Classic => self.classic(point, normal, direction, cones.classic_spread()),
        };
        let count = course.steps.len();
        course.steps.retain(|step| cones.distance.is_none_or(|reach| step.distance <= reach.into()));
        course.is_stopped &= course.steps.len() == count;
        course
    }

    /// `distance` is in lattice space.
    fn step(&self, distance: f64, spread: f32, cell: Cell, verdict: Verdict) -> ConeStep {
        let distance = distance * self.voxelizer.octree.lattice.voxel;
        ConeStep { distance, width: distance * f64::from(spread), cube: self.cube(cell), verdict }
    }

    fn walked(&self, point: DVec3, normal: DVec3, direction: Vec3, spread: f32) -> Course {
        let (octree, mut steps) = (&self.voxelizer.octree, Vec::new());
        let origin = point + normal * (LIFT * leaf_size(octree.finest_lod()));
        let spreads = [spread, (spread - Cones::spread(CLUTTER_APERTURE)).max(0.0)];
        let end = octree.follow(origin, direction.into(), spreads, |step| steps.push(step));
        // The octree is not visited from front to back, so some lie beyond the end.
        steps.retain(|step| !step.verdict.ends() && end.is_none_or(|end| step.distance <= end.distance));
        steps.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let steps = steps.into_iter().chain(end);
        let steps = steps.map(|step| self.step(step.distance.into(), spread, step.cell, step.verdict));
        let is_at_top = end.is_some_and(|end| end.cell.level == octree.levels.region);
        Course { steps: steps.collect(), is_stopped: end.is_some(), is_at_top }
    }

    /// The twin of `classic_cone` in `shaders/lib/classic.wgsl`. The bricks are on the GPU, so a node's contour stands
    /// for its opacity.
    fn classic(&self, point: DVec3, normal: DVec3, direction: Vec3, spread: f32) -> Course {
        let octree = &self.voxelizer.octree;
        let leaf = self.page_at(point).map_or(1.0, |page| leaf_size(page.lod));
        let mut distance = f64::from(1 << FIRST_BRICK_LEVEL) * leaf;
        let (origin, mut open, mut steps) = (point + normal * distance, 1.0, Vec::new());
        while open > LEAST_OPEN
            && let place = origin + direction.as_dvec3() * distance
            && let Some(page) = self.page_at(place)
        {
            let (width, leaf) = (f64::from(spread) * distance, leaf_size(page.lod));
            let level = ((width / leaf).log2() as u32).clamp(FIRST_BRICK_LEVEL, octree.levels.page);
            let corner = ((place - octree.levels.page_bounds(page).min) / leaf).as_uvec3() >> level << level;
            let (cell, is_occupied) = octree.cell_at(page, level, corner);
            let side = (1 << level) as f32;
            let slab = cell.contour.unpack(Vec3A::ZERO, side);
            let [length, breadth] = slab.footprint();
            let faced = if cell.planar { slab.normal.dot(direction.into()).abs() } else { 1.0 };
            let opacity = (faced * length * breadth / (side * side)).min(0.999);
            let stopped = open * (1.0 - (1.0 - opacity).powf((0.5 * width / leaf) as f32 / side));
            let verdict = if is_occupied { Verdict::Blended(stopped) } else { Verdict::Empty };
            steps.push(self.step(distance, spread, cell, verdict));
            (open, distance) = (open - stopped * f32::from(is_occupied), distance + 0.5 * width);
        }
        Course { steps, is_stopped: open <= LEAST_OPEN, is_at_top: false }
    }

    /// The finest page that holds a point of lattice space.
    fn page_at(&self, point: DVec3) -> Option<PageKey> {
        let octree = &self.voxelizer.octree;
        let pages = octree.pages.iter().map(|(_, page)| page);
        pages
            .filter(|&page| octree.levels.page_bounds(page).touches(Bounds::around([point])))
            .min_by_key(|page| page.lod)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        gi::{Coverage, VoxelSettings},
        scene::builtin,
    };

    /// From the Cornell box's ceiling to its right wall.
    fn course(cones: Cones) -> Course {
        let settings =
            VoxelSettings { resolution: 64, coverage: Coverage::Scene, ..VoxelSettings::default() };
        let voxels = Voxels::build(&builtin::cornell_box(), &settings).unwrap();
        voxels.course(DVec3::new(-0.9, 1.9, 0.7), Vec3::NEG_Y, Vec3::new(1.0, -0.3, -0.1).normalize(), &cones)
    }

    #[test]
    fn a_cone_ends_at_the_widest_flat_node_that_fits_in_it_and_says_so() {
        for (aperture, verdict) in [(1.0, Verdict::Leaf), (6.0, Verdict::Flat)] {
            let course = course(Cones { aperture, ..Cones::default() });
            let (end, (above, refusal)) = (course.end().unwrap(), course.refusal().unwrap());
            assert_eq!((end.verdict, refusal), (verdict, Refusal::TooWide), "{course:#?}");
            assert!(
                above.cube.bounds.size().x > above.width && above.cube.level == (end.cube.level + 1).max(2)
            );
            assert!(course.steps.len() > 2 && course.steps.is_sorted_by_key(|step| step.distance));
        }
        let wide = course(Cones { aperture: 15.0, ..Cones::default() });
        assert!(wide.is_at_top && wide.refusal().is_none(), "{wide:#?}");
        assert!(course(Cones { distance: Some(1.0), ..Cones::default() }).end().is_none());
    }

    #[test]
    fn a_classic_cone_s_steps_grow_with_its_width() {
        let [narrow, wide] = [20.0, 60.0].map(|classic_aperture| {
            course(Cones { mode: ConeMode::Classic, classic_aperture, ..Cones::default() }).steps
        });
        assert!(narrow.len() > 2 * wide.len() && wide.is_sorted_by_key(|step| step.cube.level));
        assert!(
            wide.windows(2)
                .all(|pair| (pair[1].distance - pair[0].distance - 0.5 * pair[0].width).abs() < 1e-6)
        );
    }
}
