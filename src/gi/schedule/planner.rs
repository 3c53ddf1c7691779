//! Keeps account of how out of date each region's light is, and plans the frames that bring it up to date.

use std::ops::Range;

use glam::DVec3;
use half::f16;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    bounce::{self, Budget, INHERITED_AGE, STEADY_AGE},
    cubes,
    disturbances::Disturbances,
    moving_lights::MovingLights,
    plan::{BLOCK_SURFELS, Bounce, Filling, Injection, Plan, Sum},
};
use crate::{
    gi::{
        changes::Disturbance,
        lights::{LightKey, Patch},
    },
    octree::{Applied, Content, Octree, Ranges, RegionKey},
};

/// A gradual change reaches every region within this many seconds, far less than a pixel's history.
const TURN_SECONDS: f32 = 0.13;
/// Direct light that is wrong by this share does not wait for its turn.
const URGENT_AMOUNT: f32 = 0.1;
/// While probes are only being averaged, their bricks are filled again once the rounds' weights add up to this.
const REFILTER_BLEND: f32 = 0.5;
/// With more patches than this, finding the regions under them costs more than lighting all.
const MOST_PATCHES: usize = 64;

/// How soon something has to be done again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    No,
    InTurn,
    Now,
}

/// How often a region's probes trace.
#[derive(Clone, Copy, PartialEq)]
enum Cadence {
    /// Several times a frame.
    Travelling,
    /// In every frame, since their light is being replaced or is the mean of few rounds.
    Fresh,
    /// In short turns, since small changes have added up.
    Drifting,
    /// In turns, within the budget.
    Steady,
    Settled,
}

/// The state of one region's light.
#[derive(Debug)]
struct RegionLight {
    key: RegionKey,
    ranges: Ranges,
    /// Its cube, in lattice space.
    center: DVec3,
    half: f64,
    /// Whether its sum of resting lights is wrong.
    lacks_resting: bool,
    direct: Due,
    bricks: Due,
    /// Of its probes.
    age: f32,
    /// The age that they would have without the small changes since their light was last replaced.
    undisturbed_age: f32,
    rounds: u16,
    /// The sum of the blend weights of its probes' rounds since the bricks were last filled.
    unfiltered: f32,
}

/// What a plan depends on.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub seconds: f32,
    pub budget: Budget,
    /// As [`Cones::bounces`](crate::gi::Cones::bounces).
    pub bounces: Option<u32>,
    pub filling: Filling,
    /// By record, the lights that the leaves are given.
    pub lights: &'a [(u32, LightKey)],
    pub keeps_resting: bool,
}

#[derive(Debug, Default)]
pub struct Schedule {
    /// In the order of their surfels.
    regions: Vec<RegionLight>,
    /// New probes, and those on the GPU that they follow.
    successions: FxHashMap<u32, u32>,
    pub disturbances: Disturbances,
    /// The probes' rounds in the last plan.
    last_rounds: u32,
    moving: MovingLights,
    filling: Option<Filling>,
    turn: usize,
    /// Where the next turn of the drifting probes begins, and that of the steady ones: at the first region from
    /// this surfel on.
    next_drifting: u32,
    next_steady: u32,
}

impl Schedule {
    /// For an octree of which nothing is lit.
    pub fn new(octree: &Octree) -> Self {
        let mut schedule = Self::default();
        schedule.add(octree, octree.regions().map(|(key, _)| key));
        schedule.disturb(Disturbance::everywhere(1.0));
        schedule
    }

    fn add(&mut self, octree: &Octree, keys: impl Iterator<Item = RegionKey>) {
        self.regions.extend(keys.filter_map(|key| {
            let Some(Content::Region(placed)) = octree.content(key) else { return None };
            let bounds = octree.levels.region_bounds(key);
            (!placed.ranges.surfels.is_empty()).then(|| RegionLight {
                key,
                ranges: placed.ranges.clone(),
                center: bounds.center(),
                half: 0.5 * bounds.size().x,
                lacks_resting: true,
                direct: Due::Now,
                bricks: Due::Now,
                age: INHERITED_AGE,
                undisturbed_age: INHERITED_AGE,
                rounds: 0,
                unfiltered: 0.0,
            })
        }));
        self.regions.sort_by_key(|region| region.ranges.surfels.start);
    }

    /// Notes changes of the octree, in the order that they were made.
    pub fn replace(&mut self, octree: &Octree, changes: &[Applied]) {
        for applied in changes {
            // A probe that never reached the GPU passes on what it was to inherit.
            let traced_back =
                |&[new, old]: &[u32; 2]| (new, self.successions.get(&old).copied().unwrap_or(old));
            let successions: Vec<_> = applied.successions.iter().map(traced_back).collect();
            self.successions.extend(successions);
        }
        let touched: FxHashSet<_> =
            changes.iter().flat_map(|applied| applied.removed.iter().chain(&applied.added)).collect();
        if !touched.is_empty() {
            self.regions.retain(|region| !touched.contains(&region.key));
            self.add(octree, touched.into_iter().copied());
        }
    }

    /// Begins a frame: what the last one's rounds have brought up to date no longer counts.
    pub fn begin_frame(&mut self) {
        self.disturbances.fade(std::mem::take(&mut self.last_rounds));
    }

    pub fn disturb(&mut self, disturbance: Disturbance) {
        self.disturbances.add(disturbance);
    }

    /// Notes that lights which the leaves are given have changed, by at most `amount`.
    pub fn change_lights(
        &mut self,
        changed: &[LightKey],
        amount: f32,
        frame_seconds: f32,
        keeps_resting: bool,
    ) {
        if self.moving.advance(changed, frame_seconds) && keeps_resting {
            self.regions.iter_mut().for_each(|region| region.lacks_resting = true);
        }
        if !changed.is_empty() {
            let due = if amount < URGENT_AMOUNT { Due::InTurn } else { Due::Now };
            self.regions.iter_mut().for_each(|region| region.direct = region.direct.max(due));
        }
    }

    /// Notes that geometry has changed in these patches of shadow maps. `origin` is that of grid space.
    pub fn change_shadows(&mut self, patches: &[Patch], origin: DVec3) {
        if patches.len() > MOST_PATCHES {
            self.forget_direct_light();
        } else if !patches.is_empty() {
            let frusta = Vec::from_iter(patches.iter().map(|patch| patch.planes(origin)));
            let cube = |region: &RegionLight| (region.center - origin, region.half);
            cubes::find_touched(&mut self.regions, cube, &frusta, |region| region.lacks_resting = true);
        }
    }

    pub fn forget_direct_light(&mut self) {
        self.regions.iter_mut().for_each(|region| region.lacks_resting = true);
    }

    pub fn forget_bricks(&mut self) {
        self.regions.iter_mut().for_each(|region| region.bricks = Due::Now);
    }

    pub fn probe_count(&self) -> u32 {
        self.regions.iter().map(RegionLight::probes).sum()
    }

    /// Whether no plan would hold anything, until something changes.
    pub fn is_settled(&self, budget: Budget, bounces: Option<u32>) -> bool {
        let is_settled = |region: &RegionLight| {
            let is_lit = !region.lacks_resting && region.direct == Due::No && region.bricks == Due::No;
            is_lit && (bounces == Some(0) || region.age >= budget.settled_age)
        };
        self.disturbances.is_empty() && self.regions.iter().all(is_settled)
    }

    /// Plans a frame, and counts its work as done.
    pub fn plan(&mut self, octree: &Octree, frame: Frame) -> Plan {
        if self.filling.replace(frame.filling).is_some_and(|earlier| earlier != frame.filling) {
            self.forget_bricks();
        }
        let turns = ((TURN_SECONDS / frame.seconds).round() as usize).clamp(1, 32);
        self.turn = (self.turn + 1) % turns;
        let bound = |turn: usize| (self.regions.len() * turn).div_ceil(turns);
        let turn = bound(self.turn)..bound(self.turn + 1);
        let injections = self.plan_injections(frame, &turn);
        let bounce = self.plan_bounce(frame, turns as u32);
        self.last_rounds = 1 + bounce.further_rounds;
        let mut tiles = Vec::new();
        for (number, region) in self.regions.iter_mut().enumerate() {
            if take_due(&mut region.bricks, turn.contains(&number)) {
                region.unfiltered = 0.0;
                tiles.push(region.ranges.tiles.clone());
            }
        }
        // No node above a region is planar.
        if frame.filling == Filling::All && !tiles.is_empty() {
            tiles.extend(octree.pages.upper_tiles().map(|tile| tile..tile + 1));
        }
        let probes = octree.counts().probes as u32;
        let successions =
            self.successions.drain().filter(|&(new, _)| new < probes).map(<[u32; 2]>::from).collect();
        Plan { injections, successions, bounce, tiles }
    }

    fn plan_injections(&mut self, frame: Frame, turn: &Range<usize>) -> Vec<Injection> {
        let (mut resting, mut whole) = (Vec::new(), Vec::new());
        for (number, region) in self.regions.iter_mut().enumerate() {
            let surfels = &region.ranges.surfels;
            let blocks = surfels.start / BLOCK_SURFELS..surfels.end.div_ceil(BLOCK_SURFELS);
            if std::mem::take(&mut region.lacks_resting) {
                region.direct = Due::Now;
                resting.extend(blocks.clone().filter(|_| frame.keeps_resting));
            }
            if take_due(&mut region.direct, turn.contains(&number)) {
                region.bricks = Due::Now;
                whole.extend(blocks);
            }
        }
        let injection = |(sum, mut blocks): (Sum, Vec<u32>)| {
            blocks.dedup();
            let is_moving = |key: LightKey| !frame.keeps_resting || self.moving.contains(key);
            let lights = frame.lights.iter().filter(|&&(_, key)| is_moving(key) == (sum == Sum::Whole));
            (!blocks.is_empty()).then(|| Injection {
                sum,
                lights: lights.map(|&(record, _)| record).collect(),
                blocks,
            })
        };
        [(Sum::Resting, resting), (Sum::Whole, whole)].into_iter().filter_map(injection).collect()
    }

    /// Drifting probes are all reached within this many `turns`.
    fn plan_bounce(&mut self, Frame { budget, bounces, seconds, .. }: Frame, turns: u32) -> Bounce {
        if bounces == Some(0) {
            return Bounce::default();
        }
        // Counted bounces are traced one after the other in each round, so they arrive in one.
        let youngest = if bounces.is_some() { 0.0 } else { f32::MIN };
        let amount_at = (!self.disturbances.is_empty()).then(|| self.disturbances.amount_at());
        let mut by_cadence: [Vec<usize>; 5] = Default::default();
        for (number, region) in self.regions.iter_mut().enumerate() {
            if let Some(amount_at) = &amount_at {
                region.age =
                    bounce::disturbed(region.age, amount_at(region.center, region.half)).max(youngest);
            }
            by_cadence[region.cadence(budget) as usize].push(number);
        }
        let regions = &self.regions;
        let probes = |numbers: &[usize]| numbers.iter().map(|&number| regions[number].probes()).sum::<u32>();
        let mut at = |cadence| std::mem::take(&mut by_cadence[cadence as usize]);
        let mut chosen = at(Cadence::Travelling);
        let (travelling_regions, travelling) = (chosen.len(), probes(&chosen));
        chosen.extend(at(Cadence::Fresh));

        let drifting = at(Cadence::Drifting);
        let allowed = budget.drifting_probes(probes(&drifting), turns);
        chosen.extend(take_turns(regions, &drifting, &mut self.next_drifting, allowed));
        // Steady probes keep half of the budget, however many others there are.
        let allowed = budget.steady_probes - probes(&chosen).min(budget.steady_probes / 2);
        chosen.extend(take_turns(regions, &at(Cadence::Steady), &mut self.next_steady, allowed));

        let further_rounds =
            if travelling > 0 { budget.travelling_rounds(travelling, seconds) - 1 } else { 0 };
        let mut planned =
            Bounce { cone_count: budget.cone_count, travelling, further_rounds, ..Bounce::default() };
        for (order, number) in chosen.into_iter().enumerate() {
            let region = &mut self.regions[number];
            let state = u32::from(region.rounds) | u32::from(f16::from_f32(region.age).to_bits()) << 16;
            planned.push(region.ranges.probes.clone(), state);
            region.trace(1 + if order < travelling_regions { further_rounds } else { 0 }, budget);
        }
        planned
    }
}

impl RegionLight {
    fn probes(&self) -> u32 {
        self.ranges.probes.len() as u32
    }

    fn cadence(&self, budget: Budget) -> Cadence {
        match self.age {
            ..-1.0 => Cadence::Travelling,
            age if age <= 0.0 || self.undisturbed_age < STEADY_AGE => Cadence::Fresh,
            ..STEADY_AGE => Cadence::Drifting,
            age if age < budget.settled_age => Cadence::Steady,
            _ => Cadence::Settled,
        }
    }

    fn trace(&mut self, rounds: u32, budget: Budget) {
        self.unfiltered += bounce::blend(self.age);
        let is_replaced = self.age <= 0.0;
        self.undisturbed_age = if is_replaced { self.age } else { self.undisturbed_age } + rounds as f32;
        self.age += rounds as f32;
        self.rounds = self.rounds.wrapping_add(rounds as u16);
        if self.age >= budget.settled_age {
            // Far, faint changes have to add up before it traces again.
            (self.age, self.bricks) = (2.0 * self.age, Due::Now);
        } else if is_replaced {
            self.bricks = Due::Now;
        } else if self.unfiltered >= REFILTER_BLEND {
            self.bricks = self.bricks.max(Due::InTurn);
        }
    }
}

/// Those of the `waiting` regions that have about this many probes, from the one at the `next` surfel on.
fn take_turns(regions: &[RegionLight], waiting: &[usize], next: &mut u32, mut probes: u32) -> Vec<usize> {
    let first = waiting.partition_point(|&number| regions[number].ranges.surfels.start < *next);
    let mut taken = Vec::new();
    for &number in waiting[first..].iter().chain(&waiting[..first]) {
        if probes == 0 {
            break;
        }
        probes = probes.saturating_sub(regions[number].probes());
        *next = regions[number].ranges.surfels.end;
        taken.push(number);
    }
    taken
}

/// Whether something is to be done in this frame. If so, it is no longer due.
fn take_due(due: &mut Due, has_turn: bool) -> bool {
    let is_taken = *due == Due::Now || (*due == Due::InTurn && has_turn);
    *due = if is_taken { Due::No } else { *due };
    is_taken
}
