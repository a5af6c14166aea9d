//! Lenient reading of the JSON in transcripts, and of the tool arguments that hosts have in common.
//!
//! A field is kept as raw text and parsed only when it is asked for. So a field of an unexpected type loses only
//! itself, and not its whole line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::ToolWork;
use crate::host::payload::without_lone_surrogates;
use crate::markdown::read::timestamp::Timestamp;

/// Any JSON value, as its text. A missing one is empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct Json<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(<&RawValue>::deserialize(deserializer)?.get()))
    }
}

impl<'a> Json<'a> {
    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        if self.exists() { serde_json::from_str(self.0).ok() } else { None }
    }

    /// Whether the value is there and is not `null`.
    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    /// The value, if it is a string.
    pub fn text(self) -> Option<String> {
        let json = Some(self.0).filter(|json| json.starts_with('"'))?;
        serde_json::from_str(json).or_else(|_| serde_json::from_str(&without_lone_surrogates(json))).ok()
    }

    /// A name that needs no escapes, such as a line's type. It is empty if the value is no string.
    pub fn word(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    /// The value as a whole number, or 0 if it is none.
    pub fn count(self) -> u64 {
        self.0.parse().unwrap_or(0)
    }

    pub fn time(self) -> Option<Timestamp> {
        Some(self.word()).filter(|time| !time.is_empty())?.parse().ok()
    }
}

/// A message's content, which is a text or a list of blocks.
#[derive(Debug, Default)]
pub enum MessageContent<T> {
    #[default]
    Missing,
    Text(String),
    Blocks(Vec<T>),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for MessageContent<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrBlocks<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrBlocks<T> {
            type Value = MessageContent<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a text or a list")
            }

            fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
                Ok(MessageContent::Missing)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(MessageContent::Text(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(blocks)).map(MessageContent::Blocks)
            }
        }
        deserializer.deserialize_any(TextOrBlocks(PhantomData))
    }
}

/// The arguments of a tool call that famfile has a use for, under the names that hosts give them.
#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Arguments<'a> {
    command: Json<'a>,
    cmd: Json<'a>,
    #[serde(alias = "filePath")]
    file_path: Json<'a>,
    #[serde(alias = "notebook_path")]
    absolute_path: Json<'a>,
    path: Json<'a>,
    pattern: Json<'a>,
    #[serde(alias = "url")]
    query: Json<'a>,
    pub description: Json<'a>,
    pub prompt: Json<'a>,
}

impl Arguments<'_> {
    /// The command that the call runs. It may be given as a list, such as `["bash", "-lc", "cargo test"]`.
    pub fn command(&self) -> String {
        self.cmd.text().unwrap_or_else(|| command_in(self.command))
    }

    fn file(&self) -> Option<String> {
        [self.file_path, self.absolute_path, self.path].into_iter().find_map(Json::text)
    }

    /// What a call of `tool` does, in a host that has these `shells` and `editors`.
    pub fn work(&self, tool: &str, shells: &[&str], editors: &[&str]) -> ToolWork {
        if shells.contains(&tool) {
            return ToolWork::Command(self.command());
        }
        if editors.contains(&tool) {
            return ToolWork::Edit(Vec::from_iter(self.file()));
        }
        let name = || Some(self.file()?.rsplit(['/', '\\']).next()?.to_owned());
        ToolWork::Other(
            [self.description, self.pattern, self.query].into_iter().find_map(Json::text).or_else(name),
        )
    }
}

/// The text of a command that is given as a text, as a shell's arguments or as a program's.
pub fn command_in(command: Json<'_>) -> String {
    let of_words = || match command.parse::<Vec<String>>()?.as_slice() {
        [.., flag, script] if ["-c", "-lc", "-Command", "/c"].contains(&flag.as_str()) => {
            Some(script.clone())
        }
        words => Some(words.join(" ")),
    };
    command.text().or_else(of_words).unwrap_or_default()
}

/// The files that a patch in the form `*** Update File: PATH` changes.
pub fn files_in_patch(patch: &str) -> Vec<String> {
    let openings = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let file =
        |line: &str| openings.iter().find_map(|opening| Some(line.strip_prefix(opening)?.trim().to_owned()));
    patch.lines().filter_map(file).collect()
}

/// An agent's `result` as text. One with a schema for its output answers in JSON: if that has a single text field, the
/// text is the answer. Other JSON is put on one line, since a first line of `{` would say nothing in the table.
pub fn structured_answer(result: &str) -> String {
    let Ok(Value::Object(fields)) = serde_json::from_str(result) else { return result.to_owned() };
    match fields.values().next() {
        Some(Value::String(text)) if fields.len() == 1 => text.clone(),
        _ => Value::Object(fields).to_string(),
    }
}
