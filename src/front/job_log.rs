//! Keeps a child's text from being a command to GitHub Actions.
//!
//! The runner obeys a line of a job's log that starts with `::`, and `##[` anywhere in a line. A child's words could so
//! forge an error, or hide the rest of the log. Everything that the command line prints passes through here.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use unicode_width::UnicodeWidthChar;

use crate::store::env::variable;

/// `text` as it may go to standard output. A file that it is redirected to is no log, and gets it unchanged.
pub fn for_stdout(text: &str) -> Cow<'_, str> {
    let is_file = || {
        same_file::Handle::stdout().and_then(|out| out.as_file().metadata()).is_ok_and(|out| out.is_file())
    };
    if is_in_a_job() && !is_file() { without_commands(text).into() } else { text.into() }
}

/// `text` as it may go to standard error.
pub fn for_stderr(text: &str) -> Cow<'_, str> {
    if is_in_a_job() { without_commands(text).into() } else { text.into() }
}

fn is_in_a_job() -> bool {
    variable("GITHUB_ACTIONS").is_some()
}

/// `text` with a space in each command's opening, as in `: :error::` and `## [error]`. JSON gets an escape instead, and
/// so keeps its meaning.
///
/// The runner's comparison can skip characters of no width, so those neither break an opening nor hide one.
fn without_commands(text: &str) -> String {
    let is_json =
        serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r']) {
        // The last two visible characters, and how many there were after the indentation.
        let mut last = [' '; 2];
        let mut seen = 0;
        for c in line.chars() {
            match (last, c) {
                (['#', '#'], '[') if is_json => safe.push_str("\\u005b"),
                (['#', '#'], '[') => safe.push_str(" ["),
                ([_, ':'], ':') if seen == 1 => safe.push_str(" :"),
                _ => safe.push(c),
            }
            let is_indentation = seen == 0 && c.is_whitespace();
            if !is_indentation && c.width().is_some_and(|width| width > 0) {
                last = [last[1], c];
                seen += 1;
            }
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::without_commands;

    #[test]
    fn only_a_commands_opening_is_changed() {
        for (text, safe) in [
            ("::error::a\n \t::stop-commands::b\r::c", ": :error::a\n \t: :stop-commands::b\r: :c"),
            ("a ###[error]b", "a ### [error]b"),
            ("\u{200b}:\u{200b}:error:: #\u{200b}#[a]", "\u{200b}:\u{200b} :error:: #\u{200b}# [a]"),
            ("std::fs #[test] ## [a] ::b::", "std::fs #[test] ## [a] ::b::"),
            ("{\"a\":\"##[b]\"}\n", "{\"a\":\"##\\u005bb]\"}\n"),
        ] {
            assert_eq!(without_commands(text), safe);
        }
    }
}
