//! The changed copies that the octree does not have yet. When they are more than a frame's work, they take turns.
//!
//! In every update, each that waits gains the solid angle by which it is wrong, as seen from the nearest camera. Those
//! that have gained most go first. So a thing twice as far waits about twice as long, and none waits for ever.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{
    index::{CopyId, Edit, Held, SceneIndex},
    lag::Lag,
};
use crate::scene::{Bounds, Scene};

/// The steradians that even the least change gains: about those of a leaf.
const LEAST_GAIN: f64 = 1.0 / (128.0 * 128.0);

#[derive(Default)]
pub struct Backlog {
    scene: Scene,
    /// The copies that wait, each with the solid angle that it has gained so far.
    waiting: FxHashMap<CopyId, f64>,
}

impl Backlog {
    pub fn note(&mut self, scene: &Scene, copies: &[CopyId]) {
        self.scene = scene.clone();
        copies.iter().for_each(|&copy| _ = self.waiting.entry(copy).or_default());
    }

    /// How far each copy that waits, and each of the `others`, is from where `index` has it. Those that are in place are
    /// left out.
    pub fn lags(&self, others: &[CopyId], index: &SceneIndex) -> Vec<Lag> {
        let others = others.iter().filter(|copy| !self.waiting.contains_key(copy));
        let all = self.waiting.keys().chain(others).filter_map(|&copy| Lag::of(copy, index, &self.scene));
        all.filter(|lag| lag.length() > 0.0).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Takes the copies that have come or gone, and then others until `allowed` work is spent. `charge` is given a
    /// copy's boxes of lattice space, before and after, and tells the work of the regions there. The result has the
    /// work that was spent.
    pub fn take(
        &mut self,
        index: &SceneIndex,
        cameras: &[DVec3],
        allowed: f64,
        mut charge: impl FnMut(Bounds) -> u64,
    ) -> (Edit, u64) {
        let mut queue = Vec::with_capacity(self.waiting.len());
        for (&copy, gained) in &mut self.waiting {
            *gained += gain(copy, index, &self.scene, cameras).unwrap_or(f64::INFINITY);
            queue.push((*gained, copy));
        }
        queue.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut edit, mut spent) = (Edit { scene: self.scene.clone(), ..Edit::default() }, 0);
        for (gained, (id, copy)) in queue {
            if gained.is_finite() && spent as f64 >= allowed {
                break;
            }
            let (old, new) = (index.held(id), Held::of(&self.scene, id));
            let count = |held: Option<&Held>| held.map_or(0, |held| held.object.transforms.len() as u32);
            let mut copies = copy..copy + 1;
            match old.zip(new.as_ref()).filter(|(old, new)| differ_only_in_places(old, new)) {
                Some((old, new)) => {
                    let held = edit.objects.entry(id).or_insert_with(|| Some(old.clone()));
                    if let Some((held, &place)) = held.as_mut().zip(new.object.transforms.get(copy as usize))
                    {
                        Arc::make_mut(&mut held.object).transforms[copy as usize] = place;
                    }
                }
                // Its copies share what has changed, so they all go together.
                None if edit.objects.insert(id, new.clone()).is_none() => {
                    copies = 0..count(old).max(count(new.as_ref())).max(copy + 1)
                }
                None => {}
            }
            for copy in copies.filter(|&copy| self.waiting.remove(&(id, copy)).is_some()) {
                edit.copies.insert((id, copy));
                let boxes = [old, new.as_ref()].map(|held| held?.bounds(copy, &index.lattice_from_world));
                spent += boxes.into_iter().flatten().map(&mut charge).sum::<u64>();
                spent += new.as_ref().map_or(0, |new| new.mesh.triangles().len() as u64);
            }
        }
        edit.waiting = self.waiting.keys().copied().collect();
        (edit, spent)
    }
}

fn differ_only_in_places(old: &Held, new: &Held) -> bool {
    Arc::ptr_eq(&old.mesh, &new.mesh)
        && Arc::ptr_eq(&old.material, &new.material)
        && old.object.transforms.len() == new.object.transforms.len()
}

/// About the solid angle over which a copy's voxels are wrong. `None` if the copy has come or gone.
fn gain(copy: CopyId, index: &SceneIndex, scene: &Scene, cameras: &[DVec3]) -> Option<f64> {
    let (lag, old, new) = (Lag::of(copy, index, scene)?, index.held(copy.0)?, scene.drawable(copy.0)?);
    // A changed copy that has not moved has another material or mesh, so all of it is wrong.
    let is_other = lag.length() == 0.0 || !std::ptr::eq(&*old.material, new.material);
    // What glows can be all the light that there is, however far it is.
    let cameras = cameras.iter().filter(|_| new.material.emission.max_element() <= 0.0);
    let distance = cameras.map(|camera| camera.distance(lag.bounds.center())).reduce(f64::min).unwrap_or(0.0);
    Some(lag.solid_angle(if is_other { lag.radius() } else { lag.length() }, distance) + LEAST_GAIN)
}
