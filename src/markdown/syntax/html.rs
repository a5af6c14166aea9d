//! Extracts the text of tables and lists that are written in HTML, so that the scanner can look for children in them.
//!
//! This is no HTML parser. It splits at `<`, and tolerates tags that are never closed.

use super::code_span::{Backslash, code_spans};
use super::strip_word;

#[derive(Debug, PartialEq, Eq)]
pub struct HtmlTable {
    /// The text of each cell, by row.
    pub rows: Vec<Vec<String>>,
    /// How many bytes it takes up.
    pub length: usize,
}

/// Where a table, or a row that has none around it, opens in a line.
pub fn table_start(line: &str) -> Option<usize> {
    let opens = |&at: &usize| ["table", "tr"].iter().any(|name| is_tag(&line[at + 1..], name));
    let start = line.match_indices('<').map(|(at, _)| at).find(opens)?;
    let is_code = code_spans(line, Backslash::Escapes).iter().any(|span| span.contains(&start));
    (!is_code && !line[..start].ends_with('\\')).then_some(start)
}

/// The table that `text` starts with. One that is never closed runs to the end, and the rows of an inner one count as its own.
pub fn table(text: &str) -> HtmlTable {
    let mut rows: Vec<Vec<String>> = Vec::new();
    let mut depth = 0;
    let mut length = 0;
    let mut is_in_cell = false;
    for part in text.split('<').skip(1) {
        length += 1 + part.len();
        let words = part.split_once('>').map_or(part, |(_, words)| words);
        if is_tag(part, "table") {
            depth += 1;
        } else if is_tag(part, "/table") {
            depth -= 1;
            if depth <= 0 {
                return HtmlTable { rows, length: length - words.len() };
            }
        } else if is_tag(part, "/td") || is_tag(part, "/th") {
            is_in_cell = false;
        } else if is_tag(part, "td") || is_tag(part, "th") {
            is_in_cell = true;
            match rows.last_mut() {
                Some(row) => row.push(String::new()),
                None => rows.push(vec![String::new()]),
            }
        } else if is_tag(part, "tr") {
            is_in_cell = false;
            rows.push(Vec::new());
        }
        if is_in_cell && let Some(cell) = rows.last_mut().and_then(|row| row.last_mut()) {
            for word in words.split_whitespace() {
                if !cell.is_empty() {
                    cell.push(' ');
                }
                cell.push_str(word);
            }
        }
    }
    HtmlTable { rows, length }
}

/// Converts a `line` that starts with the tag of a list or of `<details>` to Markdown. Tags are dropped, and the
/// first `<li>` becomes a list marker.
pub fn as_markdown(line: &str) -> Option<String> {
    let tags = || line.strip_prefix('<').into_iter().flat_map(|rest| rest.split('<'));
    let first = tags().next()?;
    if !["ul", "ol", "li", "details", "summary"].iter().any(|name| is_tag(first, name)) {
        return None;
    }
    let mut markdown = String::new();
    for part in tags() {
        if is_tag(part, "li") {
            markdown.push_str(if markdown.is_empty() { "- " } else { "; " });
        }
        markdown.push_str(part.split_once('>').map_or(part, |(_, words)| words));
    }
    Some(markdown)
}

/// Whether `part`, the text after a `<`, is the tag with this name.
fn is_tag(part: &str, name: &str) -> bool {
    strip_word(part, name)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(|c: char| c == '>' || c.is_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_read_less_their_tags_whether_or_not_they_are_closed() {
        let html = "<TABLE class=x>\n<thead><tr><th>Agent<th>Status</thead>\n<tr><td><b>a</b></td> x <td>in\n progress</td></table>";
        let found = table(&format!("{html} after <td>"));
        assert_eq!(found.rows, [["Agent", "Status"], ["a", "in progress"]]);
        assert_eq!(found.length, html.len());
    }

    #[test]
    fn a_tag_in_code_or_behind_a_backslash_starts_no_table() {
        let lines = ["See <table>", "`<table>`", r"\<table>", "<track>"];
        assert_eq!(lines.map(table_start), [Some(4), None, None, None]);
    }
}
