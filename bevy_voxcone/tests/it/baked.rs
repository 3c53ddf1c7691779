//! Baked scenes in Bevy, against the `voxcone` program's pictures. `scripts/test-bevy` builds that, and names it in VOXCONE.

use std::{f32::consts::PI, fmt::Write, fs, path::Path, process::Command};

use bevy::{
    asset::RenderAssetUsages,
    gltf::GltfLoaderSettings,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use bevy_voxcone::Voxcone;

use crate::stage::{ASSETS, Picture, Stage, matte, on_stage};

const SIZE: UVec2 = UVec2::splat(128);
const BLOCK: UVec2 = UVec2::splat(4);
/// Only the lamps and what is near them are brighter than this many cd/m².
const WHITE: f32 = 500.0;
const RADIUS: f32 = 0.2;

fn voxcone(line: &str) {
    let program = std::env::var("VOXCONE").expect("VOXCONE names the program");
    let outcome = Command::new(program).args(line.split_whitespace()).current_dir(ASSETS).output().unwrap();
    assert!(outcome.status.success(), "{line}: {}", String::from_utf8_lossy(&outcome.stderr));
}

fn write(name: &str, text: &str) {
    fs::write(Path::new(ASSETS).join(name), text).unwrap();
}

fn rendered(scene: &str) -> Picture {
    voxcone(&format!(
        "render {scene} --size {0}x{0} --exposure {1} --tone-map clip -o native.png",
        SIZE.x,
        WHITE.recip()
    ));
    let (file, kind) = (fs::read(Path::new(ASSETS).join("native.png")).unwrap(), ImageType::Extension("png"));
    let image = Image::from_buffer(
        &file,
        kind,
        CompressedImageFormats::NONE,
        true,
        ImageSampler::Default,
        RenderAssetUsages::all(),
    )
    .unwrap();
    let pixel = |i| image.get_color_at(i % SIZE.x, i / SIZE.x).unwrap().to_linear().to_vec3() * WHITE;
    Picture { size: SIZE, pixels: (0..SIZE.element_product()).map(pixel).collect() }
}

fn with_ball(place: Vec3) -> &'static str {
    let (ball, mut text) = (
        Sphere::new(RADIUS).mesh().ico(8).unwrap().translated_by(place),
        String::from("mtllib ball.mtl\nusemtl Ball\n"),
    );
    for triangle in ball.triangles().unwrap() {
        triangle.vertices.iter().for_each(|Vec3 { x, y, z }| writeln!(text, "v {x} {y} {z}").unwrap());
        text += "f -3 -2 -1\n";
    }
    write("ball.obj", &text);
    write("ball.mtl", "newmtl Ball\nKd 0.7 0.7 0.7\nKs 0 0 0\nillum 1\n");
    "bulb.toml ball.obj"
}

/// Spawns a file's scene before the box's camera, with none of the traced light.
fn show(stage: &mut Stage, file: &str) -> (Entity, Handle<Image>) {
    let server = stage.world().resource::<AssetServer>().clone();
    let loading = server
        .load_builder()
        .with_settings(|settings: &mut GltfLoaderSettings| settings.load_cameras = false);
    let scene: Handle<WorldAsset> = loading.load(GltfAssetLabel::Scene(0).from_asset(file.to_owned()));
    while !server.is_loaded_with_dependencies(&scene) {
        assert!(!server.recursive_dependency_load_state(&scene).is_failed(), "{file} cannot be loaded");
        stage.frames(1);
    }
    let target = stage.target(SIZE * 4);
    let camera = stage.camera(&target, 39.0, Transform::from_xyz(0.0, 1.0, 3.8));
    stage.entity(camera).remove::<Voxcone>();
    let root = stage.spawn(WorldAssetRoot(scene));
    (root, target)
}

fn drawn(stage: &mut Stage, target: &Handle<Image>) -> Picture {
    stage.frames(6);
    let (fine, step) = (stage.picture(target), UVec2::splat(4));
    let pixel = |i| fine.mean(UVec2::new(i % SIZE.x, i / SIZE.x) * step, step).min(Vec3::splat(WHITE));
    Picture { size: SIZE, pixels: (0..SIZE.element_product()).map(pixel).collect() }
}

/// The difference of the blocks whose middles `count`, as a share of the reference's light.
fn apart(what: &str, picture: &Picture, reference: &Picture, counts: impl Fn(Vec2) -> bool) -> f32 {
    let blocks = SIZE / BLOCK;
    let corners = (0..blocks.element_product()).map(|i| UVec2::new(i % blocks.x, i / blocks.x) * BLOCK);
    let pairs = corners
        .filter(|corner| counts((corner + BLOCK / 2).as_vec2()))
        .map(|corner| [picture, reference].map(|own| own.mean(corner, BLOCK)));
    let sums: Vec2 = pairs
        .map(|[found, expected]| Vec2::new((found - expected).abs().element_sum(), expected.element_sum()))
        .sum();
    println!("{what}: {:.1}% apart", 100.0 * sums.x / sums.y);
    sums.x / sums.y
}

/// The pixel at which the camera sees a point, and a ball's radius there.
fn pixel_of(point: Vec3) -> (Vec2, f32) {
    let scale = SIZE.x as f32 / 2.0 / (19.5 * PI / 180.0).tan() / (3.8 - point.z);
    (SIZE.as_vec2() / 2.0 + Vec2::new(point.x, 1.0 - point.y) * scale, RADIUS * scale)
}

#[test]
fn the_baked_box_is_the_rendered_one_and_shows_in_a_mirror_ball() {
    on_stage(|stage| {
        voxcone("bake builtin:cornell --reflection 0,1.2,0.4 -o böx.glb");
        let (_, target) = show(stage, "böx.glb");
        assert!(apart("the box", &drawn(stage, &target), &rendered("builtin:cornell"), |_| true) < 0.05);
        let place = Vec3::new(0.0, 1.2, 0.4);
        let mirror = StandardMaterial { metallic: 1.0, perceptual_roughness: 0.1, ..default() };
        stage.object(Sphere::new(RADIUS).into(), mirror, Transform::from_translation(place));
        let (picture, (middle, radius)) = (drawn(stage, &target), pixel_of(place));
        let [left, front, right] = [-0.75, 0.0, 0.75]
            .map(|across| picture.mean((middle + Vec2::X * across * radius).as_uvec2(), UVec2::ONE));
        assert!(
            left.x > 3.0 * left.y && right.y > 2.0 * right.x && front.y < 0.1 * right.y,
            "{left}, {front} and {right}"
        );
    });
}

#[test]
fn a_bulb_counts_once_whether_its_first_light_is_baked_or_drawn_and_the_probes_light_a_ball_that_moves() {
    on_stage(|stage| {
        write("bulb.toml", include_str!("../../../tests/fixtures/bulb.toml"));
        let reference = rendered("bulb.toml");
        voxcone(
            "bake bulb.toml --direct --texel-density 20 --texel-paths 32 --probe-spacing 1 -o direct.glb",
        );
        let (root, target) = show(stage, "direct.glb");
        assert!(apart("with --direct", &drawn(stage, &target), &reference, |_| true) < 0.05);
        stage.entity(root).despawn();

        voxcone("bake bulb.toml -o bulb.glb");
        let (_, target) = show(stage, "bulb.glb");
        // Bevy draws the first light itself here, and its matte surfaces are Burley's where voxcone's are Lambert's.
        assert!(apart("with the bulb drawn", &drawn(stage, &target), &reference, |_| true) < 0.1);
        let ball = stage.object(Sphere::new(RADIUS).into(), matte(Vec3::splat(0.7)), Transform::IDENTITY);
        let [first, second] = [Vec3::new(-0.3, 1.1, 0.35), Vec3::new(0.45, 1.15, 0.1)].map(|place| {
            stage.entity(ball).insert(Transform::from_translation(place));
            let (middle, radius) = pixel_of(place);
            let is_on_ball = |pixel: Vec2| pixel.distance(middle) < radius - 2.5;
            let (picture, reference) = (drawn(stage, &target), rendered(with_ball(place)));
            apart(&format!("the ball at {place}"), &picture, &reference, is_on_ball)
        });
        // Near the box's open front the light turns too sharply for an ambient cube, a limit that docs/bake.md states.
        assert!(first < 0.3 && second < 0.15);
    });
}

#[test]
fn a_stored_bake_of_version_1_is_lit() {
    on_stage(|stage| {
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/baked-1"))
            .unwrap()
            .map(Result::unwrap)
        {
            fs::copy(file.path(), Path::new(ASSETS).join(file.file_name())).unwrap();
        }
        let (_, target) = show(stage, "box.glb");
        assert!(
            apart("four texels a metre", &drawn(stage, &target), &rendered("builtin:cornell"), |_| true)
                < 0.2
        );
    });
}
