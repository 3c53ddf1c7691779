//! Which images of a graph share a texture, because they are never needed at the same time.

use std::{cmp::Reverse, ops::RangeInclusive};

use super::{
    handles::{Handle, ImageShape, Origin},
    plan::Graph,
    step::Access,
};
use crate::gpu::Padding;

/// Steps are numbered from 1, so that this comes before them all.
const BEFORE: usize = 0;
const AFTER: usize = usize::MAX;

/// A texture that the graph needs.
#[derive(Debug)]
pub(super) struct Shared {
    pub shape: ImageShape,
    pub origin: Origin,
    /// The steps during which it holds one image or another.
    busy: Vec<RangeInclusive<usize>>,
}

#[derive(Debug)]
pub(super) struct Aliasing {
    pub textures: Vec<Shared>,
    /// By image, its texture. An image that nothing uses has none.
    pub of_image: Vec<Option<usize>>,
}

impl Aliasing {
    pub fn of(graph: &Graph) -> Self {
        let (lives, mut needs_its_size) = (lifetimes(graph), vec![false; graph.images.len()]);
        for (handle, _) in graph.steps.iter().flat_map(|step| step.targets()) {
            if let Handle::Image(image) = handle {
                needs_its_size[image.0] = true;
            }
        }
        let mut order: Vec<_> =
            lives.into_iter().enumerate().filter_map(|(i, life)| Some((i, life?))).collect();
        // Images that bring their texture come first, and small ones last, to fill the gaps that are left.
        order.sort_by_key(|(index, life)| {
            let image = &graph.images[*index];
            (image.origin == Origin::Transient, Reverse(image.shape.bytes(Padding::Excluded)), *life.start())
        });
        let mut aliasing = Self { textures: Vec::new(), of_image: vec![None; graph.images.len()] };
        for (index, life) in order {
            let image = &graph.images[index];
            let is_exact = needs_its_size[index] || image.kept_as.is_some();
            let suits = |texture: &Shared| {
                let holds = texture.shape.size.cmpge(image.shape.size).all() && !is_exact;
                let is_free =
                    texture.busy.iter().all(|busy| busy.end() < life.start() || life.end() < busy.start());
                texture.shape.format == image.shape.format
                    && (holds || texture.shape == image.shape)
                    && is_free
            };
            let textures = &mut aliasing.textures;
            let free = textures.iter().rposition(suits).filter(|_| image.origin == Origin::Transient);
            let texture = free.unwrap_or_else(|| {
                textures.push(Shared { shape: image.shape, origin: image.origin, busy: Vec::new() });
                textures.len() - 1
            });
            textures[texture].busy.push(life);
            aliasing.of_image[index] = Some(texture);
        }
        aliasing
    }
}

impl Graph {
    /// The most that its images and buffers take, once the images that can have been made to share textures.
    pub fn bytes(&self) -> u64 {
        let textures =
            Aliasing::of(self).textures.into_iter().map(|texture| texture.shape.bytes(Padding::Included));
        textures.chain(self.buffers.iter().map(|buffer| buffer.bytes)).sum()
    }
}

/// For each image, the steps during which its content matters.
fn lifetimes(graph: &Graph) -> Vec<Option<RangeInclusive<usize>>> {
    let mut lives: Vec<Option<RangeInclusive<usize>>> = vec![None; graph.images.len()];
    for (step, number) in graph.steps.iter().zip(1..) {
        for (handle, access) in step.accesses() {
            let Handle::Image(image) = handle else { continue };
            let start = lives[image.0].as_ref().map(|life| *life.start()).unwrap_or_else(|| {
                let is_transient = graph.images[image.0].origin == Origin::Transient;
                assert!(access == Access::Write || !is_transient, "{} reads what nothing wrote", step.label);
                if access == Access::Write { number } else { BEFORE }
            });
            lives[image.0] = Some(start..=number);
        }
    }
    for (image, life) in graph.images.iter().zip(&mut lives) {
        let start = life.as_ref().map_or(BEFORE, |life| *life.start());
        let start = if matches!(image.origin, Origin::Previous(_)) { BEFORE } else { start };
        if image.kept_as.is_some() || matches!(image.origin, Origin::Given(_)) {
            *life = Some(start..=AFTER);
        } else if let Some(life) = life {
            *life = start..=*life.end();
        }
    }
    lives
}
