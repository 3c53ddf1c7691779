//! The `voxcone` program: the command line and the window, or the viewer of the page in `web`. It has only
//! the library's public API, so a host can do whatever it does.

#[macro_use]
mod with;

#[cfg(not(target_family = "wasm"))]
mod cli;
mod document;
mod film;
#[cfg(test)]
mod fixtures;
mod platform;
mod viewer;

#[cfg(target_family = "wasm")]
fn main() {
    voxcone::io::mount(platform::PageFiles);
    viewer::run_in_page();
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    // Without a desktop, Mesa's layer that orders adapters prints errors about Wayland.
    // Unless the user has asked it for an adapter, wgpu's own choice does as well.
    let reasons_for_layer = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if cfg!(target_os = "linux") && reasons_for_layer.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    cli::main()
}
