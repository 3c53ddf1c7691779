//! The changes of light that have not yet reached every bounce.

use glam::{DVec3, Vec4};

use super::bounce::BOUNCE_SHARE;
use crate::{gi::changes::Disturbance, math::lanes::Quad};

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

    /// A function of a sphere's centre and radius, which gives the amount at its nearest point. Every region asks it in
    /// every frame, so it weighs four disturbances at a time.
    pub fn amount_at(&self) -> impl Fn(DVec3, f64) -> f32 + use<> {
        let (everywhere, origin) =
            (self.everywhere, self.placed.first().map_or(DVec3::ZERO, |first| first.center));
        let quads = Vec::from_iter(self.placed.chunks(4).map(|four| {
            let none = Disturbance { center: origin, radius: 1.0, amount: 0.0 };
            let four: [_; 4] = std::array::from_fn(|lane| *four.get(lane).unwrap_or(&none));
            let inverse_radii = Vec4::from(four.map(|one| one.radius.recip() as f32)).min(Vec4::MAX);
            let centers = Quad::new(four.map(|one| (one.center - origin).as_vec3a()));
            (centers, inverse_radii, Vec4::from(four.map(|one| one.amount)))
        }));
        move |center, radius| {
            let center = (center - origin).as_vec3a();
            let each = quads.iter().map(|(centers, inverse_radii, amounts)| {
                let distances = centers.distances_squared(center).sqrt();
                let radii = (distances - radius as f32).max(Vec4::ZERO) * inverse_radii;
                amounts / (1.0 + radii * radii)
            });
            everywhere + each.sum::<Vec4>().element_sum()
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn amounts_add_up_and_fall_to_half_at_their_radius_however_far_from_the_origin() {
        let mut random = Random::new(1);
        let mut point = || DVec3::splat(1e12) + 500.0 * random.direction().as_dvec3();
        for count in 0..=MAX_DISTURBANCES {
            let placed = (1..=count).map(|n| Disturbance {
                center: point(),
                radius: 40.0 * n as f64,
                amount: n as f32,
            });
            let all = Disturbances { everywhere: 0.25, placed: placed.collect() };
            let (center, radius) = (point(), 300.0);
            let radii = |one: &Disturbance| (one.center.distance(center) - radius).max(0.0) / one.radius;
            let sum: f64 =
                all.placed.iter().map(|one| f64::from(one.amount) / (1.0 + radii(one).powi(2))).sum();
            assert!((f64::from(all.amount_at()(center, radius)) - 0.25 - sum).abs() < 1e-4);
        }
    }
}
