//! How the program and the C library are linked.

use std::env;
use std::path::Path;

/// Its number changes only if a host that is already compiled would stop working.
const SONAME: &str = "libluahud.so.0";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Native Lua modules find the program's Lua by these symbols. The C library keeps its own private.
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=lua_*,--export-dynamic-symbol=luaL_*");
    if env::var_os("CARGO_FEATURE_CAPI").is_some() {
        // `rustc-link-arg-cdylib` would also reach the libraries of crates that depend on this one.
        println!("cargo::rustc-link-arg=-Wl,-soname,{SONAME}");
        // A thread of ours may outlive `luahud_close`, so `dlclose` must not take its code away.
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
        link_soname();
    }
}

/// Lets a host that is linked in the build folder also run from there. Cargo itself makes only `libluahud.so`.
fn link_soname() {
    let out_folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    // That folder is PROFILE/build/luahud-HASH/out.
    let Some(profile_folder) = Path::new(&out_folder).ancestors().nth(3) else { return };
    for folder in [profile_folder.to_owned(), profile_folder.join("deps")] {
        // The link may be there from an earlier build.
        let _ = std::os::unix::fs::symlink("libluahud.so", folder.join(SONAME));
    }
}
