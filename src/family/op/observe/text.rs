//! Turns a host's ids and texts into values that a row can hold.
//!
//! Every text that goes from a host into a cell passes through here, which is where secrets are masked and length is
//! limited.

use crate::base::names::plain_name;
use crate::base::secrets::masked_line;
use crate::base::text::one_line;
use crate::markdown::read::id::Id;

/// The most characters that a brief or a result from a host has.
pub const GIST_CHARS: usize = 160;

/// A one-line brief or note from `text`: its first line that is not blank, and the next one too if the first is a
/// heading or ends in a colon.
pub fn gist(text: Option<&str>) -> Option<String> {
    let mut lines = text?.lines().map(one_line).filter(|line| !line.is_empty());
    let mut gist = lines.next()?;
    let is_heading = gist.trim_start_matches('#').starts_with(' ');
    if (is_heading || gist.trim_end_matches('*').ends_with([':', '：']))
        && let Some(next) = lines.next()
    {
        gist = format!("{gist} {next}");
    }
    Some(fitted(&gist))
}

/// `text` on one line, with secrets masked and cut to the length of a cell.
pub fn fitted(text: &str) -> String {
    masked_line(text, GIST_CHARS)
}

/// The title that a conversation's first prompt gives its family.
pub fn title_of(prompt: &str) -> Option<String> {
    Some(masked_line(without_markup(prompt)?, 80)).filter(|title| !title.is_empty())
}

/// What a person or a parent wrote in a prompt, without the blocks that the host has put before it. `None` if that is nothing.
///
/// Hosts name their tags with a `-` or a `_`, as in `<command-name>`, which tells them from HTML that was typed.
pub fn without_markup(prompt: &str) -> Option<&str> {
    /// These tags hold the words themselves.
    const WRAPPERS: [&str; 2] = ["teammate-message", "command-args"];
    let mut rest = prompt.trim();
    while let Some((tag, inside, after)) = leading_block(rest) {
        if WRAPPERS.contains(&tag) && !inside.is_empty() {
            return Some(inside);
        }
        rest = after.trim_start();
    }
    (!rest.is_empty()).then_some(rest)
}

/// The tag, the contents and the remainder of a text that begins with a block of a host's.
fn leading_block(text: &str) -> Option<(&str, &str, &str)> {
    let (opening, rest) = text.strip_prefix('<')?.split_once('>')?;
    let tag = opening.split_whitespace().next().filter(|tag| tag.contains(['-', '_']))?;
    let (inside, after) = rest.split_once(&format!("</{tag}>"))?;
    Some((tag, inside.trim(), after))
}

/// The id of the row for a host's id. That is the same id, unless a row cannot have it.
pub fn row_id(host_id: &str) -> Id {
    let id = Id::from(host_id);
    if id.check_new().is_ok() { id } else { plain_name(host_id).as_str().into() }
}

/// `id` as the name of a task, in which a host may allow only lower-case letters, digits and `_`.
pub fn as_task_name(id: &Id) -> String {
    id.as_str().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_")
}

/// The id in a description that starts with `[ID]`.
pub fn planned_id(description: &str) -> Option<&str> {
    let first_word = description.split_whitespace().next()?.strip_prefix('[')?;
    Some(first_word.rsplit_once(']')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_id_gives_a_valid_id_of_its_own() {
        let long = "x".repeat(500);
        let ids = ["", "-", "a b", "a\nb", "a|b", "(none)", "=======", "孩 子", "子 孩", &long].map(row_id);
        for (at, id) in ids.iter().enumerate() {
            assert!(id.check_new().is_ok() && !ids[..at].contains(id), "{id}");
        }
        assert_eq!(row_id("task-1").as_str(), "task-1");
    }

    #[test]
    fn only_a_leading_bracket_names_a_planned_row() {
        assert_eq!(planned_id(" [map] Map [all] tables"), Some("map"));
        assert_eq!(planned_id("[map]: go"), Some("map"));
        assert_eq!(planned_id("Map [map]"), None);
    }
}
