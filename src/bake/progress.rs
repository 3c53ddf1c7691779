//! Tells a bake's caller how far it is, and lets the caller stop it.

use std::ops::ControlFlow;

use super::error::BakeError;

/// One stage of a bake. Its own shares, from 0 to 1, reach the listener as shares between its two `ends`.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    listener: &'a (dyn Fn(f32) -> ControlFlow<()> + Sync),
    ends: [f32; 2],
}

impl<'a> Progress<'a> {
    pub fn new(listener: &'a (dyn Fn(f32) -> ControlFlow<()> + Sync)) -> Self {
        Self { listener, ends: [0.0, 1.0] }
    }

    fn at(self, share: f32) -> f32 {
        self.ends[0] + (self.ends[1] - self.ends[0]) * share.clamp(0.0, 1.0)
    }

    /// The stage that lies between two shares of this one.
    pub fn part(self, from: f32, to: f32) -> Self {
        Self { ends: [self.at(from), self.at(to)], ..self }
    }

    pub fn report(self, share: f32) -> ControlFlow<()> {
        (self.listener)(self.at(share))
    }

    /// Reports, and fails if the listener asks to stop.
    pub fn tell(self, share: f32) -> Result<(), BakeError> {
        self.report(share).continue_value().ok_or(BakeError::Stopped)
    }
}
