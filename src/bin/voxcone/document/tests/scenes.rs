//! Scenes of several models, in their surroundings.

use std::f32::consts::PI;

use voxcone::{
    color::luminance,
    io::Model,
    render::Exposure,
    scene::{Bounds, builtin::animated_atrium},
};

use serde_json::json;
use voxcone::scene::{Drawable, Encoding, Texture};

use super::*;
use crate::document::placement::{ModelFile, Placement};
use crate::fixtures;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/settings-v2.toml");

fn bounds_of(scene: &Scene, name: &str) -> Bounds {
    scene.drawable(named(&scene.objects, name).0).unwrap().bounds()
}

/// Whether the two have the very same meshes, with equal materials and in the same places.
fn draw_alike(a: &Scene, b: &Scene) -> bool {
    let parts =
        |drawn: Drawable| (drawn.object.clone(), std::ptr::from_ref(drawn.mesh), drawn.material.clone());
    a.drawables().map(parts).eq(b.drawables().map(parts))
}

#[test]
fn version_2_gives_the_scene_that_it_describes_and_is_saved_whole() {
    let mut opened = Opened::open(Path::new(FIXTURE)).unwrap();
    let scene = opened.scene();
    assert_eq!(opened.model.warnings, [""; 0]);
    let wall = bounds_of(&scene, "annex/Back wall");
    assert!(
        wall.min.abs_diff_eq(DVec3::new(8.0, 0.0, -2.0), 1e-6)
            && wall.max.abs_diff_eq(DVec3::new(8.0, 4.0, 2.0), 1e-6)
    );
    assert!(bounds_of(&scene, "annex/Tall block").is_empty() && !bounds_of(&scene, "Tall block").is_empty());
    let blue = |name| named(&scene.materials, name).1.base_color.z;
    assert_eq!((blue("annex/Red"), blue("Red")), (0.8, 0.05));
    let second = glam::DAffine3::from_scale_rotation_translation(
        DVec3::splat(0.5),
        glam::DQuat::IDENTITY,
        DVec3::new(0.35, 1.9, 0.35),
    );
    assert!(named(&scene.objects, "Short block").1.transforms[1].abs_diff_eq(second, 1e-9));

    let (_, spot) = named(&scene.lights, "Reading");
    assert_eq!(spot.kind, LightKind::Spot { inner: 20_f32.to_radians(), outer: 30_f32.to_radians() });
    assert!(
        (spot.intensity * spot.lumens_per_candela().unwrap() - 400.0).abs() < 0.01
            && spot.color.x > spot.color.z
    );
    assert!((PI * luminance(named(&scene.materials, "Panel").1.emission) * 0.6 * 0.3 - 1800.0).abs() < 0.1);
    assert!(bounds_of(&scene, "Panel").size().abs_diff_eq(DVec3::new(0.6, 0.0, 0.3), 1e-9));
    // At solar noon the sun stands in the south, which is −X once north is +X.
    let (_, sun) = named(&scene.lights, "Daylight");
    assert!(sun.direction.x > 0.4 && sun.direction.z.abs() < 0.01, "{}", sun.direction);
    assert!((luminance(scene.sky.level_illuminance()) - 12_000.0).abs() < 1.0);
    assert!(scene.staging.ground.unwrap().height.abs() < 0.01);
    assert_eq!(opened.document.picture.exposure, Exposure::Fixed(1.0 / 1024.0 / 1.2));

    let folder = tempfile::tempdir().unwrap();
    opened.document.write(&folder.path().join("a.toml"), None).unwrap();
    let mut read = Document::read(&folder.path().join("a.toml")).unwrap();
    read.models[1].file = opened.document.models[1].file.clone();
    assert_eq!(read, opened.document);

    opened.document.time = Some(1.0);
    let camera = opened.film_camera(scene.cameras[0].clone(), None);
    assert!(opened.hour() == Some(10.0) && camera.position.abs_diff_eq(DVec3::new(0.0, 2.0, 5.45), 1e-6));
}

#[test]
fn edits_stay_with_their_model_when_others_come_and_go() {
    let mut opened = Opened::open(Path::new(FIXTURE)).unwrap();
    assert_eq!(opened.duplicate_model(1), Some(3));
    opened.remove_model(1);
    opened.remove_model(0);
    let scene = opened.scene();
    assert_eq!(
        Vec::from_iter(opened.document.model_names()),
        [(1, "sculpture-v1".into()), (2, "annex 2".into())]
    );
    assert_eq!(named(&scene.materials, "annex 2/Red").1.base_color.z, 0.8);
    assert!(bounds_of(&scene, "annex 2/Tall block").is_empty());
    assert_eq!((opened.document.objects.len(), opened.document.unmatched(&opened.model.scene).len()), (1, 0));
    assert_eq!(scene.subject().filter(|drawable| !drawable.bounds().is_empty()).count(), 7 + 1);
}

#[test]
fn the_film_s_stops_and_the_chosen_camera_stay_with_their_model_or_go_with_it() {
    let model = with!(Model { scene: builtin::cornell_box(), ..Model::default() });
    let mut document = Document::of(Path::new("box"));
    for _ in 0..3 {
        document
            .add_model(ModelFile { path: "box".into(), model: model.clone().into() }, Placement::default());
    }
    document.views.push(View { name: "0".into(), ..View::of(&model.scene.cameras[0], 1.0) });
    (document.camera, document.film.path) = (Some(3), ["Front", "0", "1", "2", "3"].map(String::from).into());
    let mut opened = Opened::new(document, model);
    for (removed, camera, stops) in [(1, Some(2), "Front 0 1 2"), (0, Some(1), "0 00 1"), (2, None, "0 00")] {
        opened.remove_model(removed);
        assert_eq!((opened.document.camera, opened.document.film.path.join(" ")), (camera, stops.to_owned()));
        assert_eq!(opened.model.warnings, [""; 0]);
    }
}

#[test]
fn a_further_model_keeps_its_textures_and_its_motion_and_what_rests_is_not_touched() {
    let (scene, animation) = animated_atrium();
    let atrium = with!(Model { scene, animation, ..Model::default() });
    let mut document = Document::of(Path::new("box"));
    document
        .add_model(ModelFile { path: "atrium".into(), model: atrium.clone().into() }, Placement::default());
    document.area_lights.push(AreaLight::default());
    (document.surroundings.showroom, document.time) = (true, Some(1.5));
    let mut opened =
        Opened::new(document, with!(Model { scene: builtin::cornell_box(), ..Model::default() }));
    opened.update();
    let (whole, mut alone) = (opened.scene(), atrium.scene.clone());
    atrium.animation.pose(&mut alone, None, 1.5);
    assert!(!draw_alike(&alone, &atrium.scene) && opened.duration() == atrium.animation.duration(None));
    for (own, &id) in alone.drawables().zip(opened.objects_of(1)) {
        let added = whole.drawable(id).unwrap();
        assert!(added.mesh == own.mesh && added.object.transforms == own.object.transforms);
        let textures = |scene: &Scene, material: &voxcone::scene::Material| {
            material
                .texture_slots()
                .map(|slot| slot.map(|slot| scene.textures.get(slot.texture).map(std::ptr::from_ref)))
        };
        assert_eq!(textures(&whole, added.material), textures(&alone, own.material));
    }
    opened.update();
    assert!(draw_alike(&opened.scene(), &whole) && opened.scene().sky == whole.sky);
}

#[test]
fn uses_of_one_file_share_its_textures_and_still_meshes_and_get_names_of_their_own() {
    let mut model = fixtures::sail(&[("Slide", glam::Vec3::ONE)], |file| {
        let skinned = json!({"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]});
        file["meshes"].as_array_mut().unwrap().push(skinned);
        file["skins"] = json!([{"joints": [0]}]);
        file["scenes"][0]["nodes"] = json!([0, 1]);
        file["nodes"] = json!([{"mesh": 0}, {"mesh": 1, "skin": 0}]);
    });
    model.scene.textures.add(Texture::new(glam::UVec2::ONE, vec![[9; 4]], Encoding::Srgb).unwrap());
    let (own, file) = (model.scene.clone(), ModelFile { path: "atrium".into(), model: model.into() });
    let mut document = Document::of(Path::new("atrium"));
    let named = |name: &str| (file.clone(), Placement { name: name.into(), ..Placement::default() });
    document.add_models(["atrium 3", "", ""].map(named));
    let names = Vec::from_iter(document.model_names().map(|(_, name)| name));
    assert_eq!(names, ["atrium", "atrium 3", "atrium 2", "atrium 4"]);
    let whole = Opened::new(document, Model::clone(&file.model)).model.scene;
    assert_eq!(whole.objects.len(), 4 * own.objects.len());
    assert_eq!([whole.textures.len(), whole.meshes.len()], [own.textures.len(), own.meshes.len() + 3]);
}

#[test]
fn a_turntable_keeps_its_distance_and_the_subject_in_view_and_easing_starts_at_rest() {
    let mut opened = Opened::open(Path::new("builtin:cornell")).unwrap();
    (opened.document.film.turntable, opened.document.surroundings.showroom) = (true, true);
    let still = opened.framing(None, 1.0);
    let mut eye_at = |seconds, ease| {
        (opened.document.time, opened.document.film.ease) = (Some(seconds), ease);
        let camera = opened.film_camera(still.clone(), None);
        for corner in opened.subject().bounds().corners() {
            let seen = camera.rotation.as_dquat().inverse() * (corner - camera.position);
            assert!(seen.truncate().abs().max_element() < -seen.z * 15_f64.to_radians().tan());
        }
        camera.position
    };
    assert!(eye_at(2.0, false).abs_diff_eq(still.position.rotate_y(std::f64::consts::FRAC_PI_2), 1e-6));
    assert!(
        eye_at(8.0, false).abs_diff_eq(still.position, 1e-9)
            && eye_at(4.0, true).abs_diff_eq(eye_at(4.0, false), 1e-6)
    );
    assert!(eye_at(0.1, true).distance(still.position) < 0.1 * eye_at(0.1, false).distance(still.position));
}

#[test]
fn a_placed_model_s_animation_touches_only_what_it_moves() {
    let posed = |opened: &mut Opened, seconds| {
        opened.document.time = Some(seconds);
        opened.update();
        opened.subject()
    };
    let [mut opened, mut fresh] = [(); 2].map(|()| {
        let mut opened = Opened::open(Path::new("builtin:atrium")).unwrap();
        opened.document.placement.position = DVec3::new(3.0, 0.0, -2.0);
        opened
    });
    let [first, second] = [0.5, 1.0].map(|seconds| posed(&mut opened, seconds));
    let touched = second.objects.changed_slots(&first.objects).count();
    assert!((1..second.objects.len() / 2).contains(&touched), "{touched} of {}", second.objects.len());
    assert!(second.objects.iter().eq(posed(&mut fresh, 1.0).objects.iter()));
}
