//! Cleans and shortens free text for table cells and messages, and has small helpers for wording.
//!
//! Such text comes from users and agents. Once cleaned, it can neither break a row nor send commands to a terminal.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result};
use crate::base::limits;

/// One line of free text, such as a brief or a result.
///
/// Parsing turns line breaks and tabs into one space, drops colour codes and other control
/// characters, and trims the ends. It fails past 4 KiB.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text(String);

impl Text {
    /// The text as it will read back from the file.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text, unless it is empty. `what` names it in the error.
    pub(crate) fn required(&self, what: &str) -> Result<&str> {
        if self.is_empty() {
            return Err(Error::usage(format!("the {what} is empty")).hint("give a few words"));
        }
        Ok(&self.0)
    }
}

impl FromStr for Text {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > limits::TEXT_BYTES {
            return Err(limits::text_too_long());
        }
        Ok(Self(one_line(text)))
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Normalises as [`Text`] does, at any length.
pub fn one_line(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.trim().to_owned();
    }
    let breaks = ['\n', '\r', '\t', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut out = String::with_capacity(text.len());
    for piece in text.split(breaks).filter(|piece| !piece.is_empty()) {
        if !out.is_empty() {
            out.push(' ');
        }
        let mut parts = piece.split('\x1b');
        let before_first_escape = parts.next().unwrap_or_default();
        for part in [before_first_escape].into_iter().chain(parts.map(after_sequence)) {
            out.extend(part.chars().filter(|c| !c.is_control()));
        }
    }
    out.trim().to_owned()
}

/// `rest` without the terminal sequence at its start. `rest` is the text after an escape character.
///
/// Only a well-formed sequence is removed, so that a stray escape does not take the words after it.
fn after_sequence(rest: &str) -> &str {
    // A colour or a cursor movement: `[`, some numbers, and one final character.
    if let Some(parameters) = rest.strip_prefix('[') {
        let tail = parameters.trim_start_matches(|c| ('0'..='?').contains(&c));
        return tail.strip_prefix(|c| ('@'..='~').contains(&c)).unwrap_or(rest);
    }
    // A link or a window title, which runs up to a bell character or to the next escape.
    if rest.starts_with("]8;") || rest.starts_with("]0;") {
        return rest.split_once('\x07').map_or("", |(_, tail)| tail);
    }
    // A reset of the character set, or the second character of the mark that ends a link.
    rest.strip_prefix("(B").or_else(|| rest.strip_prefix('\\')).unwrap_or(rest)
}

/// `text` without control characters and without marks that reverse the direction of writing. Line breaks and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if text.contains(is_unsafe) { Cow::Owned(text.replace(is_unsafe, "")) } else { Cow::Borrowed(text) }
}

/// One line of at most `most` characters, ending in an ellipsis if it was cut.
pub fn shorten(text: &str, most: usize) -> String {
    let text = one_line(text);
    if text.chars().nth(most).is_none() {
        return text;
    }
    let kept: String = text.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of `items` between commas, and how many more there are.
pub fn some_of<T: fmt::Display>(items: &[T]) -> String {
    const SHOWN: usize = 10;
    let shown = items.iter().take(SHOWN).map(T::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

/// The candidate of which `typed` is most likely a misspelling, ignoring case. `None` if none is close.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > limits::ID_CHARS {
        return None;
    }
    let typed = typed.to_lowercase();
    // Allow one typo in four characters and at most three, but never so many that any word would match.
    let length = typed.chars().count();
    let most_typos = length.div_ceil(4).min(3).min(length.saturating_sub(1));
    candidates
        .into_iter()
        // This quick test goes by bytes, of which one mistyped character may add or remove three.
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= 3 * most_typos)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= most_typos)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// `text` in lower case, without anything that is not a letter or a digit.
pub fn letters_of(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
