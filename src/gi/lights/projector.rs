//! Lights as shaders read them, and the views from which they draw their maps.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec2, Vec3, Vec4};

use super::{
    atlas::{MapKind, Slot},
    cascades::{Cascade, Cascades, MAX_CASCADES},
};
use crate::{
    octree::Lattice,
    scene::{self, Bounds, LightKind},
};

/// Texels around a map that look-ups may reach into.
const GUARD_TEXELS: f64 = 3.0;
/// A cascade reaches at most this many of its radii beyond its middle, away from the sun.
const CASCADE_DEPTH: f64 = 128.0;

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
    pub depth: Vec2,
    pub tiles_in_row: u32,
    pub last_map: u32,
    pub size: f32,
    pub tile_side: u32,
    pub map_side: u32,
    pub unused: u32,
    pub fits: [Vec4; MAX_CASCADES],
}

impl Light {
    /// What a lamp is without its maps, in grid space.
    pub fn unmapped(lamp: &scene::Light, grid: Lattice) -> Self {
        let intensity = (lamp.color * lamp.intensity).max(Vec3::ZERO).as_dvec3() / grid.voxel.powi(2);
        // KHR_lights_punctual's reference fade.
        let (cone_scale, cone_offset) = match lamp.kind {
            LightKind::Spot { inner, outer } => {
                let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
                (scale, -outer.cos() * scale)
            }
            _ => (0.0, 1.0),
        };
        Self {
            position: grid.to_lattice(lamp.position).as_vec3(),
            intensity: intensity.as_vec3(),
            inverse_range: lamp
                .range
                .filter(|&range| range > 0.0)
                .map_or(0.0, |range| grid.voxel as f32 / range),
            forward: if lamp.kind == LightKind::Point {
                Vec3::Z
            } else {
                lamp.direction.normalize_or(Vec3::NEG_Y)
            },
            cone_scale,
            cone_offset,
            size: lamp.half_size() / if lamp.is_lamp() { grid.voxel as f32 } else { 1.0 },
            ..Self::default()
        }
    }
}

/// One map of a light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapView {
    pub clip_from_lattice: DMat4,
    /// The depth beyond which a lamp's map needs nothing, since the lamp has faded out.
    pub range: Option<f64>,
    pub layer: u32,
    /// The part of its tile that it fills, in texels.
    pub corner: UVec2,
    pub side: u32,
}

impl MapView {
    /// The depth at the range. A lamp's z is its near plane, everywhere.
    pub fn least_depth(&self) -> f64 {
        self.range.map_or(0.0, |range| self.clip_from_lattice.w_axis.z / range)
    }
}

/// What places a light's maps.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub lattice: Lattice,
    /// Of grid space, in lattice space.
    pub origin: DVec3,
    pub cascades: &'a Cascades,
    pub atlas_side: u32,
    /// A lamp's near plane.
    pub near: f64,
}

/// A light's record, with its maps' views added to `views`. Each map's width is that of its tile,
/// after this many `halvings`.
pub fn project(slot: &Slot, setting: Setting, halvings: u32, views: &mut Vec<MapView>) -> Light {
    let (source, side) = (&slot.light, setting.atlas_side / slot.tiles_in_row);
    let filled = side >> halvings;
    let usable = 1.0 - 2.0 * GUARD_TEXELS / f64::from(filled);
    let mut light = Light::unmapped(source, setting.lattice.measured_from(setting.origin));
    // A sun's map fits best when it lies along the scene's longest side.
    let longest = if slot.kind == MapKind::Sun { setting.cascades.casters.size().max_position() } else { 0 };
    let across = Vec3::AXES[longest].reject_from_normalized(light.forward);
    light.right =
        if across.length() > 0.1 { across.normalize() } else { light.forward.any_orthonormal_vector() };
    light.up = light.forward.cross(light.right);
    (light.kind, light.first_tile, light.tiles_in_row) =
        (slot.kind as u32, slot.first_tile, slot.tiles_in_row);
    (light.tile_side, light.map_side) = (side, filled);
    let axes = [light.right, light.up, light.forward].map(|axis| axis.as_dvec3());

    let mut add = |map: usize, [x, y, z, w]: [DVec4; 4], range| {
        let (tile, row) = (slot.first_tile + map as u32, slot.tiles_in_row);
        let (layer, corner) = (tile / (row * row), UVec2::new(tile, tile / row) % row * side);
        views.push(MapView {
            clip_from_lattice: DMat4::from_cols(x, y, z, w).transpose(),
            range,
            layer,
            corner,
            side: filled,
        });
    };
    if slot.kind == MapKind::Sun {
        let frame = DMat3::from_cols(axes[0], axes[1], axes[2]).transpose();
        let (origin, list) = (frame * setting.origin, &setting.cascades.list);
        // The casters take up the middle of the depth range, so that lifted points stay inside it.
        let all = turned(setting.cascades.casters, frame);
        let per_length = -0.8 / all.size().z.max(1.0);
        let last_end = all.center().z - 0.5 / per_length;
        // Coarse cascades keep their tiles when finer ones come and go.
        let unused = slot.maps as usize - list.len();
        for (map, &cascade) in list.iter().enumerate() {
            let (center, scale) = fit(cascade, frame, usable, filled);
            let rows = [0, 1].map(|axis| axes[axis].extend(-center[axis]) * scale);
            // Depth is finest near 0, so each map's ends as soon behind what it serves as it can.
            let middle = (frame * cascade.center()).z.clamp(all.min.z, all.max.z);
            let end =
                if map + 1 == list.len() { last_end } else { last_end.min(middle + CASCADE_DEPTH / scale) };
            add(unused + map, [rows[0], rows[1], axes[2].extend(-end) * per_length, DVec4::W], None);
            light.fits[map] =
                ((origin.truncate() - center) * scale).extend(scale).extend(end - origin.z).as_vec4();
        }
        return Light {
            position: Vec3::ZERO,
            intensity: (source.color * source.intensity).max(Vec3::ZERO),
            depth: DVec2::new(per_length, all.min.z - origin.z).as_vec2(),
            first_tile: slot.first_tile + unused as u32,
            last_map: list.len() as u32 - 1,
            ..light
        };
    }

    let position = setting.lattice.to_lattice(source.position);
    let axes = axes.map(|axis| axis.extend(-axis.dot(position)));
    let focal = match source.kind {
        LightKind::Spot { outer, .. } if slot.kind == MapKind::Beam => {
            usable / f64::from(outer.max(1e-3).tan())
        }
        _ => usable,
    };
    // A power of two, so that a change of range seldom draws the maps again.
    let range =
        Some(f64::from(light.inverse_range).recip().log2().ceil().exp2()).filter(|range| range.is_finite());
    for map in 0..if slot.kind == MapKind::Cube { 6 } else { 1 } {
        let axis = if slot.kind == MapKind::Cube { map / 2 } else { 2 };
        let ahead = if map % 2 == 0 { axes[axis] } else { -axes[axis] };
        add(
            map,
            [axes[(axis + 1) % 3] * focal, axes[(axis + 2) % 3] * focal, DVec4::W * setting.near, ahead],
            range,
        );
    }
    light.depth.x = setting.near as f32;
    light.fits[0].z = focal as f32;
    light
}

fn turned(bounds: Bounds, frame: DMat3) -> Bounds {
    Bounds::around(bounds.corners().map(|corner| frame * corner))
}

/// The middle of a cascade's map in the sun's frame, and the scale from that frame to the map.
fn fit(cascade: Cascade, frame: DMat3, usable: f64, side: u32) -> (DVec2, f64) {
    match cascade {
        // On whole texels, so that shadows' edges stay where they are when the sphere moves on.
        Cascade::Sphere { center, radius } => {
            let texel = 2.0 * radius / usable / f64::from(side);
            (((frame * center).truncate() / texel).round() * texel, usable / radius)
        }
        // Look-ups are lifted by the longer side of a texel, so oblong ones would gain nothing.
        Cascade::Box(bounds) => {
            let local = turned(bounds, frame);
            (local.center().truncate(), 2.0 * usable / local.size().truncate().max_element().max(1.0))
        }
    }
}
