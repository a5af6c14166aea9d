//! Reads the JSON payload that a host sends to a hook, and the small JSON files that a host keeps for itself.
//!
//! A hook must not stall its host, so reading stops at a size limit and never waits for a pipe to close.

use std::fs::OpenOptions;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{self, PAYLOAD_BYTES};
use crate::markdown::syntax::line::BOM;
use crate::store::fs;

/// The input of one run of a hook: the event's name and its payload.
#[derive(Debug)]
pub struct HookInput {
    /// The event that `--event` names, or else the payload's `hook_event_name`. It is empty if there is neither.
    pub event: String,
    /// A JSON object.
    pub payload: Value,
}

impl HookInput {
    /// Parses the payload in `bytes`. `event` is the value of `--event`, if that was given.
    pub fn new(event: Option<&str>, bytes: &[u8]) -> Result<Self> {
        if bytes.len() > PAYLOAD_BYTES {
            return Err(limits::payload_too_large());
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let text = text.trim_start_matches(BOM).trim_start();
        if !text.starts_with('{') {
            return Err(Error::usage("the payload on standard input is not a JSON object"));
        }
        let parsed =
            serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)));
        let payload: Value = parsed.map_err(unreadable)?;
        let event = event.or(payload["hook_event_name"].as_str()).unwrap_or_default().to_owned();
        Ok(Self { event, payload })
    }

    /// Whether VS Code's own agent sent it. That runs the hooks of Copilot CLI and of Claude Code, but gives them no child's
    /// result. Its events are Claude Code's with a date, and without that host's folder of transcripts or its permission mode.
    pub fn is_from_vs_code(&self) -> bool {
        let has = |key: &str| self.payload[key].is_string();
        let transcript = self.payload["transcript_path"].as_str().unwrap_or_default();
        let is_in =
            |folder: &str| transcript.split(['/', '\\']).any(|name| name.eq_ignore_ascii_case(folder));
        let is_dated_event = has("timestamp") && (has("hook_event_name") || has("hookEventName"));
        is_in("GitHub.copilot-chat")
            || (is_dated_event && !has("permission_mode") && !is_in("projects") && !is_in("session-state"))
    }

    /// The payload as an adapter's own type.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        T::deserialize(&self.payload).map_err(unreadable)
    }
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::usage(format!("the payload cannot be read: {cause}"))
}

/// The error for a payload that the host `name` cannot have sent. `why` says what is wrong with it.
pub fn foreign(name: &str, why: &str) -> Error {
    Error::usage(format!("this is not a payload of {name}: {why}"))
        .hint("give each host its own hooks with `famfile install HOST`")
}

/// Reads `source` until one JSON object is whole, since a host may leave the pipe open. It stops just past the size
/// limit.
pub fn receive(mut source: impl BufRead) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut nesting = Nesting::default();
    while bytes.len() <= PAYLOAD_BYTES {
        let chunk = match source.fill_buf() {
            Ok([]) => break,
            Ok(chunk) => chunk,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => {
                return Err(Error::new(ErrorKind::Io, format!("cannot read standard input: {cause}")));
            }
        };
        let length = chunk.len();
        let is_whole = chunk.iter().any(|&byte| nesting.ends_with(byte));
        bytes.extend_from_slice(chunk);
        source.consume(length);
        // In UTF-16, which has zero bytes, any character can pass for a brace.
        if is_whole && !bytes.iter().take(8).any(|&byte| byte == 0) {
            break;
        }
    }
    Ok(bytes)
}

/// Follows the braces and quotes of a JSON text, byte by byte, to find where its outermost object ends.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_text: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Whether `byte`, the next one, ends the outermost object.
    fn ends_with(&mut self, byte: u8) -> bool {
        match (std::mem::take(&mut self.is_escaped), self.is_in_text, byte) {
            (true, ..) => {}
            (_, true, b'\\') => self.is_escaped = true,
            (_, is_in_text, b'"') => self.is_in_text = !is_in_text,
            (_, false, b'{') => self.depth += 1,
            (_, false, b'}') => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}

/// `json` without any escape that is half of a surrogate pair. A host written in JavaScript sends one where it has cut
/// a text in the middle of an emoji, and no JSON parser in Rust accepts it.
pub fn without_lone_surrogates(json: &str) -> String {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..").ok());
    ESCAPES.as_ref().map_or_else(|| json.to_owned(), |escapes| escapes.replace_all(json, "$1").into_owned())
}

/// The first JSON value in a file that the host keeps for itself, if it is there and as expected.
pub fn read_json_file<T: DeserializeOwned>(path: &Path) -> Option<T> {
    const MOST: u64 = 1 << 20;
    let (file, _) = fs::open(path, OpenOptions::new().read(true)).ok()?;
    serde_json::Deserializer::from_reader(BufReader::new(file.take(MOST))).into_iter().next()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_at_the_end_of_the_object_and_not_at_a_brace_within_it() {
        let payload = "\u{feff}\u{feff}{\"a\": {\"b\": \"}\\ud83d\"}}";
        let source = format!("{payload}more");
        let bytes = receive(BufReader::with_capacity(1, source.as_bytes())).unwrap();
        assert_eq!(bytes, payload.as_bytes());
        assert_eq!(HookInput::new(Some("stop"), &bytes).unwrap().payload["a"]["b"], "}");
    }
}
