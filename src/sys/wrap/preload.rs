//! Gives a library a path for `LD_PRELOAD` at which programs of another word size find an empty one.
//!
//! The loader prints an error when it is told to preload a library of the wrong size, and a launcher passes the
//! variable on to all its children. But the loader replaces `$PLATFORM` in a path with the processor's name:
//!
//! ```text
//! ~/.cache/luahud/preload/x86_64/libstdbuf.so -> the real library
//! ~/.cache/luahud/preload/i686/libstdbuf.so      a 32-bit library with nothing in it
//! ```

use std::ffi::OsString;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::sys::socket;

/// All that glibc's loader calls an x86 processor.
const PLATFORMS_64: [&str; 3] = ["x86_64", "haswell", "xeon_phi"];
const PLATFORMS_32: [&str; 4] = ["i386", "i486", "i586", "i686"];
/// The loaders that cannot take a 64-bit library for glibc. That of musl skips a path with `$PLATFORM` in it.
const OTHER_LOADERS: [&str; 2] = ["/lib/ld-linux.so.2", "/lib/ld-musl-x86_64.so.1"];

/// The library with which `stdbuf` of coreutils sets the buffering of a C program.
pub(crate) fn find_stdbuf_library() -> Option<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let mut programs: Vec<PathBuf> = vec!["/usr/bin/stdbuf".into()];
    programs.extend(env::split_paths(&search_path).filter(|bin| bin.is_absolute()).map(|bin| bin.join("stdbuf")));
    for program in programs {
        let Ok(real_program) = program.canonicalize() else { continue };
        // The name may be a link into another tree, and the library may lie in either.
        for prefix in [&program, &real_program].into_iter().filter_map(|program| program.ancestors().nth(2)) {
            for folder in ["libexec/coreutils", "lib/coreutils", "lib64/coreutils", "lib/x86_64-linux-gnu/coreutils"] {
                let library = prefix.join(folder).join("libstdbuf.so");
                if library.is_file() {
                    return Some(library);
                }
            }
        }
    }
    None
}

/// `LD_PRELOAD` as the user has it, with `library` at its end. `None` if there is no folder to work in.
pub(crate) fn preload_list_with(library: &Path) -> Option<OsString> {
    // The library's own path is better where it will do, since it holds for a child that becomes another user.
    let has_other_loader = cfg!(target_arch = "x86_64") && OTHER_LOADERS.iter().any(|path| Path::new(path).exists());
    let path =
        if has_other_loader || !can_be_listed(library) { path_for_any_platform(library)? } else { library.into() };
    let mut list = env::var_os("LD_PRELOAD").unwrap_or_default();
    if !list.is_empty() {
        list.push(":");
    }
    list.push(path);
    Some(list)
}

/// The loader splits its list at spaces and colons, and has no way to quote them.
fn can_be_listed(path: &Path) -> bool {
    path.is_absolute() && !path.to_string_lossy().contains([' ', ':', '$'])
}

fn path_for_any_platform(library: &Path) -> Option<PathBuf> {
    if !cfg!(target_arch = "x86_64") {
        return None;
    }
    let name = library.file_name()?;
    // The cache comes first because it outlasts a login, as a program under nohup does.
    let mut caches: Vec<PathBuf> = Vec::new();
    caches.extend(env::var_os("XDG_CACHE_HOME").map(PathBuf::from));
    caches.extend(env::home_dir().map(|home| home.join(".cache")));
    let in_caches = caches.into_iter().map(|cache| cache.join("luahud")).filter(|folder| is_in_own_tree(folder));
    let private = socket::folders().into_iter().filter(|folder| socket::make_private_folder(folder).is_ok());
    for folder in in_caches.chain(private) {
        let folder = folder.join("preload");
        if can_be_listed(&folder) && fill(&folder, library, Path::new(name)).is_ok() {
            return Some(folder.join("$PLATFORM").join(name));
        }
    }
    None
}

/// Whether the folder, or the nearest one above it that is there, is this user's. Under `sudo -E` it is not.
fn is_in_own_tree(folder: &Path) -> bool {
    let nearest = folder.ancestors().find_map(|above| above.metadata().ok());
    nearest.is_some_and(|metadata| metadata.uid() == rustix::process::geteuid().as_raw())
}

fn fill(folder: &Path, library: &Path, name: &Path) -> io::Result<()> {
    for platform in PLATFORMS_64 {
        let place = folder.join(platform).join(name);
        if place.read_link().ok().as_deref() != Some(library) {
            replace(&place, |draft| std::os::unix::fs::symlink(library, draft))?;
        }
    }
    let empty_library = empty_32_bit_library();
    for platform in PLATFORMS_32 {
        let place = folder.join(platform).join(name);
        if fs::read(&place).ok().as_ref() != Some(&empty_library) {
            replace(&place, |draft| fs::write(draft, &empty_library))?;
        }
    }
    Ok(())
}

/// Puts a file in place whole, since another program may be loading it.
fn replace(place: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o755).create(place.parent().unwrap_or(place))?;
    let draft = place.with_extension(std::process::id().to_string());
    write(&draft)?;
    fs::rename(draft, place)
}

/// The smallest ELF file for i386 that the loader takes: no code, and an empty table of symbols.
fn empty_32_bit_library() -> Vec<u8> {
    const HEADER_BYTES: u32 = 52;
    const SEGMENT_BYTES: u32 = 32;
    const SEGMENTS: u32 = 3;
    const DYNAMIC_BYTES: u32 = 6 * 8;
    const DYNAMIC: u32 = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
    const HASH: u32 = DYNAMIC + DYNAMIC_BYTES;
    const SYMBOLS: u32 = HASH + 16;
    const STRINGS: u32 = SYMBOLS + 16;
    const END: u32 = STRINGS + 4;
    const READ_WRITE: u32 = libc::PF_R | libc::PF_W;
    let halves = |first: u16, second: u32| u32::from(first) | second << 16;
    let rows: [&[u32]; 10] = [
        // The header: 32 bits, little-endian, version 1; a shared object for i386; where its segments are.
        &[u32::from_le_bytes(*b"\x7fELF"), 0x01_01_01, 0, 0],
        &[halves(libc::ET_DYN, libc::EM_386.into()), 1, 0, HEADER_BYTES, 0, 0],
        &[halves(HEADER_BYTES as u16, SEGMENT_BYTES), SEGMENTS, 0],
        // Each segment: type, offset, two addresses, two sizes, flags and alignment.
        &[libc::PT_LOAD, 0, 0, 0, END, END, READ_WRITE, 4096],
        &[libc::PT_DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC_BYTES, DYNAMIC_BYTES, READ_WRITE, 4],
        // Without this one, the loader would make the program's stack executable.
        &[libc::PT_GNU_STACK, 0, 0, 0, 0, 0, READ_WRITE, 16],
        // The dynamic section: DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT and DT_NULL, each with its value.
        &[4, HASH, 5, STRINGS, 6, SYMBOLS, 10, 1, 11, 16, 0, 0],
        // A hash table of one empty bucket, the null symbol, and the empty string.
        &[1, 1, 0, 0],
        &[0, 0, 0, 0],
        &[0],
    ];
    rows.concat().into_iter().flat_map(u32::to_le_bytes).collect()
}
