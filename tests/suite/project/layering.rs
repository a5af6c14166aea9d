//! Imports point one way: between parts in the order of the table in `docs/architecture.md`, and within a folder in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(
            Some(path.to_owned()).filter(|path| path.extension().is_some_and(|kind| kind == "rs")),
        ),
    }
}

/// A file's code, without its comments and its unit tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ")
}

/// The module that the file at `path` is, from the `root` of its crate.
fn module(root: &Path, path: &Path) -> Vec<String> {
    let names = path.strip_prefix(root).unwrap().with_extension("");
    let names = names.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| !["mod", "lib", "main"].contains(&name.as_str())).collect()
}

/// Each module of the crate at `root`, with each path that it names through `crate` or `super`.
fn imports(root: &Path) -> Vec<(Vec<String>, Vec<String>)> {
    let paths = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(?:\{([^;]*)\}|(\w+))").unwrap();
    let mut imports: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    for file in &sources(root) {
        let user = module(root, file);
        for found in paths.captures_iter(&code(file)) {
            let kept = if &found[1] == "crate::" {
                0
            } else {
                user.len().saturating_sub(found[1].matches("super").count())
            };
            for last in found.get(3).or(found.get(4)).unwrap().as_str().split(',') {
                let rest = found[2]
                    .split("::")
                    .chain(last.trim().split("::").take(1))
                    .filter(|name| !name.is_empty());
                imports.push((
                    user.clone(),
                    user[..kept].iter().cloned().chain(rest.map(str::to_owned)).collect(),
                ));
            }
        }
    }
    assert!(imports.len() > 20);
    imports
}

#[test]
fn each_part_uses_only_those_above_it() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = page.split("## The parts").nth(1).unwrap().split("\n## ").next().unwrap();
    let parts: Vec<&str> =
        table.lines().filter_map(|line| line.strip_prefix("| `")?.split(['`', '/']).next()).collect();
    assert_eq!(
        parts.len() + 2,
        fs::read_dir(repository().join("src")).unwrap().count(),
        "the table lists every part but lib.rs and main.rs"
    );
    let rank = |path: &[String]| parts.iter().position(|part| path.first().is_some_and(|name| name == part));
    for (user, used) in imports(&repository().join("src")).iter().filter(|(user, _)| !user.is_empty()) {
        // What is in no part, such as an item of `lib.rs`, may be used by none.
        assert!(
            rank(used).is_some() && rank(used) <= rank(user),
            "{} uses {}",
            user.join("::"),
            used.join("::")
        );
    }
}

#[test]
fn the_modules_of_a_folder_import_each_other_in_no_circle() {
    let root = repository().join("src");
    let is_module = |path: &[String]| {
        let path = root.join(path.join("/"));
        path.is_dir() || path.with_extension("rs").is_file()
    };
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (user, used) in imports(&root) {
        let shared = user.iter().zip(&used).take_while(|(one, other)| one == other).count();
        if let (Some(user), Some(used)) =
            (user.get(..=shared), used.get(..=shared).filter(|used| is_module(used)))
        {
            uses.entry(user.join("::")).or_default().insert(used.join("::"));
        }
    }
    // Remove each module that uses nothing which is left, or that nothing uses, so that only circles remain.
    let is_outside = |uses: &BTreeMap<String, BTreeSet<String>>, name: &String| {
        uses[name].iter().all(|used| !uses.contains_key(used))
            || uses.values().all(|used| !used.contains(name))
    };
    while let Some(name) = uses.keys().find(|name| is_outside(&uses, name)).cloned() {
        uses.remove(&name);
    }
    assert!(uses.is_empty(), "{uses:?}");
}

#[test]
fn the_pure_parts_touch_no_disk_and_the_commands_print_nothing() {
    for (parts, forbidden) in [
        (
            &["markdown", "family", "tidy", "render"][..],
            r"\b(std::fs::[a-z]|File::|std::env\b|std::process\b|store::fs\b)",
        ),
        (&["command"], r"\b(e?println!|stdout\(|stderr\(|as_json\b)"),
    ] {
        let forbidden = Regex::new(forbidden).unwrap();
        for file in parts.iter().flat_map(|part| sources(&repository().join("src").join(part))) {
            assert_eq!(forbidden.find(&code(&file)).map(|found| found.as_str()), None, "{}", file.display());
        }
    }
}
