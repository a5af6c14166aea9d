//! Converts between plain text and the Markdown of a cell.
//!
//! For any text, `unescape(escape(text)) == text`, and GitHub renders the escaped form as that text. To keep the file
//! readable, only what would otherwise be markup is escaped.

use std::borrow::Cow;

use super::code_span::{Backslash, code_spans, parts};

/// Undoes backslash escapes and nothing else. Inside a code span that is only `\|`.
pub fn unescape(markdown: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', markdown.as_bytes()).is_none() {
        return Cow::Borrowed(markdown);
    }
    let mut out = String::with_capacity(markdown.len());
    for (part, is_code) in parts(markdown, &code_spans(markdown, Backslash::Escapes)) {
        let mut chars = part.chars().peekable();
        while let Some(c) = chars.next() {
            let escaped = chars.next_if(|next| {
                c == '\\' && if is_code { *next == '|' } else { next.is_ascii_punctuation() }
            });
            out.push(escaped.unwrap_or(c));
        }
    }
    Cow::Owned(out)
}

/// The Markdown for `text`. What would be markup gets a backslash, and code spans are kept.
pub fn escape(text: &str) -> String {
    if !text.contains(['|', '<', '`', '[', '\\', '&', '*', '_', '~', '$']) {
        return text.to_owned();
    }
    let mut spans = code_spans(text, Backslash::IsText);
    // Escaping the pipe of `\|` would leave an even run of backslashes, on which parsers disagree.
    spans.retain(|span| !text[span.clone()].contains("\\|"));
    let mut characters: Vec<TextChar> = parts(text, &spans)
        .flat_map(|(part, in_code)| part.chars().map(move |c| TextChar { c, in_code, escaped: c == '|' }))
        .collect();
    let has_link = ["](", "][", "[^"].iter().any(|sign| text.contains(sign));
    for at in 0..characters.len() {
        let rest = &characters[at + 1..];
        let is_markup = match characters[at].c {
            '<' | '`' => true,
            '[' => has_link,
            '\\' => rest.first().is_some_and(|next| next.c.is_ascii_punctuation()),
            '&' => rest
                .iter()
                .take(40)
                .find(|character| !character.c.is_ascii_alphanumeric() && character.c != '#')
                .is_some_and(|end| end.c == ';'),
            _ => false,
        };
        characters[at].escaped |= is_markup && !characters[at].in_code;
    }
    for symbol in ['*', '_', '~', '$'] {
        escape_pairs(&mut characters, symbol);
    }
    break_autolinks(&mut characters);
    written(&characters)
}

/// `markdown` with a backslash before each `*` and `_` that is plain text, as prettier writes them.
/// `None` if there is none, or if some may be emphasis, which is the writer's to keep.
pub fn escape_lone_emphasis(markdown: &str) -> Option<String> {
    if !markdown.contains(['*', '_']) || markdown.contains("://") {
        return None;
    }
    let mut characters: Vec<TextChar> = Vec::new();
    for (part, in_code) in parts(markdown, &code_spans(markdown, Backslash::Escapes)) {
        let mut chars = part.chars();
        while let Some(c) = chars.next() {
            characters.push(TextChar { c, in_code, escaped: false });
            // A character that is escaped already is treated like code, so that it is not escaped twice.
            if c == '\\'
                && !in_code
                && let Some(c) = chars.next()
            {
                characters.push(TextChar { c, in_code: true, escaped: false });
            }
        }
    }
    for symbol in ['*', '_'] {
        escape_pairs(&mut characters, symbol);
    }
    if characters.iter().any(|character| character.escaped) {
        return None;
    }
    for at in 0..characters.len() {
        let is_letter = |at: Option<usize>| {
            at.and_then(|at| characters.get(at)).is_some_and(|character| character.c.is_alphanumeric())
        };
        let within_a_word = is_letter(at.checked_sub(1)) && is_letter(Some(at + 1));
        characters[at].escaped = !characters[at].in_code
            && (characters[at].c == '*' || (characters[at].c == '_' && !within_a_word));
    }
    characters.iter().any(|character| character.escaped).then(|| written(&characters))
}

/// Joins `characters`, with a backslash before each that is to be escaped.
fn written(characters: &[TextChar]) -> String {
    characters
        .iter()
        .flat_map(|character| character.escaped.then_some('\\').into_iter().chain([character.c]))
        .collect()
}

/// One character of a text that is being escaped.
struct TextChar {
    c: char,
    in_code: bool,
    escaped: bool,
}

/// Escapes the runs of `symbol` if one of them could open emphasis, strikethrough or math and a later one close it.
fn escape_pairs(characters: &mut [TextChar], symbol: char) {
    let is_symbol = |character: &TextChar| character.c == symbol && !character.in_code;
    let mut runs = Vec::new();
    let mut opened = false;
    let mut paired = false;
    let mut at = 0;
    while let Some(start) = characters[at..].iter().position(is_symbol).map(|found| at + found) {
        at = start + characters[start..].iter().take_while(|character| is_symbol(character)).count();
        let before = start.checked_sub(1).map_or(' ', |before| characters[before].c);
        let after = characters.get(at).map_or(' ', |character| character.c);
        let within_words = matches!(symbol, '*' | '~');
        let opens = after != ' ' && (within_words || !before.is_alphanumeric());
        let closes = before != ' ' && (within_words || !after.is_alphanumeric());
        paired |= opened && closes;
        opened |= opens;
        if opens || closes {
            runs.push(start..at);
        }
    }
    if paired {
        for at in runs.into_iter().flatten() {
            characters[at].escaped = true;
        }
    }
}

/// Escapes the `:` or `.` of a web address that has an escape or a code span later in the same word. GitHub would
/// otherwise link the address, and show its backslashes.
fn break_autolinks(characters: &mut [TextChar]) {
    for word in characters.split_mut(|character| character.c == ' ') {
        let Some(last) = word.iter().rposition(|character| character.escaped || character.in_code) else {
            continue;
        };
        let reads = |characters: &[TextChar], sign: &str| {
            characters
                .iter()
                .map(|character| character.c.to_ascii_lowercase())
                .take(sign.len())
                .eq(sign.chars())
        };
        for at in 0..last {
            let starts_address = reads(&word[at..], "://") || (at >= 3 && reads(&word[at - 3..], "www."));
            word[at].escaped |= starts_address && !word[at].in_code;
        }
    }
}

/// `markdown` less the `**` or backticks that wrap it, and unescaped.
pub fn unwrapped(markdown: &str) -> Cow<'_, str> {
    fn inside<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
        text.strip_prefix(mark)?.strip_suffix(mark).map(str::trim)
    }
    if !markdown.starts_with(['*', '`']) {
        return unescape(markdown);
    }
    let plain = inside(markdown, "**").unwrap_or(markdown);
    match inside(plain, "`") {
        Some(code) => Cow::Borrowed(inside(code, "**").unwrap_or(code)),
        None => unescape(plain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_markup_is_escaped() {
        for (text, markdown) in [
            ("a | b", r"a \| b"),
            ("snake_case and 2 * 3", "snake_case and 2 * 3"),
            ("__init__", r"\_\_init\_\_"),
            ("`<T>` and <T>", r"`<T>` and \<T>"),
            ("R&D &amp;", r"R&D \&amp;"),
        ] {
            assert_eq!((escape(text).as_str(), &*unescape(markdown)), (markdown, text));
        }
    }
}
