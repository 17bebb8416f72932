//! Link settings for the shared object.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // libLLVM may export an isl of its own. Ours must neither replace it nor be replaced by it.
    println!("cargo:rustc-cdylib-link-arg=-Wl,--exclude-libs,ALL");
    // The host's option table and pass managers point into the plugin until the process ends.
    println!("cargo:rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
