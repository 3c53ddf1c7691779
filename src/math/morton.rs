//! Morton codes of up to ten bits an axis, with x in the lowest bit.

use glam::UVec3;

pub fn encode(cell: UVec3) -> u32 {
    let spread = |v: u32| {
        let v = (v | v << 16) & 0x0300_00ff;
        let v = (v | v << 8) & 0x0300_f00f;
        let v = (v | v << 4) & 0x030c_30c3;
        (v | v << 2) & 0x0924_9249
    };
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

pub fn decode(code: u32) -> UVec3 {
    (0..10).map(|bit| child_offset(code >> (3 * bit)) << bit).sum()
}

/// Where the child in `slot` of a 2×2×2 tile lies.
pub fn child_offset(slot: u32) -> UVec3 {
    UVec3::new(slot & 1, slot >> 1 & 1, slot >> 2 & 1)
}
