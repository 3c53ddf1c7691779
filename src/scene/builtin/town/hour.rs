/// The time of day, which decides what gives light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hour {
    /// A sun and a blue sky, with every lamp off.
    Day,
    /// A dim sky, with every street lamp on and some of those in the rooms.
    Night,
}
