//! The tree of nodes, and what hangs on it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3, Vec4};

use super::{Aim, Channel, Deformer, NodeId, NodeProperty, Outline, Placement, Resident, Setting, Target};
use crate::scene::{Id, Light, Mesh, Object, Scene, SceneError};

#[derive(Clone, Debug)]
pub struct Node {
    pub parent: Option<NodeId>,
    pub placement: Placement,
    pub morph_weights: Vec<f32>,
    pub is_visible: bool,
    pub world: DAffine3,
    /// Whether it and all above it are visible.
    pub is_shown: bool,
}

impl Node {
    fn set(&mut self, property: NodeProperty, value: Vec<f32>) {
        let (mut scale, mut rotation, mut translation) = self.placement.parts();
        match property {
            NodeProperty::Translation => translation = Vec3::from_slice(&value).as_dvec3(),
            NodeProperty::Rotation => rotation = DQuat::from_vec4(Vec4::from_slice(&value).as_dvec4()),
            NodeProperty::Scale => scale = Vec3::from_slice(&value).as_dvec3(),
            NodeProperty::MorphWeights => {
                self.morph_weights = value;
                return;
            }
            NodeProperty::MorphWeight(target) => {
                let target = usize::from(target);
                self.morph_weights.resize(self.morph_weights.len().max(target + 1), 0.0);
                self.morph_weights[target] = value[0];
                return;
            }
            NodeProperty::Visibility => {
                self.is_visible = value[0] != 0.0;
                return;
            }
        }
        self.placement = Placement::Parts { scale, rotation, translation };
    }
}

#[derive(Clone, Debug)]
pub enum Attachment {
    /// With each copy's place within the node.
    Object(Id<Object>, Arc<[DAffine3]>),
    /// An object that is hidden with the node but does not move with it, and its places in the world.
    Skinned(Id<Object>, Arc<[DAffine3]>),
    Light(Id<Light>),
    /// A light that is off while the node is hidden.
    Switch(Id<Light>),
    Camera(usize),
}

impl Attachment {
    fn place(&self, scene: &mut Scene, &Node { world, is_shown, .. }: &Node) -> Option<()> {
        let back = world.matrix3.z_axis.normalize_or(DVec3::Z);
        match self {
            Self::Object(id, copies) | Self::Skinned(id, copies) => {
                let world = if matches!(self, Self::Object(..)) { world } else { DAffine3::IDENTITY };
                let transforms: Vec<_> =
                    copies.iter().filter(|_| is_shown).map(|&copy| world * copy).collect();
                if scene.objects.get(*id)?.transforms != transforms {
                    scene.objects.get_mut(*id)?.transforms = transforms;
                }
            }
            Self::Light(id) => {
                let place = (world.translation, -back.as_vec3());
                if scene.lights.get(*id).map(|light| (light.position, light.direction))? != place {
                    let light = scene.lights.get_mut(*id)?;
                    (light.position, light.direction) = place;
                }
            }
            Self::Switch(id) => {
                if scene.lights.get(*id)?.enabled != is_shown {
                    scene.lights.get_mut(*id)?.enabled = is_shown;
                }
            }
            Self::Camera(index) => {
                let right = world.matrix3.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
                let camera = scene.cameras.get_mut(*index)?;
                camera.position = world.translation;
                camera.rotation =
                    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).as_quat();
            }
        }
        Some(())
    }
}

/// Nodes at rest and the parts of a scene that follow them. Attaching a part puts it in its place.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    nodes: Vec<Node>,
    pub outline: Outline,
    pub attachments: Vec<(NodeId, Attachment)>,
    /// Of nodes that have no children, in their order.
    pub aims: Vec<(NodeId, Aim)>,
    pub deformers: Vec<(NodeId, Id<Mesh>, Arc<Deformer>)>,
    /// Each with its value at rest.
    settings: Vec<(Setting, Vec3)>,
    /// The nodes that some clip moves or hides, parents first.
    moving: Vec<NodeId>,
}

impl Rig {
    pub fn add_node(&mut self, parent: Option<NodeId>, placement: Placement) -> NodeId {
        let world = parent.map_or(DAffine3::IDENTITY, |parent| self.world(parent)) * placement.matrix();
        let is_shown = parent.is_none_or(|parent| self.nodes[parent.0].is_shown);
        self.nodes.push(Node {
            parent,
            placement,
            morph_weights: Vec::new(),
            is_visible: true,
            world,
            is_shown,
        });
        NodeId(self.nodes.len() - 1)
    }

    /// Adds a node that stays at `parent` and is turned by `aim`. It can have parts, but no children.
    #[cfg_attr(not(feature = "fbx"), allow(dead_code, reason = "only FBX has targets"))]
    pub fn add_aimed(&mut self, parent: NodeId, aim: Aim) -> NodeId {
        let node = self.add_node(Some(parent), Placement::Matrix(DAffine3::IDENTITY));
        self.nodes[node.0].world = aim.turn(self.world(node), |other| self.world(other));
        self.aims.push((node, aim));
        node
    }

    /// Hides a node that has no children or parts yet, and so all that it gets.
    pub fn hide(&mut self, node: NodeId) {
        let node = &mut self.nodes[node.0];
        (node.is_visible, node.is_shown) = (false, false);
    }

    pub fn set_morph_weights(&mut self, node: NodeId, weights: Vec<f32>) {
        self.nodes[node.0].morph_weights = weights;
    }

    /// At rest.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    /// The morph weights that these `channels`, which are the node's own, give it.
    pub fn weights_at(&self, id: NodeId, channels: &[&Channel], seconds: f32) -> Vec<f32> {
        let mut node = self.node(id).clone();
        for channel in channels {
            if let Target::Node(_, property) = channel.target {
                node.set(property, channel.sample(seconds));
            }
        }
        node.morph_weights
    }

    /// Where these `channels` put each node in the world.
    pub fn worlds_at<'a, C: Iterator<Item = &'a Channel>>(
        &self,
        channels: C,
        seconds: f32,
    ) -> impl Fn(NodeId) -> DAffine3 {
        let pose = self.at(channels, seconds).0;
        move |id| pose.node(id).world
    }

    /// Whether some clip moves or hides it.
    pub fn moves(&self, id: NodeId) -> bool {
        self.moving.binary_search_by_key(&id.0, |node| node.0).is_ok()
    }

    pub fn is_aimed(&self, id: NodeId) -> bool {
        self.aims.binary_search_by_key(&id.0, |(node, _)| node.0).is_ok()
    }

    /// Node space to world space, at rest.
    pub fn world(&self, node: NodeId) -> DAffine3 {
        self.nodes[node.0].world
    }

    /// The object's present transforms are taken as its places within the node.
    pub fn attach_object(&mut self, scene: &mut Scene, node: NodeId, id: Id<Object>) {
        if let Some(object) = scene.objects.get(id) {
            let copies = object.transforms.as_slice().into();
            self.attach(scene, node, Attachment::Object(id, copies));
        }
    }

    /// For an object that its joints move. The node only shows or hides it.
    pub fn attach_skinned(&mut self, scene: &mut Scene, node: NodeId, id: Id<Object>) {
        if let Some(object) = scene.objects.get(id) {
            let copies = object.transforms.as_slice().into();
            self.attach(scene, node, Attachment::Skinned(id, copies));
        }
    }

    /// Makes each object of `followers` go wherever the one that is its key goes.
    pub(super) fn share(&mut self, followers: &HashMap<Id<Object>, Id<Object>>) {
        let shared = self.attachments.iter().filter_map(|(node, attachment)| match attachment {
            Attachment::Object(id, copies) => {
                Some((*node, Attachment::Object(*followers.get(id)?, copies.clone())))
            }
            Attachment::Skinned(id, copies) => {
                Some((*node, Attachment::Skinned(*followers.get(id)?, copies.clone())))
            }
            _ => None,
        });
        self.attachments.extend(shared.collect::<Vec<_>>());
        let still = self.outline.still.iter().filter_map(|&(node, resident)| match resident {
            Resident::Object(id) => Some((node, Resident::Object(*followers.get(&id)?))),
            _ => None,
        });
        self.outline.still.extend(still.collect::<Vec<_>>());
    }

    pub(super) fn deformed_meshes(&self) -> impl Iterator<Item = Id<Mesh>> {
        self.deformers.iter().map(|&(_, mesh, _)| mesh)
    }

    pub fn attach_light(&mut self, scene: &mut Scene, node: NodeId, id: Id<Light>) {
        self.attach(scene, node, Attachment::Light(id));
        self.attach(scene, node, Attachment::Switch(id));
        self.remember(scene, Setting::LightColor(id));
        self.remember(scene, Setting::LightIntensity(id));
    }

    pub fn attach_camera(&mut self, scene: &mut Scene, node: NodeId, index: usize) {
        self.attach(scene, node, Attachment::Camera(index));
        self.remember(scene, Setting::CameraFov(index));
    }

    /// Adds the mesh that `deformer` shapes, with the morph weights of `node`.
    pub fn add_deformed(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        deformer: Deformer,
    ) -> Result<Id<Mesh>, SceneError> {
        let shape = deformer.shape(&self.nodes[node.0].morph_weights, |joint| self.world(joint));
        let id = scene.meshes.add(deformer.deform(&shape)?);
        self.deformers.push((node, id, Arc::new(deformer)));
        Ok(id)
    }

    fn attach(&mut self, scene: &mut Scene, node: NodeId, attachment: Attachment) {
        attachment.place(scene, &self.nodes[node.0]);
        self.attachments.push((node, attachment));
    }

    fn remember(&mut self, scene: &Scene, setting: Setting) {
        self.settings.extend(setting.get(scene).map(|value| (setting, value)));
    }

    /// Forgets the parts that none of `targets` reaches.
    pub(super) fn keep_driven(&mut self, targets: impl Iterator<Item = Target>) {
        let targets: HashSet<Target> = targets.collect();
        let [mut moves, mut blinks, mut morphs] = [(); 3].map(|()| vec![false; self.nodes.len()]);
        for target in &targets {
            match *target {
                Target::Node(node, NodeProperty::Visibility) => blinks[node.0] = true,
                Target::Node(node, NodeProperty::MorphWeights | NodeProperty::MorphWeight(_)) => {
                    morphs[node.0] = true
                }
                Target::Node(node, _) => moves[node.0] = true,
                Target::Setting(_) => {}
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                moves[index] |= moves[parent.0];
                blinks[index] |= blinks[parent.0];
            }
        }
        for (node, aim) in &self.aims {
            moves[node.0] |= aim.nodes().any(|other| moves[other.0]);
        }
        // An aim that is forgotten leaves its node's placement without its turn.
        let aimed: HashSet<NodeId> = self.aims.iter().map(|&(node, _)| node).collect();
        let still = self.attachments.iter().filter(|(node, _)| !moves[node.0] && !aimed.contains(node));
        self.outline.still.extend(still.filter_map(|(node, attachment)| match *attachment {
            Attachment::Object(id, _) => Some((*node, Resident::Object(id))),
            Attachment::Light(id) => Some((*node, Resident::Light(id))),
            Attachment::Camera(index) => Some((*node, Resident::Camera(index))),
            Attachment::Skinned(..) | Attachment::Switch(_) => None,
        }));
        self.aims.retain(|(node, _)| moves[node.0] || blinks[node.0]);
        self.attachments.retain(|(node, attachment)| match attachment {
            Attachment::Object(..) => moves[node.0] || blinks[node.0],
            Attachment::Skinned(..) | Attachment::Switch(_) => blinks[node.0],
            Attachment::Light(_) | Attachment::Camera(_) => moves[node.0],
        });
        self.deformers
            .retain(|(node, _, deformer)| morphs[node.0] || deformer.joints().any(|joint| moves[joint.0]));
        self.settings.retain(|(setting, _)| targets.contains(&Target::Setting(*setting)));
        self.moving = (0..moves.len()).filter(|&index| moves[index] || blinks[index]).map(NodeId).collect();
    }

    fn at<'a>(
        &self,
        channels: impl Iterator<Item = &'a Channel>,
        seconds: f32,
    ) -> (Pose<'_>, HashMap<Setting, Vec3>) {
        let mut pose = Pose { rest: &self.nodes, changed: HashMap::new() };
        let mut settings: HashMap<Setting, Vec3> = self.settings.iter().copied().collect();
        for channel in channels {
            let value = channel.sample(seconds);
            match channel.target {
                Target::Node(node, property) => pose.node_mut(node).set(property, value),
                Target::Setting(setting) => {
                    settings
                        .insert(setting, Vec3::from_array(std::array::from_fn(|i| value[i % value.len()])));
                }
            }
        }
        for &id in &self.moving {
            let node = pose.node(id);
            let world =
                node.parent.map_or(DAffine3::IDENTITY, |p| pose.node(p).world) * node.placement.matrix();
            let is_shown = node.is_visible && node.parent.is_none_or(|parent| pose.node(parent).is_shown);
            let node = pose.node_mut(id);
            node.is_shown = is_shown;
            if world.is_finite() {
                node.world = world;
            }
        }
        for &(node, aim) in &self.aims {
            pose.node_mut(node).world = aim.turn(pose.node(node).world, |other| pose.node(other).world);
        }
        (pose, settings)
    }

    pub(super) fn pose<'a>(
        &self,
        scene: &mut Scene,
        channels: impl Iterator<Item = &'a Channel>,
        seconds: f32,
    ) {
        let (pose, settings) = self.at(channels, seconds);
        for (node, attachment) in &self.attachments {
            attachment.place(scene, pose.node(*node));
        }
        for (node, mesh, deformer) in &self.deformers {
            let shape = deformer.shape(&pose.node(*node).morph_weights, |joint| pose.node(joint).world);
            deformer.update(&mut scene.meshes, *mesh, shape);
        }
        for (setting, value) in settings {
            setting.set(scene, value);
        }
    }
}

/// The nodes at one time. Only those that move are copied, so still ones cost nothing.
struct Pose<'a> {
    rest: &'a [Node],
    changed: HashMap<NodeId, Node>,
}

impl Pose<'_> {
    fn node(&self, id: NodeId) -> &Node {
        self.changed.get(&id).unwrap_or(&self.rest[id.0])
    }

    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        self.changed.entry(id).or_insert_with(|| self.rest[id.0].clone())
    }
}
