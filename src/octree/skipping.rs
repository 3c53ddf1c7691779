//! How far a cone can skip from each empty cell of an index.

/// Four bits hold the distance.
const MAX_SKIP: u32 = 15;
/// An index is at most this many cells on a side, so a row of it is one word.
const MAX_SIDE: usize = u32::BITS as usize;

/// A bit for each cell along X, by Z and then Y, inside a border of one row.
type Rows = [[u32; MAX_SIDE + 2]; MAX_SIDE + 2];

/// For each cell, in the order of X, Y and Z: a nibble for each octant of directions, which holds
/// the side of the largest empty cube that starts in the cell. Beyond the index all is empty.
pub fn skip_distances(side: usize, is_filled: impl Fn(usize) -> bool) -> Vec<u32> {
    let mut empty: Rows = [[u32::MAX; MAX_SIDE + 2]; MAX_SIDE + 2];
    for row in 0..side * side {
        let filled = (0..side).fold(0, |bits, x| bits | u32::from(is_filled(row * side + x)) << x);
        empty[row / side + 1][row % side + 1] = !filled;
    }
    let mut skips = vec![0; side.pow(3)];
    // Each row's counts as 32 planes of bits: four for each octant.
    let mut planes = vec![[0u32; 32]; side * side];
    for octant in 0..8 {
        count_erosions(&empty, side, octant, &mut planes);
    }
    for (planes, row) in planes.iter_mut().zip(skips.chunks_mut(side)) {
        transpose(planes);
        row.copy_from_slice(&planes[..side]);
    }
    skips
}

/// A cell starts an empty cube of side n + 1 if it and the seven cells ahead of it start one of side n.
fn count_erosions(empty: &Rows, side: usize, octant: usize, planes: &mut [[u32; 32]]) {
    let ahead = |axis: usize, at: usize| if octant >> axis & 1 == 1 { at + 1 } else { at - 1 };
    let (mut cubes, mut counts) = (*empty, [[[0u32; MAX_SIDE]; MAX_SIDE]; 4]);
    for size in 1..=MAX_SKIP {
        // Counting from size − 1 to size flips these bits.
        for plane in &mut counts[..=size.trailing_zeros() as usize] {
            for (flipped, rows) in plane.iter_mut().zip(&cubes[1..=side]) {
                flipped.iter_mut().zip(&rows[1..]).for_each(|(flipped, row)| *flipped ^= row);
            }
        }
        let last = cubes;
        for z in 1..=side {
            let (near, far, y) = (&last[z], &last[ahead(2, z)], ahead(1, 1));
            for (row, eroded) in cubes[z][1..=MAX_SIDE].iter_mut().enumerate() {
                let square = near[row + 1] & near[row + y] & far[row + 1] & far[row + y];
                *eroded = square & !if octant & 1 == 1 { !square >> 1 } else { !square << 1 };
            }
        }
    }
    for (row, planes) in planes.iter_mut().enumerate() {
        (0..4).for_each(|bit| planes[4 * octant + bit] = counts[bit][row / side][row % side]);
    }
}

/// Swaps rows and columns of a square of bits, by exchanging ever smaller blocks.
fn transpose(rows: &mut [u32; 32]) {
    for (width, mask) in
        [(16, 0x0000_ffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
    {
        for block in rows.chunks_exact_mut(2 * width) {
            let (low, high) = block.split_at_mut(width);
            for (low, high) in low.iter_mut().zip(high) {
                let different = (*low >> width ^ *high) & mask;
                (*low, *high) = (*low ^ different << width, *high ^ different);
            }
        }
    }
}
