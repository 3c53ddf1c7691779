//! Which parts of the shadow maps have to be drawn. Maps are kept, and only the patches that a change
//! touches are drawn again.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2, Vec4Swizzles};
use rustc_hash::FxHashMap;

use super::projector::MapView;
use crate::scene::Bounds;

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
    pub fn clip_from_lattice(&self) -> DMat4 {
        let [min, max] = [self.min, self.max]
            .map(|texel| (texel.as_dvec2() / f64::from(self.view.side) - 0.5) * DVec2::new(2.0, -2.0));
        DMat4::from_scale((2.0 / (max - min).abs()).extend(1.0))
            * DMat4::from_translation((-min.midpoint(max)).extend(0.0))
            * self.view.clip_from_lattice
    }

    /// A projection whose clip volume holds what can fall on the patch.
    fn volume(&self) -> DMat4 {
        DMat4::from_translation(DVec3::NEG_Z * self.view.least_depth()) * self.clip_from_lattice()
    }

    /// A test of whether the patch can shadow anything in a cube, given by its centre and half its side.
    pub fn falls_on(&self) -> impl Fn(DVec3, f64) -> bool + use<> {
        let volume = self.volume();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| volume.row(row));
        let reach = |plane: DVec4| (plane, plane.truncate().abs().element_sum());
        let planes = [w + x, w - x, w + y, w - y, z].map(reach);
        move |center, half| {
            planes.iter().all(|(plane, reach)| plane.dot(center.extend(1.0)) + reach * half >= 0.0)
        }
    }
}

/// The views whose maps are up to date, by their tiles.
#[derive(Debug, Default)]
pub struct DrawnMaps(FxHashMap<(u32, UVec2), MapView>);

impl DrawnMaps {
    /// The maps to draw because their views are new, and the patches of the others under the boxes in
    /// which geometry has `changed`.
    pub fn refresh(&mut self, views: &[MapView], changed: &[Bounds]) -> (Vec<Patch>, Vec<Patch>) {
        let runs = changed.chunks(changed.len().div_ceil(MOST_BOXES).max(1));
        let boxes: Vec<_> = runs.map(|run| run.iter().copied().fold(Bounds::EMPTY, Bounds::union)).collect();
        let tile = |view: &MapView| (view.layer, view.corner);
        let is_new = |view: &MapView| self.0.get(&tile(view)) != Some(view);
        let new = views.iter().copied().filter(is_new).map(Patch::whole).collect();
        let touched = views.iter().filter_map(|&view| {
            let parts = boxes.iter().filter_map(|&bounds| Patch::under(view, bounds));
            parts.reduce(|a, b| Patch { view, min: a.min.min(b.min), max: a.max.max(b.max) })
        });
        let touched = touched.collect();
        self.0 = views.iter().map(|view| (tile(view), *view)).collect();
        (new, touched)
    }
}
