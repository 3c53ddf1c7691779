//! Keys whose straight lines follow a curve.

use glam::{DQuat, DVec3};

use super::curves::{BAKED_SECONDS, INSTANT, Moment};
use crate::io::{Cause, limits::CURVE_KEYS};

/// How far keys may stray from their curve: in radians, or as a share of the curve's own range.
const TOLERANCE: f64 = 2e-4;
/// No two keys are put closer than about this.
const SHORTEST_SECONDS: f64 = 1.0 / 240.0;
/// Where a line is compared with its curve. A cubic that meets it there and at its ends is that line.
const PROBES: [f64; 2] = [1.0 / 3.0, 2.0 / 3.0];

/// Seconds, and the value then.
pub type Key<T> = (f64, T);

/// What keys can hold.
pub trait Value: Copy + PartialEq {
    fn between(self, other: Self, share: f64) -> Self;
    fn apart(self, other: Self) -> f64;
    /// How far keys may stray from a curve that passes through `values`.
    fn tolerance(values: impl Iterator<Item = Self>) -> f64;
}

impl Value for DVec3 {
    fn between(self, other: Self, share: f64) -> Self {
        self.lerp(other, share)
    }

    fn apart(self, other: Self) -> f64 {
        self.distance(other)
    }

    fn tolerance(values: impl Iterator<Item = Self>) -> f64 {
        let (least, most) =
            values.fold((Self::MAX, Self::MIN), |(least, most), v| (least.min(v), most.max(v)));
        // Keys are stored in single precision, and a value that should be 0 may hold the noise of larger ones.
        TOLERANCE * least.distance(most) + f64::from(f32::EPSILON) * (1.0 + most.length())
    }
}

impl Value for DQuat {
    fn between(self, other: Self, share: f64) -> Self {
        self.slerp(other, share)
    }

    fn apart(self, other: Self) -> f64 {
        2.0 * (self.inverse() * other).xyz().length()
    }

    fn tolerance(_: impl Iterator<Item = Self>) -> f64 {
        TOLERANCE
    }
}

/// A key at each moment, or two at the same time where it jumps.
pub fn at_moments<T>(moments: &[Moment], at: impl Fn(f64) -> T) -> Vec<Key<T>> {
    let mut keys = Vec::with_capacity(moments.len());
    for (index, &Moment { seconds, jumps }) in moments.iter().enumerate() {
        if jumps && index > 0 {
            keys.push((seconds, at(seconds - INSTANT)));
        }
        keys.push((
            seconds,
            at(if jumps && index + 1 < moments.len() { seconds + INSTANT } else { seconds }),
        ));
    }
    keys
}

/// Adds keys wherever the lines between `given` ones stray from the curve `at`, and drops those where it is flat.
pub fn refined<T: Value>(given: &[Key<T>], at: impl Fn(f64) -> T) -> Result<Vec<Key<T>>, Cause> {
    let is_open = |pair: &[Key<T>]| pair[1].0 - pair[0].0 > BAKED_SECONDS;
    let probed = |from: f64, to: f64| PROBES.map(|share| at(from + (to - from) * share));
    let inner = given.windows(2).filter(|pair| is_open(pair)).flat_map(|pair| probed(pair[0].0, pair[1].0));
    let tolerance = T::tolerance(given.iter().map(|&(_, value)| value).chain(inner));
    let strays = |(from, first): Key<T>, (to, last): Key<T>| {
        let is_off = |(share, value)| first.between(last, share).apart(value) > tolerance;
        to - from > SHORTEST_SECONDS && PROBES.into_iter().zip(probed(from, to)).any(is_off)
    };
    let (mut keys, mut ahead) = (Vec::from_iter(given.first().copied()), Vec::new());
    for pair in given.windows(2) {
        let mut last = pair[0];
        ahead.push(pair[1]);
        while let Some(next) = ahead.pop() {
            if is_open(pair) && strays(last, next) {
                let middle = last.0.midpoint(next.0);
                ahead.extend([next, (middle, at(middle))]);
                continue;
            }
            if matches!(keys[..], [.., (_, a), (_, b)] if a == b && b == next.1) {
                keys.pop();
            }
            keys.push(next);
            CURVE_KEYS.check(keys.len() as u64)?;
            last = next;
        }
    }
    Ok(keys)
}
