use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DVec3, Quat, Vec3};

use super::*;
use crate::{
    math::Random,
    scene::{Camera, Id, Light, Material, Mesh, Object},
};

const HERE: Placement = Placement::Matrix(DAffine3::IDENTITY);

/// The unit points on the three axes, with normals that point away from the origin.
fn triangle() -> Mesh {
    Mesh::new(Vec3::AXES.to_vec(), vec![[0, 1, 2]]).unwrap().with_normals(Vec3::AXES.to_vec()).unwrap()
}

#[derive(Default)]
struct Stage {
    scene: Scene,
    rig: Rig,
}

impl Stage {
    fn object(&mut self, parent: Option<NodeId>) -> (NodeId, Id<Object>) {
        let node = self.rig.add_node(parent, HERE);
        let object = self.scene.add(triangle(), Material::default(), DAffine3::IDENTITY);
        self.rig.attach_object(&mut self.scene, node, object);
        (node, object)
    }
}

fn slide(node: NodeId, to: Vec3) -> Channel {
    Channel::translation(node, [(1.0, Vec3::ZERO), (2.0, to)])
}

fn place(scene: &Scene, object: Id<Object>) -> Vec3 {
    scene.objects.get(object).unwrap().transforms[0].translation.as_vec3()
}

fn weights(interpolation: Interpolation, times: &[f32], values: &[f32]) -> Channel {
    let target = Target::Node(Rig::default().add_node(None, HERE), NodeProperty::MorphWeights);
    Channel::new(target, interpolation, times.to_vec(), values.to_vec()).unwrap()
}

#[test]
fn keys_hold_before_after_and_between_steps() {
    let sample = |interpolation| {
        let channel = weights(interpolation, &[1.0, 3.0, 3.0, 4.0], &[10.0, 20.0, 30.0, 40.0]);
        [f32::NAN, -5.0, 1.0, 2.0, 3.0, 3.5, 4.0, f32::INFINITY].map(|seconds| channel.sample(seconds)[0])
    };
    assert_eq!(sample(Interpolation::Step), [10.0, 10.0, 10.0, 10.0, 30.0, 30.0, 40.0, 40.0]);
    assert_eq!(sample(Interpolation::Linear), [10.0, 10.0, 10.0, 15.0, 30.0, 35.0, 40.0, 40.0]);
}

#[test]
fn a_spline_reproduces_any_cubic() {
    let mut random = Random::new(1);
    for _ in 0..50 {
        let [a, b, c, d] = [(); 4].map(|()| random.between(-1.0, 1.0));
        let (value, slope) =
            (|t: f32| ((a * t + b) * t + c) * t + d, |t: f32| (3.0 * a * t + 2.0 * b) * t + c);
        let times = [0.0, 0.3, 2.0];
        let channel = weights(
            Interpolation::CubicSpline,
            &times,
            times.map(|t| [slope(t), value(t), slope(t)]).as_flattened(),
        );
        let t = random.between(0.0, 2.0);
        assert!((channel.sample(t)[0] - value(t)).abs() < 1e-5);
    }
}

#[test]
fn a_turning_parent_carries_objects_lights_and_cameras_at_an_even_rate() {
    let Stage { mut scene, mut rig } = Stage::default();
    let hub = rig.add_node(None, HERE);
    let arm = rig.add_node(Some(hub), Placement::Matrix(DAffine3::from_translation(DVec3::Z * 2.0)));
    let object = scene.add(triangle(), Material::default(), DAffine3::from_translation(DVec3::Z));
    let light = scene.lights.add(Light::sun(Vec3::Y, 1.0));
    scene.cameras.push(Camera::look_at(DVec3::X, DVec3::ZERO, 1.0));
    rig.attach_object(&mut scene, arm, object);
    rig.attach_light(&mut scene, arm, light);
    rig.attach_camera(&mut scene, arm, 0);
    // The negated quaternion is the same rotation, and must be reached the short way.
    let turn = Channel::rotation(hub, [(0.0, Quat::IDENTITY), (1.0, -Quat::from_rotation_y(FRAC_PI_2))]);
    Animation::new(rig, vec![Clip::new("turn", vec![turn])]).pose(&mut scene, None, 1.0 / 3.0);

    let outward = Vec3::new((PI / 6.0).sin(), 0.0, (PI / 6.0).cos());
    let (light, camera) = (scene.lights.get(light).unwrap(), &scene.cameras[0]);
    let found = [
        place(&scene, object) / 3.0,
        light.position.as_vec3() / 2.0,
        -light.direction,
        camera.position.as_vec3() / 2.0,
        -camera.forward(),
    ];
    assert!(found.iter().all(|found| found.abs_diff_eq(outward, 1e-5)), "{found:?}");
}

#[test]
fn clips_play_together_only_if_they_drive_different_things() {
    let mut stage = Stage::default();
    let ((a, first), (b, second)) = (stage.object(None), stage.object(None));
    let mut clips = vec![Clip::new("a", vec![slide(a, Vec3::X)]), Clip::new("b", vec![slide(b, Vec3::Y)])];
    let together = Animation::new(stage.rig.clone(), clips.clone());
    clips.push(Clip::new("a again", vec![slide(a, Vec3::Z)]));
    let rivals = Animation::new(stage.rig, clips);
    let mut places = |animation: &Animation, clip| {
        animation.pose(&mut stage.scene, clip, 9.0);
        [place(&stage.scene, first), place(&stage.scene, second)]
    };
    assert_eq!(places(&together, None), [Vec3::X, Vec3::Y]);
    assert_eq!(places(&rivals, None), [Vec3::X, Vec3::ZERO]);
    assert_eq!(places(&rivals, Some(1)), [Vec3::ZERO, Vec3::Y]);
    assert_eq!(places(&rivals, Some(3)), [Vec3::ZERO; 2]);
    assert_eq!(places(&Animation::default(), None), [Vec3::ZERO; 2]);
    assert_eq!((rivals.duration(None), rivals.duration(Some(3))), (2.0, 0.0));
}

#[test]
fn only_what_changes_is_touched() {
    let mut stage = Stage::default();
    let ((node, moving), (still_node, still)) = (stage.object(None), stage.object(None));
    let Stage { mut scene, mut rig } = stage;
    let light = scene.lights.add(Light::point(DVec3::ZERO, 1.0));
    rig.attach_light(&mut scene, node, light);
    let influences = vec![Influence { joint: 0, weight: 1.0 }; 3];
    let skin = Skin { joints: vec![(node, DAffine3::IDENTITY)], influences, origin: DVec3::ZERO };
    let mesh =
        rig.add_deformed(&mut scene, still_node, Deformer::new(triangle(), Vec::new(), Some(skin))).unwrap();
    let keys = [(1.0, Vec3::ZERO), (2.0, Vec3::splat(0.1)), (3.0, Vec3::splat(0.1))];
    let animation = Animation::new(rig, vec![Clip::new("slide", vec![Channel::translation(node, keys)])]);
    // As if dragged by a user.
    scene.objects.get_mut(still).unwrap().transforms[0].translation.x = 7.0;

    for (seconds, moves) in
        [(0.5, false), (1.5, true), (1.5, false), (2.1, true), (2.7, false), (8.0, false), (0.0, true)]
    {
        let before = scene.clone();
        animation.pose(&mut scene, None, seconds);
        let shared = [
            scene.objects.shares(&before.objects, moving),
            scene.lights.shares(&before.lights, light),
            scene.meshes.shares(&before.meshes, mesh),
        ];
        assert_eq!(shared, [!moves; 3], "at {seconds}");
        assert!(scene.objects.shares(&before.objects, still));
    }
}

#[test]
fn morphing_comes_before_skinning_and_one_animation_serves_two_scenes() {
    let Stage { mut scene, mut rig } = Stage::default();
    let (node, joint) = (rig.add_node(None, HERE), rig.add_node(None, HERE));
    let target = MorphTarget { positions: vec![Vec3::X; 3], ..MorphTarget::default() };
    // Equal weights that do not sum to 1.
    let influences = [0, 1].map(|joint| Influence { joint, weight: 0.4 }).repeat(3);
    let skin = Skin {
        joints: [node, joint].map(|id| (id, DAffine3::IDENTITY)).into(),
        influences,
        origin: DVec3::ZERO,
    };
    let mesh =
        rig.add_deformed(&mut scene, node, Deformer::new(triangle(), vec![target], Some(skin))).unwrap();
    let turn = Channel::rotation(joint, [(0.0, Quat::from_rotation_z(FRAC_PI_2))]);
    let animation = Animation::new(
        rig,
        vec![Clip::new("bend", vec![turn, weights(Interpolation::Step, &[0.0], &[1.0])])],
    );
    for mut scene in [scene.clone(), scene] {
        animation.pose(&mut scene, None, 0.0);
        let mesh = scene.meshes.get(mesh).unwrap();
        assert!(mesh.positions()[0].abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-6));
        assert!(mesh.normals()[0].abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-6));
    }
}

#[test]
fn a_mesh_that_only_morphs_is_not_swept_along_with_another_node() {
    let Stage { mut scene, mut rig } = Stage::default();
    let (runner, face) = (rig.add_node(None, HERE), rig.add_node(None, HERE));
    let deformer = Deformer::new(triangle(), vec![MorphTarget::default()], None);
    let mesh = rig.add_deformed(&mut scene, face, deformer).unwrap();
    let material = scene.materials.add(Material::default());
    scene.objects.add(Object::new(mesh, material, DAffine3::IDENTITY));
    let target = Target::Node(face, NodeProperty::MorphWeights);
    let smile = Channel::new(target, Interpolation::Step, vec![0.0_f32], vec![1.0_f32]).unwrap();
    let clip = Clip::new("both", vec![slide(runner, Vec3::X * 100.0), smile]);
    assert_eq!(Performance::of(Animation::new(rig, vec![clip])).sweep(&scene), triangle().bounds());
}
