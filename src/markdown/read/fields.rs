//! Reads the `**Label**: value` fields above the first table, and the settings in `<!-- famfile: … -->` comments.
//!
//! A field is kept as byte ranges, so that a write can replace its value and leave a person's remark after it alone.

use super::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::Line;
use crate::markdown::syntax::visible::after_list_marker;
use crate::markdown::syntax::{key, strip_word};

/// The value of `Review` that turns review on.
pub const REQUIRED: &str = "required";

/// The name of a field. The variants are in the order in which the fields are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldLabel {
    Parent,
    LastUpdated,
    Review,
    Epoch,
}

impl FieldLabel {
    pub const ALL: [Self; 4] = [Self::Parent, Self::LastUpdated, Self::Review, Self::Epoch];

    pub fn name(self) -> &'static str {
        match self {
            Self::Parent => "Parent (you)",
            Self::LastUpdated => "Last updated",
            Self::Review => "Review",
            Self::Epoch => "Epoch",
        }
    }

    /// If `text` starts with this label and a colon, returns the rest. Emphasis may close before or after the colon.
    fn strip(self, text: &str) -> Option<&str> {
        let opened = text.trim_start_matches(['*', '_']);
        let mark = &text[..text.len() - opened.len()];
        let rest = strip_word(opened, self.name())?;
        let colon = [':', '：'];
        rest.strip_prefix(mark)
            .and_then(|rest| rest.trim_start().strip_prefix(colon))
            .or_else(|| rest.strip_prefix(colon)?.strip_prefix(mark))
    }
}

/// Where one field is in the text.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub line: Line,
    /// Without any remark after it.
    pub value: Span,
    /// The value and its remark.
    pub rest: Span,
}

/// The first occurrence of each field.
#[derive(Debug, Default)]
pub struct Fields([Option<Field>; 4]);

impl Fields {
    pub fn get(&self, label: FieldLabel) -> Option<Field> {
        self.0[label as usize]
    }

    /// Takes in the fields of a line. A label counts at the line's start, or anywhere in bold, since formatters join lines.
    pub fn read(&mut self, text: &str, line: Line) {
        let content = line.span.of(text);
        if !content.contains([':', '：']) {
            return;
        }
        // These are the offsets at which a label could start: the first word, and each opening of bold text.
        let first =
            content.len() - after_list_marker(content.trim_start().trim_start_matches(['>', ' '])).len();
        let bold = content.match_indices(['*', '_']).map(|(at, _)| at).filter(|&at| {
            at > first
                && !content[..at].ends_with(['*', '_'])
                && (content[at..].starts_with("**") || content[at..].starts_with("__"))
        });
        let mut found = std::iter::once(first)
            .chain(bold)
            .filter_map(|at| {
                FieldLabel::ALL
                    .iter()
                    .find_map(|&label| Some((at, label, label.strip(&content[at..])?.len())))
            })
            .peekable();
        while let Some((_, label, after)) = found.next() {
            let end = found.peek().map_or(line.end(), |(at, ..)| line.start() + at);
            let whole = Span::new(line.end() - after, end);
            let rest =
                if whole.content(text).is_empty() { Span::at(whole.start()) } else { whole.trimmed(text) };
            let value = Span::new(rest.start(), rest.start() + value_length(label, rest.of(text)));
            self.0[label as usize].get_or_insert(Field { line, value, rest });
        }
    }
}

/// The length in bytes of the value at the start of `rest`, which is all that follows `label`. A value is a code span
/// or one word. For `Last updated` it is the longest time of up to three words.
fn value_length(label: FieldLabel, rest: &str) -> usize {
    if let Some(close) = rest.strip_prefix('`').and_then(|code| code.find('`')) {
        return close + 2;
    }
    let mut ends =
        rest.match_indices(char::is_whitespace).map(|(at, _)| at).chain([rest.len()]).take(3).map(|end| {
            let word = &rest[..end];
            word.strip_suffix("<br>").unwrap_or(word).trim_end_matches([',', ';', '\\']).len()
        });
    let first = ends.next().unwrap_or(0);
    if label != FieldLabel::LastUpdated {
        return first;
    }
    // A time may hold spaces, and a sentence may end with it.
    let times = [first].into_iter().chain(ends).map(|end| rest[..end].trim_end_matches('.').trim_end());
    times.filter(|time| Time::parse(time).is_some()).last().map_or(first, str::len)
}

/// What `<!-- famfile: … -->` comments ask for.
#[derive(Debug, Default)]
pub struct FileSettings {
    pub max_lines: Option<usize>,
    /// The lint rules that are switched off for this file.
    pub allowed: Vec<String>,
}

/// Whether `comment` is `famfile: not children`, which exempts the table, list or code fence below it from doubts.
pub fn is_exemption(comment: &str) -> bool {
    strip_word(comment.trim_start(), "famfile:").is_some_and(|words| key(words).starts_with("notchildren"))
}

impl FileSettings {
    /// Applies the setting in `comment`, the text of an HTML comment, if it has one.
    pub fn read(&mut self, comment: &str) {
        let Some(words) = strip_word(comment.trim_start(), "famfile:") else { return };
        let mut words = words.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        match words.next() {
            Some("max-lines") => {
                self.max_lines = words.next().and_then(|number| number.parse().ok()).or(self.max_lines)
            }
            Some("allow") => self.allowed.extend(words.map(str::to_owned)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_share_a_line_are_read_less_their_remarks() {
        let text = "- **Parent (you):** `main thread` (me) __Last updated__: 2026-03-10 09:45 by hand";
        let mut fields = Fields::default();
        fields.read(text, Line::first(text).unwrap());
        let values = FieldLabel::ALL.map(|label| fields.get(label).map(|field| field.value.of(text)));
        assert_eq!(values, [Some("`main thread`"), Some("2026-03-10 09:45"), None, None]);
    }
}
