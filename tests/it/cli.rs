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
    program.refuse("rendr a.glb -o a.png", 2, "the command comes first");
    program.refuse("info --min-level 99", 2, "--min-level");
    program.refuse("completions dos", 2, "bash");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let program = Program::new();
    for line in ["--help", "completions bash", "warnock builtin:cornell -o a.png --size 4x4 --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = program.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}
