//! Lets native Lua modules find the program's Lua. The C library keeps its own private.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol=lua_*,--export-dynamic-symbol=luaL_*");
}
