//! The `warnock` command.

use std::fs;

use serde_json::Value;

use crate::program::Program;

/// A square of side 2, which fills a quarter of this view.
const SQUARE: &str = "o R&D\nv -1 -1 -2\nv 1 -1 -2\nv 1 1 -2\nv -1 1 -2\nf 1 2 3 4\n";
const VIEW: &str = "warnock square.obj --eye 0,0,0 --target 0,0,-1 --fov 90 --size 16x16";

fn with_square() -> Program {
    let program = Program::new();
    fs::write(program.path("square.obj"), SQUARE).unwrap();
    program
}

#[test]
fn layers_are_written_in_their_units() {
    let program = with_square();
    for (layer, expected) in [("depth", [2.0; 3]), ("normal", [0.5, 0.5, 1.0])] {
        program.run(&format!("{VIEW} --layer {layer} -o out.EXR"));
        let picture = program.picture("out.EXR");
        assert_eq!([picture[(4, 4)].0, picture[(3, 4)].0], [expected, [0.0; 3]], "{layer}");
    }
}

#[test]
fn json_gives_the_squares_and_the_coverage() {
    let report: Value =
        serde_json::from_str(&with_square().run(&format!("{VIEW} -o out.png --json"))).unwrap();
    assert_eq!(report["objects"][0]["coverage"], 0.25);
    assert_eq!(report["background"], 0.75);
    // The diagonal crosses two of the first four squares, and each of the others holds one triangle's corner.
    assert_eq!(report["squares"]["single"], 2);
    assert_eq!(report["squares"]["empty"], 6);
}

#[test]
fn squares_are_drawn_over_pictures_and_vectors() {
    let program = with_square();
    program.run(&format!("{VIEW} -o plain.png"));
    program.run(&format!("{VIEW} -o squares.png --squares"));
    let (plain, squares) = (program.picture("plain.png"), program.picture("squares.png"));
    assert!(plain[(8, 5)] != squares[(8, 5)] && plain[(6, 5)] == squares[(6, 5)]);

    program.run(&format!("{VIEW} -o out.svg --squares"));
    let svg = fs::read_to_string(program.path("out.svg")).unwrap();
    assert!(svg.contains("R&amp;D") && svg.contains(r#"id="squares""#), "{svg}");
}

#[test]
fn what_cannot_be_done_is_refused_and_the_old_file_stays() {
    let program = Program::new();
    fs::write(program.path("old.png"), "old").unwrap();
    program.refuse("warnock missing.glb -o old.png", 1, "missing.glb");
    program.refuse("warnock -o nowhere/out.png", 1, "nowhere");
    program.refuse("warnock -o out.jpg", 2, "out.jpg");
    program.refuse("warnock -o out.svg --layer depth", 2, "--layer");
    program.refuse("warnock -o old.png --samples 0", 2, "--samples");
    program.refuse("warnock -o old.png --samples 16 --size 8000x8000", 2, "--samples");
    assert_eq!(fs::read(program.path("old.png")).unwrap(), b"old");
}
