//! Sequences that carry their light, and videos through a stand-in for ffmpeg.

use std::{fs, os::unix::fs::PermissionsExt, process::Output};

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
    assert_eq!(fs::read(program.path("-a;b:c.mp4")).unwrap(), video);
    program.refuse(&format!("{QUICK} -o a.mp4"), 2, "nothing moves");
    program.refuse(&format!("{QUICK} -o a.mp4 --turntable --transparent"), 2, "--transparent");
    program.refuse(&format!("{QUICK} -o a.mp4 --path Front,Back"), 2, "'Back'");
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
