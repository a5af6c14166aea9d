//! Adds famfile's MCP server to a host's JSON or TOML settings, and removes it.
//!
//! All else in the file stays as it is. Another server that is called `famfile` is never replaced or removed.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::settings::{JsonSettings, input, object_under, refuse_doubles, remove_if_empty};
use crate::base::error::{Error, Result};
use crate::host::json_file::misshapen;
use crate::host::setup::McpRegistration;

const NAME: &str = "famfile";

/// The settings in `text` with the server in them, or with `remove` out of them. An entry that is there stays as it is.
pub fn edited(text: &str, mcp: &McpRegistration, remove: bool) -> Result<String> {
    if remove && !text.contains(NAME) {
        Ok(text.to_owned())
    } else if mcp.is_toml() {
        edited_toml(text, mcp, remove)
    } else {
        edited_json(text, mcp, remove)
    }
}

/// Whether the text of an entry starts famfile's server, by whatever path.
fn is_own(entry: &str) -> bool {
    let words: Vec<&str> = entry.split(['"', '\'']).collect();
    words.contains(&"mcp") && words.iter().any(|word| word.trim_end_matches(".exe").ends_with(NAME))
}

/// The error for settings in which another server has the name.
fn taken() -> Error {
    Error::usage("another MCP server is registered as `famfile`").hint("rename it, and run the command again")
}

fn edited_json(text: &str, mcp: &McpRegistration, remove: bool) -> Result<String> {
    let settings = JsonSettings::parse(text)?;
    refuse_doubles(&settings.object, mcp.key)?;
    let present = settings.object.object_value(mcp.key).and_then(|servers| servers.get(NAME));
    let is_famfile =
        present.as_ref().and_then(|entry| entry.value()).is_some_and(|value| is_own(&value.to_string()));
    match present {
        Some(entry) if remove && is_famfile => {
            entry.remove();
            remove_if_empty(&settings.object, mcp.key);
        }
        _ if remove || is_famfile => {}
        Some(_) => return Err(taken()),
        None => drop(object_under(&settings.object, mcp.key)?.append(NAME, input(&mcp.entry))),
    }
    Ok(settings.into_text())
}

fn edited_toml(text: &str, mcp: &McpRegistration, remove: bool) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
        Error::usage(format!("this is not TOML: {}", cause.message()))
            .hint("fix it, and run the command again")
    })?;
    let present =
        document.get(mcp.key).and_then(|servers| servers.get(NAME)).map(|entry| is_own(&entry.to_string()));
    match (present, remove) {
        (Some(false), false) => return Err(taken()),
        (Some(true), true) | (None, false) => {}
        _ => return Ok(text.to_owned()),
    }
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(mcp.key).or_insert(Item::Table(implicit));
    let servers = servers.as_table_like_mut().ok_or_else(|| misshapen(mcp.key, "a table"))?;
    if remove {
        servers.remove(NAME);
    } else {
        let fields = mcp.entry.as_object().into_iter().flatten();
        servers.insert(NAME, Item::Table(fields.map(|(key, value)| (key, toml_value(value))).collect()));
    }
    // The editor writes every line with a bare line feed.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

/// `value` in TOML. An entry holds only strings and lists of them.
fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(toml_value).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
