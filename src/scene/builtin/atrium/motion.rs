//! What moves in the atrium.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Quat};

use super::{atrium, furniture::RINGS};
use crate::scene::{
    Animation, Clip, Scene,
    animation::{Channel, Placement, Rig},
};

/// Seconds for one turn of the rings.
const TURN: f32 = 12.0;

/// The [`atrium`], and a clip in which the armillary sphere's rings turn once in twelve seconds.
pub fn animated_atrium() -> (Scene, Animation) {
    let mut scene = atrium();
    let id = scene.objects.iter().find(|(_, object)| object.name == RINGS).expect("the atrium has rings").0;
    let rings = &mut scene.objects.get_mut(id).expect("it was just found").transforms;
    let center = DAffine3::from_translation(rings[0].translation);
    rings.iter_mut().for_each(|ring| ring.translation = DVec3::ZERO);

    let mut rig = Rig::default();
    let node = rig.add_node(None, Placement::Matrix(center));
    rig.attach_object(&mut scene, node, id);
    let quarters =
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|turns| (turns * TURN, Quat::from_rotation_y(turns * TAU)));
    (scene, Animation::new(rig, vec![Clip::new("Turn", vec![Channel::rotation(node, quarters)])]))
}
