//! Lights and cameras.

use std::f32::consts::PI;

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};
use ufbx::{LightDecay, LightType, Node, ProjectionMode};

use super::{
    nodes::Tree,
    values::{is_from_blender, number, property, vector},
};
use crate::{
    io::import::Import,
    scene::{
        Camera, Light, LightKind, Projection,
        animation::{Aim, NodeId, Placement},
    },
};

/// The lux or candela of an `Intensity` of 100. Blender writes a sun's irradiance, but a lamp's whole power: a
/// point spreads that over 4π, a spot is a point behind a mask, and an area light has 1/π of it along its axis.
pub fn unit_of_intensity(light: &ufbx::Light) -> f64 {
    use std::f64::consts::FRAC_1_PI;
    match light.type_ {
        _ if !is_from_blender(&light.element.scene) => 1.0,
        LightType::Directional => 1.0,
        LightType::Area => FRAC_1_PI,
        LightType::Point | LightType::Spot | LightType::Volume => FRAC_1_PI / 4.0,
    }
}

impl Tree {
    /// A node in the place of `node` that keeps looking at its target, if it has one.
    fn aimed(&mut self, node: &Node, roll: f64) -> Option<NodeId> {
        let linked = |name: &str| {
            let links = node.element.connections_dst.iter().filter(|link| link.dst_prop == name);
            let other = links.filter_map(|link| ufbx::as_node(&link.src)).next()?;
            Some(self.nodes[number(&other.element)])
        };
        let aim = Aim { target: linked("LookAtProperty")?, up: linked("UpVectorProperty"), roll };
        Some(self.rig.add_aimed(self.nodes[number(&node.element)], aim))
    }

    pub fn add_light(&mut self, node: &Node, source: &ufbx::Light, import: &mut Import) {
        let half_angle = |degrees: f64| (degrees.to_radians() as f32 / 2.0).abs().min(PI / 2.0);
        let kind = match source.type_ {
            LightType::Directional => LightKind::Directional,
            LightType::Point | LightType::Volume => LightKind::Point,
            LightType::Spot => {
                let outer = half_angle(source.outer_angle.max(source.inner_angle));
                LightKind::Spot { inner: half_angle(source.inner_angle).min(outer), outer }
            }
            LightType::Area => {
                import.warn("area lights are approximated by wide spot lights");
                LightKind::Spot { inner: 0.0, outer: PI / 2.0 }
            }
        };
        if kind != LightKind::Directional && source.decay != LightDecay::Quadratic {
            import.warn("lights fade with the square of distance, whatever their decay");
        }
        let (color, intensity) = (
            vector(source.color).as_vec3().max(Vec3::ZERO),
            ((source.intensity * unit_of_intensity(source)) as f32).max(0.0),
        );
        if !(color * intensity).is_finite() {
            return import.warn(format!(
                "the light \"{}\" was skipped: its intensity is not a finite number",
                node.element.name
            ));
        }
        let scene = &mut import.model.scene;
        let id = scene.lights.add(Light {
            name: node.element.name.to_string(),
            kind,
            color,
            ..Light::point(DVec3::ZERO, intensity)
        });
        // Ours shine along −Z.
        let turn =
            DQuat::from_rotation_arc(DVec3::NEG_Z, vector(source.local_direction).normalize_or(DVec3::NEG_Y));
        let aim = self.aimed(node, 0.0).unwrap_or_else(|| {
            self.rig.add_node(
                Some(self.nodes[number(&node.element)]),
                Placement::Matrix(DAffine3::from_quat(turn)),
            )
        });
        self.rig.attach_light(scene, aim, id);
        self.lights.entry(source.element.element_id).or_default().push(id);
    }

    /// `unit` is the file's, in metres.
    pub fn add_camera(&mut self, node: &Node, source: &ufbx::Camera, unit: f64, import: &mut Import) {
        let id = self.nodes[number(&node.element)];
        let fov = source.field_of_view_deg.y.to_radians() as f32;
        let height = (source.orthographic_size.y * self.rig.world(id).matrix3.y_axis.length()).abs() as f32;
        let projection = match source.projection_mode {
            ProjectionMode::Perspective if fov > 0.0 && fov < PI => Projection::Perspective { fov },
            ProjectionMode::Orthographic if height.is_normal() => Projection::Orthographic { height },
            _ => {
                return import.warn(format!(
                    "the camera \"{}\" was skipped: its field of view is impossible",
                    node.element.name
                ));
            }
        };
        let scene = &mut import.model.scene;
        scene.cameras.push(Camera {
            name: node.element.name.to_string(),
            position: DVec3::ZERO,
            rotation: Quat::IDENTITY,
            projection,
            near: Some((source.near_plane * unit) as f32).filter(|near| near.is_normal() && *near > 0.0),
            far: None,
        });
        let roll = property(&source.element, "Roll").filter(|roll| roll.is_finite()).unwrap_or_default().x;
        let aim = self.aimed(node, roll.to_radians()).unwrap_or(id);
        self.rig.attach_camera(scene, aim, scene.cameras.len() - 1);
    }
}
