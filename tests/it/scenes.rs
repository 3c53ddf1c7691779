//! Several models, the showroom, and pictures with an alpha and layers.

use std::fs;

use crate::program::Program;

const QUICK: &str = "--resolution 16 --quality low";

/// A unit cube that stands on the origin, and a unit square in millimetres that faces +Z.
fn with_models() -> Program {
    let program = Program::new();
    let corners: String = (0..8)
        .map(|i| format!("v {} {} {}\n", f64::from(i & 1) - 0.5, i >> 1 & 1, f64::from(i >> 2) - 0.5))
        .collect();
    fs::write(
        program.path("cube.obj"),
        corners + "f 1 5 7 3\nf 6 2 4 8\nf 1 2 6 5\nf 7 8 4 3\nf 2 1 3 4\nf 5 6 8 7\n",
    )
    .unwrap();
    let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
                  element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    fs::write(
        program.path("lid.ply"),
        header.to_owned() + "-500 -500 0\n500 -500 0\n500 500 0\n-500 500 0\n4 0 1 2 3\n",
    )
    .unwrap();
    program
}

#[test]
fn models_of_any_formats_are_placed_by_name() {
    let program = with_models();
    let line =
        "warnock cube.obj lid.ply -o a.exr --layer depth --size 9x9 --eye 0,10,0 --target 0,0,0 --fov 5";
    for (options, depth) in [
        ("--hide lid", 9.0),
        ("--up lid:z --resize lid:0.001 --place 1:0,3,0", 7.0),
        ("--hide 1 --turn 180,0,0", 10.0),
    ] {
        program.run(&format!("{line} {options}"));
        assert!((program.picture("a.exr")[(4, 4)][0] - depth).abs() < 1e-4, "{options}");
    }
    program.refuse(&format!("{line} --place sofa:0,0,0"), 2, "it has 0 'cube', 1 'lid'");
    program.refuse(&format!("{line} missing.stl"), 1, "missing.stl");
    program.refuse(&format!("{line} look.toml"), 2, "the first");
    let alone = program.command(&format!("{line} --sun 0,1,0,100")).output().unwrap();
    assert!(String::from_utf8_lossy(&alone.stderr).contains("leaves the sky black"));
}

#[test]
fn a_shut_in_lamp_is_named_as_the_options_leave_the_scene() {
    let program = with_models();
    let line = "info cube.obj cube.obj --resolution 16 --resize 1:0.05 --place 1:3,0,0 --lamp 3,0.025,0,100";
    for (options, is_shut_in) in [("", true), ("--hide 1", false)] {
        let output = program.command(&format!("{line} {options}")).output().unwrap();
        let is_named = String::from_utf8_lossy(&output.stderr).contains("is shut in");
        assert!(output.status.success() && is_named == is_shut_in, "{options}: {output:?}");
    }
}

#[test]
fn the_showroom_s_ground_meets_its_backdrop_unseen_and_keeps_its_shadow_when_cut_out() {
    let program = with_models();
    let line =
        format!("render cube.obj --showroom {QUICK} --size 48x48 --eye 0,2,9 --target 0,0.5,0 --fov 40");
    program.run(&format!("{line} --frames 12 -o a.png"));
    let picture = program.picture("a.png");
    let row = |y| (0..48).map(|x| picture[(x, y)][1]).sum::<f32>() / 48.0;
    assert!(
        (row(44) / row(0) - 1.0).abs() < 0.025 && picture[(24, 24)][1] > 1.2 * row(0),
        "{} and {}",
        row(44),
        row(0)
    );

    program.run(&format!("{line} --frames 64 --transparent --layers depth,normal -o a.exr"));
    let file = exr::prelude::read_first_flat_layer_from_file(program.path("a.exr")).unwrap();
    let channels = &file.layer_data.channel_data.list;
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
    assert_eq!(names, ["A", "B", "G", "R", "depth.Z", "normal.B", "normal.G", "normal.R"]);
    let at = |channel: usize, x: usize, y: usize| {
        channels[channel].sample_data.value_by_flat_index(y * 48 + x).to_f32()
    };
    assert_eq!([at(0, 2, 2), at(2, 2, 2), at(0, 24, 24)], [0.0, 0.0, 1.0]);
    let black = (0..48 * 48).map(|i| (i % 48, i / 48)).filter(|&(x, y)| at(2, x, y) == 0.0);
    let shadow = black.map(|(x, y)| at(0, x, y)).fold(0.0, f32::max);
    let open = (0..48).map(|x| at(0, x, 44)).sum::<f32>() / 48.0;
    assert!(shadow > 0.1 && open < 0.01, "the shadow has {shadow}, and the open ground {open}");
    assert!((at(4, 24, 24) - 8.62).abs() < 0.1 && at(5, 24, 24) > 0.99);
}

/// Writes the cube again as `grey.obj`, matte and with this albedo.
fn write_grey_cube(program: &Program, albedo: f32) {
    let cube = fs::read_to_string(program.path("cube.obj")).unwrap();
    fs::write(program.path("grey.mtl"), format!("newmtl grey\nKd {albedo} {albedo} {albedo}\nKs 0 0 0\n"))
        .unwrap();
    fs::write(program.path("grey.obj"), format!("mtllib grey.mtl\nusemtl grey\n{cube}")).unwrap();
}

const ON_WHITE: &str = "--backdrop 1,1,1 --size 48x48 --eye 0,5,4 --target 0,0.5,0 --fov 60 --frames 24";

#[test]
fn a_white_backdrop_is_white_around_a_subject_in_its_own_tone() {
    let program = with_models();
    for (renderer, albedo, tone) in [("", 0.8, 0.89), ("--path-trace", 0.8, 0.89), ("", 0.18, 0.41)] {
        write_grey_cube(&program, albedo);
        program.run(&format!("render grey.obj --showroom {QUICK} {ON_WHITE} {renderer} -o a.png"));
        let picture = program.picture("a.png");
        let mean = |columns: std::ops::Range<u32>, y| {
            columns.clone().map(|x| picture[(x, y)][1]).sum::<f32>() / columns.len() as f32
        };
        let [backdrop, ground, top] =
            [mean(0..48, 0), mean(0..48, 44), 0.5 * (mean(22..27, 21) + mean(22..27, 22))];
        assert!(
            backdrop == 1.0 && ground > 0.94 && (top - tone).abs() < 0.04,
            "{backdrop}, {ground} and {top}"
        );
    }
}

#[test]
fn a_faint_shadow_is_left_out_of_the_display_alone_and_a_contact_shadow_is_kept() {
    let program = with_models();
    write_grey_cube(&program, 0.1);
    let [shown, light] = ["a.png", "a.exr"].map(|name| {
        program.run(&format!("render grey.obj --ground --sky 300,300,300 {QUICK} {ON_WHITE} -o {name}"));
        program.picture(name)
    });
    let faint = light.enumerate_pixels().filter(|(.., pixel)| (0.965..0.99).contains(&(pixel[1] / 300.0)));
    let faint: Vec<_> = faint.map(|(x, y, _)| shown[(x, y)].0).collect();
    let white = faint.iter().filter(|&&pixel| pixel == [1.0; 3]).count();
    assert!(faint.len() > 20 && white * 10 > faint.len() * 9, "{white} of {}", faint.len());
    assert!(shown[(24, 30)][1] < 0.97, "{:?}", shown[(24, 30)]);
}

#[test]
fn a_lone_object_with_no_word_about_its_light_stands_in_the_showroom() {
    let program = with_models();
    let [plain, showroom, sunlit] = ["", "--showroom", "--sun 1,1,1,9"].map(|options| {
        program.run(&format!("render cube.obj {QUICK} --size 16x16 --frames 1 {options} -o a.png"));
        program.picture("a.png")
    });
    assert!(plain == showroom && plain != sunlit);
}

#[test]
fn the_meter_looks_at_the_subject_in_both_renderers_unless_told_otherwise() {
    let program = with_models();
    let exposure = |options: &str| {
        let line = format!(
            "render cube.obj {QUICK} --size 32x32 --frames 1 --eye 0,0.5,3 --sky 1,1,1 --sun 0,0,1,3000 -o a.png --json {options}"
        );
        serde_json::from_str::<serde_json::Value>(&program.run(&line)).unwrap()["exposure"].as_f64().unwrap()
    };
    let subject = exposure("");
    let shown = program.picture("a.png")[(16, 16)][1];
    assert!((shown - 0.46).abs() < 0.02, "{shown} is not middle grey");
    assert!(
        (exposure("--path-trace") / subject - 1.0).abs() < 0.1
            && exposure("--metering frame") > 20.0 * subject
    );
}
