//! Escapes text for Markdown that GitHub will render.
//!
//! Whatever the text holds, it stays text: it makes no HTML, link, image, heading, mention or extra table cell.

use crate::base::text::{one_line, printable};

/// `text` on one line, fit for a table's cell. A simple code span stays a code span.
pub fn inline(text: &str) -> String {
    let text = one_line(&printable(text));
    let mut markdown = String::new();
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let span = rest.strip_prefix('`').and_then(|inner| inner.split_once('`'));
        if let Some((code, after)) =
            span.filter(|(code, _)| !code.trim().is_empty() && !code.contains(['|', '\\']))
        {
            push_code(&mut markdown, code);
            rest = after;
            continue;
        }
        // None of these could stand in a code span in a table.
        let ends_a_word = |c: char| matches!(c, ' ' | '`' | '|' | '\\');
        let length = if ends_a_word(first) { 1 } else { rest.find(ends_a_word).unwrap_or(rest.len()) };
        let (word, after) = rest.split_at(length);
        if word == " " || word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            markdown += word;
        } else if is_linked(word) {
            push_code(&mut markdown, word);
        } else {
            push_escaped(&mut markdown, word);
        }
        rest = after;
    }
    markdown
}

/// Whether GitHub would make a link of `word`, or notify someone, with or without backslashes in it.
fn is_linked(word: &str) -> bool {
    let is_an_issue = word.split('#').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_an_issue || word.contains('@') || word.contains("://") || word.to_ascii_lowercase().contains("www.")
}

fn push_code(markdown: &mut String, code: &str) {
    // Two backticks together would be read as one longer mark.
    if markdown.ends_with('`') {
        markdown.push(' ');
    }
    *markdown += &format!("`{code}`");
}

fn push_escaped(markdown: &mut String, word: &str) {
    for (at, c) in word.char_indices() {
        let is_within_a_name = || {
            word[..at].ends_with(char::is_alphanumeric) && word[at + 1..].starts_with(char::is_alphanumeric)
        };
        if "\\`*[]<>|&~$#".contains(c) || (c == '_' && !is_within_a_name()) {
            markdown.push('\\');
        }
        markdown.push(c);
    }
}

/// `text` of any number of lines, in a fence that it cannot close.
pub fn block(text: &str) -> String {
    let text = printable(text.trim_end());
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}
