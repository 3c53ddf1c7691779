//! Sequences that carry their light, and videos, through ffmpeg and through stand-ins that fail.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    process::{Command, Output, Stdio},
};

use crate::program::Program;

const QUICK: &str = "render builtin:cornell --resolution 16 --quality low";

/// Runs `line` with nothing on the path but an `ffmpeg` that is this shell script, if there is one.
fn with_ffmpeg(program: &Program, script: Option<&str>, line: &str) -> Output {
    if let Some(script) = script {
        fs::write(program.path("ffmpeg"), format!("#!/bin/sh\nPATH=/bin:/usr/bin\n{script}\n")).unwrap();
        fs::set_permissions(program.path("ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    program.command(line).env("PATH", program.path("")).output().unwrap()
}

#[test]
fn a_video_gets_every_picture_and_is_replaced_whole_or_not_at_all() {
    let program = Program::new();
    let line = format!(
        "{QUICK} --size 9x7 --frames 1 --carry-frames 1 --layer albedo --turntable --duration 2 --fps 2.5 --output=-a;b:c.mp4"
    );
    let fails = |script, cause: &str| {
        let output = with_ffmpeg(&program, script, &line);
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    };
    fails(None, "needs ffmpeg");
    assert!(
        with_ffmpeg(&program, Some(r#"echo "$@" > words; for last; do :; done; cat > "$last""#), &line)
            .status
            .success()
    );
    let (words, video) =
        (fs::read_to_string(program.path("words")).unwrap(), fs::read(program.path("-a;b:c.mp4")).unwrap());
    assert!(words.contains("-s 9x7 -framerate 2.5 ") && !words.contains("a;b"), "{words}");
    let pictures: Vec<_> = video.chunks(9 * 7 * 4).collect();
    assert!(pictures.len() == 5 && pictures[0] != pictures[2]);

    fails(
        Some(r#"for last; do :; done; echo half > "$last"; echo "Unknown encoder" >&2; exit 1"#),
        "Unknown encoder",
    );
    fails(Some("cat > /dev/null"), "empty file");
    // This one passes the trial of a single picture.
    fails(Some(r#"for last; do :; done; [ "$(wc -c)" -gt 300 ] || echo one > "$last""#), "empty file");
    assert_eq!(fs::read(program.path("-a;b:c.mp4")).unwrap(), video);
    program.refuse(&format!("{QUICK} -o a.mp4"), 2, "nothing moves");
    program.refuse(&format!("{QUICK} -o a.mp4 --turntable --transparent"), 2, "--transparent");
    program.refuse(&format!("{QUICK} -o a.mp4 --path Front,Back"), 2, "'Back'");
}

/// Runs ffmpeg or ffprobe in the program's folder, and gives what it printed.
fn inspect(program: &Program, tool: &str, line: &str) -> Vec<u8> {
    let output = Command::new(tool).args(line.split_whitespace()).current_dir(program.path("")).output();
    output.expect("ffmpeg is needed; scripts/test installs it").stdout
}

#[test]
fn a_real_video_has_its_codec_its_tags_every_picture_and_their_colours() {
    let program = Program::new();
    let line = format!("{QUICK} --size 63x48 --frames 1 --path-trace --layer albedo --fps 5");
    program.run(&format!("{line} -o still.png"));
    let still = image::open(program.path("still.png")).unwrap().into_rgb8();
    for (name, codec) in [("a.mp4", "h264"), ("a.mov", "h264"), ("a.mkv", "h264"), ("a.webm", "vp9")] {
        program.run(&format!("{line} --sequence 0..4 -o {name}"));
        let entries =
            "stream=codec_name,width,color_range,color_space,color_transfer,color_primaries,nb_read_frames";
        let found = inspect(
            &program,
            "ffprobe",
            &format!("-count_frames -show_entries {entries} -of csv=p=0 {name}"),
        );
        assert_eq!(
            String::from_utf8(found).unwrap().trim(),
            format!("{codec},64,tv,bt709,iec61966-2-1,bt709,5")
        );

        let decoded =
            inspect(&program, "ffmpeg", &format!("-i {name} -frames:v 1 -f rawvideo -pix_fmt rgb24 -"));
        let decoded = image::RgbImage::from_raw(64, 48, decoded).unwrap();
        for wall in [(12, 24), (51, 24)] {
            let (shown, meant) = (decoded[wall].0, still[wall].0);
            assert!(meant[0].abs_diff(meant[1]) > 40, "the wall at {wall:?} has a colour");
            assert!(
                (0..3).all(|channel| shown[channel].abs_diff(meant[channel]) <= 6),
                "{name}: {shown:?} for {meant:?}"
            );
        }
    }
}

#[test]
fn without_x264_a_video_is_h264_by_another_encoder_or_is_refused() {
    let program = Program::new();
    let line = format!("{QUICK} --size 8x8 --frames 1 --path-trace --layer albedo --sequence 0..1 -o a.mp4");
    let lacking = |encoders| {
        let script = format!(
            r#"case "$*" in {encoders}) echo "Unknown encoder" >&2; exit 1;; esac; cat > /dev/null; echo "$@""#
        );
        with_ffmpeg(&program, Some(&script), &line)
    };
    let refusal = String::from_utf8(lacking("*264*").stderr).unwrap();
    assert!(
        refusal.contains("H.264 by libx264 or libopenh264") && !program.path("a.mp4").exists(),
        "{refusal}"
    );
    assert!(lacking("*libx264*").status.success());
    assert!(fs::read_to_string(program.path("a.mp4")).unwrap().contains("-c:v libopenh264"));
}

#[test]
fn a_video_that_is_killed_leaves_no_file_anywhere() {
    let program = Program::new();
    let line = format!(
        "{QUICK} --size 16x16 --frames 1 --path-trace --layer albedo --sequence 0..999999 -o a.mp4 --json"
    );
    let mut render =
        program.command(&line).env("TMPDIR", program.path("")).stdout(Stdio::piped()).spawn().unwrap();
    let pictures = BufReader::new(render.stdout.take().unwrap()).lines().take(3).count();
    render.kill().and_then(|()| render.wait()).unwrap();
    assert_eq!((pictures, fs::read_dir(program.path("")).unwrap().count()), (3, 0));
}

#[test]
fn a_range_that_carries_its_light_meets_the_one_before_without_a_seam() {
    let program = Program::new();
    let line = format!(
        "{QUICK} --size 24x24 --turntable --duration 60 --frames 16 --carry on --carry-frames 2 --json"
    );
    let exposures = |options: &str| {
        let printed = program.run(&format!("{line} {options}"));
        printed
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["exposure"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(exposures("--sequence 0..7 -o whole_#.png")[6..], exposures("--sequence 6..7 -o part_#.png"));
    let [whole, part] = ["whole_6.png", "part_6.png"].map(|name| program.picture(name).into_raw());
    let shift = whole.iter().zip(&part).map(|(a, b)| a - b).sum::<f32>() / whole.iter().sum::<f32>();
    assert!(shift.abs() < 0.02 && whole != part, "{shift}");
}
