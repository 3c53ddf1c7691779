//! Procedural colour textures. Those of stone repeat without a seam.

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::{
    math::{Random, color},
    scene::{Encoding, Texture},
};

/// Four by four marble tiles, pale and dark by turns.
pub fn tiles() -> Texture {
    paint(UVec2::splat(512), |uv| {
        let (tile, within) = ((uv * 4.0).as_uvec2(), (uv * 4.0).fract());
        let (stone, vein) = match (tile.x + tile.y) % 2 {
            0 => (Vec3::new(0.72, 0.68, 0.6), Vec3::new(0.5, 0.46, 0.41)),
            _ => (Vec3::new(0.2, 0.22, 0.23), Vec3::new(0.33, 0.35, 0.35)),
        };
        // Veins follow a contour of the noise. Each tile is cut from another part of the block.
        let cloud = clouds(uv + chance(tile), 8);
        let marble = stone.lerp(vein, 0.8 * (1.0 - (cloud - 0.5).abs() * 16.0).max(0.0).powi(2))
            * (0.85 + 0.3 * cloud);
        let joint = within.min(1.0 - within).min_element() < 0.008;
        if joint { Vec3::new(0.2, 0.19, 0.17) } else { marble }
    })
}

/// Eight courses of sandstone blocks.
pub fn masonry() -> Texture {
    const BLOCKS: Vec2 = Vec2::new(4.0, 8.0);
    paint(UVec2::splat(512), |uv| {
        let course = (uv.y * BLOCKS.y).floor();
        let bonded = (uv + Vec2::X * (course * 0.5 / BLOCKS.x)).fract() * BLOCKS;
        let stone = Vec3::new(0.66, 0.52, 0.36).lerp(Vec3::new(0.72, 0.62, 0.47), chance(bonded.as_uvec2()));
        let joint = (bonded.fract().min(1.0 - bonded.fract()) / BLOCKS).min_element() < 0.002;
        stone * (0.85 + 0.25 * clouds(uv, 16)) * if joint { 0.62 } else { 1.0 }
    })
}

/// Dyed cloth with pale stripes along its edges and across its foot.
pub fn cloth(dye: Vec3) -> Texture {
    paint(UVec2::new(128, 256), |uv| {
        let (from_side, from_foot) = (uv.x.min(1.0 - uv.x), 1.0 - uv.y);
        let stripe = (0.03..0.06).contains(&from_side)
            || (0.03..0.06).contains(&from_foot)
            || (0.075..0.085).contains(&from_foot);
        if stripe { Vec3::new(0.8, 0.66, 0.36) } else { dye }
    })
}

fn paint(size: UVec2, linear_color: impl Fn(Vec2) -> Vec3 + Sync) -> Texture {
    let texels = (0..size.x * size.y).into_par_iter().map(|index| {
        let uv = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
        let [r, g, b] = linear_color(uv).to_array().map(color::encode_srgb);
        [r, g, b, u8::MAX]
    });
    Texture::new(size, texels.collect(), Encoding::Srgb).expect("every texel is painted")
}

/// A fixed random number from 0 to 1 for each cell of a grid.
fn chance(cell: UVec2) -> f32 {
    Random::new(u64::from(cell.x) << 32 | u64::from(cell.y)).unit()
}

/// Four octaves of value noise from 0 to 1, the coarsest with `cells` to the unit, which repeat every unit.
fn clouds(uv: Vec2, cells: u32) -> f32 {
    let octave = |cells: u32| {
        let (cell, within) = ((uv * cells as f32).as_uvec2(), (uv * cells as f32).fract());
        let ease = within * within * (3.0 - 2.0 * within);
        let at = |x, y| chance((cell + UVec2::new(x, y)) % cells);
        let row = |y| at(0, y) * (1.0 - ease.x) + at(1, y) * ease.x;
        row(0) * (1.0 - ease.y) + row(1) * ease.y
    };
    (0..4).map(|level| octave(cells << level) * (8 >> level) as f32).sum::<f32>() / 15.0
}
