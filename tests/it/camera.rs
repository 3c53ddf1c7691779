//! The camera, in both renderers: highlights, white balance, the lens, panoramas and kinds of file.

use std::{fmt::Write, fs};

use image::Rgb32FImage;

use crate::program::Program;

const QUICK: &str = "--resolution 16 --quality low --frames 2";
const RENDERERS: [&str; 2] = ["", "--path-trace"];
const FACING: &str = "--eye 0,0,1 --target 0,0,0 --fov 90 --sky 0,0,0";

/// Writes `a.obj`: rectangles that face +Z, each with its left and right, its half height, its z, and a line of its material.
fn with_panels(panels: &[([f32; 4], &str)]) -> Program {
    let (program, mut obj, mut mtl) = (Program::new(), String::from("mtllib a.mtl\n"), String::new());
    for (number, ([left, right, top, z], material)) in panels.iter().enumerate() {
        writeln!(obj, "v {left} -{top} {z}\nv {right} -{top} {z}\nv {right} {top} {z}\nv {left} {top} {z}")
            .unwrap();
        writeln!(obj, "usemtl m{number}\nf -4 -3 -2 -1").unwrap();
        let matte = if material.starts_with("Kd") { "" } else { "Kd 0 0 0\n" };
        writeln!(mtl, "newmtl m{number}\nKs 0 0 0\n{matte}{material}").unwrap();
    }
    fs::write(program.path("a.obj"), obj).unwrap();
    fs::write(program.path("a.mtl"), mtl).unwrap();
    program
}

fn shot(program: &Program, options: &str, name: &str) -> Rgb32FImage {
    program.run(&format!("render a.obj {QUICK} {FACING} {options} -o {name}"));
    program.picture(name)
}

fn linear(shown: f32) -> f32 {
    if shown <= 0.04045 { shown / 12.92 } else { ((shown + 0.055) / 1.055).powf(2.4) }
}

fn mean_difference(one: &Rgb32FImage, other: &Rgb32FImage) -> f32 {
    one.iter().zip(other.iter()).map(|(a, b)| (a - b).abs()).sum::<f32>() / one.len() as f32
}

#[test]
fn a_window_hundreds_of_times_as_bright_as_its_room_keeps_its_detail() {
    let program = with_panels(&[
        ([-1.0, 0.875, 1.0, 0.0], "Ke 1 1 1"),
        ([0.875, 0.9375, 1.0, 0.0], "Ke 200 200 200"),
        ([0.9375, 1.0, 1.0, 0.0], "Ke 400 400 400"),
    ]);
    for renderer in RENDERERS {
        let picture = shot(&program, &format!("--size 64x64 {renderer}"), "a.png");
        let [room, dimmer, brighter] = [9, 60, 63].map(|x| 255.0 * picture[(x, 32)][1]);
        assert!(
            room > 55.0 && brighter - dimmer >= 8.0 && brighter < 254.0,
            "{room}, {dimmer} and {brighter}"
        );
    }
}

#[test]
fn white_balance_undoes_the_light_s_colour_and_not_the_surfaces() {
    let program =
        with_panels(&[([-1.0, 0.5, 1.0, 0.0], "Kd 0.1 0.3 0.8"), ([0.5, 1.0, 1.0, 0.0], "Kd 0.5 0.5 0.5")]);
    let lit = "--size 16x16 --lamp 0,0,3,800,3000";
    for (renderer, balance) in [("", "3000K"), ("", "auto"), ("--path-trace", "auto")] {
        let line = format!(
            "render a.obj {QUICK} {FACING} {lit} {renderer} --white-balance {balance} --json -o a.png"
        );
        let kelvin = serde_json::from_str::<serde_json::Value>(&program.run(&line)).unwrap()["kelvin"]
            .as_f64()
            .unwrap();
        let [red, green, blue] = program.picture("a.png")[(14, 8)].0;
        assert!((kelvin - 3000.0).abs() < 30.0, "{line}: {kelvin} K");
        assert!((red - blue).abs() < 0.015 && (red - green).abs() < 0.015, "{line}: {red}, {green}, {blue}");
    }
    let all = format!("{lit} --white-balance 3000 --f-number 0.1 --focus 9 --bloom 0.5");
    assert!(shot(&program, lit, "a.exr") == shot(&program, &all, "a.exr"));
}

#[test]
fn what_is_out_of_focus_is_blurred_as_by_a_thin_lens_and_the_rest_stays_sharp() {
    // Each has an edge: the far one at column 16, and the near one, which also fills the middle, at column 40.
    let program = with_panels(&[
        ([-9.0, -0.8, 9.0, -3.0], "Ke 1 1 1"),
        ([-0.05, 1.0, 2.0, 0.0], "Ke 1 1 1"),
        ([-9.0, 9.0, 9.0, -3.01], "Ke 0 0 0"),
    ]);
    let options = "--size 96x320 --antialiasing off --tone-map clip --exposure 1 --f-number 0.1";
    // A lens of 12 mm at f/0.1 is 60 mm in radius. The picture has 160 pixels for a slope of 1.
    let radius = 0.06 * (1.0 - 0.25) * 160.0;
    // What a disc spreads over a straight edge, in pixels of light.
    let expected = 2.0 * radius / (3.0 * std::f32::consts::PI);
    let taller = options.replace("96x320", "192x640");
    for (options, renderer, scale) in [(options, "", 1), (options, "--path-trace", 1), (&taller, "", 2)] {
        for (focus, [far, near]) in [("", [expected, 0.0]), ("--focus 4", [0.0, expected])] {
            let picture = shot(&program, &format!("{options} {renderer} {focus}"), "a.png");
            let spread = |columns: std::ops::Range<u32>| {
                let columns = columns.start * scale..columns.end * scale;
                columns.map(|x| linear(picture[(x, 100)][1])).sum::<f32>() / scale as f32
            };
            let found = [spread(16..28), spread(28..40)];
            let is_near =
                (found[0] - far).abs() < 0.12 * expected && (found[1] - near).abs() < 0.12 * expected;
            assert!(is_near, "{options} {renderer} {focus}: {found:?}, not {far} and {near}");
        }
    }
    program.refuse("render a.obj --focus 2 -o a.png", 2, "--f-number");
}

#[test]
fn bloom_moves_its_share_of_the_light_and_adds_none() {
    let program = with_panels(&[([-0.125, 0.125, 0.125, 0.0], "Ke 1 1 1")]);
    let options = "--size 64x64 --antialiasing off --tone-map clip --exposure 1";
    let sharp = shot(&program, options, "a.png");
    let [cones, paths] =
        RENDERERS.map(|renderer| shot(&program, &format!("{options} {renderer} --bloom 0.5"), "a.png"));
    let total = |picture: &Rgb32FImage| picture.iter().copied().map(linear).sum::<f32>();
    assert!(sharp[(40, 32)][1] == 0.0 && cones[(40, 32)][1] > 0.05 && cones[(32, 32)][1] < 0.98);
    assert!((total(&cones) / total(&sharp) - 1.0).abs() < 0.02 && mean_difference(&cones, &paths) < 1e-3);
}

#[test]
fn a_panorama_shows_every_direction_where_the_path_tracer_does() {
    let program = Program::new();
    let line =
        format!("render builtin:cornell {QUICK} --eye 0.2,1.4,0.5 --target 1,0,0.5 --panorama --size 128x64");
    for (layer, bound) in [("normal", 0.012), ("depth", 0.02)] {
        let [cones, paths] = RENDERERS.map(|renderer| {
            program.run(&format!("{line} {renderer} --layer {layer} --antialiasing off -o a.exr"));
            program.picture("a.exr")
        });
        assert!(mean_difference(&cones, &paths) < bound, "{layer}: {}", mean_difference(&cones, &paths));
        if layer == "normal" {
            // Ahead is the wall that faces −X, to the left the one that faces +Z, and above the ceiling.
            assert!(cones[(64, 30)][0] < 0.01 && cones[(32, 28)][2] > 0.99 && cones[(64, 1)][1] < 0.01);
        }
    }
    program.run(&format!("{line} -o a.jpg"));
    assert!(String::from_utf8_lossy(&fs::read(program.path("a.jpg")).unwrap()).contains("equirectangular"));
    assert!((0.2..0.7).contains(&(program.picture("a.jpg").iter().sum::<f32>() / (3.0 * 128.0 * 64.0))));
    program.refuse("render builtin:cornell --panorama --size 64x64 -o a.png", 2, "twice as wide");
}

#[test]
fn a_webp_is_the_png_and_a_jpeg_is_as_near_as_its_quality_asks() {
    let program = with_panels(&[([-0.3, 0.6, 0.4, 0.0], "Ke 1 0.5 0.2")]);
    let png = shot(&program, "--size 32x32", "a.png");
    let [fine, coarse] =
        ["", "--jpeg-quality 20"].map(|quality| shot(&program, &format!("--size 32x32 {quality}"), "a.jpg"));
    assert!(
        mean_difference(&fine, &png) < 0.01
            && mean_difference(&coarse, &png) > 2.0 * mean_difference(&fine, &png)
    );
    let [png, webp] = ["a.png", "a.webp"].map(|name| {
        shot(&program, "--size 32x32 --transparent", name);
        image::open(program.path(name)).unwrap().into_rgba8()
    });
    assert!(png == webp && webp[(0, 0)][3] == 0 && webp[(16, 16)][3] == 255);
    program.refuse("render a.obj --transparent -o a.jpg", 2, ".webp");
}
