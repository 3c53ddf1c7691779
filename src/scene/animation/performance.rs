//! A model's animation, as it acts in a scene of several models.

use std::collections::{HashMap, HashSet};

use glam::DAffine3;

use super::{Animation, Attachment};
use crate::scene::{Bounds, Id, Light, Mesh, Object, Scene};

/// The handles in the scene of a model's parts. One that is not listed is the same in both.
#[derive(Clone, Debug)]
pub struct Handles<T>(pub HashMap<Id<T>, Id<T>>);

impl<T> Handles<T> {
    /// The handle in the scene of a part that has this one in its model.
    pub fn of(&self, own: Id<T>) -> Id<T> {
        self.0.get(&own).copied().unwrap_or(own)
    }
}

/// A model's animation, as it acts in a scene of several models.
#[derive(Clone, Debug)]
pub struct Performance {
    /// In the model's own handles.
    pub animation: Animation,
    /// From the model's space to the scene's.
    pub place: DAffine3,
    /// Of the model's objects.
    pub objects: Handles<Object>,
    /// Of its meshes.
    pub meshes: Handles<Mesh>,
    /// Of its lights.
    pub lights: Handles<Light>,
    /// Where its cameras start among the scene's.
    pub first_camera: usize,
}

impl Performance {
    /// For a model that is the scene.
    pub fn of(animation: Animation) -> Self {
        let (objects, meshes, lights) =
            (Handles(HashMap::new()), Handles(HashMap::new()), Handles(HashMap::new()));
        Self { animation, place: DAffine3::IDENTITY, objects, meshes, lights, first_camera: 0 }
    }

    /// A box around all the places that the clips take its objects to.
    pub fn sweep(&self, scene: &Scene) -> Bounds {
        const STEPS: u16 = 16;
        let (rig, mut bounds) = (&self.animation.rig, Bounds::EMPTY);
        let mut followers = HashMap::<_, Vec<_>>::new();
        for (node, attachment) in &rig.attachments {
            if let Attachment::Object(id, _) = attachment {
                followers
                    .entry(*node)
                    .or_default()
                    .extend(scene.drawable(self.objects.of(*id)).map(|own| own.bounds()));
            }
        }
        // A skinned mesh stays near its first joint, and one that only morphs goes with its own node.
        let leaders = rig
            .deformers
            .iter()
            .map(|(node, mesh, deformer)| (self.meshes.of(*mesh), deformer.joints().next().unwrap_or(*node)));
        let leaders: HashMap<_, _> = leaders.collect();
        for drawable in scene.drawables() {
            if let Some(&leader) = leaders.get(&drawable.object.mesh) {
                followers.entry(leader).or_default().push(drawable.bounds());
            }
        }
        for clip in self.animation.clips() {
            for step in 0..=STEPS {
                let world =
                    rig.worlds_at(clip.channels.iter(), clip.duration() * f32::from(step) / f32::from(STEPS));
                for (&node, boxes) in &followers {
                    let moved = self.place * world(node) * (self.place * rig.world(node)).inverse();
                    let places = boxes
                        .iter()
                        .filter(|own| !own.is_empty())
                        .flat_map(|own| [*own, own.transformed(&moved)]);
                    bounds = places.filter(|own| own.size().is_finite()).fold(bounds, Bounds::union);
                }
            }
        }
        bounds
    }

    /// The objects of `scene` that some clip moves, hides or reshapes.
    pub fn objects_in(&self, scene: &Scene) -> Vec<Id<Object>> {
        let attached = self.animation.rig.attachments.iter().filter_map(|(_, attachment)| match attachment {
            Attachment::Object(id, _) | Attachment::Skinned(id, _) => Some(self.objects.of(*id)),
            _ => None,
        });
        let meshes: HashSet<_> = self.animation.deformed_meshes().map(|id| self.meshes.of(id)).collect();
        let deformed = scene.objects.iter().filter(|(_, object)| meshes.contains(&object.mesh));
        attached.chain(deformed.map(|(id, _)| id)).collect()
    }
}
