//! Lights as shaders read them, and the views from which they draw their maps.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::atlas::{MapKind, Slot};
use crate::{
    octree::Grid,
    scene::{Bounds, LightKind},
};

/// Texels around a map that look-ups may reach into.
const GUARD_TEXELS: f32 = 3.0;
/// A lamp's near plane, in leaves.
const LAMP_NEAR: f32 = 0.01;
/// A light drifts when it turns less than 2°, moves less than two leaves and changes by less than a tenth.
const DRIFT_COSINE: f32 = 0.999_39;
const DRIFT_LEAVES: f32 = 2.0;
const DRIFT_SHARE: f32 = 0.1;

/// See `shaders/lib/lights.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Light {
    pub position: Vec3,
    pub kind: u32,
    pub intensity: Vec3,
    pub inverse_range: f32,
    pub right: Vec3,
    pub cone_scale: f32,
    pub up: Vec3,
    pub cone_offset: f32,
    pub forward: Vec3,
    pub first_tile: u32,
    pub fine: Vec4,
    pub coarse: Vec4,
    pub depth: Vec2,
    pub tiles_in_row: u32,
    pub last_map: u32,
}

/// What suns' maps have to hold, in grid space.
#[derive(Clone, Copy, Debug)]
pub struct Casters {
    pub all: Bounds,
    /// The part in the inner cascade.
    pub fine: Bounds,
}

/// One map of a light.
#[derive(Clone, Copy, Debug)]
pub struct MapView {
    pub clip_from_grid: Mat4,
    pub layer: u32,
    /// Its tile, in texels.
    pub corner: UVec2,
    pub side: u32,
}

impl Light {
    /// `detail` is the share of its map's width that a sun uses.
    pub fn new(slot: &Slot, grid: Grid, casters: Casters, atlas_side: u32, detail: f32) -> Self {
        let source = &slot.light;
        let usable = 1.0 - 2.0 * GUARD_TEXELS / (atlas_side / slot.tiles_in_row) as f32;
        let forward = if source.kind == LightKind::Point {
            Vec3::Z
        } else {
            source.direction.normalize_or(Vec3::NEG_Y)
        };
        // A sun's map fits best when it lies along the scene's longest side.
        let longest =
            Vec3::AXES[if slot.kind == MapKind::Sun { casters.fine.size().max_position() } else { 0 }];
        let across = longest.reject_from_normalized(forward);
        let right = if across.length() > 0.1 { across.normalize() } else { forward.any_orthonormal_vector() };
        let mut light = Self {
            kind: slot.kind as u32,
            intensity: (source.color * source.intensity).max(Vec3::ZERO),
            right,
            up: forward.cross(right),
            forward,
            cone_offset: 1.0,
            first_tile: slot.first_tile,
            tiles_in_row: slot.tiles_in_row,
            last_map: slot.maps - 1,
            ..Self::default()
        };
        if slot.kind == MapKind::Sun {
            light.aim_sun(casters, usable * detail);
            return light;
        }
        light.position = grid.to_grid(source.position).as_vec3();
        light.intensity = (light.intensity.as_dvec3() / grid.voxel.powi(2)).as_vec3();
        light.inverse_range =
            source.range.filter(|&range| range > 0.0).map_or(0.0, |range| grid.voxel as f32 / range);
        light.depth.x = LAMP_NEAR;
        let mut focal = usable;
        if let LightKind::Spot { inner, outer } = source.kind {
            // KHR_lights_punctual's reference fade.
            light.cone_scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
            light.cone_offset = -outer.cos() * light.cone_scale;
            focal /= if slot.kind == MapKind::Beam { outer.max(1e-3).tan() } else { 1.0 };
        }
        light.fine = Vec4::new(focal, focal, 0.0, 0.0);
        light
    }

    fn aim_sun(&mut self, casters: Casters, usable: f32) {
        self.position = casters.fine.center().as_vec3();
        let frame = Mat3::from_cols(self.right, self.up, self.forward).transpose().as_dmat3();
        let [fine, all] = [casters.fine, casters.all].map(|bounds| {
            let local =
                Bounds::around(bounds.corners().map(|corner| frame * (corner - self.position.as_dvec3())));
            (local.center().as_vec3(), local.size().max(DVec3::ONE).as_vec3())
        });
        [self.fine, self.coarse] =
            [fine, if self.last_map > 0 { all } else { fine }].map(|(center, size)| {
                // Look-ups are lifted by the longer side of a texel, so oblong ones would gain nothing.
                let scale = Vec2::splat(2.0 * usable / size.truncate().max_element());
                (scale, -center.truncate() * scale).into()
            });
        // The casters take up the middle of the depth range, so that lifted points stay inside it.
        let per_length = 0.8 / all.1.z;
        self.depth = Vec2::new(-per_length, 0.5 + all.0.z * per_length);
    }

    /// Equal for two lights that draw the same maps.
    pub fn pose(self) -> Self {
        Self { intensity: Vec3::ZERO, inverse_range: 0.0, cone_scale: 0.0, cone_offset: 0.0, ..self }
    }

    /// Whether light that was gathered under `old` is still nearly right.
    pub fn has_only_drifted(&self, old: &Self) -> bool {
        let is_close = |a: f32, b: f32| (a - b).abs() <= DRIFT_SHARE * a.abs().max(b.abs());
        self.forward.dot(old.forward) > DRIFT_COSINE
            && (self.kind == MapKind::Sun as u32 || self.position.distance(old.position) < DRIFT_LEAVES)
            && self.intensity.distance(old.intensity) <= DRIFT_SHARE * old.intensity.length()
            && is_close(self.cone_offset, old.cone_offset)
            && is_close(self.inverse_range, old.inverse_range)
    }

    /// The views that `project_to_light` in WGSL looks into.
    pub fn views(&self, atlas_side: u32) -> impl Iterator<Item = MapView> {
        let side = atlas_side / self.tiles_in_row;
        let axes = [self.right, self.up, self.forward].map(|axis| axis.extend(-axis.dot(self.position)));
        (0..=self.last_map).map(move |map| {
            let rows = if self.kind == MapKind::Sun as u32 {
                let fit = if map == 0 { self.fine } else { self.coarse };
                let row = |axis: usize, scale: f32, offset: f32| axes[axis] * scale + Vec4::W * offset;
                [row(0, fit.x, fit.z), row(1, fit.y, fit.w), row(2, self.depth.x, self.depth.y), Vec4::W]
            } else {
                let axis = if self.kind == MapKind::Cube as u32 { map as usize / 2 } else { 2 };
                let ahead = if map % 2 == 0 { axes[axis] } else { -axes[axis] };
                [
                    axes[(axis + 1) % 3] * self.fine.x,
                    axes[(axis + 2) % 3] * self.fine.y,
                    Vec4::W * self.depth.x,
                    ahead,
                ]
            };
            let (tile, row) = (self.first_tile + map, self.tiles_in_row);
            MapView {
                clip_from_grid: Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose(),
                layer: tile / (row * row),
                corner: UVec2::new(tile, tile / row) % row * side,
                side,
            }
        })
    }
}
