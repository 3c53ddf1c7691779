//! `voxcone bake` and `voxcone export`.

use std::{fs, path::Path};

use serde_json::Value;
use voxcone::{
    glam::{Vec2, Vec3},
    io,
    scene::UvSet,
};

use crate::program::Program;

const QUICK: &str = "--resolution 32 --quality low --texel-density 4 --texel-paths 32 --probe-spacing 1";
const FLOOR: &str = "v 0 0 0\nv 0 0 2\nv 2 0 2\nv 2 0 0\nf 1 2 3 4\n";

fn json_of(glb: &Path) -> Value {
    let bytes = fs::read(glb).unwrap();
    serde_json::from_slice(&bytes[20..][..u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize])
        .unwrap()
}

/// The name of each object that has a lightmap, and the lux in the middle of its first triangle, as an engine finds them.
fn lux_of(glb: &Path) -> Vec<(String, Vec3)> {
    let (json, scene) = (json_of(glb), io::load(glb).unwrap().scene);
    let nodes = json["nodes"].as_array().unwrap().iter().filter(|node| node["mesh"].is_u64());
    let each = nodes.zip(scene.objects.iter()).filter_map(|(node, (_, object))| {
        let (entry, mesh) = (node["extras"].get("lightmap")?, scene.meshes.get(object.mesh)?);
        let [scale, offset] =
            ["scale", "offset"].map(|key| serde_json::from_value::<Vec2>(entry[key].clone()).unwrap());
        let middle =
            mesh.triangles()[0].map(|vertex| mesh.uvs(UvSet::Second)[vertex as usize]).iter().sum::<Vec2>()
                / 3.0;
        let name = entry["uri"].as_str()?.replace("%20", " ").replace("%23", "#");
        let (map, uv) =
            (image::open(glb.with_file_name(name)).unwrap().into_rgb32f(), middle * scale + offset);
        let texel = map.get_pixel((uv.x * map.width() as f32) as u32, (uv.y * map.height() as f32) as u32);
        Some((object.name.clone(), texel.0.into()))
    });
    each.collect()
}

#[test]
fn a_floor_holds_the_sky_s_lux_on_both_sides_and_the_sun_s_only_if_asked() {
    let program = Program::new();
    fs::write(program.path("floor.obj"), FLOOR).unwrap();
    for (option, sun) in [("", 0.0), ("--direct", 100_000.0)] {
        let mut command = program
            .command(&format!("bake floor.obj --sky 1000,2000,3000 --sun 0,1,0,100000 {QUICK} {option} -o"));
        assert!(command.arg("my #1.glb").output().unwrap().status.success());
        let (found, sky) =
            (lux_of(&program.path("my #1.glb")), Vec3::new(1e3, 2e3, 3e3) * std::f32::consts::PI);
        assert_eq!(found.len(), 2);
        for ((_, lux), expected) in found.into_iter().zip([sky + sun, sky]) {
            assert!((lux / expected).abs_diff_eq(Vec3::ONE, 0.01), "{lux} for {expected}");
        }
        let json = json_of(&program.path("my #1.glb"));
        assert_eq!(
            (&json["extras"]["baked"]["version"], &json["materials"][0]["doubleSided"]),
            (&1.into(), &false.into())
        );
        assert_eq!(json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"], 100_000.0);
    }
}

#[test]
fn a_bake_that_is_refused_replaces_nothing() {
    let program = Program::new();
    program.run("export builtin:cornell -o box.glb");
    let before = fs::read(program.path("box.glb")).unwrap();
    program.run("render box.glb --size 8x4 --resolution 16 --layer albedo --frames 1 -o out.lightmap-0.exr");
    fs::create_dir(program.path("late.probe-cubes.ktx2")).unwrap();
    for (line, code, cause) in [
        ("bake box.glb -o box.glb", 1, "would replace the input"),
        ("export box.glb -o ./box.glb", 1, "would replace the input"),
        ("bake box.glb --sky out.lightmap-0.exr -o out.glb", 1, "would replace the input"),
        ("bake box.glb -o out.png", 2, "must end in .glb"),
        ("bake box.glb -o nowhere/out.glb", 1, "folder does not exist"),
        ("bake box.glb -o out.glb --texel-density 1e5", 1, "the limit is"),
        ("bake box.glb -o out.glb --probe-spacing 1e-3", 1, "the limits are"),
        ("bake box.glb -o out.glb --map-size 9", 2, "--map-size"),
        (&format!("bake box.glb -o late.glb {QUICK}"), 1, "late.probe-cubes.ktx2"),
    ] {
        program.refuse(line, code, cause);
    }
    let mut left =
        Vec::from_iter(fs::read_dir(program.path("")).unwrap().map(|entry| entry.unwrap().file_name()));
    left.sort();
    assert_eq!(left, ["box.glb", "late.probe-cubes.ktx2", "out.lightmap-0.exr"]);
    assert!(fs::read(program.path("box.glb")).unwrap() == before);
}

#[test]
fn a_stored_bake_of_version_1_has_the_keys_and_the_light_of_a_new_one() {
    fn keys(value: &Value) -> Value {
        value.as_object().map_or(Value::Null, |object| {
            object.iter().map(|(key, value)| (key.clone(), keys(value))).collect()
        })
    }
    let (program, stored) =
        (Program::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/baked-1/box.glb"));
    program.run("bake builtin:cornell --texel-density 4 --probe-spacing 1 -o box.glb");
    let [old, new] = [&stored, &program.path("box.glb")].map(|path| {
        let json = json_of(path);
        let mut extras = Vec::from_iter(
            json["nodes"].as_array().unwrap().iter().chain([&json]).map(|owner| keys(&owner["extras"])),
        );
        extras.dedup();
        (
            extras,
            lux_of(path)
                .into_iter()
                .filter(|(name, _)| name.ends_with("wall"))
                .map(|(_, lux)| lux)
                .sum::<Vec3>(),
        )
    });
    assert_eq!(old.0, new.0);
    assert!((old.1 / new.1).abs_diff_eq(Vec3::ONE, 0.15), "{} and {}", old.1, new.1);
}
