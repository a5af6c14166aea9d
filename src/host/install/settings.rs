//! A host's JSON settings, changed so that every byte which is not famfile's stays.

use std::collections::HashSet;

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::host::json_file::{SETTINGS_SYNTAX, misshapen};
use crate::markdown::syntax::line::start_of_text;

/// A settings file, parsed for editing.
pub struct JsonSettings<'a> {
    original: &'a str,
    root: CstRootNode,
    /// The parsed file written out again before any edit. If it is the same afterwards, nothing was edited.
    unchanged: String,
    pub object: CstObject,
}

impl<'a> JsonSettings<'a> {
    /// Parses `text`. A blank one is an empty object.
    pub fn parse(text: &'a str) -> Result<Self> {
        let json = &text[start_of_text(text)..];
        let json = if json.trim().is_empty() { "{}\n" } else { json };
        let unread = |cause: String| {
            Error::usage(format!("this is not a JSON object{cause}"))
                .hint("fix it, and run the command again")
        };
        let root =
            CstRootNode::parse(json, &SETTINGS_SYNTAX).map_err(|cause| unread(format!(": {cause}")))?;
        let object = root.object_value_or_create().ok_or_else(|| unread(String::new()))?;
        Ok(Self { original: text, unchanged: root.to_string(), root, object })
    }

    /// The text with the edits, or the very same text if there were none.
    pub fn into_text(self) -> String {
        let json = self.root.to_string();
        if json == self.unchanged {
            return self.original.to_owned();
        }
        [&self.original[..start_of_text(self.original)], &json].concat()
    }
}

/// Refuses settings in which `key`, or a key directly under it, stands twice. A host reads only the last, and only the user
/// knows what the first was for.
pub fn refuse_doubles(object: &CstObject, key: &str) -> Result<()> {
    let names = |object: &CstObject| {
        Vec::from_iter(object.properties().iter().filter_map(|property| property.decoded_name()))
    };
    let own = names(object).into_iter().filter(|name| name == key);
    let inner = object
        .object_value(key)
        .iter()
        .flat_map(names)
        .map(|name| format!("{key}.{name}"))
        .collect::<Vec<_>>();
    let mut seen = HashSet::new();
    match own.chain(inner).find(|name| !seen.insert(name.clone())) {
        Some(name) => Err(Error::usage(format!("`{name}` stands twice, and the host reads only the last"))
            .hint("join the two, and run the command again")),
        None => Ok(()),
    }
}

/// The object under `key`, which is made if it is missing.
pub fn object_under(object: &CstObject, key: &str) -> Result<CstObject> {
    object.object_value_or_create(key).ok_or_else(|| misshapen(key, "an object"))
}

/// The list under `key`, which is made if it is missing or null.
pub fn list_under(object: &CstObject, key: &str) -> Result<CstArray> {
    if object.get(key).and_then(|property| property.to_serde_value()) == Some(Value::Null) {
        return Ok(object.array_value_or_set(key));
    }
    object.array_value_or_create(key).ok_or_else(|| misshapen(key, "a list"))
}

/// Removes `key` if it holds an empty list or object. One that holds a comment is not empty.
pub fn remove_if_empty(object: &CstObject, key: &str) {
    let Some(property) = object.get(key) else { return };
    let is_empty = |text: String| text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c));
    if property.value().is_some_and(|value| is_empty(value.to_string())) {
        property.remove();
    }
}

/// `value` in the form that the editor inserts.
pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(object) => {
            CstInputValue::Object(object.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
