//! What all commands share.

use crate::program::Program;

#[test]
fn help_with_examples_and_completions_go_to_standard_output() {
    let program = Program::new();
    assert!(program.run("--help").contains("Examples:"));
    assert!(program.run("--version").contains(env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(program.run(&format!("completions {shell}")).contains("warnock"), "{shell}");
    }
}

#[test]
fn wrong_usage_is_one_line_and_status_2() {
    let program = Program::new();
    program.refuse("warnock", 2, "--output");
    program.refuse("warnock -o a.png --sise 4x4", 2, "'--size'");
    program.refuse("warnock -o a.png --size=-4x4", 2, "--size");
    program.refuse("warnock -o a.png --eye -1,2", 2, "--eye");
    for line in ["rendr a.glb -o a.png", "rendr a.glb", "rendr"] {
        program.refuse(line, 2, "no command or file 'rendr'; the commands are view, render,");
    }
    program.refuse("a.glb info", 2, "the command comes first");
    program.refuse("--size 4x4 info", 2, "the command comes first");
    program.refuse("info builtin:cornell chair", 1, "chair: ");
    program.refuse("info --min-level 99", 2, "--min-level");
    program.refuse("completions dos", 2, "bash");
}

#[test]
fn a_closed_pipe_is_no_failure_and_every_file_is_still_made() {
    let program = Program::new();
    let sequence =
        "render builtin:cornell --size 4x4 --frames 1 --path-trace --sequence 0..3 -o #.exr --json";
    for line in [sequence, "--help", "completions bash", "warnock builtin:cornell -o a.png --size 4x4 --json"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = program.command(line).stdout(writer).output().unwrap();
        let says_only_progress =
            String::from_utf8_lossy(&output.stderr).lines().all(|note| note.contains("wrote"));
        assert!(output.status.success() && says_only_progress, "{line}: {output:?}");
    }
    assert!((0..=3).all(|frame| program.path(&format!("{frame}.exr")).exists()));
}
