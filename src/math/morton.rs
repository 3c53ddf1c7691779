//! Morton codes of up to ten bits an axis, with x in the lowest bit.

use glam::UVec3;

/// For each number of ten bits, those bits with two zeros between each and the next.
static SPREAD: [u32; 1 << 10] = {
    let (mut table, mut at) = ([0; _], 1);
    while at < table.len() {
        table[at] = table[at / 2] << 3 | at as u32 & 1;
        at += 1;
    }
    table
};

#[inline]
pub fn encode(cell: UVec3) -> u32 {
    let spread = |bits: u32| SPREAD[bits as usize % SPREAD.len()];
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}

#[inline]
pub fn decode(code: u32) -> UVec3 {
    // Most codes are a leaf's in its region, and have only three digits.
    let (mut cell, mut rest, mut bit) = (UVec3::ZERO, code, 0);
    loop {
        let gathered = |bits: u32| bits & 1 | bits >> 2 & 2 | bits >> 4 & 4;
        cell |= UVec3::new(gathered(rest), gathered(rest >> 1), gathered(rest >> 2)) << bit;
        (rest, bit) = (rest >> 9, bit + 3);
        if rest == 0 {
            return cell;
        }
    }
}

/// Where the child in `slot` of a 2×2×2 tile lies.
#[inline]
pub fn child_offset(slot: u32) -> UVec3 {
    UVec3::new(slot & 1, slot >> 1 & 1, slot >> 2 & 1)
}
