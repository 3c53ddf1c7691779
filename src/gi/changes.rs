//! The first stage of an update: what differs from the last one, and how much that does to the light.

use glam::{DVec3, Vec3, Vec3A};

use crate::{
    octree::{Lattice, Octree, leaf_size},
    scene::{Bounds, Census, Change, Id, Light, LightKind, Scene, Sky},
    voxelize::CopyId,
};

/// Light that is switched off counts as dimmed to this share: what is left of it has to fade so far.
const DARKEST_SHARE: f32 = 0.01;
/// When the last source goes out, the light has to fade by this factor to be black at any exposure.
const BLACKOUT: f32 = 1e9;
/// Shadows shift faster than the sun turns: it changes the light by this much a radian.
const SUN_TURN: f32 = 3.0;
/// Light falls with the square of distance, so a lamp that moves by a share of its distance from a surface changes it by twice that.
const LAMP_MOVE: f64 = 2.0;
/// The width at unit distance of the cones that find how far that is.
const SURROUNDINGS_SPREAD: f32 = 0.25;
/// That distance counts as at most this share of a page of the finest leaves, since the shadows that they resolve shift sooner.
const LAMP_DISTANCE: f64 = 0.5;
/// An object that appears, goes or moves by its own size changes the light beside it by this much…
const OBJECT_AMOUNT: f32 = 1.0;
/// …one that only deforms by this much…
const DEFORMING_AMOUNT: f32 = 0.03;
/// …and both by half of that at this many of their radii.
const OBJECT_REACH: f64 = 4.0;
/// A lamp matters most up to the distance of this many other lamps.
const RIVAL_LAMPS: usize = 4;
/// More changed lamps than this are not told apart.
const MOST_PLACED_LAMPS: usize = 16;

/// A change of the light, by place and by amount.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disturbance {
    /// In lattice space.
    pub center: DVec3,
    /// The distance at which it has fallen to half. It can be infinite.
    pub radius: f64,
    /// What was gathered before is wrong by about this share of the light that there is now.
    pub amount: f32,
}

impl Disturbance {
    pub fn everywhere(amount: f32) -> Self {
        Self { center: DVec3::ZERO, radius: f64::INFINITY, amount }
    }
}

/// All that differs between two scenes.
#[derive(Debug, Default)]
pub struct Changes {
    /// Whether any mesh, texture, material or object is another.
    pub geometry: bool,
    pub copies: Vec<CopyId>,
    /// Around each changed copy, before and after, in lattice space.
    pub boxes: Vec<Bounds>,
    /// The lights that are new, gone or different.
    pub lights: Vec<Id<Light>>,
    /// Whether any light is no longer shared with the old scene, though it may be equal.
    has_other_lights: bool,
    pub sky: bool,
    /// The greatest amount by which a light has changed.
    pub light_amount: f32,
    pub disturbances: Vec<Disturbance>,
}

impl Changes {
    /// `old_emission` is the brightest of `old`.
    pub fn between(old: &Scene, old_emission: f32, census: &Census, octree: &Octree) -> Self {
        let (new, lattice) = (census.scene(), octree.lattice);
        let (geometry, has_other_lights) = (!new.has_geometry_of(old), !new.lights.is_clone_of(&old.lights));
        let mut changes = Self { geometry, has_other_lights, sky: new.sky != old.sky, ..Self::default() };
        if geometry {
            census
                .changes_since(old)
                .iter()
                .for_each(|change| changes.add_object(change, [old, new], lattice));
        }
        if has_other_lights {
            changes.add_lights([old, new], octree);
        }
        if changes.sky {
            changes.disturbances.push(Disturbance::everywhere(match (&old.sky, &new.sky) {
                (Sky::Uniform(old), Sky::Uniform(new)) => relative(*old, *new),
                (Sky::Map(old), Sky::Map(new)) => new.change_since(old),
                _ => 1.0,
            }));
        }
        if !changes.lights.is_empty() || changes.sky || old_emission != census.brightest_emission {
            let [before, after] = [(old, old_emission), (new, census.brightest_emission)]
                .map(|(scene, emission)| strongest_source(scene, typical_distance(octree)).max(emission));
            // What the sun leaves behind outshines the lamps of the night until it has faded that far.
            let dimming =
                if after > 0.0 { (before / after).min(1e35) } else { BLACKOUT * f32::from(before > 0.0) };
            changes.disturbances.extend((dimming > 2.0).then(|| Disturbance::everywhere(dimming - 1.0)));
        }
        changes
    }

    pub fn is_nothing(&self) -> bool {
        !(self.geometry || self.has_other_lights || self.sky)
    }

    /// Whether the picture is another.
    pub fn shows(&self) -> bool {
        !self.boxes.is_empty() || !self.lights.is_empty() || self.sky
    }

    fn add_object(&mut self, change: &Change, scenes: [&Scene; 2], lattice: Lattice) {
        self.copies.extend(change.copies.iter().map(|&copy| (change.object, copy)));
        let (first, lattice_from_world) = (self.boxes.len(), lattice.lattice_from_world());
        let boxes = scenes.into_iter().flat_map(|scene| change.boxes_in(scene));
        let boxes = boxes.map(|bounds| bounds.transformed(&lattice_from_world));
        self.boxes.extend(boxes.filter(|bounds| bounds.size().is_finite()));
        let around = self.boxes[first..].iter().copied().fold(Bounds::EMPTY, Bounds::union);
        if around.is_empty() {
            return;
        }
        let radius = (0.5 * around.size().length()).max(f64::MIN_POSITIVE);
        let [old, new] = scenes.map(|scene| scene.drawable(change.object));
        let [glowed, glows] = [old, new].map(|drawable| drawable.map_or(Vec3::ZERO, |d| d.material.emission));
        let is_alike = |materials| scenes[1].has_surface_of(scenes[0], materials);
        let amount = match old.zip(new).filter(|(old, new)| is_alike([old.material, new.material])) {
            Some((old, new)) => {
                let corners = |copy: u32| {
                    let [before, after] = [old, new].map(|d| d.object.transforms.get(copy as usize));
                    let (before, after) = before.zip(after)?;
                    let moves = old.mesh.bounds().corners().into_iter().zip(new.mesh.bounds().corners());
                    moves
                        .map(|(a, b)| before.transform_point3(a).distance(after.transform_point3(b)))
                        .reduce(f64::max)
                };
                let moved = change
                    .copies
                    .iter()
                    .map(|&copy| corners(copy).unwrap_or(f64::INFINITY))
                    .fold(0.0, f64::max);
                let least = if std::ptr::eq(old.mesh, new.mesh) { 0.0 } else { DEFORMING_AMOUNT };
                (OBJECT_AMOUNT * (moved / lattice.voxel / radius).min(1.0) as f32).max(least)
            }
            None => OBJECT_AMOUNT.max(relative(glowed, glows)),
        };
        // What glows can be all the light that there is.
        let reach = if glowed.max(glows).max_element() > 0.0 { f64::INFINITY } else { OBJECT_REACH };
        self.disturbances.push(Disturbance { center: around.center(), radius: reach * radius, amount });
    }

    fn add_lights(&mut self, [old, new]: [&Scene; 2], octree: &Octree) {
        let (lattice, typical) = (octree.lattice, typical_distance(octree));
        let slots = Vec::from_iter(new.lights.changed_slots(&old.lights));
        let [before, after] = [old, new].map(|scene| {
            slots.iter().filter_map(|&slot| scene.lights.at(slot)).map(|(id, light)| (id, &**light))
        });
        let gone = before.filter(|&(id, _)| new.lights.get(id).is_none());
        let different = after.filter(|&(id, light)| old.lights.get(id) != Some(light));
        let changed: Vec<_> = gone.chain(different).collect();
        for &(id, light) in &changed {
            let is_placed = light.kind != LightKind::Directional && changed.len() <= MOST_PLACED_LAMPS;
            let distance =
                || if is_placed { surroundings(octree, light.position).min(typical) } else { typical };
            let amount = light_change([old, new].map(|scene| scene.lights.get(id)), distance);
            let radius = if is_placed { lamp_reach(new, id, light) / lattice.voxel } else { f64::INFINITY };
            let center = Some(lattice.to_lattice(light.position)).filter(|point| point.is_finite());
            self.disturbances.push(Disturbance { center: center.unwrap_or_default(), radius, amount });
            self.light_amount = self.light_amount.max(amount);
            self.lights.push(id);
        }
    }
}

/// Roughly, the most illuminance that any one light or the sky gives, with lamps at `distance`.
fn strongest_source(scene: &Scene, distance: f64) -> f32 {
    let lights = scene.lights.iter().filter(|(_, light)| light.shines()).map(|(_, light)| {
        light.color * light.intensity / if light.is_lamp() { distance.powi(2) as f32 } else { 1.0 }
    });
    lights
        .chain([scene.sky.typical_radiance()])
        .map(Vec3::max_element)
        .filter(|lux| lux.is_finite())
        .fold(0.0, f32::max)
}

/// By what share of `new` the `old` is wrong.
fn relative(old: Vec3, new: Vec3) -> f32 {
    let share = (old - new).abs().max_element() / new.max(old * DARKEST_SHARE).max_element();
    if old == new { 0.0 } else { share.min(DARKEST_SHARE.recip()) }
}

/// `distance` finds how far a lamp is from what it lights.
fn light_change(lights: [Option<&Light>; 2], distance: impl Fn() -> f64) -> f32 {
    let lights = lights.map(|light| light.filter(|light| light.shines()));
    let [before, after] = lights.map(|light| light.map_or(Vec3::ZERO, |light| light.color * light.intensity));
    let [Some(old), Some(new)] = lights else { return relative(before, after) };
    let turn = old.direction.normalize_or_zero().distance(new.direction.normalize_or_zero());
    let step = old.position.distance(new.position);
    let moved = || if step > 0.0 { (LAMP_MOVE * step / distance()) as f32 } else { 0.0 };
    let pose = match (old.kind, new.kind) {
        (LightKind::Directional, LightKind::Directional) => SUN_TURN * turn,
        (LightKind::Point, LightKind::Point) => moved(),
        (LightKind::Spot { inner: a, outer: b }, LightKind::Spot { inner, outer }) => {
            moved() + (turn + (inner - a).abs() + (outer - b).abs()) / outer
        }
        _ => 1.0,
    };
    let [from, to] = [old, new].map(|light| Vec3::splat(light.range.map_or(0.0, f32::recip)));
    relative(before, after) + (pose + relative(from, to)).min(1.0)
}

fn typical_distance(octree: &Octree) -> f64 {
    LAMP_DISTANCE * leaf_size(octree.finest_lod() + octree.levels.page as i32) * octree.lattice.voxel
}

/// The mean distance from a point to the surfaces along its eight diagonals, in scene units. It is infinite if there are none.
fn surroundings(octree: &Octree, point: DVec3) -> f64 {
    let origin = octree.lattice.to_lattice(point);
    let diagonal =
        |corner: u8| Vec3A::from([1, 2, 4].map(|axis| f32::from(corner & axis != 0) - 0.5)).normalize();
    let ends =
        (0..8).filter_map(|corner| octree.follow(origin, diagonal(corner), [SURROUNDINGS_SPREAD; 2], |_| ()));
    let (sum, count) =
        ends.fold((0.0, 0.0), |(sum, count), end| (sum + f64::from(end.distance), count + 1.0));
    if count > 0.0 { sum / count * octree.lattice.voxel } else { f64::INFINITY }
}

/// How far from a lamp others take over, in scene units.
fn lamp_reach(scene: &Scene, id: Id<Light>, lamp: &Light) -> f64 {
    let others = scene.lights.iter().filter(|&(other, light)| other != id && light.shines());
    let lamps = others.filter(|(_, light)| light.kind != LightKind::Directional);
    let mut distances: Vec<_> = lamps.map(|(_, other)| other.position.distance(lamp.position)).collect();
    if distances.len() < RIVAL_LAMPS {
        return f64::INFINITY;
    }
    Some(*distances.select_nth_unstable_by(RIVAL_LAMPS - 1, f64::total_cmp).1)
        .filter(|&d| d > 0.0)
        .unwrap_or(f64::INFINITY)
}
