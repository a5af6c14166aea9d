//! Links the binary at a fixed address on Linux.
//!
//! A position-independent one has some 20,000 pointers for the loader to patch at each start, most of them in Unicode
//! and entity tables that a command rarely uses. That costs more than a whole `famfile check`. It is set here because
//! `cargo install` ignores `.cargo/config.toml`. `FAMFILE_PIE=1` keeps the randomised address, as a distribution may require.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=FAMFILE_PIE");
    let is = |name: &str, value: &str| var(name).is_ok_and(|set| set == value);
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !is_static
        && !is("FAMFILE_PIE", "1")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
