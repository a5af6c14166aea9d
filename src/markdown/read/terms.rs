//! Splits a short text into terms, and looks each up in the status vocabulary.
//!
//! A term is a mark such as an emoji or `[x]`, a phrase of the vocabulary such as `in progress`, or any other word.
//! Status cells, list items and headings are all judged by their terms.

use std::ops::Range;

use unicode_properties::{GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};
use unicode_width::UnicodeWidthChar;

use super::status::{State, Status};
use super::vocabulary::{self, LONGEST_PHRASE, Meaning};
use crate::markdown::syntax::{is_decoration, push_lowercase};

/// One mark, phrase or word.
#[derive(Debug, Clone)]
pub struct Term<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    /// `None` if it is not in the vocabulary.
    pub meaning: Option<Meaning>,
    /// Whether it is an emoji, a symbol or a task list's box.
    pub is_mark: bool,
    /// Whether punctuation separates it from the term before it.
    pub is_set_off: bool,
}

impl Term<'_> {
    pub fn state(&self) -> Option<State> {
        self.meaning?.state()
    }

    /// Whether it says that a child is open, wherever it stands.
    pub fn says_open(&self) -> bool {
        matches!(self.meaning, Some(Meaning::Synonym(state) | Meaning::Detailed(state)) if state.status() == Status::Open)
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// The terms of `text`. Where several phrases start at one word, the longest is taken.
pub fn terms(text: &str) -> Vec<Term<'_>> {
    each_term(text).collect()
}

/// [`terms`] one by one, so that a caller who wants only the first looks no others up.
pub fn each_term(text: &str) -> impl Iterator<Item = Term<'_>> {
    let mut no_table_reason = tokens(text);
    let mut ahead = Vec::with_capacity(LONGEST_PHRASE);
    let mut end_of_last = 0;
    std::iter::from_fn(move || {
        ahead.extend(no_table_reason.by_ref().take(LONGEST_PHRASE - ahead.len()));
        let is_mark = ahead.first()?.is_mark;
        let (length, meaning) = longest_phrase(text, &ahead);
        let range = ahead[0].range.start..ahead[length - 1].range.end;
        let gap = &text[end_of_last..range.start];
        let is_set_off = !is_blank(gap) || gap.contains(" -") || gap.contains("- ");
        ahead.drain(..length);
        end_of_last = range.end;
        Some(Term { text: &text[range.clone()], range, meaning, is_mark, is_set_off })
    })
}

/// Whether `text` has nothing but spaces, emphasis, and what joins the parts of an emoji.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_filler)
}

/// Whether `c` carries no meaning between terms: a space, emphasis, or part of an emoji sequence.
pub fn is_filler(c: char) -> bool {
    is_decoration(c) || matches!(c, '\u{200d}' | '\u{fe0e}' | '\u{fe0f}')
}

/// A single word or mark, before words are joined into phrases.
struct Token {
    range: Range<usize>,
    is_mark: bool,
}

/// The number of tokens in the longest vocabulary entry that `tokens` start with, and its meaning. If they start with
/// no entry, that is one token with no meaning.
fn longest_phrase(text: &str, tokens: &[Token]) -> (usize, Option<Meaning>) {
    let mut longest = (1, None);
    let mut entry = String::with_capacity(32);
    let mut end = tokens[0].range.start;
    for (at, token) in tokens.iter().enumerate() {
        if !is_blank(&text[end..token.range.start]) {
            break;
        }
        for letter in text[token.range.clone()].chars().filter(|&c| c != ' ' && !is_apostrophe(c)) {
            push_lowercase(&mut entry, letter);
        }
        end = token.range.end;
        if let Some(meaning) = vocabulary::meaning(&entry) {
            longest = (at + 1, Some(meaning));
        }
    }
    longest
}

fn tokens(text: &str) -> impl Iterator<Item = Token> {
    std::iter::successors(token_from(text, 0), |last| token_from(text, last.range.end))
}

/// The first token at or after `offset`.
fn token_from(text: &str, offset: usize) -> Option<Token> {
    const BOXES: [&str; 6] = ["[ ]", "[]", "[x]", "[X]", "[~]", "[/]"];
    text[offset..].char_indices().find_map(|(skipped, first)| {
        let start = offset + skipped;
        let rest = &text[start..];
        let (length, is_mark) = if first == '[' {
            (BOXES.iter().find(|&&shape| rest.starts_with(shape))?.len(), true)
        } else if is_symbol(first) {
            (first.len_utf8(), true)
        } else if is_letter(first) {
            (rest.find(|c| !is_letter(c) && !is_apostrophe(c)).unwrap_or(rest.len()), false)
        } else if first.is_alphanumeric() {
            (first.len_utf8(), false)
        } else {
            return None;
        };
        Some(Token { range: start..start + length, is_mark })
    })
}

fn is_symbol(c: char) -> bool {
    !c.is_ascii() && (c.is_emoji_char() || c.general_category() == GeneralCategory::OtherSymbol)
}

/// Whether `c` belongs to a script that puts spaces between its words. Each wide character is a token of its own.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || (c.is_alphanumeric() && c.width() != Some(2) && !is_symbol(c))
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_marks_and_words_are_told_apart() {
        let texts = |text| terms(text).iter().map(|term| term.text).collect::<Vec<_>>();
        assert_eq!(
            texts("[ ] ⏸️ **In_Progress** (isn't t-5)"),
            ["[ ]", "⏸", "In_Progress", "isn't", "t", "5"]
        );
        assert_eq!(texts("部分完成了"), ["部分完成", "了"]);
        assert_eq!(texts("in, progress"), ["in", "progress"]);
    }

    #[test]
    fn a_hyphen_sets_a_term_off_only_beside_a_space() {
        let is_set_off = |text| terms(text)[1].is_set_off;
        assert_eq!(
            ["done-ish", "done ish", "done - ok", "done (ok)"].map(is_set_off),
            [false, false, true, true]
        );
    }
}
