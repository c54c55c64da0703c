//! The code keeps to the edge and the layers that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::project;

/// Each Rust file at or below a path.
fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.to_owned()));
    }
    fs::read_dir(path).unwrap().flat_map(|entry| rust_files(&entry.unwrap().path())).collect()
}

/// A file without its comments and its unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    product.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

#[test]
fn only_the_edge_calls_the_operating_system() {
    let back_ends = fs::read_dir(project("src/window")).unwrap().map(|entry| entry.unwrap().path());
    let edge: Vec<PathBuf> = back_ends.filter(|path| path.is_dir()).chain([project("src/sys")]).collect();
    let mut calls = Vec::new();
    let mut calls_at_the_edge = 0;
    for file in rust_files(&project("src")) {
        let code = code(&file);
        for sign in ["libc::", "rustix::", "std::os::", "\"/proc", "\"/dev", "signal_hook", "x11rb", "glfw::"] {
            if code.contains(sign) && edge.iter().any(|folder| file.starts_with(folder)) {
                calls_at_the_edge += 1;
            } else if code.contains(sign) && !file.ends_with("tests.rs") {
                calls.push(format!("{sign} in {}", file.display()));
            }
        }
    }
    assert!(calls.is_empty() && calls_at_the_edge > 10, "{calls:#?}");
}

/// The names that follow `prefix` in some code.
fn names_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = String> {
    let first_word = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    code.split(prefix).skip(1).map(first_word)
}

/// Which of a folder's modules each one imports. `path` is the folder as code names it.
fn imports_among(folder: &Path, path: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let module = entry.unwrap().path();
        let mut imported = BTreeSet::new();
        for file in rust_files(&module) {
            let code = code(&file);
            imported.extend(names_after(&code, &format!("{path}::")));
            if file == module || file == module.join("mod.rs") {
                imported.extend(names_after(&code, "super::"));
            }
        }
        let name = module.file_stem().unwrap().to_str().unwrap().to_owned();
        imported.remove(&name);
        imports.entry(name).or_insert_with(BTreeSet::new).extend(imported);
    }
    imports
}

#[test]
fn a_module_imports_only_from_the_rows_above_it_in_the_manual() {
    let manual = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let table = manual.split("| Module |").nth(1).unwrap().split("\n\n").next().unwrap();
    let first_cells: Vec<&str> = table.lines().skip(2).map(|row| row.split('|').nth(1).unwrap()).collect();
    let row_of = |module: &str| {
        let spellings = [format!("`{module}`"), format!("`{module}/`")];
        first_cells.iter().position(|cell| spellings.iter().any(|spelling| cell.contains(spelling)))
    };
    let mut imports = imports_among(&project("src"), "crate");
    imports.remove("lib");
    for (module, imported) in &imports {
        let row = row_of(module).unwrap_or_else(|| panic!("the manual has no {module}"));
        for name in imported {
            assert!(row_of(name) <= Some(row), "{module} imports {name}");
        }
    }
}

#[test]
fn modules_import_each_other_in_one_direction() {
    for folder in ["src", "src/hud", "src/script", "src/script/raw", "src/script/args", "src/script/api"] {
        let mut left = imports_among(&project(folder), &folder.replacen("src", "crate", 1).replace('/', "::"));
        assert!(left.values().any(|imported| imported.iter().any(|name| left.contains_key(name))), "{folder}");
        // Modules that import none of those that are left go first. Only a circle, and what imports one, remains.
        while let Some((name, _)) = left.iter().find(|(_, imported)| imported.iter().all(|it| !left.contains_key(it))) {
            left.remove(&name.clone());
        }
        assert!(left.is_empty(), "a circle in {folder}: {left:#?}");
    }
}
