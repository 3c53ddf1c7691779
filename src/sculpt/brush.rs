//! Brushes, and the division of a stroke into steps too small for sheets to cross in.

use glam::{Quat, Vec3};

use super::{
    canvas::Canvas,
    error::{LENGTHS, MAX_STEPS, SculptError, check_range},
    topology::MAX_MOVE,
};

/// The greatest value of x(1 − x²)², which limits how far a twist moves anything.
const TWIST_REACH: f32 = 0.2863;

/// The share of the way to its neighbours' mean that a vertex goes in one full pass of smoothing.
const RELAXATION: f32 = 0.5;

/// More passes than this would shrink the shape rather than smooth it.
const MAX_SMOOTHING_PASSES: f32 = 200.0;

/// What a stroke does to the canvas, with strength (1 − x²)² at x radii from the brush's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Brush {
    /// Carries the surface along. The amount, 0 to 1, is the share of the brush's motion it follows.
    Sweep,
    /// Moves the surface along its normal. The amount is a distance; a negative one deflates.
    Inflate,
    /// Relaxes the surface. The amount is from 0 to 1.
    Smooth,
    /// Turns the surface about the brush's centre. The amount is in radians, counter-clockwise.
    Twist {
        /// What it turns about. `None` takes the surface's normal where the brush first meets it.
        axis: Option<Vec3>,
    },
}

/// A brush drawn along a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// What it does.
    pub brush: Brush,
    /// The radius of the ball in which it acts.
    pub radius: f32,
    /// How much it does over the whole path, in the [`Brush`]'s own unit.
    pub amount: f32,
    /// The points that the ball's centre passes through. With one, it stands still.
    pub path: Vec<Vec3>,
}

/// A straight part of a stroke.
#[derive(Clone, Copy)]
pub struct Leg {
    pub to: Vec3,
    pub amount: f32,
}

impl Stroke {
    /// A stroke, which is checked when it is applied.
    pub fn new(brush: Brush, radius: f32, amount: f32, path: impl Into<Vec<Vec3>>) -> Self {
        Self { brush, radius, amount, path: path.into() }
    }

    /// The brush at the start, and the legs it then takes.
    pub(super) fn plan(&self, detail: f32) -> Result<(Tool, Vec<Leg>), SculptError> {
        let tool = Tool::new(self.brush, self.radius, *self.path.first().ok_or(SculptError::EmptyPath)?)?;
        self.path.iter().try_for_each(|&to| tool.check(Leg { to, amount: self.amount }))?;
        let length: f32 = self.path.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let whole = match self.brush {
            // Every place along the way is smoothed by the amount, however long the way is.
            Brush::Smooth => self.amount * (length / self.radius).max(1.0),
            _ => self.amount,
        };
        let leg = |ends: &[Vec3]| match self.brush {
            Brush::Sweep => Leg { to: ends[1], amount: whole },
            _ => Leg { to: ends[1], amount: whole * (ends[0].distance(ends[1]) / length) },
        };
        let legs = if length > 0.0 {
            self.path.windows(2).map(leg).collect()
        } else {
            vec![Leg { to: tool.center, amount: whole }]
        };
        let steps =
            self.path.iter().zip(&legs).map(|(&center, &leg)| Tool { center, ..tool }.steps(leg, detail));
        check_steps(steps.sum())?;
        Ok((tool, legs))
    }
}

pub fn check_steps(steps: f32) -> Result<usize, SculptError> {
    if steps <= MAX_STEPS as f32 { Ok(steps as usize) } else { Err(SculptError::TooManySteps(steps as u64)) }
}

fn check_point(point: Vec3) -> Result<(), SculptError> {
    point.to_array().into_iter().try_for_each(|x| check_range("path", x, -1e9..=1e9))
}

/// A brush in the middle of a stroke.
#[derive(Clone, Copy)]
pub struct Tool {
    brush: Brush,
    radius: f32,
    pub center: Vec3,
}

impl Tool {
    pub fn new(mut brush: Brush, radius: f32, center: Vec3) -> Result<Self, SculptError> {
        check_range("radius", radius, LENGTHS)?;
        check_point(center)?;
        if let Brush::Twist { axis: Some(axis) } = &mut brush {
            *axis = axis.try_normalize().ok_or(SculptError::NoAxis)?;
        }
        Ok(Self { brush, radius, center })
    }

    pub fn check(&self, leg: Leg) -> Result<(), SculptError> {
        check_point(leg.to)?;
        match self.brush {
            Brush::Sweep | Brush::Smooth => check_range("amount", leg.amount, 0.0..=1.0),
            Brush::Inflate | Brush::Twist { .. } => check_range("amount", leg.amount, -1e6..=1e6),
        }
    }

    /// Passes of smoothing that blur over a quarter of the radius. Each adds a variance of
    /// RELAXATION·h²/2 along each axis, h being the mean edge, about 0.7 of `detail`.
    fn smoothing_passes(&self, detail: f32) -> f32 {
        let variance = RELAXATION * (0.7 * detail).powi(2) / 2.0;
        ((self.radius / 4.0).powi(2) / variance).clamp(2.0, MAX_SMOOTHING_PASSES)
    }

    /// The number of steps that `leg` takes, a whole number.
    pub fn steps(&self, leg: Leg, detail: f32) -> f32 {
        let (travel, max_move) = (self.center.distance(leg.to), MAX_MOVE * detail);
        let for_motion = match self.brush {
            Brush::Sweep => travel * leg.amount / max_move,
            Brush::Inflate => leg.amount.abs() / max_move,
            Brush::Smooth => leg.amount * self.smoothing_passes(detail),
            Brush::Twist { .. } => leg.amount.abs() * TWIST_REACH * self.radius / max_move,
        };
        // Dabs a quarter of a radius apart leave an even track.
        for_motion.max(4.0 * travel / self.radius).ceil()
    }

    /// One of the `steps` steps of `leg`, which ends at `to`.
    pub fn step_of(&self, leg: Leg, steps: usize, to: Vec3) -> Leg {
        Leg { to, amount: if self.brush == Brush::Sweep { leg.amount } else { leg.amount / steps as f32 } }
    }

    /// Takes one step, and returns where the vertices under the brush go.
    pub fn advance(&mut self, canvas: &Canvas, step: Leg) -> Vec<(u32, Vec3)> {
        let from = std::mem::replace(&mut self.center, step.to);
        // A sweep holds what lay at its centre; the others act midway, the same in both directions.
        let center = if self.brush == Brush::Sweep { from } else { from.midpoint(step.to) };
        let (radius, under) = (self.radius, canvas.grid().within(center, self.radius));
        let strength =
            |v: u32| (1.0 - canvas.position(v).distance_squared(center) / (radius * radius)).powi(2);
        if let Brush::Twist { axis: axis @ None } = &mut self.brush
            && !under.is_empty()
        {
            // Around a whole limb or body the normals cancel, and any axis is as good.
            let mean = under.iter().map(|&v| canvas.normal(v) * strength(v)).sum::<Vec3>();
            let is_clear = mean.length() > 0.01 * under.iter().map(|&v| strength(v)).sum::<f32>();
            *axis = Some(if is_clear { mean.normalize() } else { Vec3::Y });
        }
        let relaxation = RELAXATION * self.smoothing_passes(canvas.detail);
        let moved = |vertex: u32| {
            let (position, amount) = (canvas.position(vertex), step.amount * strength(vertex));
            let shift = match self.brush {
                Brush::Sweep => (step.to - from) * amount,
                Brush::Inflate => canvas.normal(vertex) * amount,
                Brush::Smooth => {
                    let pull: Vec3 = canvas.neighbors(vertex).map(|v| canvas.position(v) - position).sum();
                    pull / canvas.fan(vertex).len() as f32 * amount * relaxation
                }
                Brush::Twist { axis } => {
                    let arm = position - center;
                    Quat::from_axis_angle(axis.unwrap_or(Vec3::Y), amount) * arm - arm
                }
            };
            (vertex, position + shift.clamp_length_max(MAX_MOVE * canvas.detail))
        };
        under.iter().map(|&vertex| moved(vertex)).filter(|&(v, to)| to != canvas.position(v)).collect()
    }
}
