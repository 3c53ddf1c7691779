//! The rules that end a square in Warnock's subdivision of the screen.

/// Why the subdivision of the screen ended at a square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SquareRule {
    /// No surface touches it, so it traces nothing.
    Empty,
    /// One smooth surface fills it, so it shares its cones.
    Surrounded,
    /// It is as large as a surface that is newly seen or newly lit may share cones in.
    Young,
    /// It is one pixel, and cannot be split.
    Pixel,
}

impl SquareRule {
    /// Every rule.
    pub const ALL: [Self; 4] = [Self::Empty, Self::Surrounded, Self::Young, Self::Pixel];

    /// The sRGB that it is drawn in.
    pub fn color(self) -> [u8; 3] {
        match self {
            Self::Empty => [70, 110, 245],
            Self::Surrounded => [0, 190, 150],
            Self::Young => [255, 190, 0],
            Self::Pixel => [255, 60, 130],
        }
    }
}
