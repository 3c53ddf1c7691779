//! The G-buffer against Warnock's subdivision, which shares no code with it.

use glam::{Affine2, DQuat, Vec2, Vec4};

use super::*;
use crate::{
    math::Random,
    scene::{AlphaMode, Encoding, Filter, Projection, Texture, TextureSlot, UvSet, Wrap, builtin},
    warnock::{self, Subdivision},
};

const DEPTH: (Layer, warnock::Layer) = (Layer::Depth, warnock::Layer::Depth);
const NORMAL: (Layer, warnock::Layer) = (Layer::Normal, warnock::Layer::Normal);
const ALBEDO: (Layer, warnock::Layer) = (Layer::Albedo, warnock::Layer::Albedo);

#[track_caller]
fn assert_agrees(
    headless: &mut Headless,
    scene: &Scene,
    camera: &Camera,
    layers: (Layer, warnock::Layer),
    limit: f32,
) {
    let expected = Subdivision::new(scene, camera, SIZE, 1).unwrap().image(layers.1);
    let error = distance(&first_frame(headless, scene, camera, layers.0).linear, &expected);
    assert!(error < limit, "{:?} is off by {error}", layers.0);
}

fn scattered(random: &mut Random) -> DAffine3 {
    let scale = Vec3::from([(); 3].map(|()| random.between(0.3, 1.0).copysign(random.unit() - 0.3)));
    let rotation = DQuat::from_scaled_axis(random.direction().as_dvec3() * 2.0);
    let place = random.direction() * random.between(1.0, 3.0);
    DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, place.as_dvec3())
}

/// Squashed and mirrored copies of single-sided meshes, one of a few triangles and one of many.
fn scatter(random: &mut Random) -> (Scene, [Id<Object>; 2], Camera) {
    let mut scene = Scene::default();
    let objects =
        [(shapes::cuboid(Vec3::splat(0.3)), 130), (builtin::wobble(2.0, 0.0), 3)].map(|(mesh, copies)| {
            let id =
                scene.add(mesh, Material { double_sided: false, ..Material::default() }, DAffine3::IDENTITY);
            scene.objects.get_mut(id).unwrap().transforms = (0..copies).map(|_| scattered(random)).collect();
            id
        });
    (scene, objects, Camera::look_at(DVec3::new(1.0, 2.0, 5.0), DVec3::X, 1.0))
}

#[test]
fn the_atrium_has_the_same_depth_in_perspective_and_in_parallel() {
    let scene = builtin::atrium();
    let mut headless = start(&scene, Layer::Depth);
    assert_agrees(&mut headless, &scene, &scene.cameras[0], DEPTH, 0.003);
    let parallel =
        Camera { projection: Projection::Orthographic { height: 4.0 }, ..scene.cameras[0].clone() };
    assert_agrees(&mut headless, &scene, &parallel, DEPTH, 0.003);
}

#[test]
fn nothing_beyond_the_far_plane_is_drawn() {
    let mut scene = Scene::default();
    add_pane(&mut scene, 0.0, Material::default());
    let mut headless = start(&scene, Layer::Depth);
    for projection in [facing_panes().projection, Projection::Orthographic { height: 4.0 }] {
        for (far, depth) in [(2.01, 2.0), (1.99, 0.0)] {
            let camera = Camera { projection, far: Some(far), ..facing_panes() };
            let found = first_frame(&mut headless, &scene, &camera, Layer::Depth).linear[MIDDLE];
            assert_near(found, Vec3::splat(depth), 1e-4);
        }
    }
}

#[test]
fn mirrored_copies_show_their_fronts_at_any_scale_and_offset() {
    for (scale, offset) in [(1.0, 0.0), (1e-4, 0.0), (1e4, 0.0), (1.0, 3e7)] {
        let (mut scene, objects, mut camera) = scatter(&mut Random::new(1));
        let change =
            DAffine3::from_translation(DVec3::splat(offset)) * DAffine3::from_scale(DVec3::splat(scale));
        for id in objects {
            scene
                .objects
                .get_mut(id)
                .unwrap()
                .transforms
                .iter_mut()
                .for_each(|place| *place = change * *place);
        }
        camera.position = change.transform_point3(camera.position);
        let mut headless = start(&scene, Layer::Depth);
        assert_agrees(&mut headless, &scene, &camera, DEPTH, 0.003);
        assert_agrees(&mut headless, &scene, &camera, NORMAL, 0.006);
    }
}

#[test]
fn edits_are_drawn_as_a_fresh_upload_would_draw_them() {
    let mut random = Random::new(2);
    let (mut scene, [cubes, blobs], camera) = scatter(&mut random);
    let mut headless = start(&scene, Layer::Depth);
    for step in 0..10u8 {
        let places = &mut scene.objects.get_mut(cubes).unwrap().transforms;
        match step % 5 {
            0 => places[70..75].fill_with(|| scattered(&mut random)),
            1 => places.extend((0..40).map(|_| scattered(&mut random))),
            2 => places.truncate(places.len() - 45),
            3 => scene
                .meshes
                .replace(scene.objects.get(blobs).unwrap().mesh, builtin::wobble(2.5, step.into())),
            _ => {
                scene.meshes.replace(scene.objects.get(cubes).unwrap().mesh, shapes::sphere(0.3, step.into()))
            }
        }
        assert_agrees(&mut headless, &scene, &camera, DEPTH, 0.003);
    }
}

#[test]
fn copies_that_face_away_are_skipped() {
    let mut scene = Scene::default();
    let pane = add_pane(&mut scene, 0.0, Material::default());
    let mut headless = start(&scene, Layer::Depth);
    let places = [1.0, 0.0].map(|z| DAffine3::from_translation(DVec3::Z * z));
    scene.objects.get_mut(pane).unwrap().transforms = places.into();
    for (facing, depth) in [([1.0, 1.0], 1.0), ([-1.0, 1.0], 2.0), ([-1.0, -1.0], 0.0)] {
        scene.objects.get_mut(pane).unwrap().facing = facing.map(|z| Vec3::Z * z).into();
        let picture = first_frame(&mut headless, &scene, &facing_panes(), Layer::Depth);
        assert_near(picture.linear[MIDDLE], Vec3::splat(depth), 1e-5);
    }
}

#[test]
fn textures_masks_and_vertex_colours_agree_from_both_sides() {
    let (mut scene, mut random) = (Scene::default(), Random::new(3));
    let mut noise = |encoding, blue| {
        let texel = |[r, g, b, a, ..]: [u8; 8]| [r, g, b | blue, a];
        let texels = (0..9).map(|_| texel(random.bits().to_le_bytes())).collect();
        TextureSlot::from(scene.textures.add(Texture::new(UVec2::splat(3), texels, encoding).unwrap()))
    };
    let base = TextureSlot {
        uv_set: UvSet::Second,
        transform: Affine2::from_scale_angle_translation(Vec2::new(1.7, 1.2), 0.4, Vec2::splat(-0.3)),
        wrap: [Wrap::Mirror, Wrap::Clamp],
        filter: Filter::Nearest,
        ..noise(Encoding::Srgb, 0)
    };
    let material = Material {
        base_color_texture: Some(base),
        normal_texture: Some(noise(Encoding::Linear, 0xc0)),
        normal_scale: 0.7,
        alpha_mode: AlphaMode::Mask(0.3),
        ..Material::default()
    };
    let pane = add_pane(&mut scene, 0.0, material);
    let id = scene.objects.get(pane).unwrap().mesh;
    let mesh = scene.meshes.get(id).unwrap().clone();
    let uvs = |scale: Vec2| mesh.positions().iter().map(|p| p.truncate() * scale + 0.5).collect::<Vec<_>>();
    let (first, second) = (uvs(Vec2::new(0.5, -0.5)), uvs(Vec2::new(-0.4, 0.6)));
    let colors = second.iter().map(|uv| Vec4::new(uv.x, 1.0, 0.5, 1.0)).collect();
    let mesh = mesh.with_uvs(UvSet::First, first).and_then(|mesh| mesh.with_uvs(UvSet::Second, second));
    scene.meshes.replace(id, mesh.unwrap().with_colors(colors).unwrap());

    let mut headless = start(&scene, Layer::Albedo);
    for z in [2.0, -2.0] {
        let camera = Camera::look_at(DVec3::new(0.6, 0.3, z), DVec3::ZERO, 1.0);
        assert_agrees(&mut headless, &scene, &camera, DEPTH, 0.005);
        assert_agrees(&mut headless, &scene, &camera, ALBEDO, 0.015);
        assert_agrees(&mut headless, &scene, &camera, NORMAL, 0.015);
    }
}

#[test]
fn tangents_orient_a_normal_map_and_normals_may_oppose_the_winding() {
    for (normal, handedness, mirror) in
        [(1.0, 1.0, 1.0), (1.0, -1.0, 1.0), (1.0, 1.0, -1.0), (-1.0, 1.0, 1.0)]
    {
        let mut scene = Scene::default();
        // Tilted by (0.6, 0.2, 0.8), to within eight bits.
        let bumps = scene
            .textures
            .add(Texture::new(UVec2::ONE, vec![[204, 153, 230, 255]], Encoding::Linear).unwrap());
        let pane =
            add_pane(&mut scene, 0.0, Material { normal_texture: Some(bumps.into()), ..Material::default() });
        let object = scene.objects.get_mut(pane).unwrap();
        object.transforms[0] = DAffine3::from_scale(DVec3::new(mirror, 1.0, 1.0));
        let mesh = scene.meshes.get(object.mesh).unwrap().clone().with_normals(vec![Vec3::Z * normal; 4]);
        scene.meshes.replace(
            object.mesh,
            mesh.unwrap().with_tangents(vec![Vec4::new(0.0, 1.0, 0.0, handedness); 4]).unwrap(),
        );

        let bitangent = Vec3::NEG_X * normal * handedness * mirror as f32;
        let expected = (Vec3::Y * 0.6 + bitangent * 0.2 + Vec3::Z * normal * 0.8).normalize() * normal;
        let mut headless = start(&scene, Layer::Normal);
        let found = first_frame(&mut headless, &scene, &facing_panes(), Layer::Normal).linear[MIDDLE];
        assert_near(found, expected * 0.5 + 0.5, 0.01);
        assert_agrees(&mut headless, &scene, &facing_panes(), NORMAL, 0.006);
    }
}
