//! Keys, and the curves through them (glTF 2.0, appendix C).

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::NodeId;
use crate::scene::{Id, Light, Projection, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Spherical for rotations.
    Linear,
    /// Each key has an in-tangent, a value and an out-tangent, in that order.
    CubicSpline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeProperty {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
    /// The weight of one morph target.
    MorphWeight(u16),
    /// 0 hides the node and all below it.
    Visibility,
}

/// A value of the scene that keys drive directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    LightColor(Id<Light>),
    LightIntensity(Id<Light>),
    CameraFov(usize),
}

impl Setting {
    /// The present value. A scalar fills all three components.
    pub(super) fn get(self, scene: &Scene) -> Option<Vec3> {
        match self {
            Self::LightColor(id) => Some(scene.lights.get(id)?.color),
            Self::LightIntensity(id) => Some(Vec3::splat(scene.lights.get(id)?.intensity)),
            Self::CameraFov(index) => match scene.cameras.get(index)?.projection {
                Projection::Perspective { fov } => Some(Vec3::splat(fov)),
                Projection::Orthographic { .. } => None,
            },
        }
    }

    pub(super) fn set(self, scene: &mut Scene, value: Vec3) -> Option<()> {
        // A spline may overshoot below zero.
        let value = value.max(Vec3::ZERO);
        if self.get(scene)? != value {
            match self {
                Self::LightColor(id) => scene.lights.get_mut(id)?.color = value,
                Self::LightIntensity(id) => scene.lights.get_mut(id)?.intensity = value.x,
                Self::CameraFov(index) if value.x > 0.0 && value.x < std::f32::consts::PI => {
                    scene.cameras[index].projection = Projection::Perspective { fov: value.x };
                }
                Self::CameraFov(_) => {}
            }
        }
        Some(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId, NodeProperty),
    Setting(Setting),
}

/// The keys of one target.
#[derive(Clone, Debug)]
pub struct Channel {
    pub target: Target,
    pub interpolation: Interpolation,
    /// Shared, since many channels may have the same keys.
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
    /// Numbers in one value.
    pub width: usize,
}

impl Channel {
    /// `times` are in seconds and never fall. `values` holds each key's numbers in turn.
    /// Gives `None` when the values do not divide among the keys as `target` needs.
    pub fn new(
        target: Target,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Option<Self> {
        let (times, values) = (times.into(), values.into());
        let entries = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = match target {
            Target::Node(_, NodeProperty::MorphWeights) => values.len().checked_div(entries)?,
            Target::Node(_, NodeProperty::Rotation) => 4,
            Target::Node(_, NodeProperty::Translation | NodeProperty::Scale)
            | Target::Setting(Setting::LightColor(_)) => 3,
            Target::Node(..) | Target::Setting(_) => 1,
        };
        let fits = !values.is_empty() && values.len() == entries * width;
        fits.then_some(Self { target, interpolation, times, values, width })
    }

    /// Moves `node` in straight lines through `keys` of seconds and position; at least one.
    #[cfg(test)]
    pub fn translation(node: NodeId, keys: impl IntoIterator<Item = (f32, Vec3)>) -> Self {
        Self::linear(
            Target::Node(node, NodeProperty::Translation),
            keys.into_iter().map(|(t, v)| (t, v.to_array())),
        )
    }

    /// Turns `node` the short way through `keys` of seconds and rotation; at least one.
    pub fn rotation(node: NodeId, keys: impl IntoIterator<Item = (f32, Quat)>) -> Self {
        Self::linear(
            Target::Node(node, NodeProperty::Rotation),
            keys.into_iter().map(|(t, q)| (t, q.to_array())),
        )
    }

    fn linear<const N: usize>(target: Target, keys: impl Iterator<Item = (f32, [f32; N])>) -> Self {
        let (times, values): (Vec<f32>, Vec<[f32; N]>) = keys.unzip();
        assert!(!times.is_empty(), "a channel needs a key");
        Self {
            target,
            interpolation: Interpolation::Linear,
            times: times.into(),
            values: values.into_flattened().into(),
            width: N,
        }
    }

    pub(super) fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// The value at `seconds`. A rotation still has to be normalized.
    pub(super) fn sample(&self, seconds: f32) -> Vec<f32> {
        let next = self.times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.value(key).to_vec();
        }
        let span = self.times[next] - self.times[key];
        let t = (seconds - self.times[key]) / span;
        let (from, to) = (self.value(key), self.value(next));
        // Each curve is `from` plus a change, so that between equal keys nothing moves by a bit.
        if self.interpolation == Interpolation::CubicSpline {
            let (leaving, arriving) = (self.entry(3 * key + 2), self.entry(3 * next));
            let rest = 1.0 - t;
            let hermite = |i: usize| {
                let tangents = span * t * rest * (rest * leaving[i] - t * arriving[i]);
                from[i] + t * t * (3.0 - 2.0 * t) * (to[i] - from[i]) + tangents
            };
            (0..self.width).map(hermite).collect()
        } else if matches!(self.target, Target::Node(_, NodeProperty::Rotation)) && from != to {
            let unit = |q: &[f32]| Quat::from_vec4(Vec4::from_slice(q).normalize_or(Vec4::W));
            unit(from).slerp(unit(to), t).to_array().to_vec()
        } else {
            from.iter().zip(to).map(|(from, to)| from + t * (to - from)).collect()
        }
    }

    fn value(&self, key: usize) -> &[f32] {
        self.entry(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key })
    }

    fn entry(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }
}
