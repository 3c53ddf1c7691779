//! The default scene's tree, and the objects, lights and cameras on it.

use std::{collections::HashMap, f32::consts::PI};

use glam::{DAffine3, DMat4, DQuat, DVec3, Quat, Vec3};
use gltf::json::{self, extensions::scene::khr_lights_punctual as punctual};

use super::{
    buffers::Buffers,
    document::{Document, Node, item, known},
    objects::Objects,
};
use crate::{
    io::{Cause, error::invalid, import::Import},
    scene::{
        Camera, Id, Light, LightKind, Projection,
        animation::{NodeId, Placement, Rig},
    },
};

/// The nodes, and what became of the file's indices.
#[derive(Default)]
pub struct Tree {
    pub rig: Rig,
    /// For each of the file's nodes.
    pub nodes: Vec<NodeId>,
    /// Every use of each of the file's lights.
    pub lights: HashMap<usize, Vec<Id<Light>>>,
    /// Every use of each of the file's cameras.
    pub cameras: HashMap<usize, Vec<usize>>,
}

pub fn read(document: &Document, buffers: &Buffers, import: &mut Import) -> Result<Tree, Cause> {
    let parents = parents(&document.nodes)?;
    let mut tree = Tree::grow(&document.nodes, &parents)?;
    let shown = shown_nodes(document, &parents, import)?;
    let mut objects = Objects::new(buffers);
    for &index in &shown {
        let node = &document.nodes[index];
        let added = objects.add(node, index, &mut tree, import).and_then(|()| match &node.extensions.light {
            Some(light) => tree.add_light(&document.root, light.light, node, index, import),
            None => Ok(()),
        });
        added.map_err(|cause| cause.within(format_args!("node {index}")))?;
    }
    let mut cameras: Vec<_> =
        shown.iter().filter_map(|&index| Some((document.nodes[index].camera?, index))).collect();
    cameras.sort_unstable();
    for (camera, index) in cameras {
        tree.add_camera(&document.root, camera, &document.nodes[index], index, import)?;
    }
    Ok(tree)
}

fn parents(nodes: &[Node]) -> Result<Vec<Option<usize>>, Cause> {
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            item(nodes, child, "node")?;
            if parents[child].replace(parent).is_some() {
                return Err(invalid!(
                    "node {child} has two parents or is in a cycle; nodes must form a tree"
                ));
            }
        }
    }
    Ok(parents)
}

/// `roots` and all below them, each once, parents first.
fn descend(nodes: &[Node], roots: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
    let (mut order, mut seen, mut pending) =
        (Vec::new(), vec![false; nodes.len()], Vec::from_iter(roots.rev()));
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut seen[index], true) {
            order.push(index);
            pending.extend(nodes[index].children.iter().rev());
        }
    }
    order
}

fn roots(parents: &[Option<usize>]) -> impl DoubleEndedIterator<Item = usize> {
    (0..parents.len()).filter(|&index| parents[index].is_none())
}

/// The default scene; else the first that is not empty; else every node.
fn shown_nodes(
    document: &Document,
    parents: &[Option<usize>],
    import: &mut Import,
) -> Result<Vec<usize>, Cause> {
    let filled = || document.scenes.iter().filter(|scene| !scene.nodes.is_empty());
    let default =
        document.root.scene.map(|index| item(&document.scenes, index.value(), "scene")).transpose()?;
    let Some(scene) = default.or_else(|| filled().next()) else {
        return Ok(descend(&document.nodes, roots(parents)));
    };
    if filled().count() > 1 {
        import.warn(format!("only the default scene of {} is shown", filled().count()));
    }
    for &root in &scene.nodes {
        item(&document.nodes, root, "node")?;
    }
    Ok(descend(&document.nodes, scene.nodes.iter().copied()))
}

fn placement(node: &Node) -> Placement {
    match node.matrix.map(|columns| DMat4::from_cols_array(&columns)) {
        // Some exporters write an identity matrix beside the parts.
        Some(matrix) if matrix != DMat4::IDENTITY => Placement::Matrix(DAffine3::from_mat4(matrix)),
        _ => Placement::Parts {
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
            rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from),
        },
    }
}

impl Tree {
    /// Takes in every node, since a joint may lie outside the scene.
    fn grow(nodes: &[Node], parents: &[Option<usize>]) -> Result<Self, Cause> {
        let (mut rig, mut ids) = (Rig::default(), vec![None; nodes.len()]);
        for index in descend(nodes, roots(parents)) {
            let id = rig.add_node(parents[index].and_then(|parent| ids[parent]), placement(&nodes[index]));
            if !rig.world(id).as_affine3a().is_finite() {
                return Err(invalid!("node {index} has a transform that is too large or not finite"));
            }
            ids[index] = Some(id);
        }
        let reached = |(index, id): (usize, Option<NodeId>)| {
            id.ok_or_else(|| invalid!("node {index} is in a cycle; nodes must form a tree"))
        };
        Ok(Self {
            rig,
            nodes: ids.into_iter().enumerate().map(reached).collect::<Result<_, _>>()?,
            ..Self::default()
        })
    }

    fn add_light(
        &mut self,
        root: &json::Root,
        light: usize,
        node: &Node,
        index: usize,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let lights = root.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
        let source = item(lights.map_or(&[], |lights| lights.lights.as_slice()), light, "light")?;
        let kind = match known(source.type_, "light type")? {
            punctual::Type::Directional => LightKind::Directional,
            punctual::Type::Point => LightKind::Point,
            punctual::Type::Spot => {
                let (inner, outer) = source
                    .spot
                    .as_ref()
                    .map_or((0.0, PI / 4.0), |s| (s.inner_cone_angle, s.outer_cone_angle));
                let outer = outer.clamp(0.0, PI / 2.0);
                LightKind::Spot { inner: inner.clamp(0.0, outer), outer }
            }
        };
        if !(Vec3::from(source.color) * source.intensity).is_finite() {
            return Err(invalid!("light {light} has an intensity that is not a finite number"));
        }
        let scene = &mut import.model.scene;
        let id = scene.lights.add(Light {
            name: node.name.clone().or(source.name.clone()).unwrap_or_default(),
            kind,
            color: Vec3::from(source.color).max(Vec3::ZERO),
            range: source.range.filter(|range| range.is_finite() && *range > 0.0),
            ..Light::point(DVec3::ZERO, source.intensity.max(0.0))
        });
        self.rig.attach_light(scene, self.nodes[index], id);
        self.lights.entry(light).or_default().push(id);
        Ok(())
    }

    fn add_camera(
        &mut self,
        root: &json::Root,
        camera: usize,
        node: &Node,
        index: usize,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let source = item(&root.cameras, camera, "camera")?;
        let (projection, near) = match (&source.perspective, &source.orthographic) {
            (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < PI => {
                (Projection::Perspective { fov: lens.yfov }, lens.znear)
            }
            (_, Some(lens)) if (2.0 * lens.ymag).is_normal() => {
                (Projection::Orthographic { height: 2.0 * lens.ymag.abs() }, lens.znear)
            }
            _ => {
                import.warn(format!("camera {camera} was skipped: its field of view is impossible"));
                return Ok(());
            }
        };
        let scene = &mut import.model.scene;
        let slot = scene.cameras.len();
        scene.cameras.push(Camera {
            name: node.name.clone().or(source.name.clone()).unwrap_or_default(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            projection,
            near: Some(near).filter(|near| near.is_finite() && *near > 0.0),
        });
        self.rig.attach_camera(scene, self.nodes[index], slot);
        self.cameras.entry(camera).or_default().push(slot);
        Ok(())
    }
}
