//! The layers of `src`: the groups of modules in `lib.rs`, from the top down.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each top-level module, and the number of its group.
fn layers() -> BTreeMap<String, usize> {
    let declared = |line: &str| {
        let name = line.trim_start_matches("pub(crate) ").trim_start_matches("pub ").strip_prefix("mod ")?;
        Some(name.strip_suffix(';')?.to_owned())
    };
    let text = fs::read_to_string(src().join("lib.rs")).unwrap().replace('\r', "");
    let groups = text.split("\n\n").enumerate();
    groups.flat_map(|(layer, group)| group.lines().filter_map(declared).map(move |name| (name, layer))).collect()
}

/// Names and single marks of punctuation, outside line comments. `::` is the one mark `:` twice.
fn tokens(code: &str) -> Vec<String> {
    let code = code.lines().map(|line| line.split("// ").next().unwrap().split("//!").next().unwrap());
    let spaced = |c: char| if c.is_alphanumeric() || c == '_' { c.to_string() } else { format!(" {c} ") };
    let code: String = code.flat_map(|line| line.chars().chain([' '])).map(spaced).collect();
    code.split_whitespace().map(str::to_owned).collect()
}

/// The first name of every path from the crate's root, in a file that is `depth` modules below it.
fn imports(tokens: &[String], depth: usize) -> BTreeSet<String> {
    let tokens: Vec<_> = tokens.iter().map(String::as_str).collect();
    let roots = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    let mut names = BTreeSet::new();
    for path in (0..tokens.len()).filter_map(|at| roots.iter().find_map(|root| tokens[at..].strip_prefix(&root[..]))) {
        let (mut braces, mut is_first) = (0, true);
        for &token in path {
            match token {
                "{" => braces += 1,
                "}" => braces -= 1,
                _ if is_first => drop(names.insert(token.to_owned())),
                _ => {}
            }
            is_first = braces == 1 && matches!(token, "{" | ",");
            if braces == 0 {
                break;
            }
        }
    }
    names
}

/// The tokens and depth of each file at or under `path`, tests apart.
fn files(path: &Path, depth: usize) -> Vec<(Vec<String>, usize)> {
    match path.file_name().unwrap().to_str().unwrap() {
        "tests" | "tests.rs" => Vec::new(),
        _ if path.is_dir() => fs::read_dir(path).unwrap().flat_map(|e| files(&e.unwrap().path(), depth + 1)).collect(),
        name if name.ends_with(".rs") && path.exists() => {
            let text = fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            vec![(tokens(code), depth - usize::from(name == "mod.rs"))]
        }
        _ => Vec::new(),
    }
}

fn files_of(module: &str) -> Vec<(Vec<String>, usize)> {
    let found = [files(&src().join(module), 1), files(&src().join(format!("{module}.rs")), 1)].concat();
    assert!(!found.is_empty(), "{module} has no files");
    found
}

/// The other modules that each one imports from.
fn dependencies() -> BTreeMap<String, BTreeSet<String>> {
    let layers = layers();
    let of = |module: &String| {
        let names = files_of(module).into_iter().flat_map(|(tokens, depth)| imports(&tokens, depth));
        (module.clone(), names.filter(|name| name != module && layers.contains_key(name)).collect())
    };
    layers.keys().map(of).collect()
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::a::X; use crate::{b, c::{x, y},\n d}; // crate::no\n/// [crate::no]\n\
                fn f() { super::super::e::g(super::no) }";
    assert_eq!(Vec::from_iter(imports(&tokens(code), 2)), ["a", "b", "c", "d", "e"]);
    assert!(dependencies()["server"].contains("transport"));
}

#[test]
fn a_module_imports_only_from_its_own_line_or_those_above() {
    let layers = layers();
    assert!(layers["geometry"] < layers["planning"] && layers["planning"] < layers["server"]);
    for (module, imported) in dependencies() {
        for other in imported {
            assert!(layers[&other] <= layers[&module], "{module} imports {other}, which is on a lower line");
        }
    }
}

#[test]
fn imports_have_no_cycles() {
    let mut left = dependencies();
    while let Some(leaf) = left.keys().find(|module| left[*module].iter().all(|other| !left.contains_key(other))) {
        left.remove(&leaf.clone());
    }
    assert!(left.is_empty(), "these are in a cycle, or import from one: {left:?}");
}

#[test]
fn decisions_know_no_runtime_network_or_clock() {
    let layers = layers();
    for (module, _) in layers.iter().filter(|(_, layer)| **layer <= layers["planning"]) {
        for token in files_of(module).iter().flat_map(|(tokens, _)| tokens) {
            let is_banned = ["actix", "actix_web", "tokio", "quinn", "Instant", "SystemTime"].contains(&token.as_str());
            assert!(!is_banned, "{module} names {token}");
        }
    }
}

#[test]
fn only_the_command_line_imports_the_simulator() {
    let users = dependencies().into_iter().filter(|(_, imported)| imported.contains("sim"));
    assert_eq!(users.map(|(module, _)| module).collect::<Vec<_>>(), ["cli"]);
}
