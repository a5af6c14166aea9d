//! Reads a list item, or a line like one, to tell whether it describes a child, as `- b: audit, running` does.
//!
//! The item is split at punctuation into fields, and each field is compared with the status vocabulary. No attempt is
//! made to understand a sentence.

use super::id::Id;
use super::section::is_about_children;
use super::signs::is_nothing;
use super::status::{State, Status};
use super::status_cell::StatusCell;
use super::terms::{Term, each_term, terms};
use super::vocabulary::Meaning;
use crate::markdown::syntax::{key, strip_word};

/// The characters that separate the fields of an item.
const SEPARATORS: [char; 17] =
    ['—', '–', ':', ',', ';', '(', ')', '|', '→', '=', '·', '\t', '：', '，', '（', '）', '｜'];

/// The text of a list item, split into a leading mark, a name and the rest.
pub struct ListItem<'a> {
    text: &'a str,
    /// A task list's box or an emoji, before the words.
    pub mark: &'a str,
    /// The first word, if it stands where an id would.
    name: Option<&'a str>,
    /// What follows the mark and the name.
    pub rest: &'a str,
}

impl<'a> ListItem<'a> {
    /// Splits `text`, which is an item without its list marker.
    pub fn read(text: &'a str) -> Self {
        let mark_end =
            each_term(text).take_while(|term| term.is_mark).last().map_or(0, |mark| mark.range.end);
        let (mark, words) = text.split_at(mark_end);
        let words = words.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{fe0f}');
        let (first, rest) = words.split_at(
            words.find(|c: char| c.is_whitespace() || SEPARATORS.contains(&c)).unwrap_or(words.len()),
        );
        // In `**b:**` the bold closes after the colon.
        let first = if rest.starts_with(":**") { first.trim_start_matches('*') } else { first };
        let name = Some(first.trim_end_matches('.')).filter(|name| may_be_a_name(name, rest));
        Self { text, mark, name, rest: if name.is_some() { rest } else { words } }
    }

    /// Its first word, if that stands where an id would. Whether it really is one depends on the family's other ids.
    pub fn id(&self) -> Option<Id> {
        Id::from_cell(self.name?)
    }

    /// Whether its first word would be an id in any family: it is marked up, or is no ordinary capitalised word.
    pub fn has_evident_id(&self) -> bool {
        let is_sign = |c: char| c.is_ascii_digit() || matches!(c, '-' | '_' | '*' | '`');
        self.name
            .is_some_and(|name| name.contains(is_sign) || name.starts_with(|c: char| c.is_ascii_lowercase()))
    }

    /// Whether it starts with `Note` or `Legend`, or is a one-line legend that explains an open and a closed status.
    pub fn is_note(text: &str) -> bool {
        let first = fields(text).next().unwrap_or_default();
        let label = key(first);
        let status_at_start = |field: &str| each_term(field).next()?.state().map(State::status);
        let names = |status| fields(text).any(|field| status_at_start(field) == Some(status));
        let is_legend = (status_at_start(first).is_some() || label.starts_with("status"))
            && !ListItem::read(text).has_evident_id()
            && names(Status::Open)
            && names(Status::Closed);
        is_legend || ["note", "legend"].contains(&label.as_str())
    }

    /// If it starts with an open status used as a label, as in `Running: b, c` or `Waiting on b`, the item that
    /// follows the label.
    pub fn after_open_label(&self) -> Option<Self> {
        let words = terms(self.text);
        let (label, rest) = words.split_at(words.iter().take_while(|word| word.meaning.is_some()).count());
        let is_linked = label.last()?.meaning == Some(Meaning::Connective);
        let is_label = label.iter().any(Term::says_open)
            && label.iter().all(|word| word.meaning != Some(Meaning::Negation))
            && (is_linked
                || rest.first().is_none_or(|next| next.is_set_off)
                || label[1..].iter().any(|word| word.is_set_off));
        is_label.then(|| {
            Self::read(trim_separators(
                self.text[label[label.len() - 1].range.end..].trim_start_matches(['*', '`']),
            ))
        })
    }

    pub fn has_open_mark(&self) -> bool {
        State::from_status_cell(self.mark).status() == Status::Open
    }

    /// Whether it names a child and calls it open.
    pub fn is_open_entry(&self) -> bool {
        self.has_evident_id() && self.says_open()
    }

    pub fn is_closed_entry(&self) -> bool {
        self.has_evident_id() && self.says_closed()
    }

    /// Whether any mark in it, or any whole field, is an open status. A status that labels a count, as in `open: 0`,
    /// is ignored.
    pub fn says_open(&self) -> bool {
        let parts: Vec<&str> = self.status_fields().collect();
        let is_counted = |at: usize| {
            parts
                .get(at + 1)
                .is_some_and(|next| is_nothing(next) || each_term(next).all(|term| term.is_number()))
        };
        self.has_open_mark()
            || terms(self.rest).iter().any(|term| term.is_mark && term.says_open())
            || (0..parts.len()).any(|at| StatusCell::read(parts[at]).is_clearly_open() && !is_counted(at))
    }

    /// Whether its leading mark, or any of its fields, is a closed status.
    pub fn says_closed(&self) -> bool {
        let is_closed = |part: &str| State::from_status_cell(part).status().is_closed();
        is_closed(self.mark) || self.status_fields().any(is_closed)
    }

    /// Whether it has `still` before an open word, as in `two agents still running`. It must mention children or
    /// consist of those two words, and have no negation.
    pub fn says_children_are_still_open(&self) -> bool {
        let words = terms(self.text);
        (is_about_children(self.text) || words.len() == 2)
            && !words.iter().any(|word| is_nothing(word.text) || word.meaning == Some(Meaning::Negation))
            && words.windows(2).any(|pair| pair[0].text.eq_ignore_ascii_case("still") && pair[1].says_open())
    }

    /// What its `status:` says, if it has one. A closed word later in the value counts, as in `all children closed`.
    pub fn labelled_status(&self) -> Option<Status> {
        let parts: Vec<&str> = self.text.split([':', '：', '=']).collect();
        let value = parts.windows(2).find(|pair| is_status_label(pair[0]))?[1];
        let value = value.split([',', ';', '|']).next().unwrap_or_default().trim_matches(['*', ' ']);
        let statuses: Vec<Option<Status>> =
            terms(value).iter().map(|word| word.state().map(State::status)).collect();
        Some(match (State::from_status_cell(value).status(), statuses.as_slice()) {
            (Status::Unknown, [None, rest @ ..])
                if rest.contains(&Some(Status::Closed)) && !rest.contains(&Some(Status::Open)) =>
            {
                Status::Closed
            }
            (status, _) => status,
        })
    }

    /// The fields after the name, less the `is` of `b is running`.
    fn status_fields(&self) -> impl Iterator<Item = &'a str> {
        let rest = self.rest.trim_start();
        fields(strip_word(rest, "is ").unwrap_or(rest)).flat_map(|field| field.split(" ["))
    }
}

/// Whether an item's first `word`, which `rest` follows, could be an id. It must not be a status word. It must also
/// be marked up, mix letters and digits, be a single letter, or be followed by a separator or a status.
fn may_be_a_name(word: &str, rest: &str) -> bool {
    let name = word.trim_matches(['*', '`']);
    let is_in_the_vocabulary = matches!(terms(name).as_slice(), [only] if only.meaning.is_some());
    if !name.contains(char::is_alphanumeric)
        || is_in_the_vocabulary
        || is_nothing(name)
        || is_status_label(name)
    {
        return false;
    }
    let is_marked_up = word.len() > name.len() && word.ends_with(['*', '`']);
    let has_letter_and_digit = name.contains(char::is_alphabetic) && name.contains(char::is_numeric);
    let is_followed_as_a_name = starts_with_separator(rest)
        || each_term(rest).next().is_none_or(|next| next.says_open() || ["is", "still"].contains(&next.text));
    is_marked_up || has_letter_and_digit || is_followed_as_a_name || (name.len() == 1 && name > "a")
}

/// The parts of `text` between separators, trimmed and without empty ones.
pub fn fields(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(SEPARATORS).flat_map(|part| part.split(" - ")).flat_map(|part| part.split(" -> "));
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// Whether the last word of `label` is `status` or `state`.
fn is_status_label(label: &str) -> bool {
    let last_word = terms(label).last().map(|word: &Term<'_>| key(word.text));
    matches!(last_word.as_deref(), Some("status" | "state")) || label.trim_end_matches('*').ends_with("状态")
}

pub fn starts_with_separator(text: &str) -> bool {
    text.trim_start().starts_with(SEPARATORS) || text.starts_with(" - ")
}

/// `text` without separators and spaces at either end. Parentheses stay.
pub fn trim_separators(text: &str) -> &str {
    let is_bracket = |c: char| matches!(c, '(' | ')' | '（' | '）');
    let text = text.strip_prefix(":**").unwrap_or(text);
    let text = text.trim_matches(|c: char| c.is_whitespace() || (SEPARATORS.contains(&c) && !is_bracket(c)));
    let text = text.strip_prefix("- ").unwrap_or(text);
    if text == "-" { "" } else { text.strip_suffix(" -").unwrap_or(text) }
}
