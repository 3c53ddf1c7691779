//! Depth of field and bloom: the twins of `shaders/render/defocus.wgsl` and `bloom.wgsl`, which explain them.

use std::f32::consts::PI;

use glam::{IVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::render::look::{WIDEST_CIRCLE, bloom_sizes};

/// An image of light in RGB. The fourth channel is the share of the pixel that shows the backdrop or the ground.
pub(super) struct Plate {
    pub size: UVec2,
    pub pixels: Vec<Vec4>,
}

/// The pixels from one corner to the other.
fn between(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

impl Plate {
    fn painted(size: UVec2, paint: impl Fn(IVec2) -> Vec4 + Sync) -> Self {
        let pixels = (0..size.element_product()).into_par_iter();
        Self {
            size,
            pixels: pixels
                .map(|place| paint(UVec2::new(place % size.x, place / size.x).as_ivec2()))
                .collect(),
        }
    }

    fn place(&self, pixel: IVec2) -> usize {
        pixel.y as usize * self.size.x as usize + pixel.x.rem_euclid(self.size.x as i32) as usize
    }

    /// `circles` has the radius of each pixel's blur, which is negative before the plane of focus.
    pub fn defocused(&self, circles: &[f32]) -> Self {
        let (widest, corner) = (WIDEST_CIRCLE * self.size.y as f32, self.size.as_ivec2() - 1);
        let dilated = Self::painted(self.size, |pixel| {
            let around = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            let around = around.map(|step| circles[self.place((pixel + step).clamp(IVec2::ZERO, corner))]);
            Vec4::splat(around.into_iter().fold(widest, f32::min).max(-widest))
        });
        let foreground = dilated.pixels.iter().fold(0.0, |most, circle| (-circle.x).max(most));
        Self::painted(self.size, |pixel| {
            let own = dilated.pixels[self.place(pixel)].x;
            let reach = (own.abs().max(foreground) + 0.5) as i32;
            let (mut before, mut beyond, mut weights) = (Vec4::ZERO, Vec4::ZERO, Vec2::ZERO);
            for other in between((pixel - reach).max(IVec2::ZERO), (pixel + reach).min(corner)) {
                let (value, circle) = (self.pixels[self.place(other)], dilated.pixels[self.place(other)].x);
                let radius = circle.min(own).abs().max(0.5);
                let covered = (radius - (other - pixel).as_vec2().length() + 0.5).clamp(0.0, 1.0);
                let is_before = (own - circle - 1.0).clamp(0.0, 1.0);
                let shares =
                    covered / (PI * (radius * radius + 1.0 / 12.0)) * Vec2::new(is_before, 1.0 - is_before);
                (before, beyond, weights) =
                    (before + value * shares.x, beyond + value * shares.y, weights + shares);
            }
            (beyond / weights.y).lerp(before / weights.x.max(1e-30), weights.x.min(1.0))
        })
    }

    fn resampled(&self, size: UVec2, wraps: bool) -> Self {
        let ratio = self.size.as_vec2() / size.as_vec2();
        let (radius, slack) =
            (ratio.max(Vec2::ONE), if wraps { IVec2::X * self.size.x as i32 } else { IVec2::ZERO });
        Self::painted(size, |pixel| {
            let place = (pixel.as_vec2() + 0.5) * ratio - 0.5;
            let first = (place - radius).ceil().as_ivec2().max(-slack);
            let last = (place + radius).floor().as_ivec2().min(self.size.as_ivec2() - 1 + slack);
            let (sum, weights) = between(first, last).fold((Vec4::ZERO, 0.0), |(sum, weights), other| {
                let weight = (1.0 - (other.as_vec2() - place).abs() / radius).element_product();
                (sum + self.pixels[self.place(other)] * weight, weights + weight)
            });
            sum / weights
        })
    }

    /// Takes this `share` of its light from a `blurred` picture.
    fn mix(&mut self, blurred: &Self, share: f32, wraps: bool) {
        for (own, other) in self.pixels.iter_mut().zip(blurred.resampled(self.size, wraps).pixels) {
            *own = own.lerp(other, share).with_w(own.w);
        }
    }

    /// Replaces this `share` of its light by the glow of the `sharp` picture.
    pub fn add_bloom(&mut self, sharp: &Self, share: f32, wraps: bool) {
        let mut levels: Vec<Self> = Vec::new();
        for size in bloom_sizes(sharp.size) {
            levels.push(levels.last().unwrap_or(sharp).resampled(size, wraps));
        }
        let glow = levels.into_iter().rev().zip(1_u8..).reduce(|(coarser, before), (mut level, count)| {
            level.mix(&coarser, f32::from(before) / f32::from(count), wraps);
            (level, count)
        });
        if let Some((glow, _)) = glow {
            self.mix(&glow, share, wraps);
        }
    }
}
