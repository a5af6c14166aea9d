//! Reads and rewrites JSON files that belong to another program.
//!
//! A rewrite keeps the order of keys, the indentation and the line endings. Settings that may have comments are only
//! read here: `install/settings.rs` edits those.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::markdown::syntax::line::{BOM, start_of_text};
use crate::store::fs;

pub type Object = Map<String, Value>;

/// The object in `text`. A blank text is an empty one.
pub fn parse(text: &str) -> Result<Object> {
    let json = text.trim_start_matches(BOM).trim_end();
    let unread = |cause: serde_json::Error| {
        Error::usage(format!("this is not a JSON object: {cause}")).hint("fix it, and run the command again")
    };
    if json.is_empty() { Ok(Object::new()) } else { serde_json::from_str(json).map_err(unread) }
}

/// What a host's settings may have beyond JSON.
pub const SETTINGS_SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What one host allows in its settings. Each allows all that those before it do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    WithComments,
    WithTrailingCommas,
}

impl Syntax {
    /// Refuses a `text` that the host called `title` would reject whole.
    pub fn check(self, text: &str, title: &str) -> Result<()> {
        let options = ParseOptions {
            allow_comments: self != Self::Json,
            allow_trailing_commas: self == Self::WithTrailingCommas,
            ..SETTINGS_SYNTAX
        };
        jsonc_parser::parse_to_value(text.trim_start_matches(BOM), &options).map(drop).map_err(|cause| {
            Error::usage(format!("{title} cannot read this as JSON, and would ignore all of it: {cause}"))
                .hint("fix it, and run the command again")
        })
    }
}

/// A host's settings, which may have comments, if the file is there and parses.
pub fn read_settings(path: &Path) -> Option<Value> {
    let text = fs::read_text(path).ok()?;
    CstRootNode::parse(text.trim_start_matches(BOM), &SETTINGS_SYNTAX).ok()?.to_serde_value()
}

/// `object` as JSON, with the indentation, line endings and byte order mark of the text `like`.
pub fn render(object: &Object, like: &str) -> String {
    let second_line = like.lines().nth(1).unwrap_or_default();
    let indent = &second_line[..second_line.len() - second_line.trim_start_matches([' ', '\t']).len()];
    let mut bytes = like.as_bytes()[..start_of_text(like)].to_vec();
    let formatter = PrettyFormatter::with_indent(if indent.is_empty() { b"  " } else { indent.as_bytes() });
    // Writing JSON values to memory cannot fail.
    let _ = object.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
    let text = String::from_utf8_lossy(&bytes) + "\n";
    if like.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into_owned() }
}

/// The list under `key`, which is made if it is missing.
pub fn list<'a>(object: &'a mut Object, key: &str) -> Result<&'a mut Vec<Value>> {
    let slot = object.entry(key).or_insert(Value::Null);
    if slot.is_null() {
        *slot = Value::Array(Vec::new());
    }
    slot.as_array_mut().ok_or_else(|| misshapen(key, "a list"))
}

/// The error for a `key` whose value is not of the expected `shape`, such as "a list".
pub fn misshapen(key: &str, shape: &str) -> Error {
    Error::usage(format!("`{key}` is not {shape}")).hint("fix it, and run the command again")
}
