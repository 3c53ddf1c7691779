//! The default scene's tree, and the objects, lights and cameras on it.

use std::f32::consts::PI;

use glam::{DAffine3, DMat4, DQuat, DVec3, Quat, Vec3};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use serde_json::Value;

use super::{
    buffers::Buffers,
    document::{Document, Node, item, known},
    hierarchy::Hierarchy,
    lenient::typed,
    objects::Objects,
    tree::Tree,
};
use crate::{
    io::{
        Cause,
        error::invalid,
        import::{self, Import},
    },
    scene::{
        Camera, Light, LightKind, Projection,
        animation::{Placement, Rig},
    },
};

pub fn read(document: &Document, buffers: &Buffers, import: &mut Import) -> Result<Tree, Cause> {
    let hierarchy = Hierarchy::new(document, import)?;
    let mut tree = Tree::grow(&document.nodes, &hierarchy)?;
    let is_never_seen = never_seen(document, &hierarchy);
    let mut objects = Objects::new(document, buffers);
    for &index in &hierarchy.shown {
        let node = &document.nodes[index];
        if is_never_seen[index] {
            import.warn(import::HIDDEN);
            continue;
        }
        if node.mesh.is_none() && node.camera.is_none() && node.extensions.light.is_none() {
            tree.rig.outline.empties.push(tree.nodes[index]);
        }
        let added = objects.add(node, index, &mut tree, import).and_then(|()| match &node.extensions.light {
            Some(light) => tree.add_light(document, light.light, index, import),
            None => Ok(()),
        });
        added.map_err(|cause| cause.within(format_args!("node {index}")))?;
    }
    objects.add_variants(import)?;
    let mut cameras: Vec<_> =
        hierarchy.shown.iter().filter_map(|&index| Some((document.nodes[index].camera?, index))).collect();
    cameras.sort_unstable();
    for (camera, index) in cameras {
        tree.add_camera(document, camera, index, import)?;
    }
    Ok(tree)
}

/// For each node, whether it or one above it is hidden, with no animation to show it.
fn never_seen(document: &Document, hierarchy: &Hierarchy) -> Vec<bool> {
    let mut hidden = vec![false; document.nodes.len()];
    for &index in &hierarchy.order {
        let blinks = || document.drives(&format!("/nodes/{index}/extensions/KHR_node_visibility/visible"));
        hidden[index] = hierarchy.parents[index].is_some_and(|parent| hidden[parent])
            || (document.nodes[index].is_hidden() && !blinks());
    }
    hidden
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
    fn grow(nodes: &[Node], hierarchy: &Hierarchy) -> Result<Self, Cause> {
        let (mut rig, mut ids) = (Rig::default(), vec![None; nodes.len()]);
        for &index in &hierarchy.order {
            let id = rig
                .add_node(hierarchy.parents[index].and_then(|parent| ids[parent]), placement(&nodes[index]));
            if !rig.world(id).as_affine3a().is_finite() {
                return Err(invalid!("node {index} has a transform that is too large or not finite"));
            }
            if nodes[index].is_hidden() {
                rig.hide(id);
            }
            rig.outline.names.extend(nodes[index].name.clone().map(|name| (id, name)));
            let extras = nodes[index].extras.iter().filter(|extras| extras.is_object());
            rig.outline.extras.extend(extras.map(|extras| (id, extras.to_string())));
            ids[index] = Some(id);
        }
        Ok(Self { rig, nodes: ids.into_iter().flatten().collect(), ..Self::default() })
    }

    fn add_light(
        &mut self,
        document: &Document,
        light: usize,
        node: usize,
        import: &mut Import,
    ) -> Result<(), Cause> {
        match read_light(item(&document.lights, light, "light")?) {
            Ok(read) => {
                let scene = &mut import.model.scene;
                let id = scene
                    .lights
                    .add(Light { name: document.nodes[node].name.clone().unwrap_or(read.name), ..read });
                self.rig.attach_light(scene, self.nodes[node], id);
                self.lights.entry(light).or_default().push(id);
            }
            Err(cause) => import.warn(format!("light {light} was skipped: {cause}")),
        }
        Ok(())
    }

    fn add_camera(
        &mut self,
        document: &Document,
        camera: usize,
        node: usize,
        import: &mut Import,
    ) -> Result<(), Cause> {
        let Some(read) = read_camera(item(&document.cameras, camera, "camera")?) else {
            import.warn(format!("camera {camera} was skipped: its field of view is impossible"));
            return Ok(());
        };
        let scene = &mut import.model.scene;
        let slot = scene.cameras.len();
        scene.cameras.push(Camera { name: document.nodes[node].name.clone().unwrap_or(read.name), ..read });
        self.rig.attach_camera(scene, self.nodes[node], slot);
        self.cameras.entry(camera).or_default().push(slot);
        Ok(())
    }
}

fn read_light(source: &Value) -> Result<Light, Cause> {
    let source: punctual::Light = typed(source)?;
    let kind = match known(source.type_, "light type")? {
        punctual::Type::Directional => LightKind::Directional,
        punctual::Type::Point => LightKind::Point,
        punctual::Type::Spot => {
            let (inner, outer) =
                source.spot.as_ref().map_or((0.0, PI / 4.0), |s| (s.inner_cone_angle, s.outer_cone_angle));
            let outer = outer.clamp(0.0, PI / 2.0);
            LightKind::Spot { inner: inner.clamp(0.0, outer), outer }
        }
    };
    if !(Vec3::from(source.color) * source.intensity).is_finite() {
        return Err(invalid!("its intensity is not a finite number"));
    }
    Ok(Light {
        name: source.name.unwrap_or_default(),
        kind,
        color: Vec3::from(source.color).max(Vec3::ZERO),
        range: source.range.filter(|range| range.is_finite() && *range > 0.0),
        ..Light::point(DVec3::ZERO, source.intensity.max(0.0))
    })
}

fn read_camera(source: &Value) -> Option<Camera> {
    let number = |value: &Value| Some(value.as_f64()? as f32).filter(|number| number.is_normal());
    let (perspective, orthographic) = (&source["perspective"], &source["orthographic"]);
    let (projection, lens) = match number(&perspective["yfov"]).filter(|&fov| fov > 0.0 && fov < PI) {
        Some(fov) => (Projection::Perspective { fov }, perspective),
        None => {
            let height =
                Some(2.0 * number(&orthographic["ymag"])?.abs()).filter(|height| height.is_finite())?;
            (Projection::Orthographic { height }, orthographic)
        }
    };
    let near = number(&lens["znear"]).filter(|&near| near > 0.0);
    Some(Camera {
        name: source["name"].as_str().unwrap_or_default().to_owned(),
        position: DVec3::ZERO,
        rotation: Quat::IDENTITY,
        projection,
        near,
        far: number(&lens["zfar"]).filter(|&far| far > near.unwrap_or(0.0)),
    })
}
