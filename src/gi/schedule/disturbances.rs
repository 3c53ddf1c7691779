//! The changes of light that have not yet reached every bounce.

use super::bounce::BOUNCE_SHARE;
use crate::gi::changes::Disturbance;

/// Those that are told apart by place.
pub const MAX_DISTURBANCES: usize = 8;
/// What is left of one is forgotten below this amount.
const NEGLIGIBLE: f32 = 0.005;

#[derive(Clone, Debug, Default)]
pub struct Disturbances {
    pub everywhere: f32,
    pub placed: Vec<Disturbance>,
}

impl Disturbances {
    pub fn add(&mut self, new: Disturbance) {
        if new.radius.is_infinite() {
            self.everywhere = self.everywhere.max(new.amount);
            return;
        }
        // How much wider than the two a sphere around both would be.
        let widening = |old: &Disturbance| joined(*old, new).radius / old.radius.min(new.radius);
        let is_full = self.placed.len() == MAX_DISTURBANCES;
        match self.placed.iter_mut().min_by(|a, b| widening(a).total_cmp(&widening(b))) {
            // The same thing has moved on.
            Some(old) if widening(old) < 1.25 => {
                *old = Disturbance { amount: old.amount.max(new.amount), ..new }
            }
            Some(old) if is_full => *old = joined(*old, new),
            _ => self.placed.push(new),
        }
    }

    /// The amount at the nearest point of a sphere.
    pub fn at(&self, center: glam::DVec3, radius: f64) -> f32 {
        let each =
            self.placed.iter().map(|placed| placed.at((placed.center.distance(center) - radius).max(0.0)));
        self.everywhere + each.sum::<f32>()
    }

    /// Whether the old light is still, somewhere, wrong by more than all of the new.
    pub fn outshine(&self) -> bool {
        self.everywhere > 1.0 || self.placed.iter().any(|placed| placed.amount > 1.0)
    }

    pub fn is_empty(&self) -> bool {
        self.everywhere == 0.0 && self.placed.is_empty()
    }

    /// The probes have had this many rounds.
    pub fn fade(&mut self, rounds: u32) {
        let faded =
            |amount: f32| Some(amount * BOUNCE_SHARE.powi(rounds as i32)).filter(|&left| left > NEGLIGIBLE);
        self.everywhere = faded(self.everywhere).unwrap_or(0.0);
        self.placed.retain_mut(|placed| faded(placed.amount).map(|left| placed.amount = left).is_some());
    }
}

fn joined(a: Disturbance, b: Disturbance) -> Disturbance {
    let radius = 0.5 * a.center.distance(b.center) + a.radius.max(b.radius);
    Disturbance { center: a.center.midpoint(b.center), radius, amount: a.amount.max(b.amount) }
}
