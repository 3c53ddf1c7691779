//! The `voxcone` program.

#[cfg(target_family = "wasm")]
fn main() {
    voxcone::run_in_page();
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
    voxcone::cli::main()
}
