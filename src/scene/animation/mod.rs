//! Keyframed motion, as glTF defines it: a tree of nodes carries objects, lights and cameras, and
//! clips drive the nodes.

mod aim;
mod channel;
mod deform;
mod node;
mod outline;
mod performance;
mod rig;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use aim::Aim;
pub(crate) use channel::{Channel, Interpolation, NodeProperty, Setting, Target};
pub(crate) use deform::{Deformer, Influence, MorphTarget, Skin};
pub(crate) use node::{NodeId, Placement};
pub(crate) use outline::{Outline, Resident};
pub use performance::{Handles, Performance};
pub(crate) use rig::{Attachment, Rig};

use super::{Id, Mesh, Object, Scene};

/// One named motion, such as a walk.
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    duration: f32,
    pub(crate) channels: Vec<Channel>,
}

impl Clip {
    pub(crate) fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().map(Channel::end).fold(0.0, f32::max);
        Self { name: name.into(), duration, channels }
    }

    /// What to call it in a list.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}

/// The clips of one scene, and what they move. The default moves nothing.
#[derive(Clone, Debug, Default)]
pub struct Animation {
    pub(crate) rig: Rig,
    clips: Vec<Clip>,
    /// How many of the first clips play when none is chosen.
    default_clips: usize,
}

impl Animation {
    /// Lets `clips` drive `rig`. Whatever none of them reaches is never touched again.
    pub(crate) fn new(mut rig: Rig, clips: Vec<Clip>) -> Self {
        let mut driver: HashMap<Target, usize> = HashMap::new();
        let mut independent = true;
        for (index, clip) in clips.iter().enumerate() {
            for channel in &clip.channels {
                independent &= *driver.entry(channel.target).or_insert(index) == index;
            }
        }
        rig.keep_driven(driver.into_keys());
        Self { rig, default_clips: if independent { clips.len() } else { 1 }, clips }
    }

    /// The clips, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The time at which [`pose`](Self::pose) comes to rest for this choice of clip, in seconds.
    pub fn duration(&self, clip: Option<usize>) -> f32 {
        self.chosen(clip).iter().map(Clip::duration).fold(0.0, f32::max)
    }

    /// Puts `scene` in its pose at `seconds`. The first and last keys hold before and after.
    ///
    /// With no `clip`, all play at once if they drive different things, and otherwise the first
    /// plays. An index past the last clip gives the rest pose. The result never depends on earlier
    /// calls, and only the parts whose value changes are touched.
    pub fn pose(&self, scene: &mut Scene, clip: Option<usize>, seconds: f32) {
        self.rig.pose(scene, self.chosen(clip).iter().flat_map(|clip| &clip.channels), seconds);
    }

    /// Makes each object of `followers` go wherever the one that is its key goes.
    pub(crate) fn share(&mut self, followers: &HashMap<Id<Object>, Id<Object>>) {
        self.rig.share(followers);
    }

    /// The meshes that some clip reshapes.
    pub fn deformed_meshes(&self) -> impl Iterator<Item = Id<Mesh>> {
        self.rig.deformed_meshes()
    }

    fn chosen(&self, clip: Option<usize>) -> &[Clip] {
        match clip {
            Some(index) => self.clips.get(index).map_or(&[], std::slice::from_ref),
            None => &self.clips[..self.default_clips],
        }
    }
}
