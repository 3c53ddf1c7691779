/// What finished a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Every polygon is disjoint from it, so it is background.
    Empty,
    /// Exactly one polygon overlaps it or is contained in it: background, then that polygon's part.
    Single,
    /// One polygon surrounds it, and no other touches it.
    Surrounded,
    /// Of several polygons, one that surrounds it is the nearest at all four corners.
    Nearest,
    /// It is one sample wide, and the polygon that is nearest at its centre wins.
    Sample,
}

impl Rule {
    /// Every rule, in the order of declaration.
    pub const ALL: [Self; 5] = [Self::Empty, Self::Single, Self::Surrounded, Self::Nearest, Self::Sample];
}
