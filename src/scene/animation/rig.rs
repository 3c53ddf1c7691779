//! The tree of nodes, and what hangs on it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Vec3, Vec4};

use super::{Channel, Deformer, NodeProperty, Setting, Target};
use crate::scene::{Id, Light, Mesh, Object, Scene, SceneError};

/// A node of a [`Rig`]. A parent's is less than its children's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(usize);

/// Where a node is within its parent.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    Matrix(DAffine3),
    Parts { scale: DVec3, rotation: DQuat, translation: DVec3 },
}

impl Placement {
    pub fn matrix(self) -> DAffine3 {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Parts { scale, rotation, translation } => {
                let unit = DQuat::from_vec4(DVec4::from(rotation).normalize_or(DVec4::W));
                DAffine3::from_scale_rotation_translation(scale, unit, translation)
            }
        }
    }

    fn parts(self) -> (DVec3, DQuat, DVec3) {
        match self {
            Self::Matrix(matrix) => matrix.to_scale_rotation_translation(),
            Self::Parts { scale, rotation, translation } => (scale, rotation, translation),
        }
    }
}

#[derive(Clone, Debug)]
struct Node {
    parent: Option<NodeId>,
    placement: Placement,
    morph_weights: Vec<f32>,
    world: DAffine3,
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
        }
        self.placement = Placement::Parts { scale, rotation, translation };
    }
}

#[derive(Clone, Debug)]
enum Attachment {
    /// With each copy's place within the node.
    Object(Id<Object>, Arc<[DAffine3]>),
    Light(Id<Light>),
    Camera(usize),
}

impl Attachment {
    fn place(&self, scene: &mut Scene, world: DAffine3) -> Option<()> {
        let back = world.matrix3.z_axis.normalize_or(DVec3::Z);
        match self {
            Self::Object(id, copies) => {
                let transforms: Vec<_> = copies.iter().map(|&copy| world * copy).collect();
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
    attachments: Vec<(NodeId, Attachment)>,
    deformers: Vec<(NodeId, Id<Mesh>, Arc<Deformer>)>,
    /// Each with its value at rest.
    settings: Vec<(Setting, Vec3)>,
    /// The nodes that some clip moves, parents first.
    moving: Vec<NodeId>,
}

impl Rig {
    pub fn add_node(&mut self, parent: Option<NodeId>, placement: Placement) -> NodeId {
        let world = parent.map_or(DAffine3::IDENTITY, |parent| self.world(parent)) * placement.matrix();
        self.nodes.push(Node { parent, placement, morph_weights: Vec::new(), world });
        NodeId(self.nodes.len() - 1)
    }

    pub fn set_morph_weights(&mut self, node: NodeId, weights: Vec<f32>) {
        self.nodes[node.0].morph_weights = weights;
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

    pub fn attach_light(&mut self, scene: &mut Scene, node: NodeId, id: Id<Light>) {
        self.attach(scene, node, Attachment::Light(id));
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
        attachment.place(scene, self.world(node));
        self.attachments.push((node, attachment));
    }

    fn remember(&mut self, scene: &Scene, setting: Setting) {
        self.settings.extend(setting.get(scene).map(|value| (setting, value)));
    }

    /// Forgets the parts that none of `targets` reaches.
    pub(super) fn keep_driven(&mut self, targets: impl Iterator<Item = Target>) {
        let targets: HashSet<Target> = targets.collect();
        let driven = |node, property| targets.contains(&Target::Node(node, property));
        let mut moves: Vec<bool> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let placing = [NodeProperty::Translation, NodeProperty::Rotation, NodeProperty::Scale];
            let itself = placing.into_iter().any(|property| driven(NodeId(index), property));
            moves.push(itself || node.parent.is_some_and(|parent| moves[parent.0]));
        }
        self.attachments.retain(|(node, _)| moves[node.0]);
        self.deformers.retain(|(node, _, deformer)| {
            driven(*node, NodeProperty::MorphWeights) || deformer.joints().any(|joint| moves[joint.0])
        });
        self.settings.retain(|(setting, _)| targets.contains(&Target::Setting(*setting)));
        self.moving = (0..moves.len()).filter(|&index| moves[index]).map(NodeId).collect();
    }

    pub(super) fn pose<'a>(
        &self,
        scene: &mut Scene,
        channels: impl Iterator<Item = &'a Channel>,
        seconds: f32,
    ) {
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
            if world.is_finite() {
                pose.node_mut(id).world = world;
            }
        }
        for (node, attachment) in &self.attachments {
            attachment.place(scene, pose.node(*node).world);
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
