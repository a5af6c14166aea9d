//! Imports point one way, in the order of the table in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|path| path.exists())),
    }
}

#[test]
fn each_part_uses_only_those_above_it() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let rows = page
        .split("## Decisions")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let parts: Vec<&str> =
        rows.flat_map(|names| names.split(',')).map(|name| name.trim_matches([' ', '`'])).collect();
    assert_eq!(
        parts.len() + 1,
        fs::read_dir(repository().join("src")).unwrap().count(),
        "the table lists every part but lib.rs"
    );
    let imports = regex::Regex::new(r"crate::(?:\{([\w, ]+)\}|(\w+))").unwrap();
    for (at, part) in parts.iter().enumerate().filter(|(_, part)| **part != "bin") {
        for path in sources(&repository().join("src").join(part)) {
            let text = fs::read_to_string(&path).unwrap();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for used in imports
                .captures_iter(&code)
                .flat_map(|found| found.get(1).or(found.get(2)).unwrap().as_str().split(", "))
            {
                assert!(parts[..=at].contains(&used), "{} uses {used}", path.display());
            }
        }
    }
}
