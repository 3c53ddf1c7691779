//! The curves of a take, and the moments at which they bend or jump.

use std::{collections::BTreeMap, ops::RangeInclusive};

use ufbx::{AnimCurve, Element, ElementType, Extrapolation, ExtrapolationMode, Interpolation};

use crate::io::{Cause, limits::CURVE_KEYS};

/// Keys up to this many seconds apart were baked at 20 frames a second or more. Their curves mean nothing
/// between frames, where Euler angles may flip, so such keys are joined the shortest way.
pub const BAKED_SECONDS: f64 = 1.0 / 19.5;
/// Moments this close are one, and a jump is looked at from this far before and after.
pub const INSTANT: f64 = 1e-6;
/// Keys hold rotations, which cannot count turns, so a spin needs one at least this often.
const MOST_DEGREES: f64 = 90.0;

/// A time at which a property needs a key.
#[derive(Clone, Copy)]
pub struct Moment {
    pub seconds: f64,
    /// Whether the values just before and after it may differ.
    pub jumps: bool,
}

/// The curves of all layers of one animation stack.
pub struct Take<'a> {
    /// By `element_id` and property. Each has keys.
    curves: BTreeMap<(u32, &'a str), Vec<&'a AnimCurve>>,
    /// Those of the layers' weights, which reach every property.
    fades: Vec<&'a AnimCurve>,
    /// From its start, to its end or its last key.
    pub span: RangeInclusive<f64>,
}

impl<'a> Take<'a> {
    /// `None` for a take with no keys, which many programs write.
    pub fn new(stack: &'a ufbx::AnimStack) -> Option<Self> {
        let (mut curves, mut fades, mut end) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), None::<f64>);
        for keyed in stack.layers.iter().flat_map(|layer| layer.anim_props.iter()) {
            let own = match keyed.element.type_ {
                ElementType::AnimLayer => &mut fades,
                _ => curves.entry((keyed.element.element_id, &*keyed.prop_name)).or_default(),
            };
            for curve in keyed.anim_value.curves.iter().flatten().map(AsRef::<AnimCurve>::as_ref) {
                let Some(last) = curve.keyframes.last() else { continue };
                end = Some(end.unwrap_or(stack.time_end).max(last.time));
                own.push(curve);
            }
        }
        Some(Self { curves, fades, span: stack.time_begin..=end?.max(stack.time_begin) })
    }

    /// The properties that change, by `element_id` and name.
    pub fn changing(&self) -> impl Iterator<Item = (u32, &'a str)> {
        let changes =
            |curve: &&AnimCurve| curve.keyframes.windows(2).any(|pair| pair[0].value != pair[1].value);
        self.curves.iter().filter(move |(_, curves)| curves.iter().any(changes)).map(|(&key, _)| key)
    }

    /// The moments of these properties together, in order. There are none if the take sets none of them.
    pub fn moments<'b>(
        &self,
        properties: impl IntoIterator<Item = (&'b Element, &'b str)>,
    ) -> Result<Vec<Moment>, Cause> {
        let (mut moments, mut is_set) = (Vec::new(), false);
        for (element, name) in properties {
            let Some(curves) = self.curves.get(&(element.element_id, name)) else { continue };
            is_set = true;
            for curve in curves.iter().chain(&self.fades) {
                let own = self.of_curve(curve)?;
                if name.ends_with("Rotation") {
                    add_quarter_turns(curve, &own, &mut moments)?;
                }
                moments.extend(own);
            }
        }
        moments.extend(self.ends().into_iter().filter(|_| is_set));
        Ok(in_order(moments))
    }

    fn ends(&self) -> [Moment; 2] {
        [*self.span.start(), *self.span.end()].map(|seconds| Moment { seconds, jumps: false })
    }

    /// Its keys within the take, in every repeat, and the take's ends.
    fn of_curve(&self, curve: &AnimCurve) -> Result<Vec<Moment>, Cause> {
        let keys: &[ufbx::Keyframe] = &curve.keyframes;
        let (first, last) = (keys[0].time, keys[keys.len() - 1].time);
        let period = last - first;
        let before = repeats(&curve.pre_extrapolation, first - self.span.start(), period);
        let after = repeats(&curve.post_extrapolation, self.span.end() - last, period);
        CURVE_KEYS.check(((before + after + 1.0) * keys.len() as f64) as u64)?;
        let is_step = |key: &ufbx::Keyframe| {
            matches!(key.interpolation, Interpolation::ConstantPrev | Interpolation::ConstantNext)
        };
        let within_take = self.span.start() - INSTANT..=self.span.end() + INSTANT;
        let mut moments = Vec::from(self.ends());
        for round in -(before as i32)..=after as i32 {
            let mode = if round < 0 { curve.pre_extrapolation.mode } else { curve.post_extrapolation.mode };
            let is_backwards = mode == ExtrapolationMode::Mirror && round % 2 != 0;
            let own = keys.iter().enumerate().map(|(index, key)| {
                let offset = if is_backwards { last - key.time } else { key.time - first };
                let is_seam = round != 0 && (index == 0 || index == keys.len() - 1);
                Moment {
                    seconds: first + f64::from(round) * period + offset,
                    jumps: is_seam || keys[index.saturating_sub(1)..=index].iter().any(is_step),
                }
            });
            moments.extend(own.filter(|moment| within_take.contains(&moment.seconds)));
        }
        Ok(in_order(moments))
    }
}

/// How often a curve of this `period` is repeated to fill `seconds`.
fn repeats(beyond: &Extrapolation, seconds: f64, period: f64) -> f64 {
    if matches!(beyond.mode, ExtrapolationMode::Constant | ExtrapolationMode::Slope) || period < INSTANT {
        return 0.0;
    }
    // A negative count is for ever.
    let most = if beyond.repeat_count < 0 { f64::INFINITY } else { beyond.repeat_count.into() };
    (seconds / period).ceil().clamp(0.0, most)
}

/// Divides the time between the `own` moments of a curve of degrees.
fn add_quarter_turns(curve: &AnimCurve, own: &[Moment], moments: &mut Vec<Moment>) -> Result<(), Cause> {
    for pair in own.windows(2) {
        let (from, to) = (pair[0].seconds, pair[1].seconds);
        if to - from > BAKED_SECONDS {
            let [first, last] =
                [from + INSTANT, to - INSTANT].map(|time| ufbx::evaluate_curve(curve, time, 0.0));
            let parts = ((last - first).abs() / MOST_DEGREES).ceil() as u32;
            CURVE_KEYS.check(moments.len() as u64 + u64::from(parts))?;
            let at = |part| from + (to - from) * f64::from(part) / f64::from(parts);
            moments.extend((1..parts).map(|part| Moment { seconds: at(part), jumps: false }));
        }
    }
    Ok(())
}

fn in_order(mut moments: Vec<Moment>) -> Vec<Moment> {
    moments.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    moments.dedup_by(|next, kept| {
        let is_same = next.seconds - kept.seconds < 2.0 * INSTANT;
        kept.jumps |= is_same && next.jumps;
        is_same
    });
    moments
}
