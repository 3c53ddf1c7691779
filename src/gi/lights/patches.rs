//! Which parts of the shadow maps have to be drawn. Maps are kept, and only the patches that a change
//! touches are drawn again.

use glam::{DMat4, DVec2, DVec3, UVec2, Vec3, Vec4, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::{
    projector::MapView,
    turns::{MOST_PATCHES, Ration, Turns},
};
use crate::{
    raster::{Candidates, Viewport},
    scene::Bounds,
};

/// Texels added around a patch, for look-ups that are lifted off their surface.
const MARGIN: f64 = 4.0;
/// More boxes than this are joined in runs before each map looks at them.
const MOST_BOXES: usize = 64;

/// A rectangle of a map, in texels from the tile's corner.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub view: MapView,
    pub min: UVec2,
    pub max: UVec2,
}

impl Patch {
    fn whole(view: MapView) -> Self {
        Self { view, min: UVec2::ZERO, max: UVec2::splat(view.side) }
    }

    /// What a box covers of a map, if anything.
    fn under(view: MapView, bounds: Bounds) -> Option<Self> {
        let corners = bounds.corners().map(|corner| view.clip_from_lattice * corner.extend(1.0));
        let sides = [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y];
        let is_beside =
            sides.iter().any(|side| corners.iter().all(|corner| corner.xy().dot(*side) > corner.w));
        if is_beside || view.range.is_some_and(|range| corners.iter().all(|corner| corner.w > range)) {
            return None;
        }
        if corners.iter().any(|corner| corner.w <= 0.0) {
            return Some(Self::whole(view));
        }
        let texels = corners
            .map(|corner| (corner.xy() / corner.w * DVec2::new(0.5, -0.5) + 0.5) * f64::from(view.side));
        let min = texels.into_iter().fold(DVec2::MAX, DVec2::min) - MARGIN;
        let max = texels.into_iter().fold(DVec2::MIN, DVec2::max) + MARGIN;
        let [min, max] = [min, max].map(|texel| texel.as_uvec2().min(UVec2::splat(view.side)));
        min.cmplt(max).all().then_some(Self { view, min, max })
    }

    /// The map's projection, narrowed to the patch.
    fn clip_from_lattice(&self) -> DMat4 {
        let [min, max] = [self.min, self.max]
            .map(|texel| (texel.as_dvec2() / f64::from(self.view.side) - 0.5) * DVec2::new(2.0, -2.0));
        DMat4::from_scale((2.0 / (max - min).abs()).extend(1.0))
            * DMat4::from_translation((-min.midpoint(max)).extend(0.0))
            * self.view.clip_from_lattice
    }

    /// `origin` is that of grid space.
    pub fn viewport(&self, origin: DVec3) -> Viewport {
        Viewport {
            origin: Vec3::ZERO,
            clip_from_offset: (self.clip_from_lattice() * DMat4::from_translation(origin)).as_mat4(),
            least_depth: self.view.least_depth() as f32,
            eye: None,
            corner: self.view.corner + self.min,
            size: self.max - self.min,
        }
    }

    /// A projection whose clip volume holds what can fall on the patch.
    fn volume(&self) -> DMat4 {
        DMat4::from_translation(DVec3::NEG_Z * self.view.least_depth()) * self.clip_from_lattice()
    }

    /// The planes that hold what it can shadow, facing inwards, in the grid space of this `origin`.
    pub fn planes(&self, origin: DVec3) -> [Vec4; 5] {
        let volume = self.volume() * DMat4::from_translation(origin);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| volume.row(row));
        [w + x, w - x, w + y, w - y, z].map(|plane| plane.as_vec4())
    }
}

/// A patch that is to be drawn.
#[derive(Debug)]
pub struct Drawing {
    pub patch: Patch,
    pub casters: Candidates,
    /// The part of it in which geometry has changed.
    pub changed: Option<Patch>,
}

/// A layer, and a corner in it.
type Tile = (u32, UVec2);

#[derive(Debug, Default)]
pub struct DrawnMaps {
    /// The view that each tile was drawn from, and the patch of it that is out of date.
    maps: FxHashMap<Tile, (MapView, Option<Patch>)>,
    turns: Turns<Tile>,
}

impl DrawnMaps {
    /// What to draw: the maps whose views are new, and of the others the patches under the boxes in which geometry
    /// has `changed`. Lamps' patches take turns.
    pub fn refresh(
        &mut self,
        views: &[MapView],
        urgencies: &[f32],
        changed: &[Bounds],
        ration: Ration,
        find_casters: impl Fn(&Patch) -> Candidates,
    ) -> Vec<Drawing> {
        let union = |boxes: &[Bounds]| boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let boxes = Vec::from_iter(changed.chunks(changed.len().div_ceil(MOST_BOXES).max(1)).map(union));
        let around = Some(union(&boxes)).filter(|around| !around.is_empty());
        let drawing = |patch, changed| Drawing { patch, casters: find_casters(&patch), changed };
        let (old, mut drawings, mut waiting) = (std::mem::take(&mut self.maps), Vec::new(), Vec::new());
        for (&view, &urgency) in views.iter().zip(urgencies) {
            let tile = (view.layer, view.corner);
            let before = old.get(&tile).copied();
            let is_new = before.is_none_or(|(drawn, _)| drawn != view);
            let near = around.and_then(|around| Patch::under(view, around)).map_or(&[][..], |_| &boxes);
            let parts = near.iter().filter_map(|&bounds| Patch::under(view, bounds));
            let owed = before
                .and_then(|(_, stale)| stale)
                .map(|stale| if is_new { Patch::whole(view) } else { stale });
            let mut stale =
                parts.chain(owed).reduce(|a, b| Patch { view, min: a.min.min(b.min), max: a.max.max(b.max) });
            match stale {
                _ if is_new => drawings.push(drawing(Patch::whole(view), stale.take())),
                Some(patch) if urgency.is_infinite() => drawings.push(drawing(patch, stale.take())),
                Some(_) => waiting.push((tile, urgency)),
                None => {}
            }
            self.maps.insert(tile, (view, stale));
        }
        self.turns.take(waiting.into_iter(), ration, MOST_PATCHES, |tile| {
            let patch = self.maps.get_mut(&tile).and_then(|(_, stale)| stale.take());
            patch.map_or(0, |patch| drawings.push_mut(drawing(patch, Some(patch))).casters.runs)
        });
        drawings
    }

    /// Whether no patch is waiting for its turn.
    pub fn is_complete(&self) -> bool {
        self.turns.is_idle()
    }
}
