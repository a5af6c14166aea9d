//! What users copy or run to get famfile: the manual's examples of settings, and the GitHub Action.

#[cfg(target_os = "linux")]
mod action;

use std::collections::BTreeSet;
use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

use crate::support::*;

/// Goes by way of YAML's own value, which refuses a key that stands twice.
fn parse_yaml(text: &str) -> Result<Value, String> {
    let value: serde_norway::Value = serde_norway::from_str(text).map_err(|error| error.to_string())?;
    serde_json::to_value(value).map_err(|error| error.to_string())
}

/// The language and the text of each fenced block of `page`, also in lists and quotes.
fn fenced_blocks(page: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(page);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let mut text = String::new();
            while let Some(Event::Text(part)) = events.next() {
                text += &part;
            }
            blocks.push((language.to_string(), text));
        }
    }
    blocks
}

#[test]
fn every_yaml_json_and_toml_block_of_the_manual_parses() {
    let mut pages = files_under(&repository().join("docs"));
    pages.extend(fs::read_dir(repository()).unwrap().map(|entry| entry.unwrap().path()));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut languages = BTreeSet::new();
    for page in pages {
        for (language, text) in fenced_blocks(&fs::read_to_string(&page).unwrap()) {
            let error = match language.as_str() {
                "yaml" | "yml" => parse_yaml(&text).err(),
                "json" => serde_json::from_str::<Value>(&text).err().map(|error| error.to_string()),
                "toml" => text.parse::<toml_edit::DocumentMut>().err().map(|error| error.to_string()),
                _ => continue,
            };
            assert_eq!(error, None, "in {}:\n{text}", page.display());
            languages.insert(language);
        }
    }
    assert!(["json", "toml", "yaml"].iter().all(|language| languages.contains(*language)), "{languages:?}");
}

#[test]
fn the_manuals_wheel_hook_does_what_the_repositorys_hook_does() {
    let read = |name: &str| fs::read_to_string(repository().join(name)).unwrap();
    let shipped = &parse_yaml(&read(".pre-commit-hooks.yaml")).unwrap()[0];
    let blocks = fenced_blocks(&read("docs/teams.md"));
    let (_, local) = blocks.iter().find(|(_, text)| text.contains("repo: local")).unwrap();
    let hook = &parse_yaml(local).unwrap()["repos"][0]["hooks"][0];
    for key in ["id", "entry", "files", "require_serial"] {
        assert_eq!(hook[key], shipped[key], "{key}");
    }
}
