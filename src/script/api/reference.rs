//! Keeps the editor's stubs, the manual's tables, and the Rust and C interfaces level with the list of bindings.
//!
//! `make docs` writes the stubs and the tables anew.

use std::fs;
use std::path::{Path, PathBuf};

use super::list::Description;
use super::{data, drawing, handlers, widgets};
use crate::script::args::{GRAPH_FIELDS, PANEL_FIELDS, SHEET_FIELDS, STYLE_FIELDS};
use crate::script::raw::{Binding, Parameter, Signature};
use crate::script::runtime::Runtime;

const STUBS: &str = "scripts/types/luahud.lua";
const STUBS_MARK: &str = "-- The rest of this file is made from the list of bindings.\n";
const MANUAL: &str = "docs/lua.md";
const HEADER: &str = "include/luahud.h";

struct Section {
    name: &'static str,
    bindings: &'static [Binding<Runtime>],
    descriptions: &'static [Description],
}

const SECTIONS: [Section; 4] = [
    Section { name: "drawing", bindings: drawing::BINDINGS, descriptions: drawing::DESCRIPTIONS },
    Section { name: "data", bindings: data::BINDINGS, descriptions: data::DESCRIPTIONS },
    Section { name: "handlers", bindings: handlers::BINDINGS, descriptions: handlers::DESCRIPTIONS },
    Section { name: "widgets", bindings: widgets::BINDINGS, descriptions: widgets::DESCRIPTIONS },
];

impl Section {
    fn entries(&self) -> impl Iterator<Item = (&'static Signature, &'static Description)> {
        self.bindings.iter().map(|binding| binding.signature).zip(self.descriptions)
    }
}

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap()
}

#[track_caller]
fn check_or_update(path: &str, expected: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), expected).unwrap();
    }
    assert!(read(path) == expected, "{path} is out of date; run: make docs");
}

fn is_optional(parameter: &Parameter) -> bool {
    parameter.spelling != parameter.name()
}

/// The parameters that may be left out although a later one may not.
fn inner_optionals(signature: &Signature) -> Vec<&'static str> {
    let required_end = signature.parameters.iter().rposition(|parameter| !is_optional(parameter)).unwrap_or(0);
    signature.parameters[..required_end]
        .iter()
        .filter(|parameter| is_optional(parameter))
        .map(Parameter::name)
        .collect()
}

fn stub(signature: &Signature, description: &Description) -> String {
    let inner_optionals = inner_optionals(signature);
    let mut lines: Vec<String> = description.text.iter().map(|line| format!("---{}", line.trim())).collect();
    for parameter in signature.parameters {
        let mark = if is_optional(parameter) && !inner_optionals.contains(&parameter.name()) { "?" } else { "" };
        lines.push(format!("---@param {}{mark} {}", parameter.name(), parameter.annotation));
    }
    for (name, annotation) in description.results {
        lines.push(format!("---@return {annotation} {name}"));
    }
    if !inner_optionals.is_empty() {
        let kept = signature.parameters.iter().filter(|parameter| !inner_optionals.contains(&parameter.name()));
        let kept: Vec<_> = kept.map(|parameter| format!("{}: {}", parameter.name(), parameter.annotation)).collect();
        let results: Vec<_> = description.results.iter().map(|(_, annotation)| *annotation).collect();
        let colon = if results.is_empty() { "" } else { ": " };
        lines.push(format!("---@overload fun({}){colon}{}", kept.join(", "), results.join(", ")));
    }
    let names: Vec<_> = signature.parameters.iter().map(Parameter::name).collect();
    format!("\n{}\nfunction {}({}) end\n", lines.join("\n"), signature.name, names.join(", "))
}

/// A parameter as the manual shows it. A small table of options is spelt out, as in `{ radius, stroke }`.
fn shown_name(parameter: &Parameter) -> String {
    let Some(fields) = parameter.annotation.strip_prefix("{ ") else { return parameter.name().into() };
    let names: Vec<_> = fields.split(", ").map(|field| field.split('?').next().unwrap()).collect();
    format!("{{ {} }}", names.join(", "))
}

/// A call as Lua's manual writes one, such as `text(x, y, value [, color [, style]])`.
fn usage(signature: &Signature) -> String {
    let inner_optionals = inner_optionals(signature);
    let mut usage = String::new();
    let mut comma = "";
    let mut open_brackets = 0;
    for parameter in signature.parameters {
        let name = shown_name(parameter);
        if inner_optionals.contains(&parameter.name()) {
            usage += &format!("{comma}[{name},] ");
            comma = "";
            continue;
        }
        if is_optional(parameter) {
            usage += if usage.is_empty() { "[" } else { " [" };
            open_brackets += 1;
        }
        usage += &format!("{comma}{name}");
        comma = ", ";
    }
    format!("{}({usage}{})", signature.name, "]".repeat(open_brackets))
}

fn table(section: &Section) -> String {
    let mut table = String::from("| Call | What it does or gives |\n|---|---|\n");
    for (signature, description) in section.entries() {
        let mut text = description.text.concat().trim().to_owned();
        if let [(first, _), (second, _)] = description.results {
            text += &format!(" Returns the {first} and the {second}.");
        }
        table += &format!("| `{}` | {text} |\n", usage(signature));
    }
    table
}

#[test]
fn the_stubs_are_those_of_the_list() {
    let stubs = read(STUBS);
    let (types, _) = stubs.split_once(STUBS_MARK).unwrap();
    let entries = SECTIONS.iter().flat_map(Section::entries);
    let functions: String = entries.map(|(signature, description)| stub(signature, description)).collect();
    check_or_update(STUBS, &format!("{types}{STUBS_MARK}{functions}"));
}

#[test]
fn the_manuals_tables_are_those_of_the_list() {
    let mut manual = read(MANUAL);
    for section in &SECTIONS {
        let mark = format!("<!-- Made from src/script/api/{}.rs -->\n", section.name);
        let start = manual.find(&mark).expect(&mark) + mark.len();
        let length = manual[start..].find("\n\n").unwrap() + 1;
        manual.replace_range(start..start + length, &table(section));
    }
    check_or_update(MANUAL, &manual);
}

/// The text of each Rust file in a folder and below it.
fn sources(folder: &Path) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            texts.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            texts.push(fs::read_to_string(path).unwrap());
        }
    }
    texts
}

/// What lies between `start` and the next `end`, each time that `start` occurs.
fn blocks<'a>(texts: &'a [String], start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    texts.iter().flat_map(move |text| text.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap()))
}

#[test]
fn hosts_can_do_all_that_scripts_can_with_drawing_data_and_widgets() {
    let sources = sources(&project("src"));
    let header = read(HEADER);
    let mut only_for_scripts = Vec::new();
    for (signature, description) in SECTIONS.iter().flat_map(Section::entries) {
        if description.rust_functions.is_empty() {
            only_for_scripts.push(signature.name);
        }
        for path in description.rust_functions.split_whitespace() {
            let (type_name, function) = path.split_once("::").unwrap();
            let starts = [format!("    pub fn {function}("), format!("    pub fn {function}<")];
            let has_it = |block: &str| starts.iter().any(|start| block.contains(start));
            assert!(blocks(&sources, &format!("\nimpl {type_name} {{"), "\n}").any(has_it), "Rust has no {path}");
        }
        for function in description.c_functions.split_whitespace() {
            assert!(header.contains(&format!(" {function}(")), "C has no {function}");
        }
    }
    // A host has its own colours, timers, keys, files and processes.
    assert_eq!(only_for_scripts, ["rgba", "hud.every", "hud.on_line", "hud.on_key", "hud.tail", "hud.command"]);
}

#[test]
fn every_option_is_in_the_stubs_the_manual_rust_and_c() {
    let sources = sources(&project("src"));
    let stubs = [read(STUBS)];
    let header = [read(HEADER)];
    let manual = read(MANUAL);
    for (fields, class, rust_struct, c_struct) in [
        (STYLE_FIELDS, "StyleFields", "Style", Some("luahud_style")),
        (GRAPH_FIELDS, "GraphOptions", "Graph", Some("luahud_graph")),
        (PANEL_FIELDS, "PanelOptions", "Panel", Some("luahud_panel")),
        // C takes the fields of a sheet as arguments.
        (SHEET_FIELDS, "SheetFields", "Sheet", None),
    ] {
        let in_stubs: String = blocks(&stubs, &format!("---@class {class}\n"), "\n\n").collect();
        let in_rust: String = blocks(&sources, &format!("\npub struct {rust_struct} {{"), "\n}").collect();
        assert_eq!(in_stubs.matches("---@field ").count(), fields.len(), "{class}");
        assert_eq!(in_rust.matches("    pub ").count(), fields.len(), "{rust_struct}");
        for field in fields {
            assert!(in_stubs.contains(&format!("---@field {field}")), "{class} has no {field}");
            assert!(in_rust.contains(&format!("    pub {field}:")), "{rust_struct} has no {field}");
            let is_in_manual = manual.contains(&format!("`{field}`")) || manual.contains(&format!(" {field} = "));
            assert!(is_in_manual, "the manual has no {field}");
            if let Some(c_struct) = c_struct {
                let in_c: String = blocks(&header, &format!("typedef struct {c_struct} {{"), "\n}").collect();
                assert!(in_c.contains(&format!(" {field};")), "{c_struct} has no {field}");
            }
        }
    }
}
