//! The `voxcone` program.

fn main() -> std::process::ExitCode {
    voxcone::cli::main()
}
