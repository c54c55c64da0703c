//! The scripts and the manual stay true.

use std::fs;
use std::path::PathBuf;

use crate::harness::{UNHURRIED, passes};
use crate::support::{MONO_FONT, Scratch, project};

fn files(folder: &str, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == ending)).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

/// A folder with the files and the data that scripts and snippets refer to.
fn stage() -> Scratch {
    let scratch = Scratch::default();
    scratch.write(
        "input",
        "frame_ms=16.4 player.hp=80 entity.orc.hp=3 label.orc.x=90 label.orc.y=90\nframe_ms=17.1\nan ERROR\n",
    );
    fs::copy(project("scripts/sheet.png"), scratch.path("sheet.png")).unwrap();
    fs::copy(MONO_FONT, scratch.path("mine.ttf")).unwrap();
    scratch
}

#[test]
fn every_script_runs_and_draws() {
    let scratch = stage();
    let scripts =
        [files("scripts", "lua"), files("scripts/examples", "lua"), vec![project("docs/pictures/widgets.lua")]]
            .concat();
    assert!(scripts.len() >= 10);
    for script in &scripts {
        let outcome = scratch
            .luahud(
                &[&["check", script.to_str().unwrap(), "--frames", "5", "--input", "input", "--json"], &UNHURRIED[..]]
                    .concat(),
            )
            .succeeded();
        assert!(outcome.json()["glyphs"].as_u64() > Some(0) && outcome.stderr.is_empty(), "{script:?}: {outcome:?}");
    }
}

#[test]
fn every_lua_snippet_runs() {
    let pages: String = files("docs", "md")
        .iter()
        .chain([&project("README.md")])
        .map(|page| fs::read_to_string(page).unwrap())
        .collect();
    let snippets: Vec<&str> = pages.split("```lua\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(snippets.len() >= 7);
    for snippet in snippets {
        let scratch = stage();
        scratch.write("hud.lua", snippet);
        let outcome = scratch
            .luahud(&[&["check", "hud.lua", "--frames", "70", "--input", "input", "--trust"], &UNHURRIED[..]].concat());
        assert!(outcome.code == Some(0) && outcome.stderr.is_empty(), "{snippet}{outcome:?}");
    }
}

#[test]
fn every_binding_is_in_the_stubs_and_the_reference() {
    let list = "local standard = ' assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs pcall print rawequal rawget rawlen \\z
          rawset require select setmetatable tonumber tostring type warn xpcall '
        for prefix, library in pairs { [''] = _G, ['hud.'] = hud, ['ui.'] = ui } do
          for name, value in pairs(library) do
            if type(value) == 'function' and not standard:find(' ' .. prefix .. name .. ' ', 1, true) then print(prefix .. name) end
          end
        end";
    let (names, stubs, reference) = (passes(list).stdout, read("scripts/types/luahud.lua"), read("docs/lua.md"));
    assert_eq!(names.lines().count(), stubs.matches("\nfunction ").count());
    for name in names.lines() {
        assert!(stubs.contains(&format!("\nfunction {name}(")), "{name} is not in the stubs");
        assert!(
            ["(", "{"].iter().any(|bracket| reference.contains(&format!("`{name}{bracket}"))),
            "{name} is not in the reference"
        );
    }
}

#[test]
fn every_option_is_in_the_manual() {
    let (scratch, page) = (Scratch::default(), read("docs/command-line.md"));
    let help = [&["--help"][..], &["render", "--help"]].map(|arguments| scratch.luahud(arguments).stdout).concat();
    let options = help
        .split_whitespace()
        .filter(|word| word.starts_with("--") && word.len() > 2)
        .map(|word| word.trim_end_matches([',', ']']));
    options.for_each(|option| assert!(page.contains(option), "{option}"));
}
