//! What drivers add to a texture, which they keep in whole tiles.

/// The widest and tallest tiles of NVIDIA's and AMD's drivers, in texels, and the deepest.
const TILE_SIDE: u32 = 128;
const TILE_DEPTH: u32 = 32;

/// Whether a count of bytes allows for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Padding {
    Excluded,
    Included,
}

/// A texture smaller than a tile gets smaller tiles.
fn tiled(length: u32, tile: u32) -> u32 {
    length.next_multiple_of(length.min(tile).next_power_of_two())
}

/// The width or height that a driver may make of this one. A texture whose size we are free to choose is given
/// it, so that it takes the same on every driver.
pub fn tiled_side(side: u32) -> u32 {
    tiled(side, TILE_SIDE)
}

/// The same for the depth of a three-dimensional texture.
pub fn tiled_depth(depth: u32) -> u32 {
    tiled(depth, TILE_DEPTH)
}
