//! Writes a WebAssembly program and its JavaScript glue into a folder, as `wasm-bindgen --target web`
//! does. That tool also holds a web server and a test runner, which take minutes to build.

use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, program, folder] =
        Vec::from_iter(env::args_os()).try_into().map_err(|_| "usage: PROGRAM FOLDER")?;
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(program)
        .web(true)?
        .remove_name_section(true)
        .generate(folder)?)
}
