//! Which parts of the shadow maps have to be drawn. Maps are kept, and only the patches that a change
//! touches are drawn again.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2, Vec3, Vec4, Vec4Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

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

    /// What some `boxes` cover of a map, if anything. They all lie within `around`.
    fn under(view: &MapView, boxes: &[Bounds], around: Bounds) -> Option<Self> {
        let [x, y, w] = [0, 1, 3].map(|row| view.clip_from_lattice.row(row));
        let planes = [view.range.map_or(DVec4::W, |range| DVec4::W * range - w), w + x, w - x, w + y, w - y];
        let is_seen = |bounds: &&Bounds| {
            let (center, half_size) = (bounds.center().extend(1.0), 0.5 * bounds.size());
            planes.iter().all(|plane| plane.dot(center) + plane.truncate().abs().dot(half_size) >= 0.0)
        };
        if boxes.is_empty() || !is_seen(&&around) {
            return None;
        }
        let (mut min, mut max) = (DVec2::MAX, DVec2::MIN);
        for corner in boxes.iter().filter(is_seen).flat_map(|bounds| bounds.corners()) {
            let corner = view.clip_from_lattice * corner.extend(1.0);
            if corner.w <= 0.0 {
                return Some(Self::whole(*view));
            }
            let texel = (corner.xy() / corner.w * DVec2::new(0.5, -0.5) + 0.5) * f64::from(view.side);
            (min, max) = (min.min(texel), max.max(texel));
        }
        let [min, max] =
            [min - MARGIN, max + MARGIN].map(|texel| texel.as_uvec2().min(UVec2::splat(view.side)));
        min.cmplt(max).all().then_some(Self { view: *view, min, max })
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), ..self }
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
        let around = union(&boxes);
        let drawing = |patch, changed| Drawing { patch, casters: find_casters(&patch), changed };
        let (mut drawings, mut waiting) = (Vec::new(), Vec::new());
        let tile_of = |view: &MapView| (view.layer, view.corner);
        for (view, &urgency) in views.iter().zip(urgencies) {
            let is_new = self.maps.get(&tile_of(view)).is_none_or(|(drawn, _)| drawn != view);
            let (drawn, stale) = self.maps.entry(tile_of(view)).or_insert_with(|| (*view, None));
            if is_new {
                (*drawn, *stale) = (*view, stale.map(|_| Patch::whole(*view)));
            }
            if let Some(patch) = Patch::under(view, &boxes, around) {
                *stale = Some(stale.map_or(patch, |owed| owed.union(patch)));
            }
            match *stale {
                _ if is_new => drawings.push(drawing(Patch::whole(*view), stale.take())),
                Some(patch) if urgency.is_infinite() => drawings.push(drawing(patch, stale.take())),
                Some(_) => waiting.push((tile_of(view), urgency)),
                None => {}
            }
        }
        if self.maps.len() > views.len() {
            let used = FxHashSet::from_iter(views.iter().map(tile_of));
            self.maps.retain(|tile, _| used.contains(tile));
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
