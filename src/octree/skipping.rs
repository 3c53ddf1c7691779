//! How far a cone can skip from each empty cell of an index.

use glam::UVec3;

/// Four bits hold the distance.
const MAX_SKIP: u32 = 15;
/// An index is at most this many cells on a side, so a row of it is one word.
const MAX_SIDE: usize = u32::BITS as usize;

/// A bit for each cell along X, by Z and then Y, inside a border of one row.
type Rows = [[u32; MAX_SIDE + 2]; MAX_SIDE + 2];

/// The skip distances of an empty cell that cones leave in one step.
pub const ONE_CELL: u32 = 0x1111_1111;
/// Distances are found again once this many cells have been emptied, since they are then needlessly short.
const MOST_EMPTIED: u32 = 1024;

/// Tells when an index needs new distances. Ones that are too short only cost steps, so they are kept while edits
/// empty cells and fill them again.
#[derive(Clone, Debug)]
pub struct Obstacles {
    side: usize,
    /// The cells that hold nothing, and those of them that the present distances may skip.
    empty: Box<Rows>,
    open: Box<Rows>,
    /// The open cells that have been filled since the distances were found, and how many were emptied.
    intruders: Vec<UVec3>,
    emptied: u32,
    is_measured: bool,
}

impl Obstacles {
    /// For an empty index with this many cells on a side.
    pub fn new(side: u32) -> Self {
        let empty = Box::new([[u32::MAX; MAX_SIDE + 2]; MAX_SIDE + 2]);
        Self {
            side: side as usize,
            open: empty.clone(),
            empty,
            intruders: Vec::new(),
            emptied: 0,
            is_measured: false,
        }
    }

    pub fn set(&mut self, cell: UVec3, is_filled: bool) {
        let (y, z, bit) = (cell.y as usize + 1, cell.z as usize + 1, 1 << cell.x);
        self.empty[z][y] = if is_filled { self.empty[z][y] & !bit } else { self.empty[z][y] | bit };
        self.emptied = self.emptied.saturating_add_signed(if is_filled { -1 } else { 1 });
        if is_filled && self.is_measured && self.open[z][y] & bit != 0 {
            self.intruders.push(cell);
        }
    }

    /// Gives new distances if the present ones would skip a filled cell, or are much too short. With `is_exact`, it
    /// does so if any is too short.
    pub fn measure(&mut self, is_exact: bool) -> Option<Vec<u32>> {
        let is_due = !self.is_measured || !self.intruders.is_empty() || self.emptied >= MOST_EMPTIED;
        if !(is_due || is_exact && self.open != self.empty) {
            return None;
        }
        (*self.open, self.emptied, self.is_measured) = (*self.empty, 0, true);
        // What has moved into a cell is likely to reach one beside it next.
        for cell in self.intruders.drain(..).filter(|_| !is_exact) {
            let (row, inside) =
                (1u32 << cell.x, |at: u32| (at as usize).max(1)..=(at as usize + 2).min(self.side));
            for layer in &mut self.open[inside(cell.z)] {
                layer[inside(cell.y)].iter_mut().for_each(|open| *open &= !(row | row << 1 | row >> 1));
            }
        }
        Some(skip_distances(self.side, &self.open))
    }
}

/// For each cell, in the order of X, Y and Z: a nibble for each octant of directions, which holds
/// the side of the largest `empty` cube that starts in the cell. Beyond the index all is empty.
fn skip_distances(side: usize, empty: &Rows) -> Vec<u32> {
    let mut skips = vec![0; side.pow(3)];
    // Each row's counts as 32 planes of bits: four for each octant.
    let mut planes = vec![[0u32; 32]; side * side];
    for octant in 0..8 {
        count_erosions(empty, side, octant, &mut planes);
    }
    for (planes, row) in planes.iter_mut().zip(skips.chunks_mut(side)) {
        transpose(planes);
        row.iter_mut().zip(planes).for_each(|(cell, &mut skip)| *cell = skip.max(ONE_CELL));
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
